/* Finds the command, runs it, and turns its outcome into a message and an exit status. */
#include "assay/base/files.h"
#include "assay/base/strings.h"
#include "assay/base/version.h"
#include "assay/cli/console.h"
#include "assay/net/llm_tally.h"
#include "assay/reports/systems.h"
#include "assay/store/file/safety.h"
#include "assay/study/jobs/background.h"
#include "assay/study/present/views.h"
#include "ending.h"
#include "flags.h"
#include "slips.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { EXIT_OK, EXIT_FAILED, EXIT_USAGE, EXIT_GATE };

static bool asks_for_help(const StringList *arguments) {
    for (size_t i = 0; i < arguments->count && !string_equal(arguments->items[i], "--"); i++)
        if (string_equal(arguments->items[i], "--help") || string_equal(arguments->items[i], "-h"))
            return true;
    return false;
}

/* What is given on the command line holds over the view's. */
static void expand_comparison(Invocation *invocation, SavedView *view) {
    Arena *arena = invocation->arena;
    if (invocation_has(invocation, "by"))
        return;
    LIST_PUSH(arena, &invocation->flags, (Option){"by", view->field});
    if (view->rater && !invocation_has(invocation, "rater"))
        LIST_PUSH(arena, &invocation->flags, (Option){"rater", view->rater});
    LIST_PUSH(arena, &view->options, (Option){OPTION_BASELINE, view->baseline});
    LIST_PUSH(arena, &view->options, (Option){OPTION_OTHER, view->other});
    for (size_t i = 0; i < invocation->options.count; i++)
        LIST_PUSH(arena, &view->options, invocation->options.items[i]);
    invocation->options = view->options;
}

/* --view stands for the flags that it was saved from. `open` reads it itself, once it knows that the person
 * may see the list. */
static bool expand_view(Invocation *invocation, Error *error) {
    const char *name = invocation_flag(invocation, "view", NULL);
    if (!name || invocation->command == command_find("open"))
        return true;
    SavedView view;
    if (!invocation_open(invocation, STORE_READ, error) ||
        !views_find(invocation->store, invocation->arena, name, &view, error))
        return false;
    store_close(invocation->store);
    invocation->store = NULL;
    const Option flags[] = {{"where", view.where}, {"sort", view.order}, {"ref", view.ref}};
    for (size_t i = 0; i < COUNT_OF(flags); i++)
        if (flags[i].value &&
            (string_equal(flags[i].key, "where") || !invocation_has(invocation, flags[i].key)))
            LIST_PUSH(invocation->arena, &invocation->flags, flags[i]);
    if (view.field && invocation->command == command_find("report") &&
        string_equal(invocation->operands.items[1], REPORT_COMPARE))
        expand_comparison(invocation, &view);
    return true;
}

static bool dispatch(Invocation *invocation, StringList arguments, Error *error) {
    const char *first = arguments.count ? arguments.items[0] : "help";
    if (string_equal(first, "--version")) {
        console_print("assay " ASSAY_VERSION);
        return true;
    }
    const Command *command = command_find(first);
    if (asks_for_help(&arguments)) {
        invocation->command = command_find("help");
        invocation->operands = (StringList){.items = arguments.items, .count = command != NULL};
        return invocation->command->run(invocation, error);
    }
    if (command && arguments.count)
        arguments = (StringList){.items = arguments.items + 1, .count = arguments.count - 1};
    else if (!command && (file_exists(first) || first[0] == '-'))
        command = command_find("FILE");
    if (!command)
        return slips_refuse_command(invocation->arena, first, error);
    invocation->command = command;
    if (!flags_parse(invocation, &arguments, error) || !expand_view(invocation, error))
        return false;
    if (invocation_has(invocation, "dry-run"))
        llm_begin_dry_run();
    return command->run(invocation, error);
}

/* It is a dry run's result, and otherwise a remark. */
static void print_tally(Arena *arena) {
    const StringList lines = llm_tally_describe(arena);
    for (size_t i = 0; i < lines.count; i++)
        (llm_is_dry_run() ? console_print : console_note)("%s", lines.items[i]);
}

/* The study would be given the number of a closed stream, and what is printed would overwrite it. Each is
 * opened the wrong way round, so that using it still fails. */
static bool occupy_closed_streams(void) {
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        if (fcntl(stream, F_GETFD) < 0 &&
            open("/dev/null", stream == STDIN_FILENO ? O_WRONLY : O_RDONLY) != stream)
            return false;
    return true;
}

int main(int argc, const char **argv) {
    if (!occupy_closed_streams())
        return EXIT_FAILED;
    /* A write past a limit on file size must fail as a full disk does, with a message. */
    (void)signal(SIGXFSZ, SIG_IGN);
    ending_arm();
    Arena arena = {0};
    Error error = {0};
    const bool is_background = argc > 1 && string_equal(argv[1], BACKGROUND_FLAG);
    const size_t skipped = is_background ? 2 : 1;
    const StringList arguments = {.items = argv + skipped, .count = (size_t)argc - skipped};
    Invocation invocation = {.arena = &arena,
                             .progress = is_background ? background_enter(&error) : console_progress()};
    bool ok = invocation.progress && dispatch(&invocation, arguments, &error);
    Error moved;
    const bool had_study = invocation.store != NULL, is_in_place = store_finish(invocation.store, &moved);
    if (!is_in_place && (ok || error.kind == ERROR_INTERRUPTED))
        ok = error_set(&error, "%s", moved.message);
    else if (!is_in_place && !strstr(error.message, moved.message))
        console_note("assay: %s", moved.message);
    if (!ok && !had_study)
        slips_explain(&invocation, &error);
    console_clear();
    print_tally(&arena);
    if ((fflush(stdout) != 0 || ferror(stdout)) && ok)
        ok = error_set(&error, "cannot write the output: %s", strerror(errno));
    if (is_background)
        background_reply(ok ? NULL : &error);
    if (!ok)
        console_note("assay: %s", error.message);
    if (!ok && error.kind == ERROR_USAGE) {
        const bool is_named = invocation.command && invocation.command->summary;
        console_note("See `assay help%s%s`.", is_named ? " " : "", is_named ? invocation.command->name : "");
    }
    arena_free(&arena);
    ending_disarm();
    if (ok && invocation.has_failed_gate)
        return EXIT_GATE;
    return ok ? EXIT_OK : error.kind == ERROR_USAGE ? EXIT_USAGE : EXIT_FAILED;
}
