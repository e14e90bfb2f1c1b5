/* The keys of the `align` screen: give a word's type if no reference does, then grade each alignment. */
#include "align.h"

#include "assay/base/strings.h"
#include "assay/ui/find/find.h"

static const char *const word_types[] = {ALIGN_FAITHFUL, LABEL_CONFLICT, LABEL_BASELESS};

const char *align_type(const Align *align) {
    const WorkUnit *unit = task_frame_unit(&align->frame);
    const Part part = unit->unit.part;
    const char *type = string_or(align->given_type, verdict_text(unit->mine, VERDICT_TYPE));
    const Assignment *current = work_current(align->frame.work);
    for (size_t i = 0; !type && i < current->units.count; i++) {
        const WorkUnit *other = &current->units.items[i];
        if (other->mine && string_equal(other->unit.part.name, part.name))
            type = verdict_text(other->mine, VERDICT_TYPE);
    }
    return string_or(type, part.stratum);
}

EvidenceList align_evidence(Arena *arena, const Align *align) {
    if (!align_type(align))
        return (EvidenceList){0};
    return verdict_evidence(arena, task_frame_unit(&align->frame)->judged, align->word, ALIGN_EVIDENCE_SHOWN);
}

static void show_place(Align *align, size_t place) {
    Arena arena = {0};
    const EvidenceList evidence = align_evidence(&arena, align);
    align->place = evidence.count ? place % evidence.count : 0;
    if (evidence.count)
        pane_show(&align->panes.input, evidence.items[align->place].range);
    arena_free(&arena);
}

static void catch_up(void *state, TaskChange change) {
    Align *align = state;
    Range word = {0};
    part_to_range(task_frame_unit(&align->frame)->unit.part.name, &word);
    if (change == TASK_NEW_ITEM) {
        align->panes.input_has_focus = true;
        item_panes_set(&align->panes, &work_current(align->frame.work)->item);
    }
    if (change == TASK_NEW_ITEM || !range_equal(word, align->word))
        align->given_type = NULL;
    align->word = word;
    pane_show(&align->panes.output, word);
    show_place(align, 0);
}

static bool needs_type(const void *state) {
    return task_frame_is_open(state) && !align_type(state);
}

static bool can_grade(const void *state) {
    return task_frame_is_open(state) && align_type(state);
}

static void give_type(App *app, void *state) {
    Align *align = state;
    const char *before = align_type(align);
    if (string_equal(before, word_types[app_argument(app)]))
        return;
    align->given_type = word_types[app_argument(app)];
    show_place(align, 0);
    if (before)
        app_notice(app, "Now grade it as %s; the grade saves the type", align->given_type);
}

static const char *take_back_type(void *state) {
    Align *align = state;
    const bool was_given = align->given_type != NULL;
    align->given_type = NULL;
    return was_given ? "the word's type" : NULL;
}

static void grade(App *app, void *state) {
    Align *align = state;
    Verdict answer = {0};
    verdict_set_text(app_scratch(app), &answer, VERDICT_TYPE, align_type(align));
    verdict_set_grade(app_scratch(app), &answer, app_argument(app));
    if (task_frame_answer(app, &align->frame, &answer, NULL))
        align->given_type = NULL;
}

static void ask_for_type(App *app, void *state) {
    (void)state;
    app_warn(app, "Give the word's type first: f, c or b");
}

static void step(App *app, void *state) {
    task_frame_step(app, state, app_argument(app));
}

static void next_place(App *app, void *state) {
    (void)app;
    show_place(state, ((Align *)state)->place + 1);
}

static void scroll(App *app, void *state) {
    pane_move(item_panes_focused(&((Align *)state)->panes), (Motion)app_argument(app));
}

static void switch_pane(App *app, void *state) {
    (void)app;
    item_panes_switch(&((Align *)state)->panes);
}

static bool select_word_at(Align *align, Range cluster) {
    const Assignment *current = work_current(align->frame.work);
    for (size_t i = 0; i < current->units.count; i++) {
        Range word;
        if (part_to_range(current->units.items[i].unit.part.name, &word) && range_overlaps(word, cluster)) {
            task_frame_select(&align->frame, i);
            return true;
        }
    }
    return false;
}

static bool handle(void *state, const Event *event) {
    Align *align = state;
    Range cluster;
    if (event->kind == EVENT_CLICK && rect_holds(align->quotes, event->row, event->col))
        show_place(align, (size_t)(event->row - align->quotes.row));
    else if (event->kind != EVENT_CLICK ||
             !pane_hit(&align->panes.output, event->row, event->col, &cluster) ||
             !select_word_at(align, cluster))
        return item_panes_mouse(&align->panes, event);
    return true;
}

static void list_texts(void *state, FindScope *scope) {
    Align *align = state;
    find_add_item(scope, &align->panes);
    scope->offer = text_slice(scope->arena, align->panes.output.text, align->word);
}

static void release(void *state) {
    item_panes_free(&((Align *)state)->panes);
}

static const Action align_actions[] = {
    {"grade-3", "3", "grade", "Grade 3: one of the places is the exact evidence", .run = grade,
     .available = can_grade, .argument = 3, .cap = "0-3"},
    {"grade-2", "2", NULL, "Grade 2: one is in the evidence's sentence, or a relevant one", .run = grade,
     .available = can_grade, .argument = 2},
    {"grade-1", "1", NULL, "Grade 1: all the places are irrelevant", .run = grade, .available = can_grade,
     .argument = 1},
    {"grade-0", "0", NULL, "Grade 0: the prediction is wrong", .run = grade, .available = can_grade,
     .argument = 0},
    {"faithful", "f 7", "type", "The word is faithful to the input", .run = give_type,
     .available = needs_type, .argument = 0, .cap = "f c b"},
    {"conflict", "c 8", NULL, "The input says otherwise", .run = give_type, .available = needs_type,
     .argument = 1},
    {"baseless", "b 9", NULL, "The input does not say", .run = give_type, .available = needs_type,
     .argument = 2},
    {"dispute-faithful", "f 7", NULL, "Dispute the word's type: it is faithful", .run = give_type,
     .available = can_grade, .argument = 0},
    {"dispute-conflict", "c 8", NULL, "Dispute it: it is a conflict", .run = give_type,
     .available = can_grade, .argument = 1},
    {"dispute-baseless", "b 9", NULL, "Dispute it: it is baseless", .run = give_type, .available = can_grade,
     .argument = 2},
    {"grade", "0 1 2 3", NULL, "Grade, once the word has a type", .run = ask_for_type,
     .available = needs_type},
    {"next-word", "Right l", "word", "Go to the next word or alignment", .run = step,
     .available = task_frame_is_open, .argument = 1, .cap = "←→"},
    {"previous-word", "Left h", NULL, "Go to the previous word or alignment", .run = step,
     .available = task_frame_is_open, .argument = -1},
    {"evidence", "e Space", "place", "Scroll the input to the next of the places", .run = next_place,
     .available = can_grade},
    {"other-pane", "Tab", NULL, "Scroll the other pane", .run = switch_pane, .available = task_frame_is_open},
    VERTICAL_ACTIONS(scroll, NULL),
    {0},
};

const TaskScreen align_screen = {
    .type = "align",
    .title = "Grading alignments",
    .unit_noun = "alignment",
    .state_size = sizeof(Align),
    .actions = align_actions,
    .changed = catch_up,
    .draw = align_draw,
    .event = handle,
    .undo = take_back_type,
    .release = release,
    .texts = list_texts,
};
