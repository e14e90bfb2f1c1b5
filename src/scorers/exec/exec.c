/* The `exec` scorer: any program that speaks the worker protocol, named on the command line or in the config.
 */
#include "assay/base/config.h"
#include "assay/base/files.h"
#include "assay/base/strings.h"
#include "assay/scorers/scorer.h"
#include "exec_command.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define OPTION_PREFIX "ASSAY_OPTION_"
#define ALL_KINDS ((1U << ITEM_KIND_COUNT) - 1)

static const struct {
    const char *name;
    unsigned kinds;
} task_table[] = {
    {"spans", 1U << ITEM_OUTPUT},
    {"rank", 1U << ITEM_QUESTION},
    {"label", ALL_KINDS},
};

static const OptionSpec option_table[] = {
    {"task", TAKES_CHOICE("spans|rank|label"), NULL, "what it answers (the config's, or spans)"},
    {"buffered", TAKES_FLAG, NULL, "it replies only when its input ends"},
    {"KEY", TAKES_ANY_KEY, NULL, "passed as `" OPTION_PREFIX "KEY`"},
    {0},
};

static bool choose_task(Arena *arena, Scorer *scorer, const char *task, Error *error) {
    StringList known = {0};
    for (size_t i = 0; i < COUNT_OF(task_table); i++) {
        LIST_PUSH(arena, &known, task_table[i].name);
        if (string_equal(task, task_table[i].name)) {
            scorer->task = task_table[i].name;
            scorer->kinds = task_table[i].kinds;
            return true;
        }
    }
    return strings_unknown(error, ERROR_USAGE, "task", task, &known);
}

/* Leaves the command NULL unless the config has a section for the name. */
static bool read_section(Arena *arena, Scorer *scorer, Error *error) {
    if (strpbrk(scorer->model, " /"))
        return true;
    Config config;
    if (!config_load(arena, &config, error))
        return false;
    const char *section = arena_printf(arena, "scorer %s", scorer->model);
    const Setting *first = config_first(&config, section), *task = config_find(&config, section, "task"),
                  *command = config_find(&config, section, "command");
    if (!first)
        return true;
    if (!config_check(&config, section, "command task", error))
        return false;
    if (!command || !*command->value)
        return error_set(error, "%s:%d: [%s] needs a line `command = PROGRAM`", config.path,
                         command ? command->line : first->line, section);
    scorer->command = command->value;
    if (!task || choose_task(arena, scorer, task->value, error))
        return true;
    error->kind = ERROR_FAILURE;
    return error_prefix(error, "%s:%d", config.path, task->line);
}

static const char *command_of_path(Arena *arena, const char *path) {
    Buffer command = {0};
    buffer_add_string(&command, path[0] == '/' ? "'" : "'./");
    for (const char *byte = path; *byte; byte++)
        if (*byte == '\'')
            buffer_add_string(&command, "'\\''");
        else
            buffer_add_byte(&command, *byte);
    buffer_add_byte(&command, '\'');
    return buffer_finish(&command, arena);
}

/* The key as it stands in the program's environment; NULL if it cannot. */
static const char *variable_of(Arena *arena, const char *key) {
    char *name = arena_printf(arena, OPTION_PREFIX "%s", key);
    for (char *byte = name + strlen(OPTION_PREFIX); *byte; byte++) {
        if (!strchr("abcdefghijklmnopqrstuvwxyz0123456789_", *byte))
            return NULL;
        *byte = (char)toupper(*byte);
    }
    return name;
}

static bool settle_options(Arena *arena, Scorer *scorer, Error *error) {
    const Options *options = &scorer->spec.options;
    if (!choose_task(arena, scorer, options_get(options, "task", scorer->task), error))
        return false;
    option_parse_flag(option_text(option_table, options, "buffered"), &scorer->is_buffered);
    LIST_PUSH(arena, &scorer->settings, (Option){"task", scorer->task});
    for (size_t i = 0; i < options->count; i++) {
        const char *key = options->items[i].key;
        if (!variable_of(arena, key))
            return error_usage(error, "the option \"%s\" becomes a variable; spell it with a-z, 0-9 and _",
                               key);
        if (!string_equal(key, "buffered") && !options_get(&scorer->settings, key, NULL))
            LIST_PUSH(arena, &scorer->settings, (Option){key, options_get(options, key, NULL)});
    }
    return true;
}

static bool configure(Arena *arena, Scorer *scorer, Error *error) {
    if (!scorer->model)
        return error_usage(error,
                           "exec needs a program, as in exec:./detector or 'exec:python3 detector.py'");
    if (!read_section(arena, scorer, error))
        return false;
    if (!scorer->command) {
        const bool is_path = file_exists(scorer->model) && !file_is_folder(scorer->model);
        if (is_path && access(scorer->model, X_OK) != 0)
            return error_set(
                error, "%s may not be run; `chmod +x` it, or name its interpreter, as in 'exec:python3 %s'",
                scorer->model, scorer->model);
        scorer->command = is_path ? command_of_path(arena, scorer->model) : scorer->model;
    }
    /* A config's command may hold a key, so the study gets only its hash. */
    scorer->revision = arena_string(arena, uid_text(command_identify(scorer->command)).text);
    return settle_options(arena, scorer, error);
}

static bool serve(Arena *arena, const Scorer *scorer, Error *error) {
    /* An inherited option would change the verdicts and not the run. */
    StringList inherited = {0};
    for (char **entry = environ; *entry; entry++)
        if (string_starts(*entry, OPTION_PREFIX))
            LIST_PUSH(arena, &inherited, arena_copy(arena, *entry, strcspn(*entry, "=")));
    for (size_t i = 0; i < inherited.count; i++)
        (void)unsetenv(inherited.items[i]);
    for (size_t i = 0; i < scorer->settings.count; i++)
        (void)setenv(variable_of(arena, scorer->settings.items[i].key), scorer->settings.items[i].value, 1);
    /* Most detectors are Python, which would hold back its replies and read them in the locale's encoding. */
    (void)setenv("PYTHONUNBUFFERED", "1", 1);
    (void)setenv("PYTHONIOENCODING", "utf-8", 1);
    return command_become(scorer->command, error);
}

const ScorerType scorer_exec = {
    .name = "exec",
    .summary = "your own program: exec:COMMAND, or exec:NAME from your config (`assay help exec`)",
    .version = "1",
    .task = "spans",
    .kinds = ALL_KINDS,
    .takes_model = true,
    .options = option_table,
    .item_seconds = 120,
    .configure = configure,
    .serve = serve,
};
