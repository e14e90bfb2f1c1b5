/* `assay tag`: adds or removes tags on all the items that match, as one step. */
#include "assay/base/strings.h"
#include "assay/cli/command.h"
#include "assay/cli/console.h"
#include "assay/screens/workbench.h"
#include "assay/study/tags/tags.h"

static StringList read_names(Arena *arena, StringList lines) {
    return tags_split(arena, strings_join(arena, &lines, ","));
}

static bool undo(Invocation *invocation, const char *person, Error *error) {
    TagUndo undone;
    if (!invocation_open(invocation, STORE_WRITE, error) ||
        !tags_undo(invocation->store, invocation->arena, person, &undone, error))
        return false;
    if (undone.rows.count == 0)
        return error_set(error, "%s has no tagging to undo", person);
    console_print("Took back %s's last tagging, of %s.", person,
                  string_counted(invocation->arena, (int64_t)undone.rows.count, "item"));
    return true;
}

static bool run(Invocation *invocation, Error *error) {
    Arena *arena = invocation->arena;
    const StringList given = {.items = invocation->operands.items + 1,
                              .count = invocation->operands.count - 1};
    const TagChange change = {.added = read_names(arena, given),
                              .removed = read_names(arena, invocation_values(invocation, "remove")),
                              .note = invocation_flag(invocation, "note", NULL),
                              .reaches_spans = true};
    TagTarget target = {.person = invocation_flag(invocation, "as", workbench_login_name(arena))};
    const bool has_change = change.added.count || change.removed.count || change.note;
    if (invocation_has(invocation, "undo"))
        return has_change || invocation_has(invocation, "where")
                   ? error_usage(error, "--undo takes back a whole step; give it no tag, note or --where")
                   : undo(invocation, target.person, error);
    if (!has_change)
        return error_usage(error, "name a tag to add, or give --remove, --note or --undo");
    if (!invocation_has(invocation, "where") && (change.added.count || change.note))
        return error_usage(error, "choose the items with --where; --where '' takes them all");
    Selection selection = invocation_selection(invocation);
    selection.person = invocation_flag(invocation, "as", NULL);
    int64_t changed = 0;
    if (!invocation_open(invocation, STORE_WRITE, error) ||
        !selection_rows(invocation->store, arena, &selection, &target.rows, error) ||
        !tags_change(invocation->store, &target, &change, invocation->progress, &changed, error))
        return false;
    console_print("Changed %s's tags on %s of %s.", target.person, string_count(arena, changed),
                  string_counted(arena, (int64_t)target.rows.count, "item"));
    return true;
}

static void details(Buffer *text) {
    buffer_add_string(
        text, "Tags are yours, or those of --as; nobody removes another's. `tagged:NAME` in a query finds\n"
              "them, `assay report STUDY tags` counts them, and `assay rename` renames or merges them.\n");
}

const Command command_tag = {
    .name = "tag",
    .operands = "STUDY [TAG...]",
    .least_operands = 1,
    .most_operands = ANY_NUMBER,
    .flags = "where ref remove note as undo",
    .summary = "add or remove tags on the items that match",
    .details = details,
    .run = run,
};
