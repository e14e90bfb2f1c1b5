/* Entities that fill the user's patterns in a corpus, ranked by how often they do. */
#include "entities.h"

#include "assay/base/files.h"
#include "assay/base/map.h"
#include "assay/base/strings.h"
#include "assay/text/normalize.h"
#include "assay/text/regex.h"
#include "assay/text/segment.h"
#include "assay/text/tidy.h"

#include <stdlib.h>
#include <string.h>

#define MASK "[MASK]"
/* A letter of a script that ends its words with spaces. Korean hangs particles on them. */
#define SPACED_LETTER                                                                                        \
    "[[\\p{L}\\p{M}\\p{N}]-[\\p{scx=Hani}\\p{scx=Hira}\\p{scx=Kana}\\p{scx=Hang}\\p{scx=Thai}]]"
#define BETWEEN "([^\\p{Terminal_Punctuation}]{1,60}?)"
enum { REACH_BYTE = 300 };

/* Where the entity is, given a match. */
typedef enum { IN_GROUP, AFTER_MATCH, BEFORE_MATCH } Place;

typedef struct {
    Regex *regex;
    Place place;
} Pattern;

typedef struct {
    const char *text, *example; /* in the commonest spelling */
    int64_t count, spelling_count;
    size_t order;
} Tally;

typedef struct {
    Building *building;
    LIST(Pattern) patterns;
    size_t most_words;
    Map numbers;   /* of the tallies, by folded text */
    Map spellings; /* how often each was found */
    LIST(Tally) tallies;
    int64_t texts, rows_without_text;
} FoundEntities;

/* --- Patterns --- */

/* The check follows the words, since ICU finds an expression quickly only if it starts with letters. */
static const char *opening(Arena *arena, const char *words) {
    const char *quoted = regex_quote(arena, words);
    return arena_printf(arena, "%s(?<!" SPACED_LETTER "(?=" SPACED_LETTER ")%s)", quoted, quoted);
}

static const char *closing(Arena *arena, const char *words) {
    return arena_printf(arena, "%s(?!(?<=" SPACED_LETTER ")" SPACED_LETTER ")", regex_quote(arena, words));
}

static bool add_expression(FoundEntities *harvest, const char *expression, bool ignores_case, Place place,
                           Error *error) {
    Regex *regex = regex_open(harvest->building->arena, expression, ignores_case, error);
    if (!regex) {
        error->kind = ERROR_USAGE;
        return false;
    }
    if (place == IN_GROUP && regex_group_count(regex) == 0)
        return error_usage(error, "the regular expression \"%s\" needs brackets around the entity",
                           expression);
    LIST_PUSH(harvest->building->arena, &harvest->patterns, (Pattern){regex, place});
    return true;
}

static bool add_pattern(FoundEntities *harvest, const char *given, Error *error) {
    Arena *arena = harvest->building->arena;
    const char *pattern = text_tidy(arena, given), *mask = strstr(pattern, MASK);
    if (!mask || strstr(mask + 1, MASK) || string_equal(pattern, MASK))
        return error_usage(
            error, "the pattern \"%s\" needs one " MASK " and words beside it, as in \"recipe for " MASK "\"",
            pattern);
    const char *before = arena_copy(arena, pattern, (size_t)(mask - pattern)), *after = mask + strlen(MASK);
    if (!*after)
        return add_expression(harvest, opening(arena, before), true, AFTER_MATCH, error);
    if (!*before)
        return add_expression(harvest, closing(arena, after), true, BEFORE_MATCH, error);
    return add_expression(
        harvest, arena_printf(arena, "%s" BETWEEN "%s", opening(arena, before), closing(arena, after)), true,
        IN_GROUP, error);
}

static bool add_pattern_file(FoundEntities *harvest, const char *path, Error *error) {
    Arena *arena = harvest->building->arena;
    Buffer buffer = {0};
    bool ok = file_read(path, &buffer, error);
    const char *text = buffer_finish(&buffer, arena);
    const StringList lines = strings_split(arena, text + (string_starts(text, "\xEF\xBB\xBF") ? 3 : 0), '\n');
    for (size_t i = 0; ok && i < lines.count; i++)
        ok = !*text_tidy(arena, lines.items[i]) || add_pattern(harvest, lines.items[i], error) ||
             error_prefix(error, "%s", path);
    return ok;
}

static bool add_patterns(FoundEntities *harvest, Error *error) {
    const Options *options = harvest->building->options;
    for (size_t i = 0; i < options->count; i++) {
        const Option option = options->items[i];
        if ((string_equal(option.key, "pattern") && !add_pattern(harvest, option.value, error)) ||
            (string_equal(option.key, "patterns") && !add_pattern_file(harvest, option.value, error)) ||
            (string_equal(option.key, "regex") &&
             !add_expression(harvest, option.value, false, IN_GROUP, error)))
            return false;
    }
    return harvest->patterns.count ||
           error_usage(error, "a corpus needs --option pattern=..., patterns=FILE or regex=...");
}

/* --- Finding --- */

/* Where a look around a match starts and ends, between characters. */
static size_t reach_back(const char *text, size_t offset_byte) {
    size_t start = offset_byte - MIN(offset_byte, (size_t)REACH_BYTE);
    while ((text[start] & 0xC0) == 0x80)
        start++;
    return start;
}

static size_t reach_on(const char *text, size_t offset_byte) {
    size_t end = offset_byte + strnlen(text + offset_byte, REACH_BYTE);
    while ((text[end] & 0xC0) == 0x80)
        end--;
    return end;
}

static bool is_joined(const char *text, int32_t from_byte, int32_t to_byte) {
    return from_byte == to_byte || (to_byte == from_byte + 1 && strchr(" -", text[from_byte]));
}

/* The words next to the match, up to punctuation or a stop word. One stop word right after a match is taken
 * for an article, and passed. */
static RegexGroup words_beside(const FoundEntities *harvest, Arena *arena, const char *text, RegexGroup match,
                               bool goes_on) {
    const char *lang = harvest->building->lang;
    const size_t start = goes_on ? match.end_byte : reach_back(text, match.start_byte);
    const size_t size = (goes_on ? reach_on(text, start) : match.start_byte) - start;
    const char *near = arena_copy(arena, text + start, size);
    const SegmentList words = text_words(arena, near, lang);
    int32_t edge_byte = goes_on ? 0 : (int32_t)size;
    RegexGroup found = {0};
    for (size_t i = 0, taken = 0; i < words.count && taken < harvest->most_words; i++) {
        const Segment word = words.items[goes_on ? i : words.count - 1 - i];
        const size_t first = (size_t)word.start_byte, last = (size_t)word.end_byte;
        const bool is_stop = text_is_stop_word(text_fold(arena, near + first, last - first), lang);
        if (!(goes_on ? is_joined(near, edge_byte, word.start_byte)
                      : is_joined(near, word.end_byte, edge_byte)) ||
            (is_stop && (i > 0 || !goes_on)))
            break;
        edge_byte = goes_on ? word.end_byte : word.start_byte;
        if (!is_stop)
            found = (RegexGroup){taken++ ? MIN(found.start_byte, start + first) : start + first,
                                 MAX(found.end_byte, start + last)};
    }
    return found;
}

static RegexGroup find_entity(const FoundEntities *harvest, Arena *arena, const Pattern *pattern,
                              const char *text) {
    if (pattern->place != IN_GROUP)
        return words_beside(harvest, arena, text, regex_group(pattern->regex, 0),
                            pattern->place == AFTER_MATCH);
    RegexGroup group = {0};
    for (int32_t i = 1; group.start_byte == group.end_byte && i <= regex_group_count(pattern->regex); i++)
        group = regex_group(pattern->regex, i);
    return group;
}

static const char *sentence_around(Arena *arena, const char *text, RegexGroup entity, const char *lang) {
    const size_t start = reach_back(text, entity.start_byte);
    const char *near = arena_copy(arena, text + start, reach_on(text, entity.end_byte) - start);
    const SegmentList sentences = text_sentences(arena, near, lang);
    for (size_t i = 0; i < sentences.count; i++) {
        const Segment sentence = sentences.items[i];
        if (start + (size_t)sentence.end_byte > entity.start_byte)
            return arena_copy(arena, near + sentence.start_byte,
                              (size_t)(sentence.end_byte - sentence.start_byte));
    }
    return near;
}

static void count_entity(FoundEntities *harvest, Arena *arena, const char *text, RegexGroup entity) {
    Building *building = harvest->building;
    if (entity.end_byte - entity.start_byte > REACH_BYTE) {
        building_pass_over(building, "matches too long to be a name", 1);
        return;
    }
    const char *spelling =
        text_tidy(arena, arena_copy(arena, text + entity.start_byte, entity.end_byte - entity.start_byte));
    const char *folded = text_fold(arena, spelling, strlen(spelling));
    if (!*folded)
        return;
    const size_t number = map_number(building->arena, &harvest->numbers, folded, strlen(folded));
    if (number == harvest->tallies.count)
        LIST_PUSH(building->arena, &harvest->tallies, (Tally){.order = number});
    Tally *tally = &harvest->tallies.items[number];
    const int64_t spelling_count = ++*map_put_string(building->arena, &harvest->spellings, spelling);
    tally->count++;
    if (spelling_count > tally->spelling_count && !string_equal(spelling, tally->text)) {
        tally->text = arena_string(building->arena, spelling);
        tally->example = arena_string(building->arena, sentence_around(arena, text, entity, building->lang));
    }
    tally->spelling_count = MAX(tally->spelling_count, spelling_count);
}

static void search_line(FoundEntities *harvest, Arena *arena, const char *text) {
    Map counted = {0}; /* a place that two patterns find counts once */
    Arena scratch = {0};
    for (size_t i = 0; i < harvest->patterns.count; i++) {
        const Pattern *pattern = &harvest->patterns.items[i];
        bool is_found = true;
        regex_start(pattern->regex, text, strlen(text));
        for (Error ignored; is_found && !interrupt_requested(); arena_clear(&scratch)) {
            if (!regex_next(pattern->regex, &is_found, &ignored))
                building_pass_over(harvest->building,
                                   "lines on which a regular expression needs too much time or memory", 1);
            const RegexGroup entity =
                is_found ? find_entity(harvest, &scratch, pattern, text) : (RegexGroup){0};
            if (entity.start_byte < entity.end_byte && !(*map_put(arena, &counted, &entity, sizeof entity))++)
                count_entity(harvest, &scratch, text, entity);
        }
    }
    arena_free(&scratch);
}

static bool search_row(void *state, Arena *arena, const cJSON *row, Error *error) {
    FoundEntities *harvest = state;
    const char *field = options_get(harvest->building->options, "field", NULL);
    const char *text =
        cJSON_IsString(row) ? row->valuestring
        : field             ? json_get_string(row, field)
                            : string_or(json_get_string(row, "text"),
                                        string_or(json_get_string(row, "content"), json_get_string(row, "body")));
    harvest->texts += text != NULL;
    harvest->rows_without_text += text == NULL;
    const StringList lines = strings_split(arena, string_or(text, ""), '\n');
    for (size_t i = 0; i < lines.count; i++)
        search_line(harvest, arena, text_tidy(arena, lines.items[i]));
    return progress_advance(NULL, "Reading", 0, 0, error);
}

/* --- Ranking --- */

static int compare_tallies(const void *a, const void *b) {
    const Tally *first = a, *second = b;
    if (first->count != second->count)
        return first->count > second->count ? -1 : 1;
    return (first->order > second->order) - (first->order < second->order);
}

bool entities_from_corpus(Building *building, Error *error) {
    const double least_count = option_number(recipe_entities.options, building->options, "min-count");
    FoundEntities harvest = {.building = building,
                             .most_words = option_count(recipe_entities.options, building->options, "words")};
    if (!add_patterns(&harvest, error) ||
        !building->each_row(building, PLAIN_AS_LINES, NULL, search_row, &harvest, error))
        return false;
    if (harvest.rows_without_text && !harvest.texts)
        return error_set(error, "no row has a text under \"%s\"; --option field=KEY says where it is",
                         options_get(building->options, "field", "text"));
    building_pass_over(building, "rows without a text", harvest.rows_without_text);
    LIST_SORT(&harvest.tallies, compare_tallies);
    for (size_t i = 0; i < harvest.tallies.count; i++) {
        const Tally *tally = &harvest.tallies.items[i];
        if ((double)tally->count < least_count) {
            building_pass_over(building, "found less often than min-count", 1);
            continue;
        }
        const Item item = {.kind = ITEM_ENTITY,
                           .lang = building->lang,
                           .text = tally->text,
                           .meta = json_new_object(building->arena)};
        json_set(item.meta, "count", cJSON_CreateNumber((double)tally->count));
        json_set(item.meta, "example", cJSON_CreateString(tally->example));
        LIST_PUSH(building->arena, &building->items, item);
    }
    return true;
}
