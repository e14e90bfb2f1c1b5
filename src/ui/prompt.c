/* A pop-up that asks for one line, with history and completion. */
#include "app_state.h"

#include "assay/base/strings.h"
#include "assay/text/normalize.h"
#include "assay/ui/editor.h"
#include "assay/ui/popup.h"

#include <stdlib.h>
#include <string.h>

enum { REMARK_ROWS = 5 };

typedef struct {
    Arena arena;
    LinePrompt prompt;
    Editor editor;
    const char *error; /* until the next edit */
    StringList history;
    size_t recalled;    /* history.count while the line is the user's own */
    const char *draft;  /* that line, while an earlier one is shown */
    StringList choices; /* for the word that starts at word_char, until the next edit */
    size_t next_choice;
    int32_t word_char;
} PromptState;

StringList *app_history(App *app, const char *name) {
    for (size_t i = 0; i < app->histories.count; i++)
        if (string_equal(app->histories.items[i].name, name))
            return &app->histories.items[i].lines;
    LIST_PUSH(&app->arena, &app->histories, (History){.name = arena_string(&app->arena, name)});
    return &app->histories.items[app->histories.count - 1].lines;
}

static void forget_remarks(PromptState *state) {
    state->error = NULL;
    state->choices = (StringList){0};
}

static void draw(App *app, void *context, Canvas *canvas, Rect area) {
    (void)app;
    PromptState *state = context;
    const char *remark = state->prompt.hint;
    Style style = STYLE_DIM;
    if (state->error) {
        remark = arena_printf(&canvas->arena, "✗ %s", state->error);
        style = STYLE_ERROR;
    } else if (state->choices.count) {
        remark = strings_join(&canvas->arena, &state->choices, "  ");
        style = STYLE_ACCENT;
    }
    const int needed =
        remark ? canvas_paragraph(canvas, (Rect){.cols = area.cols - 4}, remark, "en", style) : 0;
    const int line_rows = canvas_line_rows(canvas, state->editor.text.data);
    const int rows = line_rows + MIN(needed, REMARK_ROWS);
    /* At the bottom, where it hides least of what it is about. */
    const Rect place = rect_cut_bottom(&area, rows + 2);
    Rect rect = rect_inset(canvas_popup(canvas, place, rows, place.cols, state->prompt.title), 0, 1);
    Rect line = rect_cut_top(&rect, line_rows);
    canvas_put(canvas, &line, "› ", STYLE_KEY);
    editor_draw(&state->editor, canvas, line);
    canvas_paragraph(canvas, rect, remark, "en", style);
}

static void accept_line(App *app, void *context) {
    PromptState *state = context;
    const char *text = buffer_string(&state->editor.text);
    Error error = {0};
    app_pop(app);
    if (!state->prompt.accept(app, state->prompt.context, text, &error)) {
        app_unpop(app, state);
        state->error = arena_string(&state->arena, error.message);
    } else if (state->prompt.history && *text) {
        StringList *lines = app_history(app, state->prompt.history);
        if (!lines->count || !string_equal(lines->items[lines->count - 1], text))
            LIST_PUSH(&app->arena, lines, arena_string(&app->arena, text));
    }
}

static bool has_history(const void *context) {
    return ((const PromptState *)context)->history.count > 0;
}

static void recall(App *app, void *context) {
    PromptState *state = context;
    const size_t count = state->history.count;
    const bool earlier = app_argument(app) < 0;
    if (state->recalled == (earlier ? 0 : count))
        return;
    if (state->recalled == count)
        state->draft = arena_string(&state->arena, state->editor.text.data);
    state->recalled = earlier ? state->recalled - 1 : state->recalled + 1;
    editor_set(&state->editor,
               state->recalled < count ? state->history.items[state->recalled] : state->draft);
    forget_remarks(state);
}

static bool can_complete(const void *context) {
    return ((const PromptState *)context)->prompt.complete != NULL;
}

static const char *common_start(Arena *arena, const StringList *words) {
    const char *first = words->items[0];
    size_t size = strlen(first);
    for (size_t i = 1; i < words->count; i++)
        while (strncmp(first, words->items[i], size) != 0)
            size--;
    while (size > 0 && (first[size] & 0xC0) == 0x80)
        size--;
    return arena_copy(arena, first, size);
}

/* What follows the last space outside quotes. */
static const char *last_word(const char *line) {
    const char *word = line;
    bool is_quoted = false;
    for (const char *at = line; *at; at++) {
        is_quoted ^= *at == '"' && (at == line || at[-1] != '\\');
        word = *at == ' ' && !is_quoted ? at + 1 : word;
    }
    return word;
}

/* Returns what all the choices begin with, or NULL if there is none. */
static const char *find_choices(PromptState *state) {
    Arena *arena = &state->arena;
    const char *before =
        text_slice(arena, buffer_string(&state->editor.text), (Range){0, state->editor.cursor_char});
    const char *word = state->prompt.is_one_name ? before : last_word(before),
               *bare = string_replace(arena, word, "\"", "");
    const StringList offered = state->prompt.complete(state->prompt.context, arena, word);
    forget_remarks(state);
    state->word_char = text_char_of_byte(before, (size_t)(word - before));
    state->next_choice = 0;
    for (size_t i = 0; i < offered.count; i++)
        if (state->prompt.is_one_name
                ? string_starts(text_fold_accents(arena, offered.items[i], strlen(offered.items[i])),
                                text_fold_accents(arena, word, strlen(word)))
                : string_starts(string_replace(arena, offered.items[i], "\"", ""), bare))
            LIST_PUSH(arena, &state->choices, arena_string(arena, offered.items[i]));
    if (state->choices.count == 0)
        return NULL;
    /* Where only some of the choices have quotes, they share less than what was typed. */
    const char *common = common_start(arena, &state->choices);
    return state->choices.count == 1 || string_starts(string_replace(arena, common, "\"", ""), bare) ? common
                                                                                                     : word;
}

/* The first Tab fills in what is certain and lists the choices; the next ones step through them. */
static void complete(App *app, void *context) {
    (void)app;
    PromptState *state = context;
    const size_t count = state->choices.count;
    const char *word = count ? state->choices.items[state->next_choice++ % count] : find_choices(state);
    if (word)
        editor_replace(&state->editor, (Range){state->word_char, state->editor.cursor_char}, word);
    if (state->choices.count == 1)
        forget_remarks(state);
}

static bool handle(App *app, void *context, const Event *event) {
    (void)app;
    PromptState *state = context;
    const bool edited = editor_event(&state->editor, event);
    if (edited)
        forget_remarks(state);
    return edited;
}

static void release(App *app, void *context) {
    (void)app;
    PromptState *state = context;
    buffer_free(&state->editor.text);
    arena_free(&state->arena);
    free(state);
}

static const Action prompt_actions[] = {
    {"accept", "Enter", "accept", "Accept the line", .run = accept_line},
    {"complete", "Tab", "complete", "Complete the word", .run = complete, .available = can_complete},
    {"earlier", "Up", "history", "Recall an earlier line", .run = recall, .available = has_history,
     .argument = -1, .cap = "↑↓"},
    {"later", "Down", NULL, "Recall a later line", .run = recall, .available = has_history, .argument = 1},
    {0},
};

static const ViewType prompt_view = {
    .actions = prompt_actions, .draw = draw, .event = handle, .close = release, .is_popup = true};

void popup_prompt(App *app, const LinePrompt *prompt) {
    PromptState *state = memory_new(1, sizeof *state);
    state->prompt = *prompt;
    state->prompt.title = arena_string(&state->arena, prompt->title);
    state->prompt.hint = arena_string(&state->arena, prompt->hint);
    state->prompt.history = arena_string(&state->arena, prompt->history);
    editor_set(&state->editor, prompt->text);
    if (prompt->history)
        state->history = *app_history(app, prompt->history);
    state->recalled = state->history.count;
    app_push(app, &prompt_view, state);
}
