/* KEY=VALUE settings, as given with --option, --meta and --map. */
#pragma once

#include "assay/base/memory.h"

typedef struct {
    const char *key, *value;
} Option;
typedef LIST(Option) Options;

/* Appends "KEY=VALUE"; anything else is a usage error. */
bool options_add(Arena *arena, Options *options, const char *setting, Error *error);
/* The last value given for the key, or the fallback. `options` may be NULL here and below. */
const char *options_get(const Options *options, const char *key, const char *fallback);
/* Leaves *number alone when the key is absent. A value outside low..high is a usage error. */
bool options_number(const Options *options, const char *key, double low, double high, double *number,
                    Error *error);
/* Likewise for true/false, yes/no, on/off and 1/0. */
bool options_flag(const Options *options, const char *key, bool *flag, Error *error);
/* A key that is not in `known` (keys with spaces between) is a usage error that suggests the nearest. */
bool options_check(const Options *options, const char *known, Error *error);
