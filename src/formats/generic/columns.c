/* The usual names of columns, and the paths of --map. */
#include "columns.h"

#include "assay/base/hash.h"
#include "assay/base/strings.h"
#include "assay/formats/io/sheet.h"
#include "formats/io/literal.h"

#include <stdlib.h>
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

bool columns_check_map(const Options *map, Error *error) {
    const char *names[FIELD_COUNT + 1] = {[FIELD_COUNT] = "meta.KEY"};
    for (int field = 0; field < FIELD_COUNT; field++)
        names[field] = fields[field].name;
    const StringList known = {.items = names, .count = COUNT_OF(names)};
    for (size_t i = 0; i < map->count; i++)
        if (!strings_contain(&known, map->items[i].key) && !string_starts(map->items[i].key, "meta."))
            return strings_unknown(error, ERROR_USAGE, "field of --map", map->items[i].key, &known);
    return true;
}

/* --- Paths --- */

static cJSON *find_member(Arena *arena, const cJSON *object, const char *name) {
    if (!cJSON_IsObject(object))
        return NULL;
    cJSON *member = cJSON_GetObjectItemCaseSensitive(object, name);
    const char *key = member ? "" : sheet_name_key(arena, name);
    for (cJSON *each = object->child; *key && each && !member; each = each->next)
        member = string_equal(sheet_name_key(arena, each->string), key) ? each : NULL;
    return member;
}

bool path_starts_at(Arena *arena, const char *path, const char *column) {
    const char *key = sheet_name_key(arena, column), *first = arena_copy(arena, path, strcspn(path, ".["));
    return string_equal(path, column) || (*key && (string_equal(key, sheet_name_key(arena, path)) ||
                                                   string_equal(key, sheet_name_key(arena, first))));
}

typedef struct {
    cJSON *parent, *value;
} Place;

typedef struct {
    Arena *arena;
    LIST(Place) places;
    bool is_list; /* the path went through a [] */
} Walk;

static void walk_path(Walk *walk, cJSON *parent, cJSON *value, const char *path) {
    path += *path == '.';
    if (!value || !*path) {
        if (value)
            LIST_PUSH(walk->arena, &walk->places, (Place){parent, value});
        return;
    }
    /* A table's cell holds its list or record as text. */
    if (cJSON_IsString(value))
        value = literal_parse(walk->arena, value->valuestring);
    if (string_starts(path, "[]") && cJSON_IsArray(value)) {
        walk->is_list = true;
        for (cJSON *entry = value->child; entry; entry = entry->next)
            walk_path(walk, value, entry, path + 2);
    } else if (*path == '[' && cJSON_IsArray(value)) {
        char *end = NULL;
        const long size = cJSON_GetArraySize(value), index = strtol(path + 1, &end, 10);
        if (*end == ']' && index >= -size && index < size)
            walk_path(walk, value, cJSON_GetArrayItem(value, (int)(index < 0 ? index + size : index)),
                      end + 1);
    } else if (cJSON_IsObject(value)) {
        /* A column's own name may have dots or brackets in it. */
        const size_t size =
            cJSON_GetObjectItemCaseSensitive(value, path) ? strlen(path) : strcspn(path, ".[");
        walk_path(walk, value, find_member(walk->arena, value, arena_copy(walk->arena, path, size)),
                  path + size);
    }
}

/* A copy of what the path leads to, or NULL. The places that it was in join `taken`. */
static cJSON *follow(Arena *arena, cJSON *row, const char *path, Walk *taken) {
    Walk walk = {.arena = arena};
    if (*path)
        walk_path(&walk, NULL, row, path);
    cJSON *list = json_new_array(arena);
    for (size_t i = 0; i < walk.places.count; i++) {
        LIST_PUSH(arena, &taken->places, walk.places.items[i]);
        cJSON_AddItemToArray(list, cJSON_Duplicate(walk.places.items[i].value, true));
    }
    return walk.is_list ? list : list->child;
}

/* What a field took is not kept again as metadata. Places may lie inside each other, so all are detached
 * before any is freed. */
static void remove_taken(Arena *arena, const Walk *taken) {
    cJSON *removed = json_new_array(arena);
    for (size_t i = 0; i < taken->places.count; i++) {
        const Place place = taken->places.items[i];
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

static void apply_map(const Options *map, Arena *arena, Columns *columns) {
    Walk taken = {.arena = arena};
    cJSON *meta = json_new_object(arena);
    for (int field = 0; field < FIELD_COUNT; field++) {
        const char *path = options_get(map, fields[field].name, NULL);
        columns->is_mapped[field] = path != NULL;
        columns->value[field] = path ? follow(arena, columns->rest, path, &taken) : NULL;
        columns->path[field] = columns->value[field] ? path : NULL;
    }
    for (size_t i = 0; i < map->count; i++) {
        const Option pair = map->items[i];
        const cJSON *value =
            string_starts(pair.key, "meta.") ? follow(arena, columns->rest, pair.value, &taken) : NULL;
        if (value)
            json_set_copy(meta, pair.key + strlen("meta."), value);
    }
    remove_taken(arena, &taken);
    for (size_t i = 0; i < map->count; i++) {
        const char *path = map->items[i].value;
        cJSON *root = find_member(arena, columns->rest, arena_copy(arena, path, strcspn(path, ".[")));
        if (root && is_hollow(root))
            cJSON_Delete(cJSON_DetachItemViaPointer(columns->rest, root));
    }
    JSON_EACH(member, meta) {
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
    *columns = (Columns){.rest = json_copy(arena, row)};
    apply_map(reading->map, arena, columns);
    Claims claims[FIELD_COUNT + 1] = {0};
    for (cJSON *column = columns->rest->child; column; column = column->next) {
        const Meaning meaning = look_up(arena, column->string);
        ColumnField field = field_of_column(arena, column->string);
        int rank = meaning.field == field ? meaning.rank : claims[field].best_rank;
        /* In Phoenix's tables, "reference" is what was retrieved. */
        if (field == FIELD_REFERENCES && string_equal(column->string, "reference") &&
            (json_get(row, "context.span_id") || json_get(row, "context.trace_id")) &&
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
