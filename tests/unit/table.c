/* A table as people read it: on a screen, in a terminal of any width, and in a document. */
#include "assay/core/table/table.h"

#include "assay/base/strings.h"
#include "assay/text/display.h"
#include "support/unit.h"

#include <math.h>

static Table example(Arena *arena, const char *name) {
    Table table = {.name = "example"};
    table_add_column(arena, &table, (Column){.key = "rater", .heading = "Rater"});
    table_add_column(arena, &table, (Column){.key = "n", .heading = "n", .kind = COLUMN_COUNT});
    table_add_column(arena, &table,
                     (Column){.key = "f1", .heading = "F1", .kind = COLUMN_SHARE, .is_headline = true});
    table_add_interval(arena, &table);
    table_add_column(
        arena, &table,
        (Column){.key = "mean", .heading = "Mean grade", .brief = "Mean", .kind = COLUMN_NUMBER});
    table_add_interval(arena, &table);
    const double figures[2][7] = {{1712, 0.56661, 0.5312, 0.6, 1.776, 1.5, 2},
                                  {9, 0.04, -0.0001, 0.1, NAN, NAN, NAN}};
    for (size_t i = 0; i < 2; i++) {
        TableRow *row = table_add_row(arena, &table);
        row->is_difference = i == 1;
        row->cells[0].text = i == 0 ? name : "a - b";
        for (size_t j = 0; j < 7; j++)
            row->cells[j + 1].number = figures[i][j];
    }
    return table;
}

static const char *written(Arena *arena, const Table *table, const char *format, int32_t width_col) {
    Error error;
    Buffer text = {0};
    table_format_find(format, &error)->write(&text, table, width_col);
    return buffer_finish(&text, arena);
}

static void figures_line_up_with_their_intervals_folded_in(void **state) {
    const Table table = example(*state, "北京");
    assert_string_equal(written(*state, &table, "table", 0),
                        "Rater      n                   F1         Mean grade\n"
                        "─────  ─────  ───────────────────  ─────────────────\n"
                        "北京   1,712   0.567 [.531, .600]  1.78 [1.50, 2.00]\n"
                        "a - b      9  +0.040 [.000, .100]     –\n");
}

static void a_narrow_screen_keeps_the_headline_interval_longest(void **state) {
    const Table table = example(*state, "a");
    assert_string_equal(table_show_within(*state, &table, 52).items[3].cells[0], "1.78 [1.50, 2.00]");
    const ShownColumns narrower = table_show_within(*state, &table, 51);
    assert_string_equal(narrower.items[2].cells[0], "0.567 [.531, .600]");
    assert_string_equal(narrower.items[3].cells[0], "1.78");
    assert_string_equal(narrower.items[3].heading, "Mean");
    assert_string_equal(table_show_within(*state, &table, 10).items[2].cells[0], "0.567");
}

static void any_terminal_gets_every_figure_within_its_width(void **state) {
    Table table = example(*state, "a-rater-with-a-very-long-name-北京烤鸭");
    LIST_PUSH(*state, &table.notes,
              "A note that is long enough to need more than one line in a narrow terminal.");
    for (int32_t width_col = 30; width_col < 100; width_col++) {
        const char *text = written(*state, &table, "table", width_col);
        const StringList lines = strings_split(*state, text, '\n');
        for (size_t i = 0; i < lines.count; i++)
            assert_in_range(text_width_col(lines.items[i]), 1, width_col);
        assert_contains(text, "0.567 [.531, .600]");
        assert_contains(text, "1.78 [1.50, 2.00]");
        assert_contains(text, "terminal.");
    }
}

static void text_stays_text(void **state) {
    static const char *const cases[][3] = {
        {"csv", "=1+1", "\n'=1+1,1712,"},
        {"csv", "'@a", "\n''@a,"},
        {"csv", "-a, \"b\"", "\n\"'-a, \"\"b\"\"\","},
        {"markdown", "a|*b*\n<i>", "| a\\|\\*b\\* &lt;i&gt; |"},
        {"latex", "[5%_\\x{}]", "{[}5\\%\\_\\textbackslash{}x\\{\\}{]} &"},
        {"html", "<b>&\"", ">&lt;b&gt;&amp;&quot;</td>"},
        {"json", "\"\n", "\"rater\":\"\\\"\\n\""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const Table table = example(*state, cases[i][1]);
        assert_contains(written(*state, &table, cases[i][0], 0), cases[i][2]);
    }
}

static void no_format_passes_an_escape_sequence_on(void **state) {
    Table table = example(*state, "a\x1b[2Jb");
    table.caption = "\x1b[1m";
    LIST_PUSH(*state, &table.notes, "\x1b]0;title\a");
    for (const TableFormat *format = table_formats; format->name; format++)
        assert_null(strpbrk(written(*state, &table, format->name, 0), "\x1b\a"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        arena_test(figures_line_up_with_their_intervals_folded_in),
        arena_test(a_narrow_screen_keeps_the_headline_interval_longest),
        arena_test(any_terminal_gets_every_figure_within_its_width),
        arena_test(text_stays_text),
        arena_test(no_format_passes_an_escape_sequence_on),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
