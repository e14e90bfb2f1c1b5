/* Frees files in the store that huggingface_hub shares among models. A model's blob is then a link to
 * CACHE/blobs/XX/HASH, and HASH.refs beside it lists such links, a line each, from CACHE. */
#include "hub_cache.h"

#include "assay/base/files.h"
#include "assay/base/strings.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

static const char *resolve(Arena *arena, const char *path) {
    char *real = realpath(path, NULL);
    const char *copy = arena_string(arena, real);
    free(real);
    return copy;
}

/* NULL if the file cannot be read. */
static const char *read_text(Arena *arena, const char *path) {
    Buffer contents = {0};
    const bool ok = file_read(path, &contents, &(Error){0});
    const char *text = buffer_finish(&contents, arena);
    return ok ? text : NULL;
}

StringList hub_list_shared(Arena *arena, const Repository *repository, const StringList *blobs) {
    const char *store =
        resolve(arena, arena_printf(arena, "%s/blobs", path_folder(arena, repository->folder)));
    StringList shared = {0};
    if (!store ||
        !string_equal(read_text(arena, arena_printf(arena, "%s/.huggingface-shared-blobs", store)), "1\n"))
        return shared;
    for (size_t i = 0; i < blobs->count; i++) {
        const char *target =
            resolve(arena, arena_printf(arena, "%s/blobs/%s", repository->folder, blobs->items[i]));
        const char *hash = target ? path_name(arena, target) : NULL;
        if (hub_is_hash(hash, SHA256_DIGITS) &&
            string_equal(target, arena_printf(arena, "%s/%.2s/%s", store, hash, hash)))
            strings_add_unique(arena, &shared, target);
    }
    return shared;
}

/* Whatever cannot be read may be a use. */
static bool is_used(Arena *arena, const char *cache, const char *path) {
    const char *manifest = read_text(arena, arena_printf(arena, "%s.refs", path));
    const StringList links = strings_split(arena, string_or(manifest, ""), '\n');
    for (size_t i = 0; i < links.count; i++) {
        const char *link = arena_printf(arena, "%s/%s", cache, links.items[i]);
        if (access(link, F_OK) == 0 ? file_is_same(link, path) : errno != ENOENT)
            return true;
    }
    return !manifest;
}

bool hub_free_shared(Arena *arena, const Repository *repository, const char *path, Error *error) {
    const int lock =
        open(arena_printf(arena, "%s.lock", path), O_WRONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666);
    const bool ok =
        (lock >= 0 && flock(lock, LOCK_EX) == 0 &&
         (is_used(arena, path_folder(arena, repository->folder), path) ||
          (unlink(path) == 0 && unlink(arena_printf(arena, "%s.refs", path)) == 0))) ||
        error_set(error, "the model is removed, but not its shared file %s: %s", path, strerror(errno));
    if (lock >= 0)
        close(lock);
    return ok;
}
