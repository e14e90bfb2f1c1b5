/* `assay import`. */
#include "assay/study/exchange/import.h"

#include "assay/base/files.h"
#include "assay/base/strings.h"
#include "assay/cli/command.h"
#include "assay/cli/console.h"
#include "assay/formats/format.h"
#include "import.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void details(Buffer *text) {
    buffer_add_string(text, "Formats, detected from each file's content:\n");
    for (const Format *const *format = format_table; *format; format++)
        if ((*format)->read)
            buffer_printf(text, "  %-15s %s\n", (*format)->name, (*format)->summary);
    buffer_add_string(text, "\nA FILE may be gzipped, and - is standard input. See `assay help formats`.\n");
}

static OptionGroups list_options(Arena *arena) {
    OptionGroups groups = {0};
    LIST_PUSH(arena, &groups,
              (OptionGroup){.table = options_join(arena, import_options, format_file_options)});
    return groups;
}

static void remove_folder(void *folder) {
    (void)rmdir(folder);
}

bool import_open_study(Invocation *invocation, bool dry_run, Error *error) {
    if (!dry_run || file_exists(invocation->operands.items[0]))
        return invocation_open(invocation, STORE_CREATE, error);
    const char *parent = getenv("TMPDIR");
    char *folder = arena_printf(invocation->arena, "%s/assay-XXXXXX", string_empty(parent) ? "/tmp" : parent);
    if (!mkdtemp(folder))
        return error_set(error, "cannot create %s: %s; set TMPDIR to a directory with room", folder,
                         strerror(errno));
    arena_defer(invocation->arena, remove_folder, folder);
    invocation->store =
        store_open(arena_printf(invocation->arena, "%s/trial.assay", folder), STORE_CREATE, error);
    return invocation->store != NULL;
}

static void print_understanding(Arena *arena, const ImportSummary *summary) {
    for (size_t i = 0; i < summary->files.count; i++) {
        const ImportedFile *file = &summary->files.items[i];
        console_print("%s: %s, %s, %s%s", file->name, file->format, string_or(file->encoding, "binary"),
                      string_counted(arena, file->rows, "row"),
                      file->first_row.count ? "; the first is read as" : "");
        for (size_t j = 0; j < file->first_row.count; j++)
            console_print("  %s", file->first_row.items[j]);
        if (file->columns.count)
            console_print("Columns (--map FIELD=COLUMN changes one):");
        for (size_t j = 0; j < file->columns.count; j++)
            console_print("  %s", file->columns.items[j]);
    }
}

static bool run(Invocation *invocation, Error *error) {
    ImportRequest request = {
        .paths = {.items = invocation->operands.items + 1, .count = invocation->operands.count - 1},
        .format = invocation_flag(invocation, "format", NULL),
        .set = invocation_flag(invocation, "set", NULL),
        .rater = invocation_flag(invocation, "as", NULL),
        .kind = invocation_flag(invocation, "kind", NULL),
        .lang = invocation_flag(invocation, "lang", NULL),
        .options = invocation->options,
        .skip_bad = invocation_has(invocation, "skip-bad"),
        .replace = invocation_has(invocation, "replace"),
        .dry_run = invocation_has(invocation, "dry-run"),
    };
    ImportSummary summary;
    interrupt_catch();
    if (!invocation_pairs(invocation, "meta", &request.meta, error) ||
        !invocation_pairs(invocation, "map", &request.map, error) ||
        !import_open_study(invocation, request.dry_run, error))
        return false;
    static const char *const paths[] = {"rows", "join"};
    for (size_t i = 0; i < COUNT_OF(paths); i++)
        if (invocation_has(invocation, paths[i]))
            LIST_PUSH(invocation->arena, &request.map,
                      (Option){paths[i], invocation_flag(invocation, paths[i], "")});
    if (!import_files(invocation->store, invocation->arena, &request, invocation->progress, &summary,
                      error)) {
        if (error->kind == ERROR_INTERRUPTED)
            error_format(error, ERROR_INTERRUPTED, "interrupted; nothing was imported");
        return false;
    }
    const char *outcome = import_describe(invocation->arena, &summary);
    if (request.dry_run) {
        print_understanding(invocation->arena, &summary);
        console_print("Nothing was written. Without --dry-run: %s", outcome);
    } else {
        console_print("%s: %s", invocation->operands.items[0], outcome);
        const StringList lines = import_describe_files(invocation->arena, &summary);
        for (size_t i = 0; i < lines.count; i++)
            console_print("%s", lines.items[i]);
    }
    return true;
}

const Command command_import = {
    .name = "import",
    .operands = "STUDY FILE|DIR...",
    .least_operands = 2,
    .most_operands = ANY_NUMBER,
    .flags = IMPORT_FLAGS,
    .summary = "add files to a study, creating it if need be",
    .details = details,
    .options = list_options,
    .run = run,
};
