/* `assay help`: the commands and their flags from the tables, and the manual's pages and sections. */
#include "assay/base/strings.h"
#include "help_formats.h"
#include "manual.h"

#include <stdio.h>
#include <string.h>

StringList help_commands(Arena *arena) {
    StringList names = {0};
    for (const Command *const *command = command_table; *command; command++)
        if ((*command)->summary)
            LIST_PUSH(arena, &names, (*command)->name);
    return names;
}

void help_write_entry(Arena *arena, Buffer *text, const char *term, const char *meaning, int indent_col) {
    enum { WIDTH_COL = 79 };
    buffer_add_string(text, term);
    int at_col = (int)strlen(term);
    const StringList words = strings_split(arena, meaning, ' ');
    for (size_t i = 0; i < words.count; i++) {
        const int word_col = (int)strlen(words.items[i]);
        if (i ? at_col + 1 + word_col > WIDTH_COL : at_col + 2 > indent_col) {
            buffer_add_byte(text, '\n');
            at_col = 0;
        }
        const int gap_col = MAX(indent_col - at_col, 1);
        buffer_printf(text, "%*s%s", gap_col, "", words.items[i]);
        at_col += gap_col + word_col;
    }
    buffer_add_byte(text, '\n');
}

static void write_overview(Arena *arena, Buffer *text) {
    enum { SUMMARY_COL = 34 };
    buffer_add_string(text, "Assay: a workbench for judging what language models write.\n\n");
    help_write_entry(arena, text, "  assay FILE|DIR...", "import into a study here, and open it",
                     SUMMARY_COL);
    for (const Command *const *command = command_table; *command; command++)
        if ((*command)->summary)
            help_write_entry(arena, text,
                             arena_printf(arena, "  assay %-6s %s", (*command)->name, (*command)->operands),
                             (*command)->summary, SUMMARY_COL);
    buffer_add_string(text, "\n`assay help COMMAND` lists its flags, and `assay help TOPIC` prints the\n"
                            "manual's sections on it, such as queries, packs or lexical, or a whole page:\n");
    const StringList pages = manual_pages(arena);
    help_write_entry(arena, text, "", strings_join(arena, &pages, ", "), 2);
}

static void write_command(Arena *arena, Buffer *text, const Command *command) {
    enum { HELP_COL = 25 };
    const StringList names = strings_split(arena, command->flags, ' ');
    buffer_printf(text, "assay %s %s%s\n  %s\n%s", command->name, command->operands,
                  names.count ? " [FLAGS]" : "", command->summary, names.count ? "\n" : "");
    for (size_t i = 0; i < names.count; i++) {
        const Flag *flag = flag_find(names.items[i]);
        const char *letter = flag->letter ? arena_printf(arena, "-%c, ", flag->letter) : "";
        help_write_entry(arena, text,
                         arena_printf(arena, "  %s--%s %s", letter, flag->name, string_or(flag->value, "")),
                         flag->help, HELP_COL);
    }
    help_write_details(arena, text, command);
}

static bool write_topic(Arena *arena, Buffer *text, const char *topic, Error *error) {
    const Command *command = command_find(topic);
    const char *page = manual_page(arena, topic);
    if (command && command->summary) {
        write_command(arena, text, command);
        if (page)
            buffer_printf(text, "\n%s", page);
        return true;
    }
    if (page) {
        buffer_add_string(text, page);
        return true;
    }
    const ManualSections sections = manual_find(arena, topic);
    for (size_t i = 0; i < sections.count; i++) {
        const ManualSection *section = &sections.items[i];
        const char *body = string_trim(arena, arena_printf(arena, "%.*s", (int)section->size, section->text));
        buffer_printf(text, "%sFrom `assay help %s`:\n\n%s\n", i ? "\n" : "", section->page, body);
    }
    if (sections.count)
        return true;
    StringList known = manual_topics(arena);
    const StringList commands = help_commands(arena);
    for (size_t i = 0; i < commands.count; i++)
        LIST_PUSH(arena, &known, commands.items[i]);
    return strings_unknown(error, ERROR_USAGE, "topic", topic, &known);
}

static const struct {
    const char *name, *summary;
    void (*write)(Arena *arena, Buffer *text);
} formats[] = {{"man", "the man page", help_write_man},
               {"options", "the manual's page of options", help_write_options},
               {"bash", "completion for bash", help_write_bash},
               {"zsh", "completion for zsh, as the file _assay", help_write_zsh},
               {"keys", "the manual's page of keys", help_write_keys}};

static bool write_format(Arena *arena, Buffer *text, const char *name, Error *error) {
    StringList known = {0};
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        if (string_equal(formats[i].name, name)) {
            formats[i].write(arena, text);
            return true;
        }
        LIST_PUSH(arena, &known, formats[i].name);
    }
    return strings_unknown(error, ERROR_USAGE, "format", name, &known);
}

static void details(Buffer *text) {
    buffer_add_string(text, "Formats, which cover all commands:\n");
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        buffer_printf(text, "  %-8s %s\n", formats[i].name, formats[i].summary);
}

static bool run(Invocation *invocation, Error *error) {
    const char *format = invocation_flag(invocation, "format", NULL);
    if (format && invocation->operands.count)
        return error_usage(error, "--format covers all commands; give no topic with it");
    Buffer text = {0};
    bool ok = true;
    if (format)
        ok = write_format(invocation->arena, &text, format, error);
    else if (invocation->operands.count)
        ok = write_topic(invocation->arena, &text, invocation->operands.items[0], error);
    else
        write_overview(invocation->arena, &text);
    (void)fputs(buffer_string(&text), stdout);
    buffer_free(&text);
    return ok;
}

const Command command_help = {
    .name = "help",
    .operands = "[TOPIC]",
    .most_operands = 1,
    .flags = "format",
    .summary = "explain a command or a topic",
    .details = details,
    .run = run,
};
