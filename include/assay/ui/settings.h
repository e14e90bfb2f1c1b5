/* What the user has said about the terminal: [terminal] in the config, and the variables that override it. */
#pragma once

#include "assay/base/memory.h"

typedef enum {
    SETTING_GRAPHICS,
    SETTING_SPACING,
    SETTING_BIDI,
    SETTING_AMBIGUOUS,
    SETTING_THEME,
    SETTING_COUNT
} SettingName;

typedef struct {
    const char *key, *variable;
    const char *choices[5]; /* the default first; ended by NULL */
    const char *help;
} SettingType;

extern const SettingType setting_types[SETTING_COUNT];

/* `(Settings){0}` is the defaults. */
typedef struct {
    int chosen[SETTING_COUNT]; /* indexes of choices */
} TerminalSettings;

/* A setting that is wrong keeps its default and gives the error; the others are still read. */
bool settings_load(TerminalSettings *settings, Error *error);
const char *settings_value(const TerminalSettings *settings, SettingName name);
bool settings_say(const TerminalSettings *settings, SettingName name, const char *value);
