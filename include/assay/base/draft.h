/* A file that is written under a hidden name beside its place, and renamed when it is whole. */
#pragma once

#include "assay/base/memory.h"

#include <sys/types.h>

typedef enum {
    /* The user's own: a link to it stays a link, its permissions stay, a write-protected one is refused, and
     * it is on disk before it takes the name. */
    DRAFT_DOCUMENT,
    /* Part of a cache: it takes the place of whatever has the name, and a power cut may leave it empty. */
    DRAFT_CACHED
} DraftKind;

typedef struct {
    DraftKind kind;
    const char *path, *target;
    int descriptor;
} Draft;

/* `mode` is for a new file, less the umask. All three set errno on failure, and leave the target as it was.
 */
bool draft_open(Arena *arena, const char *target, DraftKind kind, mode_t mode, Draft *draft);
/* Closes the draft, and renames or removes it. True if it was renamed; without `keep`, errno stays. */
bool draft_close(const Draft *draft, bool keep);
/* Both at once, for a text that is at hand. */
bool draft_write(const char *target, DraftKind kind, mode_t mode, const char *text);
