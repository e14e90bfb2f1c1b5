/* `assay help`: the commands and their flags from the tables, and the manual's pages as topics. */
#include "assay/base/assets.h"
#include "assay/base/files.h"
#include "assay/base/strings.h"
#include "flags.h"

#include <stdio.h>

static StringList list_topics(Arena *arena) {
    StringList topics = {0};
    for (const Asset *asset = asset_table; asset->path; asset++)
        if (string_starts(asset->path, "docs/"))
            LIST_PUSH(arena, &topics, path_stem(arena, asset->path));
    return topics;
}

static void write_overview(Arena *arena, Buffer *text) {
    buffer_add_string(text, "Assay: a workbench for judging what language models write.\n\n");
    buffer_printf(text, "  assay %-25s %s\n", "FILE|DIR...", "import into a study here, and open it");
    for (const Command *const *command = command_table; *command; command++)
        if ((*command)->summary)
            buffer_printf(text, "  assay %-25s %s\n",
                          arena_printf(arena, "%-6s %s", (*command)->name, (*command)->operands),
                          (*command)->summary);
    const StringList topics = list_topics(arena);
    buffer_printf(
        text,
        "\n`assay help COMMAND` lists its flags, and `assay help TOPIC` prints a page of the manual:\n  %s\n",
        strings_join(arena, &topics, ", "));
}

static void write_command(Arena *arena, Buffer *text, const Command *command) {
    const StringList names = strings_split(arena, command->flags, ' ');
    buffer_printf(text, "assay %s %s%s\n  %s\n%s", command->name, command->operands,
                  names.count ? " [FLAGS]" : "", command->summary, names.count ? "\n" : "");
    for (size_t i = 0; i < names.count; i++) {
        const Flag *flag = flag_find(names.items[i]);
        const char *letter = flag->letter ? arena_printf(arena, "-%c, ", flag->letter) : "";
        buffer_printf(text, "  %-22s %s\n",
                      arena_printf(arena, "%s--%s %s", letter, flag->name, string_or(flag->value, "")),
                      flag->help);
    }
    if (command->details) {
        buffer_add_byte(text, '\n');
        command->details(text);
    }
}

static bool write_topic(Arena *arena, Buffer *text, const char *topic, Error *error) {
    const Command *command = command_find(topic);
    const Asset *page = asset_find(arena_printf(arena, "docs/%s.md", topic));
    if (command && command->summary) {
        write_command(arena, text, command);
        if (page)
            buffer_printf(text, "\n%s", page->data);
        return true;
    }
    if (page) {
        buffer_add_string(text, page->data);
        return true;
    }
    StringList known = list_topics(arena);
    for (const Command *const *each = command_table; *each; each++)
        if ((*each)->summary)
            LIST_PUSH(arena, &known, (*each)->name);
    return strings_unknown(error, ERROR_USAGE, "topic", topic, &known);
}

static bool run(Invocation *invocation, Error *error) {
    Buffer text = {0};
    bool ok = true;
    if (invocation->operands.count)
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
    .summary = "explain a command or a topic",
    .run = run,
};
