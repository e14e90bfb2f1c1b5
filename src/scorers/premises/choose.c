/* Chooses the premises that bear on a text, by the stems, synonyms and word pairs that they share with it. */
#include "assay/scorers/premises/premises.h"

#include "assay/base/map.h"
#include "assay/base/strings.h"
#include "assay/scorers/lexical/lexicon.h"
#include "assay/text/normalize.h"
#include "assay/text/segment.h"

#include <math.h>
#include <string.h>

#define PAIR_WEIGHT 0.3    /* of two neighbouring words, where a content word has 1 */
#define SYNONYM_WEIGHT 0.3 /* likewise */
#define LEAST_GAIN 0.04    /* the share of the text that a further premise must add */
#define WORD_COST 0.01     /* so that of two premises that hold as much, the shorter is taken */

typedef LIST(size_t) Holders; /* the premises that have a term, in order */

struct PremiseIndex {
    Arena *arena;
    const Lexicon *lexicon; /* NULL unless the language is English */
    const char *lang;
    size_t count;
    size_t *word_counts;    /* [premise] */
    double *shares, *gains; /* [premise], for the text at hand */
    Map numbers;            /* of the terms */
    LIST(Holders) holders;  /* [term] */
};

typedef struct {
    size_t number;
    double weight;
} Term;
typedef LIST(Term) TermList;

static void add_term(PremiseIndex *index, TermList *terms, const char *key, double weight) {
    const size_t number = map_number(index->arena, &index->numbers, key, strlen(key));
    if (number == index->holders.count)
        LIST_PUSH(index->arena, &index->holders, (Holders){0});
    for (size_t i = 0; i < terms->count; i++)
        if (terms->items[i].number == number)
            return;
    LIST_PUSH(index->arena, terms, (Term){number, weight});
}

/* A pair is spelt as one word, so that "take out" also finds "takeout". */
static TermList read_terms(PremiseIndex *index, const char *text, size_t *word_count) {
    Arena *arena = index->arena;
    const SegmentList words = text_words(arena, text, index->lang);
    TermList terms = {0};
    const char *previous = NULL;
    for (size_t i = 0, content = 0; i < words.count; i++) {
        const Segment word = words.items[i];
        const char *form =
            text_fold(arena, text + word.start_byte, (size_t)(word.end_byte - word.start_byte));
        const bool is_content = !text_is_stop_word(form, index->lang);
        if (is_content) {
            const Entry entry = lexicon_look_up(index->lexicon, arena, form);
            add_term(index, &terms, entry.stem, 1);
            if (entry.groups[0])
                add_term(index, &terms, arena_printf(arena, " %d", entry.groups[0]), SYNONYM_WEIGHT);
        }
        if (previous && (is_content || content == i)) {
            const bool is_compound = text[word.start_byte - 1] == '-';
            const char *pair = arena_printf(arena, "%s%s", previous, form);
            add_term(index, &terms, index->lexicon ? lexicon_look_up(index->lexicon, arena, pair).stem : pair,
                     is_compound ? 1 : PAIR_WEIGHT);
        }
        previous = form;
        content = is_content ? i + 1 : content;
    }
    *word_count = words.count;
    return terms;
}

PremiseIndex *premises_index(Arena *arena, const PremiseList *premises, const char *lang) {
    PremiseIndex *index = ARENA_NEW(arena, PremiseIndex, 1);
    *index = (PremiseIndex){.arena = arena,
                            .lexicon = lexicon_covers(lang) ? lexicon_get() : NULL,
                            .lang = lang,
                            .count = premises->count,
                            .word_counts = ARENA_NEW(arena, size_t, premises->count),
                            .shares = ARENA_NEW(arena, double, premises->count),
                            .gains = ARENA_NEW(arena, double, premises->count)};
    for (size_t i = 0; i < premises->count; i++) {
        const TermList terms = read_terms(index, premises->items[i].text, &index->word_counts[i]);
        for (size_t k = 0; k < terms.count; k++)
            LIST_PUSH(arena, &index->holders.items[terms.items[k].number], i);
    }
    return index;
}

static void sum_weights(const PremiseIndex *index, const TermList *terms, double *sums) {
    memset(sums, 0, index->count * sizeof *sums);
    for (size_t i = 0; i < terms->count; i++) {
        const Holders *holders = &index->holders.items[terms->items[i].number];
        for (size_t k = 0; k < holders->count; k++)
            sums[holders->items[k]] += terms->items[i].weight;
    }
}

/* The text's terms with weights that add up to 1. Sets the shares, and the gains to the same. */
static TermList weigh_text(PremiseIndex *index, const char *text) {
    size_t word_count = 0;
    const TermList terms = read_terms(index, text, &word_count);
    double total = 0;
    for (size_t i = 0; i < terms.count; i++) {
        terms.items[i].weight /= sqrt((double)MAX(index->holders.items[terms.items[i].number].count, 1));
        total += terms.items[i].weight;
    }
    for (size_t i = 0; i < terms.count; i++)
        terms.items[i].weight /= total;
    sum_weights(index, &terms, index->shares);
    sum_weights(index, &terms, index->gains);
    return terms;
}

/* The first premise with the greatest gain among those of at most `most_words`; the count if there is none.
 */
static size_t find_best(const PremiseIndex *index, size_t most_words) {
    size_t best = index->count;
    double most = -1;
    for (size_t i = 0; i < index->count; i++) {
        const double worth = index->gains[i] / (1 + WORD_COST * (double)index->word_counts[i]);
        if (index->gains[i] >= 0 && index->word_counts[i] <= most_words && worth > most) {
            best = i;
            most = worth;
        }
    }
    return best;
}

PremiseChoices premises_rank(PremiseIndex *index, const char *text, size_t most) {
    weigh_text(index, text);
    PremiseChoices choices = {0};
    while (choices.count < MIN(most, index->count)) {
        const size_t best = find_best(index, SIZE_MAX);
        LIST_PUSH(index->arena, &choices, (PremiseChoice){.premise = best, .share = index->shares[best]});
        index->gains[best] = -1;
    }
    return choices;
}

static bool holds(const Holders *holders, size_t premise) {
    for (size_t i = 0; i < holders->count; i++)
        if (holders->items[i] == premise)
            return true;
    return false;
}

PremiseChoices premises_cover(PremiseIndex *index, const char *text, size_t most_words) {
    const TermList terms = weigh_text(index, text);
    PremiseChoices choices = {0};
    for (;;) {
        const size_t best = find_best(index, choices.count ? most_words : SIZE_MAX);
        if (best == index->count || (choices.count && index->gains[best] < LEAST_GAIN))
            return choices;
        LIST_PUSH(index->arena, &choices, (PremiseChoice){best, index->shares[best], index->gains[best]});
        most_words -= MIN(most_words, index->word_counts[best]);
        for (size_t i = 0; i < terms.count; i++)
            if (holds(&index->holders.items[terms.items[i].number], best))
                terms.items[i].weight = 0;
        sum_weights(index, &terms, index->gains);
    }
}

static int compare_places(const void *a, const void *b) {
    const size_t left = ((const PremiseChoice *)a)->premise, right = ((const PremiseChoice *)b)->premise;
    return (left > right) - (left < right);
}

const char *premises_join(Arena *arena, const PremiseList *premises, const PremiseChoices *choices) {
    PremiseChoices ordered = {0};
    for (size_t i = 0; i < choices->count; i++)
        LIST_PUSH(arena, &ordered, choices->items[i]);
    LIST_SORT(&ordered, compare_places);
    StringList texts = {0};
    for (size_t i = 0; i < ordered.count; i++)
        LIST_PUSH(arena, &texts, premises->items[ordered.items[i].premise].text);
    return strings_join(arena, &texts, " ");
}
