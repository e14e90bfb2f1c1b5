/* Splits each line's {"question", "text", "lang"} into facts, and prints them as a line of JSON. */
#include "assay/scorers/claims/facts.h"

#include <stdio.h>
#include <stdlib.h>

int main(void) {
    char *line = NULL;
    size_t capacity = 0;
    Arena arena = {0};
    for (ssize_t size; (size = getline(&line, &capacity, stdin)) > 0; arena_clear(&arena)) {
        Error error = {0};
        const cJSON *row = json_parse(&arena, line, (size_t)size, NULL, &error);
        const char *text = json_get_string(row, "text"), *lang = json_get_string(row, "lang");
        if (!text)
            break;
        const ClaimList facts = facts_split(
            &arena, text, lang, facts_subject(&arena, json_get_string(row, "question"), text, lang));
        Verdict verdict = {0};
        claims_write(&arena, &facts, &verdict);
        puts(json_text(&arena, json_get(verdict.fields, "claims")));
    }
    arena_free(&arena);
    free(line);
    return 0;
}
