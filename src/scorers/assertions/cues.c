/* Reads the list of cues, and finds them among words. */
#include "cues.h"

#include "assay/base/assets.h"
#include "assay/base/map.h"
#include "assay/base/strings.h"
#include "assay/text/normalize.h"

#include <assert.h>
#include <pthread.h>
#include <string.h>

enum { LONGEST_PHRASE_BYTES = 96, FIRST_UNSPACED_BYTE = 0xE3, LAST_UNSPACED_BYTE = 0xED };

static const char *const cue_names[CUE_COUNT] = {"courtesy", "greeting", "offer", "showing", "refusal",
                                                 "telling",  "holding",  "input", "advice",  "sources",
                                                 "yes",      "no",       "turn"};

typedef struct {
    const char *text;
    AsideCue cue;
} UnspacedPhrase;

/* Each phrase, and each run of words that starts one, to its cues. A space follows every word. */
static Map phrases;
static LIST(UnspacedPhrase) unspaced;

static bool is_unspaced(char byte) {
    return (uint8_t)byte >= FIRST_UNSPACED_BYTE && (uint8_t)byte <= LAST_UNSPACED_BYTE;
}

static void add_phrase(Arena *arena, const char *phrase, AsideCue cue) {
    const char *folded = text_fold(arena, phrase, strlen(phrase));
    const StringList words = strings_split(arena, folded, ' ');
    const char *key = "";
    for (size_t i = 0; i < words.count; i++) {
        key = arena_printf(arena, "%s%s ", key, words.items[i]);
        *map_put_string(arena, &phrases, key) |= i + 1 == words.count ? 1 << cue : 0;
    }
    if (is_unspaced(*folded))
        LIST_PUSH(arena, &unspaced, (UnspacedPhrase){folded, cue});
}

static void read_cues(void) {
    static Arena arena;
    const StringList lines = strings_split(&arena, asset_find("assets/lexical/cues.txt")->data, '\n');
    for (size_t line = 0; line < lines.count; line++) {
        if (lines.items[line][0] == '#')
            continue;
        const StringList parts = strings_split(&arena, lines.items[line], '|');
        size_t cue = 0;
        while (cue < CUE_COUNT && !string_equal(cue_names[cue], parts.items[0]))
            cue++;
        assert(cue < CUE_COUNT);
        for (size_t i = 1; i < parts.count; i++)
            add_phrase(&arena, parts.items[i], (AsideCue)cue);
    }
}

static void need_cues(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_cues);
}

CueMatch cues_match(const char *const *forms, size_t count) {
    need_cues();
    CueMatch match = {0};
    char key[LONGEST_PHRASE_BYTES];
    for (size_t i = 0, size = 0; i < count; i++) {
        const size_t more = strlen(forms[i]);
        if (size + more >= sizeof key)
            break;
        memcpy(key + size, forms[i], more);
        size += more;
        key[size++] = ' ';
        const int64_t *cues = map_find(&phrases, key, size);
        if (!cues)
            break;
        match.opening |= (uint32_t)*cues;
        match.whole = i + 1 == count ? (uint32_t)*cues : 0;
    }
    return match;
}

uint32_t cues_inside(const char *text, size_t size) {
    need_cues();
    size_t first = 0;
    while (first < size && !is_unspaced(text[first]))
        first++;
    uint32_t cues = 0;
    for (size_t i = 0; first < size && i < unspaced.count; i++)
        if (memmem(text + first, size - first, unspaced.items[i].text, strlen(unspaced.items[i].text)))
            cues |= 1U << unspaced.items[i].cue;
    return cues;
}
