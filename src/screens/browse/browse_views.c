/* The menu of saved views: saving, replacing, opening and deleting them. */
#include "browse_views.h"

#include "assay/base/strings.h"
#include "assay/ui/popup.h"

#include <string.h>

/* It lives in the list's arena. */
typedef struct {
    Browse *browse;
    SavedView present;
    SavedViews saved;
} ViewMenu;
typedef LIST(MenuItem) ViewRows;

SavedView browse_present_view(const Browse *browse) {
    return (SavedView){.where = browse->where,
                       .order = browse->order,
                       .ref = browse->bench->ref,
                       .rater = browse->listed.rater};
}

static bool may_write(App *app, const ViewMenu *menu) {
    if (menu->browse->bench->is_read_only)
        app_warn(app, "You may not write to this study; save views in a copy of it");
    return !menu->browse->bench->is_read_only;
}

static bool is_present(Arena *arena, const ViewMenu *menu, const SavedView *view) {
    return string_equal(json_text(arena, view_write(arena, view)),
                        json_text(arena, view_write(arena, &menu->present)));
}

static ViewRows list_rows(Arena *arena, const ViewMenu *menu) {
    ViewRows rows = {0};
    for (size_t i = 0; i < menu->saved.count; i++) {
        const SavedView *view = &menu->saved.items[i];
        LIST_PUSH(
            arena, &rows,
            (MenuItem){view->name, view_describe(arena, view), is_present(arena, menu, view) ? "✓" : NULL});
    }
    return rows;
}

/* --- Saving --- */

static bool save(App *app, const ViewMenu *menu, Error *error) {
    if (!views_save(menu->browse->bench->store, &menu->present, error))
        return false;
    app_notice(app, "Saved the view \"%s\"; v opens it again", menu->present.name);
    app_announce(app, "view-saved");
    return true;
}

static void ask_name(App *app, ViewMenu *menu);

static void choose_replacement(App *app, void *context, size_t index, const char *label) {
    (void)label;
    Error error;
    if (index > 0)
        ask_name(app, context);
    else if (!save(app, context, &error))
        app_error(app, &error);
}

static bool accept_name(App *app, void *context, const char *text, Error *error) {
    ViewMenu *menu = context;
    Arena *arena = app_scratch(app);
    const char *name = menu->present.name = string_trim(&menu->browse->arena, text);
    if (!*name)
        return error_set(error, "a view needs a name; type one, or press Esc");
    for (size_t i = 0; i < menu->saved.count; i++) {
        const SavedView *view = &menu->saved.items[i];
        if (!string_equal(view->name, name) || is_present(arena, menu, view))
            continue;
        const MenuItem choices[] = {
            {"Replace it", arena_printf(arena, "it shows %s", view_describe(arena, view)), NULL},
            {"Use another name", NULL, NULL}};
        popup_menu(app, &(Menu){arena_printf(arena, "There is a view \"%s\"", name), choices,
                                COUNT_OF(choices), 0, choose_replacement, menu});
        return true;
    }
    return save(app, menu, error);
}

static StringList complete_name(void *context, Arena *arena, const char *word) {
    (void)word;
    const ViewMenu *menu = context;
    StringList names = {0};
    for (size_t i = 0; i < menu->saved.count; i++)
        LIST_PUSH(arena, &names, menu->saved.items[i].name);
    return names;
}

static void ask_name(App *app, ViewMenu *menu) {
    if (may_write(app, menu))
        popup_prompt(app, &(LinePrompt){.title = "Save this view as",
                                        .text = menu->present.name,
                                        .hint = view_describe(app_scratch(app), &menu->present),
                                        .accept = accept_name,
                                        .complete = menu->saved.count ? complete_name : NULL,
                                        .context = menu});
}

/* --- Deleting and opening --- */

static void choose_deletion(App *app, void *context, size_t index, const char *label) {
    (void)index;
    const ViewMenu *menu = context;
    Error error;
    if (views_delete(menu->browse->bench->store, label, &error))
        app_notice(app, "Deleted the view \"%s\"", label);
    else
        app_error(app, &error);
}

static void open_view(App *app, const ViewMenu *menu, const SavedView *view) {
    Error error;
    app_return_to(app, menu->browse);
    if (!browse_show_view(app, menu->browse, view, &error))
        app_error(app, &error);
}

static void choose_view(App *app, void *context, size_t index, const char *label) {
    ViewMenu *menu = context;
    Error error;
    if (index == 0) {
        ask_name(app, menu);
    } else if (index > menu->saved.count + 1) {
        if (may_write(app, menu) && !accept_name(app, menu, label, &error))
            app_error(app, &error);
    } else if (index <= menu->saved.count) {
        open_view(app, menu, &menu->saved.items[index - 1]);
    } else if (may_write(app, menu)) {
        const ViewRows rows = list_rows(app_scratch(app), menu);
        popup_menu(app, &(Menu){"Delete a view", rows.items, rows.count, 0, choose_deletion, menu});
    }
}

void browse_ask_views_of(App *app, Browse *browse, const SavedView *present) {
    Arena *arena = app_scratch(app);
    ViewMenu *menu = ARENA_NEW(&browse->arena, ViewMenu, 1);
    *menu = (ViewMenu){.browse = browse,
                       .present = view_read(&browse->arena, view_write(&browse->arena, present))};
    Error error;
    if (!views_list(browse->bench->store, &browse->arena, &menu->saved, &error)) {
        app_error(app, &error);
        return;
    }
    if (!menu->saved.count) {
        ask_name(app, menu);
        return;
    }
    const ViewRows saved = list_rows(arena, menu);
    ViewRows rows = {0};
    LIST_PUSH(arena, &rows, (MenuItem){"Save this view…", NULL, NULL});
    for (size_t i = 0; i < saved.count; i++)
        LIST_PUSH(arena, &rows, saved.items[i]);
    LIST_PUSH(arena, &rows, (MenuItem){"Delete a view…", NULL, NULL});
    popup_menu_or_text(app, &(Menu){"Views", rows.items, rows.count, 0, choose_view, menu},
                       "Enter saves it under this name");
}

void browse_ask_views(App *app, void *state) {
    const SavedView present = browse_present_view(state);
    browse_ask_views_of(app, state, &present);
}

bool browse_has_views(const void *state) {
    return !((const Browse *)state)->within;
}
