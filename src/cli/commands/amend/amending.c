/* Reads the flags of a removal or a rename, and tells what it did. */
#include "amending.h"

#include "assay/base/strings.h"
#include "assay/cli/console.h"

bool amending_read_request(const Invocation *invocation, AmendRequest *request, Error *error) {
    *request = (AmendRequest){.is_dry_run = invocation_has(invocation, "dry-run")};
    const struct {
        const char *flag, **value;
    } flags[] = {{"set", &request->set},     {"rater", &request->rater}, {"where", &request->where},
                 {"label", &request->label}, {"task", &request->task},   {"ref", &request->ref},
                 {"to", &request->to}};
    for (size_t i = 0; i < COUNT_OF(flags); i++) {
        const StringList values = invocation_values(invocation, flags[i].flag);
        if (values.count > 1)
            return error_usage(
                error, "give --%s once; each change is a command of its own, so that it can be undone alone",
                flags[i].flag);
        if (values.count && !*string_trim(invocation->arena, values.items[0]))
            return error_usage(error, "--%s is empty", flags[i].flag);
        *flags[i].value = values.count ? values.items[0] : NULL;
    }
    return true;
}

bool amending_list(Invocation *invocation, Error *error) {
    Changes changes;
    if (invocation->flags.count > 1)
        return error_usage(error, "--list takes no other flag");
    if (!invocation_open(invocation, STORE_READ, error) ||
        !amend_list(invocation->store, invocation->arena, &changes, error))
        return false;
    for (size_t i = 0; i < changes.count; i++)
        console_print("%s %s%s", changes.items[i].is_removal ? "Removed" : "Renamed", changes.items[i].what,
                      changes.items[i].is_undone ? " (undone)" : "");
    if (changes.count == 0)
        console_print("Nothing has been removed or renamed.");
    return true;
}

static void print_summary(Arena *arena, const AmendRequest *request, const AmendSummary *summary,
                          const char *verb) {
    const bool removes_items = !request->to && (request->set || request->where) && !request->rater;
    AmendEffect effect = summary->effect;
    const int64_t staying = removes_items && !string_starts(verb, "Undid") ? effect.items.changed : 0;
    effect.items.changed -= staying;
    const char *what = amend_describe_effect(arena, &effect);
    console_print("%s %s%s%s.", verb,
                  summary->merges
                      ? string_replace(arena, summary->what, arena_printf(arena, " to \"%s\"", request->to),
                                       arena_printf(arena, " into \"%s\"", request->to))
                      : summary->what,
                  what ? ": " : "", string_or(what, ""));
    if (staying)
        console_print(
            "%s also in another set, or there with other metadata, and %s.",
            arena_printf(arena, "%s %s", string_counted(arena, staying, "item"), staying == 1 ? "is" : "are"),
            staying == 1 ? "stays" : "stay");
    const bool removes_rater = request->rater && string_equal(verb, "Removed");
    if (effect.plans && removes_rater)
        console_print(
            "The plans no longer name them; `assay plan STUDY TASK` deals their items to the others.");
    else if (effect.plans)
        console_print("The plans were changed to match.");
    if (summary->conflicts)
        console_print("%s now with two different answers by %s, and neither counts until they answer again; "
                      "--where is:conflict lists them.",
                      string_counted(arena, summary->conflicts, "item"), request->to);
    if (request->is_dry_run)
        console_print("This was a dry run: nothing was changed.");
}

bool amending_run(Invocation *invocation, const AmendRequest *request, bool is_removal, Error *error) {
    const bool undoes = invocation_has(invocation, "undo");
    Arena *arena = invocation->arena;
    AmendSummary summary;
    interrupt_catch();
    if (!invocation_open(invocation, STORE_WRITE, error) ||
        !(undoes ? amend_undo(invocation->store, arena, request, is_removal, invocation->progress, &summary,
                              error)
                 : (is_removal ? amend_remove : amend_rename)(invocation->store, arena, request,
                                                              invocation->progress, &summary, error)))
        return false;
    print_summary(arena, request, &summary,
                  undoes           ? is_removal ? "Undid the removal of" : "Undid the rename of"
                  : is_removal     ? "Removed"
                  : summary.merges ? "Merged"
                                   : "Renamed");
    return true;
}
