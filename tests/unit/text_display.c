/* The sanitiser, and the widths of what it gives. */
#include "assay/text/display.h"
#include "support/texts.h"

static void nothing_from_data_can_steer_the_terminal(void **state) {
    Arena *arena = *state;
    assert_string_equal(text_sanitize(arena, "\x1B[2J\a\x7F\xC0\x80\xC2\x9B\xFF"), "␛[2J␇␡␀��");
    assert_string_equal(text_sanitize(arena, texts_from_hex(arena, "61 202E 62 2066 63 E0041 E0042 3164")),
                        "a�b�c��");
    assert_string_equal(text_sanitize(arena, "a\r\nb\rc\td"), "a\nb\nc\td");
    assert_string_equal(text_sanitize_line(arena, "a\r\nb\rc\td"), "a b c d");
    assert_string_equal(text_sanitize(arena, NULL), "");
}

static void a_cluster_stays_within_its_cells(void **state) {
    Arena *arena = *state;
    assert_string_equal(text_sanitize(arena, "\u0301x"), "◌\u0301x");
    assert_string_equal(text_sanitize(arena, "👍🏽 a\u200B\u00ADb"), "👍 ab");
    assert_string_equal(text_sanitize(arena, arena_printf(arena, "x%s!", texts_repeat(arena, "\u0301", 900))),
                        "x\u0301\u0301\u0301\u0301!");
    assert_int_equal(text_width_col(texts_repeat(arena, "क्", 20)), 6);
}

static void a_long_text_is_cut_between_clusters(void **state) {
    Arena *arena = *state;
    assert_string_equal(text_fit(arena, "abcde", 5), "abcde");
    assert_string_equal(text_fit(arena, "abcdef", 5), "abcd…");
    assert_string_equal(text_fit(arena, "北京烤鸭", 8), "北京烤鸭");
    assert_string_equal(text_fit(arena, "北京烤鸭", 6), "北京…");
    assert_string_equal(text_fit(arena, "हिन्दी", 4), "हि…");
    assert_string_equal(text_fit(arena, "北京", 1), "…");
    assert_string_equal(text_fit(arena, "abc", 0), "");
}

static void widths_agree_with_the_c_library(void **state) {
    Arena *arena = *state;
    Random random = {5};
    for (int i = 0; i < 2000; i++, arena_clear(arena)) {
        const char *text = texts_mixed(arena, &random, 12), *clean = text_sanitize_line(arena, text);
        const int32_t limit_col = (int32_t)random_below(&random, 20);
        assert_int_equal(text_width_col(text), texts_cells(clean));
        assert_null(strstr(clean, "\u200D"));
        assert_in_range(texts_cells(text_fit(arena, text, limit_col)), 0, limit_col);
        if (texts_cells(clean) <= limit_col)
            assert_string_equal(text_fit(arena, text, limit_col), clean);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        arena_test(nothing_from_data_can_steer_the_terminal),
        arena_test(a_cluster_stays_within_its_cells),
        arena_test(a_long_text_is_cut_between_clusters),
        arena_test(widths_agree_with_the_c_library),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
