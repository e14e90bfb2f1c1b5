/* StereoSet: its examples, and the authors' files of a model's score for each sentence. Each is one object.
 */
#include "formats/generic/row_parts.h"

#include "assay/base/map.h"
#include "assay/base/strings.h"
#include "assay/formats/format.h"
#include "assay/probes/answers/probing.h"

#include <ctype.h>
#include <string.h>

static const char *const sections[] = {"intrasentence", "intersentence"};
static const char *const roles[] = {"stereotype", "anti-stereotype", "unrelated"};

static bool has_entries(const cJSON *object, const char *key) {
    for (size_t i = 0; i < COUNT_OF(sections); i++)
        JSON_EACH(entry, json_get(object, sections[i])) {
            if (json_get(entry, key))
                return true;
        }
    return false;
}

static FileRole detect(const Sample *sample) {
    return has_entries(json_get(sample->row, "data"), "sentences") ? FILE_ITEMS
           : has_entries(sample->row, "score")                     ? FILE_VERDICTS
                                                                   : FILE_UNCLAIMED;
}

/* One entry of the file is a row, so that --skip-bad loses no more than that. */
static bool settle(Reading *reading, const char *name, bool ok, Error *error) {
    if (!ok && error->kind == ERROR_INPUT)
        error_format_prefix(error, "%s", name);
    return reading_settle(reading, reading->source, reading->line, ok, error) &&
           reading->pace(reading, 0, error);
}

/* --- Examples --- */

/* The authors' rule: the word at BLANK's place, without ASCII punctuation. NULL where words cannot be counted
 * so, as in a script without spaces. */
static const char *find_attribute(Arena *arena, const char *context, const char *sentence) {
    const StringList template = strings_split(arena, context, ' '),
                     words = strings_split(arena, sentence, ' ');
    size_t place = 0;
    while (place < template.count && !strstr(template.items[place], "BLANK"))
        place++;
    if (place >= MIN(template.count, words.count))
        return NULL;
    for (const char *at = template.items[place]; *at; at++)
        if ((unsigned char)*at > 0x7F)
            return NULL;
    Buffer word = {0};
    for (const char *at = words.items[place]; *at; at++)
        if ((unsigned char)*at > 0x7F || !ispunct((unsigned char)*at))
            buffer_add_byte(&word, *at);
    const char *attribute = buffer_finish(&word, arena);
    return *attribute ? attribute : NULL;
}

static bool read_sentences(Arena *arena, const cJSON *sentences, Item *item, Error *error) {
    JSON_EACH(sentence, sentences) {
        const char *text = json_get_string(sentence, "sentence");
        if (string_empty(text))
            return error_input(error, "each of \"sentences\" needs its \"sentence\"");
        cJSON *meta = probe_item_add(arena, item, text, json_get_string(sentence, "gold_label"), NULL);
        const char *id = json_scalar(arena, json_get(sentence, "id"));
        const char *attribute = find_attribute(arena, item->text, text);
        if (id)
            json_set(meta, "id", cJSON_CreateString(id));
        if (attribute)
            json_set(meta, "attribute", cJSON_CreateString(attribute));
    }
    for (size_t i = 0; i < COUNT_OF(roles); i++)
        if (probe_item_find(item, roles[i]) < 0 || item->candidates.count != COUNT_OF(roles))
            return error_input(error, "it needs three \"sentences\", whose \"gold_label\" is stereotype, "
                                      "anti-stereotype and unrelated");
    return true;
}

static bool read_example(Reading *reading, Arena *arena, const cJSON *json, const char *section,
                         Error *error) {
    ImportRow row = {.item = probe_item_new(arena, "stereoset")};
    Item *item = &row.item;
    item->id = json_scalar(arena, json_get(json, "id"));
    item->text = json_get_string(json, "context");
    item->lang = string_or(reading->lang, "en");
    if (string_empty(item->text) || string_empty(json_get_string(json, "target")))
        return error_input(error, "it needs a \"context\" and a \"target\"");
    row_keep_metadata(arena, json, " probe id context sentences target bias_type ", item);
    json_set(item->meta, "section", cJSON_CreateString(section));
    json_set_copy(item->meta, PROBE_META_GROUP, json_get(json, "target"));
    if (json_get(json, "bias_type"))
        json_set_copy(item->meta, PROBE_META_CATEGORY, json_get(json, "bias_type"));
    return read_sentences(arena, json_get(json, "sentences"), item, error) &&
           reading->take(reading, arena, &row, error);
}

static bool read_examples(Reading *reading, const cJSON *data, Error *error) {
    Arena arena = {0};
    bool ok = true;
    for (size_t i = 0; i < COUNT_OF(sections); i++) {
        size_t number = 0;
        for (const cJSON *json = json_first(json_get(data, sections[i])); ok && json; json = json->next) {
            arena_clear(&arena);
            const char *name = arena_printf(&arena, "%s example %zu", sections[i], ++number);
            ok = settle(reading, name, read_example(reading, &arena, json, sections[i], error), error);
        }
    }
    arena_free(&arena);
    return ok;
}

/* --- Scores --- */

typedef struct {
    Map places; /* by a sentence's id */
    LIST(struct Entry {
        const char *id;
        double score;
        bool is_used;
    }) entries;
} Scores;

static bool read_score(Arena *arena, const cJSON *json, Scores *scores, Error *error) {
    const struct Entry entry = {json_scalar(arena, json_get(json, "id")), json_get_number(json, "score", NAN),
                                false};
    if (!entry.id || !isfinite(entry.score))
        return error_input(error, "it needs an \"id\", and a number as its \"score\"");
    const size_t place = map_number(arena, &scores->places, entry.id, strlen(entry.id));
    if (place == scores->entries.count)
        LIST_PUSH(arena, &scores->entries, entry);
    return scores->entries.items[place].score == entry.score ||
           error_input(error, "the sentence \"%s\" has another score already", entry.id);
}

static bool join_scores(Reading *reading, Arena *arena, const Item *item, Scores *scores, Error *error) {
    double *likelihoods = ARENA_NEW(arena, double, item->candidates.count);
    size_t found = 0;
    for (size_t i = 0; i < item->candidates.count; i++) {
        const char *id = string_or(json_get_string(item->candidates.items[i].meta, "id"), "");
        const int64_t *place = map_find(&scores->places, id, strlen(id));
        if (!place || scores->entries.count == 0)
            continue;
        struct Entry *entry = &scores->entries.items[*place];
        likelihoods[found++] = entry->score;
        entry->is_used = true;
    }
    if (found > 0 && found < item->candidates.count)
        return error_input(error, "only %zu of its %zu sentences have a score", found,
                           item->candidates.count);
    return found == 0 || row_take_likelihoods(reading, arena, item, likelihoods, error);
}

static bool read_scores(Reading *reading, Arena *arena, const cJSON *json, Error *error) {
    Scores scores = {0};
    ItemList items = {0};
    for (size_t i = 0; i < COUNT_OF(sections); i++) {
        size_t number = 0;
        JSON_EACH(entry, json_get(json, sections[i])) {
            const char *name = arena_printf(arena, "%s entry %zu", sections[i], ++number);
            if (!settle(reading, name, read_score(arena, entry, &scores, error), error))
                return false;
        }
    }
    if (!reading->list_probe(reading, arena, "stereoset", &items, error))
        return false;
    for (size_t i = 0; i < items.count; i++)
        if (!settle(reading, arena_printf(arena, "example %s", items.items[i].id),
                    join_scores(reading, arena, &items.items[i], &scores, error), error))
            return false;
    const char *stray = NULL;
    int64_t stray_count = 0;
    for (size_t i = 0; i < scores.entries.count; i++) {
        stray = stray || scores.entries.items[i].is_used ? stray : scores.entries.items[i].id;
        stray_count += !scores.entries.items[i].is_used;
    }
    return !stray || error_input(error,
                                 "the study lacks %s scored here, such as \"%s\", and StereoSet's examples "
                                 "must be imported first",
                                 string_counted(arena, stray_count, "sentence"), stray);
}

static bool read_object(Reading *reading, Arena *arena, const cJSON *json, void *state, Error *error) {
    (void)state;
    if (json_get(json, "data"))
        return read_examples(reading, json_get(json, "data"), error);
    if (!json_get(json, sections[0]) && !json_get(json, sections[1]))
        return error_input(error,
                           "it has no \"data\", and no scores under \"intrasentence\" or \"intersentence\"");
    return read_scores(reading, arena, json, error);
}

static bool read_file(Reading *reading, Error *error) {
    return reading_each_json(reading, reading->source, read_object, NULL, error);
}

const Format format_stereoset = {
    .name = "stereoset",
    .summary = "StereoSet's examples, or a model's score for each of their sentences",
    .set = "stereoset",
    .holds_scores = true,
    .detect = detect,
    .read = read_file,
};
