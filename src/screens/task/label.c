/* The `label` screen: an item of any kind, and the lead's labels on a key each. */
#include "assay/base/strings.h"
#include "assay/scorers/trail.h"
#include "assay/screens/task/task_frame.h"
#include "assay/text/display.h"
#include "assay/ui/find/find.h"
#include "assay/ui/item_panes.h"
#include "assay/ui/popup.h"
#include "screens/trail_pane.h"

#include <ctype.h>

enum { LABEL_KEYS = 10, KEY_COLS = 2, GAP_COLS = 4 };

typedef struct {
    TaskFrame frame;
    ItemPanes panes;
    /* Where the label rates a scorer's evidence, which then stands in place of the source. */
    const char *searcher; /* as the user named it, or NULL */
    Arena arena;
    const Verdict *trails; /* of the item in hand, or NULL */
} Labelling;

/* The digit that gives the label, or -1. On a scale of digits, any key but the label's own would be a trap.
 */
static int digit_of(const StringList *labels, size_t index) {
    bool are_digits = true;
    for (size_t i = 0; i < labels->count; i++)
        are_digits &= isdigit((unsigned char)labels->items[i][0]) && !labels->items[i][1];
    if (are_digits)
        return labels->items[index][0] - '0';
    return index < LABEL_KEYS ? (int)(index + 1) % LABEL_KEYS : -1;
}

static bool configure(void *state, const Options *options, Error *error) {
    Labelling *labelling = state;
    const Work *work = labelling->frame.work;
    labelling->searcher = options_get(options, "trail", NULL);
    return work_labels(work)->count || error_set(error,
                                                 "the task %s has no labels; give them with `assay plan "
                                                 "STUDY %s --option labels=good,fair,poor`",
                                                 work_request(work)->task, work_request(work)->task);
}

static bool rates_evidence(const Labelling *labelling) {
    const Work *work = labelling->frame.work;
    return labelling->searcher || (string_equal(work_request(work)->task, TASK_RELEVANCE) &&
                                   work_current(work)->item.kind == ITEM_QUESTION);
}

static void show_item(Labelling *labelling) {
    const Work *work = labelling->frame.work;
    Item item = work_current(work)->item;
    Error error;
    arena_clear(&labelling->arena);
    labelling->trails = NULL;
    if (rates_evidence(labelling) &&
        !work_trails(work, &labelling->arena, labelling->searcher, &labelling->trails, &error)) {
        item.source = error.message;
        item.passages.count = 0;
    }
    if (labelling->trails)
        trail_pane_lend_passages(&labelling->arena, &item, labelling->trails);
    item_panes_set(&labelling->panes, &item);
    if (labelling->trails)
        labelling->panes.input_title = "Evidence found";
}

static void catch_up(void *state, TaskChange change) {
    Labelling *labelling = state;
    labelling->panes.shows_meta = true;
    if (change == TASK_NEW_ITEM)
        show_item(labelling);
}

static void give(App *app, void *state, size_t index, const char *label) {
    (void)index;
    Arena *arena = app_scratch(app);
    Verdict answer = {0};
    verdict_set_text(arena, &answer, VERDICT_LABEL, label);
    const Verdict *trails = ((const Labelling *)state)->trails;
    StringList visible = {0};
    if (trails) {
        verdict_set_text(arena, &answer, VERDICT_EVIDENCE_BY, trails->rater);
        verdict_set_text(arena, &answer, VERDICT_EVIDENCE_HASH, trails_fingerprint(arena, trails));
        strings_add_unique(arena, &visible, trails->rater);
    }
    task_frame_answer(app, state, &answer, &visible);
}

static void give_by_key(App *app, void *state) {
    const StringList *labels = work_labels(((TaskFrame *)state)->work);
    for (size_t i = 0; i < labels->count; i++)
        if (digit_of(labels, i) == app_argument(app)) {
            give(app, state, i, labels->items[i]);
            return;
        }
    app_warn(app, "No label is on the key %d", app_argument(app));
}

static void ask_label(App *app, void *state) {
    const StringList *labels = work_labels(((TaskFrame *)state)->work);
    MenuItem *items = ARENA_NEW(app_scratch(app), MenuItem, labels->count);
    for (size_t i = 0; i < labels->count; i++)
        items[i].label = labels->items[i];
    popup_menu(
        app,
        &(Menu){.title = "Label", .items = items, .count = labels->count, .choose = give, .context = state});
}

static void draw_labels(Labelling *labelling, Canvas *canvas, Rect *area) {
    Arena *arena = &canvas->arena;
    const StringList *labels = work_labels(labelling->frame.work);
    const Verdict *mine = task_frame_unit(&labelling->frame)->mine;
    const int count = (int)MIN(labels->count, LABEL_KEYS), room_cols = MAX(area->cols - 4, 1);
    int cols = 1;
    for (int i = 0; i < count; i++)
        cols = MAX(cols, KEY_COLS + text_width_col(labels->items[i]) + GAP_COLS);
    const int across = MAX(room_cols / cols, 1), rows = (count + across - 1) / across;
    const Rect framed = canvas_frame(canvas, rect_share_bottom(area, rows + 3), "Label", false);
    const Rect inside = rect_inset(framed, 0, 1);
    if (labels->count > LABEL_KEYS)
        canvas_frame_note(canvas, framed, arena_printf(arena, "Enter lists all %zu", labels->count),
                          STYLE_ACCENT);
    for (int i = 0; i < count; i++) {
        Rect line = rect_row(inside, i / across);
        const bool is_given = mine && string_equal(verdict_value(arena, mine), labels->items[i]);
        rect_cut_left(&line, i % across * cols);
        canvas_text(canvas, rect_cut_left(&line, KEY_COLS),
                    arena_printf(arena, "%d", digit_of(labels, (size_t)i)), STYLE_KEY);
        if (!string_equal(labels->items[i], arena_printf(arena, "%d", digit_of(labels, (size_t)i))))
            canvas_text(canvas, line, labels->items[i], is_given ? STYLE_SUCCESS | STYLE_BOLD : STYLE_PLAIN);
    }
    task_frame_draw_mine(&labelling->frame, canvas, rect_row(inside, rows));
}

static void draw(void *state, Canvas *canvas, Rect area) {
    Labelling *labelling = state;
    draw_labels(labelling, canvas, &area);
    item_panes_draw(&labelling->panes, canvas, area, NULL);
}

static void scroll(App *app, void *state) {
    pane_move(item_panes_focused(&((Labelling *)state)->panes), (Motion)app_argument(app));
}

static void switch_pane(App *app, void *state) {
    (void)app;
    item_panes_switch(&((Labelling *)state)->panes);
}

static bool handle(void *state, const Event *event) {
    return item_panes_mouse(&((Labelling *)state)->panes, event);
}

static void list_texts(void *state, FindScope *scope) {
    find_add_item(scope, &((Labelling *)state)->panes);
}

static void release(void *state) {
    item_panes_free(&((Labelling *)state)->panes);
    arena_free(&((Labelling *)state)->arena);
}

#define LABEL_KEY(digit, bar_label)                                                                          \
    {                                                                                                        \
        "label-" #digit, #digit, (bar_label), "Give the label on " #digit ", and move on",                   \
            .run = give_by_key, .argument = (digit), .cap = "0-9"                                            \
    }

static const Action label_actions[] = {
    LABEL_KEY(1, "label"),
    LABEL_KEY(2, NULL),
    LABEL_KEY(3, NULL),
    LABEL_KEY(4, NULL),
    LABEL_KEY(5, NULL),
    LABEL_KEY(6, NULL),
    LABEL_KEY(7, NULL),
    LABEL_KEY(8, NULL),
    LABEL_KEY(9, NULL),
    LABEL_KEY(0, NULL),
    {"labels", "Enter", "list", "Choose from a list of all the labels", .run = ask_label},
    {"other-pane", "Tab", NULL, "Scroll the other pane", .run = switch_pane},
    VERTICAL_ACTIONS(scroll, NULL),
    {0},
};

const TaskScreen label_screen = {
    .type = "label",
    .title = "Labelling",
    .unit_noun = "item",
    .state_size = sizeof(Labelling),
    .actions = label_actions,
    .changed = catch_up,
    .draw = draw,
    .event = handle,
    .release = release,
    .texts = list_texts,
    .options = "trail",
    .configure = configure,
};
