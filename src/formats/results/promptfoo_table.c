/* Takes a row of promptfoo's CSV apart. A grade has columns of its own, or in older files shares the cell. */
#include "promptfoo_table.h"

#include "assay/base/strings.h"
#include "assay/formats/io/sheet.h"

#include <string.h>

enum { MOST_SYSTEMS = 100, MOST_SCORES = 100 };

typedef struct {
    const char *output, *status, *score, *reason;
    const cJSON *named_scores;
} Graded;

static bool is_system(const cJSON *column) {
    return column->string && *column->string == '[' && strstr(column->string, "] ");
}

/* A sheet numbers a name that it has twice. */
static bool is_named(const cJSON *column, const char *name) {
    return column && string_starts(column->string, name) &&
           (!column->string[strlen(name)] || string_starts(column->string + strlen(name), " ("));
}

static bool starts_with_status(const char *text) {
    return string_starts(text, "[PASS] ") || string_starts(text, "[FAIL] ") ||
           string_starts(text, "[ERROR] ");
}

static Graded read_columns(Arena *arena, const cJSON *column) {
    Graded graded = {.output = json_scalar(arena, column)};
    for (column = column->next; column && !is_system(column); column = column->next) {
        const char *text = json_scalar(arena, column);
        if (is_named(column, "Status"))
            graded.status = text;
        else if (is_named(column, "Score"))
            graded.score = text;
        else if (is_named(column, "Grader Reason"))
            graded.reason = text;
        else if (is_named(column, "Named Scores") && text)
            graded.named_scores = json_parse(arena, text, strlen(text), NULL, &(Error){0});
    }
    return graded;
}

/* "[PASS] OUTPUT", or "[PASS] (0.50, name: 1.00)", the output and "Pass Reason: ...", with blank lines
 * between. */
static Graded read_cell(Arena *arena, const char *text) {
    if (!starts_with_status(text))
        return (Graded){.output = *text ? text : NULL};
    const char *rest = strchr(text, ' ') + 1, *end = strstr(rest, ")\n\n");
    Graded graded = {.output = rest, .status = arena_copy(arena, text + 1, strcspn(text + 1, "]"))};
    if (*rest != '(' || !end)
        return graded;
    const StringList scores =
        strings_split(arena, arena_copy(arena, rest + 1, (size_t)(end - rest - 1)), ',');
    if (!scores.count || !string_to_number(scores.items[0], &(double){0}))
        return graded;
    cJSON *named = json_new_object(arena);
    for (size_t i = 1; i < MIN(scores.count, (size_t)MOST_SCORES); i++) {
        const char *pair = string_trim(arena, scores.items[i]), *colon = strrchr(pair, ':');
        if (colon)
            json_set_string(named, arena_copy(arena, pair, (size_t)(colon - pair)),
                            string_trim(arena, colon + 1));
    }
    const char *output = end + strlen(")\n\n"), *reason = NULL;
    const char *mark = string_equal(graded.status, "PASS") ? "\n\nPass Reason: " : "\n\nFail Reason: ";
    for (const char *at = end + 1; (at = strstr(at, mark)); at++)
        reason = at;
    return (Graded){reason ? arena_copy(arena, output, (size_t)(MAX(reason, output) - output)) : output,
                    graded.status, scores.items[0], reason ? reason + strlen(mark) : NULL, named};
}

static void add_result(Arena *arena, const cJSON *column, const cJSON *inputs, cJSON *results) {
    const Graded graded = is_named(column->next, "Status")
                              ? read_columns(arena, column)
                              : read_cell(arena, string_or(cJSON_GetStringValue(column), ""));
    const char *name = column->string + 1, *end = strstr(name, "] ");
    cJSON *result = json_copy(arena, inputs), *prompt = cJSON_AddObjectToObject(result, "prompt");
    json_set_string(cJSON_AddObjectToObject(result, "provider"), "id",
                    arena_copy(arena, name, (size_t)(end - name)));
    cJSON_AddNullToObject(prompt, "raw");
    json_set_string(prompt, "label", end + strlen("] "));
    cJSON *grade = cJSON_AddObjectToObject(result, "gradingResult");
    const char *status = sheet_name_key(arena, string_or(graded.status, ""));
    if (string_equal(status, "error")) {
        json_set_string(result, "error", graded.status);
    } else {
        json_set_string(cJSON_AddObjectToObject(result, "response"), "output",
                        string_or(graded.output, graded.status ? "" : NULL));
        if (string_equal(status, "pass") || string_equal(status, "fail"))
            cJSON_AddBoolToObject(grade, "pass", string_equal(status, "pass"));
        json_set_string(grade, "score", graded.score);
        json_set_string(grade, "reason", graded.reason);
        if (graded.named_scores)
            json_set_copy(result, "namedScores", graded.named_scores);
    }
    cJSON_AddItemToArray(results, cJSON_Duplicate(result, true));
}

const cJSON *promptfoo_table_rows(Arena *arena, const cJSON *row) {
    int count = 0;
    bool is_graded = false;
    JSON_EACH(column, row) {
        count += is_system(column);
        is_graded |= is_system(column) && (is_named(column->next, "Status") ||
                                           starts_with_status(string_or(cJSON_GetStringValue(column), "")));
    }
    if (!is_graded || count > MOST_SYSTEMS)
        return NULL;
    cJSON *inputs = json_new_object(arena), *vars = cJSON_AddObjectToObject(inputs, "vars");
    const cJSON *column = row->child;
    for (; !is_system(column); column = column->next) {
        if (column == row->child && is_named(column, "Description"))
            json_set_copy(cJSON_AddObjectToObject(inputs, "testCase"), "description", column);
        else if (!cJSON_IsNull(column))
            cJSON_AddItemToObject(vars, column->string, cJSON_Duplicate(column, true));
    }
    cJSON *results = json_new_array(arena);
    for (; column; column = column->next)
        if (is_system(column))
            add_result(arena, column, inputs, results);
    return results;
}
