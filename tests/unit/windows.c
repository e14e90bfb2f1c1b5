/* Windows read every token of a text, whatever its length. */
#include "assay/models/model.h"
#include "support/unit.h"

static void check_cover(size_t count, size_t size) {
    Arena arena = {0};
    const TokenWindows windows = windows_cover(&arena, count, size);
    size_t owned_token = 0;
    for (size_t i = 0; i < windows.count; i++) {
        const TokenWindow window = windows.items[i];
        assert_int_equal(window.end_token - window.start_token, MIN(size, count));
        assert_int_equal(window.own_start_token, owned_token);
        assert_true(window.start_token <= owned_token && window.own_end_token <= window.end_token);
        assert_true(count == 0 || window.own_end_token > owned_token);
        assert_true(i == 0 || windows.items[i - 1].end_token >= window.start_token + size / 4);
        owned_token = window.own_end_token;
    }
    assert_int_equal(owned_token, count);
    assert_int_equal(windows.items[windows.count - 1].end_token, count);
    assert_int_equal(windows.count == 1, count <= size);
    arena_free(&arena);
}

static void every_token_is_owned_once_and_neighbours_overlap(void **state) {
    (void)state;
    for (size_t count = 0; count < 150; count++)
        for (size_t size = 1; size < 40; size++)
            check_cover(count, size);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_token_is_owned_once_and_neighbours_overlap)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
