/* The base layer: JSON guards, UTF-8, maps and suggestions. */
#include "support/unit.h"

#include "assay/base/hash.h"
#include "assay/base/json.h"
#include "assay/base/map.h"
#include "assay/base/random.h"
#include "assay/base/strings.h"
#include "assay/base/utf8.h"

#include <math.h>

static const char *reprinted(Arena *arena, const char *text) {
    Error error;
    const cJSON *value = json_parse(arena, text, strlen(text), NULL, &error);
    return value ? json_text(arena, value) : arena_string(arena, error.message);
}

static void json_keeps_what_cjson_would_lose(void **state) {
    assert_string_equal(reprinted(*state, "\"a\\u0000b\""), "\"a\\u0000b\"");
    assert_string_equal(reprinted(*state, "[9007199254740993, -12345678901234567890]"),
                        "[9007199254740993,-12345678901234567890]");
    assert_string_equal(reprinted(*state, "[NaN, -Infinity, \"NaN\"]"), "[null,null,\"NaN\"]");
    assert_string_equal(reprinted(*state, "\"\\ud83d \\ud83d\\ude80\""), "\"\uFFFD \U0001F680\"");
    assert_string_equal(reprinted(*state, "\"\\\\u0000 \\\" \\u009b\""), "\"\\\\u0000 \\\" \\u009b\"");
}

static void json_refuses_what_cjson_would_accept(void **state) {
    assert_contains(reprinted(*state, "\"a\\u12xyz\""), "four hex digits");
    assert_contains(reprinted(*state, "\"caf\xE9\""), "0xE9");
    assert_contains(reprinted(*state, "{} x"), "text follows");
    assert_contains(reprinted(*state, "{\"a\": \"b"), "no closing quote");
    assert_contains(reprinted(*state, "{12345678901234567890: 1}"), "JSON");
}

static void any_number_reads_back_the_same(void **state) {
    Random random = {1};
    for (int i = 0; i < 2000; i++) {
        const double number = (random_unit(&random) - 0.5) * pow(10, (double)random_below(&random, 40) - 20);
        Buffer text = {0};
        Error error;
        json_write_number(&text, number);
        const cJSON *value = json_parse(*state, text.data, text.size, NULL, &error);
        assert_ok(value, &error);
        assert_true(value->valuedouble == number);
        buffer_free(&text);
    }
}

static void short_scores_are_written_as_printf_would(void **state) {
    for (int i = 0; i <= 10000; i++) {
        Buffer text = {0};
        json_write_number(&text, i / 1e4);
        assert_string_equal(buffer_finish(&text, *state), arena_printf(*state, "%.15g", i / 1e4));
    }
}

static void every_code_point_reads_back_the_same(void **state) {
    (void)state;
    Buffer text = {0};
    for (uint32_t code_point = 0; code_point <= 0x10FFFF; code_point += code_point == 0xD7FF ? 0x801 : 1) {
        buffer_set_size(&text, 0);
        utf8_add(&text, code_point);
        const char *cursor = text.data;
        assert_int_equal(utf8_next(&cursor), code_point);
        assert_int_equal(*cursor, 0);
    }
    buffer_free(&text);
}

static void a_map_numbers_keys_in_order(void **state) {
    Map map = {0};
    for (size_t i = 0; i < 3000; i++) {
        const size_t key = i % 1000 * 7;
        assert_int_equal(map_number(*state, &map, &key, sizeof key), i % 1000);
    }
    assert_null(map_find_string(&map, "absent"));
}

static void ids_keep_fields_apart(void **state) {
    (void)state;
    const Uid none = {0}, ab_c = uid_add_string(uid_add_string(none, "ab"), "c");
    assert_false(uid_equal(ab_c, uid_add_string(uid_add_string(none, "a"), "bc")));
    assert_false(uid_equal(uid_add_string(none, ""), uid_add_string(none, NULL)));
    Uid parsed;
    assert_true(uid_parse(uid_text(ab_c).text, &parsed) && uid_equal(parsed, ab_c));
}

static void a_misspelt_name_finds_its_neighbour(void **state) {
    const StringList names = strings_split(*state, "set, lang, model, task_type", ',');
    assert_string_equal(strings_nearest(&names, "modle"), "model");
    assert_string_equal(strings_nearest(&names, "task"), "task_type");
    assert_null(strings_nearest(&names, "colour"));
    assert_string_equal(string_count(*state, -1234567), "-1,234,567");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        arena_test(json_keeps_what_cjson_would_lose),
        arena_test(json_refuses_what_cjson_would_accept),
        arena_test(any_number_reads_back_the_same),
        arena_test(short_scores_are_written_as_printf_would),
        arena_test(every_code_point_reads_back_the_same),
        arena_test(a_map_numbers_keys_in_order),
        arena_test(ids_keep_fields_apart),
        arena_test(a_misspelt_name_finds_its_neighbour),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
