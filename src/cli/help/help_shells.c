/* Writes completion for bash and zsh from the tables of commands, flags, scorers, probes and the like. */
#include "assay/base/assets.h"
#include "assay/base/strings.h"
#include "assay/probes/probe.h"
#include "assay/recipes/recipe.h"
#include "assay/reports/reports.h"
#include "assay/scorers/scorer.h"
#include "assay/tasks/tasks.h"
#include "help_formats.h"
#include "manual.h"

#include <ctype.h>

/* Appends what a word of a usage line stands for: a table's names, itself if it is in lower case, or nothing.
 */
static void add_choices(Arena *arena, const char *word, StringList *choices) {
    if (string_equal(word, "SCORER"))
        for (const ScorerType *const *type = scorer_types; *type; type++)
            LIST_PUSH(arena, choices, (*type)->name);
    if (string_equal(word, "PROBE"))
        for (const ProbeType *const *type = probe_types; *type; type++)
            LIST_PUSH(arena, choices, (*type)->name);
    if (string_equal(word, "RECIPE"))
        for (const Recipe *const *recipe = recipe_table; *recipe; recipe++)
            LIST_PUSH(arena, choices, (*recipe)->name);
    if (string_equal(word, "TASK"))
        for (const TaskType *const *type = task_types; *type; type++)
            LIST_PUSH(arena, choices, (*type)->name);
    const ReportInfos reports = string_equal(word, "REPORT") ? reports_list(arena) : (ReportInfos){0};
    for (size_t i = 0; i < reports.count; i++)
        LIST_PUSH(arena, choices, reports.items[i].name);
    const bool is_topic = string_equal(word, "[TOPIC]");
    const StringList lists[] = {
        is_topic ? help_commands(arena) : (StringList){0}, is_topic ? manual_topics(arena) : (StringList){0},
        islower((unsigned char)*word) ? strings_split(arena, word, '|') : (StringList){0}};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        for (size_t j = 0; j < lists[i].count; j++)
            strings_add_unique(arena, choices, lists[i].items[j]);
}

/* With spaces between them. `usage` is a command's operands, in one or more forms with " | " between, or a
 * flag's value. */
static const char *list_choices(Arena *arena, const char *usage, size_t place) {
    const StringList words = strings_split(arena, usage, ' ');
    StringList choices = {0};
    for (size_t i = 0, form_start = 0; i < words.count; i++)
        if (string_equal(words.items[i], "|"))
            form_start = i + 1;
        else if (i - form_start == place)
            add_choices(arena, words.items[i], &choices);
    return strings_join(arena, &choices, " ");
}

/* No operand after these has choices. */
enum { NAMED_OPERANDS = 2 };

/* "KEY=" for each option, and "KEY=WORD" for each word that it allows. */
static void add_option_words(Arena *arena, const OptionSpec *table, StringList *words) {
    for (const OptionSpec *row = table; row && row->key && row->takes.kind != OPTION_ANY; row++) {
        LIST_PUSH(arena, words, arena_printf(arena, "%s=", row->key));
        const StringList allowed =
            strings_split(arena, row->takes.kind == OPTION_TEXT ? NULL : row->takes.words, '|');
        for (size_t i = 0; i < allowed.count; i++)
            LIST_PUSH(arena, words, arena_printf(arena, "%s=%s", row->key, allowed.items[i]));
    }
}

/* For the scorer, probe or the like of that name; without a name, for the command as a whole. */
static void write_option_case(Arena *arena, Buffer *text, const Command *command, const OptionGroups *groups,
                              const char *name) {
    StringList words = {0};
    for (size_t i = 0; i < groups->count; i++) {
        const OptionGroup *group = &groups->items[i];
        if (group->sharers.count ? name && strings_contain(&group->sharers, name)
                                 : string_equal(group->name, name))
            add_option_words(arena, group->table, &words);
    }
    if (words.count)
        buffer_printf(text, "    '%s %s') echo '%s' ;;\n", command->name, string_or(name, ""),
                      strings_join(arena, &words, " "));
}

/* Both shells read these cases alike. */
static const char *fill_options(Arena *arena, const char *script) {
    Buffer cases = {0};
    for (const Command *const *command = command_table; *command; command++) {
        const OptionGroups groups = (*command)->options ? (*command)->options(arena) : (OptionGroups){0};
        write_option_case(arena, &cases, *command, &groups, NULL);
        for (size_t i = 0; i < groups.count; i++)
            if (groups.items[i].name)
                write_option_case(arena, &cases, *command, &groups, groups.items[i].name);
    }
    return string_replace(arena, script, "    # OPTIONS\n", buffer_finish(&cases, arena));
}

static void write_bash_cases(Arena *arena, Buffer *text, const Command *command) {
    const StringList flags = strings_split(arena, command->flags, ' ');
    buffer_printf(text, "    '%s flags') echo '--help", command->name);
    for (size_t i = 0; i < flags.count; i++)
        buffer_printf(text, " --%s", flags.items[i]);
    buffer_add_string(text, "' ;;\n");
    for (size_t i = 0; i < flags.count; i++) {
        const Flag *flag = flag_find(flags.items[i]);
        if (flag->value)
            buffer_printf(text, "    '%s --%s'%s) echo '%s' ;;\n", command->name, flag->name,
                          flag->letter ? arena_printf(arena, " | '%s -%c'", command->name, flag->letter) : "",
                          list_choices(arena, flag->value, 0));
    }
    for (size_t place = 0; place < NAMED_OPERANDS; place++) {
        const char *choices = list_choices(arena, command->operands, place);
        if (*choices)
            buffer_printf(text, "    '%s %zu') echo '%s' ;;\n", command->name, place + 1, choices);
    }
}

void help_write_bash(Arena *arena, Buffer *text) {
    const StringList names = help_commands(arena);
    Buffer cases = {0};
    buffer_printf(&cases, "    commands) echo '%s' ;;\n", strings_join(arena, &names, " "));
    for (size_t i = 0; i < names.count; i++)
        write_bash_cases(arena, &cases, command_find(names.items[i]));
    buffer_add_string(
        text, string_replace(arena, fill_options(arena, asset_find("assets/help/completion.bash")->data),
                             "    # CASES\n", buffer_finish(&cases, arena)));
}

/* For a description inside single quotes, where `_arguments` gives brackets and colons a meaning. */
static const char *escape_for_zsh(Arena *arena, const char *plain) {
    static const Option escapes[] = {{"[", "\\["}, {"]", "\\]"}, {":", "\\:"}, {"'", "'\\''"}};
    for (size_t i = 0; i < COUNT_OF(escapes); i++)
        plain = string_replace(arena, plain, escapes[i].key, escapes[i].value);
    return plain;
}

static const char *zsh_action(Arena *arena, const char *usage, size_t place) {
    const char *choices = list_choices(arena, usage, place);
    return *choices ? arena_printf(arena, "(%s)", choices) : "_files";
}

static void write_zsh_case(Arena *arena, Buffer *text, const Command *command) {
    const StringList flags = strings_split(arena, command->flags, ' ');
    buffer_printf(text, "    %s) _arguments -S '--help[explain this command]'", command->name);
    for (size_t i = 0; i < flags.count; i++) {
        const Flag *flag = flag_find(flags.items[i]);
        const char *help = escape_for_zsh(arena, flag->help);
        const char *action =
            string_equal(flag->name, "option") ? "_assay_option" : zsh_action(arena, flag->value, 0);
        const char *value = flag->value ? arena_printf(arena, ":%s:%s", flag->value, action) : "";
        buffer_printf(text, " \\\n        '*--%s%s[%s]%s'", flag->name, flag->value ? "=" : "", help, value);
        if (flag->letter)
            buffer_printf(text, " \\\n        '*-%c[%s]%s'", flag->letter, help, value);
    }
    for (size_t place = 0; place < MIN(command->most_operands, (size_t)NAMED_OPERANDS); place++)
        buffer_printf(text, " \\\n        ':operand:%s'", zsh_action(arena, command->operands, place));
    buffer_add_string(text, command->most_operands > NAMED_OPERANDS ? " '*:file:_files' ;;\n" : " ;;\n");
}

void help_write_zsh(Arena *arena, Buffer *text) {
    const StringList names = help_commands(arena);
    Buffer commands = {0}, cases = {0};
    for (size_t i = 0; i < names.count; i++) {
        const Command *command = command_find(names.items[i]);
        buffer_printf(&commands, "        '%s:%s'\n", command->name, escape_for_zsh(arena, command->summary));
        write_zsh_case(arena, &cases, command);
    }
    const char *script =
        string_replace(arena, fill_options(arena, asset_find("assets/help/completion.zsh")->data),
                       "        # COMMANDS\n", buffer_finish(&commands, arena));
    buffer_add_string(text, string_replace(arena, script, "    # CASES\n", buffer_finish(&cases, arena)));
}
