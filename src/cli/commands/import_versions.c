/* Tells a directory of versions from a directory of one data set's parts, by trying its files. */
#include "assay/base/files.h"
#include "assay/base/strings.h"
#include "assay/reports/systems.h"
#include "assay/study/exchange/import.h"
#include "import.h"

#include <sys/stat.h>
#include <unistd.h>

/* The trial reads everything once more, so it is for what takes a moment. */
enum { MOST_FILES = 12, MOST_BYTES = 20 << 20 };

/* Those that could hold results, which leaves out a README or a script. */
static StringList list_results(Arena *arena, const char *folder) {
    static const char *const endings[] = {".jsonl", ".json",    ".csv",  ".tsv",
                                          ".xlsx",  ".parquet", ".eval", ".gz"};
    StringList paths = {0}, results = {0};
    int64_t total_bytes = 0;
    (void)folder_list(arena, folder, &paths, &(Error){0});
    for (size_t i = 0; i < paths.count; i++)
        for (size_t k = 0; k < COUNT_OF(endings); k++) {
            struct stat status;
            if (!string_ends(paths.items[i], endings[k]) || stat(paths.items[i], &status) != 0 ||
                !S_ISREG(status.st_mode))
                continue;
            total_bytes += status.st_size;
            LIST_PUSH(arena, &results, paths.items[i]);
        }
    return results.count <= MOST_FILES && total_bytes <= MOST_BYTES ? results : (StringList){0};
}

static bool pairs_by_set(Store *store, Arena *arena, StringList paths) {
    Error ignored;
    ImportSummary summary;
    IntList rows;
    Systems systems = {store, arena, .rows = &rows};
    if (!import_files(store, arena, &(ImportRequest){.paths = paths}, NULL, &summary, &ignored) ||
        !selection_rows(store, arena, &(Selection){0}, &rows, &ignored) ||
        !systems_read_inputs(&systems, &ignored) || !systems_read_field(&systems, "set", &ignored))
        return false;
    /* A data set's parts may share a few inputs, where one part ends and the next begins. */
    const PairedSystems paired = systems_pair(&systems, arena, NULL, 0, 1);
    return (int64_t)paired.pairs.count > MIN(paired.lone_counts[0], paired.lone_counts[1]);
}

StringList import_list_versions(Arena *arena, const char *folder) {
    const StringList paths = list_results(arena, folder);
    Invocation trial = {.arena = arena};
    LIST_PUSH(arena, &trial.operands, "");
    if (paths.count < 2 || !import_open_study(&trial, true, &(Error){0}))
        return (StringList){0};
    Arena scratch = {0};
    const char *study = arena_string(arena, store_path(trial.store));
    const bool are_versions = pairs_by_set(trial.store, &scratch, paths);
    arena_free(&scratch);
    store_close(trial.store);
    (void)unlink(study);
    return are_versions ? paths : (StringList){0};
}
