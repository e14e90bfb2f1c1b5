/* Splits each part as a line of tags, and then takes each two names in a row as a rename. */
#include "assay/base/strings.h"
#include "assay/core/renames.h"
#include "fuzz/fuzz.h"

#include <string.h>

static int compare_records(const void *a, const void *b) {
    const Record *first = a, *second = b;
    const int order = strcmp(first->name, second->name);
    return order ? order : first->version - second->version;
}

bool fuzz_target(Arena *arena, const FuzzInput *input, Error *error) {
    RecordList records = {0};
    StringList all = {0};
    for (size_t i = 0; i < input->parts.count; i++) {
        const StringList names = tags_split(arena, input->parts.items[i].data);
        const char *line = strings_join(arena, &names, ", ");
        const StringList again = tags_split(arena, line);
        assert_true(string_equal(line, strings_join(arena, &again, ", ")));
        for (size_t j = 0; j < names.count; j++) {
            if (!tag_check(names.items[j], error))
                return false;
            LIST_PUSH(arena, &all, names.items[j]);
            const Rename rename = {.from = {names.items[j], (int32_t)i % 3},
                                   .to = {names.items[(j + 1) % names.count], (int32_t)j % 2}};
            LIST_PUSH(arena, &records, rename_record(arena, RENAME_TAG, &rename));
        }
    }
    LIST_SORT(&records, compare_records);
    const Renames renames = renames_read(arena, &records, RENAME_TAG);
    for (size_t i = 0; i < all.count; i++) {
        const char *name = all.items[i];
        assert_true(strings_contain(&all, renames_resolve(&renames, (WrittenName){name, 0})));
        assert_true(string_equal(
            name, renames_resolve(&renames, (WrittenName){name, renames_generation(&renames, name)})));
    }
    return true;
}
