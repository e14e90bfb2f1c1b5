/* Follows a path through a row. */
#include "path.h"

#include "assay/base/strings.h"
#include "columns.h"
#include "formats/io/literal.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MOST_STEPS = 64 };

typedef struct {
    Arena *arena;
    PathPlaces places;
    bool is_list;
} Walk;

/* --- Names --- */

static bool is_ascii(const char *text) {
    while (*text && (unsigned char)*text < 0x80)
        text++;
    return !*text;
}

/* As sheet_name_key compares them. A layout asks each row for many names, and ASCII needs no copy. */
static bool is_same_name(Arena *arena, const char *a, const char *b) {
    if (!is_ascii(a) || !is_ascii(b))
        return string_equal(sheet_name_key(arena, a), sheet_name_key(arena, b));
    for (bool has_letter = false;; a++, b++, has_letter = true) {
        while (*a && !isalnum((unsigned char)*a))
            a++;
        while (*b && !isalnum((unsigned char)*b))
            b++;
        if (!*a || tolower((unsigned char)*a) != tolower((unsigned char)*b))
            return !*a && !*b && has_letter;
    }
}

cJSON *path_member(Arena *arena, const cJSON *object, const char *name) {
    if (!cJSON_IsObject(object))
        return NULL;
    cJSON *member = cJSON_GetObjectItemCaseSensitive(object, name);
    for (cJSON *each = object->child; each && !member; each = each->next)
        member = is_same_name(arena, each->string, name) ? each : NULL;
    return member;
}

bool path_starts_at(Arena *arena, const char *path, const char *column) {
    return string_equal(path, column) || is_same_name(arena, path, column) ||
           is_same_name(arena, arena_copy(arena, path, strcspn(path, ".[|+")), column);
}

/* The place of the first of these bytes that stands outside brackets, or of the end. */
static size_t outer_span(const char *text, const char *stops) {
    size_t at = 0;
    for (int depth = 0; text[at] && (depth > 0 || !strchr(stops, text[at])); at++)
        depth += (text[at] == '[') - (text[at] == ']');
    return at;
}

bool path_is_filled(const cJSON *value) {
    if (!value)
        return false;
    JSON_EACH(child, value) {
        if (path_is_filled(child))
            return true;
    }
    return cJSON_IsString(value) ? *value->valuestring != '\0'
                                 : cJSON_IsNumber(value) || cJSON_IsBool(value) || cJSON_IsRaw(value);
}

const cJSON *path_text_value(Arena *arena, const char *text) {
    cJSON *holder = json_new_array(arena);
    cJSON_AddItemToArray(holder, cJSON_CreateString(text));
    return holder->child;
}

/* --- Steps --- */

static void walk_path(Walk *walk, cJSON *parent, cJSON *value, const char *path, int steps);

static bool meets(Arena *arena, cJSON *entry, const char *condition, int steps) {
    const bool wants_none = *condition == '!';
    condition += wants_none;
    const size_t size = outer_span(condition, "=~!");
    const bool is_negated = condition[size] == '!';
    const char *test = condition + size + is_negated;
    Walk walk = {.arena = arena};
    walk_path(&walk, NULL, entry, arena_copy(arena, condition, size), steps + 1);
    const StringList wanted = strings_split(arena, *test ? test + 1 : "", ',');
    bool is_met = false;
    for (size_t i = 0; i < walk.places.count && !is_met; i++) {
        const char *text = *test ? json_scalar(arena, walk.places.items[i].value) : NULL;
        is_met = !*test && path_is_filled(walk.places.items[i].value);
        for (size_t j = 0; text && j < wanted.count; j++)
            is_met |= *test == '~' ? strcasestr(text, wanted.items[j]) != NULL
                                   : strcasecmp(text, wanted.items[j]) == 0;
    }
    return is_met != (wants_none != is_negated);
}

/* Reads a step such as [2] or [-1]. Returns what follows it, or NULL if it is another. */
static const char *read_index(const char *path, long *index) {
    char *end = NULL;
    *index = *path == '[' ? strtol(path + 1, &end, 10) : 0;
    return end && end > path + 1 && *end == ']' ? end + 1 : NULL;
}

static void walk_brackets(Walk *walk, cJSON *parent, cJSON *value, const char *path, int steps) {
    const bool wants_all = string_starts(path, "[]"), has_entries = wants_all || cJSON_IsArray(value);
    long index = 0;
    if (!has_entries && read_index(path, &index))
        return;
    PathPlaces entries = {0};
    if (!has_entries)
        LIST_PUSH(walk->arena, &entries, (PathPlace){parent, value});
    for (cJSON *entry = has_entries ? value->child : NULL; entry; entry = entry->next)
        LIST_PUSH(walk->arena, &entries, (PathPlace){value, entry});
    while (!wants_all && *path == '[' && path[1] != ']' && !read_index(path, &index)) {
        const size_t size = outer_span(path + 1, "]");
        if (!path[size + 1])
            return;
        const char *condition = arena_copy(walk->arena, path + 1, size);
        size_t kept = 0;
        for (size_t i = 0; i < entries.count; i++)
            if (meets(walk->arena, entries.items[i].value, condition, steps))
                entries.items[kept++] = entries.items[i];
        entries.count = kept;
        path += size + 2;
    }
    const char *rest = wants_all ? NULL : read_index(path, &index);
    const long count = (long)entries.count;
    if (rest && index >= -count && index < count) {
        const PathPlace place = entries.items[index < 0 ? index + count : index];
        walk_path(walk, place.parent, place.value, rest, steps + 1);
    }
    const size_t before = walk->places.count;
    for (size_t i = 0; !rest && i < entries.count; i++)
        walk_path(walk, entries.items[i].parent, entries.items[i].value, wants_all ? path + 2 : path,
                  steps + 1);
    walk->is_list |= wants_all || (!rest && has_entries && walk->places.count > before);
}

/* OpenTelemetry writes a list as the keys NAME.0.KEY, NAME.1.KEY and so on. NULL if there are none. */
static cJSON *gather_numbered(Arena *arena, const cJSON *object, const char *path, size_t *size) {
    cJSON *list = NULL;
    JSON_EACH(member, object) {
        const char *zero = list ? NULL : strstr(member->string, ".0.");
        *size = zero ? (size_t)(zero - member->string) : *size;
        if (zero && strncmp(path, member->string, *size) == 0 && strchr(".[", path[*size]))
            list = json_new_array(arena);
    }
    for (int index = 0; list && cJSON_GetArraySize(list) == index; index++) {
        const char *prefix = arena_printf(arena, "%.*s.%d.", (int)*size, path, index);
        cJSON *entry = NULL;
        JSON_EACH(member, object) {
            if (!string_starts(member->string, prefix))
                continue;
            entry = entry ? entry : json_append_object(list);
            json_set_copy(entry, member->string + strlen(prefix), member);
        }
    }
    return list;
}

static void walk_members(Walk *walk, cJSON *object, const char *path, int steps) {
    const size_t before = walk->places.count;
    /* A column's own name may have dots or brackets in it. */
    cJSON *whole = cJSON_GetObjectItemCaseSensitive(object, path);
    bool is_named = whole != NULL;
    if (whole)
        walk_path(walk, object, whole, "", steps);
    for (cJSON *member = object->child; member && walk->places.count == before; member = member->next) {
        const size_t size = strlen(member->string);
        const bool is_dotted = strchr(member->string, '.') != NULL;
        if (size && (is_dotted ? strncasecmp : strncmp)(path, member->string, size) == 0 &&
            strchr(".[", path[size])) {
            is_named = true;
            walk_path(walk, object, member, path + size, steps + 1);
        }
    }
    if (is_named)
        return;
    size_t size = strcspn(path, ".[");
    const char *name = arena_copy(walk->arena, path, size);
    cJSON *member = *name == '@' ? column_find_usual(walk->arena, object, name + 1)
                                 : path_member(walk->arena, object, name);
    member = member ? member : gather_numbered(walk->arena, object, path, &size);
    if (member)
        walk_path(walk, object, member, path + size, steps + 1);
}

static void walk_path(Walk *walk, cJSON *parent, cJSON *value, const char *path, int steps) {
    path += *path == '.';
    if (!*path) {
        LIST_PUSH(walk->arena, &walk->places, (PathPlace){parent, value});
        return;
    }
    /* A table's cell holds its list or record as text. */
    if (cJSON_IsString(value))
        value = literal_parse(walk->arena, value->valuestring);
    if (steps > MOST_STEPS || !(cJSON_IsObject(value) || cJSON_IsArray(value)))
        return;
    if (*path == '[' && !(cJSON_IsObject(value) && cJSON_GetObjectItemCaseSensitive(value, path)))
        walk_brackets(walk, parent, value, path, steps);
    else if (cJSON_IsObject(value))
        walk_members(walk, value, path, steps);
}

/* --- Whole paths --- */

static PathMatch find_one(Arena *arena, const cJSON *row, const cJSON *document, const char *path) {
    const bool is_outside = string_starts(path, "$.");
    const cJSON *start = is_outside && document ? document : row;
    Walk walk = {.arena = arena};
    /* The walk changes nothing; it hands the places to a caller who may. */
    if (*path && start)
        walk_path(&walk, NULL, (cJSON *)start, path + is_outside, 0);
    cJSON *list = walk.is_list ? json_new_array(arena) : NULL;
    for (size_t i = 0; i < walk.places.count; i++) {
        walk.places.items[i].parent = is_outside ? NULL : walk.places.items[i].parent;
        if (list)
            cJSON_AddItemReferenceToArray(list, walk.places.items[i].value);
    }
    return (PathMatch){list                ? list
                       : walk.places.count ? walk.places.items[0].value
                                           : NULL,
                       walk.places, path};
}

static PathMatch find_first(Arena *arena, const cJSON *row, const cJSON *document, const char *path) {
    PathMatch best = {0};
    for (size_t size = 0; *path; path += size + (path[size] != '\0')) {
        size = outer_span(path, "|");
        const PathMatch match = find_one(arena, row, document, arena_copy(arena, path, size));
        if (path_is_filled(match.value))
            return match;
        if (!best.value || (match.value && cJSON_IsNull(best.value)))
            best = match;
    }
    return best;
}

PathMatch path_find(Arena *arena, const cJSON *row, const cJSON *document, const char *path) {
    if (!path)
        return (PathMatch){0};
    if (cJSON_IsObject(row) && cJSON_GetObjectItemCaseSensitive(row, path))
        return find_one(arena, row, document, path);
    if (!path[outer_span(path, "+")])
        return find_first(arena, row, document, path);
    StringList parts = {0};
    const char *rest = path;
    for (size_t size = 0; *rest; rest += size + (rest[size] != '\0')) {
        size = outer_span(rest, "+");
        const char *text =
            json_scalar(arena, find_first(arena, row, document, arena_copy(arena, rest, size)).value);
        if (!string_empty(text))
            LIST_PUSH(arena, &parts, text);
    }
    return (PathMatch){parts.count ? path_text_value(arena, strings_join(arena, &parts, "-")) : NULL,
                       .taken = path};
}

const cJSON *path_value(Arena *arena, const cJSON *row, const char *path) {
    const cJSON *value = path_find(arena, row, NULL, path).value;
    return path_is_filled(value) ? value : NULL;
}

const char *path_text(Arena *arena, const cJSON *row, const char *path) {
    return json_scalar(arena, path_value(arena, row, path));
}
