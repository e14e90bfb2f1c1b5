/* The files under assets/ and sample-data/ and the manual with its README, compiled into the binary. */
#pragma once

#include <stddef.h>

typedef struct {
    const char *path; /* from the top of the source tree: "assets/schema/1.sql" */
    const char *data; /* followed by a zero byte */
    size_t size;
} Asset;

/* In byte order of the paths, ended by a row without one. */
extern const Asset asset_table[];

/* NULL if there is no such file. */
const Asset *asset_find(const char *path);
