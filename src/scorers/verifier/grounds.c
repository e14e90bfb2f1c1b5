/* Cuts the source into premises that can be read alone, and chooses those that a claim is checked against. */
#include "assay/base/strings.h"
#include "assay/text/normalize.h"
#include "tables.h"
#include "verifier.h"

#include <ctype.h>
#include <string.h>

enum { LONGEST_OBJECT_CHAR = 240, RANKED = 24, SHORTEST_PART_BYTE = 4 };

#define LEAST_SHARE 0.05 /* of the claim, for a premise of a long source to be worth its tokens */

/* Where the fields from `first` end if they are all of one short object, such as an entry of a list: apart,
 * nothing would tell whose they are. `at` is the source from the first field on. */
static size_t find_object_end(const PremiseList *premises, size_t first, const char *at) {
    const size_t size = strcspn(at, "{}");
    const int32_t start_char = premises->items[first].range.start_char;
    if (at[size] != '}' || size > LONGEST_OBJECT_CHAR)
        return first + 1;
    const int32_t end_char = start_char + text_char_of_byte(at, size);
    size_t end = first + 1;
    while (end < premises->count && premises->items[end].is_field &&
           premises->items[end].range.end_char <= end_char)
        end++;
    return end;
}

static PremiseList join_objects(Arena *arena, const char *source, const PremiseList *premises) {
    if (!strchr(source, '{'))
        return *premises;
    PremiseList joined = {0};
    const char *at = source;
    int32_t at_char = 0;
    for (size_t i = 0; i < premises->count;) {
        Premise premise = premises->items[i];
        at += text_byte_of_char(at, premise.range.start_char - at_char);
        at_char = premise.range.start_char;
        const size_t end = premise.is_field ? find_object_end(premises, i, at) : i + 1;
        for (i++; i < end; i++) {
            premise.text = arena_printf(arena, "%s %s", premise.text, premises->items[i].text);
            premise.range.end_char = premises->items[i].range.end_char;
        }
        LIST_PUSH(arena, &joined, premise);
    }
    return joined;
}

void verifier_read_source(VerifierReading *reading) {
    Arena *arena = reading->arena;
    const Item *item = reading->item;
    const PremiseList read = premises_read(arena, item->source, item->lang),
                      plain = join_objects(arena, item->source, &read);
    const SpeltRows rows = tables_spell_rows(arena, item->source);
    reading->origins_char = ARENA_NEW(arena, const int32_t *, plain.count + rows.count);
    for (size_t i = 0, row = 0; i < plain.count || row < rows.count;) {
        if (row == rows.count ||
            (i < plain.count && plain.items[i].range.end_char <= rows.items[row].range.start_char)) {
            LIST_PUSH(arena, &reading->premises, plain.items[i++]);
            continue;
        }
        const SpeltRow *spelt = &rows.items[row++];
        reading->origins_char[reading->premises.count] = spelt->clean.origins_char;
        LIST_PUSH(arena, &reading->premises, (Premise){spelt->own, spelt->clean.text, true});
        while (i < plain.count && plain.items[i].range.start_char < spelt->range.end_char)
            i++;
    }
    reading->index = premises_index(arena, &reading->premises, item->lang);
    reading->source_words = text_words(arena, item->source, item->lang);
}

/* The first of the field's words from *next on, or else before it, that is this word or, as a key such as
 * "OutdoorSeating" may, holds it. All of the field if there is none. */
static Range find_in_field(const VerifierReading *reading, Range field, const char *word, size_t *next) {
    const SegmentList *words = &reading->source_words;
    const size_t first = segments_find(words, field.start_char),
                 count = segments_find(words, field.end_char) - first;
    const bool may_be_part = strlen(word) >= SHORTEST_PART_BYTE && isalpha((unsigned char)word[0]);
    for (size_t i = 0; i < count; i++) {
        const Segment own = words->items[first + (*next + i) % count];
        const char *text = text_fold(reading->arena, reading->item->source + own.start_byte,
                                     (size_t)(own.end_byte - own.start_byte));
        if (may_be_part ? strstr(text, word) != NULL : string_equal(text, word)) {
            *next = (*next + i) % count;
            return own.range;
        }
    }
    return field;
}

void verifier_place_field(const VerifierReading *reading, const Premise *field, TokenList *tokens) {
    const SegmentList words = text_words(reading->arena, field->text, reading->item->lang);
    for (size_t i = 0, next = 0; i < tokens->count; i++) {
        Range *range = &tokens->items[i].range;
        const size_t at = segments_find(&words, range->start_char);
        const Segment *word =
            at < words.count && range_overlaps(words.items[at].range, *range) ? &words.items[at] : NULL;
        *range = word ? find_in_field(reading, field->range,
                                      text_fold(reading->arena, field->text + word->start_byte,
                                                (size_t)(word->end_byte - word->start_byte)),
                                      &next)
                      : field->range;
    }
}

static size_t count_words(const char *text) {
    size_t count = 1;
    for (; *text; text++)
        count += *text == ' ';
    return count;
}

typedef struct {
    const VerifierReading *reading;
    PremiseChoices choices;
    size_t words, most_words;
} Choosing;

static void offer(Choosing *choosing, PremiseChoice choice) {
    if (choice.premise >= choosing->reading->premises.count)
        return;
    for (size_t i = 0; i < choosing->choices.count; i++)
        if (choosing->choices.items[i].premise == choice.premise)
            return;
    const size_t words = count_words(choosing->reading->premises.items[choice.premise].text);
    if (choosing->choices.count && choosing->words + words > choosing->most_words)
        return;
    choosing->words += words;
    LIST_PUSH(choosing->reading->arena, &choosing->choices, choice);
}

static bool is_short(const PremiseList *premises, size_t most_words) {
    size_t words = 0;
    for (size_t i = 0; i < premises->count && words <= most_words; i++)
        words += count_words(premises->items[i].text);
    return words <= most_words;
}

PremiseChoices verifier_choose_premises(const VerifierReading *reading, const char *claim,
                                        size_t most_words) {
    Choosing choosing = {.reading = reading, .most_words = most_words};
    const PremiseChoices cover = premises_cover(reading->index, claim, most_words);
    for (size_t i = 0; i < cover.count; i++)
        offer(&choosing, cover.items[i]);
    if (!cover.count)
        return cover;
    /* An exception often stands in the next sentence, and a pronoun's subject in the one before. */
    const size_t best = cover.items[0].premise;
    const bool is_prose = !reading->premises.items[best].is_field;
    const char *asked = arena_printf(reading->arena, "%s %s", claim, string_or(reading->item->question, ""));
    const PremiseChoices ranked = premises_rank(reading->index, asked, RANKED);
    for (size_t i = 0; i < MIN(ranked.count, 2); i++)
        if (ranked.items[i].share >= LEAST_SHARE)
            offer(&choosing, ranked.items[i]);
    if (is_prose) {
        offer(&choosing, (PremiseChoice){.premise = best + 1});
        offer(&choosing, (PremiseChoice){.premise = best - 1});
    }
    /* In a short source, a premise that shares no word may well be the one that is paraphrased. */
    const bool takes_any = is_short(&reading->premises, 2 * most_words);
    for (size_t i = 0; i < ranked.count; i++)
        if (takes_any || ranked.items[i].share >= LEAST_SHARE)
            offer(&choosing, ranked.items[i]);
    return choosing.choices;
}
