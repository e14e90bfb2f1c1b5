/* Adds, resizes, links and removes a person's spans, and keeps count of what became of suggestions. */
#include "assay/tasks/marks.h"

#include "assay/base/utf8.h"

static int compare_spans(const void *a, const void *b) {
    const Range first = ((const Span *)a)->range, second = ((const Span *)b)->range;
    return first.start_char != second.start_char ? first.start_char - second.start_char
                                                 : first.end_char - second.end_char;
}

Marks marks_read(Arena *arena, const Verdict *verdict) {
    Marks marks = {.arena = arena};
    if (!verdict)
        return marks;
    for (size_t i = 0; i < verdict->spans.count; i++) {
        Span span = verdict->spans.items[i];
        span.evidence.capacity = 0;
        LIST_PUSH(arena, &marks.spans, span);
    }
    LIST_SORT(&marks.spans, compare_spans);
    JSON_EACH(entry, json_get(json_get(verdict->fields, "suggestions"), "decided")) {
        Decision decision = {.is_accepted = cJSON_IsTrue(json_get(entry, "accepted"))};
        if (json_integer(json_get(entry, "start"), 0, INT32_MAX, &decision.range.start_char) &&
            json_integer(json_get(entry, "end"), 0, INT32_MAX, &decision.range.end_char))
            LIST_PUSH(arena, &marks.decisions, decision);
    }
    return marks;
}

static void write_tally(const Marks *marks, cJSON *fields) {
    cJSON *tally = cJSON_AddObjectToObject(fields, "suggestions"), *decided = cJSON_CreateArray();
    size_t accepted = 0;
    for (size_t i = 0; i < marks->decisions.count; i++) {
        const Decision *decision = &marks->decisions.items[i];
        cJSON *entry = cJSON_CreateObject();
        json_set(entry, "start", cJSON_CreateNumber(decision->range.start_char));
        json_set(entry, "end", cJSON_CreateNumber(decision->range.end_char));
        json_set(entry, "accepted", cJSON_CreateBool(decision->is_accepted));
        cJSON_AddItemToArray(decided, entry);
        accepted += decision->is_accepted;
    }
    json_set(tally, "accepted", cJSON_CreateNumber((double)accepted));
    json_set(tally, "rejected", cJSON_CreateNumber((double)(marks->decisions.count - accepted)));
    json_set(tally, "decided", decided);
}

Verdict marks_write(const Marks *marks) {
    const Verdict verdict = {
        .has_spans = true, .spans = marks->spans, .fields = json_new_object(marks->arena)};
    if (marks->decisions.count)
        write_tally(marks, verdict.fields);
    return verdict;
}

void marks_open_tally(cJSON *fields) {
    if (!json_get(fields, "suggestions"))
        write_tally(&(Marks){0}, fields);
}

static size_t find_exactly(const Marks *marks, Range range) {
    size_t index = 0;
    while (index < marks->spans.count && !range_equal(marks->spans.items[index].range, range))
        index++;
    return index;
}

size_t marks_find(const Marks *marks, Range cursor, Range preferred) {
    size_t best = find_exactly(marks, preferred);
    if (best < marks->spans.count && range_overlaps(preferred, cursor))
        return best;
    best = marks->spans.count;
    int32_t least_char = INT32_MAX;
    for (size_t i = 0; i < marks->spans.count; i++) {
        const Range range = marks->spans.items[i].range;
        if (range_overlaps(range, cursor) && range.end_char - range.start_char < least_char) {
            least_char = range.end_char - range.start_char;
            best = i;
        }
    }
    return best;
}

size_t marks_label(Marks *marks, Range range, const char *label) {
    if (find_exactly(marks, range) == marks->spans.count) {
        LIST_PUSH(marks->arena, &marks->spans, (Span){.range = range});
        LIST_SORT(&marks->spans, compare_spans);
    }
    const size_t index = find_exactly(marks, range);
    marks->spans.items[index].label = label;
    return index;
}

void marks_delete(Marks *marks, size_t index) {
    marks->spans.count--;
    for (size_t i = index; i < marks->spans.count; i++)
        marks->spans.items[i] = marks->spans.items[i + 1];
}

/* Of the steps' starts or ends, the nearest one after or before the offset; -1 if there is none. */
static int32_t next_edge(const SegmentList *steps, bool of_starts, int32_t offset_char, bool forward) {
    int32_t before_char = -1;
    for (size_t i = 0; i < steps->count; i++) {
        const int32_t edge_char =
            of_starts ? steps->items[i].range.start_char : steps->items[i].range.end_char;
        if (forward && edge_char > offset_char)
            return edge_char;
        if (!forward && edge_char < offset_char)
            before_char = edge_char;
    }
    return before_char;
}

bool marks_resize(Marks *marks, size_t *index, EdgeMove move, const SegmentList *steps) {
    Range range = marks->spans.items[*index].range;
    const bool moves_start = move == EDGE_GROW_START || move == EDGE_SHRINK_START;
    int32_t *edge_char = moves_start ? &range.start_char : &range.end_char;
    *edge_char =
        next_edge(steps, moves_start, *edge_char, move == EDGE_SHRINK_START || move == EDGE_GROW_END);
    if (*edge_char < 0 || range.start_char >= range.end_char ||
        find_exactly(marks, range) < marks->spans.count)
        return false;
    marks->spans.items[*index].range = range;
    /* An imported span may quote its text, which would now be wrong. */
    cJSON *extra = json_copy(marks->arena, marks->spans.items[*index].extra);
    cJSON_DeleteItemFromObjectCaseSensitive(extra, "text");
    marks->spans.items[*index].extra = extra;
    LIST_SORT(&marks->spans, compare_spans);
    *index = find_exactly(marks, range);
    return true;
}

bool marks_unlink(Marks *marks, size_t index, Range place) {
    EvidenceList *links = &marks->spans.items[index].evidence, kept = {0};
    for (size_t i = 0; i < links->count; i++)
        if (!range_overlaps(links->items[i].range, place))
            LIST_PUSH(marks->arena, &kept, links->items[i]);
    const bool has_changed = kept.count < links->count;
    *links = kept;
    return has_changed;
}

void marks_link(Marks *marks, size_t index, Range place) {
    marks_unlink(marks, index, place);
    LIST_PUSH(marks->arena, &marks->spans.items[index].evidence, (Evidence){.range = place});
}

bool marks_is_linked(const Span *span, Range place) {
    for (size_t i = 0; i < span->evidence.count; i++)
        if (range_overlaps(span->evidence.items[i].range, place))
            return true;
    return false;
}

SpanList marks_pending(const Marks *marks, const SpanList *suggestions) {
    SpanList pending = {0};
    for (size_t i = 0; i < suggestions->count; i++) {
        const Range range = suggestions->items[i].range;
        bool is_settled = marks_find(marks, range, range) < marks->spans.count;
        for (size_t j = 0; j < marks->decisions.count; j++)
            is_settled |= range_equal(marks->decisions.items[j].range, range);
        if (!is_settled)
            LIST_PUSH(marks->arena, &pending, suggestions->items[i]);
    }
    LIST_SORT(&pending, compare_spans);
    return pending;
}

void marks_decide(Marks *marks, const Span *suggestion, bool is_accepted) {
    LIST_PUSH(marks->arena, &marks->decisions, (Decision){suggestion->range, is_accepted});
    if (is_accepted)
        marks_label(marks, suggestion->range, suggestion->label);
}

static bool is_space(uint32_t code_point) {
    return code_point == ' ' || (code_point >= '\t' && code_point <= '\r') || code_point == 0xA0 ||
           code_point == 0x3000;
}

Range marks_trim(const char *text, Range range) {
    const char *next = text + text_byte_of_char(text, range.start_char);
    Range trimmed = {range.start_char, range.start_char};
    for (int32_t offset_char = range.start_char; offset_char < range.end_char && *next; offset_char++) {
        if (is_space(utf8_next(&next)))
            continue;
        if (trimmed.start_char == trimmed.end_char)
            trimmed.start_char = offset_char;
        trimmed.end_char = offset_char + 1;
    }
    return trimmed;
}
