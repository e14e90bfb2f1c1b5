/* `assay demo`: the compiled-in samples in a study of their own, with a tour. */
#include "assay/base/files.h"
#include "assay/base/strings.h"
#include "assay/cli/command.h"
#include "assay/cli/console.h"
#include "assay/screens/workbench.h"
#include "assay/study/exchange/import.h"
#include "assay/study/plan/plan.h"
#include "assay/study/present/report.h"
#include "assay/study/runs/score.h"
#include "show.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define STUDY_NAME "sample.assay"
#define SCORER "lexical"

enum { PLANNED_ITEMS = 4, PLANNED_WORDS = 3 };

/* Each step adds nothing the second time, so the user's grades from an earlier visit stay. */
static bool fill_study(Store *store, Arena *arena, const Progress *progress, Error *error) {
    const ImportRequest import = {.paths = strings_split(arena, "sample-data", ' '), .from_assets = true};
    const PlanRequest draw = {.task = "align",
                              .selection.where = "lang:en spans:gold>0",
                              .sample = PLANNED_ITEMS,
                              .parts_per_item = PLANNED_WORDS,
                              .judged = strings_split(arena, SCORER, ' ')};
    ImportSummary imported;
    ScoreSummary scored;
    IntList rows;
    Plan plan;
    return import_files(store, arena, &import, progress, &imported, error) &&
           selection_rows(store, arena, &(Selection){0}, &rows, error) &&
           score_rows(store, arena, &(ScoreRequest){.scorer.name = SCORER, .jobs = 1}, &rows, progress,
                      &scored, error) &&
           plan_load(store, arena, draw.task, PLAN_SETTINGS, &plan, error) &&
           (plan.exists || plan_draw(store, arena, &draw, progress, &plan, error));
}

static bool open_in(Invocation *invocation, const char *folder, Error *error) {
    Arena *arena = invocation->arena;
    store_close(invocation->store);
    invocation->store = store_open(arena_printf(arena, "%s/" STUDY_NAME, folder), STORE_CREATE, error);
    return invocation->store && fill_study(invocation->store, arena, invocation->progress, error);
}

static void remove_folder(void *folder) {
    Arena arena = {0};
    StringList paths = {0};
    Error ignored;
    (void)folder_list(&arena, folder, &paths, &ignored);
    for (size_t i = 0; i < paths.count; i++)
        (void)unlink(paths.items[i]);
    (void)rmdir(folder);
    arena_free(&arena);
}

/* The study goes when the command ends. */
static bool open_temporary(Invocation *invocation, Error *error) {
    const char *parent = getenv("TMPDIR");
    char *folder = arena_printf(invocation->arena, "%s/assay-XXXXXX", string_empty(parent) ? "/tmp" : parent);
    if (!mkdtemp(folder))
        return error_set(error, "cannot create %s: %s; set TMPDIR to a directory with room", folder,
                         strerror(errno));
    arena_defer(invocation->arena, remove_folder, folder);
    return open_in(invocation, folder, error);
}

static bool print_demo(Invocation *invocation, Error *error) {
    Arena *arena = invocation->arena;
    Store *store = invocation->store;
    IntList rows;
    Table table;
    if (!selection_rows(store, arena, &(Selection){0}, &rows, error) ||
        !report_build(store, arena, &(Selection){0}, &(ReportRequest){.name = "spans", .seed = 1}, &table,
                      error))
        return false;
    console_print("The first of %s, all of them model-written and model-labelled:\n",
                  string_counted(arena, (int64_t)rows.count, "sample"));
    if (!show_item(store, rows.items[0], RATER_GOLD, error))
        return false;
    Buffer text = {0};
    table_format_of_path(NULL)->write(&text, &table, console_width_col());
    (void)printf("\n%s\n", buffer_finish(&text, arena));
    console_print("On a terminal, `assay demo` is a guided tour.");
    return true;
}

static bool run(Invocation *invocation, Error *error) {
    if (!app_has_terminal())
        return open_temporary(invocation, error) && print_demo(invocation, error);
    const char *folder = path_user_folder(invocation->arena, USER_DATA);
    WorkbenchRequest request = {.with_tour = true};
    if (!folder || !folder_create(folder, error) || !open_in(invocation, folder, error)) {
        request.greeting = arena_printf(invocation->arena, "This visit will not be kept: %s",
                                        folder ? error->message : "HOME is not set");
        if (!open_temporary(invocation, error))
            return false;
    }
    console_clear();
    return workbench_run(invocation->store, &request, error);
}

static void details(Buffer *text) {
    buffer_add_string(text,
                      "The samples are model-written and model-labelled. They and your answers are kept in\n"
                      "~/.local/share/assay/" STUDY_NAME "; remove that file to start again.\n"
                      "Without a terminal, this prints an item and a report.\n");
}

const Command command_demo = {
    .name = "demo",
    .operands = "",
    .flags = "",
    .summary = "take a guided tour of the sample data",
    .details = details,
    .run = run,
};
