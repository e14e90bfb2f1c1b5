/* Draws the list: its header, the columns that suit the study and the width, and the preview. */
#include "assay/base/strings.h"
#include "assay/core/metric.h"
#include "assay/study/jobs/background.h"
#include "assay/tasks/tasks.h"
#include "assay/text/display.h"
#include "assay/ui/item_panes.h"
#include "browse.h"
#include "screens/tags/tag_prompt.h"

#include <string.h>

enum { MOST_FIELDS = 3, MOST_RATERS = 8, MOST_COLUMNS = MOST_FIELDS + MOST_RATERS + 5 };
enum { TALL_ROWS = 30, WIDE_COL = 130, TWO_PANES_COL = 110, WIDEST_CELL_COL = 22, ANSWER_COL = 10 };
enum { NARROW_TITLE_COL = 9, WIDE_TITLE_COL = 18, CROWDED_TITLE_COL = 6, CUT_ID_COL = 12 };

/* The id, the text, a field, a rater's answer or a rater's score. */
typedef struct {
    const char *field, *scorer;
    const Rater *rater;
    bool is_tags;
} Content;

typedef struct {
    Browse *browse;
    ListingColumn columns[MOST_COLUMNS];
    Content contents[MOST_COLUMNS];
    size_t count;
    bool is_narrow;
    bool has_learnt; /* from the rows that were drawn, something that may change the columns */
} Columns;

static void add_column(Columns *columns, ListingColumn column, Content content) {
    column.width_col =
        MIN(MAX(column.width_col, text_width_col(column.title)), column.grows ? INT32_MAX : WIDEST_CELL_COL);
    columns->contents[columns->count] = content;
    columns->columns[columns->count++] = column;
}

/* Long names tend to differ at their ends: "…base" and "…large". */
static const char *rater_title(Arena *arena, const Browse *browse, const Rater *rater, int most_col) {
    const RaterList *raters = &browse->catalog.raters;
    for (size_t i = 0; i < MIN(raters->count, WATCHED_RATERS); i++)
        if (&raters->items[i] != rater && browse->seen.raters[i].width_col &&
            string_equal(raters->items[i].name, rater->name))
            return arena_printf(arena, "%s %s", rater->name, rater->task);
    const char *end = rater->name;
    while (text_width_col(end) > most_col && strpbrk(end, "-_:/. "))
        end = strpbrk(end, "-_:/. ") + 1;
    for (size_t i = 0; i < raters->count; i++)
        if (&raters->items[i] != rater && string_ends(raters->items[i].name, end) &&
            !string_equal(raters->items[i].name, rater->name))
            return rater->name;
    if (text_width_col(end) >= most_col)
        return text_fit(arena, end, most_col);
    return end == rater->name ? end : arena_printf(arena, "…%s", end);
}

/* How readily a column gives way. */
enum {
    RATER_NAMED = 1,
    RATER_MAIN,
    FIRST_FIELD,
    RATER_EARLY,
    SECOND_FIELD,
    RATER_LATE,
    THIRD_FIELD,
    DULL_COLUMN
};

/* One that tells no rows apart is shown only where there is room to spare, but what the list is sorted by
 * always is. */
static void add_fields(Columns *columns, const char *order) {
    const Browse *browse = columns->browse;
    static const int expendable[MOST_FIELDS] = {FIRST_FIELD, SECOND_FIELD, THIRD_FIELD};
    size_t shown = 0;
    for (size_t i = 0; i < browse->catalog.fields.count; i++) {
        const CatalogField *field = &browse->catalog.fields.items[i];
        const ColumnSeen seen = i < WATCHED_FIELDS ? browse->seen.values[i] : (ColumnSeen){0};
        const bool is_order = string_equal(field->name, order);
        if (field->name == browse->catalog.tag_field)
            continue;
        /* Systems repeat each other's ids, further down than the rows in view. */
        const bool parts_namesakes =
            browse->pairing_hint && !browse->where && string_equal(field->name, "set");
        const bool is_dull = !seen.varies && browse->listed.rows.count > 1 && !parts_namesakes;
        if (!is_order && (shown == MOST_FIELDS || !field->merit || !seen.width_col ||
                          (is_dull && (columns->is_narrow || i >= MOST_FIELDS))))
            continue;
        add_column(columns,
                   (ListingColumn){field->name, is_order ? field->width_col : seen.width_col,
                                   .expendable = is_order  ? 0
                                                 : is_dull ? DULL_COLUMN
                                                           : expendable[shown]},
                   (Content){.field = field->name});
        shown += !is_order;
    }
}

enum { MAIN_PEOPLE = 3, EARLY_RATERS = 4 };

static void rank_raters(const Browse *browse, const char *order, size_t count, int *ranks) {
    size_t people = 0, active = 0;
    int *first = NULL;
    bool has_main = false;
    for (size_t i = 0; i < count; i++) {
        const Rater *rater = &browse->catalog.raters.items[i];
        const bool has_answered = browse->seen.raters[i].width_col > 0;
        const bool is_dull =
            !has_answered || (!browse->seen.raters[i].varies && browse->listed.rows.count > 1);
        const bool is_main =
            has_answered && (rater_is_personal(rater) ? ++people <= MAIN_PEOPLE
                                                      : string_equal(rater->name, RATER_GOLD) ||
                                                            string_equal(rater->name, scorer_verifier.name) ||
                                                            string_equal(rater->name, scorer_lexical.name));
        const bool is_named = (has_answered && string_equal(rater->name, browse->bench->ref)) ||
                              query_mentions(order, rater->name) ||
                              query_mentions(browse->listed.label, rater->name);
        active += !is_dull;
        ranks[i] = is_named                                             ? RATER_NAMED
                   : is_main                                            ? RATER_MAIN
                   : !has_answered                                      ? DULL_COLUMN
                   : is_dull                                            ? THIRD_FIELD
                   : active <= EARLY_RATERS || rater_is_personal(rater) ? RATER_EARLY
                                                                        : RATER_LATE;
        has_main |= is_main;
        first = has_answered && (!first || ranks[i] < *first) ? &ranks[i] : first;
    }
    if (first && !has_main)
        *first = RATER_NAMED;
}

static void add_raters(Columns *columns, Arena *arena, const char *order) {
    const RaterList *raters = &columns->browse->catalog.raters;
    const size_t count = MIN(raters->count, WATCHED_RATERS);
    int ranks[WATCHED_RATERS];
    rank_raters(columns->browse, order, count, ranks);
    for (size_t i = 0; i < count; i++) {
        size_t ahead = 0;
        for (size_t k = 0; k < count; k++)
            ahead += ranks[k] < ranks[i] || (ranks[k] == ranks[i] && k < i);
        if (ahead >= MOST_RATERS || (ranks[i] == DULL_COLUMN && (columns->is_narrow || count > MAIN_PEOPLE)))
            continue;
        const Rater *rater = &raters->items[i];
        const bool is_spans = task_type_has_shape(rater->type, SHAPE_SPANS);
        /* A tool's many metrics have long names and short values. */
        const bool is_crowded =
            !is_spans && count + (columns->is_narrow && rater->origin == ORIGIN_MACHINE) > MAIN_PEOPLE;
        const int title_col = !is_crowded          ? columns->is_narrow ? NARROW_TITLE_COL : WIDE_TITLE_COL
                              : columns->is_narrow ? CROWDED_TITLE_COL
                                                   : 2 * CROWDED_TITLE_COL;
        add_column(columns,
                   (ListingColumn){rater_title(arena, columns->browse, rater, title_col),
                                   is_spans ? 2 : MIN(columns->browse->seen.raters[i].width_col, ANSWER_COL),
                                   .align_right = is_spans, .expendable = ranks[i]},
                   (Content){.rater = rater});
    }
    if (string_starts(order, "score:"))
        add_column(columns, (ListingColumn){"score", .align_right = true},
                   (Content){.scorer = order + strlen("score:")});
}

/* A wide column that cannot fit must not take narrower, lesser ones out with it. The id's keeps its place. */
static void keep_what_fits(Columns *columns, int room_col) {
    enum { GAP_COL = 2 };
    bool is_kept[MOST_COLUMNS] = {0};
    for (int rank = 0; rank <= DULL_COLUMN; rank++)
        for (size_t i = 0; i < columns->count; i++) {
            const ListingColumn *column = &columns->columns[i];
            if (column->expendable != rank || (rank && column->width_col > room_col))
                continue;
            is_kept[i] = true;
            room_col -= column->width_col + GAP_COL;
        }
    size_t kept = 1;
    for (size_t i = 1; i < columns->count; i++)
        if (is_kept[i]) {
            columns->columns[kept] = columns->columns[i];
            columns->contents[kept++] = columns->contents[i];
        }
    columns->count = kept;
    columns->columns[0].expendable = is_kept[0] ? 0 : DULL_COLUMN + 1;
}

static Columns choose_columns(Browse *browse, Arena *arena, int width_col) {
    Columns columns = {.browse = browse, .is_narrow = width_col < WIDE_COL};
    const char *order = browse->order ? browse->order + (browse->order[0] == '-') : "";
    const bool has_long_ids = browse->seen.id.width_col > width_col / 5;
    /* An id that the import made up means nothing to the user. */
    const int id_rank = !browse->seen.has_given_ids ? THIRD_FIELD : has_long_ids ? SECOND_FIELD : 0;
    add_column(&columns,
               (ListingColumn){"id", has_long_ids ? CUT_ID_COL : browse->seen.id.width_col,
                               .expendable = browse->marks.count ? 0 : id_rank},
               (Content){.field = "id"});
    add_fields(&columns, order);
    add_raters(&columns, arena, order);
    if (browse->seen.tags.width_col) {
        add_column(&columns, (ListingColumn){.title = "tags"}, (Content){.is_tags = true});
        columns.columns[columns.count - 1].width_col = CLAMP(browse->seen.tags.width_col, 4, width_col / 5);
    }
    add_column(&columns,
               (ListingColumn){string_or(browse->catalog.kind, "text"),
                               columns.is_narrow ? width_col / 2 : width_col * 2 / 5, .grows = true},
               (Content){0});
    keep_what_fits(&columns, width_col - 2 /* the gutters */);
    return columns;
}

static Style ink_of(const Verdict *verdict) {
    const Span *worst = verdict_span_at(verdict, (Range){0, INT32_MAX});
    return worst ? style_of_span_ink(worst->label) | STYLE_BOLD : STYLE_DIM;
}

/* No answer is blank, which is not the same as no span. */
static ListingCell answer_cell(Arena *arena, const Item *item, const VerdictList *verdicts,
                               const Rater *rater) {
    const Verdict *verdict = verdicts_find(verdicts, rater->task, rater->name);
    if (!verdict)
        return (ListingCell){0};
    if (task_type_has_shape(verdict->type, SHAPE_PROBE))
        return (ListingCell){string_or(card_answer(arena, item, verdict), "answered"), STYLE_PLAIN};
    if (verdict_is_metric(verdict))
        return (ListingCell){metric_brief(arena, verdict),
                             metric_has_failed(verdict) ? style_of_span_ink(LABEL_CONFLICT) : STYLE_PLAIN};
    if (verdict->has_spans)
        return (ListingCell){string_count(arena, (int64_t)verdict_finding_count(verdict)), ink_of(verdict)};
    return (ListingCell){string_or(verdict_value(arena, verdict), task_describe(arena, verdict)),
                         STYLE_PLAIN};
}

static ListingCell score_cell(Arena *arena, const VerdictList *verdicts, const char *rater) {
    for (size_t i = 0; i < verdicts->count; i++) {
        const Verdict *verdict = &verdicts->items[i];
        if (string_equal(verdict->rater, rater) && verdict_counts(verdict) && verdict->score.is_set)
            return (ListingCell){arena_printf(arena, "%.2f", verdict->score.value), STYLE_ACCENT};
    }
    return (ListingCell){0};
}

static bool load(const Browse *browse, Arena *arena, size_t index, Item *item, VerdictList *verdicts,
                 Error *error) {
    Store *store = browse->bench->store;
    const int64_t row = browse->listed.rows.items[index];
    return filter_get_item(store, browse->listed.filter, arena, row, ITEM_BRIEF, item, error) &&
           store_get_verdicts(store, arena, row, (VerdictRequest){0}, verdicts, error);
}

static void see(Columns *columns, ColumnSeen *seen, const char *cell) {
    const ColumnSeen before = *seen;
    const uint64_t hash = hash_string(string_or(cell, ""), 0);
    seen->first_hash = seen->has_rows ? seen->first_hash : hash;
    seen->has_rows = true;
    seen->varies |= hash != seen->first_hash;
    seen->width_col = MAX(seen->width_col, text_width_col(string_or(cell, "")));
    columns->has_learnt |= seen->varies != before.varies || seen->width_col != before.width_col;
}

static void see_row(Columns *columns, Arena *arena, const Item *item, const VerdictList *verdicts) {
    const Catalog *catalog = &columns->browse->catalog;
    ColumnsSeen *seen = &columns->browse->seen;
    see(columns, &seen->id, item->id);
    columns->has_learnt |= item->occurrence <= 0 && !seen->has_given_ids;
    seen->has_given_ids |= item->occurrence <= 0;
    for (size_t i = 0; i < MIN(catalog->fields.count, WATCHED_FIELDS) && catalog->fields.items[i].merit; i++)
        see(columns, &seen->values[i], item_field(arena, item, catalog->fields.items[i].name));
    for (size_t i = 0; i < MIN(catalog->raters.count, WATCHED_RATERS); i++)
        see(columns, &seen->raters[i], answer_cell(arena, item, verdicts, &catalog->raters.items[i]).text);
}

static void fill_row(void *context, Arena *arena, int64_t index, ListingCell *cells) {
    enum { HEADLINE_CHAR = 500 };
    Columns *columns = context;
    Item item;
    VerdictList verdicts;
    Error error;
    if (!load(columns->browse, arena, (size_t)index, &item, &verdicts, &error)) {
        cells[columns->count - 1] = (ListingCell){arena_string(arena, error.message), STYLE_ERROR};
        return;
    }
    const char *tags = tag_line(columns->browse->bench->store, arena, item.row);
    see(columns, &columns->browse->seen.tags, tags);
    see_row(columns, arena, &item, &verdicts);
    for (size_t i = 0; i < columns->count; i++) {
        const Content *content = &columns->contents[i];
        if (i == 0)
            cells[i] =
                (ListingCell){text_fit_name(arena, item.id, columns->columns[i].width_col), STYLE_ACCENT};
        else if (content->is_tags)
            cells[i] = (ListingCell){tags, STYLE_ACCENT};
        else if (content->field)
            cells[i] = (ListingCell){item_field(arena, &item, content->field), STYLE_DIM};
        else if (content->rater)
            cells[i] = answer_cell(arena, &item, &verdicts, content->rater);
        else if (content->scorer)
            cells[i] = score_cell(arena, &verdicts, content->scorer);
        else
            cells[i].text = text_slice(arena, item_headline(&item), (Range){0, HEADLINE_CHAR});
    }
}

static const char *describe_emptiness(const Browse *browse, Arena *arena) {
    if (!browse->search.is_complete)
        return "Searching…";
    const char *hint = query_hint(arena, browse->where);
    if (hint)
        return hint;
    if (browse->where)
        return "No item matches. / changes the filter, and Esc drops it.";
    return "This study is empty. `assay import STUDY FILE` adds items.";
}

/* Nobody misses the reference's answers to a task that these items do not have. */
static size_t count_hidden_raters(const Columns *columns) {
    const Browse *browse = columns->browse;
    size_t hidden = 0;
    for (size_t i = 0; i < browse->catalog.raters.count; i++) {
        const Rater *rater = &browse->catalog.raters.items[i];
        bool is_missed = i >= WATCHED_RATERS || browse->seen.raters[i].width_col ||
                         !string_equal(rater->name, browse->bench->ref);
        for (size_t k = 0; k < columns->count; k++)
            is_missed &= columns->contents[k].rater != rater;
        hidden += is_missed;
    }
    return hidden;
}

/* The tick goes in the gap after the id, since the gutter has the cursor. */
static void draw_marks(const Browse *browse, Canvas *canvas, int id_col) {
    const Listing *listing = &browse->listing;
    for (int i = 0; browse->marks.count && listing_place(listing, listing->top + i).rows; i++) {
        if (!row_marks_have(&browse->marks, browse->listed.rows.items[listing->top + i]))
            continue;
        Rect line = listing_place(listing, listing->top + i);
        rect_cut_left(&line, 1);
        canvas_tint(canvas, rect_cut_left(&line, id_col), STYLE_SELECTION);
        canvas_text(canvas, rect_cut_left(&line, 1), "✓", STYLE_ACCENT | STYLE_BOLD);
    }
}

static void draw_list(Browse *browse, Canvas *canvas, Rect place) {
    Arena *arena = &canvas->arena;
    const Rect inside = canvas_frame(canvas, place, BROWSE_TITLE, true);
    browse->listing.count = (int64_t)browse->listed.rows.count;
    browse->listing.selected = (int64_t)browse->listed.index;
    const char *note = browse->order
                           ? arena_printf(arena, "by %s %s", browse->order + (browse->order[0] == '-'),
                                          browse->order[0] == '-' ? "↓" : "↑")
                           : NULL;
    if (browse->sorter)
        note = arena_printf(arena, "sorting %s %.0f%%", note, 100 * stepper_share(browse->sorter));
    size_t hidden = 0;
    int id_col = 0;
    const size_t field_count = browse->catalog.fields.count, rater_count = browse->catalog.raters.count;
    if (browse->seen.field_count != field_count || browse->seen.rater_count != rater_count)
        browse->seen = (ColumnsSeen){.field_count = field_count, .rater_count = rater_count};
    /* The columns suit the rows in view, which are known only once they have been drawn. */
    for (bool is_first = true;; is_first = false) {
        Columns columns = choose_columns(browse, arena, inside.cols);
        listing_draw(
            &browse->listing, canvas, inside,
            &(ListingSource){columns.columns, columns.count, fill_row, &columns, .may_be_tall = true,
                             .empty = browse->listed.rows.count ? NULL : describe_emptiness(browse, arena)});
        hidden = count_hidden_raters(&columns);
        id_col = columns.columns[0].width_col;
        if (!is_first || !columns.has_learnt)
            break;
        canvas_fill(canvas, inside, STYLE_PLAIN);
    }
    draw_marks(browse, canvas, id_col);
    if (browse->marks.count) {
        canvas_frame_note(
            canvas, inside,
            arena_printf(arena, "%s selected · A selects all", string_count(arena, browse->marks.count)),
            STYLE_ACCENT | STYLE_BOLD);
        return;
    }
    if (browse->is_filter_restored)
        note = arena_printf(arena, "your last filter is on: Esc drops it%s%s", note ? " · " : "",
                            string_or(note, ""));
    else if (hidden)
        note = arena_printf(arena, "%s not shown%s%s", string_counted(arena, (int64_t)hidden, "rater"),
                            note ? " · " : "", string_or(note, ""));
    if (browse->pairing_hint && !browse->where)
        note = arena_printf(arena, "%s%s%s", browse->pairing_hint, note ? " · " : "", string_or(note, ""));
    if (note)
        canvas_frame_note(canvas, inside, note,
                          browse->is_filter_restored ? STYLE_WARNING | STYLE_BOLD
                          : browse->order            ? STYLE_ACCENT
                                                     : STYLE_DIM);
}

static void draw_text(Browse *browse, Canvas *canvas, Rect place, const Item *item,
                      const VerdictList *verdicts) {
    Pane *pane = &browse->preview;
    const Verdict *reference = verdicts_find(verdicts, task_spans.name, browse->bench->ref);
    const Rect inside = canvas_frame(canvas, place, item->id, false);
    if (browse->preview_row != item->row) {
        browse->preview_row = item->row;
        pane_set_text(pane, *item_target(item) ? item_target(item) : item_headline(item), item->lang);
        if (item->question && *item_target(item))
            pane_add_heading(pane, 0, arena_printf(&canvas->arena, "Q  %s", item->question), STYLE_DIM);
        pane_read_as(pane, item_panes_form(item));
        if (reference && reference->spans.count)
            pane_show(pane, reference->spans.items[0].range);
    }
    pane_clear_highlights(pane);
    for (size_t i = 0; reference && i < reference->spans.count; i++)
        pane_highlight(pane, reference->spans.items[i].range, style_of_span(reference->spans.items[i].label));
    if (reference)
        canvas_frame_note(
            canvas, inside,
            arena_printf(&canvas->arena, "%s: %s", reference->rater,
                         string_counted(&canvas->arena, (int64_t)reference->spans.count, "span")),
            STYLE_DIM);
    pane_draw(pane, canvas, inside);
}

static void draw_pair(Canvas *canvas, Rect *rest, const char *name, const char *value, Style style) {
    Rect line = rect_cut_top(rest, 1);
    canvas_text(canvas, rect_cut_left(&line, MIN(18, line.cols / 2)), name, STYLE_DIM);
    rect_cut_left(&line, 2);
    canvas_text(canvas, line, value, style);
}

static void draw_details(const Browse *browse, Canvas *canvas, Rect place, const Item *item,
                         const VerdictList *verdicts) {
    const Catalog *catalog = &browse->catalog;
    Rect rest = rect_inset(canvas_frame(canvas, place, "Details", false), 0, 1);
    const int rows = rest.rows;
    const char *tags = tag_line(browse->bench->store, &canvas->arena, item->row);
    if (*tags)
        draw_pair(canvas, &rest, "tags", tags, STYLE_ACCENT);
    for (size_t i = 0; i < catalog->raters.count; i++) {
        const Rater *rater = &catalog->raters.items[i];
        const Verdict *verdict = verdicts_find(verdicts, rater->task, rater->name);
        if (verdict)
            draw_pair(canvas, &rest, rater->name, task_describe(&canvas->arena, verdict),
                      verdict->spans.count ? ink_of(verdict) & ~(Style)STYLE_BOLD : STYLE_PLAIN);
    }
    rect_cut_top(&rest, rest.rows < rows);
    for (size_t i = 0; i < catalog->fields.count && rest.rows > 0; i++) {
        const char *name = catalog->fields.items[i].name, *value = item_field(&canvas->arena, item, name);
        if (value)
            draw_pair(canvas, &rest, name, value, STYLE_PLAIN);
    }
}

static void draw_preview(Browse *browse, Canvas *canvas, Rect place) {
    Item item;
    VerdictList verdicts;
    Error error;
    if (!load(browse, &canvas->arena, browse->listed.index, &item, &verdicts, &error)) {
        canvas_frame(canvas, place, NULL, false);
        return;
    }
    const int64_t version = browse->generation + browse->bench->mark_count;
    if (card_suits(&item, &verdicts) &&
        ((browse->card.item.row == item.row && browse->card_version == version) ||
         probe_card_load(&browse->card, browse->bench->store, item.row, &error))) {
        browse->card_version = version;
        probe_card_draw(&browse->card, canvas, place, false);
        return;
    }
    const bool has_details = place.cols >= TWO_PANES_COL;
    draw_text(browse, canvas, has_details ? rect_share_left(&place, place.cols * 5 / 8) : place, &item,
              &verdicts);
    if (has_details)
        draw_details(browse, canvas, place, &item, &verdicts);
}

static void draw_scoring(const Background *background, Canvas *canvas, Rect line) {
    Arena *arena = &canvas->arena;
    const ProgressStatus status = background_status(background);
    line = rect_inset(line, 0, 1);
    canvas_put(canvas, &line, "Scoring with lexical  ", STYLE_PLAIN);
    if (!status.total)
        return;
    canvas_meter(canvas, rect_cut_left(&line, 24), (double)status.done / (double)status.total, STYLE_ACCENT);
    canvas_put(canvas, &line,
               arena_printf(arena, "  %s of %s", string_count(arena, status.done),
                            string_count(arena, status.total)),
               STYLE_DIM);
}

static void draw_header(App *app, const Browse *browse, Arena *arena) {
    const Workbench *bench = browse->bench;
    const ListedItems *listed = &browse->listed;
    const char *middle = arena_printf(
        arena, "%s%s%s%s", catalog_count(&browse->catalog, arena, (int64_t)listed->rows.count),
        listed->is_complete ? "" : " so far", listed->label ? " · " : "", string_or(listed->label, ""));
    const char *right = bench->is_read_only ? "read-only" : bench->person;
    if (!string_equal(bench->ref, RATER_GOLD))
        right = arena_printf(arena, "ref %s · %s", bench->ref, right);
    app_header(app, bench->name, middle, right);
}

void browse_draw(App *app, void *state, Canvas *canvas, Rect area) {
    Browse *browse = state;
    draw_header(app, browse, &canvas->arena);
    if (browse->bench->background)
        draw_scoring(browse->bench->background, canvas, rect_cut_bottom(&area, 1));
    if (browse->bench->learning && browse->bench->learning->child)
        learning_draw_progress(browse->bench->learning, canvas, rect_inset(rect_cut_bottom(&area, 1), 0, 1));
    const bool is_tall = canvas->rows >= TALL_ROWS, is_wide = area.cols >= WIDE_COL;
    browse->preview.rect = browse->card.rect = (Rect){0};
    if (!browse->listed.rows.count || (is_tall || is_wide) == browse->flips_preview) {
        draw_list(browse, canvas, area);
        return;
    }
    draw_list(browse, canvas,
              is_wide && !is_tall ? rect_share_left(&area, area.cols * 3 / 5)
                                  : rect_share_top(&area, area.rows * 2 / 3));
    draw_preview(browse, canvas, area);
}
