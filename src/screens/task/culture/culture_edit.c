/* Corrections on the `culture` screen: the text, its English, its type and its mask. */
#include "culture.h"

#include "assay/base/strings.h"
#include "assay/study/work/work_add.h"
#include "assay/ui/popup.h"

static CorrectedItem mended(const Culture *culture) {
    return culture_mended(culture_item(culture), task_frame_unit(&culture->frame)->mine);
}

/* What the person added is replaced, so that colleagues and exports get it as it was meant. */
static bool correct_addition(App *app, Culture *culture, VerdictText field, const char *value, Error *error) {
    TaskFrame *frame = &culture->frame;
    Addition addition = addition_read(culture_item(culture), task_frame_unit(frame)->mine);
    *(field == VERDICT_TYPE ? &addition.type : &addition.text) = value;
    Error own;
    const bool ok = work_replace_addition(frame->work, addition, error ? error : &own);
    if (ok)
        task_frame_jump(app, frame, work_current(frame->work)->number);
    else if (!error)
        app_error(app, &own);
    return ok;
}

/* Going back to what the item says, or to nothing, removes the correction. */
static bool correct(App *app, Culture *culture, VerdictText field, const char *value, Error *error) {
    TaskFrame *frame = &culture->frame;
    const bool is_added = work_can_add(frame->work) && verdict_is_addition(task_frame_unit(frame)->mine);
    if (is_added && field != VERDICT_ENGLISH)
        return string_empty(value) || correct_addition(app, culture, field, value, error);
    if (is_added && !string_empty(value) &&
        !(value = addition_tidy_text(app_scratch(app), culture_item(culture)->kind, value, error)))
        return false;
    const CorrectedItem given = culture_mended(culture_item(culture), NULL);
    const char *original = field == VERDICT_TYPE      ? given.type
                           : field == VERDICT_ENGLISH ? given.english
                                                      : given.text;
    value = string_empty(value) || string_equal(value, original) ? NULL : value;
    if (string_equal(value, verdict_text(task_frame_unit(frame)->mine, field)))
        return true;
    const IntList numbers = {.items = &(int64_t){(int64_t)work_current(frame->work)->number}, .count = 1};
    if (!error)
        return task_frame_set_field(app, frame, &numbers, field, value);
    frame->is_unsaved = !work_set_field(frame->work, &numbers, field, value, error);
    return !frame->is_unsaved || error_prefix(error, "NOT saved");
}

static bool accept_text(App *app, void *context, const char *text, Error *error) {
    return correct(app, context, VERDICT_CORRECTION, text, error);
}

static bool accept_english(App *app, void *context, const char *text, Error *error) {
    return correct(app, context, VERDICT_ENGLISH, text, error);
}

static const char *const CORRECTION_HINT = "Enter saves the correction; an empty one removes it";

void culture_ask_text(App *app, void *state) {
    popup_prompt(app, &(LinePrompt){.title = "Correct the text",
                                    .text = mended(state).text,
                                    .hint = CORRECTION_HINT,
                                    .accept = accept_text,
                                    .context = state});
}

void culture_ask_english(App *app, void *state) {
    popup_prompt(app, &(LinePrompt){.title = "Correct the English",
                                    .text = mended(state).english,
                                    .hint = CORRECTION_HINT,
                                    .accept = accept_english,
                                    .context = state});
}

static bool accept_type(App *app, void *context, const char *text, Error *error) {
    return correct(app, context, VERDICT_TYPE, text, error);
}

static void choose_type(App *app, void *context, size_t index, const char *label) {
    if (index < work_types(((TaskFrame *)context)->work, app_scratch(app)).count)
        correct(app, context, VERDICT_TYPE, label, NULL);
    else
        popup_prompt(app, &(LinePrompt){.title = "Correct the type",
                                        .hint = CORRECTION_HINT,
                                        .accept = accept_type,
                                        .context = context});
}

void culture_ask_type(App *app, void *state) {
    const StringList types = work_types(((TaskFrame *)state)->work, app_scratch(app));
    MenuItem *items = ARENA_NEW(app_scratch(app), MenuItem, types.count + 1);
    size_t selected = 0;
    for (size_t i = 0; i < types.count; i++) {
        items[i].label = types.items[i];
        selected = string_equal(types.items[i], mended(state).type) ? i : selected;
    }
    items[types.count].label = "another type…";
    popup_menu(app, &(Menu){.title = "Correct the type",
                            .items = items,
                            .count = types.count + 1,
                            .selected = selected,
                            .choose = choose_type,
                            .context = state});
}

/* The cursor takes a mask for one word, brackets and all. */
static void stop_at_masks(Pane *pane, Arena *arena, const RangeList *masks) {
    const SegmentList *words = pane_words(pane);
    RangeList stops = {0};
    size_t mask = 0;
    for (size_t i = 0; i < words->count || mask < masks->count;) {
        const bool is_mask = mask < masks->count && (i == words->count || masks->items[mask].start_char <
                                                                              words->items[i].range.end_char);
        const Range next = is_mask ? masks->items[mask++] : words->items[i++].range;
        if (stops.count == 0 || next.start_char >= stops.items[stops.count - 1].end_char)
            LIST_PUSH(arena, &stops, next);
    }
    pane_set_words(pane, stops.items, stops.count);
}

void culture_start_masking(App *app, void *state) {
    Culture *culture = state;
    Pane *pane = &culture->pane;
    const RangeList masks = culture_find_masks(app_scratch(app), mended(culture).text);
    pane_set_text(pane, mended(culture).text, culture_item(culture)->lang);
    pane->cursor_style = STYLE_CURSOR;
    pane->selectable = true;
    stop_at_masks(pane, app_scratch(app), &masks);
    for (size_t i = 0; i < masks.count; i++)
        pane_highlight(pane, masks.items[i], STYLE_ACCENT | STYLE_BOLD);
    pane_go_to(pane, masks.count ? masks.items[0].start_char : 0);
    culture->mode = CULTURE_MASKING;
    culture->is_selecting = false;
}

void culture_put_mask(App *app, void *state) {
    Culture *culture = state;
    Range place = pane_selection(&culture->pane);
    if (app_argument(app))
        place.start_char = place.end_char = app_argument(app) < 0 ? place.start_char : place.end_char;
    if (correct(app, culture, VERDICT_CORRECTION,
                culture_place_mask(app_scratch(app), culture->pane.text, culture->pane.lang, place), NULL))
        culture->mode = CULTURE_CARD;
}
