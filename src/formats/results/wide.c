/* Tells each system's columns by the name that they share. */
#include "wide.h"

#include "assay/base/strings.h"
#include "formats/generic/columns.h"
#include "formats/generic/path.h"
#include "metrics.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

enum { MOST_SYSTEMS = 100 };

#define SEPARATORS "_-. :()[]/"

typedef struct {
    const char *name;
    const cJSON *output; /* may be NULL */
} System;
typedef LIST(System) Systems;

/* What is left of a column's name without that part at one of its ends; NULL if it is at neither. */
static const char *without(Arena *arena, const char *column, const char *part) {
    const size_t size = strlen(part);
    size_t end = strlen(column);
    while (end > 0 && strchr(")]", column[end - 1]))
        end--;
    if (end <= size)
        return NULL;
    const char *start = column;
    const char next = column[size];
    if (strncasecmp(column + end - size, part, size) == 0 && strchr(SEPARATORS, column[end - size - 1]))
        end -= size;
    else if (strncasecmp(column, part, size) == 0 &&
             (strchr(SEPARATORS, next) || (size + 1 == end && size > 2 && next != 's')))
        start += size;
    else
        return NULL;
    start += strspn(start, SEPARATORS);
    while (column + end > start && strchr(SEPARATORS, column[end - 1]))
        end--;
    return column + end > start ? arena_copy(arena, start, (size_t)(column + end - start)) : NULL;
}

/* "gold" names no system in gold_answer, nor "length" in answer_length. */
static bool may_name_system(Arena *arena, const char *name) {
    static const char others[] =
        " gold golden true right expected reference ref target ideal human truth is has judge grader eval "
        "evaluator user raw tool id ids ok ms short long type length len start end index idx time date "
        "tokens "
        "count words chars cost latency format language lang status code label rating rank reason "
        "explanation "
        "key url text source context category prompt input file path dir name aliases choices options "
        "header headers body title meta metadata size version comment notes template schema ";
    const StringList words = column_words(arena, name);
    for (size_t i = 0; i < words.count; i++)
        if (column_word_is(words.items[i], others))
            return false;
    return words.count > 0 && !(words.count == 1 && column_names_language(arena, name)) &&
           !string_equal(sheet_name_key(arena, name), "model") && !metric_is_named(arena, name);
}

static bool is_model_name(Arena *arena, const char *name) {
    const StringList words = column_words(arena, name);
    return words.count && may_name_system(arena, name) &&
           column_word_is(words.items[0],
                          " gpt chatgpt claude llama gemini gemma mistral mixtral qwen deepseek ");
}

/* answer_1 and answer_2, or answer_a to answer_d, are as often right answers or choices. A column such as
 * score_1 or winner shows that they compete. */
static bool may_be_choices(Arena *arena, const cJSON *row, const Systems *systems) {
    const System *first = systems->items;
    if (first->name[1] || (!isdigit((unsigned char)*first->name) && systems->count == 2))
        return false;
    JSON_EACH(column, row) {
        if ((column != first->output && without(arena, column->string, first->name) &&
             !strcasestr(column->string, "correct")) ||
            column_word_is(sheet_name_key(arena, column->string), " winner preference preferred better "))
            return false;
    }
    return true;
}

/* `word` is what the columns' names share, or NULL where they are bare names of models. */
static Systems find_systems(Arena *arena, const cJSON *row, const char *word) {
    Systems systems = {0};
    JSON_EACH(column, row) {
        if (cJSON_IsBool(column) ||
            (word ? !strcasestr(column->string, word) : !strchr("gGcClLmMqQdD", *column->string)))
            continue;
        const char *name = word ? without(arena, column->string, word) : column->string;
        if (name && (word ? may_name_system(arena, name) : is_model_name(arena, name)))
            LIST_PUSH(arena, &systems, (System){name, column});
    }
    const bool is_wide = systems.count >= 2 && systems.count <= MOST_SYSTEMS &&
                         !(string_equal(word, "answer") && may_be_choices(arena, row, &systems));
    return is_wide ? systems : (Systems){0};
}

static Systems name_systems(Arena *arena, const cJSON *row, const Options *map) {
    static const char *const words[] = {"output",     "response", "answer", "completion", "generation",
                                        "prediction", "summary",  "reply",  NULL};
    Systems systems = {0};
    for (size_t i = 0; i < map->count; i++)
        if (string_starts(map->items[i].key, "output."))
            LIST_PUSH(arena, &systems,
                      (System){map->items[i].key + strlen("output."),
                               path_find(arena, row, NULL, map->items[i].value).value});
    if (systems.count || options_get(map, "output", NULL) || json_get(row, "candidates"))
        return systems;
    /* A bare "answer" may be the right one, or the only output: that is for the user to say. */
    JSON_EACH(column, row) {
        if (field_of_column(arena, column->string) == FIELD_OUTPUT)
            return systems;
    }
    for (size_t i = 0; i < COUNT_OF(words) && !systems.count; i++)
        systems = find_systems(arena, row, words[i]);
    return systems;
}

/* The system with the longest name that the column has, or NULL. */
static const System *owner_of(Arena *arena, const Systems *systems, const cJSON *column) {
    const System *owner = NULL;
    for (size_t i = 0; i < systems->count; i++) {
        const System *system = &systems->items[i];
        if (column == system->output)
            return system;
        if (without(arena, column->string, system->name) &&
            (!owner || strlen(system->name) > strlen(owner->name)))
            owner = system;
    }
    return owner;
}

SystemRows wide_split(Arena *arena, const cJSON *row, const Options *map) {
    const Systems systems = name_systems(arena, row, map);
    SystemRows rows = {0};
    for (size_t i = 0; i < systems.count; i++)
        LIST_PUSH(arena, &rows, (SystemRow){systems.items[i].name, .row = json_new_object(arena)});
    JSON_EACH(column, systems.count ? row : NULL) {
        const System *owner = owner_of(arena, &systems, column);
        SystemRow *own = owner && column != owner->output ? &rows.items[owner - systems.items] : NULL;
        if (own) {
            LIST_PUSH(arena, &own->own, without(arena, column->string, owner->name));
            json_set_copy(own->row, own->own.items[own->own.count - 1], column);
        }
        const char *name = string_equal(column->string, "model") ? "row.model" : column->string;
        for (size_t i = 0; !owner && i < rows.count; i++)
            if (!strings_contain(&rows.items[i].own, name))
                cJSON_AddItemToObject(rows.items[i].row, name, cJSON_Duplicate(column, true));
    }
    for (size_t i = 0; i < rows.count; i++) {
        const cJSON *output = systems.items[i].output;
        json_set(rows.items[i].row, "output", output ? cJSON_Duplicate(output, true) : cJSON_CreateNull());
        if (!json_get(rows.items[i].row, "model"))
            json_set_string(rows.items[i].row, "model", rows.items[i].system);
    }
    return rows;
}
