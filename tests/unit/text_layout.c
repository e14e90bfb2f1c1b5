/* Text in cells: cleaning, wrapping, shaping and reordering. */
#include "assay/text/layout.h"
#include "assay/text/segment.h"
#include "support/texts.h"

static const LayoutOptions wrapped = {0};

/* The lines with bars between, and a dot for each cell of indent. */
static const char *shown(Arena *arena, Layout layout) {
    Buffer text = {0};
    for (size_t i = 0; i < layout.count; i++) {
        buffer_printf(&text, "%s%s", i ? "|" : "",
                      texts_repeat(arena, ".", (size_t)layout.items[i].indent_col));
        for (size_t k = 0; k < layout.items[i].count; k++)
            buffer_add_string(&text, layout.items[i].clusters[k].display);
    }
    return buffer_finish(&text, arena);
}

#define assert_shown(text, lang, width_col, options, expected)                                               \
    assert_string_equal(shown(arena, text_layout(arena, text, lang, width_col, options)), expected)

static void each_script_takes_its_clusters_and_cells(void **state) {
    Arena *arena = *state;
    static const struct {
        const char *source, *lang;
        int32_t clusters, cells;
        const char *shown; /* NULL if as the source */
    } cases[] = {
        {"5317 4EAC 70E4 9E2D", NULL, 4, 8, NULL},
        {"FF76 FF9E", NULL, 1, 2, NULL},
        {"1112 1161 11AB 1100 1173 11AF", NULL, 2, 4, "D55C AE00"},
        {"56 69 65 323 302 74", NULL, 4, 4, "56 69 1EC7 74"},
        {"939 93F 928 94D 926 940", NULL, 2, 5, NULL},
        {"938 94D 924 94D 930 940", NULL, 1, 4, NULL},
        {"930 94D 200D 92F 93E", NULL, 1, 3, "931 94D 92F 93E"},
        {"A97 AC1 A9C AB0 ABE AA4 AC0", NULL, 4, 6, NULL},
        {"D05 D35 D28 D4D 200D", NULL, 3, 3, "D05 D35 D7B"},
        {"2764 FE0F", NULL, 1, 1, "2764"},
        {"1F468 200D 1F469 200D 1F467", NULL, 1, 2, "1F468"},
        {"67E 627 6A9 633 62A 627 646", NULL, 7, 7, "FEE5 FE8E FE98 FEB4 FB90 FE8E FB58"},
        {"633 644 627 645", NULL, 4, 4, "FEE1 FE8E FEE0 FEB3"},
        {"627 64F 631 62F 64F 648", NULL, 4, 4, "FEED FEA9 64F FEAD FE8D 64F"},
        {"5B 4D 41 53 4B 5D 20 646 6D2 20 32 35", "ur", 12, 12, "32 35 20 FBAF FEE7 20 5B 4D 41 53 4B 5D"},
        {"28 679 6A9 679 29", "ur", 5, 5, "28 FB67 FB91 FB68 29"},
        {"628 200C 628 628", "fa", 3, 3, "FE90 FE91 FE8F"},
        {"61 20 5D0 5D1 20 31 32 20 5D2 20 62", "en", 11, 11, "61 20 5D2 20 31 32 20 5D1 5D0 20 62"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const Layout layout = text_layout(arena, texts_from_hex(arena, cases[i].source), cases[i].lang,
                                          cases[i].cells, wrapped);
        assert_string_equal(shown(arena, layout),
                            texts_from_hex(arena, cases[i].shown ? cases[i].shown : cases[i].source));
        assert_int_equal(layout.items[0].count, cases[i].clusters);
        assert_int_equal(layout.items[0].width_col, cases[i].cells);
    }
}

static void lines_break_where_the_language_allows(void **state) {
    Arena *arena = *state;
    assert_shown("one two three", "en", 7, wrapped, "one two|three");
    assert_shown("one two three", "en", 9, wrapped, "one two |three");
    assert_shown("a well-known fact", "en", 8, wrapped, "a well-|known |fact");
    assert_shown("abcdefgh", "en", 3, wrapped, "abc|def|gh");
    assert_shown("a 10\u00A0kg", "en", 6, wrapped, "a |10\u00A0kg");
    assert_shown("北京烤鸭。好", "zh", 8, wrapped, "北京烤|鸭。好");
    assert_shown("あいきゃく", "ja", 6, wrapped, "あい|きゃく");
    assert_shown("나는 학교에 간다", "ko", 9, wrapped, "나는 |학교에 |간다");
    assert_shown("a\r\n\nb\tc\n", NULL, 9, wrapped, "a||b   c");
    assert_shown("北a", NULL, 1, wrapped, "…|a");
    assert_shown("a\r\nb\tc d", NULL, 2, (LayoutOptions){.single_line = true}, "a b c d");
}

static void right_to_left_text_wraps_before_it_is_reordered(void **state) {
    Arena *arena = *state;
    assert_shown("אב גד הו", "he", 5, wrapped, "דג בא|...וה");
    assert_shown("abcd אב", "he", 9, wrapped, "..בא abcd");
    assert_shown("abcd אב", NULL, 9, wrapped, "abcd בא");
    assert_shown("Only English.", "ur", 20, wrapped, "Only English.");
    assert_shown("سلام (a)", "ur", 20, (LayoutOptions){.bidi = BIDI_BY_TERMINAL}, "سلام (a)");
}

static void only_clusters_that_may_drift_are_complex(void **state) {
    Arena *arena = *state;
    assert_true(text_layout(arena, "a हिन्दी", "hi", 20, wrapped).items[0].has_complex);
    assert_false(text_layout(arena, "Việt 北京 اُردو", NULL, 20, wrapped).items[0].has_complex);
}

static void cells_and_offsets_lead_to_each_other(void **state) {
    Arena *arena = *state;
    const Layout layout = text_layout(arena, "a北b\r\nאב", NULL, 6, wrapped);
    assert_int_equal(layout_cluster_at(&layout, 0, 2)->range.start_char, 1);
    assert_int_equal(layout_cluster_at(&layout, 0, 50)->range.start_char, 2);
    assert_int_equal(layout_cluster_at(&layout, 1, 0)->range.start_char, 6);
    assert_int_equal(layout_cluster_at(&layout, 9, 5)->range.start_char, 5);
    assert_true(range_equal(layout_cluster_of(&layout, 4)->range, (Range){3, 5}));
    assert_int_equal(layout_cluster_of(&layout, 99)->start_col, 4);
    assert_int_equal(layout_line_of(&layout, -1), 0);
    const Layout empty = text_layout(arena, NULL, NULL, 6, wrapped);
    assert_int_equal(empty.count, 1);
    assert_null(layout_cluster_of(&empty, 0));
    assert_null(layout_cluster_at(&empty, 0, 3));
}

static void every_cluster_is_placed_once_and_no_line_is_too_wide(void **state) {
    Arena *arena = *state;
    static const char *const langs[] = {NULL, "en", "ur", "ja", "ko"};
    static const int32_t widths[] = {1, 2, 3, 7, 20, 80};
    Random random = {6};
    for (size_t i = 0; i < 2100; i++, arena_clear(arena))
        texts_check_layout(
            arena, arena_printf(arena, "%s.", texts_mixed(arena, &random, 30)), langs[i % 5], widths[i % 6],
            (LayoutOptions){i % 7 == 0 ? BIDI_BY_TERMINAL : BIDI_BY_APP, .single_line = i % 11 == 0});
}

static void long_runs_of_one_thing_are_laid_out_whole(void **state) {
    Arena *arena = *state;
    static const char *const pieces[] = {" ", "x", "(", "\u0301\u0323", "(ب) ", "\n"};
    for (size_t i = 0; i < COUNT_OF(pieces); i++, arena_clear(arena))
        texts_check_layout(arena, arena_printf(arena, "ب%s]", texts_repeat(arena, pieces[i], 10000)), "ur",
                           40, wrapped);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        arena_test(each_script_takes_its_clusters_and_cells),
        arena_test(lines_break_where_the_language_allows),
        arena_test(right_to_left_text_wraps_before_it_is_reordered),
        arena_test(only_clusters_that_may_drift_are_complex),
        arena_test(cells_and_offsets_lead_to_each_other),
        arena_test(every_cluster_is_placed_once_and_no_line_is_too_wide),
        arena_test(long_runs_of_one_thing_are_laid_out_whole),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
