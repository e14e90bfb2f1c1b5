/* Reading a scorer's options into the settings that identify its run. */
#pragma once

#include "assay/base/options.h"

/* A scorer settles alike in the parent and in each worker. `configure` hands these the scorer's settings, and
 * `load` an empty list. */
typedef struct {
    Arena *arena;
    const Options *options;
    Options *settings; /* each option that is read is appended, in one spelling */
    Error *error;
} Settling;

/* *number holds the default. A value outside low..high is a usage error. */
bool settle_number(const Settling *settling, const char *key, double low, double high, double *number);
/* Likewise; a fraction is dropped. */
bool settle_count(const Settling *settling, const char *key, size_t low, size_t high, size_t *count);
/* An option with two values. *is_second holds the default. */
bool settle_either(const Settling *settling, const char *key, const char *first, const char *second,
                   bool *is_second);
