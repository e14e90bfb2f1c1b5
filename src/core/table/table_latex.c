/* A table for a paper: one tabular that fits the text width, and needs only booktabs. */
#include "assay/base/strings.h"
#include "assay/base/utf8.h"
#include "assay/text/display.h"
#include "table_writers.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

/* The article class has the narrowest text of the usual ones. Widths are in \footnotesize. */
static const double page_pt = 345, gap_pt = 8, digit_pt = 4.25, small_ratio = 0.94, least_label_pt = 45;
enum { PAGE_LINES = 46, MOST_TURNED_ROWS = 6 };

/* Brackets and stars are braced because the \\ that ends the row before would take them as its own. */
static const struct {
    uint32_t code;
    const char *text;
} escapes[] = {
    {'\\', "\\textbackslash{}"},
    {'{', "\\{"},
    {'}', "\\}"},
    {'$', "\\$"},
    {'&', "\\&"},
    {'#', "\\#"},
    {'%', "\\%"},
    {'_', "\\_"},
    {'~', "\\textasciitilde{}"},
    {'^', "\\textasciicircum{}"},
    {'<', "\\textless{}"},
    {'>', "\\textgreater{}"},
    {'|', "\\textbar{}"},
    {'[', "{[}"},
    {']', "{]}"},
    {'*', "{*}"},
    {'"', "\\texttt{\\char34}"},
    {'`', "\\textasciigrave{}"},
    {U'–', "--"},
    {U'−', "$-$"},
    {U'≤', "$\\leq$"},
    {U'≥', "$\\geq$"},
    {U'α', "$\\alpha$"},
    {U'κ', "$\\kappa$"},
    {U'ρ', "$\\rho$"},
    {U'τ', "$\\tau$"},
    {U'Δ', "$\\Delta$"},
};

static const char *escape(Arena *arena, const char *value) {
    Buffer text = {0};
    while (*value) {
        const uint32_t code = utf8_next(&value);
        size_t i = 0;
        while (i < COUNT_OF(escapes) && escapes[i].code != code)
            i++;
        if (i < COUNT_OF(escapes))
            buffer_add_string(&text, escapes[i].text);
        else
            utf8_add(&text, code);
        /* Two hyphens would become a dash. */
        if (code == '-' && *value == '-')
            buffer_add_string(&text, "{}");
    }
    return buffer_finish(&text, arena);
}

/* A little more than Computer Modern takes. */
static double measure_pt(const char *text, bool is_figure) {
    double width = 0;
    for (const char *at = text; *at; at++)
        width += (unsigned char)*at > 127                              ? 3
                 : strchr(".,:;[]'il ", *at)                           ? 2.6
                 : strchr("fjrst()", *at)                              ? 3.5
                 : strchr("MWm%@", *at)                                ? 8
                 : *at >= 'A' && *at <= 'Z'                            ? 6.4
                 : strchr("w+=<>#&", *at) || (is_figure && *at == '-') ? 6.7
                 : *at >= '0' && *at <= '9'                            ? digit_pt
                                                                       : 4.6;
    return width;
}

typedef struct {
    const char *heading;
    const char **values, **intervals; /* [row]; an interval may be "" */
    bool is_text, is_headline, has_intervals, is_left_out, hides_intervals;
    size_t spare;
    double wrap_pt; /* the width of a text column that must wrap, or 0 */
} PaperColumn;

typedef struct {
    Arena *arena;
    LIST(PaperColumn) columns;
    size_t row_count, label_count; /* the second is of the leading text columns */
    bool is_stacked;               /* intervals stand under their values */
    StringList remarks;            /* for the caption */
} Paper;

/* --- Choosing what to show --- */

/* What is the same in every row goes to the caption. */
static void add_column(Paper *paper, const ShownColumn *shown) {
    Arena *arena = paper->arena;
    PaperColumn column = {.heading = shown->heading,
                          .values = ARENA_NEW(arena, const char *, paper->row_count),
                          .intervals = ARENA_NEW(arena, const char *, paper->row_count),
                          .is_text = shown->is_text,
                          .is_headline = shown->is_headline,
                          .spare = shown->spare};
    bool says_something = paper->columns.count == 0 || paper->row_count == 0;
    for (size_t row = 0; row < paper->row_count; row++) {
        const char *cell = string_trim(arena, shown->cells[row]);
        const char *interval = shown->is_text ? NULL : strstr(cell, " [");
        column.values[row] = interval ? arena_copy(arena, cell, (size_t)(interval - cell)) : cell;
        column.intervals[row] = interval ? interval + 1 : "";
        column.has_intervals |= interval != NULL;
        says_something |= *cell && !string_equal(cell, shown->is_text ? "all" : "–");
    }
    if (!says_something)
        return;
    bool is_constant = column.is_text && paper->row_count > 1;
    for (size_t row = 1; row < paper->row_count; row++)
        is_constant &= string_equal(column.values[row], column.values[0]);
    if (is_constant) {
        LIST_PUSH(arena, &paper->remarks, arena_printf(arena, "%s: %s.", column.heading, column.values[0]));
        return;
    }
    paper->label_count += column.is_text && paper->label_count == paper->columns.count;
    LIST_PUSH(arena, &paper->columns, column);
}

static bool shows_intervals(const PaperColumn *column) {
    return column->has_intervals && !column->hides_intervals && !column->is_left_out;
}

static double widest_pt(const char *const *cells, size_t count, bool is_figure) {
    double width = 0;
    for (size_t i = 0; i < count; i++)
        width = fmax(width, measure_pt(cells[i], is_figure));
    return width;
}

static double cells_pt(const Paper *paper, const PaperColumn *column) {
    const double value = widest_pt(column->values, paper->row_count, !column->is_text),
                 interval = shows_intervals(column)
                                ? small_ratio * widest_pt(column->intervals, paper->row_count, true)
                                : 0;
    return paper->is_stacked || interval == 0 ? fmax(value, interval) : value + 3 + interval;
}

/* One line, or the two that are narrowest where one would widen the column. */
static StringList break_heading(const Paper *paper, const PaperColumn *column) {
    const char *heading = column->heading, *best = NULL;
    double least = measure_pt(heading, false);
    const bool is_wide = !column->is_text && least > cells_pt(paper, column);
    for (const char *at = strchr(heading, ' '); is_wide && at; at = strchr(at + 1, ' ')) {
        const double second = measure_pt(at + 1, false),
                     width = fmax(measure_pt(heading, false) - measure_pt(at, false), second);
        if (width < least) {
            least = width;
            best = at;
        }
    }
    StringList lines = {0};
    LIST_PUSH(paper->arena, &lines,
              best ? arena_copy(paper->arena, heading, (size_t)(best - heading)) : heading);
    if (best)
        LIST_PUSH(paper->arena, &lines, best + 1);
    return lines;
}

static double column_pt(const Paper *paper, const PaperColumn *column) {
    const StringList lines = break_heading(paper, column);
    return column->wrap_pt > 0 ? column->wrap_pt
                               : fmax(cells_pt(paper, column), widest_pt(lines.items, lines.count, false));
}

static double excess_pt(const Paper *paper) {
    double width = -gap_pt;
    for (size_t i = 0; i < paper->columns.count; i++)
        width +=
            paper->columns.items[i].is_left_out ? 0 : gap_pt + column_pt(paper, &paper->columns.items[i]);
    return width - page_pt;
}

/* Intervals go beside their values, or else under them while the page has the lines. */
static bool arrange(Paper *paper) {
    paper->is_stacked = false;
    if (excess_pt(paper) <= 0)
        return true;
    paper->is_stacked = 2 * paper->row_count <= PAGE_LINES;
    return excess_pt(paper) <= 0;
}

/* A few rows of many metrics read better with a column for each row. */
static Paper turn(const Paper *paper) {
    Arena *arena = paper->arena;
    const size_t count = paper->columns.count - paper->label_count;
    Paper turned = {.arena = arena, .row_count = count, .label_count = 1, .remarks = paper->remarks};
    for (size_t i = 0; i <= paper->row_count; i++) {
        StringList names = {0};
        for (size_t j = 0; i > 0 && j < paper->label_count; j++)
            if (*paper->columns.items[j].values[i - 1])
                LIST_PUSH(arena, &names, paper->columns.items[j].values[i - 1]);
        PaperColumn column = {.heading = strings_join(arena, &names, ", "),
                              .values = ARENA_NEW(arena, const char *, count),
                              .intervals = ARENA_NEW(arena, const char *, count),
                              .is_text = i == 0};
        for (size_t j = 0; j < count; j++) {
            const PaperColumn *metric = &paper->columns.items[paper->label_count + j];
            column.values[j] = i ? metric->values[i - 1] : metric->heading;
            column.intervals[j] = i ? metric->intervals[i - 1] : "";
            column.has_intervals |= *column.intervals[j] != '\0';
        }
        LIST_PUSH(arena, &turned.columns, column);
    }
    return turned;
}

static bool can_turn(const Paper *paper) {
    for (size_t i = paper->label_count; i < paper->columns.count; i++)
        if (paper->columns.items[i].is_text)
            return false;
    return paper->row_count > 0 && paper->row_count <= MOST_TURNED_ROWS && paper->label_count > 0;
}

static bool wrap_widest_text(Paper *paper, double least_pt) {
    PaperColumn *widest = NULL;
    for (PaperColumn *column = paper->columns.items; column < paper->columns.items + paper->columns.count;
         column++)
        if (column->is_text && !column->is_left_out &&
            column_pt(paper, column) > (widest ? column_pt(paper, widest) : least_pt))
            widest = column;
    if (widest)
        widest->wrap_pt = fmax(least_pt, floor(column_pt(paper, widest) - excess_pt(paper)));
    return widest != NULL;
}

/* Gives up the least that it can: spare columns, lesser intervals, and then lesser metrics from the right. */
static bool give_way(Paper *paper) {
    PaperColumn *spare = NULL, *lesser = NULL, *last = NULL;
    size_t shown = 0;
    bool has_hidden = false, has_headline = false;
    for (size_t i = 0; i < paper->columns.count; i++)
        has_headline |= paper->columns.items[i].is_headline;
    for (size_t i = paper->label_count; i < paper->columns.count; i++) {
        PaperColumn *column = &paper->columns.items[i];
        if (column->is_left_out)
            continue;
        shown++;
        last = column;
        lesser = column->is_headline ? lesser : column;
        spare = column->spare > (spare ? spare->spare : 0) ? column : spare;
    }
    if (!spare && wrap_widest_text(paper, page_pt / 3))
        return true;
    for (size_t i = 0; !spare && has_headline && i < paper->columns.count; i++) {
        PaperColumn *column = &paper->columns.items[i];
        has_hidden |= shows_intervals(column) && !column->is_headline;
        column->hides_intervals = !column->is_headline;
    }
    if (has_hidden)
        return true;
    if (shown < 2)
        return wrap_widest_text(paper, least_label_pt);
    (spare ? spare : lesser ? lesser : last)->is_left_out = true;
    return true;
}

static Paper fit(Paper paper) {
    if (arrange(&paper))
        return paper;
    if (can_turn(&paper)) {
        Paper turned = turn(&paper);
        if (arrange(&turned))
            return turned;
    }
    while (give_way(&paper) && !arrange(&paper))
        continue;
    return paper;
}

/* --- Writing --- */

static const char *set_figure(Arena *arena, const char *figure) {
    const char *signs = string_replace(arena, string_replace(arena, figure, "-", "$-$"), "+", "$+$");
    return string_replace(arena, string_replace(arena, signs, "–", "--"), ", ", ",\\,");
}

/* A narrow column may break a model's name after its separators. */
static const char *set_text(const Paper *paper, const PaperColumn *column, const char *value) {
    Arena *arena = paper->arena;
    const char *text = escape(arena, value);
    if (column->wrap_pt == 0)
        return text;
    text = string_replace(arena, string_replace(arena, text, "/", "/\\allowbreak{}"), "\\_",
                          "\\_\\allowbreak{}");
    /* The figures stand beside its last line where their intervals come next. */
    return arena_printf(arena, "\\parbox[%c]{%.0fpt}{\\raggedright\\strut\\hspace{0pt}%s\\strut}",
                        paper->is_stacked ? 'b' : 't', column->wrap_pt, text);
}

/* A line of headings or cells. Beside its value, an interval has a column of its own, so points line up. */
typedef enum { LINE_UPPER_HEADING, LINE_HEADING, LINE_VALUES, LINE_INTERVALS } PaperLine;

static const char *set_cell(const Paper *paper, const PaperColumn *column, PaperLine line, size_t row) {
    Arena *arena = paper->arena;
    const bool is_double = shows_intervals(column) && !paper->is_stacked;
    if (line == LINE_UPPER_HEADING || line == LINE_HEADING) {
        const StringList lines = break_heading(paper, column);
        const char *text = line == LINE_HEADING ? lines.items[lines.count - 1]
                           : lines.count > 1    ? lines.items[0]
                                                : "";
        return is_double ? arena_printf(arena, "\\multicolumn{2}{c}{%s}", escape(arena, text))
                         : escape(arena, text);
    }
    const char *interval =
        shows_intervals(column) && *column->intervals[row]
            ? arena_printf(arena, "{\\scriptsize %s}", set_figure(arena, column->intervals[row]))
            : "";
    if (line == LINE_INTERVALS)
        return interval;
    const char *value = column->is_text ? set_text(paper, column, column->values[row])
                                        : set_figure(arena, column->values[row]);
    return is_double ? arena_printf(arena, "%s & %s", value, interval) : value;
}

static bool has_line(const Paper *paper, PaperLine line, size_t row) {
    for (const PaperColumn *column = paper->columns.items;
         column < paper->columns.items + paper->columns.count; column++)
        if (line == LINE_INTERVALS ? paper->is_stacked && shows_intervals(column) && *column->intervals[row]
                                   : !column->is_left_out && break_heading(paper, column).count > 1)
            return true;
    return false;
}

static void write_line(Buffer *text, const Paper *paper, PaperLine line, size_t row) {
    const char *between = "";
    for (const PaperColumn *column = paper->columns.items;
         column < paper->columns.items + paper->columns.count; column++) {
        if (column->is_left_out)
            continue;
        buffer_printf(text, "%s%s", between, set_cell(paper, column, line, row));
        between = " & ";
    }
    buffer_printf(text, " \\\\%s\n", line == LINE_INTERVALS ? "[2pt]" : "");
}

/* A float cannot break, so the rows that would run off the page are written as comments. */
static size_t rows_on_page(const Paper *paper) {
    size_t row = 0;
    for (double lines = 0; row < paper->row_count; row++) {
        double wrapped = 1;
        for (size_t i = 0; i < paper->columns.count; i++) {
            const PaperColumn *column = &paper->columns.items[i];
            if (column->wrap_pt > 0 && !column->is_left_out)
                wrapped = fmax(wrapped, ceil(measure_pt(column->values[row], false) / column->wrap_pt));
        }
        lines += wrapped + has_line(paper, LINE_INTERVALS, row);
        if (lines > PAGE_LINES && row > 0)
            break;
    }
    return row;
}

static void write_tabular(Buffer *text, const Paper *paper) {
    buffer_add_string(text, "\\begin{tabular}{@{}");
    for (const PaperColumn *column = paper->columns.items;
         column < paper->columns.items + paper->columns.count; column++) {
        if (column->is_left_out)
            continue;
        buffer_add_string(text, column->is_text                                 ? "l"
                                : shows_intervals(column) && !paper->is_stacked ? "r@{\\hspace{3pt}}l"
                                                                                : "r");
    }
    buffer_add_string(text, "@{}}\n\\toprule\n");
    if (has_line(paper, LINE_UPPER_HEADING, 0))
        write_line(text, paper, LINE_UPPER_HEADING, 0);
    write_line(text, paper, LINE_HEADING, 0);
    buffer_add_string(text, "\\midrule\n");
    const size_t shown = rows_on_page(paper);
    for (size_t row = 0; row < paper->row_count; row++) {
        buffer_add_string(text, row < shown ? "" : "% ");
        write_line(text, paper, LINE_VALUES, row);
        if (!has_line(paper, LINE_INTERVALS, row))
            continue;
        buffer_add_string(text, row < shown ? "" : "% ");
        write_line(text, paper, LINE_INTERVALS, row);
    }
    buffer_add_string(text, "\\bottomrule\n\\end{tabular}\n");
}

static void write_omissions(Buffer *text, const Paper *paper) {
    for (const PaperColumn *column = paper->columns.items;
         column < paper->columns.items + paper->columns.count; column++) {
        if (!column->is_left_out && !(column->has_intervals && column->hides_intervals))
            continue;
        buffer_printf(text, "%% No room for %s%s:", column->is_left_out ? "" : "the intervals of ",
                      column->heading);
        for (size_t row = 0; row < paper->row_count; row++)
            buffer_printf(text, "%s %s%s%s", row ? ";" : "", column->values[row],
                          *column->intervals[row] ? " " : "", column->intervals[row]);
        buffer_add_byte(text, '\n');
    }
}

static const char *make_caption(const Paper *paper, const Table *table) {
    Arena *arena = paper->arena;
    const char *caption = text_sanitize_line(arena, string_or(table->caption, string_or(table->name, "")));
    caption = arena_printf(arena, "%s%s", caption, string_ends(caption, ".") ? "" : ".");
    for (size_t i = 0; i < paper->remarks.count; i++)
        caption = arena_printf(arena, "%s %s", caption, paper->remarks.items[i]);
    const size_t shown = rows_on_page(paper);
    return shown < paper->row_count
               ? arena_printf(arena, "%s The first %zu of %zu rows.", caption, shown, paper->row_count)
               : caption;
}

static void write_label(Buffer *text, const Table *table) {
    buffer_printf(text, "\\label{tab:%s", string_or(table->name, "report"));
    if (table->task && !string_equal(table->task, table->name)) {
        buffer_add_byte(text, '-');
        for (const char *at = table->task; *at; at++)
            buffer_printf(text, "%c", (unsigned char)*at < 128 && isalnum((unsigned char)*at) ? *at : '-');
    }
    buffer_add_string(text, "}\n");
}

void table_write_latex(Buffer *text, const Table *table, int32_t width_col) {
    (void)width_col;
    Arena arena = {0};
    const ShownColumns shown = table_show(&arena, table, INTERVALS_ALL);
    Paper paper = {.arena = &arena, .row_count = table->rows.count};
    for (size_t i = 0; i < shown.count; i++)
        add_column(&paper, &shown.items[i]);
    paper = fit(paper);
    buffer_printf(text, "%% Needs \\usepackage{booktabs}\n\\begin{table}[tbp]\n\\centering\n\\caption{%s}\n",
                  escape(&arena, make_caption(&paper, table)));
    write_label(text, table);
    buffer_add_string(text, "\\smallskip\\footnotesize\\setlength{\\tabcolsep}{4pt}\n");
    write_tabular(text, &paper);
    write_omissions(text, &paper);
    for (size_t i = 0; i < table->notes.count; i++)
        buffer_printf(text, "%% %s\n", text_sanitize_line(&arena, table->notes.items[i]));
    buffer_add_string(text, "\\end{table}\n");
    arena_free(&arena);
}
