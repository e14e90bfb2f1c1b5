/* Writes and reads cached examples: the bytes, and then their hash, which tells a file that was cut short. */
#include "example_cache.h"

#include "assay/base/files.h"
#include "assay/base/version.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

const char *example_cache_path(Arena *arena, const Scorer *scorer, Uid key) {
    const char *folder = path_user_folder(arena, USER_CACHE);
    /* An example is laid out as the program has it in memory, which another release may not. */
    const Uid maker = uid_add_string(scorer->run, ASSAY_VERSION);
    return folder ? arena_printf(arena, "%s/examples/%s-%s/%s", folder, scorer->type->name,
                                 uid_text(maker).text, uid_text(key).text)
                  : NULL;
}

const void *example_cache_read(Arena *arena, const char *path) {
    Buffer bytes = {0};
    const void *example = NULL;
    if (file_read(path, &bytes, &(Error){0}) && bytes.size > sizeof(Uid)) {
        const size_t size = bytes.size - sizeof(Uid);
        const Uid hash = uid_add((Uid){0}, bytes.data, size);
        if (memcmp(hash.bytes, bytes.data + size, sizeof hash.bytes) == 0)
            example = memcpy(arena_alloc(arena, 1, size), bytes.data, size);
    }
    buffer_free(&bytes);
    return example;
}

bool example_cache_write(const char *path, const void *example, size_t size, Error *error) {
    Arena arena = {0};
    const bool has_folder = folder_create(path_folder(&arena, path), error);
    arena_free(&arena);
    if (!has_folder)
        return false;
    const Uid hash = uid_add((Uid){0}, example, size);
    const int file = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    const bool ok = (file >= 0 && file_write_all(file, example, size) &&
                     file_write_all(file, hash.bytes, sizeof hash.bytes)) ||
                    error_set(error, "cannot write %s: %s", path, strerror(errno));
    if (file >= 0)
        close(file);
    return ok;
}
