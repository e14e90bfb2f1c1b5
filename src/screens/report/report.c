/* The report screen: any report on the list's items, with the selected row in full and the notes below. */
#include "report.h"

#include "assay/base/map.h"
#include "assay/base/strings.h"
#include "assay/probes/answers/probing.h"
#include "assay/store/tags.h"
#include "assay/study/present/report.h"
#include "assay/tasks/tasks.h"
#include "assay/text/display.h"
#include "assay/ui/popup.h"
#include "screens/compare/pairs.h"

#include <stdlib.h>
#include <string.h>

static const double SLICE_SECONDS = 0.01;
enum { LEAST_TABLE_ROWS = 4, METER_COL = 40, MOST_GATHERED = 5000 };

/* By the first of these fields that the first answered item has. */
static bool choose_first_group(ReportScreen *screen, const Progress *progress, Error *error) {
    static const char *const fields[] = {PROBE_META_CATEGORY, "type"};
    Store *store = screen->browse->bench->store;
    const IntList *rows = &screen->browse->search.found;
    const VerdictRequest request = {.task = string_or(screen->request.task, screen->request.name)};
    Arena *arena = &screen->table_arena;
    VerdictList verdicts = {0};
    Item item = {0};
    for (size_t i = 0; i < rows->count && !verdicts.count; i++) {
        arena_clear(arena);
        if (!progress_advance(progress, "Finding answers", 0, 0, error) ||
            !store_get_verdicts(store, arena, rows->items[i], request, &verdicts, error) ||
            (verdicts.count && !store_get_item(store, arena, rows->items[i], ITEM_BRIEF, &item, error)))
            return false;
    }
    for (size_t i = 0; i < COUNT_OF(fields) && !screen->request.by; i++)
        screen->request.by = json_get(item.meta, fields[i]) ? fields[i] : NULL;
    screen->chooses_group = false;
    return true;
}

static bool compares_systems(const void *state) {
    return string_equal(((const ReportScreen *)state)->request.name, REPORT_COMPARE);
}

/* The likeliest field, where a command would ask for one. */
static bool choose_systems(ReportScreen *screen, const Progress *progress, Error *error) {
    const Browse *browse = screen->browse;
    Systems systems = {browse->bench->store, &screen->table_arena, &browse->search.found,
                       browse->search.filter, .progress = progress};
    PairingFields fields;
    if (!systems_read_inputs(&systems, error) || !systems_list_fields(&systems, &fields, error))
        return false;
    screen->request.by = arena_string(&screen->arena, fields.items[0].name);
    return true;
}

static bool compute(void *context, const Progress *progress, Error *error) {
    ReportScreen *screen = context;
    const Browse *browse = screen->browse;
    screen->request.progress = progress;
    screen->request.filter = browse->search.filter;
    screen->mark_count = browse->bench->mark_count;
    if (screen->chooses_group && !choose_first_group(screen, progress, error))
        return false;
    if (compares_systems(screen) && !screen->request.by && !choose_systems(screen, progress, error))
        return false;
    screen->request.options = (Options){.items = screen->settings.items, .count = screen->settings.count};
    if (screen->is_of_probe && browse->bench->omits_invalid)
        LIST_PUSH(&screen->table_arena, &screen->request.options, (Option){"invalid", "omit"});
    return report_on_rows(browse->bench->store, &screen->table_arena, &screen->request, browse->bench->ref,
                          &browse->search.found, &screen->table, error);
}

static void forget(ReportScreen *screen) {
    stepper_close(screen->stepper);
    arena_clear(&screen->table_arena);
    screen->stepper = NULL;
    screen->is_ready = false;
    screen->failure = NULL;
    screen->listing.count = 0;
}

static void count_rows(ReportScreen *screen) {
    screen->listing.count =
        (int64_t)(report_shows_chart(screen) ? screen->chart.bars.count : screen->table.rows.count);
    screen->listing.selected = MAX(MIN(screen->listing.selected, screen->listing.count - 1), 0);
}

static bool idle(App *app, void *state) {
    ReportScreen *screen = state;
    if (screen->is_ready || screen->failure)
        return false;
    Error error;
    bool ok;
    if (!screen->browse->search.is_complete)
        ok = rows_grow(screen->browse, &error);
    else
        ok = (screen->stepper || (screen->stepper = stepper_open(compute, screen, &error))) &&
             stepper_step(screen->stepper, SLICE_SECONDS, &error);
    screen->failure = ok ? NULL : arena_string(&screen->arena, error.message);
    screen->is_ready = ok && screen->stepper && stepper_is_done(screen->stepper);
    if (screen->is_ready) {
        report_make_chart(screen);
        count_rows(screen);
        screen->wants_matrix = screen->table.rows.count == 1;
        app_announce(app, "reported");
    }
    return ok && !screen->is_ready;
}

/* What tells the selected row from the others: "lexical · QA". */
static const char *name_row(const ReportScreen *screen, Arena *arena) {
    const Table *table = &screen->table;
    const TableRow *row = &table->rows.items[screen->listing.selected];
    StringList words = {0};
    for (size_t i = 0; i < table->columns.count; i++)
        if (table->columns.items[i].kind == COLUMN_TEXT && table->columns.items[i].heading &&
            row->cells[i].text)
            LIST_PUSH(arena, &words, row->cells[i].text);
    return strings_join(arena, &words, " · ");
}

static const char *spell_settings(const ReportScreen *screen, Arena *arena) {
    StringList words = {0};
    for (size_t i = 0; i < screen->settings.count; i++)
        LIST_PUSH(
            arena, &words,
            arena_printf(arena, "%s=%s", screen->settings.items[i].key, screen->settings.items[i].value));
    return strings_join(arena, &words, " ");
}

/* --- Drawing --- */

/* Leaving out intervals often frees the room for the full headings. */
static ShownColumns show_within(Arena *arena, const Table *table, int width_col) {
    const ShownColumns brief = table_show_within(arena, table, width_col);
    ShownColumns full = {0};
    for (size_t i = 0; i < brief.count; i++) {
        ShownColumn shown = brief.items[i];
        for (size_t j = 0; j < table->columns.count; j++)
            if (string_equal(table->columns.items[j].brief, brief.items[i].heading))
                shown.heading = table->columns.items[j].heading;
        shown.width_col = MAX(shown.width_col, text_width_col(shown.heading));
        LIST_PUSH(arena, &full, shown);
    }
    return shown_width_col(&full) <= width_col ? full : brief;
}

/* The labels stay in place, and as many figures follow as fit. */
static void choose_visible(ReportScreen *screen, Arena *arena, int width_col) {
    const ShownColumns all = screen->wants_intervals ? table_show(arena, &screen->table, INTERVALS_ALL)
                                                     : show_within(arena, &screen->table, width_col);
    const bool fits = shown_width_col(&all) <= width_col;
    ShownColumns visible = {0};
    size_t next = 0;
    for (; next < all.count && all.items[next].is_text; next++) {
        ShownColumn label = all.items[next];
        label.width_col = fits ? label.width_col : MIN(label.width_col, width_col / 4);
        LIST_PUSH(arena, &visible, label);
    }
    const size_t labels = next;
    screen->first_figure =
        fits || labels == all.count ? 0 : MIN(screen->first_figure, all.count - labels - 1);
    for (next += screen->first_figure; next < all.count; next++) {
        if (visible.count > labels &&
            shown_width_col(&visible) + TABLE_GAP_COL + all.items[next].width_col > width_col)
            break;
        LIST_PUSH(arena, &visible, all.items[next]);
    }
    screen->has_more = next < all.count;
    screen->visible = visible;
}

static void fill_row(void *context, Arena *arena, int64_t index, ListingCell *cells) {
    (void)arena;
    const ReportScreen *screen = context;
    for (size_t i = 0; i < screen->visible.count; i++) {
        const ShownColumn *column = &screen->visible.items[i];
        cells[i] = (ListingCell){column->cells[index], column->is_headline ? STYLE_ACCENT : STYLE_PLAIN};
    }
}

static void draw_table(ReportScreen *screen, Canvas *canvas, Rect place) {
    const Rect inside = canvas_frame(canvas, place, screen->table.name, !report_is_in_matrix(screen));
    choose_visible(screen, &canvas->arena, inside.cols - 2);
    ListingColumn *columns = ARENA_NEW(&canvas->arena, ListingColumn, screen->visible.count);
    for (size_t i = 0; i < screen->visible.count; i++) {
        const ShownColumn *shown = &screen->visible.items[i];
        columns[i] = (ListingColumn){shown->heading, shown->width_col, .align_right = !shown->is_text};
    }
    if (screen->first_figure || screen->has_more)
        canvas_frame_note(canvas, inside,
                          arena_printf(&canvas->arena, "%smore%s", screen->first_figure ? "← " : "",
                                       screen->has_more ? " →" : ""),
                          STYLE_ACCENT);
    listing_draw(&screen->listing, canvas, inside,
                 &(ListingSource){columns, screen->visible.count, fill_row, screen,
                                  .empty = "Nothing to report on these items",
                                  .unfocused = report_is_in_matrix(screen)});
}

/* The share under that heading in the selected row; NAN if it is no share. */
static double share_under(const ReportScreen *screen, const char *heading) {
    const Table *table = &screen->table;
    const TableRow *row = &table->rows.items[screen->listing.selected];
    for (size_t i = 0; i < table->columns.count && !row->is_difference; i++)
        if (table->columns.items[i].kind == COLUMN_SHARE &&
            string_equal(table->columns.items[i].heading, heading))
            return row->cells[i].number;
    return NAN;
}

static void draw_row(const ReportScreen *screen, Canvas *canvas, Rect place, const ShownColumns *figures) {
    Rect rest = rect_inset(canvas_frame(canvas, place, name_row(screen, &canvas->arena), false), 0, 1);
    int heading_col = 0, figure_col = 0;
    for (size_t i = 0; i < figures->count; i++) {
        heading_col = MAX(heading_col, text_width_col(figures->items[i].heading));
        figure_col = MAX(figure_col, figures->items[i].width_col);
    }
    for (size_t i = 0; i < figures->count; i++) {
        const ShownColumn *figure = &figures->items[i];
        const char *text = figure->cells[screen->listing.selected];
        while (*text == ' ')
            text++;
        const double share = share_under(screen, figure->heading);
        Rect line = rect_cut_top(&rest, 1);
        canvas_text(canvas, rect_cut_left(&line, heading_col + TABLE_GAP_COL), figure->heading, STYLE_DIM);
        canvas_text(canvas, rect_cut_left(&line, figure_col + TABLE_GAP_COL), text,
                    figure->is_headline ? STYLE_ACCENT : STYLE_PLAIN);
        if (share >= 0 && share <= 1)
            canvas_meter(canvas, rect_cut_left(&line, METER_COL), share,
                         figure->is_headline ? STYLE_ACCENT : STYLE_DIM);
    }
}

static StringList list_notes(const Table *table, Arena *arena) {
    StringList notes = {0};
    if (table->caption)
        LIST_PUSH(arena, &notes, table->caption);
    for (size_t i = 0; i < table->notes.count; i++)
        LIST_PUSH(arena, &notes, table->notes.items[i]);
    return notes;
}

/* Returns the rows that all of them need. */
static int draw_notes(const StringList *notes, Canvas *canvas, Rect rest) {
    int rows = 0;
    Rect bullets = rect_cut_left(&rest, 2);
    for (size_t i = 0; i < notes->count; i++) {
        const int needed = canvas_paragraph(canvas, rest, notes->items[i], "en", STYLE_PLAIN);
        canvas_text(canvas, rect_cut_top(&bullets, needed), "·", STYLE_DIM);
        rect_cut_top(&rest, needed);
        rows += needed;
    }
    return rows;
}

static void draw_note_frame(const StringList *notes, Canvas *canvas, Rect place) {
    const Rect inside = canvas_frame(canvas, place, "Notes", false);
    if (draw_notes(notes, canvas, rect_inset(inside, 0, 1)) > inside.rows)
        canvas_frame_note(canvas, inside, "m shows all", STYLE_ACCENT);
}

/* The matrix has the first claim on the room, then the table, the notes and the selected row. */
static void draw_with_matrix(ReportScreen *screen, Canvas *canvas, Rect area, const StringList *notes,
                             const ShownColumns *figures) {
    const int matrix_rows = MAX(MIN(report_matrix_rows(screen), area.rows - LEAST_TABLE_ROWS - 1), 0);
    const int table_rows = (int)MIN(screen->listing.count + 3, area.rows - matrix_rows + 1);
    const int spare_rows = area.rows - table_rows - matrix_rows + 1;
    const bool shows_row = spare_rows > (int)figures->count + LEAST_TABLE_ROWS;
    const int note_rows = spare_rows - (shows_row ? (int)figures->count + 1 : 0) + 1;
    const Rect note_place = note_rows > 2 ? rect_share_bottom(&area, note_rows) : (Rect){0};
    const Rect row_place = shows_row ? rect_share_bottom(&area, (int)figures->count + 2) : (Rect){0};
    const Rect matrix_place = rect_share_bottom(&area, matrix_rows);
    draw_table(screen, canvas, area);
    report_draw_matrix(screen, canvas, matrix_place);
    if (shows_row)
        draw_row(screen, canvas, row_place, figures);
    if (note_place.rows)
        draw_note_frame(notes, canvas, note_place);
}

static void draw_result(ReportScreen *screen, Canvas *canvas, Rect area) {
    Arena *arena = &canvas->arena;
    const StringList notes = list_notes(&screen->table, arena);
    const ShownColumns all = table_show(arena, &screen->table, INTERVALS_ALL);
    ShownColumns figures = {0};
    for (size_t i = 0; i < all.count && screen->listing.count; i++)
        if (!all.items[i].is_text)
            LIST_PUSH(arena, &figures, all.items[i]);
    if (report_matrix_rows(screen)) {
        draw_with_matrix(screen, canvas, area, &notes, &figures);
        return;
    }
    /* The table has the first claim on the room, then the notes, then the selected row. */
    const int table_rows = (int)CLAMP(screen->listing.count + 3, LEAST_TABLE_ROWS, area.rows);
    const int needed = draw_notes(&notes, canvas, (Rect){.cols = area.cols - 4});
    const int note_rows = notes.count ? MIN(needed, MAX(area.rows - table_rows - 1, area.rows / 6)) + 2 : 0;
    const bool shows_row = figures.count && table_rows + (int)figures.count + MAX(note_rows, 1) <= area.rows;
    /* What is left over goes to the bottom, so that the parts stay together. */
    const int spare_rows = area.rows - table_rows - (shows_row ? (int)figures.count + 1 : 0) - note_rows;
    const Rect note_place = note_rows ? rect_share_bottom(&area, note_rows + MAX(spare_rows, 0)) : (Rect){0};
    const Rect row_place = shows_row ? rect_share_bottom(&area, (int)figures.count + 2) : (Rect){0};
    draw_table(screen, canvas, area);
    if (shows_row)
        draw_row(screen, canvas, row_place, &figures);
    if (note_rows)
        draw_note_frame(&notes, canvas, note_place);
}

static void draw_waiting(const ReportScreen *screen, Canvas *canvas, Rect area) {
    Rect rest = canvas_frame(canvas, area, screen->request.name, true);
    rect_cut_top(&rest, rest.rows / 3);
    rest = rect_inset(rest, 0, MAX((rest.cols - 64) / 2, 1));
    if (screen->failure) {
        rect_cut_top(&rest, canvas_paragraph(canvas, rest, screen->failure, "en", STYLE_WARNING) + 1);
        canvas_paragraph(canvas, rest,
                         strstr(screen->failure, "--option")
                             ? "= sets an option."
                             : "In the list, S scores the items and t starts a task.",
                         "en", STYLE_DIM);
        return;
    }
    canvas_text_centre(canvas, rect_cut_top(&rest, 2), "Measuring…", STYLE_DIM);
    canvas_meter(canvas, rest, screen->stepper ? stepper_share(screen->stepper) : 0, STYLE_ACCENT);
}

static void draw(App *app, void *state, Canvas *canvas, Rect area) {
    ReportScreen *screen = state;
    const Browse *browse = screen->browse;
    Arena *arena = &canvas->arena;
    const char *by = screen->request.by, *label = browse->listed.label;
    StringList manner = {0};
    if (by)
        LIST_PUSH(arena, &manner, arena_printf(arena, "by %s", by));
    if (screen->settings.count)
        LIST_PUSH(arena, &manner, spell_settings(screen, arena));
    if (screen->is_of_probe && browse->bench->omits_invalid)
        LIST_PUSH(arena, &manner, "without invalid");
    app_header(app, arena_printf(arena, "%s · report", browse->bench->name),
               arena_printf(arena, "%s%s%s",
                            catalog_count(&browse->catalog, arena, (int64_t)browse->search.found.count),
                            label ? " · " : "", string_or(label, "")),
               manner.count ? strings_join(arena, &manner, " · ") : NULL);
    if (report_shows_chart(screen))
        report_draw_chart(screen, canvas, area);
    else if (screen->is_ready)
        draw_result(screen, canvas, area);
    else
        draw_waiting(screen, canvas, area);
}

/* --- Actions --- */

static bool has_rows(const void *state) {
    return ((const ReportScreen *)state)->listing.count > 0;
}

static bool shows_table(const void *state) {
    return has_rows(state) && !report_shows_chart(state);
}

static bool has_chart(const void *state) {
    const ReportScreen *screen = state;
    return screen->is_ready && screen->chart.axes.count && screen->chart.bars.count;
}

static bool is_of_probe(const void *state) {
    return ((const ReportScreen *)state)->is_of_probe;
}

static bool is_ready(const void *state) {
    return ((const ReportScreen *)state)->is_ready;
}

static bool can_scroll(const void *state) {
    const ReportScreen *screen = state;
    if (report_is_in_matrix(screen))
        return false;
    return report_shows_chart(screen) ? screen->chart.axes.count > 1
                                      : screen->is_ready && (screen->first_figure || screen->has_more);
}

static void move(App *app, void *state) {
    const Motion motion = (Motion)app_argument(app);
    if (report_is_in_matrix(state) && (motion == MOTION_UP || motion == MOTION_DOWN))
        report_move_in_matrix(state, motion == MOTION_UP ? -1 : 1, 0);
    else if (has_rows(state))
        listing_move(&((ReportScreen *)state)->listing, motion);
}

static void move_row(App *app, void *state) {
    if (has_rows(state))
        listing_move(&((ReportScreen *)state)->listing, (Motion)app_argument(app));
}

static void move_across(App *app, void *state) {
    report_move_in_matrix(state, 0, app_argument(app));
}

static void flip_matrix(App *app, void *state) {
    (void)app;
    ((ReportScreen *)state)->wants_matrix ^= true;
}

/* A word without = goes on the value before it, since a label may have spaces. */
static bool take_settings(App *app, void *context, const char *text, Error *error) {
    (void)app;
    ReportScreen *screen = context;
    const StringList words = strings_split(&screen->arena, text, ' ');
    ReportRequest request = {.name = screen->request.name};
    for (size_t i = 0; i < words.count; i++) {
        Option *last = request.options.count ? &request.options.items[request.options.count - 1] : NULL;
        if (last && !strchr(words.items[i], '='))
            last->value = arena_printf(&screen->arena, "%s %s", last->value, words.items[i]);
        else if (!options_add(&screen->arena, &request.options, words.items[i], error))
            return false;
    }
    if (!report_check(&request, error))
        return false;
    forget(screen);
    screen->settings = request.options;
    return true;
}

static void ask_settings(App *app, void *state) {
    const ReportScreen *screen = state;
    Arena *arena = app_scratch(app);
    const OptionGroups groups = reports_options(arena);
    StringList keys = {0};
    for (size_t i = 0; i < groups.count; i++) {
        const OptionSpec *row = groups.items[i].table;
        for (; string_equal(groups.items[i].name, screen->request.name) && row && row->key; row++)
            LIST_PUSH(arena, &keys, row->key);
    }
    LIST_PUSH(arena, &keys, "difference");
    popup_prompt(
        app, &(LinePrompt){.title = "Options",
                           .text = spell_settings(screen, arena),
                           .hint = arena_printf(arena, "KEY=VALUE for %s", strings_join(arena, &keys, ", ")),
                           .history = "report-options",
                           .accept = take_settings,
                           .context = state});
}

static void scroll_figures(App *app, void *state) {
    ReportScreen *screen = state;
    const size_t axis_count = screen->chart.axes.count;
    if (report_shows_chart(screen))
        screen->axis = (screen->axis + axis_count + (size_t)app_argument(app)) % axis_count;
    else if (app_argument(app) > 0)
        screen->first_figure += screen->has_more;
    else
        screen->first_figure -= screen->first_figure > 0;
}

static void flip_intervals(App *app, void *state) {
    (void)app;
    ((ReportScreen *)state)->wants_intervals ^= true;
}

static void flip_chart(App *app, void *state) {
    (void)app;
    ReportScreen *screen = state;
    screen->wants_table ^= true;
    screen->listing = (Listing){0};
    count_rows(screen);
}

static void flip_invalid(App *app, void *state) {
    forget(state);
    app_workbench(app)->omits_invalid ^= true;
}

static void resume(App *app, void *state) {
    ReportScreen *screen = state;
    if (screen->is_of_probe && screen->mark_count != app_workbench(app)->mark_count)
        forget(screen);
}

static void list_items(App *app, void *state) {
    const ReportScreen *screen = state;
    if (report_shows_chart(screen)) {
        report_open_bar(app, screen);
        return;
    }
    Arena *arena = app_scratch(app);
    const char *origin = name_row(screen, arena), *cell = NULL, *label = screen->browse->listed.label;
    BrowseRequest request = {.within = report_is_in_matrix(screen)
                                           ? report_matrix_items(screen, arena, &cell)
                                           : &screen->table.rows.items[screen->listing.selected].items};
    origin = cell ? arena_printf(arena, "%s · %s", origin, cell) : origin;
    request.origin = label ? arena_printf(arena, "%s · %s", origin, label) : origin;
    Error error;
    if (!request.within->count)
        app_warn(app, cell ? "No item is in this cell" : "No item is behind this row");
    else if (!browse_open(app, &request, &error))
        app_error(app, &error);
}

/* A row for one value of a second field lists its items instead. */
static bool has_pairs(const void *state) {
    const ReportScreen *screen = state;
    if (!has_rows(state) || !compares_systems(state))
        return false;
    const Cell within =
        table_cell(&screen->table, &screen->table.rows.items[screen->listing.selected], KEY_WITHIN);
    return !within.text || string_equal(within.text, "all");
}

static void show_pairs(App *app, void *state) {
    const ReportScreen *screen = state;
    const Table *table = &screen->table;
    const TableRow *row = &table->rows.items[screen->listing.selected];
    const PairChoice choice = {
        table_cell(table, row, "field").text,
        {table_cell(table, row, "baseline").text, table_cell(table, row, "group").text},
        table_cell(table, row, "rater").text,
        .options = screen->settings};
    Error error;
    if (!pairs_open(app, screen->browse, &choice, &error))
        app_error(app, &error);
}

static void show_notes(App *app, void *state) {
    const StringList notes = list_notes(&((ReportScreen *)state)->table, app_scratch(app));
    popup_page(app, "Notes", strings_join(app_scratch(app), &notes, "\n\n"));
}

static void choose_group(App *app, void *context, size_t index, const char *label) {
    (void)app;
    ReportScreen *screen = context;
    forget(screen);
    screen->listing = (Listing){0};
    screen->chooses_group = false;
    /* A baseline is a value of the field before. */
    screen->settings = compares_systems(screen) ? (Options){0} : screen->settings;
    screen->request.by = index ? arena_string(&screen->arena, label) : NULL;
}

/* Each of the catalog's fields' distinct values on the items behind the table; NULL where that would take
 * long. */
static const Map *gather_values(const ReportScreen *screen, Arena *arena) {
    const Catalog *catalog = &screen->browse->catalog;
    Map seen = {0}, *values = ARENA_NEW(arena, Map, catalog->fields.count);
    IntList rows = {0};
    for (size_t i = 0; screen->is_ready && i < screen->table.rows.count; i++) {
        const IntList *behind = &screen->table.rows.items[i].items;
        for (size_t j = 0; j < behind->count && rows.count <= MOST_GATHERED; j++)
            if ((*map_put(arena, &seen, &behind->items[j], sizeof behind->items[j]))++ == 0)
                LIST_PUSH(arena, &rows, behind->items[j]);
    }
    Arena scratch = {0};
    bool ok = rows.count > 0 && rows.count <= MOST_GATHERED;
    for (size_t i = 0; ok && i < rows.count; i++, arena_clear(&scratch)) {
        Item item;
        ok = store_get_item(screen->browse->bench->store, &scratch, rows.items[i], ITEM_BRIEF, &item,
                            &(Error){0});
        for (size_t j = 0; ok && j < catalog->fields.count; j++) {
            const char *value = store_field_text(screen->browse->bench->store, &scratch, &item,
                                                 catalog->fields.items[j].name);
            if (value && values[j].count <= FEW_VALUES)
                map_put_string(arena, &values[j], value);
        }
    }
    arena_free(&scratch);
    return ok ? values : NULL;
}

/* A study may hold many probes' items, and the others' fields would divide nothing. */
static void ask_group(App *app, void *state) {
    ReportScreen *screen = state;
    const Catalog *catalog = &screen->browse->catalog;
    Arena *arena = app_scratch(app);
    const Map *values = gather_values(screen, arena);
    LIST(MenuItem) items = {0};
    LIST_PUSH(arena, &items, (MenuItem){.label = "no groups"});
    for (size_t i = 0; i < catalog->fields.count; i++) {
        const CatalogField *field = &catalog->fields.items[i];
        const size_t count = values ? values[i].count : field->value_count;
        if (count)
            LIST_PUSH(arena, &items,
                      (MenuItem){field->name,
                                 count > FEW_VALUES ? "many values"
                                                    : string_counted(arena, (int64_t)count, "value"),
                                 string_equal(field->name, screen->request.by) ? "✓" : NULL});
    }
    popup_menu(app, &(Menu){"Group by", items.items, items.count, !screen->request.by && items.count > 1,
                            choose_group, screen});
}

static bool handle(App *app, void *state, const Event *event) {
    ReportScreen *screen = state;
    const bool is_on_row = has_rows(screen) && listing_mouse(&screen->listing, event);
    const bool taken = is_on_row || report_point_at_matrix(screen, event);
    screen->wants_matrix &= !is_on_row;
    if (taken && event->kind == EVENT_CLICK && report_shows_chart(screen))
        report_point_at_axis(screen, event->col);
    if (taken && event->twice)
        (has_pairs(screen) ? show_pairs : list_items)(app, screen);
    return taken;
}

static void release(App *app, void *state) {
    (void)app;
    ReportScreen *screen = state;
    forget(screen);
    arena_free(&screen->table_arena);
    arena_free(&screen->arena);
    free(screen);
}

static const Action report_actions[] = {
    {"pairs", "Enter", "pairs", "In compare, show this row's outputs side by side", .run = show_pairs,
     .available = has_pairs},
    {"list-items", "Enter Ctrl-O", "items", "List the items behind this row, or in this cell",
     .run = list_items, .available = has_rows},
    {"matrix", "Tab", "rows/cells", "Go from the rows to the confusion matrix, or back", .run = flip_matrix,
     .available = report_has_matrix},
    {"cell-right", "Right l", "cell", "Go to the cell on the right, or to the calibration bins",
     .run = move_across, .available = report_is_in_matrix, .argument = 1, .cap = "←→↑↓"},
    {"cell-left", "Left h", NULL, "Go to the cell on the left", .run = move_across,
     .available = report_is_in_matrix, .argument = -1},
    {"group", "b F5", "group by", "Add a row for each value of a field", .run = ask_group},
    {"right", "Right l", "more", "Show the metrics to the right", .run = scroll_figures,
     .available = can_scroll, .argument = 1, .cap = "←→"},
    {"left", "Left h", NULL, "Show the metrics to the left", .run = scroll_figures, .available = can_scroll,
     .argument = -1},
    {"intervals", "i F6", "intervals", "Show every interval, or only those that fit", .run = flip_intervals,
     .available = shows_table},
    {"omit", "o F8", "omit invalid", "Leave out the items marked invalid, or count them again",
     .run = flip_invalid, .available = is_of_probe},
    {"chart", "t Tab", "table", "Show the table in place of the bars, or the bars again", .run = flip_chart,
     .available = has_chart},
    {"notes", "m F7", "notes", "Read all the notes", .run = show_notes, .available = is_ready},
    {"options", "=", "options", "Set the report's options, such as threshold=0.7", .run = ask_settings},
    VERTICAL_ACTIONS(move, NULL),
    {"next", "n >", NULL, "Go to the next row", .run = move_row, .argument = MOTION_DOWN},
    {"previous", "p <", NULL, "Go to the previous row", .run = move_row, .argument = MOTION_UP},
    {0},
};

const ViewType report_view = {"Report", report_actions, draw, handle, idle, resume, .close = release};

static ReportScreen *push_report(App *app, Browse *browse, const char *name, const char *task) {
    ReportScreen *screen = memory_new(1, sizeof *screen);
    screen->browse = browse;
    screen->request = (ReportRequest){.name = arena_string(&screen->arena, name),
                                      .task = arena_string(&screen->arena, task),
                                      .seed = 1,
                                      .is_for_people = true,
                                      .with_items = true};
    const ReportInfos reports = reports_list(app_scratch(app));
    for (size_t i = 0; i < reports.count; i++)
        screen->is_of_probe |= string_equal(reports.items[i].name, name) &&
                               task_type_has_shape(reports.items[i].task_type, SHAPE_PROBE);
    screen->chooses_group = screen->is_of_probe;
    app_push(app, &report_view, screen);
    return screen;
}

void report_open(App *app, Browse *browse, const char *name, const char *task) {
    (void)push_report(app, browse, name, task);
}

void report_open_grouped(App *app, Browse *browse, const ReportRequest *request) {
    ReportScreen *screen = push_report(app, browse, request->name, NULL);
    Arena *arena = &screen->arena;
    screen->request.by = arena_string(arena, request->by);
    for (size_t i = 0; i < request->options.count; i++)
        LIST_PUSH(arena, &screen->settings,
                  (Option){arena_string(arena, request->options.items[i].key),
                           arena_string(arena, request->options.items[i].value)});
}
