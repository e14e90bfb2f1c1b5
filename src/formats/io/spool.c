/* Temporary files, which the system removes however the program ends. */
#include "spool.h"

#include "assay/base/files.h"
#include "assay/base/strings.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

typedef struct {
    void *data;
    size_t size;
} Mapping;

static const char *temporary_folder(void) {
    const char *folder = getenv("TMPDIR");
    return string_empty(folder) ? "/tmp" : folder;
}

static bool refuse(Error *error) {
    return error_set(error, "cannot keep it in %s: %s; set TMPDIR to a directory with room",
                     temporary_folder(), strerror(errno));
}

bool spool_open(Spool *spool, Error *error) {
    Buffer path = {0};
    buffer_printf(&path, "%s/assay-XXXXXX", temporary_folder());
    *spool = (Spool){.descriptor = mkostemp(path.data, O_CLOEXEC)};
    const bool ok = spool->descriptor >= 0 || refuse(error);
    if (ok)
        (void)unlink(path.data);
    buffer_free(&path);
    return ok;
}

bool spool_add(Spool *spool, const void *data, size_t size, Error *error) {
    spool->size_byte += (int64_t)size;
    return file_write_all(spool->descriptor, data, size) || refuse(error);
}

static void unmap(void *mapping) {
    (void)munmap(((Mapping *)mapping)->data, ((Mapping *)mapping)->size);
}

const char *spool_finish(Arena *arena, Spool *spool, Error *error) {
    const char *data = "";
    if (spool->size_byte > 0) {
        Mapping *mapping = ARENA_NEW(arena, Mapping, 1);
        mapping->size = (size_t)spool->size_byte;
        mapping->data = mmap(NULL, mapping->size, PROT_READ, MAP_PRIVATE, spool->descriptor, 0);
        data = mapping->data == MAP_FAILED ? NULL : mapping->data;
        if (data)
            arena_defer(arena, unmap, mapping);
        else
            error_set(error, "there is no memory for its rows; allow more (see ulimit -v)");
    }
    spool_close(spool);
    return data;
}

void spool_close(Spool *spool) {
    if (spool->descriptor >= 0)
        (void)close(spool->descriptor);
    spool->descriptor = -1;
}

bool spool_check_size(const Source *source, int64_t unpacked_byte, Error *error) {
    return unpacked_byte <= MAX(UNPACKED_FREE_BYTE, UNPACKED_RATIO_LIMIT * source->size_byte) ||
           error_set(error,
                     "it unpacks to more than the limit of %d MB and %d times its size; if that is meant, "
                     "convert it to JSON first",
                     UNPACKED_FREE_BYTE >> 20, UNPACKED_RATIO_LIMIT);
}
