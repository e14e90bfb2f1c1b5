/* `assay open`, and `assay FILE`, which imports first. */
#include "assay/base/files.h"
#include "assay/base/strings.h"
#include "assay/cli/console.h"
#include "assay/screens/workbench.h"
#include "import.h"

#include <stdlib.h>

static bool open_screens(Invocation *invocation, WorkbenchRequest request, Error *error) {
    console_clear();
    return workbench_run(invocation->store, &request, error);
}

static bool refuse_without_terminal(const char *study, Error *error) {
    return error_set(
        error,
        "opening %s needs a terminal on standard input and output; without one, use `assay list`, "
        "`assay show` or `assay report`",
        study);
}

static bool takes_option(const ScorerSpec *scorer, Option option) {
    const ScorerType *type = scorer_type_find(scorer->name);
    return !type || options_find(type->options, option.key);
}

/* An option that none of the scorers takes goes to the first, which says what is wrong with it. */
static void share_option(Arena *arena, WorkbenchRequest *request, Option option) {
    bool is_taken = false;
    for (size_t i = request->scorers.count; i-- > 0;) {
        ScorerSpec *scorer = &request->scorers.items[i];
        if (takes_option(scorer, option) || (i == 0 && !is_taken)) {
            LIST_PUSH(arena, &scorer->options, option);
            is_taken = true;
        }
    }
}

/* The options are the scorers', or else the task's or the comparison's. */
static bool read_scorer_options(const Invocation *invocation, WorkbenchRequest *request, Error *error) {
    const Options *options = &invocation->options;
    request->options = request->task || request->compare ? options : NULL;
    for (size_t i = 0; !request->options && i < options->count; i++) {
        if (!request->scorers.count)
            return error_usage(error, "--option %s is a scorer's; name the scorer with --scorer",
                               options->items[i].key);
        share_option(invocation->arena, request, options->items[i]);
    }
    return !request->scorers.count || !request->task ||
           error_usage(error, "--scorer is for the inspector, which --task does not open; leave one out");
}

/* The list shows gold and colleagues' answers, so an annotator gets their task in its place. */
static bool keep_blind(Invocation *invocation, WorkbenchRequest *request, Error *error) {
    WorkRequest work = {.person = string_or(request->person, workbench_login_name(invocation->arena))};
    if (!work_choose_assigned(invocation->store, invocation->arena, &work, request->person != NULL, error))
        return false;
    request->task = work.task;
    if (work.task && request->is_read_only)
        return error_set(
            error,
            "%s cannot be written to, so %s cannot work in it; --unblind opens the list, which shows "
            "every answer",
            store_path(invocation->store), work.person);
    if (work.task && request->compare)
        return error_usage(
            error,
            "a comparison shows every answer, and %s is an annotator; leave --compare out, or add --unblind",
            work.person);
    if (work.task && request->view)
        return error_usage(
            error, "a view shows every answer, and %s is an annotator; leave --view out, or add --unblind",
            work.person);
    return !work.task || (!request->sort && !request->scorers.count) ||
           error_usage(error,
                       "--sort and --scorer are for the list, which shows every answer, and %s is an "
                       "annotator; leave them out, or add --unblind",
                       work.person);
}

static bool record_unblinding(const Invocation *invocation, const WorkbenchRequest *request, Error *error) {
    if (request->is_read_only)
        console_note("warning: the study cannot be written to, so --unblind is not recorded");
    return request->is_read_only ||
           work_record_unblinding(invocation->store,
                                  string_or(request->person, workbench_login_name(invocation->arena)), error);
}

static bool choose_work(Invocation *invocation, WorkbenchRequest *request, Error *error) {
    WorkRequest work = {.person = request->person,
                        .task = request->task,
                        .verify = request->verify = invocation_flag(invocation, "verify", NULL),
                        .adjudicates = request->adjudicates = invocation_has(invocation, "adjudicate"),
                        .raters = request->raters = invocation_values(invocation, "rater"),
                        .is_unblinded = request->is_unblinded = invocation_has(invocation, "unblind")};
    if (work.person && !*work.person)
        return error_usage(error, "--as needs a name");
    if (work.verify && work.adjudicates)
        return error_usage(error, "--verify and --adjudicate are different jobs; leave one out");
    if (request->compare && (work.task || work.verify || work.adjudicates || request->view))
        return error_usage(
            error, "--compare opens a screen of its own, so it goes with no task or view; leave one out");
    if (request->compare && work.raters.count > 1)
        return error_usage(error, "--compare shows one --rater at a time; c on its screen chooses another");
    if (work.raters.count && !work.adjudicates && !request->compare)
        return error_usage(error, "--rater names those whose disagreements are settled, or who judges a "
                                  "comparison; add --adjudicate or --compare");
    if (!invocation_open(invocation, STORE_WRITE, error)) {
        if (work.task || work.verify || work.adjudicates ||
            !invocation_open(invocation, STORE_READ, &(Error){0}))
            return false;
        request->is_read_only = true;
    }
    if (!work_choose(invocation->store, invocation->arena, &work, error))
        return false;
    request->person = work.person;
    request->task = work.task;
    if (work.task && request->is_read_only)
        return error_set(error, "%s is a pack and cannot be written to; work in a copy of it",
                         store_path(invocation->store));
    return work.task || work.is_unblinded || keep_blind(invocation, request, error);
}

/* Disputes that are all settled can still be looked back over, given a terminal. */
static bool check_disputes(Invocation *invocation, const WorkbenchRequest *request, bool *has_any,
                           Error *error) {
    Arena *arena = invocation->arena;
    WorkDisputes disputes;
    const WorkRequest work = {.person = string_or(request->person, "adjudicator"),
                              .task = request->task,
                              .adjudicates = true,
                              .raters = request->raters};
    if (!work_count_disputes(invocation->store, &work, &disputes, error))
        return false;
    *has_any = disputes.disputed > (app_has_terminal() ? 0 : disputes.settled);
    if (!*has_any)
        console_print("Nothing to settle in %s: %s agreed, %s settled or skipped%s. The outcome is the "
                      "rater " RATER_ADJUDICATED ".",
                      request->task, string_count(arena, disputes.agreed),
                      string_count(arena, disputes.settled),
                      disputes.single ? arena_printf(arena, ", %s with a single answer",
                                                     string_count(arena, disputes.single))
                                      : "");
    return true;
}

static bool run_open(Invocation *invocation, Error *error) {
    const Selection selection = invocation_selection(invocation);
    WorkbenchRequest request = {.person = invocation_flag(invocation, "as", NULL),
                                .task = invocation_flag(invocation, "task", NULL),
                                .sort = invocation_flag(invocation, "sort", NULL),
                                .where = selection.where,
                                .ref = selection.ref,
                                .view = invocation_flag(invocation, "view", NULL),
                                .compare = invocation_flag(invocation, "compare", NULL)};
    request.resumes = !request.where && !request.sort && !request.view && !request.compare;
    const StringList scorers = invocation_values(invocation, "scorer");
    for (size_t i = 0; i < scorers.count; i++)
        LIST_PUSH(invocation->arena, &request.scorers, (ScorerSpec){.name = scorers.items[i]});
    if (!choose_work(invocation, &request, error) || !read_scorer_options(invocation, &request, error))
        return false;
    if (request.task && request.sort)
        return error_usage(error,
                           "--sort orders the list, and a task has an order of its own; leave one out");
    if (request.task && request.view)
        return error_usage(error, "--view opens the list, and a task is blind to it; leave one out");
    if (request.task && request.compare)
        return error_usage(error,
                           "a pack is blind to other answers, so it has no comparison; leave --compare out");
    bool has_work = true;
    if (request.adjudicates && !check_disputes(invocation, &request, &has_work, error))
        return false;
    if (!has_work)
        return true;
    if (!app_has_terminal())
        return refuse_without_terminal(invocation->operands.items[0], error);
    return (!request.is_unblinded || record_unblinding(invocation, &request, error)) &&
           open_screens(invocation, request, error);
}

/* A folder such as "." goes by its real name. */
static const char *name_study(Arena *arena, const char *path) {
    const bool is_folder = file_is_folder(path);
    const char *name = is_folder ? path_name(arena, path) : path_stem(arena, path);
    if (is_folder && name[0] == '.') {
        char *real_path = realpath(path, NULL);
        name = path_name(arena, arena_string(arena, string_or(real_path, "")));
        free(real_path);
    }
    const bool is_usable = *name && *name != '/' && *name != '-';
    return arena_printf(arena, "%s.assay", is_usable ? name : "study");
}

static bool run_file(Invocation *invocation, Error *error) {
    Arena *arena = invocation->arena;
    const StringList paths = invocation->operands;
    if (paths.count == 1 && store_is_study(paths.items[0])) {
        for (size_t i = 0; i < invocation->flags.count; i++)
            if (!string_equal(invocation->flags.items[i].key, "as"))
                return error_usage(error, "--%s is for importing, and %s is a study already",
                                   invocation->flags.items[i].key, paths.items[0]);
        return run_open(invocation, error);
    }
    StringList operands = {0};
    if (!store_is_study(paths.items[0]))
        LIST_PUSH(arena, &operands, name_study(arena, paths.items[0]));
    const bool is_lone_folder =
        paths.count == 1 && file_is_folder(paths.items[0]) && !invocation->flags.count;
    const StringList versions =
        is_lone_folder ? import_list_versions(arena, paths.items[0]) : (StringList){0};
    const StringList *files = versions.count ? &versions : &paths;
    if (versions.count)
        console_note("The files answer the same inputs, so each is a set of its own: %s",
                     strings_join(arena, &versions, ", "));
    for (size_t i = 0; i < files->count; i++)
        LIST_PUSH(arena, &operands, files->items[i]);
    invocation->operands = operands;
    if (!command_import.run(invocation, error))
        return false;
    if (invocation_has(invocation, "dry-run"))
        return true;
    const char *study = invocation->operands.items[0];
    WorkbenchRequest request = {.greeting = arena_printf(arena, "Your work is kept in %s", study)};
    if (app_has_terminal())
        return keep_blind(invocation, &request, error) && open_screens(invocation, request, error);
    console_print("On a terminal, `assay open %s` browses it.", study);
    return true;
}

static void details(Buffer *text) {
    buffer_add_string(
        text, "Without --as you work under your login name. A study that you may not write to is opened\n"
              "read-only. On any screen, ? lists the keys. A pack opens on its person's work, and\n"
              "so does a study for someone whom a plan names; --unblind gives them the list.\n\n"
              "Without --where, --sort or --view, the study opens where you left it.\n\n"
              "--adjudicate steps through the disagreements among people, or among the raters that --rater\n"
              "names, and saves the outcome as the rater " RATER_ADJUDICATED ".\n\n"
              "With --scorer, --option takes that scorer's options (see `assay help score`), and with\n"
              "--compare those of `assay report STUDY compare`.\n");
}

static OptionGroups list_options(Arena *arena) {
    OptionGroups groups = {0};
    LIST_PUSH(arena, &groups, (OptionGroup){.table = task_screen_options});
    return groups;
}

const Command command_open = {
    .name = "open",
    .operands = "STUDY",
    .least_operands = 1,
    .most_operands = 1,
    .flags = "as task verify adjudicate unblind rater where view compare ref sort scorer option",
    .summary = "browse a study, or work on a task",
    .details = details,
    .options = list_options,
    .run = run_open,
};

const Command command_file = {
    .name = "FILE",
    .operands = "FILE|DIR...",
    .least_operands = 1,
    .most_operands = ANY_NUMBER,
    .flags = IMPORT_FLAGS,
    .run = run_file,
};
