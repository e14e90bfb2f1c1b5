/* Writes and reads cached files: the bytes, and then their hash, which tells a file that was cut short. */
#include "cache_file.h"

#include "assay/base/files.h"
#include "assay/base/hash.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

const void *cache_file_read(Arena *arena, const char *path) {
    Buffer bytes = {0};
    const void *contents = NULL;
    if (file_read(path, &bytes, &(Error){0}) && bytes.size > sizeof(Uid)) {
        const size_t size = bytes.size - sizeof(Uid);
        const Uid hash = uid_add((Uid){0}, bytes.data, size);
        if (memcmp(hash.bytes, bytes.data + size, sizeof hash.bytes) == 0)
            contents = memcpy(arena_alloc(arena, 1, size), bytes.data, size);
    }
    buffer_free(&bytes);
    return contents;
}

bool cache_file_write(const char *path, const void *contents, size_t size, Error *error) {
    Arena arena = {0};
    const bool has_folder = folder_create(path_folder(&arena, path), error);
    arena_free(&arena);
    if (!has_folder)
        return false;
    const Uid hash = uid_add((Uid){0}, contents, size);
    const int file = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    const bool ok = (file >= 0 && file_write_all(file, contents, size) &&
                     file_write_all(file, hash.bytes, sizeof hash.bytes)) ||
                    error_set(error, "cannot write %s: %s", path, strerror(errno));
    if (file >= 0)
        close(file);
    return ok;
}
