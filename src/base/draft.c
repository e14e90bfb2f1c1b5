/* Replaces a file in one step. */
#include "assay/base/draft.h"

#include "assay/base/files.h"
#include "assay/base/hash.h"
#include "assay/base/strings.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

bool draft_open(Arena *arena, const char *target, DraftKind kind, mode_t mode, Draft *draft) {
    struct stat old;
    const bool inherits = kind == DRAFT_DOCUMENT && stat(target, &old) == 0;
    *draft = (Draft){.kind = kind, .descriptor = -1};
    if (inherits && access(target, W_OK) != 0)
        return false;
    char *resolved = inherits ? realpath(target, NULL) : NULL;
    draft->target = arena_string(arena, string_or(resolved, target));
    free(resolved);
    draft->path =
        arena_printf(arena, "%s/.assay-%s", path_folder(arena, draft->target), uid_text(uid_random()).text);
    mode = inherits ? old.st_mode & ACCESSPERMS : mode;
    draft->descriptor = open(draft->path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    /* This undoes the umask. A file system without permissions refuses it, and loses nothing by that. */
    if (draft->descriptor >= 0 && inherits)
        (void)fchmod(draft->descriptor, mode);
    return draft->descriptor >= 0;
}

bool draft_close(const Draft *draft, bool keep) {
    keep = keep && (draft->kind == DRAFT_CACHED || fsync(draft->descriptor) == 0);
    int cause = errno;
    const bool is_closed = close(draft->descriptor) == 0;
    if (keep && is_closed && rename(draft->path, draft->target) == 0)
        return true;
    cause = keep ? errno : cause;
    (void)unlink(draft->path);
    errno = cause;
    return false;
}

bool draft_write(const char *target, DraftKind kind, mode_t mode, const char *text) {
    Arena arena = {0};
    Draft draft;
    const bool ok = draft_open(&arena, target, kind, mode, &draft) &&
                    draft_close(&draft, file_write_all(draft.descriptor, text, strlen(text)));
    const int cause = errno;
    arena_free(&arena);
    errno = cause;
    return ok;
}
