/* Writes the man page from the tables of commands and flags, between its fixed opening and closing. */
#include "assay/base/assets.h"
#include "assay/base/strings.h"
#include "assay/base/version.h"
#include "help_formats.h"
#include "manual.h"

/* Roff would turn hyphens and quotes into others, which cannot be pasted into a shell. */
static const char *escape(Arena *arena, const char *plain) {
    static const Option escapes[] = {{"\\", "\\e"}, {"-", "\\-"}, {"'", "\\(aq"}, {"`", "\\(ga"}};
    for (size_t i = 0; i < COUNT_OF(escapes); i++)
        plain = string_replace(arena, plain, escapes[i].key, escapes[i].value);
    return string_replace(arena, plain, "\n.", "\n\\&.");
}

static void write_flag(Arena *arena, Buffer *text, const Flag *flag) {
    buffer_add_string(text, ".TP\n");
    if (flag->letter)
        buffer_printf(text, "\\fB\\-%c\\fR, ", flag->letter);
    buffer_printf(text, "\\fB\\-\\-%s\\fR", escape(arena, flag->name));
    if (flag->value)
        buffer_printf(text, " \\fI%s\\fR", escape(arena, flag->value));
    buffer_printf(text, "\n\\&%s\n", escape(arena, flag->help));
}

static void write_command(Arena *arena, Buffer *text, const Command *command) {
    buffer_printf(text, ".SS assay %s %s\n\\&%s\n", command->name, escape(arena, command->operands),
                  escape(arena, command->summary));
    const StringList flags = strings_split(arena, command->flags, ' ');
    for (size_t i = 0; i < flags.count; i++)
        write_flag(arena, text, flag_find(flags.items[i]));
    if (!command->details && !command->options)
        return;
    Buffer details = {0};
    help_write_details(arena, &details, command);
    buffer_printf(text, ".PP\n.nf\n\\&%s\n.fi\n",
                  escape(arena, string_trim(arena, buffer_finish(&details, arena))));
}

void help_write_man(Arena *arena, Buffer *text) {
    Buffer commands = {0};
    const StringList names = help_commands(arena), topics = manual_pages(arena);
    for (size_t i = 0; i < names.count; i++)
        write_command(arena, &commands, command_find(names.items[i]));
    const char *page =
        string_replace(arena, asset_find("assets/help/assay.1")->data, "@VERSION@", ASSAY_VERSION);
    page = string_replace(arena, page, "@TOPICS@", escape(arena, strings_join(arena, &topics, ", ")));
    buffer_add_string(text, string_replace(arena, page, "@COMMANDS@\n", buffer_finish(&commands, arena)));
}
