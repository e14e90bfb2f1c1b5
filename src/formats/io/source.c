/* Files, pipes and memory as bytes that can be read again and again. */
#include "assay/formats/io/source.h"

#include "assay/base/strings.h"
#include "formats/io/containers/containers.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool refuse_reading(const char *name, Error *error) {
    return error_set(error, "cannot read %s: %s", name,
                     errno == ENOENT ? "there is no such file or directory" : strerror(errno));
}

static void close_spool(void *spool) {
    spool_close(spool);
}

static bool receive(Arena *arena, int from, Source *source, const Progress *progress, Error *error) {
    Spool *spool = ARENA_NEW(arena, Spool, 1);
    if (!spool_open(spool, error))
        return error_prefix(error, "%s", source->name);
    arena_defer(arena, close_spool, spool);
    source->spool = spool->descriptor;
    char chunk[64 * 1024];
    while (progress_advance(progress, "Receiving", source->size_byte, 0, error)) {
        const ssize_t size = read(from, chunk, sizeof chunk);
        if (size == 0)
            return progress_advance(progress, "Receiving", source->size_byte, 0, error);
        if (size < 0 && errno != EINTR)
            return refuse_reading(source->name, error);
        if (size > 0 && !spool_add(spool, chunk, (size_t)size, error))
            return error_prefix(error, "%s", source->name);
        source->size_byte = spool->size_byte;
    }
    return false;
}

static bool find_bytes(Arena *arena, const char *path, Source *source, const Progress *progress,
                       Error *error) {
    if (string_equal(path, "-") || string_equal(path, "/dev/stdin")) {
        source->name = "standard input";
        return receive(arena, STDIN_FILENO, source, progress, error);
    }
    source->name = arena_string(arena, path);
    struct stat status;
    if (stat(path, &status) == 0 && S_ISREG(status.st_mode)) {
        source->path = source->name;
        source->size_byte = status.st_size;
        return true;
    }
    const int from = open(path, O_RDONLY | O_CLOEXEC);
    if (from < 0)
        return refuse_reading(path, error);
    const bool ok = receive(arena, from, source, progress, error);
    (void)close(from);
    return ok;
}

/* A file that cannot be read is left for its reader to report. */
static const Container *find_container(const Source *source) {
    static const Container *const containers[] = {&container_inspect_log, &container_parquet};
    char head[CONTAINER_HEAD_SIZE];
    memset(head, '\n', sizeof head);
    SourceCursor cursor;
    Error ignored;
    const bool is_read = source_open(source, &cursor, &ignored) &&
                         source_read(&cursor, head, &(size_t){sizeof head}, &ignored);
    source_close(&cursor);
    for (size_t i = 0; is_read && i < COUNT_OF(containers); i++)
        if (containers[i]->detect(source, head))
            return containers[i];
    return NULL;
}

/* Done once, since a source is read several times. */
static bool unpack(Arena *arena, Source *source, const Progress *progress, Error *error) {
    const Container *container = find_container(source);
    if (!container)
        return true;
    Spool rows;
    if (spool_open(&rows, error) && container->unpack(source, progress, &rows, error))
        source->data = spool_finish(arena, &rows, error);
    spool_close(&rows);
    source->size_byte = rows.size_byte;
    source->container = container->name;
    if (source->data || error->kind == ERROR_INTERRUPTED)
        return source->data != NULL;
    return error_prefix(error, "cannot read %s", source->name);
}

const Source *source_of_path(Arena *arena, const char *path, const Progress *progress, Error *error) {
    Source *source = ARENA_NEW(arena, Source, 1);
    source->packing = ARENA_NEW(arena, Compression, 1);
    return find_bytes(arena, path, source, progress, error) && unpack(arena, source, progress, error) ? source
                                                                                                      : NULL;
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
