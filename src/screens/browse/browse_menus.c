/* The list's menus: failure cases, the order, the reference, tasks and reports. */
#include "assay/base/strings.h"
#include "assay/probes/answers/probing.h"
#include "assay/reports/reports.h"
#include "assay/reports/systems.h"
#include "assay/study/plan/plan.h"
#include "assay/tasks/tasks.h"
#include "assay/ui/popup.h"
#include "browse.h"

enum { MOST_PAIRED_RATERS = 12 };

/* A menu in the making. Each row has a value beside its label, which the list keeps until the next menu. */
typedef struct {
    Browse *browse;
    Arena *arena;
    LIST(MenuItem) items;
    size_t selected;
} Offer;

static Offer offer_new(App *app, Browse *browse) {
    browse->offered.count = 0;
    return (Offer){.browse = browse, .arena = app_scratch(app)};
}

static void offer_add(Offer *offer, const char *label, const char *detail, const char *value,
                      bool is_current) {
    Browse *browse = offer->browse;
    if (is_current)
        offer->selected = offer->items.count;
    LIST_PUSH(offer->arena, &offer->items, (MenuItem){label, detail, is_current ? "✓" : NULL});
    LIST_PUSH(&browse->arena, &browse->offered, arena_string(&browse->arena, value));
}

static void offer_show(App *app, const Offer *offer, const char *title,
                       void (*choose)(App *, void *, size_t, const char *)) {
    popup_menu(
        app, &(Menu){title, offer->items.items, offer->items.count, offer->selected, choose, offer->browse});
}

static bool marks_spans(const Rater *rater) {
    return task_type_has_shape(rater->type, SHAPE_SPANS);
}

/* --- Failure cases --- */

static void offer_filter(Offer *offer, const char *where, const char *detail) {
    for (size_t i = 0; i < offer->items.count; i++)
        if (string_equal(offer->items.items[i].label, where))
            return;
    offer_add(offer, where, detail, where, string_equal(where, offer->browse->where));
}

static bool is_metric(const Rater *rater) {
    return rater->origin == ORIGIN_MACHINE && string_equal(rater->type, task_label.name);
}

static void offer_faulty(Offer *offer, const Rater *rater) {
    offer_filter(offer, arena_printf(offer->arena, "faulty:%s", query_quote(offer->arena, rater->name)),
                 is_metric(rater) ? "fails this metric" : "is called faulty");
}

static void offer_pair(Offer *offer, const Rater *first, const Rater *second) {
    Arena *arena = offer->arena;
    const char *a = query_quote(arena, first->name), *b = query_quote(arena, second->name);
    if (marks_spans(first) && string_equal(first->name, offer->browse->bench->ref)) {
        offer_filter(offer, arena_printf(arena, "missed:%s", b),
                     arena_printf(arena, "overlooks a span of %s's", first->name));
        offer_filter(offer, arena_printf(arena, "spurious:%s", b),
                     arena_printf(arena, "marks a span that %s does not", first->name));
    } else {
        offer_filter(offer, arena_printf(arena, "disagree:%s,%s", a, b), "the two differ");
    }
}

static void choose_failure(App *app, void *context, size_t index, const char *label) {
    (void)label;
    Browse *browse = context;
    Error error;
    if (!browse->offered.items[index])
        browse_score(app, browse);
    else if (!browse_filter(app, browse, browse->offered.items[index], &error))
        app_error(app, &error);
}

void browse_ask_failures(App *app, void *state) {
    Browse *browse = state;
    const RaterList *raters = &browse->catalog.raters;
    Offer offer = offer_new(app, browse);
    const StringList judges = systems_list_raters(offer.arena, raters, NULL, browse->bench->ref);
    /* A tool's metrics measure different things, so their failures say more than their disagreements. */
    for (size_t i = 0; i < judges.count; i++)
        for (size_t j = 0; j < raters->count; j++)
            if (string_equal(raters->items[j].name, judges.items[i]) && is_metric(&raters->items[j]))
                offer_faulty(&offer, &raters->items[j]);
    const size_t metric_count = offer.items.count;
    for (size_t i = 0; i < MIN(raters->count, MOST_PAIRED_RATERS); i++)
        for (size_t j = i + 1; j < raters->count && (i == 0 || j < MOST_PAIRED_RATERS); j++)
            if (string_equal(raters->items[i].task, raters->items[j].task) &&
                !(is_metric(&raters->items[i]) && is_metric(&raters->items[j])))
                offer_pair(&offer, &raters->items[i], &raters->items[j]);
    const bool has_pairs = offer.items.count > metric_count;
    if (!has_pairs)
        offer_add(&offer, "Score with lexical", "in the background, to have a rater to compare", NULL, false);
    for (size_t i = 0; i < raters->count; i++)
        if (marks_spans(&raters->items[i]))
            offer_filter(
                &offer,
                arena_printf(offer.arena, "spans:%s>0", query_quote(offer.arena, raters->items[i].name)),
                "marks a hallucination");
        else if (outcome_fits_type(raters->items[i].type))
            offer_faulty(&offer, &raters->items[i]);
    const StringList names = raters_names(offer.arena, raters, NULL);
    if (has_pairs && !strings_contain(&names, "lexical"))
        offer_add(&offer, "Score with lexical", "in the background", NULL, false);
    offer_show(app, &offer, "Failure cases", choose_failure);
}

/* --- The order --- */

static void offer_order(Offer *offer, const char *label, const char *detail, bool highest_first) {
    const char *now = offer->browse->order, *reversed = arena_printf(offer->arena, "-%s", label);
    const bool is_current = string_equal(now, label) || string_equal(now, reversed);
    if (is_current)
        highest_first = string_equal(now, label);
    offer_add(offer, label, is_current ? "again, to reverse" : detail, highest_first ? reversed : label,
              is_current);
}

static void choose_order(App *app, void *context, size_t index, const char *label) {
    (void)label;
    Browse *browse = context;
    Error error;
    if (!rows_sort(browse, browse->offered.items[index], &error))
        app_error(app, &error);
}

void browse_ask_order(App *app, void *state) {
    Browse *browse = state;
    const Catalog *catalog = &browse->catalog;
    Offer offer = offer_new(app, browse);
    offer_add(&offer, "as imported", NULL, NULL, !browse->order);
    for (size_t i = 0; i < catalog->raters.count; i++) {
        const Rater *rater = &catalog->raters.items[i];
        if (marks_spans(rater))
            offer_order(&offer, arena_printf(offer.arena, "spans:%s", rater->name), "most spans first", true);
        if (rater->origin != ORIGIN_PERSON && !string_equal(rater->name, RATER_GOLD))
            offer_order(&offer, arena_printf(offer.arena, "score:%s", rater->name), "highest score first",
                        true);
    }
    offer_order(&offer, "id", NULL, false);
    offer_order(&offer, "text", "in each language's order", false);
    for (size_t i = 0; i < catalog->fields.count; i++)
        offer_order(&offer, catalog->fields.items[i].name, NULL, false);
    offer_show(app, &offer, "Sort by", choose_order);
}

/* --- The reference --- */

static void choose_reference(App *app, void *context, size_t index, const char *label) {
    (void)index;
    Browse *browse = context;
    Error error;
    browse->bench->ref = arena_string(&browse->bench->arena, label);
    if (!rows_refresh(browse, &error))
        app_error(app, &error);
}

void browse_ask_reference(App *app, void *state) {
    Browse *browse = state;
    Offer offer = offer_new(app, browse);
    const StringList names = raters_names(offer.arena, &browse->catalog.raters, NULL);
    for (size_t i = 0; i < names.count; i++)
        offer_add(&offer, names.items[i], NULL, NULL, string_equal(names.items[i], browse->bench->ref));
    if (names.count)
        offer_show(app, &offer, "Reference", choose_reference);
    else
        app_warn(app, "This study has no rater yet; S scores it with lexical");
}

/* --- Tasks --- */

/* Tasks are blind, so the list's filter, which may name a rater or a model, stays behind. */
static void choose_task(App *app, void *context, size_t index, const char *label) {
    (void)index;
    const char *ref = ((Browse *)context)->bench->ref;
    Error error;
    if (!task_screen_open(
            app, (WorkRequest){.task = label, .ref = string_equal(ref, RATER_GOLD) ? NULL : ref}, &error))
        app_error(app, &error);
    else
        app_announce(app, "task-opened");
}

static bool offer_tasks(Offer *offer, Error *error) {
    Store *store = offer->browse->bench->store;
    StringList names = {0};
    if (!store_list_planned_tasks(store, offer->arena, &names, error))
        return false;
    const RaterList *raters = &offer->browse->catalog.all_raters;
    for (size_t i = 0; i < raters->count; i++)
        strings_add_unique(offer->arena, &names, raters->items[i].task);
    for (const TaskType *const *type = task_types; *type; type++)
        strings_add_unique(offer->arena, &names, (*type)->name);
    for (size_t i = 0; i < names.count; i++) {
        Plan plan = {.type = task_type_find(names.items[i])};
        if (!plan.type && !plan_load(store, offer->arena, names.items[i], PLAN_SETTINGS, &plan, error))
            return false;
        if (task_screen_exists(plan.type->name))
            offer_add(offer, names.items[i], plan.type->summary, NULL, false);
    }
    return true;
}

void browse_ask_task(App *app, void *state) {
    Browse *browse = state;
    Offer offer = offer_new(app, browse);
    Error error;
    if (browse->bench->is_read_only)
        app_warn(app, "You may not write to this study, so no verdict could be saved");
    else if (!offer_tasks(&offer, &error))
        app_error(app, &error);
    else
        offer_show(app, &offer, arena_printf(offer.arena, "Work as %s", browse->bench->person), choose_task);
}

/* --- Reports --- */

static void choose_report(App *app, void *context, size_t index, const char *label) {
    Browse *browse = context;
    const StringList words = strings_split(app_scratch(app), label, ' ');
    report_open(app, browse, words.items[0], browse->offered.items[index]);
}

void browse_ask_report(App *app, void *state) {
    Browse *browse = state;
    const RaterList *raters = &browse->catalog.all_raters;
    Offer offer = offer_new(app, browse);
    const ReportInfos reports = reports_list(offer.arena);
    ReportInfos idle = {0};
    for (size_t i = 0; i < reports.count; i++) {
        const ReportInfo *report = &reports.items[i];
        const StringList tasks = report_tasks(offer.arena, report->name, raters);
        if (tasks.count == 0 && report->task_type)
            LIST_PUSH(offer.arena, &idle, *report);
        else if (tasks.count < 2)
            offer_add(&offer, report->name, report->summary, tasks.count ? tasks.items[0] : NULL, false);
        for (size_t j = 0; tasks.count >= 2 && j < tasks.count; j++)
            offer_add(&offer, arena_printf(offer.arena, "%s of %s", report->name, tasks.items[j]),
                      report->summary, tasks.items[j], false);
    }
    for (size_t i = 0; i < idle.count; i++)
        offer_add(&offer, idle.items[i].name, "(this study has no verdicts for it)", NULL, false);
    offer_show(app, &offer, "Reports", choose_report);
}

bool browse_has_probes(const void *state) {
    const RaterList *raters = &((const Browse *)state)->catalog.all_raters;
    for (size_t i = 0; i < raters->count; i++)
        if (task_type_has_shape(raters->items[i].type, SHAPE_PROBE))
            return true;
    return false;
}

void browse_ask_probe(App *app, void *state) {
    Browse *browse = state;
    Offer offer = offer_new(app, browse);
    const ReportInfos reports = reports_list(offer.arena);
    for (size_t i = 0; i < reports.count; i++) {
        const ReportInfo *report = &reports.items[i];
        const StringList tasks = report_tasks(offer.arena, report->name, &browse->catalog.all_raters);
        if (task_type_has_shape(report->task_type, SHAPE_PROBE) && tasks.count)
            offer_add(&offer, report->name, report->summary, tasks.items[0], false);
    }
    if (offer.items.count == 1)
        choose_report(app, browse, 0, offer.items.items[0].label);
    else if (offer.items.count)
        offer_show(app, &offer, "Probes", choose_report);
    else
        app_warn(app, "No report has the name of this study's probes; r lists the reports");
}
