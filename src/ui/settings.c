/* Reads the terminal's settings from the config and the environment. */
#include "assay/ui/settings.h"

#include "assay/base/config.h"
#include "assay/base/strings.h"

#include <stdlib.h>

const SettingType setting_types[SETTING_COUNT] = {
    [SETTING_GRAPHICS] =
        {"graphics",
         "ASSAY_GRAPHICS",
         {"auto", "sixel", "kitty", "off"},
         "Pictures show conjuncts and Nastaliq. If the preview is blank or garbled, choose off."},
    [SETTING_SPACING] = {"spacing",
                         "ASSAY_SPACING",
                         {"normal", "wide"},
                         "If Indic letters on the card print over each other, choose wide."},
    [SETTING_BIDI] =
        {"bidi",
         "ASSAY_BIDI",
         {"auto", "app", "terminal"},
         "The Urdu line must have 1 at its right end, 2 at its left, and joined letters. If it does "
         "not, try the others."},
    [SETTING_AMBIGUOUS] = {"ambiguous",
                           "ASSAY_AMBIGUOUS",
                           {"narrow", "wide"},
                           "If borders are broken, or accented letters take two cells, choose wide."},
    [SETTING_THEME] = {"theme",
                       "ASSAY_THEME",
                       {"auto", "dark", "light"},
                       "If the colours are hard to read, name the terminal's background."},
};

static bool choose(Arena *arena, TerminalSettings *settings, SettingName name, const char *value,
                   Error *error) {
    const SettingType *type = &setting_types[name];
    StringList choices = {0};
    for (int i = 0; type->choices[i]; i++) {
        if (string_equal(value, type->choices[i])) {
            settings->chosen[name] = i;
            return true;
        }
        LIST_PUSH(arena, &choices, type->choices[i]);
    }
    return strings_unknown(error, ERROR_FAILURE, type->key, value, &choices);
}

bool settings_load(TerminalSettings *settings, Error *error) {
    Arena arena = {0};
    StringList keys = {0};
    for (SettingName name = 0; name < SETTING_COUNT; name++)
        LIST_PUSH(&arena, &keys, setting_types[name].key);
    *settings = (TerminalSettings){0};
    Config config;
    bool ok = config_load(&arena, &config, error) &&
              config_check(&config, "terminal", strings_join(&arena, &keys, " "), error);
    for (SettingName name = 0; name < SETTING_COUNT; name++) {
        const SettingType *type = &setting_types[name];
        const Setting *saved = config_find(&config, "terminal", type->key);
        if (saved && !choose(&arena, settings, name, saved->value, error))
            ok = error_prefix(error, "%s:%d", config.path, saved->line);
        const char *value = getenv(type->variable);
        if (!string_empty(value) && !choose(&arena, settings, name, value, error))
            ok = error_prefix(error, "%s", type->variable);
    }
    arena_free(&arena);
    return ok;
}

const char *settings_value(const TerminalSettings *settings, SettingName name) {
    return setting_types[name].choices[settings->chosen[name]];
}

bool settings_say(const TerminalSettings *settings, SettingName name, const char *value) {
    return string_equal(settings_value(settings, name), value);
}
