/* Resolves, shapes and reorders right-to-left text, a whole cluster at a time so that offsets survive. */
#include "bidi.h"

#include "assay/base/utf8.h"
#include "glyph.h"

#include <pthread.h>
#include <string.h>
#include <unicode/ubidi.h>
#include <unicode/uchar.h>
#include <unicode/uloc.h>

/* ICU pairs brackets in quadratic time, so a long paragraph is resolved in blocks that are cut in a word. */
enum { BLOCK_SIZE = 2048, BLOCK_SLACK = 256 };
enum { ARABIC_FIRST = 0x0600, ARABIC_COUNT = 0x100, NON_JOINER = 0x200C, JOINER = 0x200D };
enum { JOINS_PREVIOUS = 1, JOINS_NEXT = 2 };

typedef enum { NEUTRAL, LEFT_TO_RIGHT, RIGHT_TO_LEFT } Direction;

static UChar32 first_of(const Cluster *cluster) {
    const char *cursor = cluster->display;
    return *cursor ? (UChar32)utf8_next(&cursor) : JOINER;
}

static Direction direction_of(const Cluster *cluster) {
    const UCharDirection direction = u_charDirection(first_of(cluster));
    if (direction == U_RIGHT_TO_LEFT || direction == U_RIGHT_TO_LEFT_ARABIC)
        return RIGHT_TO_LEFT;
    return direction == U_LEFT_TO_RIGHT ? LEFT_TO_RIGHT : NEUTRAL;
}

bool bidi_is_needed(const Cluster *clusters, size_t count) {
    for (size_t i = 0; i < count; i++)
        if ((uint8_t)clusters[i].display[0] >= 0x80 && direction_of(&clusters[i]) == RIGHT_TO_LEFT)
            return true;
    return false;
}

static bool runs_right_to_left(const Cluster *clusters, size_t count, const char *lang) {
    const Language language = language_of(lang);
    if (language.code[0])
        return uloc_isRightToLeft(strchr(lang, '-') ? lang : language.code);
    size_t votes[3] = {0};
    for (size_t i = 0; i < count; i++)
        votes[direction_of(&clusters[i])]++;
    return votes[RIGHT_TO_LEFT] > votes[LEFT_TO_RIGHT];
}

bool text_is_right_to_left(const char *text, const char *lang) {
    size_t votes[3] = {0};
    for (; *text; utf8_next(&text))
        votes[direction_of(&(Cluster){.display = text})]++;
    if (votes[RIGHT_TO_LEFT] && language_of(lang).code[0])
        return runs_right_to_left(NULL, 0, lang);
    return votes[RIGHT_TO_LEFT] > votes[LEFT_TO_RIGHT];
}

/* One UTF-16 unit that behaves as the cluster does. */
static UChar stand_in(const Cluster *cluster) {
    static const UChar by_direction[] = {[NEUTRAL] = '!', [LEFT_TO_RIGHT] = 'a', [RIGHT_TO_LEFT] = 0x05D0};
    const UChar32 first = first_of(cluster);
    return first <= 0xFFFF ? (UChar)first : by_direction[direction_of(cluster)];
}

static size_t block_size(const Cluster *clusters, size_t count) {
    if (count <= BLOCK_SIZE)
        return count;
    size_t size = BLOCK_SIZE;
    while (size > BLOCK_SIZE - BLOCK_SLACK &&
           (direction_of(&clusters[size - 1]) == NEUTRAL || direction_of(&clusters[size]) == NEUTRAL))
        size--;
    return size;
}

bool bidi_resolve(Cluster *clusters, size_t count, const char *lang) {
    const bool is_right_to_left = runs_right_to_left(clusters, count, lang);
    UBiDi *bidi = ubidi_open();
    UChar units[BLOCK_SIZE];
    while (count > 0) {
        const size_t size = block_size(clusters, count);
        for (size_t i = 0; i < size; i++)
            units[i] = stand_in(&clusters[i]);
        UErrorCode status = U_ZERO_ERROR;
        ubidi_setPara(bidi, units, (int32_t)size, is_right_to_left, NULL, &status);
        icu_require(status);
        for (size_t i = 0; i < size; i++)
            clusters[i].level = ubidi_getLevelAt(bidi, (int32_t)i);
        clusters += size;
        count -= size;
    }
    ubidi_close(bidi);
    return is_right_to_left;
}

/* [letter][JOINS_ bits]: the presentation form, or 0. */
static UChar forms[ARABIC_COUNT][4];

/* Each presentation form names its letter and its place in its decomposition. */
static void find_forms(void) {
    static const int32_t places[] = {U_DT_ISOLATED, U_DT_FINAL, U_DT_INITIAL, U_DT_MEDIAL};
    UErrorCode status = U_ZERO_ERROR;
    const UNormalizer2 *compatible = unorm2_getNFKCInstance(&status);
    icu_require(status);
    for (UChar form = 0xFB50; form <= 0xFEFC; form++) {
        UChar letters[32];
        if (unorm2_getRawDecomposition(compatible, form, letters, COUNT_OF(letters), &status) != 1 ||
            letters[0] < ARABIC_FIRST || letters[0] >= ARABIC_FIRST + ARABIC_COUNT)
            continue;
        for (size_t joins = 0; joins < COUNT_OF(places); joins++)
            if (u_getIntPropertyValue(form, UCHAR_DECOMPOSITION_TYPE) == places[joins])
                forms[letters[0] - ARABIC_FIRST][joins] = form;
    }
}

static UChar32 form_of(UChar32 letter, int joins) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (letter < ARABIC_FIRST || letter >= ARABIC_FIRST + ARABIC_COUNT)
        return letter;
    pthread_once(&once, find_forms);
    const UChar *row = forms[letter - ARABIC_FIRST];
    /* Some letters, such as noon ghunna, join on both sides but have a form for one only. */
    const UChar form = row[joins] ? row[joins] : row[joins & JOINS_PREVIOUS];
    return form ? form : letter;
}

/* The sides on which the cluster is willing to join. */
static int joining_of(const Cluster *cluster) {
    const int32_t type = u_getIntPropertyValue(first_of(cluster), UCHAR_JOINING_TYPE);
    if (!cluster->display[0])
        return 0;
    if (type == U_JT_DUAL_JOINING || type == U_JT_JOIN_CAUSING)
        return JOINS_PREVIOUS | JOINS_NEXT;
    return type == U_JT_RIGHT_JOINING ? JOINS_PREVIOUS : type == U_JT_LEFT_JOINING ? JOINS_NEXT : 0;
}

static void replace_first(Arena *arena, Cluster *cluster, UChar32 replacement) {
    const char *rest = cluster->display;
    const uint32_t first = utf8_next(&rest);
    if (first == (uint32_t)replacement || glyph_width_col(first) != glyph_width_col((uint32_t)replacement))
        return;
    Buffer display = {0};
    utf8_add(&display, (uint32_t)replacement);
    buffer_add_string(&display, rest);
    cluster->display = buffer_finish(&display, arena);
}

void bidi_shape(Arena *arena, Cluster *clusters, size_t count, const char *text) {
    bool previous_joins = false;
    for (size_t i = 0; i < count; i++) {
        Cluster *cluster = &clusters[i];
        uint32_t joiner = 0;
        for (int32_t at = cluster->range.start_char; at < cluster->range.end_char; at++) {
            const uint32_t code_point = utf8_next(&text);
            joiner = code_point == JOINER || code_point == NON_JOINER ? code_point : joiner;
        }
        const int sides = joining_of(cluster);
        const bool next_joins = i + 1 < count && (joining_of(&clusters[i + 1]) & JOINS_PREVIOUS);
        const bool joins_next = joiner ? joiner == JOINER : next_joins;
        const int joins = sides & ((previous_joins ? JOINS_PREVIOUS : 0) | (joins_next ? JOINS_NEXT : 0));
        previous_joins = joiner ? joiner == JOINER : (sides & JOINS_NEXT) != 0;
        const UChar32 first = first_of(cluster);
        if (cluster->display[0] && cluster->level % 2)
            replace_first(arena, cluster, form_of(u_charMirror(first), joins));
    }
}

static void reverse(Cluster *clusters, size_t count) {
    for (size_t i = 0; i < count / 2; i++) {
        const Cluster kept = clusters[i];
        clusters[i] = clusters[count - 1 - i];
        clusters[count - 1 - i] = kept;
    }
}

/* Overrides and isolates have become placeholders, so the levels go no higher than 2. */
void bidi_reorder(Cluster *clusters, size_t count) {
    for (int level = 2; level >= 1; level--) {
        size_t start = 0;
        for (size_t i = 0; i <= count; i++) {
            if (i == count || clusters[i].level < level) {
                reverse(clusters + start, i - start);
                start = i + 1;
            }
        }
    }
}
