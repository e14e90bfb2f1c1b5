/* A nameless temporary file for what a source turns into. */
#pragma once

#include "assay/formats/io/source.h"

/* What a compressed file may unpack to, so that a small one cannot fill the disk: either of these. */
enum { UNPACKED_FREE_BYTE = 256 * 1024 * 1024, UNPACKED_RATIO_LIMIT = 300 };

typedef struct {
    int descriptor;
    int64_t size_byte;
} Spool;

/* Messages from here name no source. */
bool spool_open(Spool *spool, Error *error);
bool spool_add(Spool *spool, const void *data, size_t size, Error *error);
/* Closes it. Its bytes last as long as the arena, and take no descriptor. NULL on failure. */
const char *spool_finish(Arena *arena, Spool *spool, Error *error);
/* Also takes one that is closed, or whose opening failed. */
void spool_close(Spool *spool);

/* Fails if the source may not unpack to so much. */
bool spool_check_size(const Source *source, int64_t unpacked_byte, Error *error);
