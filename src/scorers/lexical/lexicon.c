/* Reads the word lists, and reduces words to their stems. */
#include "assay/scorers/lexical/lexicon.h"

#include "assay/base/assets.h"
#include "assay/base/map.h"
#include "assay/base/strings.h"
#include "assay/base/utf8.h"

#include <assert.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum { ROOT_LETTERS = 5, SHORTEST_STEM = 3, FIRST_SYLLABIC = 0x2E80 };

struct Lexicon {
    Map forms, stems; /* to 1 + the index of an entry */
    LIST(Entry) entries;
};

static const char *const class_names[CLASS_COUNT] = {
    "negator",  "turn",     "joint",   "verb",   "rough",   "through", "opener",
    "closer",   "hedge",    "reader",  "writer", "pronoun", "unknown", "doubt",
    "counting", "absolute", "reason",  "meta",   "advice",  "opinion", "cause",
    "report",   "filler",   "generic", "open",   "down",    "sum",     "loose"};
static const char *const kind_names[VALUE_KIND_COUNT] = {"",     "number",  "ordinal", "scale",
                                                         "time", "weekday", "month",   "fraction"};

size_t word_root_size(const char *form) {
    const char *cursor = form;
    for (int letters = 0; letters < ROOT_LETTERS && *cursor;)
        letters += utf8_next(&cursor) >= FIRST_SYLLABIC ? 3 : 1;
    return (size_t)(cursor - form);
}

static const Entry *find(const Lexicon *lexicon, const Map *map, const char *key) {
    const int64_t *number = map_find_string(map, key);
    return number ? &lexicon->entries.items[*number - 1] : NULL;
}

static bool cut(char *word, size_t *size, const char *ending, size_t least) {
    const size_t length = strlen(ending);
    if (*size < length + least || memcmp(word + *size - length, ending, length) != 0)
        return false;
    *size -= length;
    word[*size] = '\0';
    return true;
}

static const char *english_stem(const Lexicon *lexicon, Arena *arena, const char *form) {
    const Entry *irregular = find(lexicon, &lexicon->forms, form);
    char *word = arena_string(arena, irregular && irregular->stem ? irregular->stem : form);
    size_t size = 0;
    /* "U.S." is "US". */
    for (const char *at = word; *at; at++)
        if (*at != '.' || (at[1] >= '0' && at[1] <= '9'))
            word[size++] = *at;
    word[size] = '\0';
    cut(word, &size, "'s", 1);
    if (size > SHORTEST_STEM && !strchr("sui", word[size - 2]))
        cut(word, &size, "s", SHORTEST_STEM);
    cut(word, &size, "ly", SHORTEST_STEM + 1);
    if ((cut(word, &size, "ing", SHORTEST_STEM) || cut(word, &size, "ed", SHORTEST_STEM)) &&
        size > SHORTEST_STEM && word[size - 1] == word[size - 2] && !strchr("lsfz", word[size - 1]))
        word[--size] = '\0';
    else
        cut(word, &size, "e", SHORTEST_STEM);
    if (size >= SHORTEST_STEM && word[size - 1] == 'y')
        word[size - 1] = 'i';
    return word;
}

/* Valid until the next call. */
static Entry *enter(Lexicon *lexicon, Arena *arena, const char *word, bool is_stem) {
    int64_t *number = is_stem ? map_put_string(arena, &lexicon->stems, english_stem(lexicon, arena, word))
                              : map_put_string(arena, &lexicon->forms, word);
    if (!*number) {
        LIST_PUSH(arena, &lexicon->entries, (Entry){0});
        *number = (int64_t)lexicon->entries.count;
    }
    return &lexicon->entries.items[*number - 1];
}

static size_t index_of(const char *const *names, size_t count, const char *name) {
    size_t index = 0;
    while (index < count && !string_equal(names[index], name))
        index++;
    assert(index < count);
    return index;
}

static void add_sense(uint16_t *senses, size_t sense) {
    for (size_t i = 0; i < SENSES; i++)
        if (!senses[i]) {
            senses[i] = (uint16_t)sense;
            return;
        }
}

static void read_inflections(Lexicon *lexicon, Arena *arena, const StringList *words, size_t line) {
    (void)line;
    for (size_t i = 1; i < words->count; i++)
        enter(lexicon, arena, words->items[i], false)->stem = words->items[0];
}

static void read_class(Lexicon *lexicon, Arena *arena, const StringList *words, size_t line) {
    (void)line;
    const size_t class = index_of(class_names, CLASS_COUNT, words->items[0]);
    for (size_t i = 1; i < words->count; i++)
        enter(lexicon, arena, words->items[i], class >= CLASS_META)->classes |= 1U << class;
}

static void read_number(Lexicon *lexicon, Arena *arena, const StringList *words, size_t line) {
    (void)line;
    for (size_t i = 2; i < words->count; i++) {
        Entry *entry = enter(lexicon, arena, words->items[i], false);
        entry->kind = (ValueKind)index_of(kind_names, VALUE_KIND_COUNT, words->items[0]);
        string_to_number(words->items[1], &entry->value);
    }
}

static void read_unit(Lexicon *lexicon, Arena *arena, const StringList *words, size_t line) {
    (void)line;
    MeasureUnit *unit = ARENA_NEW(arena, MeasureUnit, 1);
    *unit = (MeasureUnit){.measure = words->items[0], .name = words->items[2]};
    string_to_number(words->items[1], &unit->size);
    for (size_t i = 2; i < words->count; i++)
        enter(lexicon, arena, words->items[i], false)->unit = unit;
}

static void read_synonyms(Lexicon *lexicon, Arena *arena, const StringList *words, size_t line) {
    for (size_t i = 0; i < words->count; i++)
        add_sense(enter(lexicon, arena, words->items[i], true)->groups, line);
}

static void read_antonyms(Lexicon *lexicon, Arena *arena, const StringList *words, size_t line) {
    for (size_t i = 0, side = 2 * line; i < words->count; i++)
        if (string_equal(words->items[i], "/"))
            side++;
        else
            add_sense(enter(lexicon, arena, words->items[i], true)->sides, side);
}

/* Inflections come first, since stems depend on them. */
static const struct {
    const char *path;
    void (*read)(Lexicon *lexicon, Arena *arena, const StringList *words, size_t line);
} lists[] = {
    {"assets/lexical/inflections.txt", read_inflections}, {"assets/lexical/classes.txt", read_class},
    {"assets/lexical/numbers.txt", read_number},          {"assets/lexical/units.txt", read_unit},
    {"assets/lexical/synonyms.txt", read_synonyms},       {"assets/lexical/antonyms.txt", read_antonyms},
};

static Lexicon shared;

static void read_lists(void) {
    static Arena arena;
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        const StringList lines = strings_split(&arena, asset_find(lists[i].path)->data, '\n');
        for (size_t line = 0; line < lines.count; line++) {
            const StringList words = strings_split(&arena, lines.items[line], ' ');
            if (lines.items[line][0] != '#')
                lists[i].read(&shared, &arena, &words, line + 1);
        }
    }
}

const Lexicon *lexicon_get(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_lists);
    return &shared;
}

/* Arabic joins "and", some prepositions and the article to the word that follows. */
static const char *skip_arabic_prefixes(const char *form) {
    static const char *const prefixes[] = {"و", "بال", "لل", "ال"};
    enum { SHORTEST_REST_BYTES = 6 };
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (string_starts(form, prefixes[i]) && strlen(form) >= strlen(prefixes[i]) + SHORTEST_REST_BYTES)
            form += strlen(prefixes[i]);
    return form;
}

bool lexicon_covers(const char *lang) {
    return string_empty(lang) ||
           (strncasecmp(lang, "en", 2) == 0 && (strchr("-_", lang[2]) || string_equal(lang, "eng")));
}

Entry lexicon_look_up(const Lexicon *lexicon, Arena *arena, const char *form) {
    if (!lexicon) {
        form = skip_arabic_prefixes(form);
        return (Entry){.stem = arena_copy(arena, form, word_root_size(form))};
    }
    const Entry *exact = find(lexicon, &lexicon->forms, form);
    Entry entry = exact ? *exact : (Entry){0};
    entry.stem = english_stem(lexicon, arena, form);
    const Entry *family = find(lexicon, &lexicon->stems, entry.stem);
    /* "not" is no inflection of "note". */
    if (family && !(entry.classes & 1U << CLASS_NEGATOR)) {
        entry.classes |= family->classes;
        memcpy(entry.groups, family->groups, sizeof entry.groups);
        memcpy(entry.sides, family->sides, sizeof entry.sides);
    }
    return entry;
}

const MeasureUnit *lexicon_unit(const Lexicon *lexicon, const char *form) {
    const Entry *entry = find(lexicon, &lexicon->forms, form);
    return entry ? entry->unit : NULL;
}

bool entries_oppose(const Entry *a, const Entry *b) {
    for (size_t i = 0; i < SENSES && a->sides[i]; i++)
        for (size_t k = 0; k < SENSES; k++)
            if ((a->sides[i] ^ 1) == b->sides[k])
                return true;
    return false;
}
