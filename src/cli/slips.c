/* Recognises the usual slips in a command line, and says what was meant. */
#include "slips.h"

#include "assay/base/files.h"
#include "assay/base/strings.h"
#include "assay/study/present/report.h"
#include "cli/help/help_formats.h"

#include <glob.h>
#include <string.h>

static bool names_study(const char *path) {
    return string_ends(path, ".assay") || store_is_study(path);
}

static void explain_order(const Invocation *invocation, size_t place, Error *error) {
    const StringList *operands = &invocation->operands;
    StringList meant = {0};
    LIST_PUSH(invocation->arena, &meant, operands->items[place]);
    for (size_t i = 0; i < operands->count; i++)
        if (i != place)
            LIST_PUSH(invocation->arena, &meant, operands->items[i]);
    error_usage(error, "the study comes first: assay %s %s", invocation->command->name,
                strings_join(invocation->arena, &meant, " "));
}

/* The study beside the path whose name is most like the path's, or NULL. */
static const char *find_neighbour(Arena *arena, const char *path) {
    const char *slash = strrchr(path, '/');
    const char *folder = arena_copy(arena, path, slash ? (size_t)(slash - path) + 1 : 0);
    StringList stems = {0};
    glob_t found = {0};
    if (glob(arena_printf(arena, "%s*.assay", folder), 0, NULL, &found) == 0)
        for (size_t i = 0; i < found.gl_pathc; i++)
            LIST_PUSH(arena, &stems, path_stem(arena, arena_string(arena, found.gl_pathv[i])));
    globfree(&found);
    const char *nearest = strings_nearest(&stems, path_stem(arena, path));
    const char *study = nearest ? arena_printf(arena, "%s%s.assay", folder, nearest) : NULL;
    return study && store_is_study(study) ? study : NULL;
}

void slips_explain(const Invocation *invocation, Error *error) {
    const StringList *operands = &invocation->operands;
    if (!invocation->command || !string_starts(invocation->command->operands, "STUDY") ||
        operands->count == 0 || store_is_study(operands->items[0]))
        return;
    for (size_t i = 1; !names_study(operands->items[0]) && i < operands->count; i++)
        if (names_study(operands->items[i])) {
            explain_order(invocation, i, error);
            return;
        }
    const char *neighbour =
        invocation->lacks_study ? find_neighbour(invocation->arena, operands->items[0]) : NULL;
    if (neighbour)
        error_set(error, "there is no study at %s; did you mean %s?", operands->items[0], neighbour);
}

bool slips_refuse_command(Arena *arena, const char *name, Error *error) {
    if (strpbrk(name, "./"))
        return error_set(error, "cannot read %s: there is no such file or directory", name);
    if (string_equal(name, "adjudicate") || string_equal(name, "verify"))
        return error_usage(error, "%s is a flag of open: assay open STUDY --as NAME --%s%s", name, name,
                           string_equal(name, "verify") ? " RATER" : "");
    const ReportInfos reports = reports_list(arena);
    for (size_t i = 0; i < reports.count; i++)
        if (string_equal(reports.items[i].name, name))
            return error_usage(error, "%s is no command; for its report, run `assay report STUDY %s`", name,
                               name);
    const StringList known = help_commands(arena);
    return strings_unknown(error, ERROR_USAGE, "command or file", name, &known);
}
