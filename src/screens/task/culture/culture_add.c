/* The form on the `culture` screen in which a person adds an entity or writes a context. */
#include "culture.h"

#include "assay/base/strings.h"
#include "assay/study/work/work_add.h"
#include "assay/text/language.h"
#include "assay/ui/editor.h"

#include <stdlib.h>

enum { NAME_COLS = 13, REMARK_ROWS = 2, MOST_FORM_COLS = 110 };
typedef enum {
    ROW_LANGUAGE,
    ROW_KIND,
    ROW_TEXT,
    ROW_ENGLISH,
    ROW_TYPE,
    ROW_LABEL,
    ROW_SENTIMENT,
    ROW_COUNT
} FormRow;

typedef struct {
    Arena arena;
    Culture *culture;
    Addition addition; /* but for the texts, which are in the editors */
    Editor text, english;
    StringList types, language_names;
    Headwords languages; /* an item for each of those names */
    FormRow row;
    Rect places[ROW_COUNT]; /* where the rows were last drawn */
    const char *problem;    /* until the next key */
} AddForm;

static bool is_context(const AddForm *form) {
    return form->addition.kind == ITEM_CONTEXT;
}

static FormRow first_row(const AddForm *form) {
    return form->languages.count > 1 ? ROW_LANGUAGE : ROW_KIND;
}

static FormRow last_row(const AddForm *form) {
    return is_context(form) ? ROW_SENTIMENT : ROW_LABEL;
}

static Editor *editor_of(AddForm *form, FormRow row) {
    return row == ROW_TEXT ? &form->text : row == ROW_ENGLISH ? &form->english : NULL;
}

static bool is_choosing(const void *state) {
    const FormRow row = ((const AddForm *)state)->row;
    return row != ROW_TEXT && row != ROW_ENGLISH;
}

static bool is_writing_context(const void *state) {
    return is_context(state) && !is_choosing(state);
}

static StringList list_of(const char *const *names) {
    StringList list = {.items = (const char **)names};
    while (names[list.count])
        list.count++;
    return list;
}

static StringList choices_of(const AddForm *form, FormRow row) {
    static const char *const kinds[] = {"entity", "context", NULL};
    if (row == ROW_LANGUAGE)
        return form->language_names;
    return row == ROW_TYPE ? form->types
                           : list_of(row == ROW_KIND    ? kinds
                                     : row == ROW_LABEL ? culture_labels(form->addition.kind)
                                                        : culture_sentiments);
}

static const char *chosen_in(const AddForm *form, FormRow row) {
    const Addition *addition = &form->addition;
    for (size_t i = 0; row == ROW_LANGUAGE && i < form->languages.count; i++)
        if (string_equal(form->languages.items[i].lang, string_or(addition->lang, "")) &&
            string_equal(form->languages.items[i].target_culture, string_or(addition->target_culture, "")))
            return form->language_names.items[i];
    return row == ROW_LANGUAGE ? NULL
           : row == ROW_KIND   ? item_kind_name(addition->kind)
           : row == ROW_TYPE   ? addition->type
           : row == ROW_LABEL  ? addition->label
                               : addition->sentiment;
}

/* --- Keys --- */

static void choose(AddForm *form, FormRow row, size_t place) {
    Addition *addition = &form->addition;
    const char *choice = choices_of(form, row).items[place];
    if (row == ROW_LANGUAGE) {
        const Headword *word = &form->languages.items[place];
        addition->lang = *word->lang ? word->lang : NULL;
        addition->target_culture = *word->target_culture ? word->target_culture : NULL;
    } else if (row == ROW_KIND) {
        addition->kind = place ? ITEM_CONTEXT : ITEM_ENTITY;
        addition->label = addition->sentiment = NULL;
    } else {
        *(row == ROW_TYPE    ? &addition->type
          : row == ROW_LABEL ? &addition->label
                             : &addition->sentiment) = choice;
    }
}

static void cycle(App *app, void *state) {
    AddForm *form = state;
    const StringList choices = choices_of(form, form->row);
    size_t place = 0;
    while (place < choices.count && !string_equal(choices.items[place], chosen_in(form, form->row)))
        place++;
    if (choices.count)
        choose(form, form->row,
               place == choices.count
                   ? 0
                   : (place + (app_argument(app) > 0 ? 1 : choices.count - 1)) % choices.count);
}

static void move_row(App *app, void *state) {
    AddForm *form = state;
    const int first = (int)first_row(form), count = (int)last_row(form) + 1 - first;
    form->row = (FormRow)(first + ((int)form->row - first + count + app_argument(app)) % count);
}

static void put_mask(App *app, void *state) {
    (void)app;
    Editor *editor = editor_of(state, ((AddForm *)state)->row);
    editor_replace(editor, (Range){editor->cursor_char, editor->cursor_char}, CULTURE_MASK);
}

static bool complain(AddForm *form, FormRow row, const char *message) {
    form->problem = arena_printf(&form->arena, "✗ %s", culture_title(&form->arena, message));
    form->row = row;
    return false;
}

/* Checks the texts up to that row, and goes to the one at fault. */
static bool read_texts(AddForm *form, Arena *arena, FormRow row, Addition *addition) {
    Error error;
    *addition = form->addition;
    addition->text = buffer_string(&form->text.text);
    if (!addition_tidy(arena, addition, &error) ||
        !work_check_new(form->culture->frame.work, addition, &error))
        return complain(form, ROW_TEXT, error.message);
    addition->english = row > ROW_TEXT ? buffer_string(&form->english.text) : NULL;
    return addition_tidy(arena, addition, &error) || complain(form, ROW_ENGLISH, error.message);
}

static void save(App *app, AddForm *form) {
    TaskFrame *frame = &form->culture->frame;
    Addition addition;
    Error error;
    if (!read_texts(form, app_scratch(app), ROW_COUNT, &addition) ||
        (!addition.label && !complain(form, ROW_LABEL, "give it a label first")))
        return;
    if (!work_add(frame->work, addition, &error)) {
        complain(form, form->row, arena_printf(app_scratch(app), "NOT saved: %s", error.message));
        return;
    }
    frame->screen->changed(frame, TASK_NEW_UNIT);
    app_pop(app);
    app_notice(app, "Added at the end of your queue: %s", addition.text);
}

static void go_on(App *app, void *state) {
    AddForm *form = state;
    Addition addition;
    if (form->row == last_row(form))
        save(app, form);
    else if (is_choosing(form) || read_texts(form, app_scratch(app), form->row, &addition))
        /* The type in hand is mostly right. */
        form->row = form->row == ROW_ENGLISH ? ROW_LABEL : (FormRow)(form->row + 1);
}

/* The digits are those of the screen below. */
static void give_digit(App *app, AddForm *form, size_t place) {
    const bool is_sentiment = place >= 3;
    if (is_sentiment ? !is_context(form) : place >= choices_of(form, ROW_LABEL).count)
        return;
    form->row = is_sentiment ? ROW_SENTIMENT : ROW_LABEL;
    choose(form, form->row, place % 3);
    go_on(app, form);
}

static bool handle(App *app, void *state, const Event *event) {
    AddForm *form = state;
    form->problem = NULL;
    for (FormRow row = first_row(form); event->kind == EVENT_CLICK && row <= last_row(form); row++)
        if (rect_holds(form->places[row], event->row, event->col)) {
            form->row = row;
            return true;
        }
    if (!is_choosing(form))
        return editor_event(editor_of(form, form->row), event);
    const bool is_digit = event->kind == EVENT_KEY && event->key >= '1' && event->key <= '6';
    if (is_digit)
        give_digit(app, form, event->key - '1');
    return is_digit;
}

/* --- Drawing --- */

static void draw_choices(const AddForm *form, Canvas *canvas, Rect line, FormRow row) {
    Arena *arena = &canvas->arena;
    if (row == ROW_TYPE || row == ROW_LANGUAGE) {
        canvas_text(canvas, line, arena_printf(arena, "‹ %s ›", string_or(chosen_in(form, row), "none")),
                    STYLE_PLAIN);
        return;
    }
    const StringList choices = choices_of(form, row);
    for (size_t i = 0; i < choices.count; i++) {
        const char *name = choices.items[i];
        const bool is_chosen = string_equal(name, chosen_in(form, row));
        if (row != ROW_KIND)
            canvas_put(canvas, &line, arena_printf(arena, "%zu ", i + (row == ROW_LABEL ? 1 : 4)), STYLE_KEY);
        canvas_put(canvas, &line, string_equal(name, "western") ? "Western" : name,
                   is_chosen ? STYLE_SUCCESS | STYLE_BOLD : STYLE_PLAIN);
        canvas_put(canvas, &line, is_chosen ? " ✓  " : "    ", STYLE_SUCCESS);
    }
}

static const char *hint_of(const AddForm *form) {
    static const char *const hints[ROW_COUNT][2] = {
        {"← and → change the language.", "← and → change the language."},
        {"An entity is a name or a thing.", "A context is a sentence with a gap for an entity."},
        {"Write it as you would in your language.", "Write a sentence; F3 puts the " CULTURE_MASK " in."},
        {"Optional.", "Optional; it needs a " CULTURE_MASK " too."},
        {"← and → change the type.", "← and → change the type of what fills the mask."},
        {"A digit labels it, and adds it.", "Grounded if only a native entity fits."},
        {NULL, "A digit adds it; so does Enter, without a sentiment."}};
    return hints[form->row][is_context(form)];
}

static int rows_of(AddForm *form, const Canvas *canvas, FormRow row) {
    const Editor *editor = editor_of(form, row);
    return editor ? canvas_line_rows(canvas, editor->text.data) : 1;
}

static void draw(App *app, void *state, Canvas *canvas, Rect area) {
    (void)app;
    static const char *const names[ROW_COUNT] = {"Language", "Kind",  "Text",     "English",
                                                 "Type",     "Label", "Sentiment"};
    AddForm *form = state;
    Item subject = addition_item(&canvas->arena, &form->addition);
    cJSON_DeleteItemFromObjectCaseSensitive(subject.meta, "type");
    int rows = 1 + REMARK_ROWS;
    for (FormRow row = first_row(form); row <= last_row(form); row++)
        rows += rows_of(form, canvas, row);
    const char *title =
        arena_printf(&canvas->arena, "Add · %s", culture_name_subject(&canvas->arena, &subject, NULL));
    Rect inside =
        rect_inset(canvas_popup(canvas, area, rows, MIN(area.cols - 2, MOST_FORM_COLS), title), 0, 1);
    for (FormRow row = first_row(form); row <= last_row(form); row++) {
        Rect line = form->places[row] = rect_cut_top(&inside, rows_of(form, canvas, row));
        const bool is_here = row == form->row;
        Editor *editor = editor_of(form, row);
        canvas_text(canvas, rect_cut_left(&line, NAME_COLS),
                    arena_printf(&canvas->arena, "%s %s", is_here ? "▸" : " ", names[row]),
                    is_here ? STYLE_ACCENT | STYLE_BOLD : STYLE_DIM);
        if (!editor)
            draw_choices(form, canvas, line, row);
        else if (is_here)
            editor_draw(editor, canvas, line);
        else
            canvas_text(canvas, line, editor->text.data, STYLE_PLAIN);
    }
    rect_cut_top(&inside, inside.rows > REMARK_ROWS);
    rect_cut_left(&inside, 2);
    canvas_paragraph(canvas, inside, string_or(form->problem, hint_of(form)), "en",
                     form->problem ? STYLE_ERROR : STYLE_DIM);
}

static void release(App *app, void *state) {
    (void)app;
    AddForm *form = state;
    buffer_free(&form->text.text);
    buffer_free(&form->english.text);
    arena_free(&form->arena);
    free(form);
}

static const Action form_actions[] = {
    {"go-on", "Enter", "next", "Go on, and from the last row add it", .run = go_on},
    {"put-mask", "F3 Insert", "mask", "Put the mask at the cursor", .run = put_mask,
     .available = is_writing_context},
    {"next-choice", "Right Space", "choose", "Take the next choice", .run = cycle, .available = is_choosing,
     .argument = 1, .cap = "←→"},
    {"previous-choice", "Left", NULL, "Take the previous choice", .run = cycle, .available = is_choosing,
     .argument = -1},
    {"next-row", "Down Tab", "row", "Go to the next row", .run = move_row, .argument = 1, .cap = "↑↓"},
    {"previous-row", "Up Shift-Tab", NULL, "Go to the previous row", .run = move_row, .argument = -1},
    {0},
};

static const ViewType form_view = {
    .actions = form_actions, .draw = draw, .event = handle, .close = release, .is_popup = true};

static void list_languages(AddForm *form) {
    Arena *arena = &form->arena;
    form->languages = work_languages(form->culture->frame.work, arena);
    for (size_t i = 0; i < form->languages.count; i++) {
        const Headword *word = &form->languages.items[i];
        const char *name = text_language_name(arena, word->lang);
        if (*word->target_culture)
            name = arena_printf(arena, "%s · %s culture", name, culture_title(arena, word->target_culture));
        LIST_PUSH(arena, &form->language_names, name);
    }
}

void culture_ask_addition(App *app, void *state) {
    AddForm *form = memory_new(1, sizeof *form);
    const Addition in_hand = addition_read(culture_item(state), NULL);
    form->culture = state;
    form->addition = (Addition){.kind = in_hand.kind,
                                .lang = arena_string(&form->arena, in_hand.lang),
                                .target_culture = arena_string(&form->arena, in_hand.target_culture),
                                .type = arena_string(&form->arena, in_hand.type),
                                .text = ""};
    form->types = work_types(form->culture->frame.work, &form->arena);
    list_languages(form);
    form->row = ROW_TEXT;
    app_push(app, &form_view, form);
}

void culture_withdraw(App *app, void *state) {
    TaskFrame *frame = state;
    Error error;
    if (work_withdraw_addition(frame->work, &error))
        app_notice(app, "Withdrawn; undo brings it back");
    else
        app_error(app, &error);
    frame->screen->changed(frame, TASK_NEW_ITEM);
}
