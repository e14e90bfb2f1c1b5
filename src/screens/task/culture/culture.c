/* The `culture` screen's keys: labelling one item, its duplicates or a run of rows, and moving about. */
#include "culture.h"

#include "assay/base/strings.h"
#include "assay/study/work/work_add.h"

const Item *culture_item(const Culture *culture) {
    return &work_current(culture->frame.work)->item;
}

CorrectedItem culture_mended(const Item *item, const Verdict *mine) {
    return (CorrectedItem){string_or(verdict_text(mine, VERDICT_CORRECTION), item_target(item)),
                           string_or(verdict_text(mine, VERDICT_ENGLISH), item->english),
                           string_or(verdict_text(mine, VERDICT_TYPE), json_get_string(item->meta, "type"))};
}

bool culture_has_queue(const Culture *culture) {
    return !culture->frame.outer && !work_current(culture->frame.work)->is_practice;
}

IntList culture_duplicates(const Culture *culture, Arena *arena) {
    return culture_has_queue(culture) ? work_duplicates(culture->frame.work, arena) : (IntList){0};
}

static size_t number_in_hand(const Culture *culture) {
    return work_current(culture->frame.work)->number;
}

IntList culture_run(const Culture *culture, Arena *arena) {
    const size_t number = number_in_hand(culture), other = culture->is_selecting ? culture->anchor : number;
    IntList numbers = {0};
    for (size_t i = MIN(number, other); i <= MAX(number, other); i++)
        LIST_PUSH(arena, &numbers, (int64_t)i);
    return numbers;
}

static bool is_in(const void *state, CultureMode mode) {
    return task_frame_is_open(state) && ((const Culture *)state)->mode == mode;
}

static bool is_masking(const void *state) {
    return is_in(state, CULTURE_MASKING);
}

static bool is_table(const void *state) {
    return is_in(state, CULTURE_TABLE);
}

static bool is_labelling(const void *state) {
    return task_frame_is_open(state) && !is_masking(state);
}

static bool is_entity(const void *state) {
    return is_labelling(state) && culture_item(state)->kind == ITEM_ENTITY;
}

static bool is_context(const void *state) {
    return is_labelling(state) && culture_item(state)->kind == ITEM_CONTEXT;
}

static bool is_entity_card(const void *state) {
    return is_entity(state) && !is_table(state);
}

static bool is_card(const void *state) {
    return is_in(state, CULTURE_CARD);
}

static bool can_roam(const void *state) {
    return is_labelling(state) && culture_has_queue(state);
}

static bool can_open_table(const void *state) {
    return can_roam(state) && !is_table(state);
}

static bool can_add(const void *state) {
    const Culture *culture = state;
    return !is_masking(state) && !culture->frame.outer && work_can_add(culture->frame.work);
}

bool culture_can_add(const void *state) {
    return task_frame_is_open(state) && can_add(state);
}

static bool can_withdraw(const void *state) {
    return can_roam(state) && verdict_is_addition(task_frame_unit(state)->mine);
}

/* The items that a key is for, or none if they would not all take it. */
static IntList list_targets(App *app, const Culture *culture) {
    Arena *arena = app_scratch(app), scratch = {0};
    IntList numbers = culture_run(culture, arena);
    for (size_t i = 0; i < numbers.count; i++, arena_clear(&scratch)) {
        WorkRow row;
        Error error;
        if (!work_peek(culture->frame.work, &scratch, (size_t)numbers.items[i], &row, &error) ||
            (row.item.kind != culture_item(culture)->kind &&
             !error_set(&error, "The selection holds both entities and contexts; select one kind"))) {
            app_error(app, &error);
            numbers.count = 0;
        }
    }
    arena_free(&scratch);
    const IntList duplicates =
        culture->joins_duplicates && numbers.count == 1 ? culture_duplicates(culture, arena) : (IntList){0};
    for (size_t i = 0; i < duplicates.count; i++)
        LIST_PUSH(arena, &numbers, duplicates.items[i]);
    return numbers;
}

static bool save(App *app, Culture *culture, VerdictText field, const char *value) {
    const IntList numbers = list_targets(app, culture);
    if (numbers.count == 0 || !task_frame_set_field(app, &culture->frame, &numbers, field, value))
        return false;
    if (numbers.count > 1)
        app_notice(app, "%s are now %s", string_counted(app_scratch(app), (int64_t)numbers.count, "item"),
                   value);
    return true;
}

/* A table is read row by row, so there the next one is the next, labelled or not. */
static void move_on(App *app, Culture *culture) {
    const size_t next = MAX(number_in_hand(culture), culture->is_selecting ? culture->anchor : 0) + 1;
    culture->is_selecting = false;
    if (is_table(culture) && next < work_tally(culture->frame.work).items)
        task_frame_jump(app, &culture->frame, next);
    else
        task_frame_move_on(app, &culture->frame);
}

static void give_label(App *app, void *state) {
    const ItemKind kind = culture_item(state)->kind;
    if (save(app, state, VERDICT_LABEL, culture_labels(kind)[app_argument(app)]) && kind == ITEM_ENTITY)
        move_on(app, state);
}

static void give_sentiment(App *app, void *state) {
    const Verdict *mine = task_frame_unit(state)->mine;
    if (!mine || mine->status != STATUS_ANSWERED)
        app_warn(app, "First say whether it is grounded (1) or neutral (2)");
    else if (save(app, state, VERDICT_SENTIMENT, culture_sentiments[app_argument(app)]))
        move_on(app, state);
}

static void step(App *app, void *state) {
    task_frame_step(app, state, app_argument(app));
}

static void follow_listing(App *app, Culture *culture) {
    if ((size_t)culture->listing.selected != number_in_hand(culture))
        task_frame_jump(app, &culture->frame, (size_t)culture->listing.selected);
}

static void move(App *app, void *state) {
    Culture *culture = state;
    if (is_masking(culture)) {
        pane_move(&culture->pane, (Motion)app_argument(app));
    } else if (!culture->frame.outer) {
        listing_move(&culture->listing, (Motion)app_argument(app));
        follow_listing(app, culture);
    }
}

static void toggle_selection(App *app, void *state) {
    (void)app;
    Culture *culture = state;
    culture->mode = CULTURE_TABLE;
    culture->is_selecting = !culture->is_selecting;
    culture->anchor = number_in_hand(culture);
}

static void extend(App *app, void *state) {
    if (!((Culture *)state)->is_selecting)
        toggle_selection(app, state);
    move(app, state);
}

static void select_words(App *app, void *state) {
    (void)app;
    Pane *pane = &((Culture *)state)->pane;
    if (pane->selecting)
        pane->selecting = false;
    else
        pane_select(pane);
}

static void set_mode(App *app, void *state) {
    Culture *culture = state;
    culture->mode = (CultureMode)app_argument(app);
    culture->is_selecting = false;
}

static bool can_cancel(const void *state) {
    return is_table(state) || is_masking(state);
}

static void cancel(App *app, void *state) {
    (void)app;
    Culture *culture = state;
    if (!culture->is_selecting)
        culture->mode = CULTURE_CARD;
    culture->is_selecting = false;
}

static void toggle_latin(App *app, void *state) {
    (void)app;
    ((Culture *)state)->shows_latin ^= true;
}

static void toggle_duplicates(App *app, void *state) {
    Culture *culture = state;
    culture->joins_duplicates ^= true;
    app_notice(app, culture->joins_duplicates ? "A label now goes to an item's duplicates too"
                                              : "Duplicates are now labelled one by one");
}

static void next_example(App *app, void *state) {
    (void)app;
    ((Culture *)state)->example++;
}

static bool handle(App *app, void *state, const Event *event) {
    Culture *culture = state;
    if (is_masking(culture))
        return pane_mouse(&culture->pane, event);
    if (!event_is_mouse(event) || !culture_has_queue(culture))
        return false;
    Listing *listing = &culture->listing;
    const bool extends = is_table(culture) && (event->kind == EVENT_DRAG
                                                   ? culture->is_dragging
                                                   : event->kind == EVENT_CLICK && (event->key & WITH_SHIFT));
    if (extends) {
        listing_select(listing, listing_index_at(listing, event->row));
        if (!culture->is_selecting && (size_t)listing->selected != number_in_hand(culture))
            toggle_selection(app, culture);
    } else {
        const bool is_taken = listing_mouse(listing, event);
        culture->is_dragging = is_taken && event->kind == EVENT_CLICK;
        if (!is_taken)
            return false;
        culture->is_selecting &= !culture->is_dragging;
        culture->mode = event->twice ? CULTURE_CARD : culture->mode;
    }
    follow_listing(app, culture);
    return true;
}

static void catch_up(void *state, TaskChange change) {
    (void)change;
    Culture *culture = state;
    if (culture->mode == CULTURE_MASKING || !culture_has_queue(culture))
        culture->mode = CULTURE_CARD;
    /* A filter brings another queue, in which the anchor means nothing. */
    const uint64_t queue = hash_string(string_or(work_request(culture->frame.work)->where, ""), 0);
    culture->listing.count = (int64_t)work_tally(culture->frame.work).items;
    culture->is_selecting &=
        is_table(culture) && queue == culture->queue && (int64_t)culture->anchor < culture->listing.count;
    culture->queue = queue;
    culture->listing.selected = (int64_t)number_in_hand(culture);
}

/* Undo moves the cursor, which would stretch a selection over rows that no one chose. */
static const char *drop_selection(void *state) {
    ((Culture *)state)->is_selecting = false;
    return NULL;
}

static bool configure(void *state, const Options *options, Error *error) {
    (void)error;
    ((Culture *)state)->order.model = options_get(options, "model", NULL);
    return true;
}

static void release(void *state) {
    Culture *culture = state;
    culture_order_clear(&culture->order);
    pane_free(&culture->pane);
    romanizer_free(&culture->romanizer);
}

/* The corrections are shown in their places. */
static const char *describe(void *state, Arena *arena, const Verdict *verdict) {
    (void)state;
    const char *label = string_or(verdict_text(verdict, VERDICT_LABEL), ""),
               *sentiment = verdict_text(verdict, VERDICT_SENTIMENT);
    label = sentiment ? arena_printf(arena, "%s, %s sentiment", label, sentiment) : label;
    return verdict_is_addition(verdict) ? arena_printf(arena, "%s · you added this", label) : label;
}

#define MASK_MOTION(name, keys, label, help, motion)                                                         \
    {                                                                                                        \
        (name), (keys), (label), (help), .run = move, .available = is_masking, .argument = (motion),         \
                                         .cap = (label) != NULL ? "←→" : NULL                                \
    }

static const Action culture_actions[] = {
    {"native", "1", NULL, "Label the entity native, and move on", .run = give_label, .available = is_entity},
    {"western", "2", NULL, "Label it Western, and move on", .run = give_label, .available = is_entity,
     .argument = 1},
    {"irrelevant", "3", NULL, "Label it irrelevant, and move on", .run = give_label, .available = is_entity,
     .argument = 2},
    {"grounded", "1", NULL, "Label the context grounded", .run = give_label, .available = is_context},
    {"neutral", "2", NULL, "Label the context neutral", .run = give_label, .available = is_context,
     .argument = 1},
    {"positive", "4", NULL, "Give it a positive sentiment, and move on", .run = give_sentiment,
     .available = is_context},
    {"no-sentiment", "5", NULL, "Give it a neutral sentiment, and move on", .run = give_sentiment,
     .available = is_context, .argument = 1},
    {"negative", "6", NULL, "Give it a negative sentiment, and move on", .run = give_sentiment,
     .available = is_context, .argument = 2},
    {"mask", "3 x", "mask", "Place or repair the mask", .run = culture_start_masking,
     .available = is_context},
    {"mask-replace", "Enter", "replace", "Put the mask in place of the selection", .run = culture_put_mask,
     .available = is_masking},
    {"mask-before", "1", "before", "Put the mask before the selection", .run = culture_put_mask,
     .available = is_masking, .argument = -1},
    {"mask-after", "2", "after", "Put the mask after the selection", .run = culture_put_mask,
     .available = is_masking, .argument = 1},
    {"select-words", "v Space", "select", "Start or end a selection of words", .run = select_words,
     .available = is_masking},
    MASK_MOTION("word-right", "Right l", "move", "Move a word to the right", MOTION_WORD_RIGHT),
    MASK_MOTION("word-left", "Left h", NULL, "Move a word to the left", MOTION_WORD_LEFT),
    MASK_MOTION("letter-right", "Shift-Right L .", NULL, "Move a letter to the right", MOTION_CLUSTER_RIGHT),
    MASK_MOTION("letter-left", "Shift-Left H ,", NULL, "Move a letter to the left", MOTION_CLUSTER_LEFT),
    {"example", "Space c", NULL, "Show the entity in another context", .run = next_example,
     .available = is_entity_card},
    {"table", "Tab", "table", "Show many rows at once", .run = set_mode, .available = can_open_table,
     .argument = CULTURE_TABLE},
    {"select", "v Space", "select", "Start or end a run of rows", .run = toggle_selection,
     .available = is_table},
    {"select-from-here", "v Insert", NULL, "Start a run of rows in the table", .run = toggle_selection,
     .available = can_open_table},
    {"extend-down", "Shift-Down", NULL, "Select down to the next row", .run = extend, .available = can_roam,
     .argument = MOTION_DOWN},
    {"extend-up", "Shift-Up", NULL, "Select up to the previous row", .run = extend, .available = can_roam,
     .argument = MOTION_UP},
    {"card", "Tab Enter", "card", "Show this item alone", .run = set_mode, .available = is_table,
     .argument = CULTURE_CARD},
    {"cancel", "Esc", NULL, "Drop the selection, or go back to the item", .run = cancel,
     .available = can_cancel},
    {"spelling", "7 e", "correct", "Correct the spelling", .run = culture_ask_text, .available = is_labelling,
     .cap = "7 8 9"},
    {"english", "8 E", NULL, "Correct the English translation", .run = culture_ask_english,
     .available = is_labelling},
    {"type", "9 t", NULL, "Correct the type", .run = culture_ask_type, .available = is_labelling},
    {"withdraw", "Delete -", "withdraw", "Withdraw what you added", .run = culture_withdraw,
     .available = can_withdraw},
    {"add", "+ a", NULL, "Add a missing entity, or write a new context", .run = culture_ask_addition,
     .available = culture_can_add},
    {"add-more", "+ a", "add", "On the last screen: add an entity or a context", .run = culture_ask_addition,
     .available = can_add},
    {"romanise", "0 r", "Latin", "Show or hide the romanisation", .run = toggle_latin,
     .available = is_labelling},
    {"order", "o F6", NULL, "Show or hide how a model orders entities in the context",
     .run = culture_toggle_order, .available = is_card},
    {"order-model", "O F4", NULL, "Name the model that orders them", .run = culture_ask_model,
     .available = is_card},
    {"duplicates", "= d", NULL, "Label duplicates together, or one by one", .run = toggle_duplicates,
     .available = can_roam},
    {"forth", "Right l", NULL, "Go to the next item", .run = step, .available = is_labelling, .argument = 1},
    {"back-one", "Left h", NULL, "Go to the previous item", .run = step, .available = is_labelling,
     .argument = -1},
    VERTICAL_ACTIONS(move, NULL),
    {0},
};

const TaskScreen culture_screen = {
    .type = "culture",
    .title = "Culture",
    .unit_noun = "item",
    .state_size = sizeof(Culture),
    .actions = culture_actions,
    .changed = catch_up,
    .draw = culture_draw,
    .steer = handle,
    .undo = drop_selection,
    .release = release,
    .options = "model",
    .configure = configure,
    .idle = culture_order_follow,
    .describe = describe,
};
