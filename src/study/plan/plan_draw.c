/* Draws a plan's items and their parts. A second draw extends the first, so finished work stays in it. */
#include "asked_parts.h"
#include "assay/base/files.h"
#include "assay/base/map.h"
#include "assay/base/strings.h"
#include "assay/core/amendments.h"
#include "assay/store/rounds.h"
#include "assay/store/tags.h"
#include "assay/study/plan/guideline.h"
#include "assay/tasks/tasks.h"
#include "judged.h"
#include "plan_steps.h"
#include "study/runs/exact.h"
#include "study/work/start.h"

enum { USUAL_WORDS = 10 };

typedef struct {
    Store *store;
    const Filter *filter; /* of the selection, once it is made */
    Arena *arena, scratch;
    const PlanRequest *request;
    const Progress *progress;
    Plan *plan;
    RaterList raters;
    PlanEntries keyed; /* new practice items and checks, not yet placed */
    bool is_fresh;
    bool by_part; /* stratified by the strata of the parts, and not by a field */
} Draw;

/* An item with what decides whether it can be drawn. It lives in the draw's scratch arena. */
typedef struct {
    Item item;
    VerdictList verdicts;
    PartList parts;
} Subject;

static bool load_subject(Draw *draw, int64_t row, Subject *subject, Error *error) {
    const TaskType *type = draw->plan->type;
    arena_clear(&draw->scratch);
    *subject = (Subject){0};
    if (!filter_get_item(draw->store, draw->filter, &draw->scratch, row, ITEM_BRIEF, &subject->item, error) ||
        (draw->plan->judged.count &&
         !store_get_verdicts(draw->store, &draw->scratch, row,
                             (VerdictRequest){.task = plan_judged_task(draw->plan)}, &subject->verdicts,
                             error)))
        return false;
    for (size_t i = 0; type->can_be_verified && i < draw->plan->judged.count; i++)
        if (!rounds_add_earlier(draw->store, &draw->scratch, &draw->raters, draw->plan, row,
                                draw->plan->judged.items[i], &subject->verdicts, error))
            return false;
    if (type->list_parts)
        subject->parts = asked_parts(&draw->scratch, type, &subject->item,
                                     verdicts_find(&subject->verdicts, JUDGED_TASK, draw->plan->ref));
    return true;
}

static bool is_eligible(const Draw *draw, const Subject *subject, ClusterKeys keys) {
    const Plan *plan = draw->plan;
    bool eligible = (plan->type->kinds >> subject->item.kind & 1U) &&
                    (!plan->type->list_parts || subject->parts.count > 0);
    for (size_t i = 0; eligible && i < plan->judged.count; i++)
        eligible = verdicts_find(&subject->verdicts, plan_judged_task(plan), plan->judged.items[i]) ||
                   (plan->type->judges_verdicts && keys.source &&
                    judged_can_score(&draw->raters, plan->judged.items[i], &draw->request->judged));
    return eligible;
}

/* Items whose parts have the same strata are one stratum, so those with a rare one get their turns. */
static const char *stratum_of_parts(Draw *draw, const Subject *subject) {
    StringList strata = {0};
    for (size_t i = 0; i < subject->parts.count; i++)
        strings_add_unique(&draw->scratch, &strata, string_or(subject->parts.items[i].stratum, ""));
    LIST_SORT(&strata, string_compare);
    return strings_join(&draw->scratch, &strata, " ");
}

/* An item with several values of the field stands in the stratum of each. */
static StringList strata_of(Draw *draw, const Subject *subject) {
    StringList strata = {0};
    if (draw->by_part)
        LIST_PUSH(&draw->scratch, &strata, stratum_of_parts(draw, subject));
    else if (draw->request->stratify)
        strata = item_field_values(&draw->scratch, &subject->item, draw->request->stratify);
    if (strata.count == 0)
        LIST_PUSH(&draw->scratch, &strata, NULL);
    return strata;
}

/* An item is drawn at its earliest turn in any of its strata. */
static void drop_later_tickets(Arena *arena, Tickets *tickets) {
    Map seen = {0};
    size_t kept = 0;
    for (size_t i = 0; i < tickets->count; i++)
        if ((*map_put(arena, &seen, &tickets->items[i].key, sizeof(int64_t)))++ == 0)
            tickets->items[kept++] = tickets->items[i];
    tickets->count = kept;
}

static bool refuse_items(const Draw *draw, size_t selected, Error *error) {
    const Plan *plan = draw->plan;
    const char *where = draw->request->selection.where;
    if (selected == 0 && string_empty(where))
        return error_set(error, "the study has no items; `assay import` adds some");
    if (selected == 0)
        return error_set(error, "no item matches --where %s", where);
    return error_set(error, "none of the %s can be given the task %s, which needs %s%s",
                     string_counted(draw->arena, (int64_t)selected, "item"), plan->task,
                     task_name_kinds(draw->arena, plan->type),
                     plan->type->judges_verdicts ? " that every rater in --of has judged or can score"
                     : plan->judged.count        ? " that every rater in --of has judged"
                                                 : "");
}

static bool make_tickets(Draw *draw, const Map *planned, Tickets *tickets, Error *error) {
    IntList rows;
    if (!(draw->filter = selection_find(draw->store, draw->arena, &draw->request->selection, &rows, error)))
        return false;
    for (size_t i = 0; i < rows.count; i++) {
        Subject subject;
        ClusterKeys keys;
        if (!progress_advance(draw->progress, "Drawing", (int64_t)i, (int64_t)rows.count, error) ||
            !load_subject(draw, rows.items[i], &subject, error) ||
            !store_get_cluster_keys(draw->store, rows.items[i], &keys, error))
            return false;
        const int64_t *keyed = map_find(planned, &subject.item.uid, sizeof(Uid));
        const StringList strata = is_eligible(draw, &subject, keys) && !(keyed && *keyed)
                                      ? strata_of(draw, &subject)
                                      : (StringList){0};
        for (size_t j = 0; j < strata.count; j++)
            LIST_PUSH(draw->arena, tickets,
                      (Ticket){.key = rows.items[i],
                               .stratum = arena_string(draw->arena, strata.items[j]),
                               .lot = plan_lot(draw->plan, subject.item.uid, "item"),
                               .is_taken = map_find(planned, &subject.item.uid, sizeof(Uid)),
                               .is_reserve = subject.parts.count < (size_t)draw->plan->parts_per_item});
    }
    if (tickets->count == 0)
        return refuse_items(draw, rows.count, error);
    tickets_order(tickets);
    if (draw->request->stratify)
        drop_later_tickets(&draw->scratch, tickets);
    return true;
}

static bool draw_items(Draw *draw, Error *error) {
    Plan *plan = draw->plan;
    const size_t sample = (size_t)draw->request->sample;
    if (plan_queues(draw->request)) {
        plan->takes_all &= plan->entries.count > 0;
        return plan_queue(draw->store, draw->arena, draw->request, draw->progress, plan, &draw->keyed, error);
    }
    plan->takes_all = !sample && (plan->takes_all || plan->entries.count == 0);
    /* A queued item has the same chance as any other, or the sample would lack the hardest items. */
    Map planned = {0}, queued = {0};
    for (size_t i = 0; i < plan->entries.count; i++) {
        const PlanEntry *entry = &plan->entries.items[i];
        if (entry->is_queued && !entry->repeat)
            *map_put(draw->arena, &queued, &entry->uid, sizeof(Uid)) = (int64_t)i;
        else if (!map_find(&queued, &entry->uid, sizeof(Uid)))
            *map_put(draw->arena, &planned, &entry->uid, sizeof(Uid)) = entry_is_keyed(entry);
    }
    for (size_t i = 0; i < draw->keyed.count; i++)
        *map_put(draw->arena, &planned, &draw->keyed.items[i].uid, sizeof(Uid)) = true;
    Tickets tickets = {0};
    if (!make_tickets(draw, &planned, &tickets, error))
        return false;
    if (!string_empty(draw->request->selection.where))
        strings_add_unique(draw->arena, &plan->wheres, draw->request->selection.where);
    if (draw->request->stratify)
        strings_add_unique(draw->arena, &plan->stratifiers, draw->request->stratify);
    if (sample > tickets.count)
        progress_warn(draw->progress, "only %s can be drawn, not %zu",
                      string_counted(draw->arena, (int64_t)tickets.count, "item"), sample);
    if (sample && sample < tickets.count && tickets.items[sample].is_taken)
        progress_warn(
            draw->progress,
            "the plan has more than %zu items already, and keeps them; --option fresh=true redraws it",
            sample);
    tickets.count = sample ? MIN(sample, tickets.count) : tickets.count;
    tickets_mix_turns(&tickets);
    for (size_t i = 0; i < tickets.count; i++) {
        Item item;
        arena_clear(&draw->scratch);
        if (!store_get_item(draw->store, &draw->scratch, tickets.items[i].key, ITEM_BRIEF, &item, error))
            return false;
        const int64_t *place = map_find(&queued, &item.uid, sizeof(Uid));
        if (place)
            plan->entries.items[*place].is_queued = false;
        else if (!tickets.items[i].is_taken)
            LIST_PUSH(
                draw->arena, &plan->entries,
                (PlanEntry){.id = arena_string(draw->arena, item.id), .uid = item.uid, .row = item.row});
    }
    return true;
}

static PartList draw_parts(Draw *draw, const PlanEntry *entry, const PartList *parts) {
    Tickets tickets = {0};
    for (size_t i = 0; i < parts->count; i++) {
        Ticket ticket = {.key = (int64_t)i,
                         .stratum = draw->by_part ? parts->items[i].stratum : NULL,
                         .lot = plan_lot(draw->plan, entry->uid, parts->items[i].name)};
        for (size_t j = 0; j < entry->units.count; j++)
            ticket.is_taken =
                ticket.is_taken || string_equal(entry->units.items[j].part.name, parts->items[i].name);
        LIST_PUSH(&draw->scratch, &tickets, ticket);
    }
    tickets_order(&tickets);
    bool *is_drawn = ARENA_NEW(&draw->scratch, bool, parts->count);
    for (size_t i = 0; i < tickets.count; i++)
        is_drawn[tickets.items[i].key] = tickets.items[i].is_taken || i < (size_t)draw->plan->parts_per_item;
    PartList drawn = {0};
    for (size_t i = 0; i < parts->count; i++)
        if (is_drawn[i])
            LIST_PUSH(&draw->scratch, &drawn,
                      (Part){arena_string(draw->arena, parts->items[i].name),
                             arena_string(draw->arena, parts->items[i].stratum)});
    return drawn;
}

/* The units of earlier entries are made again too: their words stay, and point at each rater's latest run. */
static bool draw_units(Draw *draw, Error *error) {
    Plan *plan = draw->plan;
    IntList rows = {0};
    for (size_t i = 0; i < plan->entries.count; i++)
        if (plan->entries.items[i].row && !plan->entries.items[i].repeat)
            LIST_PUSH(draw->arena, &rows, plan->entries.items[i].row);
    if (plan->type->judges_verdicts && !judged_score(draw->store, &draw->raters, &plan->judged,
                                                     &draw->request->judged, &rows, draw->progress, error))
        return false;
    Map originals = {0};
    size_t kept = 0;
    for (size_t i = 0; i < plan->entries.count; i++) {
        PlanEntry entry = plan->entries.items[i];
        int64_t *original = map_put(draw->arena, &originals, &entry.uid, sizeof entry.uid);
        Subject subject;
        if (*original) {
            entry.units = plan->entries.items[*original - 1].units;
        } else if (entry.row && plan->judged.count && !entry_is_keyed(&entry)) {
            if (!load_subject(draw, entry.row, &subject, error))
                return false;
            Part whole = {0};
            const PartList parts = plan->type->list_parts ? draw_parts(draw, &entry, &subject.parts)
                                                          : (PartList){.items = &whole, .count = 1};
            entry.units = judged_units(draw->arena, plan, &parts, &subject.verdicts);
        } else if (entry.units.count == 0) {
            LIST_PUSH(draw->arena, &entry.units, (Unit){0});
        }
        if (entry.units.count) {
            plan->entries.items[kept++] = entry;
            *original = (int64_t)kept;
        }
    }
    plan->entries.count = kept;
    return true;
}

static bool refine_units(const Draw *draw, Error *error) {
    const StringList *names = &draw->plan->judged;
    for (size_t i = 0; draw->plan->type->judges_verdicts && i < names->count; i++) {
        const char *name = names->items[i];
        if (!exact_is_offered(name) || !judged_can_score(&draw->raters, name, names))
            continue;
        if (!strings_contain(&draw->request->judged, name))
            progress_warn(draw->progress, "%s makes exact predictions for new words only when --of names it",
                          name);
        else if (!exact_refine(draw->store, draw->plan, name, draw->progress, error))
            return false;
    }
    return true;
}

static bool choose_verified(Draw *draw, Error *error) {
    Plan *plan = draw->plan;
    const StringList *names = &draw->request->judged;
    if (draw->request->parts_per_item || (names->count && !plan->type->can_be_verified))
        return error_usage(
            error, "--words is for align, and --of for align, rank and claims; %s takes neither", plan->task);
    if (names->count && plan->exists && !draw->is_fresh && plan->judged.count == 0)
        return error_set(
            error, "%s has a blind plan; use `assay open --verify`, or plan again with --option fresh=true",
            plan->task);
    const StringList known = rounds_name_raters(draw->arena, &draw->raters, plan);
    for (size_t i = 0; i < names->count; i++) {
        if (!strings_contain(&known, names->items[i]))
            return strings_unknown(error, ERROR_FAILURE, "rater", names->items[i], &known);
        strings_add_unique(draw->arena, &plan->judged, names->items[i]);
    }
    return true;
}

static bool choose_start(Draw *draw, Error *error) {
    const StringList *names = &draw->request->judged;
    if (draw->request->parts_per_item || names->count > 1)
        return error_usage(error, "%s takes no --words, and one --of: the rater whose facts are judged",
                           draw->plan->task);
    StringList known = rounds_name_raters(draw->arena, &draw->raters, draw->plan);
    LIST_PUSH(draw->arena, &known, START_RULES);
    draw->plan->start = names->count ? names->items[0] : draw->plan->start;
    return names->count == 0 || strings_contain(&known, names->items[0]) ||
           strings_unknown(error, ERROR_FAILURE, "rater", names->items[0], &known);
}

static bool choose_judged(Draw *draw, Error *error) {
    Plan *plan = draw->plan;
    const PlanRequest *request = draw->request;
    if (plan->type->shape == SHAPE_CLAIMS)
        return choose_start(draw, error);
    if (!plan->type->judges_verdicts)
        return choose_verified(draw, error);
    StringList known = raters_names(draw->arena, &draw->raters, JUDGED_TASK);
    if (request->selection.ref && !strings_contain(&known, plan->ref))
        return strings_unknown(error, ERROR_FAILURE, "reference", plan->ref, &known);
    for (size_t i = 0; i < request->judged.count; i++) {
        const char *name = request->judged.items[i];
        if (!strings_contain(&known, name) && !judged_can_score(&draw->raters, name, &request->judged)) {
            strings_add_unique(draw->arena, &known, "lexical");
            strings_add_unique(draw->arena, &known, "masked");
            return strings_unknown(error, ERROR_FAILURE, "rater", name, &known);
        }
        strings_add_unique(draw->arena, &plan->judged, name);
    }
    if (plan->judged.count == 0)
        plan->judged = judged_by_default(draw->arena, &draw->raters, plan->ref);
    plan->parts_per_item = request->parts_per_item ? request->parts_per_item
                           : plan->parts_per_item  ? plan->parts_per_item
                                                   : USUAL_WORDS;
    draw->by_part = plan_stratifies_parts(plan, request->stratify);
    return !draw->by_part || strings_contain(&known, plan->ref) ||
           error_set(
               error,
               "words get their type from the reference's spans, and %s has none; name another with --ref",
               plan->ref);
}

static bool choose_people(Draw *draw, Error *error) {
    Plan *plan = draw->plan;
    const size_t known = plan->annotators.count;
    for (size_t i = 0; i < draw->request->annotators.count; i++) {
        if (!person_check(&draw->raters, draw->request->annotators.items[i], error))
            return false;
        strings_add_unique(draw->arena, &plan->annotators, draw->request->annotators.items[i]);
    }
    plan_add_team(draw->arena, draw->request, known, plan);
    plan->overlap = draw->request->overlap
                        ? draw->request->overlap
                        : MIN(plan->overlap, (int64_t)MAX(plan->annotators.count, (size_t)1));
    return (size_t)plan->overlap <= MAX(plan->annotators.count, (size_t)1) ||
           error_usage(error, "an overlap of %d needs that many people in --annotators", (int)plan->overlap);
}

static bool warn_of_dropped_labels(const Draw *draw, Error *error) {
    StringList used = {0};
    if (!options_get(draw->request->options, "labels", NULL))
        return true;
    const bool ok = store_list_answers(draw->store, draw->arena, draw->plan->task, &used, error);
    for (size_t i = 0; i < used.count; i++)
        if (!strings_contain(&draw->plan->labels, used.items[i]))
            progress_warn(draw->progress,
                          "\"%s\" is no longer a choice, but the answers that gave it stay and count",
                          used.items[i]);
    return ok;
}

static bool settle(Draw *draw, Error *error) {
    const PlanRequest *request = draw->request;
    Plan *plan = draw->plan;
    if (plan->exists && !draw->is_fresh && request->seed && *request->seed != plan->seed)
        progress_warn(
            draw->progress,
            "the task has a plan already, which is kept and extended; --option fresh=true redraws it");
    plan->seed = request->seed ? *request->seed : plan->seed;
    plan->key = options_get(request->options, "key",
                            string_equal(plan->key, plan->ref) ? string_or(request->selection.ref, plan->ref)
                                                               : plan->key);
    plan->ref = string_or(request->selection.ref, plan->ref);
    plan->repeat_share = option_number_or(plan_options, request->options, "repeats", plan->repeat_share);
    if (store_field_is_tags(draw->store, request->stratify))
        return error_usage(
            error,
            "tags can change, so a plan is not stratified by them; draw from each with --where tagged:NAME");
    return choose_judged(draw, error) && choose_people(draw, error) &&
           (!request->stratify || draw->by_part || store_check_field(draw->store, request->stratify, error));
}

static bool save_guideline(Store *store, const PlanRequest *request, const Plan *plan, Error *error) {
    const char *path = options_get(request->options, "guideline", NULL);
    Buffer text = {0};
    const bool ok = !path || (file_read(path, &text, error) &&
                              guideline_revise(store, plan, buffer_string(&text), text.size, error));
    buffer_free(&text);
    return ok;
}

static void warn_of_idle(const Draw *draw) {
    const PlanEntries *entries = &draw->plan->entries;
    for (size_t i = 0; i < draw->request->annotators.count; i++) {
        const char *person = draw->request->annotators.items[i];
        bool has_work = false;
        for (size_t j = 0; !has_work && j < entries->count; j++)
            has_work = !entry_is_keyed(&entries->items[j]) && entry_is_for(&entries->items[j], person);
        if (!has_work)
            progress_warn(draw->progress,
                          "%s gets no items, since each has its people already; raise --sample or --overlap, "
                          "or reassign them with --option fresh=true",
                          person);
    }
}

static bool make_pass(Draw *draw, PlanPass *pass, Error *error) {
    Plan *plan = draw->plan;
    StringList *judged = &pass->request.judged;
    judged->count = judged->count == 1 && string_empty(judged->items[0]) ? 0 : judged->count;
    draw->request = &pass->request;
    draw->keyed = (PlanEntries){0};
    if (!settle(draw, error) ||
        !plan_draw_keyed(draw->store, draw->arena, draw->request, plan, &draw->keyed, error) ||
        (pass->takes_items && !draw_items(draw, error)) || !draw_units(draw, error) ||
        !refine_units(draw, error))
        return false;
    plan_place_keyed(draw->arena, plan, &draw->keyed);
    const StringList *pools = plan_find_pools(draw->store, draw->arena, plan, error);
    pools = pools ? plan_spare_adders(draw->store, draw->arena, plan, pools, error) : NULL;
    const char **strata = pools ? plan_find_strata(draw->store, draw->arena, plan, error) : NULL;
    if (strata)
        plan_assign_people(draw->arena, plan, pools, strata);
    return strata != NULL;
}

const OptionSpec plan_options[] = {
    {"practice", TAKES_COUNT(0, 1000000), "0", "opening items whose answers are shown afterwards"},
    {"checks", TAKES_COUNT(0, 1000000), "0", "hidden items with known answers"},
    {"key", TAKES_TEXT("RATER"), NULL, "whose answers those are (the reference)"},
    {"labels", TAKES_TEXT("A,B,C"), NULL, "a label task's choices"},
    {"level", TAKES_CHOICE("nominal|ordinal|interval"), NULL, "their level of measurement"},
    {"type", TAKES_TEXT("TYPE"), NULL, "the type of a task not named for one"},
    {"after", TAKES_TEXT("TASK"), NULL, "an earlier round, for `--of`, `key` and `--ref`"},
    {"show", TAKES_TEXT("KEY,KEY"), NULL, "metadata that people may see"},
    {"guideline", TAKES_TEXT("FILE"), NULL, "the task's guideline"},
    {"repeats", TAKES_NUMBER(0, 1), NULL, "share of each person's items asked again, unannounced"},
    {"disagree", TAKES_TEXT("A,B"), NULL,
     "queue the `--sample` items (50) where these raters' spans differ most"},
    {"uncertain", TAKES_TEXT("SCORER"), NULL, "queue those that would teach this scorer most"},
    {"leaver", TAKES_TEXT("NAME"), NULL, "hand their unfinished items to `--annotators`, or to their team"},
    {"fresh", TAKES_FLAG, "no", "redraw, keeping settings that are not given"},
    {0},
};

bool plan_draw(Store *store, Arena *arena, const PlanRequest *request, const Progress *progress, Plan *plan,
               Error *error) {
    Draw draw = {.store = store, .arena = arena, .request = request, .progress = progress, .plan = plan};
    PlanPasses passes = {0};
    draw.is_fresh = option_flag(plan_options, request->options, "fresh");
    if (!options_check(plan_options, request->options, error) ||
        !plan_settle_task(store, arena, request, draw.is_fresh, plan, error))
        return false;
    if (options_get(request->options, "leaver", NULL))
        return plan_hand_over(store, arena, request, progress, plan, error);
    /* What only a removed rater had is dealt out again. */
    for (size_t i = 0; i < plan->entries.count; i++)
        if (strings_contain(&plan->entries.items[i].people, RATER_REMOVED))
            plan->entries.items[i].people = (StringList){0};
    bool ok = store_list_raters(store, arena, &draw.raters, error) && warn_of_dropped_labels(&draw, error) &&
              (!draw.is_fresh || plan_restart(store, arena, request, plan, &passes, error));
    if (ok && !draw.is_fresh)
        LIST_PUSH(arena, &passes,
                  (PlanPass){*request, !plan->exists || request->sample || request->selection.where ||
                                           plan_queues(request)});
    for (size_t i = 0; ok && i < passes.count; i++)
        ok = make_pass(&draw, &passes.items[i], error);
    arena_free(&draw.scratch);
    if (!ok)
        return false;
    draw.request = request;
    warn_of_idle(&draw);
    plan_add_repeats(arena, plan);
    plan->exists = true;
    return store_begin(store, error) &&
           store_end(store, plan_save(store, plan, error) && save_guideline(store, request, plan, error),
                     error) &&
           (!draw.is_fresh || plan_warn_of_former(store, plan->task, NULL, progress, error));
}
