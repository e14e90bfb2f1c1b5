/* A verdict's identity, and what it says about a place in the text. */
#include "assay/core/verdict.h"

#include "assay/base/strings.h"
#include "assay/core/amendments.h"
#include "assay/core/verdict_json.h"

#include <stdlib.h>
#include <string.h>

static Uid hash_verdict(Uid start, Verdict verdict) {
    Buffer text = {0};
    verdict.uid = (Uid){0};
    verdict_write(&text, &verdict);
    const Uid hash = uid_add(start, text.data, text.size);
    buffer_free(&text);
    return hash;
}

void verdict_identify(Verdict *verdict, Uid item) {
    verdict->uid = hash_verdict(item, *verdict);
}

bool verdict_same_content(const Verdict *a, const Verdict *b) {
    Verdict first = *a, second = *b;
    first.replaces = second.replaces = (UidList){0};
    return uid_equal(hash_verdict((Uid){0}, first), hash_verdict((Uid){0}, second));
}

static int compare_places(const void *a, const void *b) {
    const Range first = ((const Evidence *)a)->range, second = ((const Evidence *)b)->range;
    return first.start_char != second.start_char ? first.start_char - second.start_char
                                                 : first.end_char - second.end_char;
}

static Verdict bare_answer(Arena *arena, const Verdict *verdict) {
    static const char *const circumstances[] = {"seconds", "time",          "guideline",   "shown",
                                                "visible", "offered",       "suggestions", "together",
                                                "by",      FIELD_OVERRULED, AMEND_STAMP};
    Verdict bare = {.task = "", .type = "", .rater = "", .status = verdict->status};
    if (verdict->status != STATUS_ANSWERED)
        return bare;
    bare.has_spans = verdict->has_spans;
    bare.score = verdict->score;
    bare.fields = verdict->fields ? json_copy(arena, verdict->fields) : json_new_object(arena);
    for (size_t i = 0; i < COUNT_OF(circumstances); i++)
        cJSON_DeleteItemFromObjectCaseSensitive(bare.fields, circumstances[i]);
    json_sort_keys(bare.fields);
    for (size_t i = 0; i < verdict->spans.count; i++) {
        const Span *span = &verdict->spans.items[i];
        Span copy = {.range = span->range, .label = span->label, .fine_label = span->fine_label};
        for (size_t j = 0; j < span->evidence.count; j++)
            LIST_PUSH(arena, &copy.evidence, (Evidence){.range = span->evidence.items[j].range});
        LIST_SORT(&copy.evidence, compare_places);
        LIST_PUSH(arena, &bare.spans, copy);
    }
    return bare;
}

bool verdict_same_answer(const Verdict *a, const Verdict *b) {
    Arena arena = {0};
    const bool is_same = uid_equal(hash_verdict((Uid){0}, bare_answer(&arena, a)),
                                   hash_verdict((Uid){0}, bare_answer(&arena, b)));
    arena_free(&arena);
    return is_same;
}

bool verdict_same_slot(const Verdict *a, const Verdict *b) {
    return a->repeat == b->repeat && uid_equal(a->of, b->of) && string_equal(a->part, b->part) &&
           string_equal(a->rater, b->rater) && string_equal(a->task, b->task);
}

bool verdict_is_head(const Verdict *verdict) {
    return verdict->standing != STANDING_REPLACED && verdict->standing != STANDING_OLD_RUN;
}

bool verdict_counts(const Verdict *verdict) {
    return verdict->standing == STANDING_CURRENT && verdict->status == STATUS_ANSWERED &&
           verdict->repeat == 0;
}

bool verdict_has_corrections(const Verdict *verdict) {
    return json_get(verdict->fields, "correction") || json_get(verdict->fields, "english") ||
           json_get(verdict->fields, "type");
}

Origin verdict_likely_origin(const Verdict *verdict) {
    const bool is_scored = json_get(verdict->fields, "scores") && !json_get(verdict->fields, "ranks");
    return verdict->origin == ORIGIN_IMPORTED && is_scored ? ORIGIN_MACHINE : verdict->origin;
}

bool verdict_is_personal(const Verdict *verdict) {
    return verdict_likely_origin(verdict) != ORIGIN_MACHINE && !string_equal(verdict->rater, RATER_GOLD) &&
           !string_equal(verdict->rater, RATER_ADJUDICATED);
}

IntList verdict_places(Arena *arena, const Verdict *verdict) {
    const cJSON *ranks = json_get(verdict->fields, "ranks"),
                *numbers = ranks ? ranks : json_get(verdict->fields, "scores");
    IntList places = {0};
    JSON_EACH(own, numbers) {
        int64_t place = 1;
        JSON_EACH(other, numbers) {
            place += ranks ? other->valuedouble < own->valuedouble : other->valuedouble > own->valuedouble;
        }
        LIST_PUSH(arena, &places, place);
    }
    return places;
}

IntList verdict_shown(Arena *arena, const Verdict *verdict, size_t count) {
    const cJSON *shown = json_get(verdict->fields, "shown");
    bool *is_seen = ARENA_NEW(arena, bool, count), is_order = true;
    IntList order = {0};
    JSON_EACH(entry, shown) {
        int32_t index = 0;
        is_order = json_integer(entry, 0, (int32_t)count - 1, &index) && !is_seen[index];
        if (!is_order)
            break;
        is_seen[index] = true;
        LIST_PUSH(arena, &order, index);
    }
    if (!is_order || order.count != count)
        for (order.count = 0; order.count < count;)
            LIST_PUSH(arena, &order, (int64_t)order.count);
    return order;
}

const char *verdict_value(Arena *arena, const Verdict *verdict) {
    static const char *const keys[] = {"label", "grade"};
    const IntList places = verdict->status == STATUS_ANSWERED ? verdict_places(arena, verdict) : (IntList){0};
    StringList numbers = {0};
    for (size_t i = 0; i < places.count; i++)
        LIST_PUSH(arena, &numbers, arena_printf(arena, "%d", (int)places.items[i]));
    if (numbers.count)
        return strings_join(arena, &numbers, ",");
    for (size_t i = 0; verdict->status == STATUS_ANSWERED && i < COUNT_OF(keys); i++) {
        const cJSON *value = json_get(verdict->fields, keys[i]);
        if (value) {
            const StringList parts = json_strings(arena, value);
            return strings_join(arena, &parts, ",");
        }
    }
    return NULL;
}

size_t verdict_unplaced_count(const Verdict *verdict) {
    const cJSON *quotes = json_get(verdict->fields, "unplaced");
    return verdict->has_spans && cJSON_IsArray(quotes) ? (size_t)cJSON_GetArraySize(quotes) : 0;
}

bool span_is_citation(const Span *span) {
    return string_equal(span->label, LABEL_CITATION);
}

size_t verdict_citation_count(const Verdict *verdict) {
    size_t count = 0;
    for (size_t i = 0; i < verdict->spans.count; i++)
        count += span_is_citation(&verdict->spans.items[i]);
    return count;
}

Verdict verdict_without_citations(Arena *arena, const Verdict *verdict) {
    Verdict rest = *verdict;
    if (verdict_citation_count(verdict) == 0)
        return rest;
    rest.spans = (SpanList){0};
    for (size_t i = 0; i < verdict->spans.count; i++)
        if (!span_is_citation(&verdict->spans.items[i]))
            LIST_PUSH(arena, &rest.spans, verdict->spans.items[i]);
    return rest;
}

size_t verdict_finding_count(const Verdict *verdict) {
    return verdict->spans.count - verdict_citation_count(verdict) + verdict_unplaced_count(verdict);
}

const char *verdict_describe_findings(Arena *arena, const Verdict *verdict) {
    const int64_t unplaced = (int64_t)verdict_unplaced_count(verdict),
                  citations = (int64_t)verdict_citation_count(verdict),
                  spans = (int64_t)verdict->spans.count - citations;
    StringList parts = {0};
    if (spans || unplaced + citations == 0)
        LIST_PUSH(arena, &parts, string_counted(arena, spans, "span"));
    if (unplaced)
        LIST_PUSH(arena, &parts,
                  arena_printf(arena, "%s not in the text", string_counted(arena, unplaced, "quote")));
    if (citations)
        LIST_PUSH(arena, &parts, string_counted(arena, citations, "citation"));
    return strings_join(arena, &parts, ", ");
}

const Span *verdict_span_at(const Verdict *verdict, Range range) {
    const Span *found = NULL;
    for (size_t i = 0; i < verdict->spans.count; i++) {
        const Span *span = &verdict->spans.items[i];
        if (!range_overlaps(span->range, range) || span_is_citation(span))
            continue;
        if (string_equal(span->label, LABEL_CONFLICT))
            return span;
        found = found ? found : span;
    }
    return found;
}

const Span *verdict_mark_at(const Verdict *verdict, Range range) {
    const Span *found = verdict_span_at(verdict, range);
    for (size_t i = 0; !found && i < verdict->spans.count; i++)
        if (range_overlaps(verdict->spans.items[i].range, range))
            found = &verdict->spans.items[i];
    return found;
}

RangeList verdict_covered(Arena *arena, const Verdict *verdict, const char *label) {
    RangeList ranges = {0};
    for (size_t i = 0; i < verdict->spans.count; i++)
        if (label ? string_equal(verdict->spans.items[i].label, label)
                  : !span_is_citation(&verdict->spans.items[i]))
            LIST_PUSH(arena, &ranges, verdict->spans.items[i].range);
    ranges_merge(&ranges);
    return ranges;
}

Score verdict_span_f1(Arena *arena, const Verdict *verdict, const Verdict *reference) {
    if (verdict_unplaced_count(verdict) || verdict_unplaced_count(reference))
        return (Score){0};
    const RangeList a = verdict_covered(arena, verdict, NULL), b = verdict_covered(arena, reference, NULL);
    const double both_char = (double)ranges_shared_char(&a, &a) + ranges_shared_char(&b, &b);
    return both_char > 0 ? score_of(2.0 * ranges_shared_char(&a, &b) / both_char) : (Score){0};
}

Score verdict_support(const Verdict *verdict, Range range) {
    Score least = {0};
    for (size_t i = 0; i < verdict->words.count; i++) {
        const Word *word = &verdict->words.items[i];
        if (range_overlaps(word->range, range) && word->support.is_set &&
            (!least.is_set || word->support.value < least.value))
            least = word->support;
    }
    return least;
}

static bool ranks_higher(Evidence a, Evidence b) {
    return a.score.is_set && (!b.score.is_set || a.score.value > b.score.value);
}

/* Keeps `best` sorted, distinct and no longer than `most`. Among equals the earlier stays ahead. */
static void consider(Arena *arena, EvidenceList *best, const EvidenceList *offered, size_t most) {
    for (size_t i = 0; i < offered->count; i++) {
        const Evidence evidence = offered->items[i];
        size_t at = 0;
        while (at < best->count && !range_equal(best->items[at].range, evidence.range))
            at++;
        if (at == best->count)
            LIST_PUSH(arena, best, evidence);
        else if (!ranks_higher(evidence, best->items[at]))
            continue;
        for (; at > 0 && ranks_higher(evidence, best->items[at - 1]); at--)
            best->items[at] = best->items[at - 1];
        best->items[at] = evidence;
        best->count = MIN(best->count, most);
    }
}

EvidenceList verdict_evidence(Arena *arena, const Verdict *verdict, Range range, size_t most) {
    EvidenceList best = {0};
    for (size_t i = 0; i < verdict->words.count; i++)
        if (range_overlaps(verdict->words.items[i].range, range))
            consider(arena, &best, &verdict->words.items[i].evidence, most);
    const bool from_spans = best.count == 0;
    for (size_t i = 0; from_spans && i < verdict->spans.count; i++)
        if (range_overlaps(verdict->spans.items[i].range, range))
            consider(arena, &best, &verdict->spans.items[i].evidence, most);
    return best;
}

EvidenceList verdict_span_evidence(Arena *arena, const Verdict *verdict, const Span *span) {
    return span->evidence.count
               ? span->evidence
               : verdict_evidence(arena, &(Verdict){.words = verdict->words}, span->range, 1);
}

const Verdict *verdicts_find_uid(const VerdictList *verdicts, Uid uid) {
    for (size_t i = 0; i < verdicts->count; i++)
        if (uid_equal(verdicts->items[i].uid, uid))
            return &verdicts->items[i];
    return NULL;
}

const Verdict *verdicts_find(const VerdictList *verdicts, const char *task, const char *rater) {
    for (size_t i = 0; i < verdicts->count; i++) {
        const Verdict *verdict = &verdicts->items[i];
        if (verdict_counts(verdict) && !verdict->part && !uid_is_set(verdict->of) &&
            string_equal(verdict->rater, rater) && string_equal(verdict->task, task))
            return verdict;
    }
    return NULL;
}

const Verdict *verdicts_find_final(const VerdictList *verdicts, const char *task, const char *rater) {
    for (size_t i = 0; i < verdicts->count; i++) {
        const Verdict *verdict = &verdicts->items[i];
        if (verdict_counts(verdict) && uid_is_set(verdict->of) && !verdict->part &&
            string_equal(verdict->task, task) && string_equal(verdict->rater, rater))
            return verdict;
    }
    return verdicts_find(verdicts, task, rater);
}

const char *part_of_range(Arena *arena, Range range) {
    return arena_printf(arena, "%d-%d", range.start_char, range.end_char);
}

bool part_to_range(const char *part, Range *range) {
    enum { MOST_DIGITS = 9 };
    static const char digits[] = "0123456789";
    const size_t first = part ? strspn(part, digits) : 0;
    if (first == 0 || first > MOST_DIGITS || part[first] != '-')
        return false;
    const char *rest = part + first + 1;
    const size_t second = strspn(rest, digits);
    *range = (Range){(int32_t)strtol(part, NULL, 10), (int32_t)strtol(rest, NULL, 10)};
    /* A part is known by its name, so one word must not have two. */
    if ((first > 1 && part[0] == '0') || rest[0] == '0')
        return false;
    return second > 0 && second <= MOST_DIGITS && !rest[second] && range->start_char < range->end_char;
}
