/* Something to import: a file, a pipe's contents or bytes in memory. It can be read any number of times. */
#pragma once

#include "assay/base/memory.h"
#include "assay/base/progress.h"

/* What looking ahead has shown of a gzip file, so that each of its readings need not look again. */
typedef struct {
    int64_t cleared_byte; /* unpacked this far, it is within its limit */
    bool is_past_limit;
} Compression;

typedef struct {
    const char *name; /* as messages show it */
    const char *path; /* NULL for what came down a pipe */
    const char *data; /* the bytes, if they are in memory */
    int spool;        /* the descriptor of a pipe's contents; meaningful only without a path */
    int64_t size_byte;
    Compression *packing;
    const char *container; /* such as "Parquet", if the bytes are the rows of such a file; or NULL */
} Source;
typedef LIST(const Source *) SourceList;

/* A file, or "-" for standard input. What is no regular file is first copied to a temporary one, which goes
 * with the arena, so that no later read waits for another program. A Parquet file and Inspect's .eval become
 * JSON Lines: see formats/io/containers/containers.h. NULL on failure, with ERROR_UNABLE if that takes a
 * program that is not installed. */
const Source *source_of_path(Arena *arena, const char *path, const Progress *progress, Error *error);
/* Borrows the bytes. */
const Source *source_of_memory(Arena *arena, const char *name, const char *data, size_t size);

/* A source's bytes exactly as they are stored. */
typedef struct {
    const Source *source;
    int descriptor;
    int64_t offset_byte; /* of the next read; it may be set */
} SourceCursor;

bool source_open(const Source *source, SourceCursor *cursor, Error *error);
/* Reads up to *size bytes and sets *size to their number, which is 0 at the end. */
bool source_read(SourceCursor *cursor, char *data, size_t *size, Error *error);
/* Also takes a cursor whose opening failed. */
void source_close(SourceCursor *cursor);
