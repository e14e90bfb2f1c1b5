/* The `claims` screen: label each atomic fact in one key, and split, reword, add or drop facts. */
#include "claims.h"

#include "assay/base/strings.h"
#include "assay/ui/find/find.h"
#include "assay/ui/popup.h"

static size_t selected(const FactSheet *sheet) {
    return (size_t)sheet->listing.selected;
}

static bool has_fact(const void *state) {
    return task_frame_is_open(state) && ((const FactSheet *)state)->facts.count > 0;
}

/* The first open fact from there on, round the end; or the count. */
static size_t find_open(const ClaimList *facts, size_t from) {
    for (size_t i = 0; i < facts->count; i++)
        if (facts->items[(from + i) % facts->count].label == CLAIM_OPEN)
            return (from + i) % facts->count;
    return facts->count;
}

static void go_to(FactSheet *sheet, size_t index) {
    sheet->listing.count = (int64_t)sheet->facts.count;
    listing_select(&sheet->listing, (int64_t)index);
    sheet_show_fact(sheet);
}

/* Reads the facts as they are saved, and gives the first that is not as it was; or the count. */
static size_t reload(FactSheet *sheet) {
    const Verdict *mine = task_frame_unit(&sheet->frame)->mine;
    Arena arena = {0};
    ClaimList facts = sheet->start;
    claims_copy(&arena, mine, &facts);
    size_t same = 0;
    while (same < MIN(facts.count, sheet->facts.count) &&
           facts.items[same].label == sheet->facts.items[same].label &&
           string_equal(facts.items[same].text, sheet->facts.items[same].text))
        same++;
    arena_free(&sheet->arena);
    sheet->arena = arena;
    sheet->facts = facts;
    return same;
}

static void catch_up(void *state, TaskChange change) {
    FactSheet *sheet = state;
    if (change == TASK_NEW_UNIT) {
        const size_t changed = reload(sheet);
        go_to(sheet, changed < sheet->facts.count ? changed : selected(sheet));
        return;
    }
    Error error;
    arena_clear(&sheet->item_arena);
    sheet->start = sheet->facts = (ClaimList){0};
    sheet->failure = work_facts(sheet->frame.work, &sheet->item_arena, &sheet->start, &error)
                         ? NULL
                         : arena_string(&sheet->item_arena, error.message);
    reload(sheet);
    item_panes_set(&sheet->panes, &work_current(sheet->frame.work)->item);
    sheet->listing = (Listing){0};
    const size_t open = find_open(&sheet->facts, 0);
    go_to(sheet, open < sheet->facts.count ? open : 0);
}

/* The facts with `count` others in place of `removed` at the index. Offered evidence is no part of an answer.
 */
static ClaimList splice(Arena *arena, const ClaimList *facts, size_t index, size_t removed,
                        const Claim *others, size_t count) {
    ClaimList result = {0};
    for (size_t i = 0; i < facts->count - removed + count; i++) {
        const Claim *fact = i < index           ? &facts->items[i]
                            : i < index + count ? &others[i - index]
                                                : &facts->items[i - count + removed];
        LIST_PUSH(arena, &result, (Claim){.text = fact->text, .range = fact->range, .label = fact->label});
    }
    return result;
}

static Verdict answer_of(Arena *arena, const ClaimList *facts) {
    const bool is_whole = facts->count > 0 && find_open(facts, 0) == facts->count;
    Verdict answer = {.status = is_whole ? STATUS_ANSWERED : STATUS_UNJUDGED,
                      .has_spans = true,
                      .spans = claims_spans(arena, facts)};
    claims_write(arena, facts, &answer);
    return answer;
}

static bool save_draft(App *app, FactSheet *sheet, const ClaimList *facts, size_t next) {
    const Verdict draft = answer_of(app_scratch(app), facts);
    if (!task_frame_draft(app, &sheet->frame, &draft))
        return false;
    reload(sheet);
    go_to(sheet, next);
    return true;
}

static void give_label(App *app, void *state) {
    FactSheet *sheet = state;
    const size_t index = selected(sheet);
    const bool was_open = sheet->facts.items[index].label == CLAIM_OPEN;
    ClaimList facts = splice(app_scratch(app), &sheet->facts, 0, 0, NULL, 0);
    facts.items[index].label = (ClaimLabel)app_argument(app);
    const size_t open = find_open(&facts, index);
    if (was_open && open == facts.count) {
        const Verdict answer = answer_of(app_scratch(app), &facts);
        task_frame_answer(app, state, &answer, NULL);
    } else {
        save_draft(app, sheet, &facts, was_open ? open : index + 1);
    }
}

static void finish(App *app, void *state) {
    FactSheet *sheet = state;
    const ClaimList facts = splice(app_scratch(app), &sheet->facts, 0, 0, NULL, 0);
    const size_t open = facts.count - claims_count(&facts).judged;
    if (sheet->failure) {
        app_warn(app, "%s", sheet->failure);
    } else if (open) {
        go_to(sheet, find_open(&facts, selected(sheet)));
        app_warn(app, "%s still to label", string_counted(app_scratch(app), (int64_t)open, "fact"));
    } else {
        const Verdict answer = answer_of(app_scratch(app), &facts);
        task_frame_answer(app, state, &answer, NULL);
    }
}

/* --- Mending --- */

/* Saves the texts as open facts in place of `removed` at the index, placed within that range if it is one. */
static bool put_facts(App *app, FactSheet *sheet, const StringList *texts, size_t index, size_t removed,
                      Range within) {
    Arena *arena = app_scratch(app);
    const Item *item = &work_current(sheet->frame.work)->item;
    const Range whole = {0, text_length_char(item_target(item))};
    ClaimList added = {0};
    for (size_t i = 0; i < texts->count; i++)
        LIST_PUSH(arena, &added, (Claim){.text = texts->items[i]});
    claims_locate(arena, item_target(item), item->lang, within.end_char ? within : whole, &added, 0);
    const ClaimList facts = splice(arena, &sheet->facts, index, removed, added.items, added.count);
    return save_draft(app, sheet, &facts, index);
}

static bool refuse_unsaved(Error *error) {
    return error_set(error, "NOT saved; Enter tries again");
}

static bool accept_split(App *app, void *context, const char *text, Error *error) {
    FactSheet *sheet = context;
    const StringList texts = strings_split(app_scratch(app), text, '|');
    if (texts.count < 2)
        return error_set(error, "put | between the facts");
    return put_facts(app, sheet, &texts, selected(sheet), 1, sheet->facts.items[selected(sheet)].range) ||
           refuse_unsaved(error);
}

static bool accept_added(App *app, void *context, const char *text, Error *error) {
    FactSheet *sheet = context;
    const StringList texts = strings_split(app_scratch(app), text, '|');
    if (texts.count == 0)
        return error_set(error, "write the fact, or leave with Esc");
    return put_facts(app, sheet, &texts, MIN(selected(sheet) + 1, sheet->facts.count), 0, (Range){0}) ||
           refuse_unsaved(error);
}

static bool accept_wording(App *app, void *context, const char *text, Error *error) {
    FactSheet *sheet = context;
    const StringList lines = strings_split(app_scratch(app), text, '\n');
    Claim fact = sheet->facts.items[selected(sheet)];
    if (lines.count == 0)
        return error_set(error, "a fact needs words; to drop it, leave with Esc and press d");
    if (string_equal(fact.text, text))
        return true;
    fact.text = strings_join(app_scratch(app), &lines, " ");
    const ClaimList facts = splice(app_scratch(app), &sheet->facts, selected(sheet), 1, &fact, 1);
    return save_draft(app, sheet, &facts, selected(sheet)) || refuse_unsaved(error);
}

enum { MEND_REWORD, MEND_SPLIT, MEND_ADD };

static void mend(App *app, void *state) {
    static const LinePrompt prompts[] = {
        [MEND_REWORD] = {"Reword the fact", .hint = "Enter saves it", .accept = accept_wording},
        [MEND_SPLIT] = {"Split the fact", .hint = "Put | between the facts; each must stand alone",
                        .accept = accept_split},
        [MEND_ADD] = {"Add a fact", .hint = "It goes after the selected one", .accept = accept_added},
    };
    const FactSheet *sheet = state;
    LinePrompt prompt = prompts[app_argument(app)];
    prompt.text = app_argument(app) == MEND_ADD ? NULL : sheet->facts.items[selected(sheet)].text;
    prompt.context = state;
    popup_prompt(app, &prompt);
}

static void drop(App *app, void *state) {
    FactSheet *sheet = state;
    const ClaimList facts = splice(app_scratch(app), &sheet->facts, selected(sheet), 1, NULL, 0);
    if (save_draft(app, sheet, &facts, selected(sheet)))
        app_notice(app, "Dropped; u brings it back");
}

/* --- Moving --- */

static void move(App *app, void *state) {
    FactSheet *sheet = state;
    listing_move(&sheet->listing, (Motion)app_argument(app));
    sheet_show_fact(sheet);
}

static void scroll(App *app, void *state) {
    pane_move(item_panes_focused(&((FactSheet *)state)->panes), (Motion)app_argument(app));
}

static void switch_pane(App *app, void *state) {
    (void)app;
    item_panes_switch(&((FactSheet *)state)->panes);
}

static bool handle(void *state, const Event *event) {
    FactSheet *sheet = state;
    const int64_t before = sheet->listing.selected;
    if (!listing_mouse(&sheet->listing, event))
        return item_panes_mouse(&sheet->panes, event);
    if (sheet->listing.selected != before)
        sheet_show_fact(sheet);
    return true;
}

static void list_texts(void *state, FindScope *scope) {
    find_add_item(scope, &((FactSheet *)state)->panes);
}

static void release(void *state) {
    FactSheet *sheet = state;
    item_panes_free(&sheet->panes);
    arena_free(&sheet->arena);
    arena_free(&sheet->item_arena);
}

#define LABEL(name, key, bar_label, help, label)                                                             \
    {                                                                                                        \
        name, key, bar_label, help, .run = give_label, .available = has_fact, .argument = (label),           \
                                    .cap = "1-4"                                                             \
    }

static const Action claims_actions[] = {
    LABEL("supported", "1", "label", "The evidence says so", CLAIM_SUPPORTED),
    LABEL("intrinsic", "2", NULL, "The evidence says otherwise", CLAIM_INTRINSIC),
    LABEL("extrinsic", "3", NULL, "The evidence does not say", CLAIM_EXTRINSIC),
    LABEL("irrelevant", "4", NULL, "It is beside the question, or cannot be checked", CLAIM_IRRELEVANT),
    {"split", "x | F6", "split", "Split the fact into several", .run = mend, .available = has_fact,
     .argument = MEND_SPLIT},
    {"reword", "e F4", "reword", "Reword the fact", .run = mend, .available = has_fact,
     .argument = MEND_REWORD},
    {"add", "a +", "add", "Add a fact", .run = mend, .argument = MEND_ADD},
    {"drop", "d Delete -", "drop", "Drop the fact", .run = drop, .available = has_fact},
    {"finish", "Enter", NULL, "Finish the output once every fact has a label, and move on", .run = finish},
    {"next-fact", "Down j", NULL, "Go to the next fact", .run = move, .argument = MOTION_DOWN},
    {"previous-fact", "Up k", NULL, "Go to the previous fact", .run = move, .argument = MOTION_UP},
    {"first-fact", "Home g", NULL, "Go to the first fact", .run = move, .argument = MOTION_FIRST},
    {"last-fact", "End G", NULL, "Go to the last fact", .run = move, .argument = MOTION_LAST},
    {"page-down", "PgDn Ctrl-F", NULL, "Scroll the pane down", .run = scroll, .argument = MOTION_PAGE_DOWN},
    {"page-up", "PgUp Ctrl-B", NULL, "Scroll the pane up", .run = scroll, .argument = MOTION_PAGE_UP},
    {"other-pane", "Tab", NULL, "Scroll the other pane", .run = switch_pane},
    {0},
};

const TaskScreen claims_screen = {
    .type = "claims",
    .title = "Checking facts",
    .unit_noun = "output",
    .state_size = sizeof(FactSheet),
    .actions = claims_actions,
    .changed = catch_up,
    .draw = sheet_draw,
    .event = handle,
    .release = release,
    .texts = list_texts,
};
