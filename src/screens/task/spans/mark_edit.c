/* The edits of the `spans` screen. Each reads the spans, changes them and saves them in one step. */
#include "assay/base/strings.h"
#include "assay/ui/popup.h"
#include "mark.h"

static bool save(App *app, Marking *marking, const Marks *marks) {
    const Verdict draft = mark_verdict(marking, marks);
    return task_frame_draft(app, &marking->frame, &draft);
}

void mark_choose(Marking *marking, Range span) {
    Pane *output = &marking->panes.output;
    marking->chosen = span;
    marking->panes.input_has_focus = output->selecting = marking->panes.input.selecting = false;
    if (!range_overlaps(output->cursor, span))
        pane_go_to(output, span.start_char);
    /* A span may hold no word at all. */
    if (!range_overlaps(output->cursor, span))
        pane_set_cursor(output, span);
}

static bool find_span(App *app, Marking *marking, MarkingFocus *scene) {
    *scene = mark_scene(app_scratch(app), marking);
    if (!scene->span)
        app_warn(app, "The output's cursor is on no span: 1 or 2 marks one, and t goes to one");
    return scene->span != NULL;
}

void mark_label(App *app, void *state) {
    Marking *marking = state;
    const Pane *output = &marking->panes.output;
    const char *label = app_argument(app) ? LABEL_BASELESS : LABEL_CONFLICT;
    MarkingFocus scene = mark_scene(app_scratch(app), marking);
    Range range = marks_trim(string_or(output->text, ""), pane_selection(output));
    if (!output->selecting && scene.span) {
        range = scene.span->range;
        if (string_equal(scene.span->label, label))
            return;
    } else if (!output->selecting && scene.suggestion && range_overlaps(scene.suggestion->range, range)) {
        range = scene.suggestion->range;
        marks_decide(&scene.marks, scene.suggestion, true);
    }
    if (range.start_char == range.end_char) {
        app_warn(app, "There is no text here to mark");
        return;
    }
    marks_label(&scene.marks, range, label);
    if (save(app, marking, &scene.marks))
        mark_choose(marking, range);
}

void mark_delete(App *app, void *state) {
    MarkingFocus scene;
    if (!find_span(app, state, &scene))
        return;
    marks_delete(&scene.marks, scene.index);
    save(app, state, &scene.marks);
}

static SegmentList letters_of(Arena *arena, const char *text) {
    const SegmentList clusters = text_clusters(arena, text);
    SegmentList letters = {0};
    for (size_t i = 0; i < clusters.count; i++)
        if (marks_trim(text + clusters.items[i].start_byte, (Range){0, 1}).end_char)
            LIST_PUSH(arena, &letters, clusters.items[i]);
    return letters;
}

void mark_resize(App *app, void *state) {
    Marking *marking = state;
    Pane *output = &marking->panes.output;
    MarkingFocus scene;
    if (!find_span(app, marking, &scene))
        return;
    const SegmentList steps =
        marking->resizes_by_letter ? letters_of(app_scratch(app), output->text) : *pane_words(output);
    if (!marks_resize(&scene.marks, &scene.index, (EdgeMove)app_argument(app), &steps))
        app_warn(app, "That end can go no further%s",
                 marking->resizes_by_letter ? "" : " by words; = changes to letters");
    else if (save(app, marking, &scene.marks))
        mark_choose(marking, scene.marks.spans.items[scene.index].range);
}

static bool accept_note(App *app, void *context, const char *text, Error *error) {
    Marking *marking = context;
    MarkingFocus scene = mark_scene(app_scratch(app), marking);
    const char *note = string_empty(text) ? NULL : text;
    if (!scene.span)
        return error_set(error, "the span has been deleted elsewhere");
    if (string_equal(scene.span->note, note))
        return true;
    scene.marks.spans.items[scene.index].note = note;
    const Verdict draft = mark_verdict(marking, &scene.marks);
    marking->frame.is_unsaved = !work_draft(marking->frame.work, &draft, error);
    return !marking->frame.is_unsaved || error_prefix(error, "NOT saved");
}

void mark_ask_note(App *app, void *state) {
    MarkingFocus scene;
    if (find_span(app, state, &scene))
        popup_prompt(app, &(LinePrompt){.title = "Note on the span",
                                        .text = scene.span->note,
                                        .hint = "Enter saves the note; an empty one removes it",
                                        .accept = accept_note,
                                        .context = state});
}

void mark_link_place(App *app, void *state) {
    Marking *marking = state;
    MarkingFocus scene;
    if (!find_span(app, marking, &scene))
        return;
    if ((size_t)app_argument(app) >= scene.places.count) {
        app_warn(app, "No such place is on offer; Tab goes to the input, to select one");
        return;
    }
    const Range place = scene.places.items[app_argument(app)].range;
    if (!marks_unlink(&scene.marks, scene.index, place))
        marks_link(&scene.marks, scene.index, place);
    if (save(app, marking, &scene.marks))
        pane_go_to(&marking->panes.input, place.start_char);
}

void mark_link_selection(App *app, void *state) {
    Marking *marking = state;
    const Pane *input = &marking->panes.input;
    const Range place = marks_trim(input->text, pane_selection(input));
    MarkingFocus scene;
    if (!find_span(app, marking, &scene))
        return;
    if (place.start_char == place.end_char) {
        app_warn(app, "There is no text here to link");
        return;
    }
    const Range span = scene.span->range;
    marks_link(&scene.marks, scene.index, place);
    if (save(app, marking, &scene.marks))
        mark_choose(marking, span);
}

void mark_unlink(App *app, void *state) {
    Marking *marking = state;
    MarkingFocus scene;
    if (!find_span(app, marking, &scene))
        return;
    const EvidenceList links = scene.span->evidence;
    const Range place = marking->panes.input_has_focus || !links.count ? pane_selection(&marking->panes.input)
                                                                       : links.items[links.count - 1].range;
    if (marks_unlink(&scene.marks, scene.index, place))
        save(app, marking, &scene.marks);
    else
        app_warn(app, "The span has no link%s", links.count ? " under the cursor" : "");
}

void mark_decide(App *app, void *state) {
    Marking *marking = state;
    MarkingFocus scene = mark_scene(app_scratch(app), marking);
    if (!scene.suggestion) {
        app_warn(app, "No suggestion is waiting");
        return;
    }
    marks_decide(&scene.marks, scene.suggestion, app_argument(app));
    if (save(app, marking, &scene.marks))
        mark_choose(marking, scene.suggestion->range);
}

static void answer(App *app, Marking *marking, const Marks *marks) {
    const Verdict verdict = mark_verdict(marking, marks);
    task_frame_answer(app, &marking->frame, &verdict, NULL);
}

void mark_finish(App *app, void *state) {
    Marking *marking = state;
    const Verdict *mine = task_frame_unit(&marking->frame)->mine;
    const Marks marks = marks_read(app_scratch(app), mine);
    if (marking->panes.output.selecting)
        app_warn(app, "Label the selection with 1 or 2, or drop it with Esc");
    else if (marks.spans.count == 0 && !(mine && mine->status == STATUS_ANSWERED))
        app_warn(app, "Nothing is marked: 0 says that the output is clean, and s skips it");
    else
        answer(app, marking, &marks);
}

void mark_clean(App *app, void *state) {
    const Marks marks = marks_read(app_scratch(app), task_frame_unit(state)->mine);
    if (marks.spans.count)
        app_warn(app, "An output with spans is not clean: Enter finishes it, and x deletes a span");
    else
        answer(app, state, &marks);
}
