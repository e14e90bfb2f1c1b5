/* Edits a scratch copy of the item in hand, for the live scorers to respond to. Nothing is stored. */
#include "inspect.h"

#include "assay/base/strings.h"
#include "assay/ui/popup.h"

Range inspect_sentence(Arena *arena, const Pane *pane) {
    const SegmentList sentences = text_sentences(arena, pane->text, pane->lang);
    return sentences.count
               ? sentences.items[MIN(segments_find(&sentences, pane->cursor.start_char), sentences.count - 1)]
                     .range
               : (Range){0};
}

bool compare_can_edit(const void *state) {
    return ((const Inspector *)state)->item.kind == ITEM_OUTPUT;
}

bool compare_is_edited(const void *state) {
    return ((const Inspector *)state)->earlier.count > 0;
}

/* Both cursors stay where they were, as far as the new texts allow. */
static void show(App *app, Inspector *inspector, Item item) {
    ItemPanes *panes = &inspector->panes;
    const int32_t output_char = pane_selection(&panes->output).start_char,
                  input_char = pane_selection(&panes->input).start_char;
    inspector->item = item;
    item_panes_set(panes, &item);
    pane_go_to(&panes->output, output_char);
    pane_go_to(&panes->input, input_char);
    inspector->followed_cursor = inspector->followed_place = (Range){0};
    inspect_list_stored(inspector);
    inspect_ask_live(app, inspector);
}

static bool accept_edit(App *app, void *state, const char *text, Error *error) {
    (void)error;
    Inspector *inspector = state;
    const Pane *pane = item_panes_focused(&inspector->panes);
    if (string_equal(text, text_slice(app_scratch(app), pane->text, inspector->edited)))
        return true;
    LIST_PUSH(&inspector->arena, &inspector->earlier, inspector->item);
    show(app, inspector,
         scratch_edit(&inspector->arena, &inspector->item, inspector->panes.input_has_focus,
                      inspector->edited, text));
    return true;
}

void compare_edit(App *app, void *state) {
    Inspector *inspector = state;
    Arena *arena = app_scratch(app);
    const Pane *pane = item_panes_focused(&inspector->panes);
    inspector->edited =
        app_argument(app) == EDIT_SENTENCE ? inspect_sentence(arena, pane) : pane_selection(pane);
    popup_prompt(
        app, &(LinePrompt){.title = inspector->panes.input_has_focus ? "Edit a scratch copy of the input"
                                                                     : "Edit a scratch copy of the output",
                           .text = text_slice(arena, pane->text, inspector->edited),
                           .hint = "Enter has every running scorer judge the copy. Nothing is stored.",
                           .accept = accept_edit,
                           .context = inspector});
}

void compare_undo_edit(App *app, void *state) {
    Inspector *inspector = state;
    show(app, inspector, inspector->earlier.items[--inspector->earlier.count]);
}
