/* Writes the manual's page of keys from the screens' tables of actions. */
#include "assay/base/strings.h"
#include "assay/screens/key_tables.h"
#include "assay/ui/motion.h"
#include "help_formats.h"

#include <ctype.h>

/* Nearly every screen has these, so they are listed once. */
static const Action motions[] = {TEXT_ACTIONS(NULL, NULL), {0}};

static bool is_motion(const Action *action) {
    for (const Action *motion = motions; motion->name; motion++)
        if (string_equal(motion->keys, action->keys) && string_equal(motion->help, action->help))
            return true;
    return false;
}

/* The action's help with N in place of its digit, or NULL unless its only key is a digit. */
static const char *help_for_any_digit(Arena *arena, const Action *action) {
    if (!action->name || !isdigit((unsigned char)action->keys[0]) || action->keys[1])
        return NULL;
    return string_replace(arena, action->help, action->keys, "N");
}

/* Writes one row, which takes in the following actions that differ only in their digit. Returns the next. */
static const Action *write_row(Arena *arena, Buffer *text, const Action *action) {
    const char *shared_help = help_for_any_digit(arena, action);
    const char *keys = action_keys(arena, action);
    const Action *next = action + 1;
    for (; shared_help && string_equal(shared_help, help_for_any_digit(arena, next)); next++)
        keys = arena_printf(arena, "%s %s", keys, next->keys);
    buffer_printf(text, string_equal(keys, "`") ? "| `` %s `` | %s |\n" : "| `%s` | %s |\n",
                  string_replace(arena, string_replace(arena, keys, " ", "` `"), "|", "\\|"),
                  next > action + 1 ? shared_help : action->help);
    return next;
}

static void write_table(Arena *arena, Buffer *text, KeyTable table) {
    buffer_printf(text, "\n## %s\n\n| Keys | Action |\n|---|---|\n", table.title);
    for (const Action *action = table.actions; action->name;)
        action = table.actions != motions && is_motion(action) ? action + 1 : write_row(arena, text, action);
}

void help_write_keys(Arena *arena, Buffer *text) {
    buffer_add_string(
        text, "# Keys\n\n"
              "`make docs` generates this page. A key that a screen lists twice does what suits the moment;\n"
              "`?` shows which actions apply now.\n");
    write_table(arena, text, (KeyTable){"Moving", motions});
    const KeyTables tables = screens_key_tables(arena);
    for (size_t i = 0; i < tables.count; i++)
        write_table(arena, text, tables.items[i]);
}
