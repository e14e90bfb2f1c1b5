/* What the command cannot show of a report: the items behind a row, a lost verdict, and stopping. */
#include "assay/core/verdict_json.h"
#include "assay/study/present/report.h"
#include "support/unit.h"

#include <signal.h>

static void close_store(void *store) {
    store_close(store);
}

static void add_verdict(Arena *arena, Store *store, const Item *item, const char *text) {
    Error error;
    Verdict verdict;
    assert_ok(verdict_read(arena, json_parse(arena, text, strlen(text), NULL, &error), &verdict, &error),
              &error);
    verdict_identify(&verdict, item->uid);
    assert_ok(store_add_verdict(store, item->row, &verdict, NULL, &error), &error);
}

/* Four items, alternately English and German. Gold has judged them all, and a1 all but the first. */
static Store *make_study(Arena *arena, int64_t rows[4]) {
    Error error;
    Store *store = store_open(unit_path(arena, "s.assay"), STORE_CREATE, &error);
    assert_ok(store && store_begin_batch(store, NULL, &error), &error);
    arena_defer(arena, close_store, store);
    for (int i = 0; i < 4; i++) {
        Item item = {
            .set = "s", .id = arena_printf(arena, "o%d", i), .lang = i % 2 ? "de" : "en", .output = "x"};
        bool added = false;
        item_identify(arena, &item);
        assert_ok(store_add_item(store, &item, &added, &error), &error);
        rows[i] = item.row;
        add_verdict(arena, store, &item, "{\"rater\": \"gold\", \"task\": \"spans\", \"spans\": []}");
        if (i > 0)
            add_verdict(arena, store, &item, "{\"rater\": \"a1\", \"task\": \"spans\", \"spans\": []}");
    }
    assert_ok(store_end_batch(store, true, &error), &error);
    return store;
}

static void a_row_lists_the_items_that_it_counts(void **state) {
    Error error;
    Table table;
    int64_t rows[4];
    const ReportRequest request = {.name = "spans", .by = "lang", .with_items = true};
    assert_ok(report_build(make_study(*state, rows), *state, &(Selection){0}, &request, &table, &error),
              &error);
    const int64_t expected[3][3] = {{rows[1], rows[2], rows[3]}, {rows[1], rows[3]}, {rows[2]}};
    assert_int_equal(table.rows.count, 3);
    for (size_t i = 0; i < 3; i++) {
        assert_int_equal(table.rows.items[i].items.count, 3 - i);
        assert_memory_equal(table.rows.items[i].items.items, expected[i], (3 - i) * sizeof(int64_t));
    }
}

static void a_grade_outlives_the_verdict_that_it_judged(void **state) {
    Error error;
    Table table;
    int64_t rows[4];
    Store *store = make_study(*state, rows);
    add_verdict(*state, store, &(Item){.row = rows[0]},
                "{\"rater\": \"a2\", \"task\": \"align\", \"of\": \"55555555555555555555555555555555\", "
                "\"of_rater\": \"gone\", \"part\": \"0-1\", \"grade\": 2}");
    const ReportRequest request = {.name = "align"};
    assert_ok(report_build(store, *state, &(Selection){0}, &request, &table, &error), &error);
    assert_string_equal(table.rows.items[0].cells[0].text, "gone");
    assert_string_equal(table_show(*state, &table, INTERVALS_NONE).items[7].cells[0], "2.00");
}

/* Last, since an interruption stays requested. */
static void ctrl_c_stops_a_report(void **state) {
    Error error;
    Table table;
    int64_t rows[4];
    Store *store = make_study(*state, rows);
    interrupt_catch();
    assert_int_equal(raise(SIGINT), 0);
    assert_false(
        report_build(store, *state, &(Selection){0}, &(ReportRequest){.name = "spans"}, &table, &error));
    assert_int_equal(error.kind, ERROR_INTERRUPTED);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        arena_test(a_row_lists_the_items_that_it_counts),
        arena_test(a_grade_outlives_the_verdict_that_it_judged),
        arena_test(ctrl_c_stops_a_report),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
