/* Arenas and temporary folders for unit tests. */
#include "support/unit.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>

int unit_make_arena(void **state) {
    *state = memory_new(1, sizeof(Arena));
    return 0;
}

int unit_free_arena(void **state) {
    arena_free(*state);
    free(*state);
    return 0;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk) {
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

static void remove_folder(void *folder) {
    nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

const char *unit_path(Arena *arena, const char *name) {
    const char *base = getenv("TMPDIR");
    char *folder = arena_printf(arena, "%s/assay-test-XXXXXX", base ? base : "/tmp");
    assert_non_null(mkdtemp(folder));
    arena_defer(arena, remove_folder, folder);
    return arena_printf(arena, "%s/%s", folder, name);
}
