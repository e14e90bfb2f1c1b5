/* Lays out every text of the items on standard input at 40, 80 and 120 columns, checks each layout, and
 * prints how many texts there were. */
#include "assay/core/item_json.h"
#include "support/texts.h"

#include <stdio.h>
#include <stdlib.h>

int main(void) {
    static const int32_t widths_col[] = {40, 80, 120};
    Arena arena = {0};
    char *line = NULL;
    size_t capacity = 0, count = 0;
    for (ssize_t size = 0; (size = getline(&line, &capacity, stdin)) > 0; arena_clear(&arena)) {
        Error error;
        Item item;
        const cJSON *json = json_parse(&arena, line, (size_t)size, NULL, &error);
        assert_ok(json && item_read(&arena, json, &item, &error), &error);
        for (size_t i = 0; i < COUNT_OF(widths_col); i++) {
            texts_check_layout(&arena, item_target(&item), item.lang, widths_col[i], (LayoutOptions){0});
            texts_check_layout(&arena, item.english ? item.english : "", "en", widths_col[i],
                               (LayoutOptions){0});
        }
        count += (item.text != NULL) + (item.english != NULL);
    }
    printf("%zu\n", count);
    free(line);
    arena_free(&arena);
    return 0;
}
