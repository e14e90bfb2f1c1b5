/* Binary files whose rows reach the formats as JSON Lines. Messages from here name no file. */
#pragma once

#include "formats/io/spool.h"

enum { CONTAINER_HEAD_SIZE = 64 };

typedef struct {
    const char *name;
    /* `head` is the file's start, filled up with line breaks. */
    bool (*detect)(const Source *source, const char head[CONTAINER_HEAD_SIZE]);
    bool (*unpack)(const Source *source, const Progress *progress, Spool *rows, Error *error);
} Container;

/* A row for each sample, shaped as a .json log that has only this one, so that one layout reads both:
 * {"version": 2, "status": "success", "eval": {"model": ...}, "samples": [{"id": 1, "epoch": 1, ...}]}
 * They come by epoch and id, without their events. */
extern const Container container_inspect_log;
/* Fails with ERROR_UNABLE if DuckDB is not installed. */
extern const Container container_parquet;
