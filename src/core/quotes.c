/* Chooses among the places where each of a detector's quotes could stand, and says how it chose. */
#include "assay/core/quotes.h"

#include "assay/base/strings.h"
#include "quote_search.h"

#include <string.h>

typedef struct {
    const cJSON *entry;
    const char *text; /* NULL for an entry that has its offsets */
    QuoteMatch match;
    RangeList places;
    const char *placed; /* the rule that chose among several places, or NULL */
} Quote;
typedef LIST(Quote) QuoteList;

static const char *quote_of(const cJSON *entry) {
    if (json_get(entry, "start") || json_get(entry, "end"))
        return NULL;
    return string_or(cJSON_GetStringValue(entry), json_get_string(entry, "text"));
}

bool quotes_present(const cJSON *spans) {
    JSON_EACH(entry, spans) {
        if (quote_of(entry))
            return true;
    }
    return false;
}

/* --- Finding --- */

/* A quote that is nowhere, and has dots in its middle, stands for the pieces on both sides of them. */
static void add_quote(Arena *arena, const Haystack *output, const cJSON *entry, const char *text,
                      QuoteList *quotes) {
    for (bool is_piece = false; text; is_piece = true) {
        Quote quote = {.entry = entry, .text = text};
        quote.match = haystack_find(arena, output, text, &quote.places);
        const char *dots =
            quote.match == MATCH_NONE ? string_or(strstr(text, "..."), strstr(text, "…")) : NULL;
        const bool is_cut = dots && dots > text && dots[3];
        if (is_cut) {
            quote.text = arena_copy(arena, text, (size_t)(dots - text));
            quote.match = haystack_find(arena, output, quote.text, &quote.places);
        }
        if ((is_cut || is_piece) && quote.match == MATCH_EXACT)
            quote.match = MATCH_LOOSE;
        LIST_PUSH(arena, quotes, quote);
        /* Both spellings of the dots are three bytes long. */
        text = is_cut ? dots + 3 : NULL;
    }
}

/* --- Choosing --- */

static void keep_one(Quote *quote, size_t place, const char *rule) {
    quote->places = (RangeList){.items = quote->places.items + place, .count = 1};
    quote->placed = rule;
}

/* A string that is listed as often as it occurs means each of its places. */
static void choose_by_repeats(QuoteList *quotes, size_t index) {
    Quote *quote = &quotes->items[index];
    size_t before = 0, listed = 0;
    for (size_t i = 0; i < quotes->count; i++) {
        const bool is_same = string_equal(quotes->items[i].text, quote->text);
        listed += is_same;
        before += is_same && i < index;
    }
    if (listed >= quote->places.count)
        keep_one(quote, MIN(before, quote->places.count - 1), "repeats");
}

static bool is_anchor(const Quote *quote) {
    return quote->places.count == 1 && !quote->placed;
}

static bool follows_the_text(const QuoteList *quotes) {
    int32_t last_char = 0;
    for (size_t i = 0; i < quotes->count; i++) {
        if (!is_anchor(&quotes->items[i]))
            continue;
        if (quotes->items[i].places.items[0].start_char < last_char)
            return false;
        last_char = quotes->items[i].places.items[0].start_char;
    }
    return true;
}

/* Keeps the places between those of the nearest quotes that have only one, if any is there. */
static void choose_by_order(Arena *arena, QuoteList *quotes, size_t index) {
    Range room = {0, INT32_MAX};
    for (size_t i = 0; i < quotes->count; i++) {
        const Quote *other = &quotes->items[i];
        if (is_anchor(other) && i < index)
            room.start_char = other->places.items[0].end_char;
        else if (is_anchor(other))
            room.end_char = MIN(room.end_char, other->places.items[0].start_char);
    }
    Quote *quote = &quotes->items[index];
    RangeList inside = {0};
    for (size_t i = 0; i < quote->places.count; i++)
        if (quote->places.items[i].start_char >= room.start_char &&
            quote->places.items[i].end_char <= room.end_char)
            LIST_PUSH(arena, &inside, quote->places.items[i]);
    if (inside.count) {
        quote->places = inside;
        quote->placed = "order";
    }
}

/* On how many sides, 0 to 2, the source has the place together with the word next to it. */
static int count_support(Arena *arena, const Haystack *output, const Haystack *source, Range place) {
    const SegmentList *words = &output->words;
    const size_t first = segments_find(words, place.start_char), next = segments_find(words, place.end_char);
    /* Counting from the word before spares a walk through all of the text for each place. */
    const Segment last = first > 0 ? words->items[first - 1] : (Segment){0};
    const char *rest = output->text + last.start_byte;
    const int32_t passed_char = last.range.start_char;
    int sides = 0;
    if (first > 0)
        sides +=
            haystack_has(arena, source, text_slice(arena, rest, (Range){0, place.end_char - passed_char}));
    if (next < words->count) {
        const Range with_next = {place.start_char - passed_char,
                                 words->items[next].range.end_char - passed_char};
        sides += haystack_has(arena, source, text_slice(arena, rest, with_next));
    }
    return sides;
}

static void choose_by_source(Arena *arena, const Haystack *output, const Haystack *source, Quote *quote) {
    RangeList weakest = {0};
    int least = INT32_MAX;
    for (size_t i = 0; i < quote->places.count; i++) {
        const int support = count_support(arena, output, source, quote->places.items[i]);
        weakest.count = support < least ? 0 : weakest.count;
        least = MIN(least, support);
        if (support == least)
            LIST_PUSH(arena, &weakest, quote->places.items[i]);
    }
    quote->places = weakest;
    quote->placed = weakest.count == 1 ? "source" : "all";
}

static void choose(Arena *arena, const Item *item, const Haystack *output, QuoteList *quotes) {
    const bool is_ordered = follows_the_text(quotes);
    Haystack source = {0};
    for (size_t i = 0; i < quotes->count; i++) {
        Quote *quote = &quotes->items[i];
        if (quote->places.count > 1)
            choose_by_repeats(quotes, i);
        if (quote->places.count > 1 && is_ordered)
            choose_by_order(arena, quotes, i);
        if (quote->places.count > 1 && !source.text)
            source = haystack_of(arena, string_or(item->source, ""), item->lang);
        if (quote->places.count > 1)
            choose_by_source(arena, output, &source, quote);
    }
}

/* --- Telling --- */

static void note_outcome(Arena *arena, const Quote *quote, StringList *remarks) {
    static const char *const matches[] = {
        [MATCH_LOOSE] = "a quote is repaired: it matches up to case, spaces and punctuation",
        [MATCH_NEAR] = "a quote is repaired: it matches only approximately",
        [MATCH_NONE] = "a quote is not in the output and marks nothing; it is kept as \"unplaced\", and the "
                       "output counts as flagged"};
    static const char *const rules[][2] = {
        {"order", "a quote occurs more than once, and is placed by the order of the list"},
        {"source", "a quote occurs more than once, and is placed where the source supports it least"},
        {"all", "a quote occurs more than once with nothing to choose by, and each place is marked"}};
    if (matches[quote->match])
        LIST_PUSH(arena, remarks, matches[quote->match]);
    for (size_t i = 0; i < COUNT_OF(rules); i++)
        if (string_equal(quote->placed, rules[i][0]))
            LIST_PUSH(arena, remarks, rules[i][1]);
}

static cJSON *as_span(const Quote *quote, Range place) {
    cJSON *span = cJSON_IsObject(quote->entry) ? cJSON_Duplicate(quote->entry, true) : cJSON_CreateObject();
    cJSON_DeleteItemFromObjectCaseSensitive(span, "text");
    json_set(span, "start", cJSON_CreateNumber(place.start_char));
    json_set(span, "end", cJSON_CreateNumber(place.end_char));
    if (quote->match != MATCH_EXACT) {
        json_set(span, "quote", cJSON_CreateString(quote->text));
        json_set(span, "matched",
                 cJSON_CreateString(quote->match == MATCH_LOOSE ? "loosely" : "approximately"));
    }
    if (quote->placed)
        json_set(span, "placed", cJSON_CreateString(quote->placed));
    return span;
}

StringList quotes_place(Arena *arena, const Item *item, cJSON *verdict) {
    const Haystack output = haystack_of(arena, item_target(item), item->lang);
    QuoteList quotes = {0};
    JSON_EACH(entry, json_get(verdict, "spans")) {
        /* Judges write [""] for "none". */
        if (quote_of(entry) && !*string_trim(arena, quote_of(entry)))
            continue;
        if (quote_of(entry))
            add_quote(arena, &output, entry, quote_of(entry), &quotes);
        else
            LIST_PUSH(arena, &quotes, (Quote){.entry = entry});
    }
    choose(arena, item, &output, &quotes);
    StringList remarks = {0};
    cJSON *spans = cJSON_CreateArray(), *unplaced = json_new_array(arena);
    for (size_t i = 0; i < quotes.count; i++) {
        const Quote *quote = &quotes.items[i];
        note_outcome(arena, quote, &remarks);
        if (!quote->text)
            cJSON_AddItemToArray(spans, cJSON_Duplicate(quote->entry, true));
        if (quote->match == MATCH_NONE)
            cJSON_AddItemToArray(unplaced, cJSON_CreateString(quote->text));
        for (size_t j = 0; j < quote->places.count; j++)
            cJSON_AddItemToArray(spans, as_span(quote, quote->places.items[j]));
    }
    json_set(verdict, "spans", spans);
    if (json_first(unplaced))
        json_set_copy(verdict, "unplaced", unplaced);
    return remarks;
}
