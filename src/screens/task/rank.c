/* The keys of the `rank` screen: choose the answers best first, or accept a ranking, or set the item aside.
 */
#include "rank.h"

#include "assay/base/strings.h"
#include "assay/tasks/tasks.h"
#include "assay/ui/find/find.h"
#include "assay/ui/popup.h"

#include <string.h>

static const struct {
    const char *name, *title;
} problems[] = {
    {PROBLEM_UNRANKABLE, "Why can these not be ranked?"},
    {PROBLEM_WRONG_REFERENCE, "What is wrong with the reference?"},
};

bool rank_is_verifying(const Rank *rank) {
    return rank->proposed.chosen > 0;
}

static Showing choose_showing(const Assignment *current, const Verdict *mine) {
    const size_t count = current->item.candidates.count;
    Showing showing = {0};
    if (count < RANKING_LEAST || count > RANKING_MOST || showing_read(mine, (int)count, &showing))
        return showing;
    return showing_balanced((int)count, current->turn, current->person_seed);
}

static void catch_up(void *state, TaskChange change) {
    Rank *rank = state;
    if (change == TASK_NEW_ITEM)
        rank_evidence_restart(rank);
    const WorkUnit *unit = task_frame_unit(&rank->frame);
    arena_clear(&rank->arena);
    memset(&rank->earlier, 0, sizeof rank->earlier);
    rank->showing = choose_showing(work_current(rank->frame.work), unit->mine);
    rank->proposed = ranking_of_verdict(&rank->showing, unit->judged);
    rank->ranking = ranking_of_verdict(&rank->showing, unit->mine);
    if (rank->ranking.chosen == 0)
        rank->ranking = rank->proposed;
    rank->focus = RANK_ANSWERS;
    rank->cursor = 0;
    rank->citer = NULL;
    rank_set_texts(rank);
}

static bool can_rank(const void *state) {
    return task_frame_is_open(state) && ((const Rank *)state)->showing.count > 0;
}

static bool would_accept(const void *state) {
    const Rank *rank = state;
    return can_rank(rank) && rank_is_verifying(rank) && ranking_equal(&rank->ranking, &rank->proposed);
}

static bool would_save(const void *state) {
    return can_rank(state) && !would_accept(state);
}

static void take_step(Rank *rank, const Ranking *next) {
    LIST_PUSH(&rank->arena, &rank->earlier, rank->ranking);
    rank->ranking = *next;
}

/* A number that is typed over a whole ranking starts a new one. */
static bool choose_position(Rank *rank, int position) {
    Ranking next = rank->ranking;
    if (next.chosen == next.count)
        next = ranking_start(next.count);
    if (!ranking_choose(&next, position))
        return false;
    take_step(rank, &next);
    rank->cursor = position;
    return true;
}

static void choose(App *app, void *state) {
    Rank *rank = state;
    const int position = app_argument(app);
    if (position >= rank->showing.count)
        app_warn(app, "There is no answer %d: they go from 1 to %d", position + 1, rank->showing.count);
    else if (!choose_position(rank, position))
        app_warn(app, "Answer %d has its place already; Backspace takes a choice back", position + 1);
}

static void tie(App *app, void *state) {
    Rank *rank = state;
    Ranking next = rank->ranking;
    if (ranking_toggle_tie(&next))
        take_step(rank, &next);
    else
        app_warn(app, "A tie goes between two numbers, as in 1 = 2");
}

static void reorder(App *app, void *state) {
    Rank *rank = state;
    Ranking next = rank->ranking;
    ranking_move(&next, rank->cursor, app_argument(app));
    rank->focus = RANK_ANSWERS;
    take_step(rank, &next);
}

static const char *take_back(void *state) {
    Rank *rank = state;
    if (rank->earlier.count == 0 || !task_frame_is_open(rank))
        return NULL;
    rank->ranking = rank->earlier.items[--rank->earlier.count];
    return "your last choice";
}

static void back(App *app, void *state) {
    if (!take_back(state))
        app_warn(app, "No choice to take back; u undoes what is saved");
}

static void save(App *app, void *state) {
    Rank *rank = state;
    if (rank->ranking.chosen == 0) {
        app_warn(app, "Nothing is ranked yet: press the best answer's number");
        return;
    }
    if (!ranking_is_complete(&rank->ranking)) {
        app_warn(app, "%d answers have no place yet: press the next best one's number",
                 rank->ranking.count - rank->ranking.chosen);
        return;
    }
    Verdict answer = ranking_write(app_scratch(app), &rank->ranking, &rank->showing);
    if (rank_is_verifying(rank))
        verdict_set_accepted(app_scratch(app), &answer, would_accept(rank));
    if (task_frame_answer(app, &rank->frame, &answer, NULL))
        app_announce(app, "ranked");
}

static bool accept_reason(App *app, void *context, const char *text, Error *error) {
    Rank *rank = context;
    Work *work = rank->frame.work;
    if (text[strspn(text, " ")] == '\0')
        return error_input(error, "Give a reason, or leave with Esc");
    if (!work_set_aside(work, rank->problem, text, error))
        return error_prefix(error, "NOT saved");
    rank->earlier.count = 0;
    task_frame_move_on(app, &rank->frame);
    return true;
}

static void set_aside(App *app, void *state) {
    Rank *rank = state;
    const Verdict *mine = task_frame_unit(&rank->frame)->mine;
    rank->problem = problems[app_argument(app)].name;
    popup_prompt(app, &(LinePrompt){.title = problems[app_argument(app)].title,
                                    .text = mine ? mine->note : NULL,
                                    .hint = "Enter flags the question with this reason, and moves on",
                                    .history = rank->problem,
                                    .accept = accept_reason,
                                    .context = rank});
}

static bool configure(void *state, const Options *options, Error *error) {
    (void)error;
    Rank *rank = state;
    const TaskFrame *outer = rank->frame.outer;
    rank->searcher = options_get(options, "trail", NULL);
    if (outer && outer->screen == &rank_screen) {
        rank->lookup.is_open = ((const Rank *)outer)->lookup.is_open;
        rank->lookup.wants_trail = ((const Rank *)outer)->lookup.wants_trail;
    }
    return true;
}

/* Up and down read through a long answer before they leave it. Pages turn the open evidence. */
static void move(App *app, void *state) {
    Rank *rank = state;
    const Motion motion = (Motion)app_argument(app);
    if (rank->focus == RANK_ANSWERS && rank->lookup.is_open &&
        (motion == MOTION_PAGE_DOWN || motion == MOTION_PAGE_UP)) {
        pane_move(&rank->panels[RANK_TRAIL], motion);
        return;
    }
    Pane *pane = rank->focus == RANK_ANSWERS ? &rank->answers[rank->cursor] : &rank->panels[rank->focus];
    const int top = pane->top;
    if (pane->rect.rows > 0)
        pane_move(pane, motion);
    if (rank->focus != RANK_ANSWERS || pane->top != top || rank->showing.count == 0)
        return;
    const bool is_down = motion == MOTION_DOWN || motion == MOTION_PAGE_DOWN || motion == MOTION_LAST;
    const int distance = motion == MOTION_FIRST || motion == MOTION_LAST ? RANKING_MOST : 1;
    rank->cursor = CLAMP(rank->cursor + (is_down ? distance : -distance), 0, rank->showing.count - 1);
}

static void switch_panel(App *app, void *state) {
    (void)app;
    Rank *rank = state;
    if (rank->focus == RANK_ANSWERS && rank_is_citing(rank)) {
        rank->focus = RANK_EVIDENCE;
        return;
    }
    do
        rank->focus = (RankPanel)((rank->focus + 1) % RANK_PANEL_COUNT);
    while (!rank_has_panel(rank, rank->focus));
}

static bool handle(void *state, const Event *event) {
    Rank *rank = state;
    for (int i = 0; i < rank->showing.count; i++) {
        if (event->kind == EVENT_CLICK && rect_holds(rank->answer_rects[i], event->row, event->col)) {
            rank->focus = RANK_ANSWERS;
            rank->cursor = i;
            choose_position(rank, i);
            return true;
        }
        if (pane_mouse(&rank->answers[i], event))
            return true;
    }
    for (RankPanel panel = RANK_TRAIL; panel < RANK_PANEL_COUNT; panel++)
        if (rank_has_panel(rank, panel) && pane_mouse(&rank->panels[panel], event)) {
            rank->focus = event->kind == EVENT_CLICK ? panel : rank->focus;
            return true;
        }
    return false;
}

static const char *describe(void *state, Arena *arena, const Verdict *verdict) {
    const Ranking ranking = ranking_of_verdict(&((const Rank *)state)->showing, verdict);
    return ranking.chosen ? ranking_describe(arena, &ranking) : task_describe(arena, verdict);
}

/* The ids are the panels, and then the answers. */
static void focus_text(void *state, size_t id, Range match) {
    (void)match;
    Rank *rank = state;
    rank->focus = id < RANK_PANEL_COUNT ? (RankPanel)id : RANK_ANSWERS;
    rank->cursor = id < RANK_PANEL_COUNT ? rank->cursor : (int)(id - RANK_PANEL_COUNT);
}

static bool next_citation(void *state) {
    Rank *rank = state;
    Pane *answer = &rank->answers[rank->cursor];
    Item item = work_current(rank->frame.work)->item;
    item.output = rank->showing.count ? answer->text : NULL;
    if (rank->citer != answer)
        citing_set(&rank->citing, &item);
    rank->citer = answer;
    if (!citing_step(&rank->citing, answer))
        return false;
    rank->focus = RANK_ANSWERS;
    return true;
}

static void list_panel(Rank *rank, FindScope *scope, RankPanel panel) {
    if (rank_has_panel(rank, panel))
        find_add(scope, (FindText){rank_panel_titles[panel], &rank->panels[panel], .id = panel,
                                   .has_focus = rank->focus == panel});
}

static void list_texts(void *state, FindScope *scope) {
    Rank *rank = state;
    scope->focus = focus_text;
    scope->next_citation = next_citation;
    find_keep(scope, &rank->focus, sizeof rank->focus);
    find_keep(scope, &rank->cursor, sizeof rank->cursor);
    list_panel(rank, scope, RANK_QUESTION);
    for (int i = 0; i < rank->showing.count; i++)
        find_add(scope, (FindText){arena_printf(scope->arena, "Answer %d", i + 1), &rank->answers[i],
                                   .id = RANK_PANEL_COUNT + (size_t)i,
                                   .has_focus = rank->focus == RANK_ANSWERS && rank->cursor == i});
    for (RankPanel panel = RANK_TRAIL; panel < RANK_QUESTION; panel++)
        list_panel(rank, scope, panel);
}

static void release(void *state) {
    Rank *rank = state;
    for (size_t i = 0; i < COUNT_OF(rank->answers); i++)
        pane_free(&rank->answers[i]);
    for (size_t i = 0; i < COUNT_OF(rank->panels); i++)
        pane_free(&rank->panels[i]);
    arena_free(&rank->lookup.arena);
    arena_free(&rank->citing.arena);
    arena_free(&rank->arena);
}

// clang-format off
#define CHOICE(number) {"choose-" #number, #number, NULL, "Give answer " #number " the next place", \
    .run = choose, .available = can_rank, .argument = (number) - 1}
// clang-format on

static const Action rank_actions[] = {
    {"accept-ranking", "Enter", "accept", "Accept the proposed ranking", .run = save,
     .available = would_accept},
    {"choose-1", "1", "choose", "Give answer 1 the next place", .run = choose, .available = can_rank,
     .cap = "1-9"},
    CHOICE(2),
    CHOICE(3),
    CHOICE(4),
    CHOICE(5),
    CHOICE(6),
    CHOICE(7),
    CHOICE(8),
    CHOICE(9),
    {"save-ranking", "Enter", "save", "Save your ranking, and move on", .run = save, .available = would_save},
    {"tie", "= F6", "tie", "Tie the next choice with the previous", .run = tie, .available = can_rank},
    {"evidence", "e Ctrl-E", "evidence", "Show or hide the corpus's passages on each question",
     .run = rank_evidence_toggle, .available = can_rank},
    {"search", "f Ctrl-R", "search", "Search the corpus with a query of your own", .run = rank_evidence_ask,
     .available = can_rank},
    {"trail", "t Ctrl-T", NULL, "Show or hide what the scorer searched for and found",
     .run = rank_evidence_toggle, .available = can_rank, .argument = true},
    {"unrankable", "x F3", "can't rank", "Say why the answers cannot be ranked", .run = set_aside},
    {"wrong-reference", "w F4", "wrong ref", "Say why the reference is wrong", .run = set_aside,
     .argument = 1},
    {"take-back", "Backspace", NULL, "Take back your last choice", .run = back, .available = can_rank},
    {"promote", "Left h Shift-Up", NULL, "Move the answer at ▸ up the ranking", .run = reorder,
     .available = can_rank, .argument = -1},
    {"demote", "Right l Shift-Down", NULL, "Move the answer at ▸ down the ranking", .run = reorder,
     .available = can_rank, .argument = 1},
    {"other-pane", "Tab", NULL, "Scroll the next pane", .run = switch_panel},
    VERTICAL_ACTIONS(move, NULL),
    {0},
};

const TaskScreen rank_screen = {
    .type = "rank",
    .title = "Ranking answers",
    .unit_noun = "question",
    .state_size = sizeof(Rank),
    .actions = rank_actions,
    .changed = catch_up,
    .draw = rank_draw,
    .event = handle,
    .undo = take_back,
    .release = release,
    .texts = list_texts,
    .options = "trail",
    .configure = configure,
    .idle = rank_evidence_idle,
    .describe = describe,
};
