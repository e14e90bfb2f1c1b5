/* The usual names of columns, and what --map says of them. */
#include "columns.h"

#include "assay/base/hash.h"
#include "assay/base/strings.h"
#include "assay/formats/io/sheet.h"
#include "formats/results/conversation.h"
#include "formats/results/metrics.h"
#include "path.h"

#include <string.h>

enum { RANKS = 3 };

/* Names are as sheet_name_key gives them. An earlier rank wins, and two names of one rank are a question for
 * the user. */
static const struct {
    const char *name, *ranks[RANKS];
} fields[FIELD_COUNT] = {
    [FIELD_ID] = {"id", {" id ", "", ""}},
    [FIELD_SET] = {"set", {" set ", "", ""}},
    [FIELD_LANG] = {"lang", {" lang ", " language ", ""}},
    [FIELD_QUESTION] = {"question",
                        {" question ", " userinput query userquery userquestion ", " input instruction "}},
    [FIELD_SOURCE] = {"source",
                      {" retrievedcontexts retrievedcontext retrievalcontext ",
                       " source context contexts document documents passage passages sourcetext "
                       "sourcedocuments retrieveddocuments ",
                       " docs article chunks knowledge sources evidence retrieveddocs retrievedchunks "
                       "retrievedpassages "}},
    [FIELD_OUTPUT] = {"output",
                      {" output actualoutput modeloutput generatedanswer modelanswer modelresponse "
                       "llmanswer llmresponse llmoutput generatedresponse predictedanswer ",
                       " answer response summary completion generation prediction generatedtext ", ""}},
    [FIELD_REFERENCES] =
        {"references",
         {" references ",
          " groundtruth groundtruths reference expectedoutput expectedanswer referenceanswer "
          "goldanswer ",
          ""}},
    [FIELD_CANDIDATES] = {"candidates", {" candidates ", "", ""}},
    [FIELD_PROMPT] = {"prompt", {" prompt ", "", ""}},
    [FIELD_SPANS] = {"spans", {" spans hallucinatedspans hallucinationspans ", " labels ", ""}},
};

const char *field_name(ColumnField field) {
    return fields[field].name;
}

static ColumnField search_names(Arena *arena, const char *name, int *rank) {
    const char *key = sheet_name_key(arena, name), *padded = arena_printf(arena, " %s ", key);
    for (int field = 0; field < FIELD_COUNT; field++)
        for (*rank = 0; *rank < RANKS; ++*rank)
            if (strstr(fields[field].ranks[*rank], padded))
                return (ColumnField)field;
    return FIELD_COUNT;
}

typedef struct {
    uint64_t hash;
    ColumnField field, hint;
    int rank;
} Meaning;

/* Every row of a file asks about the same few names, so the latest answers are kept. */
static Meaning look_up(Arena *arena, const char *name) {
    static _Thread_local Meaning answers[256];
    const uint64_t hash = hash_string(name, 0);
    Meaning *answer = &answers[hash % COUNT_OF(answers)];
    if (answer->hash != hash) {
        answer->hash = hash;
        answer->field = search_names(arena, name, &answer->rank);
        answer->hint = answer->field == FIELD_COUNT ? column_search_hint(arena, name) : FIELD_COUNT;
    }
    return *answer;
}

ColumnField column_hint(Arena *arena, const char *name) {
    return look_up(arena, name).hint;
}

ColumnField field_of_column(Arena *arena, const char *name) {
    /* A sheet numbers a name that it has twice: "answer (3)". */
    const char *number = strrchr(name, '(');
    if (number && number[1] && string_equal(number + 1 + strspn(number + 1, "0123456789"), ")"))
        name = arena_copy(arena, name, (size_t)(number - name));
    return look_up(arena, name).field;
}

/* "source" as often says where a row came from. */
static bool is_origin(Arena *arena, const cJSON *column) {
    const cJSON *value = cJSON_IsArray(column) ? column->child : column;
    return column_word_is(sheet_name_key(arena, column->string), " source sources ") &&
           cJSON_IsString(value) &&
           (column_is_address(value->valuestring) || !column_is_prose(value->valuestring));
}

cJSON *column_find_usual(Arena *arena, const cJSON *object, const char *usual) {
    int field = 0, best_rank = RANKS;
    while (field < FIELD_COUNT && !string_equal(fields[field].name, usual))
        field++;
    cJSON *best = NULL;
    for (cJSON *column = object->child; column; column = column->next) {
        if (field == FIELD_COUNT) {
            if (string_equal(usual, "metric") ? metric_is_named(arena, column->string)
                                              : conversation_is_part(arena, usual, column))
                return column;
            continue;
        }
        const Meaning meaning = look_up(arena, column->string);
        if ((int)meaning.field != field || is_origin(arena, column))
            continue;
        const int rank = cJSON_IsNull(column) ? RANKS : meaning.rank;
        if (!best || rank < best_rank) {
            best = column;
            best_rank = rank;
        }
    }
    return best;
}

bool columns_check_map(const Options *map, const char *others, Error *error) {
    Arena arena = {0};
    StringList known = {0};
    for (int field = 0; field < FIELD_COUNT; field++)
        LIST_PUSH(&arena, &known, fields[field].name);
    const StringList more = strings_split(&arena, arena_printf(&arena, "meta.KEY %s", others), ' ');
    for (size_t i = 0; i < more.count; i++)
        LIST_PUSH(&arena, &known, more.items[i]);
    bool ok = true;
    for (size_t i = 0; ok && i < map->count; i++) {
        const char *key = map->items[i].key, *dot = strchr(key, '.');
        bool is_known = !dot && strings_contain(&known, key);
        for (size_t j = 0; dot && j < more.count; j++)
            is_known |= strncmp(key, more.items[j], (size_t)(dot + 1 - key)) == 0;
        ok = is_known || strings_unknown(error, ERROR_USAGE, "field of --map", key, &known);
    }
    arena_free(&arena);
    return ok;
}

/* --- Paths --- */

/* What a field took is not kept again as metadata. Places may lie inside each other, so all are detached
 * before any is freed. */
static void remove_taken(Arena *arena, const PathPlaces *taken) {
    cJSON *removed = json_new_array(arena);
    for (size_t i = 0; i < taken->count; i++) {
        const PathPlace place = taken->items[i];
        bool is_there = false;
        JSON_EACH(child, place.parent) {
            is_there |= child == place.value;
        }
        if (is_there)
            cJSON_AddItemToArray(removed, cJSON_DetachItemViaPointer(place.parent, place.value));
    }
}

static bool is_hollow(const cJSON *value) {
    JSON_EACH(child, value) {
        if (!is_hollow(child))
            return false;
    }
    return cJSON_IsArray(value) || cJSON_IsObject(value);
}

typedef struct {
    Arena *arena;
    Columns *columns;
    const cJSON *document;
    cJSON *meta;
    PathPlaces taken;
    StringList paths;
} Mapping;

static void apply_pair(Mapping *mapping, Option pair, bool is_default) {
    Arena *arena = mapping->arena;
    Columns *columns = mapping->columns;
    if (string_equal(pair.key, "rows") || string_equal(pair.key, "join") ||
        string_starts(pair.key, "output."))
        return;
    const PathMatch match = path_find(arena, columns->rest, mapping->document, pair.value);
    for (size_t i = 0; i < match.places.count; i++)
        LIST_PUSH(arena, &mapping->taken, match.places.items[i]);
    LIST_PUSH(arena, &mapping->paths, string_or(match.taken, pair.value));
    for (int field = 0; field < FIELD_COUNT; field++) {
        if (!string_equal(pair.key, fields[field].name))
            continue;
        columns->is_mapped[field] |= match.value || !is_default;
        columns->value[field] = json_copy(arena, match.value);
        columns->path[field] = !match.value ? NULL : is_default ? match.taken : pair.value;
        return;
    }
    const bool is_meta = string_starts(pair.key, "meta.");
    if (match.value && (!is_default || path_is_filled(match.value)))
        json_set_copy(is_meta ? mapping->meta : columns->extra, pair.key + (is_meta ? strlen("meta.") : 0),
                      match.value);
}

static void apply_map(const Options *map, const ColumnDefaults *defaults, Arena *arena, Columns *columns) {
    Mapping mapping = {arena, columns, defaults->document, .meta = json_new_object(arena)};
    for (size_t i = 0; i < defaults->map.count; i++)
        if (!options_get(map, defaults->map.items[i].key, NULL))
            apply_pair(&mapping, defaults->map.items[i], true);
    for (size_t i = 0; i < map->count; i++)
        if (options_get(map, map->items[i].key, NULL) == map->items[i].value)
            apply_pair(&mapping, map->items[i], false);
    remove_taken(arena, &mapping.taken);
    for (size_t i = 0; i < mapping.paths.count; i++) {
        const char *path = mapping.paths.items[i];
        cJSON *root = path_member(arena, columns->rest, arena_copy(arena, path, strcspn(path, ".[")));
        if (root && is_hollow(root))
            cJSON_Delete(cJSON_DetachItemViaPointer(columns->rest, root));
    }
    JSON_EACH(member, mapping.meta) {
        json_set_copy(columns->rest, member->string, member);
    }
}

/* --- Names --- */

typedef struct {
    cJSON *best, *next;
    int best_rank, next_rank;
} Claims;

static void add_claim(Claims *claims, cJSON *column, int rank) {
    if (!claims->best || rank < claims->best_rank) {
        *claims = (Claims){column, claims->best, rank, claims->best_rank};
    } else if (!claims->next || rank < claims->next_rank) {
        claims->next = column;
        claims->next_rank = rank;
    }
}

static bool settle(const Reading *reading, Arena *arena, const Claims *claims, ColumnField field,
                   Error *error) {
    const char *name = fields[field].name, *best = claims->best->string;
    if (!claims->next)
        return true;
    const char *next = claims->next->string;
    if (claims->next_rank == claims->best_rank)
        return columns_ask(reading, field, best, next, error);
    if (!cJSON_IsNull(claims->next))
        reading_note(reading, arena_printf(arena,
                                           "\"%s\" is taken as the %s and \"%s\" kept as metadata; --map "
                                           "%s=COLUMN chooses",
                                           best, name, next, name));
    return true;
}

bool columns_assign(const Reading *reading, Arena *arena, const cJSON *row, Columns *columns, Error *error) {
    return columns_assign_with(reading, arena, row, &(ColumnDefaults){0}, columns, error);
}

/* Beside the passages, a "source" that names a file is the file that they came from. */
static void prefer_passages(Arena *arena, Claims *claims) {
    if (!claims->next || !cJSON_IsString(claims->best) || !is_origin(arena, claims->best))
        return;
    const bool is_list = cJSON_IsArray(claims->next) ||
                         (cJSON_IsString(claims->next) && string_starts(claims->next->valuestring, "["));
    if (is_list || (column_is_address(claims->best->valuestring) && path_is_filled(claims->next)))
        *claims = (Claims){claims->next, claims->best, claims->next_rank, RANKS};
}

bool columns_assign_with(const Reading *reading, Arena *arena, const cJSON *row,
                         const ColumnDefaults *defaults, Columns *columns, Error *error) {
    *columns = (Columns){
        .rest = json_copy(arena, row), .extra = json_new_object(arena), .is_complete = defaults->is_complete};
    for (int field = 0; field < FIELD_COUNT; field++)
        columns->is_mapped[field] = defaults->is_complete && field != FIELD_SPANS;
    apply_map(reading->map, defaults, arena, columns);
    Claims claims[FIELD_COUNT + 1] = {0};
    for (cJSON *column = defaults->is_complete ? NULL : columns->rest->child; column; column = column->next) {
        const Meaning meaning = look_up(arena, column->string);
        ColumnField field = field_of_column(arena, column->string);
        int rank = meaning.field == field ? meaning.rank : claims[field].best_rank;
        /* In Phoenix's tables, "reference" is what was retrieved. */
        if (field == FIELD_REFERENCES && string_equal(sheet_name_key(arena, column->string), "reference") &&
            (path_member(arena, row, "context.span_id") || path_member(arena, row, "context.trace_id")) &&
            !columns->is_mapped[FIELD_SOURCE]) {
            field = FIELD_SOURCE;
            rank = RANKS;
        }
        /* DeepEval writes both of its context columns, whichever is in use. */
        if (field == FIELD_SOURCE && rank == 0 && cJSON_IsNull(column))
            rank = RANKS;
        if (field != FIELD_COUNT && cJSON_GetObjectItemCaseSensitive(row, column->string))
            add_claim(&claims[field], column, rank);
    }
    prefer_passages(arena, &claims[FIELD_SOURCE]);
    cJSON *taken = json_new_array(arena);
    for (int field = 0; field < FIELD_COUNT; field++) {
        cJSON *column = claims[field].best;
        if (column && !columns->is_mapped[field]) {
            if (!settle(reading, arena, &claims[field], (ColumnField)field, error))
                return false;
            columns->path[field] = column->string;
            columns->value[field] = column;
            cJSON_AddItemToArray(taken, cJSON_DetachItemViaPointer(columns->rest, column));
        }
        if (cJSON_IsNull(columns->value[field]))
            columns->value[field] = NULL;
    }
    return true;
}
