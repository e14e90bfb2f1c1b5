/* Cuts answers into the units that raters can agree on: labels, pairs of candidates, words and sentences. */
#include "agreement.h"
#include "assay/base/strings.h"
#include "assay/tasks/claim_list.h"
#include "assay/tasks/tasks.h"

#include <assert.h>
#include <string.h>

/* Long runs of words are alike, so a unit that equals the last is only counted. */
static void add_unit(Arena *arena, RatedList *units, IntList values) {
    if (values.count < 2)
        return;
    Rated *last = units->count ? &units->items[units->count - 1] : NULL;
    if (last && last->values.count == values.count &&
        memcmp(last->values.items, values.items, values.count * sizeof *values.items) == 0)
        last->count++;
    else
        LIST_PUSH(arena, units, (Rated){values, 1});
}

/* A verdict saved since the survey may bring a label that the scale lacks; it waits for the next report. */
static void add_label(const UnitSource *source, IntList *values, const char *label) {
    const int64_t *value = label ? map_find_string(&source->scale->values, label) : NULL;
    if (value)
        LIST_PUSH(source->arena, values, *value);
}

static void list_label(UnitSource *source, const UnitAnswers *given, RatedList *units) {
    IntList values = {0};
    for (size_t i = 0; i < given->count; i++)
        add_label(source, &values, task_value(source->arena, given->items[i].verdict));
    add_unit(source->arena, units, values);
}

static void list_candidate_pairs(UnitSource *source, const UnitAnswers *given, RatedList *units) {
    IntList *places = ARENA_NEW(source->arena, IntList, given->count);
    size_t candidates = SIZE_MAX;
    for (size_t i = 0; i < given->count; i++) {
        places[i] = verdict_places(source->arena, given->items[i].verdict);
        candidates = MIN(candidates, places[i].count);
    }
    for (size_t b = 1; given->count > 0 && b < candidates; b++)
        for (size_t a = 0; a < b; a++) {
            IntList values = {0};
            for (size_t i = 0; i < given->count; i++)
                LIST_PUSH(source->arena, &values, 1 + CLAMP(places[i].items[b] - places[i].items[a], -1, 1));
            add_unit(source->arena, units, values);
        }
}

static void list_words(UnitSource *source, const UnitAnswers *given, RatedList *units) {
    if (source->words.count == 0)
        source->words =
            text_words(source->arena, string_or(item_target(source->item), ""), source->item->lang);
    for (size_t word = 0; word < source->words.count; word++) {
        IntList values = {0};
        for (size_t i = 0; i < given->count; i++)
            LIST_PUSH(source->arena, &values,
                      verdict_span_at(given->items[i].verdict, source->words.items[word].range) != NULL);
        add_unit(source->arena, units, values);
    }
}

static int compare_starts(const void *a, const void *b) {
    const Range *first = a, *second = b;
    return (first->start_char > second->start_char) - (first->start_char < second->start_char);
}

/* The stretches that overlapping spans cover. Spans that only touch stay apart, unlike in ranges_merge. */
static RangeList marked_stretches(Arena *arena, const UnitAnswers *given) {
    RangeList spans = {0}, stretches = {0};
    for (size_t i = 0; i < given->count; i++)
        for (size_t j = 0; j < given->items[i].verdict->spans.count; j++)
            LIST_PUSH(arena, &spans, given->items[i].verdict->spans.items[j].range);
    LIST_SORT(&spans, compare_starts);
    for (size_t i = 0; i < spans.count; i++) {
        Range *last = stretches.count ? &stretches.items[stretches.count - 1] : NULL;
        if (last && spans.items[i].start_char < last->end_char)
            last->end_char = MAX(last->end_char, spans.items[i].end_char);
        else
            LIST_PUSH(arena, &stretches, spans.items[i]);
    }
    return stretches;
}

static void list_span_labels(UnitSource *source, const UnitAnswers *given, RatedList *units) {
    const RangeList stretches = marked_stretches(source->arena, given);
    for (size_t at = 0; at < stretches.count; at++) {
        IntList values = {0};
        for (size_t i = 0; i < given->count; i++) {
            const Span *span = verdict_span_at(given->items[i].verdict, stretches.items[at]);
            add_label(source, &values, span ? span->label : NULL);
        }
        add_unit(source->arena, units, values);
    }
}

static RangeList links_of(Arena *arena, const Verdict *verdict, Range stretch) {
    RangeList links = {0};
    for (size_t i = 0; i < verdict->spans.count; i++) {
        const Span *span = &verdict->spans.items[i];
        for (size_t j = 0; range_overlaps(span->range, stretch) && j < span->evidence.count; j++)
            LIST_PUSH(arena, &links, span->evidence.items[j].range);
    }
    ranges_merge(&links);
    return links;
}

static void list_evidence(UnitSource *source, const UnitAnswers *given, RatedList *units) {
    const RangeList stretches = marked_stretches(source->arena, given);
    RangeList *links = ARENA_NEW(source->arena, RangeList, given->count);
    for (size_t at = 0; at < stretches.count; at++) {
        size_t linkers = 0;
        for (size_t i = 0; i < given->count; i++) {
            links[linkers] = links_of(source->arena, given->items[i].verdict, stretches.items[at]);
            linkers += links[linkers].count > 0;
        }
        if (linkers >= 2 && source->sentences.count == 0)
            source->sentences =
                text_sentences(source->arena, string_or(source->item->source, ""), source->item->lang);
        for (size_t j = 0; linkers >= 2 && j < source->sentences.count; j++) {
            const RangeList sentence = {.items = &source->sentences.items[j].range, .count = 1};
            IntList values = {0};
            for (size_t i = 0; i < linkers; i++)
                LIST_PUSH(source->arena, &values, ranges_shared_char(&links[i], &sentence) > 0);
            add_unit(source->arena, units, values);
        }
    }
}

static void list_facts(UnitSource *source, const UnitAnswers *given, RatedList *units) {
    Arena *arena = source->arena;
    const bool is_coarse = map_find_string(&source->scale->values, claim_label_name(CLAIM_UNSUPPORTED));
    ClaimList facts = {0};
    LIST(IntList) values = {0};
    for (size_t i = 0; i < given->count; i++) {
        const ClaimList own = claims_read(arena, given->items[i].verdict);
        const IntList pairs = claims_pair(arena, &own, &facts);
        for (size_t j = 0; j < own.count; j++) {
            const ClaimLabel label = own.items[j].label;
            if (pairs.items[j] < 0) {
                pairs.items[j] = (int64_t)facts.count;
                LIST_PUSH(arena, &facts, own.items[j]);
                LIST_PUSH(arena, &values, (IntList){0});
            }
            assert(values.items);
            add_label(source, &values.items[pairs.items[j]],
                      claim_label_name(is_coarse && claim_is_wrong(label) ? CLAIM_UNSUPPORTED : label));
        }
    }
    for (size_t i = 0; i < values.count; i++)
        add_unit(arena, units, values.items[i]);
}

RatedList units_list(UnitSource *source, AnswerShape shape, Aspect aspect, const UnitAnswers *given) {
    static void (*const listers[][ASPECT_COUNT])(UnitSource *, const UnitAnswers *, RatedList *) = {
        [SHAPE_LABEL] = {list_label},
        [SHAPE_RANKING] = {list_candidate_pairs},
        [SHAPE_SPANS] = {list_words, list_span_labels, list_evidence},
        [SHAPE_CLAIMS] = {list_facts},
    };
    RatedList units = {0};
    if (listers[shape][aspect])
        listers[shape][aspect](source, given, &units);
    return units;
}
