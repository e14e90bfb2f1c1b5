/* Writes the commands' tables of options, for `assay help COMMAND` and as a page of the manual. */
#include "assay/base/strings.h"
#include "help_formats.h"

/* "mode=fast|exact", "threshold=0..1", "count=N". */
static const char *usage_of(Arena *arena, const OptionSpec *row) {
    const OptionValues takes = row->takes;
    if (takes.kind != OPTION_NUMBER && takes.kind != OPTION_COUNT)
        return arena_printf(arena, "%s=%s", row->key, takes.words);
    const char *range = takes.high < NO_LIMIT ? arena_printf(arena, "%.15g..%.15g", takes.low, takes.high)
                        : takes.low > 1       ? arena_printf(arena, "%.15g..", takes.low)
                                              : "N";
    return arena_printf(arena, "%s=%s%s%s", row->key, range, takes.words ? "|" : "",
                        string_or(takes.words, ""));
}

static bool is_empty(const OptionGroup *group) {
    return !group->table || !group->table->key;
}

/* --- In a terminal --- */

static void write_group(Arena *arena, Buffer *text, const OptionGroup *group) {
    enum { SUMMARY_COL = 14, HELP_COL = 30 };
    if (group->name)
        help_write_entry(arena, text, arena_printf(arena, "  %s", group->name), group->summary, SUMMARY_COL);
    else
        buffer_printf(text, "\nOptions%s%s:\n", group->summary ? " of " : "", string_or(group->summary, ""));
    for (const OptionSpec *row = group->table; row && row->key; row++) {
        const char *help =
            row->fallback ? arena_printf(arena, "%s (%s)", row->help, row->fallback) : row->help;
        help_write_entry(arena, text,
                         arena_printf(arena, "%s%s", group->name ? "    " : "  ", usage_of(arena, row)),
                         string_replace(arena, help, "`", ""), HELP_COL);
    }
}

void help_write_details(Arena *arena, Buffer *text, const Command *command) {
    if (command->details) {
        buffer_add_byte(text, '\n');
        command->details(text);
    }
    if (!command->options)
        return;
    const OptionGroups groups = command->options(arena);
    if (command->group_title)
        buffer_printf(text, "\n%s:\n", command->group_title);
    for (size_t i = 0; i < groups.count; i++)
        if (groups.items[i].name)
            write_group(arena, text, &groups.items[i]);
    for (size_t i = 0; i < groups.count; i++)
        if (!groups.items[i].name)
            write_group(arena, text, &groups.items[i]);
    buffer_add_string(text, "\nGive each as --option KEY=VALUE. Defaults are in parentheses.\n");
}

/* --- In the manual --- */

typedef struct {
    const OptionSpec *table;
    const char *heading;
} WrittenTable;
typedef LIST(WrittenTable) WrittenTables;

/* A table that several commands or probes take is written once. */
static void write_table(Arena *arena, Buffer *text, WrittenTables *written, WrittenTable next) {
    for (size_t i = 0; i < written->count; i++)
        if (written->items[i].table == next.table) {
            buffer_printf(text, "\nAs for %s.\n", written->items[i].heading);
            return;
        }
    LIST_PUSH(arena, written, next);
    buffer_add_string(text, "\n| Option | Meaning (default) |\n|---|---|\n");
    for (const OptionSpec *row = next.table; row->key; row++)
        buffer_printf(text, "| `%s` | %s%s |\n", string_replace(arena, usage_of(arena, row), "|", "\\|"),
                      row->help, row->fallback ? arena_printf(arena, " (%s)", row->fallback) : "");
}

void help_write_options(Arena *arena, Buffer *text) {
    buffer_add_string(
        text, "# Options\n\n"
              "Give each as `--option KEY=VALUE`. `0..1` is a range, and `N` a whole number. `yes|no` "
              "also takes `true` and `false`.\n"
              "`make docs` generates this page.\n");
    WrittenTables written = {0};
    for (const Command *const *command = command_table; *command; command++) {
        if (!(*command)->options)
            continue;
        buffer_printf(text, "\n## %s\n", (*command)->name);
        const OptionGroups groups = (*command)->options(arena);
        for (size_t i = 0; i < groups.count; i++) {
            const OptionGroup *group = &groups.items[i];
            if (is_empty(group))
                continue;
            const char *subject = string_or(group->name, group->summary);
            const char *heading =
                subject ? arena_printf(arena, "%s%s %s", (*command)->name, group->name ? "" : ":", subject)
                        : (*command)->name;
            if (subject)
                buffer_printf(text, "\n### %s\n", heading);
            write_table(arena, text, &written, (WrittenTable){group->table, heading});
        }
    }
}
