/* Two screens that use every part of the toolkit, for its tests and as an example. Arguments: a text and its
 * language, which open the text screen alone. */
#include "assay/base/strings.h"
#include "assay/ui/listing.h"
#include "assay/ui/pane.h"
#include "assay/ui/popup.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char output_text[] =
    "The bridge opened in 1923 and carries eight lanes. It was painted green for "
    "its centenary.\n\nFerries still cross below it.";

typedef struct {
    Pane panes[2];
    int focus;
} Reader;

static void move_cursor(App *app, void *state) {
    Reader *reader = state;
    pane_move(&reader->panes[reader->focus], (Motion)app_argument(app));
}

static void switch_pane(App *app, void *state) {
    (void)app;
    ((Reader *)state)->focus ^= 1;
}

static bool is_selecting(const void *state) {
    return ((const Reader *)state)->panes[0].selecting;
}

static void start_selection(App *app, void *state) {
    (void)app;
    pane_select(&((Reader *)state)->panes[0]);
}

static void end_selection(App *app, void *state) {
    (void)app;
    ((Reader *)state)->panes[0].selecting = false;
}

static void show_last_passage(App *app, void *state) {
    (void)app;
    Pane *input = &((Reader *)state)->panes[1];
    const int32_t end_char = text_length_char(input->text);
    pane_show(input, (Range){end_char - 5, end_char});
}

static void draw_reader(App *app, void *state, Canvas *canvas, Rect area) {
    Reader *reader = state;
    Pane *output = &reader->panes[0], *input = &reader->panes[1];
    const Range chosen = pane_selection(output);
    app_header(app, "bridges · o1 · QA", "12 of 340 · missed:lexical",
               arena_printf(&canvas->arena, "[%d, %d)", chosen.start_char, chosen.end_char));
    const Rect strip = canvas_frame(canvas, rect_share_bottom(&area, 4), "Raters", false);
    const Rect first =
        area.cols < 60 ? rect_share_top(&area, area.rows / 2) : rect_share_left(&area, area.cols / 2);
    const Rect places[] = {canvas_frame(canvas, first, "Output", reader->focus == 0),
                           canvas_frame(canvas, area, "Input", reader->focus == 1)};
    canvas_frame_note(canvas, places[1], "2 passages", STYLE_DIM);
    pane_clear_highlights(input);
    if (output->cursor.start_char == 21) {
        const Range evidence[] = {{21, 25}, {0, 3}, {39, 44}};
        const char *const marks[] = {"¹", "²", "³"};
        for (int i = 0; i < 3; i++) {
            pane_highlight(input, evidence[i], style_of_evidence(i + 1));
            pane_mark(input, evidence[i], marks[i], STYLE_EVIDENCE_INK);
        }
    }
    for (int i = 0; i < 2; i++) {
        reader->panes[i].cursor_style = reader->focus == i ? STYLE_CURSOR : i ? 0 : STYLE_CURSOR_IDLE;
        pane_draw(&reader->panes[i], canvas, places[i]);
    }
    for (int i = 0; i < 2; i++) {
        Rect line = rect_inset(rect_row(strip, i), 0, 1);
        canvas_text(canvas, rect_cut_left(&line, 10), i ? "lexical" : "gold", STYLE_PLAIN);
        canvas_meter(canvas, rect_cut_left(&line, 20), i ? 0.25 : 0.8,
                     i ? STYLE_BASELESS_INK : STYLE_SUCCESS);
    }
}

static bool handle_reader(App *app, void *state, const Event *event) {
    (void)app;
    Reader *reader = state;
    return pane_mouse(&reader->panes[0], event) || pane_mouse(&reader->panes[1], event);
}

static void close_reader(App *app, void *state) {
    (void)app;
    Reader *reader = state;
    pane_free(&reader->panes[0]);
    pane_free(&reader->panes[1]);
    free(reader);
}

static const Action reader_actions[] = {
    TEXT_ACTIONS(move_cursor, "word"),
    {"other-pane", "Tab", "pane", "Go to the other pane", .run = switch_pane},
    {"unselect", "Esc", "cancel", "Drop the selection", .run = end_selection, .available = is_selecting},
    {"select", "v F3", "select", "Start a selection", .run = start_selection},
    {"last-passage", "e F4", "evidence", "Show the end of the input", .run = show_last_passage},
    {0},
};

static const ViewType reader_view = {"Reader", reader_actions, draw_reader, handle_reader,
                                     .close = close_reader};

static void open_reader(App *app, const char *text, const char *lang) {
    Reader *reader = memory_new(1, sizeof *reader);
    Pane *output = &reader->panes[0], *input = &reader->panes[1];
    output->selectable = true;
    pane_set_text(output, text, lang);
    if (text == output_text) {
        pane_highlight(output, (Range){21, 25}, style_of_span("conflict"));
        pane_highlight(output, (Range){58, 71}, style_of_span("baseless"));
        pane_highlight(output, (Range){92, 99}, style_of_span(NULL));
    }
    const char *source = "The bridge opened in 1932, after eight years of work.\n";
    const int32_t second_char = text_length_char(source);
    for (int i = 1; i <= 40; i++)
        source = arena_printf(app_scratch(app), "%sPier %d stands on rock.\n", source, i);
    pane_set_text(input, source, "en");
    pane_add_heading(input, second_char, "Passage 2", STYLE_DIM);
    pane_add_heading(input, 0, "Q  When did it open?", STYLE_DIM);
    app_push(app, &reader_view, reader);
}

typedef struct {
    Listing listing;
    int grades, slices_left, returns;
} Table;

static void fill_row(void *context, Arena *arena, int64_t index, ListingCell *cells) {
    (void)context;
    cells[0].text = arena_printf(arena, "item-%ld", (long)index);
    cells[1] = (ListingCell){index % 2 ? "summary" : "QA", STYLE_DIM};
    cells[2].text =
        index == 3 ? "北京烤鸭 \033[31mred" : "The bridge opened in 1923 and carries eight lanes of traffic.";
    cells[3] = (ListingCell){index % 3 ? "0" : "2", index % 3 ? STYLE_DIM : STYLE_CONFLICT_INK};
}

static void draw_table(App *app, void *state, Canvas *canvas, Rect area) {
    static const ListingColumn columns[] = {
        {"id", .width_col = 11},
        {"task", .width_col = 7, .expendable = 1},
        {"output", .width_col = 14, .grows = true},
        {"spans", .width_col = 5, .align_right = true},
    };
    Table *table = state;
    app_header(app, "toolkit", arena_printf(&canvas->arena, "row %ld", (long)table->listing.selected),
               arena_printf(&canvas->arena, "grades %d · returns %d", table->grades, table->returns));
    listing_draw(&table->listing, canvas, canvas_frame(canvas, area, "Items", true),
                 &(ListingSource){columns, COUNT_OF(columns), fill_row});
}

static void move_row(App *app, void *state) {
    listing_move(&((Table *)state)->listing, (Motion)app_argument(app));
}

static void open_row(App *app, void *state) {
    (void)state;
    open_reader(app, output_text, "en");
}

static void grade(App *app, void *state) {
    Table *table = state;
    table->grades = table->grades * 10 + (int)(app_key(app) - '0');
}

static bool accept_filter(App *app, void *context, const char *text, Error *error) {
    (void)context;
    if (string_starts(text, "bad"))
        return error_set(error, "unknown field \"%s\"", text);
    app_notice(app, "filter <%s>", text);
    return true;
}

static StringList complete_filter(void *context, Arena *arena, const char *word) {
    (void)context, (void)word;
    return strings_split(arena, "missed:gold missed:lexical spurious:", ' ');
}

static void ask_filter(App *app, void *state) {
    (void)state;
    popup_prompt(app, &(LinePrompt){"Filter", NULL, "words, or FIELD:VALUE", "filter", accept_filter,
                                    complete_filter});
}

static void choose_order(App *app, void *context, size_t index, const char *label) {
    (void)context;
    app_notice(app, "sorted by %s, number %zu", label, index);
}

static void ask_order(App *app, void *state) {
    (void)state;
    static const MenuItem items[] = {{"id"}, {"model", "who wrote it", "6"}, {"spans", "how many", "1,195"}};
    popup_menu(app, &(Menu){"Sort by", items, COUNT_OF(items), .choose = choose_order});
}

static void show_page(App *app, void *state) {
    (void)state;
    const char *text = "# Grades\n";
    for (int i = 1; i <= 50; i++)
        text = arena_printf(app_scratch(app), "%sRule %d applies.\n", text, i);
    popup_page(app, "Guidelines", text);
}

static void start_work(App *app, void *state) {
    (void)app;
    ((Table *)state)->slices_left = 1000;
}

static bool work(App *app, void *state) {
    Table *table = state;
    if (table->slices_left && --table->slices_left == 0)
        app_notice(app, "work done");
    return table->slices_left > 0;
}

static void count_return(App *app, void *state) {
    (void)app;
    ((Table *)state)->returns++;
}

static bool handle_table(App *app, void *state, const Event *event) {
    const bool taken = listing_mouse(&((Table *)state)->listing, event);
    if (taken && event->twice)
        open_row(app, state);
    return taken;
}

static const Action table_actions[] = {
    VERTICAL_ACTIONS(move_row, "move"),
    {"open", "Enter", "open", "Open the item", .run = open_row},
    {"filter", "/", "filter", "Filter the items", .run = ask_filter},
    {"grade", "0 1 2 3 4", "grade", "Give a grade", .run = grade, .cap = "0-4"},
    {"sort", "s F6", "sort", "Choose the order", .run = ask_order},
    {"guidelines", "i F2", "guidelines", "Read the guidelines", .run = show_page},
    {"work", "w F9", "work", "Work between keys", .run = start_work},
    {0},
};

static const ViewType table_view = {"Items", table_actions, draw_table, handle_table, work, count_return};

static void read_worker(App *app, void *context) {
    char line[100] = "";
    if (read(*(int *)context, line, sizeof line - 1) > 0)
        app_notice(app, "worker says %s", line);
}

int main(int count, char **arguments) {
    Table table = {.listing.count = 1000000};
    App *app = app_new(NULL);
    if (count > 1)
        open_reader(app, arguments[1], arguments[2]);
    else
        app_push(app, &table_view, &table);
    int worker = open("worker.fifo", O_RDWR);
    if (worker >= 0)
        app_watch(app, worker, read_worker, &worker);
    Error error;
    const bool ok = app_run(app, &error);
    if (!ok)
        fprintf(stderr, "%s\n", error.message);
    app_free(app);
    return !ok;
}
