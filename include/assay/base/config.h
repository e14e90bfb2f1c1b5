/* The user's config.ini: the only file that may name a program to run or an address to reach. */
#pragma once

#include "assay/base/memory.h"

typedef struct {
    const char *section; /* "scorer mine", with single spaces between its words */
    const char *key, *value;
    int line; /* from 1 */
} Setting;

typedef struct {
    const char *path; /* NULL when the user has no home */
    LIST(Setting) settings;
} Config;

/* Reads config.ini in the user's config folder into the arena. Without the file there are no settings.
 * A message starts with PATH:LINE. Not for threads. */
bool config_load(Arena *arena, Config *config, Error *error);
/* NULL when it is not set. */
const Setting *config_find(const Config *config, const char *section, const char *key);
/* The section's first setting, or NULL. */
const Setting *config_first(const Config *config, const char *section);
/* A key of the section that is not in `known` (keys with spaces between) is an error that suggests the
 * nearest. */
bool config_check(const Config *config, const char *section, const char *known, Error *error);
/* Sets one key in the file, which is created if need be, and gives its path. All else in it stays, comments
 * too. On failure, as when the file does not load, it is unchanged. */
bool config_save(Arena *arena, Setting setting, const char **path, Error *error);
