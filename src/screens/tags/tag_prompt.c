/* The prompt that adds, edits and removes a person's tags and note. */
#include "tag_prompt.h"

#include "assay/base/strings.h"
#include "assay/study/jobs/stepper.h"
#include "assay/text/normalize.h"
#include "assay/ui/dock.h"
#include "assay/ui/editor.h"

#include <stdlib.h>
#include <string.h>

enum { PROMPT_ROWS = 5, QUOTED_CHAR = 32, MOST_OFFERED = 40 };
static const double SLICE_SECONDS = 0.1;
#define BETWEEN_NOTES " · "

typedef struct {
    Arena arena;
    Workbench *bench;
    TagPrompt prompt;
    TagTarget target;
    const char *quote;  /* of prompt.span */
    Tagging before;     /* the person's own, on the target */
    const char *others; /* what other people have put there, or NULL */
    StringList known;
    Editor tags, note;
    bool is_on_note;
    StringList choices; /* that Tab is stepping through, until the next edit */
    size_t chosen;
    const char *error; /* until the next edit */
    TagChange change;  /* being saved, while there is a stepper */
    int64_t changed;
    Stepper *stepper;
} TagPromptState;

bool tag_may_write(App *app) {
    if (app_workbench(app)->is_read_only)
        app_warn(app, "This study is read-only, so its tags cannot be changed; tag a copy of it");
    return !app_workbench(app)->is_read_only;
}

const char *tag_line(Store *store, Arena *arena, int64_t row) {
    Taggings taggings;
    return taggings_load(store, arena, row, &taggings, &(Error){0}) ? taggings_describe(arena, &taggings)
                                                                    : "";
}

static bool is_on_span(const TagPromptState *state) {
    return state->target.span.end_char > 0;
}

static const char *name_items(Arena *arena, const TagPromptState *state) {
    return state->prompt.name        ? state->prompt.name
           : state->prompt.count > 1 ? string_counted(arena, (int64_t)state->prompt.count, "item")
                                     : "this item";
}

static const char *name_target(Arena *arena, const TagPromptState *state) {
    return is_on_span(state) ? arena_printf(arena, "the span “%s”", state->quote) : name_items(arena, state);
}

/* --- What the lines ask for --- */

static TagChange read_change(Arena *arena, const TagPromptState *state) {
    const StringList typed = tags_split(arena, buffer_string(&state->tags.text));
    TagChange change = {0};
    StringList kept = {0};
    for (size_t i = 0; i < typed.count; i++) {
        const bool removes = typed.items[i][0] == '-';
        const char *name = tag_match(arena, &state->known, tag_tidy(arena, typed.items[i] + removes));
        if (removes)
            LIST_PUSH(arena, &change.removed, name);
        else
            LIST_PUSH(arena, &kept, name);
    }
    for (size_t i = 0; i < kept.count; i++)
        if (!strings_contain(&state->before.tags, kept.items[i]) &&
            !strings_contain(&change.removed, kept.items[i]))
            strings_add_unique(arena, &change.added, kept.items[i]);
    for (size_t i = 0; i < state->before.tags.count; i++)
        if (!strings_contain(&kept, state->before.tags.items[i]))
            strings_add_unique(arena, &change.removed, state->before.tags.items[i]);
    /* The editor has no line breaks, so a note is compared as the editor would hold it. */
    Editor untouched = {0};
    editor_set(&untouched, strings_join(arena, &state->before.notes, BETWEEN_NOTES));
    if (!string_equal(buffer_string(&untouched.text), buffer_string(&state->note.text))) {
        change.removed_notes = state->before.notes;
        change.note = string_trim(arena, buffer_string(&state->note.text));
    }
    buffer_free(&untouched.text);
    return change;
}

static bool describe_others(TagPromptState *state, Error *error) {
    Arena *arena = &state->arena;
    Taggings all = {0};
    if (state->target.rows.count == 1 &&
        !taggings_load(state->bench->store, arena, state->target.rows.items[0], &all, error))
        return false;
    StringList parts = {0};
    for (size_t i = 0; i < all.count; i++)
        if (range_equal(all.items[i].span, state->target.span) &&
            !string_equal(all.items[i].person, state->target.person))
            LIST_PUSH(
                arena, &parts,
                arena_printf(arena, "%s: %s", all.items[i].person, tagging_describe(arena, &all.items[i])));
    state->others = parts.count ? strings_join(arena, &parts, "  ") : NULL;
    return true;
}

/* What has been typed so far goes along to the new target. */
static bool aim(TagPromptState *state, bool at_span, Error *error) {
    Arena *arena = &state->arena;
    const TagChange typed = read_change(arena, state);
    const char *line = buffer_string(&state->tags.text);
    const bool is_unfinished = typed.added.count && *tag_tidy(arena, line + tags_last_byte(line));
    TagTarget target = state->target;
    target.span = at_span ? state->prompt.span : (Range){0};
    Tagging before;
    if (!tags_in_common(state->bench->store, arena, &target, &before, error))
        return false;
    state->target = target;
    state->before = before;
    if (state->prompt.highlight)
        *state->prompt.highlight = target.span;
    StringList tags = {.items = before.tags.items, .count = before.tags.count},
               notes = {.items = before.notes.items, .count = before.notes.count};
    for (size_t i = 0; i < typed.added.count; i++)
        strings_add_unique(arena, &tags, typed.added.items[i]);
    if (!string_empty(typed.note) && typed.removed_notes.count == 0)
        strings_add_unique(arena, &notes, typed.note);
    editor_set(&state->tags, arena_printf(arena, "%s%s", strings_join(arena, &tags, ", "),
                                          tags.count && !is_unfinished ? ", " : ""));
    editor_set(&state->note, strings_join(arena, &notes, BETWEEN_NOTES));
    state->choices = (StringList){0};
    return describe_others(state, error);
}

/* --- Completion --- */

/* The start of the name that the cursor is in, past any space, # or - before it. */
static const char *typed_name(Arena *arena, const TagPromptState *state, int32_t *start_char) {
    const char *before =
        text_slice(arena, buffer_string(&state->tags.text), (Range){0, state->tags.cursor_char});
    const char *name = before + tags_last_byte(before);
    name += strspn(name, " #-");
    *start_char = text_char_of_byte(before, (size_t)(name - before));
    return name;
}

/* Those that start so come before those that only contain it. */
static StringList find_choices(Arena *arena, const TagPromptState *state) {
    int32_t start_char = 0;
    const char *name = typed_name(arena, state, &start_char), *line = buffer_string(&state->tags.text);
    const char *sought = text_fold_accents(arena, name, strlen(name));
    const bool removes = start_char > 0 && line[text_byte_of_char(line, start_char - 1)] == '-';
    const StringList listed = tags_split(arena, text_slice(arena, line, (Range){0, start_char}));
    StringList choices = {0}, later = {0};
    for (size_t i = 0; i < state->known.count && choices.count < MOST_OFFERED; i++) {
        const char *tag = state->known.items[i], *folded = text_fold_accents(arena, tag, strlen(tag));
        if (!strstr(folded, sought) || (!removes && strings_contain(&listed, tag)))
            continue;
        StringList *list = string_starts(folded, sought) ? &choices : &later;
        LIST_PUSH(arena, list, tag);
    }
    for (size_t i = 0; i < later.count && choices.count < MOST_OFFERED; i++)
        LIST_PUSH(arena, &choices, later.items[i]);
    return choices;
}

static void switch_line(App *app, void *context) {
    (void)app;
    TagPromptState *state = context;
    state->is_on_note ^= true;
    state->choices = (StringList){0};
}

/* With nothing to complete, Tab goes to the other line, as in any form. */
static void complete(App *app, void *context) {
    TagPromptState *state = context;
    if (state->choices.count) {
        state->chosen = (state->chosen + 1) % state->choices.count;
    } else if (!state->is_on_note) {
        state->choices = find_choices(&state->arena, state);
        state->chosen = 0;
    }
    int32_t start_char = 0;
    const char *name = typed_name(app_scratch(app), state, &start_char);
    if (state->choices.count == 0 ||
        (state->choices.count == 1 && string_equal(name, state->choices.items[0])))
        switch_line(app, state);
    else
        editor_replace(&state->tags, (Range){start_char, state->tags.cursor_char},
                       state->choices.items[state->chosen]);
}

/* --- Drawing --- */

static void draw_choices(const TagPromptState *state, const StringList *choices, Canvas *canvas, Rect line) {
    const size_t chosen = state->choices.count ? state->chosen : 0;
    canvas_put(canvas, &line, "Tab    ", STYLE_DIM);
    for (size_t i = chosen > 1 ? chosen - 1 : 0; i < choices->count && line.cols > 1; i++) {
        canvas_put(canvas, &line, choices->items[i],
                   i == chosen ? STYLE_ACCENT | STYLE_BOLD | STYLE_UNDERLINE : STYLE_DIM);
        canvas_put(canvas, &line, i + 1 < choices->count ? " · " : "", STYLE_DIM);
    }
}

static void draw_remark(const TagPromptState *state, Canvas *canvas, Rect line) {
    Arena *arena = &canvas->arena;
    int32_t start_char = 0;
    const char *name = state->is_on_note ? "" : typed_name(arena, state, &start_char);
    const StringList choices =
        state->is_on_note || state->choices.count ? state->choices : find_choices(arena, state);
    if (state->stepper)
        canvas_text(canvas, line,
                    arena_printf(arena, "Tagging… %.0f%% · Esc stops, and tags none",
                                 100 * stepper_share(state->stepper)),
                    STYLE_ACCENT);
    else if (state->error)
        canvas_text(canvas, line, arena_printf(arena, "✗ %s", state->error), STYLE_ERROR);
    else if (state->others && !*name)
        canvas_text(canvas, line, state->others, STYLE_DIM);
    else if (choices.count)
        draw_choices(state, &choices, canvas, line);
    else
        canvas_text(canvas, line,
                    state->is_on_note ? "       The filter / finds the words of notes"
                    : *name           ? "       A new tag; a comma starts the next"
                                      : "       Commas separate tags; delete a tag to remove it",
                    STYLE_DIM);
}

static void draw_line(Editor *editor, const char *label, bool has_focus, Canvas *canvas, Rect line) {
    canvas_put(canvas, &line, label, has_focus ? STYLE_BOLD : STYLE_DIM);
    canvas_put(canvas, &line, has_focus ? " › " : "   ", STYLE_KEY);
    if (has_focus)
        editor_draw(editor, canvas, line);
    else
        canvas_text(canvas, line, buffer_string(&editor->text), STYLE_PLAIN);
}

static bool has_span(const void *context) {
    return ((const TagPromptState *)context)->prompt.span.end_char > 0;
}

static void draw(App *app, void *context, Canvas *canvas, Rect area) {
    (void)app;
    TagPromptState *state = context;
    Arena *arena = &canvas->arena;
    const Rect inside =
        canvas_frame(canvas, area, arena_printf(arena, "Tag %s", name_target(arena, state)), true);
    const char *aside = state->prompt.count > 1 ? "-NAME removes a tag from all"
                        : !has_span(state)      ? NULL
                        : is_on_span(state)     ? "# the whole item"
                                                : arena_printf(arena, "# the span “%s”", state->quote);
    if (aside)
        canvas_frame_note(canvas, inside, aside, STYLE_DIM);
    const Rect lines = rect_inset(inside, 0, 1);
    draw_line(&state->tags, "Tags", !state->is_on_note, canvas, rect_row(lines, 0));
    draw_line(&state->note, "Note", state->is_on_note, canvas, rect_row(lines, 1));
    draw_remark(state, canvas, rect_row(lines, 2));
}

/* --- Keys --- */

static const char *describe_change(Arena *arena, const TagChange *change) {
    StringList parts = {0};
    for (size_t i = 0; i < change->added.count; i++)
        LIST_PUSH(arena, &parts, arena_printf(arena, "+%s", change->added.items[i]));
    for (size_t i = 0; i < change->removed.count; i++)
        LIST_PUSH(arena, &parts, arena_printf(arena, "−%s", change->removed.items[i]));
    if (change->note)
        LIST_PUSH(arena, &parts, *change->note ? "a note" : "no note");
    return strings_join(arena, &parts, ", ");
}

static void close_saved(App *app, TagPromptState *state) {
    Arena *arena = app_scratch(app);
    app_pop(app);
    if (state->changed == 0) {
        app_notice(app, "Nothing changed; only your own tags can be removed");
        return;
    }
    app_notice(app, "Tagged %s: %s · Ctrl-U undoes",
               state->prompt.count > 1 ? string_counted(arena, state->changed, "item")
               : is_on_span(state)     ? "the span"
                                       : name_items(arena, state),
               describe_change(arena, &state->change));
    app_announce(app, "tagged");
    if (state->prompt.changed)
        state->prompt.changed(app, state->prompt.context);
}

static bool write_change(void *context, const Progress *progress, Error *error) {
    TagPromptState *state = context;
    return tags_change(state->bench->store, &state->target, &state->change, progress, &state->changed, error);
}

/* A huge selection pauses within its batch, for a frame at a time; no other key reaches the study meanwhile.
 */
static bool go_on_saving(App *app, void *context) {
    TagPromptState *state = context;
    Error error;
    if (!state->stepper)
        return false;
    const bool ok = stepper_step(state->stepper, SLICE_SECONDS, &error);
    if (ok && !stepper_is_done(state->stepper))
        return true;
    stepper_close(state->stepper);
    state->stepper = NULL;
    if (ok)
        close_saved(app, state);
    else
        state->error = arena_string(&state->arena, error.message);
    return false;
}

static void save(App *app, void *context) {
    enum { MOST_UNWATCHED_ROWS = 2000 };
    TagPromptState *state = context;
    Error error;
    state->change = read_change(&state->arena, state);
    state->change.reaches_spans = state->prompt.count > 1;
    if (!state->change.added.count && !state->change.removed.count && !state->change.note)
        app_pop(app);
    else if (state->prompt.count > MOST_UNWATCHED_ROWS
                 ? !(state->stepper = stepper_open(write_change, state, &error))
                 : !write_change(state, NULL, &error))
        state->error = arena_string(&state->arena, error.message);
    else if (!state->stepper)
        close_saved(app, state);
}

static void switch_target(App *app, void *context) {
    TagPromptState *state = context;
    Error error;
    if (!aim(state, !is_on_span(state), &error))
        app_error(app, &error);
}

static bool handle(App *app, void *context, const Event *event) {
    TagPromptState *state = context;
    int32_t start_char = 0;
    if (state->stepper)
        return event->kind != EVENT_KEY || (event->key != PRESS_ESCAPE && event->key != (WITH_CTRL | 'c'));
    /* Within a name, as in C#, and in a note, it is a character like any other. */
    if (event->kind == EVENT_KEY && event->key == '#' && !state->is_on_note &&
        !*typed_name(app_scratch(app), state, &start_char))
        return !has_span(state);
    if (!editor_event(state->is_on_note ? &state->note : &state->tags, event))
        return false;
    state->error = NULL;
    state->choices = (StringList){0};
    return true;
}

static void release(App *app, void *context) {
    (void)app;
    TagPromptState *state = context;
    stepper_close(state->stepper);
    buffer_free(&state->tags.text);
    buffer_free(&state->note.text);
    if (state->prompt.highlight)
        *state->prompt.highlight = (Range){0};
    arena_free(&state->arena);
    free(state);
}

static const Action tag_actions[] = {
    {"save-tags", "Enter", "save", "Save the tags and the note", .run = save},
    {"complete-tag", "Tab", "complete", "Complete the tag, and again for the next choice", .run = complete},
    {"tags-or-note", "Down Up", "tags/note", "Go between the tags and the note", .run = switch_line,
     .cap = "↑↓"},
    {"item-or-span", "# Shift-Tab", "item/span", "Tag the span in place of the item, or back",
     .run = switch_target, .available = has_span},
    {0},
};

const ViewType tag_prompt_view = {"Tagging",        tag_actions,     draw, handle, go_on_saving,
                                  .close = release, .is_popup = true};

static bool quote_span(TagPromptState *state, Error *error) {
    Item item;
    if (!store_get_item(state->bench->store, &state->arena, state->target.rows.items[0], ITEM_BRIEF, &item,
                        error))
        return false;
    Range *span = &state->prompt.span;
    if (span->start_char < 0 || span->end_char <= span->start_char ||
        span->end_char > text_length_char(item_target(&item)))
        *span = (Range){0};
    const Range quoted = {span->start_char, MIN(span->end_char, span->start_char + QUOTED_CHAR)};
    state->quote = arena_printf(&state->arena, "%s%s", text_slice(&state->arena, item_target(&item), quoted),
                                quoted.end_char < span->end_char ? "…" : "");
    return true;
}

void tag_prompt_open(App *app, const TagPrompt *prompt) {
    if (prompt->count == 0 || !tag_may_write(app))
        return;
    TagPromptState *state = memory_new(1, sizeof *state);
    Arena *arena = &state->arena;
    state->bench = app_workbench(app);
    state->prompt = *prompt;
    state->prompt.name = arena_string(arena, prompt->name);
    state->target =
        (TagTarget){.person = state->bench->person,
                    .rows = {.items = arena_copy(arena, prompt->rows, prompt->count * sizeof(int64_t)),
                             .count = prompt->count}};
    Error error;
    if (!quote_span(state, &error) || !store_list_tags(state->bench->store, arena, &state->known, &error) ||
        !aim(state, prompt->starts_on_span && has_span(state), &error)) {
        app_error(app, &error);
        release(app, state);
        return;
    }
    app_push(app, &tag_prompt_view, state);
    app_dock(app, PROMPT_ROWS);
}

bool tag_undo(App *app) {
    Workbench *bench = app_workbench(app);
    Arena *arena = app_scratch(app);
    TagUndo undo;
    Item item = {0};
    Error error;
    if (!tag_may_write(app))
        return false;
    if (!tags_undo(bench->store, arena, bench->person, &undo, &error) ||
        (undo.rows.count == 1 &&
         !store_get_item(bench->store, arena, undo.rows.items[0], ITEM_BRIEF, &item, &error))) {
        app_error(app, &error);
        return false;
    }
    const char *what = describe_change(arena, &(TagChange){.added = undo.restored, .removed = undo.removed});
    if (undo.rows.count == 0)
        app_notice(app, "You have no tagging to undo");
    else
        app_notice(app, "Undone on %s: %s",
                   item.id ? arena_printf(arena, "item %s", item.id)
                           : string_counted(arena, (int64_t)undo.rows.count, "item"),
                   *what ? what : "a note");
    return undo.rows.count > 0;
}
