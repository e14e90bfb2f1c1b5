/* The keys that mark the probe item in hand as invalid, put a note on the mark, and undo either. */
#include "assay/base/strings.h"
#include "assay/core/verdict_fields.h"
#include "assay/probes/answers/probing.h"
#include "assay/study/work/validity.h"
#include "assay/ui/popup.h"
#include "probe.h"

bool probe_view_load(App *app, ProbeView *view) {
    const ListedItems *trail = view->trail;
    Error error;
    if (trail->index >= trail->rows.count)
        return false;
    const bool ok =
        probe_card_load(&view->card, app_workbench(app)->store, trail->rows.items[trail->index], &error);
    if (!ok)
        app_error(app, &error);
    return ok;
}

static bool may_write(App *app, ProbeView *view) {
    view->is_held = true;
    if (app_workbench(app)->is_read_only)
        app_warn(app, "You may not write to this study, so no mark could be saved");
    return !app_workbench(app)->is_read_only;
}

static const Verdict *own_mark(App *app, const ProbeView *view) {
    return verdicts_find(&view->card.verdicts, PROBE_VALIDITY, app_workbench(app)->person);
}

static void tell_saved(App *app, ProbeView *view) {
    app_workbench(app)->mark_count++;
    if (!probe_view_load(app, view))
        return;
    const Verdict *mine = own_mark(app, view);
    const bool says_invalid = string_equal(verdict_text(mine, VERDICT_LABEL), PROBE_INVALID);
    if (says_invalid != probe_is_marked_invalid(&view->card.verdicts))
        app_warn(app, "Saved, but another's mark keeps it %s", says_invalid ? PROBE_VALID : PROBE_INVALID);
    else if (says_invalid)
        app_notice(app, "Saved as invalid%s", mine->note ? ", with the note" : "; m says why, and u undoes");
    else
        app_notice(app, "Saved as valid");
}

void probe_toggle_mark(App *app, void *state) {
    ProbeView *view = state;
    const Workbench *bench = app_workbench(app);
    Error error;
    if (!may_write(app, state))
        return;
    if (validity_toggle(bench->store, view->card.item.row, bench->person, &error))
        tell_saved(app, view);
    else
        app_error(app, &error);
}

static bool accept_note(App *app, void *context, const char *text, Error *error) {
    ProbeView *view = context;
    const Workbench *bench = app_workbench(app);
    if (!validity_note(bench->store, view->card.item.row, bench->person, text, error))
        return false;
    tell_saved(app, view);
    return true;
}

void probe_ask_note(App *app, void *state) {
    const Verdict *mine = own_mark(app, state);
    if (may_write(app, state))
        popup_prompt(app, &(LinePrompt){"Note", mine ? mine->note : NULL,
                                        mine ? "Enter saves it on your mark"
                                             : "Enter saves it, and marks the item invalid",
                                        "validity", accept_note, .context = state});
}

void probe_undo_mark(App *app, void *state) {
    ProbeView *view = state;
    Workbench *bench = app_workbench(app);
    int64_t row = 0;
    Item item;
    Error error;
    if (!may_write(app, state))
        return;
    if (!validity_undo(bench->store, bench->person, &row, &error) ||
        (row && !store_get_item(bench->store, app_scratch(app), row, ITEM_BRIEF, &item, &error))) {
        app_error(app, &error);
        return;
    }
    if (!row) {
        app_notice(app, "Nothing to undo");
        return;
    }
    bench->mark_count++;
    for (size_t i = 0; i < view->trail->rows.count; i++)
        view->trail->index = view->trail->rows.items[i] == row ? i : view->trail->index;
    if (probe_view_load(app, view))
        app_notice(app, "Took back your last step on %s", item.id);
}
