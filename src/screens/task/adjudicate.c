/* The adjudication screen, for every task type: choose one of the rival answers, or write a new one. */
#include "answers.h"

#include "assay/base/strings.h"
#include "assay/screens/task/task_frame.h"
#include "assay/tasks/tasks.h"
#include "assay/ui/find/find.h"

typedef struct {
    TaskFrame frame;
    Answers answers;
} Adjudication;

static bool is_alike(const Work *work, Arena *arena, const Verdict *a, const Verdict *b) {
    return work_type(work)->distance(arena, a, b) <= 0;
}

static void add_notes(Arena *arena, const Item *item, const Verdict *verdict, StringList *notes) {
    if (verdict->note)
        strings_add_unique(arena, notes, arena_printf(arena, "“%s”", verdict->note));
    for (size_t i = 0; i < verdict->spans.count; i++) {
        const Span *span = &verdict->spans.items[i];
        if (span->note)
            strings_add_unique(arena, notes,
                               arena_printf(arena, "%s: “%s”",
                                            text_slice(arena, item_target(item), span->range), span->note));
    }
}

/* A card for each different answer, and one more for the adjudicator's own if it is like none of them. */
static AnswerCards list_cards(Arena *arena, const TaskFrame *frame) {
    const Work *work = frame->work;
    const WorkUnit *unit = task_frame_unit(frame);
    const Verdict *rivals = unit->rivals.items;
    const Verdict *decided = unit->mine && unit->mine->status == STATUS_ANSWERED ? unit->mine : NULL;
    bool *is_grouped = ARENA_NEW(arena, bool, unit->rivals.count + 1), is_new = decided != NULL;
    AnswerCards cards = {0};
    for (size_t i = 0; i < unit->rivals.count; i++) {
        int64_t votes = 0;
        StringList notes = {0};
        if (is_grouped[i])
            continue;
        for (size_t j = i; j < unit->rivals.count; j++)
            if (!is_grouped[j] && is_alike(work, arena, &rivals[i], &rivals[j])) {
                is_grouped[j] = true;
                votes++;
                add_notes(arena, &work_current(work)->item, &rivals[j], &notes);
            }
        const bool is_chosen = decided && is_alike(work, arena, &rivals[i], decided);
        const AnswerCard card = {
            .verdict = &rivals[i],
            .title = arena_printf(arena, "[%zu] %s", cards.count + 1, string_counted(arena, votes, "vote")),
            .remark = is_chosen ? "✓" : NULL,
            .notes = notes.count ? strings_join(arena, &notes, "\n") : NULL};
        is_new &= !is_chosen;
        LIST_PUSH(arena, &cards, card);
    }
    if (is_new)
        LIST_PUSH(arena, &cards, (AnswerCard){.verdict = decided, .title = "New answer", .remark = "✓"});
    return cards;
}

static void catch_up(void *state, TaskChange change) {
    (void)change;
    Adjudication *adjudication = state;
    Arena arena = {0};
    const AnswerCards cards = list_cards(&arena, state);
    answers_set(&adjudication->answers, adjudication->frame.work, &cards);
    arena_free(&arena);
}

/* A ranking's own numbers are not the letters on show, and its card says the rest. */
static const char *describe(void *state, Arena *arena, const Verdict *verdict) {
    (void)state;
    return verdict_places(arena, verdict).count
               ? "settled"
               : arena_printf(arena, "settled: %s", task_describe(arena, verdict));
}

static void draw(void *state, Canvas *canvas, Rect area) {
    Adjudication *adjudication = state;
    const Assignment *current = work_current(adjudication->frame.work);
    const AnswerCards cards = list_cards(&canvas->arena, state);
    Rect line = rect_inset(rect_cut_bottom(&area, 1), 0, 1);
    answers_draw(&adjudication->answers, adjudication->frame.work, &cards, canvas, area);
    if (current->units.count > 1)
        canvas_put(canvas, &line,
                   arena_printf(&canvas->arena, "%zu of %zu in this item  ", current->unit + 1,
                                current->units.count),
                   STYLE_DIM);
    if (task_frame_unit(state)->mine)
        task_frame_draw_mine(state, canvas, line);
    else
        canvas_text(canvas, line, "Choose an answer by its [number], or write a new one with e.", STYLE_DIM);
}

/* The bare answer, as the task's own screen would have saved it. */
static Verdict copy_answer(Arena *arena, const Work *work, const Verdict *verdict) {
    const IntList places = verdict_places(arena, verdict);
    if (places.count == 0)
        return task_strip(arena, work_type(work), verdict);
    Verdict answer = {0};
    verdict_set_places(arena, &answer, &places);
    return answer;
}

static void choose_card(App *app, TaskFrame *frame, size_t index) {
    const AnswerCards cards = list_cards(app_scratch(app), frame);
    if (index >= cards.count) {
        app_warn(app, "Choose an answer from 1 to %zu", cards.count);
        return;
    }
    const Verdict answer = copy_answer(app_scratch(app), frame->work, cards.items[index].verdict);
    task_frame_answer(app, frame, &answer, NULL);
}

static void choose(App *app, void *state) {
    choose_card(app, state, (size_t)app_argument(app));
}

static void choose_focused(App *app, void *state) {
    choose_card(app, state, ((Adjudication *)state)->answers.focus);
}

static bool is_on_card(const void *state) {
    const Answers *answers = &((const Adjudication *)state)->answers;
    return task_frame_is_open(state) && answers->focus < answers->count;
}

static bool can_amend(const void *state) {
    const TaskType *type = work_type(((const TaskFrame *)state)->work);
    return is_on_card(state) && type->draft_is_open;
}

static bool can_write(const void *state) {
    return task_frame_is_open(state) && task_screen_find(work_type(((const TaskFrame *)state)->work)->name);
}

static void write_new(App *app, void *state) {
    TaskFrame *frame = state;
    Error error;
    if (!task_frame_push_inner(app, task_screen_find(work_type(frame->work)->name), frame, &error))
        app_error(app, &error);
}

static void amend(App *app, void *state) {
    Adjudication *adjudication = state;
    const AnswerCards cards = list_cards(app_scratch(app), state);
    if (cards.count == 0)
        return;
    const size_t focus = MIN(adjudication->answers.focus, cards.count - 1);
    const Verdict draft = copy_answer(app_scratch(app), adjudication->frame.work, cards.items[focus].verdict);
    if (task_frame_draft(app, state, &draft))
        write_new(app, state);
}

static void step(App *app, void *state) {
    task_frame_step(app, state, app_argument(app));
}

static void switch_pane(App *app, void *state) {
    (void)app;
    answers_switch(&((Adjudication *)state)->answers);
}

static void scroll(App *app, void *state) {
    answers_scroll(&((Adjudication *)state)->answers, (Motion)app_argument(app));
}

static bool handle(void *state, const Event *event) {
    return answers_mouse(&((Adjudication *)state)->answers, event);
}

static void list_texts(void *state, FindScope *scope) {
    answers_list_texts(&((Adjudication *)state)->answers, scope);
}

static void release(void *state) {
    answers_free(&((Adjudication *)state)->answers);
}

#define CHOICE(number, bar_label)                                                                            \
    {                                                                                                        \
        "choose-" #number, #number, (bar_label), "Choose answer " #number ", and move on",                   \
            .run = choose, .argument = (number)-1, .cap = "1-9"                                              \
    }

static const Action adjudicate_actions[] = {
    CHOICE(1, "choose"),
    CHOICE(2, NULL),
    CHOICE(3, NULL),
    CHOICE(4, NULL),
    CHOICE(5, NULL),
    CHOICE(6, NULL),
    CHOICE(7, NULL),
    CHOICE(8, NULL),
    CHOICE(9, NULL),
    {"choose", "Enter", NULL, "Choose the answer in focus, and move on", .run = choose_focused,
     .available = is_on_card},
    {"write", "e F4", "new answer", "Write a new answer on the task's own screen", .run = write_new,
     .available = can_write},
    {"amend", "a F6", "amend", "Write a new answer, starting from the one in focus", .run = amend,
     .available = can_amend},
    {"other-pane", "Tab", "pane", "Go to the next answer or pane", .run = switch_pane},
    {"next-dispute", "Right l", NULL, "Go to the next disagreement", .run = step, .argument = 1},
    {"previous-dispute", "Left h", NULL, "Go to the previous disagreement", .run = step, .argument = -1},
    VERTICAL_ACTIONS(scroll, NULL),
    {0},
};

const TaskScreen adjudicate_screen = {
    .title = "Adjudicating",
    .unit_noun = "disagreement",
    .state_size = sizeof(Adjudication),
    .actions = adjudicate_actions,
    .changed = catch_up,
    .draw = draw,
    .event = handle,
    .release = release,
    .texts = list_texts,
    .describe = describe,
};
