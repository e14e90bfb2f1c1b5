/* Sets up what the screens share, and runs the first of them. */
#include "assay/base/files.h"
#include "assay/base/strings.h"
#include "assay/store/file/safety.h"
#include "assay/study/jobs/background.h"
#include "screens/compare/pairs.h"

#include <pwd.h>
#include <stdlib.h>
#include <unistd.h>

const OptionSpec task_screen_options[] = {
    {"suggest", TAKES_TEXT("yes|RATER"), NULL,
     "`--task spans`: suggest lexical's spans, or a stored scorer's"},
    {"trail", TAKES_TEXT("RATER"), NULL, "rank and label tasks: whose search results are shown"},
    {"model", TAKES_TEXT("MODEL"), NULL, "`--task culture`: the model that the key `o` asks"},
    {0},
};

const char *workbench_login_name(Arena *arena) {
    const char *name = getenv("USER");
    const struct passwd *account = string_empty(name) ? getpwuid(getuid()) : NULL;
    name = account ? account->pw_name : name;
    return string_empty(name) ? "me" : arena_string(arena, name);
}

static bool check_reference(Workbench *bench, Error *error) {
    RaterList raters;
    if (!store_list_raters(bench->store, &bench->arena, &raters, error))
        return false;
    const StringList names = raters_names(&bench->arena, &raters, NULL);
    return strings_contain(&names, bench->ref) ||
           strings_unknown(error, ERROR_FAILURE, "rater", bench->ref, &names) ||
           error_prefix(error, "the reference (--ref)");
}

static bool seat_scorers(ScorerComparison *comparison, const WorkbenchRequest *request, Error *error) {
    const char *missing = NULL;
    comparison->has_begun = request->scorers.count > 0;
    for (size_t i = 0; i < request->scorers.count; i++)
        if (!live_scorers_add(&comparison->live_scorers, &request->scorers.items[i], &missing, error))
            return false;
    comparison->favourite = request->scorers.count ? comparison->live_scorers.entries[0].name : NULL;
    return true;
}

static bool open_view(App *app, Browse *browse, const WorkbenchRequest *request, Error *error) {
    Arena *arena = &browse->arena;
    SavedView view;
    if (!views_find(browse->bench->store, arena, request->view, &view, error))
        return false;
    if (!string_empty(request->where))
        view.where =
            view.where ? arena_printf(arena, "(%s) (%s)", view.where, request->where) : request->where;
    view.order = string_or(request->sort, view.order);
    view.ref = string_or(request->ref, view.ref);
    return browse_show_view(app, browse, &view, error);
}

static bool open_comparison(App *app, Browse *browse, const WorkbenchRequest *request, Error *error) {
    PairChoice choice = {.rater = request->raters.count ? request->raters.items[0] : NULL,
                         .options = *request->options};
    return pairs_parse(browse->bench->store, &browse->arena, request->compare, &choice, error) &&
           pairs_open(app, browse, &choice, error);
}

static bool open_list(App *app, const WorkbenchRequest *request, Error *error) {
    Browse *browse = NULL;
    const BrowseRequest list = {
        .where = request->view ? NULL : request->where, .order = request->sort, .opened = &browse};
    if (!browse_open(app, &list, error) || (request->view && !open_view(app, browse, request, error)))
        return false;
    if (request->compare && !open_comparison(app, browse, request, error))
        return false;
    if (request->resumes)
        browse_restore_place(app, browse);
    if (request->with_tour && browse->listed.rows.count)
        browse_inspect(app, browse);
    app_workbench(app)->keeps_bookmark = !request->with_tour;
    return true;
}

static bool open_first_screen(App *app, const WorkbenchRequest *request, Error *error) {
    app_workbench(app)->comparison.live_scorers.store = app_workbench(app)->store;
    if (!seat_scorers(&app_workbench(app)->comparison, request, error))
        return false;
    if (request->ref && !check_reference(app_workbench(app), error))
        return false;
    if (request->task)
        return task_screen_open(app,
                                (WorkRequest){.task = request->task,
                                              .where = request->where,
                                              .ref = request->ref,
                                              .verify = request->verify,
                                              .adjudicates = request->adjudicates,
                                              .is_unblinded = request->is_unblinded,
                                              .raters = request->raters},
                                error);
    return open_list(app, request, error);
}

static void check_place(App *app, void *context) {
    Workbench *bench = context;
    const bool was_lost = store_is_lost(bench->store);
    Error error;
    if (!store_check_place(bench->store, &error)) {
        app_error(app, &error);
        return;
    }
    const char *name = path_stem(app_scratch(app), store_path(bench->store));
    if (string_equal(name, bench->name) && !was_lost)
        return;
    bench->name = arena_string(&bench->arena, name);
    app_notice(app, "Your work is kept in %s", store_path(bench->store));
}

bool workbench_run(Store *store, const WorkbenchRequest *request, Error *error) {
    Workbench bench = {.store = store,
                       .scorer.name = scorer_lexical.name,
                       .options = request->options,
                       .ref = string_or(request->ref, RATER_GOLD),
                       .is_read_only = request->is_read_only};
    bench.comparison.ref = bench.ref;
    bench.is_ref_named = request->ref != NULL;
    bench.name = path_stem(&bench.arena, store_path(store));
    bench.person = string_or(request->person, workbench_login_name(&bench.arena));
    App *app = app_new(&bench);
    if (request->with_tour)
        tour_start(app);
    if (request->greeting)
        app_notice(app, "%s", request->greeting);
    bool ok = open_first_screen(app, request, error);
    if (ok) {
        probe_notice_if_due(app);
        app_watch(app, store_watch(store), check_place, &bench);
        ok = app_run(app, error);
    }
    app_free(app);
    background_close(bench.background);
    learning_close(bench.learning);
    live_close(bench.live);
    live_scorers_free(&bench.comparison.live_scorers);
    arena_free(&bench.arena);
    return ok;
}
