/* Importing from the files that are compiled into the program. */
#include "assay/study/exchange/import.h"

#include "assay/base/assets.h"
#include "support/unit.h"

static bool import_asset(Arena *arena, Store *store, const char *path, ImportSummary *summary, Error *error) {
    const ImportRequest request = {.paths = {.items = &path, .count = 1}, .from_assets = true};
    return import_files(store, arena, &request, NULL, summary, error);
}

static void the_sample_data_imports_without_a_file(void **state) {
    Arena *arena = *state;
    Error error;
    ImportSummary summary;
    int64_t lines = 0;
    for (const char *at = asset_find("sample-data/outputs.jsonl")->data; *at; at++)
        lines += *at == '\n';
    Store *store = store_open(unit_path(arena, "s.assay"), STORE_CREATE, &error);
    assert_ok(store, &error);

    assert_ok(import_asset(arena, store, "sample-data/outputs.jsonl", &summary, &error), &error);
    assert_int_equal(summary.items_added, lines);
    assert_ok(import_asset(arena, store, "sample-data", &summary, &error), &error);
    assert_int_equal(summary.items_known, lines);
    assert_true(summary.items_added > 0);
    assert_false(import_asset(arena, store, "sample", &summary, &error));
    assert_contains(error.message, "sample holds no file");
    store_close(store);
}

int main(void) {
    const struct CMUnitTest tests[] = {arena_test(the_sample_data_imports_without_a_file)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
