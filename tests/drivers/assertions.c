/* Finds the claims of each line's {"output", "question", "lang"}, and prints them as a line of JSON. */
#include "assay/scorers/assertions.h"

#include "assay/base/json.h"

#include <stdio.h>
#include <stdlib.h>

static cJSON *add_range(cJSON *list, Range range) {
    cJSON *object = cJSON_CreateObject();
    cJSON_AddNumberToObject(object, "start", range.start_char);
    cJSON_AddNumberToObject(object, "end", range.end_char);
    cJSON_AddItemToArray(list, object);
    return object;
}

static cJSON *add_clean(cJSON *list, Range range, const CleanText *clean) {
    cJSON *object = add_range(list, range);
    cJSON_AddStringToObject(object, "text", clean->text);
    cJSON_AddItemToObject(object, "origins", cJSON_CreateIntArray(clean->origins_char, clean->length_char));
    return object;
}

static void add_assertion(cJSON *list, const Assertion *assertion) {
    cJSON *object = add_clean(list, assertion->range, &assertion->clean);
    cJSON *clauses = cJSON_AddArrayToObject(object, "clauses"),
          *markers = cJSON_AddArrayToObject(object, "markers");
    for (size_t i = 0; i < assertion->clauses.count; i++)
        add_clean(clauses, assertion->clauses.items[i].range, &assertion->clauses.items[i].clean);
    for (size_t i = 0; i < assertion->markers.count; i++) {
        const CitationMarker *marker = &assertion->markers.items[i];
        cJSON *passages = cJSON_AddArrayToObject(add_range(markers, marker->range), "passages");
        for (size_t k = 0; k < marker->passages.count; k++)
            cJSON_AddItemToArray(passages, cJSON_CreateNumber(marker->passages.items[k]));
    }
}

int main(void) {
    char *line = NULL;
    size_t capacity = 0;
    Arena arena = {0};
    for (ssize_t size; (size = getline(&line, &capacity, stdin)) > 0; arena_clear(&arena)) {
        Error error = {0};
        const cJSON *row = json_parse(&arena, line, (size_t)size, NULL, &error);
        const AssertionList assertions =
            assertions_read(&arena, json_get_string(row, "output"), json_get_string(row, "question"),
                            json_get_string(row, "lang"));
        cJSON *list = cJSON_AddArrayToObject(json_new_object(&arena), "claims");
        for (size_t i = 0; i < assertions.count; i++)
            add_assertion(list, &assertions.items[i]);
        puts(json_text(&arena, list));
    }
    arena_free(&arena);
    free(line);
    return 0;
}
