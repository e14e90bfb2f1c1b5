/* Asks for a tag's new name. */
#include "tag_rename.h"

#include "assay/ui/popup.h"
#include "tag_prompt.h"

static bool accept_name(App *app, void *context, const char *text, Error *error) {
    TagRenamer *renamer = context;
    bool merged = false;
    if (!tags_rename(app_workbench(app)->store, renamer->tag, text, &merged, error))
        return false;
    LIST_PUSH(&renamer->arena, &renamer->renamed, renamer->tag);
    app_notice(app, "%s “%s” %s “%s”", merged ? "Merged" : "Renamed", renamer->tag, merged ? "into" : "to",
               tag_tidy(app_scratch(app), text));
    renamer->changed(app, renamer->context);
    return true;
}

static StringList complete_name(void *context, Arena *arena, const char *word) {
    (void)word;
    const TagRenamer *renamer = context;
    StringList names = {0};
    (void)store_list_tags(app_workbench(renamer->app)->store, arena, &names, &(Error){0});
    return names;
}

void tag_rename_ask(App *app, TagRenamer *renamer, const char *tag) {
    if (!tag_may_write(app))
        return;
    renamer->app = app;
    renamer->tag = arena_string(&renamer->arena, tag);
    popup_prompt(app, &(LinePrompt){
                          .title = arena_printf(app_scratch(app), "Rename the tag “%s” to", tag),
                          .hint = "For everyone, in the whole study. The name of another tag merges the two.",
                          .accept = accept_name,
                          .complete = complete_name,
                          .context = renamer,
                          .is_one_name = true});
}

void tag_rename_undo(App *app, TagRenamer *renamer) {
    const char *from = renamer->renamed.items[renamer->renamed.count - 1], *to = NULL;
    Error error;
    if (!tags_undo_rename(app_workbench(app)->store, app_scratch(app), from, &to, &error)) {
        app_error(app, &error);
        return;
    }
    renamer->renamed.count--;
    app_notice(app, "“%s” is no longer called “%s”", from, to);
    renamer->changed(app, renamer->context);
}
