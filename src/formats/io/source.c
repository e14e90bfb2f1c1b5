/* Files, pipes and memory as bytes that can be read again and again. */
#include "assay/formats/io/source.h"

#include "assay/base/files.h"
#include "assay/base/strings.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool refuse_reading(const char *name, Error *error) {
    return error_set(error, "cannot read %s: %s", name,
                     errno == ENOENT ? "there is no such file or directory" : strerror(errno));
}

static bool refuse_spooling(const Source *source, const char *folder, Error *error) {
    return error_set(error, "cannot keep %s in %s: %s; set TMPDIR to a directory with room", source->name,
                     folder, strerror(errno));
}

static void close_spool(void *source) {
    (void)close(((Source *)source)->spool);
}

static bool spool(Arena *arena, int from, Source *source, const Progress *progress, Error *error) {
    const char *folder = getenv("TMPDIR");
    folder = string_empty(folder) ? "/tmp" : folder;
    char *path = arena_printf(arena, "%s/assay-XXXXXX", folder);
    source->spool = mkostemp(path, O_CLOEXEC);
    if (source->spool < 0)
        return refuse_spooling(source, folder, error);
    (void)unlink(path);
    arena_defer(arena, close_spool, source);
    char chunk[64 * 1024];
    while (progress_advance(progress, "Receiving", source->size_byte, 0, error)) {
        const ssize_t size = read(from, chunk, sizeof chunk);
        if (size == 0)
            return progress_advance(progress, "Receiving", source->size_byte, 0, error);
        if (size < 0 && errno != EINTR)
            return refuse_reading(source->name, error);
        if (size > 0 && !file_write_all(source->spool, chunk, (size_t)size))
            return refuse_spooling(source, folder, error);
        source->size_byte += MAX(size, 0);
    }
    return false;
}

const Source *source_of_path(Arena *arena, const char *path, const Progress *progress, Error *error) {
    Source *source = ARENA_NEW(arena, Source, 1);
    source->packing = ARENA_NEW(arena, Compression, 1);
    if (string_equal(path, "-") || string_equal(path, "/dev/stdin")) {
        source->name = "standard input";
        return spool(arena, STDIN_FILENO, source, progress, error) ? source : NULL;
    }
    source->name = arena_string(arena, path);
    struct stat status;
    if (stat(path, &status) == 0 && S_ISREG(status.st_mode)) {
        source->path = source->name;
        source->size_byte = status.st_size;
        return source;
    }
    const int from = open(path, O_RDONLY | O_CLOEXEC);
    if (from < 0) {
        refuse_reading(path, error);
        return NULL;
    }
    const bool ok = spool(arena, from, source, progress, error);
    (void)close(from);
    return ok ? source : NULL;
}

const Source *source_of_memory(Arena *arena, const char *name, const char *data, size_t size) {
    Source *source = ARENA_NEW(arena, Source, 1);
    *source = (Source){.name = name, .path = name, .data = data, .size_byte = (int64_t)size};
    source->packing = ARENA_NEW(arena, Compression, 1);
    return source;
}

bool source_open(const Source *source, SourceCursor *cursor, Error *error) {
    *cursor = (SourceCursor){.source = source, .descriptor = -1};
    if (source->data)
        return true;
    cursor->descriptor =
        source->path ? open(source->path, O_RDONLY | O_CLOEXEC) : fcntl(source->spool, F_DUPFD_CLOEXEC, 0);
    return cursor->descriptor >= 0 || refuse_reading(source->name, error);
}

bool source_read(SourceCursor *cursor, char *data, size_t *size, Error *error) {
    const Source *source = cursor->source;
    if (source->data) {
        const int64_t start_byte = MIN(cursor->offset_byte, source->size_byte);
        *size = MIN(*size, (size_t)(source->size_byte - start_byte));
        memcpy(data, source->data + start_byte, *size);
    } else {
        const ssize_t got = TEMP_FAILURE_RETRY(pread(cursor->descriptor, data, *size, cursor->offset_byte));
        if (got < 0)
            return refuse_reading(source->name, error);
        *size = (size_t)got;
    }
    cursor->offset_byte += (int64_t)*size;
    return true;
}

void source_close(SourceCursor *cursor) {
    if (cursor->descriptor >= 0)
        (void)close(cursor->descriptor);
    cursor->descriptor = -1;
}
