/* The help that a scorer gives in marking: likely places for a span, and suggested spans. */
#include "assay/base/strings.h"
#include "assay/screens/workbench.h"
#include "mark.h"

static const Verdict *live_verdict(const Marking *marking) {
    return marking->scoring && marking->scoring->state == SCORING_READY ? &marking->scoring->verdict : NULL;
}

static SpanList interleave(Arena *arena, const SpanList *a, const SpanList *b) {
    SpanList all = {0};
    for (size_t i = 0, j = 0; i < a->count || j < b->count;) {
        const bool from_a =
            j == b->count || (i < a->count && a->items[i].range.start_char <= b->items[j].range.start_char);
        LIST_PUSH(arena, &all, from_a ? a->items[i++] : b->items[j++]);
    }
    return all;
}

/* A place for "a" or "the" says nothing about a span that has better words. */
static EvidenceList likely_places(Arena *arena, const Verdict *verdict, const Pane *output, Range span) {
    const SegmentList content =
        text_content_words(arena, text_slice(arena, output->text, span), output->lang);
    Verdict narrowed = {0};
    for (size_t i = 0; i < verdict->words.count; i++) {
        const Range word = verdict->words.items[i].range;
        const Range in_span = {word.start_char - span.start_char, word.end_char - span.start_char};
        const size_t found = segments_find(&content, in_span.start_char);
        if (found < content.count && range_overlaps(content.items[found].range, in_span))
            LIST_PUSH(arena, &narrowed.words, verdict->words.items[i]);
    }
    const EvidenceList places = verdict_evidence(arena, &narrowed, span, OFFERED_PLACES);
    return places.count ? places : verdict_evidence(arena, verdict, span, OFFERED_PLACES);
}

MarkingFocus mark_scene(Arena *arena, const Marking *marking) {
    const Range cursor = marking->panes.output.cursor;
    MarkingFocus scene = {.marks = marks_read(arena, task_frame_unit(&marking->frame)->mine)};
    if (marking->is_suggesting)
        scene.pending = marks_pending(&scene.marks, &marking->suggestions);
    scene.rows = interleave(arena, &scene.marks.spans, &scene.pending);
    scene.index = marks_find(&scene.marks, cursor, marking->chosen);
    scene.span = scene.index < scene.marks.spans.count ? &scene.marks.spans.items[scene.index] : NULL;
    if (scene.span && live_verdict(marking))
        scene.places = likely_places(arena, live_verdict(marking), &marking->panes.output, scene.span->range);
    size_t next = 0;
    while (next < scene.pending.count && scene.pending.items[next].range.end_char <= cursor.start_char)
        next++;
    scene.suggestion = scene.pending.count ? &scene.pending.items[next % scene.pending.count] : NULL;
    return scene;
}

bool mark_configure(void *state, const Options *options, Error *error) {
    Marking *marking = state;
    marking->live_name = scorer_lexical.name;
    const char *name = options_get(options, "suggest", NULL);
    if (!name || option_parse_flag(name, &marking->is_suggesting))
        return true;
    marking->is_suggesting = true;
    const bool is_stored = work_check_suggester(marking->frame.work, name, error);
    marking->suggester = is_stored ? name : NULL;
    return is_stored || string_equal(name, scorer_lexical.name);
}

static bool take_suggestions(Marking *marking, Error *error) {
    Work *work = marking->frame.work;
    const Verdict *verdict = live_verdict(marking);
    if (marking->suggester && !work_suggestions(work, &marking->arena, marking->suggester, &verdict, error))
        return false;
    if (!verdict)
        return true;
    /* That a scorer found nothing is an answer too. */
    if (!work_see(work, string_or(marking->suggester, marking->live_name), error))
        return false;
    marking->suggestions = verdict->spans;
    marking->has_suggestions = true;
    return true;
}

void mark_tend(App *app, void *state) {
    static const Scoring unavailable = {.state = SCORING_FAILED, .reason = "it cannot be started"};
    Marking *marking = state;
    Workbench *bench = app_workbench(app);
    Error error;
    if (!marking->scoring) {
        bench->live = bench->live ? bench->live : live_open(bench->store, &bench->scorer, &error);
        marking->live_name = bench->scorer.name;
        marking->scoring =
            bench->live ? live_ask(bench->live, &work_current(marking->frame.work)->item) : &unavailable;
    }
    if (bench->live) {
        live_pump(bench->live);
        live_watch(&marking->watch, app, bench->live);
    }
    if (marking->is_suggesting && !marking->has_suggestions && !take_suggestions(marking, &error)) {
        marking->is_suggesting = false;
        app_warn(app, "Suggestions are off: %s", error.message);
    }
}

Verdict mark_verdict(const Marking *marking, const Marks *marks) {
    Verdict verdict = marks_write(marks);
    const Verdict *mine = task_frame_unit(&marking->frame)->mine;
    /* Places are offered for whichever span the cursor is on. */
    if (live_verdict(marking) && (marks->spans.count || (mine && mine->spans.count)))
        verdict_set_offered(marks->arena, &verdict, marking->live_name);
    return verdict;
}
