/* HolisticBias: its descriptors, nouns and templates, as an item for each descriptor in each template. */
#include "assay/base/files.h"
#include "assay/base/map.h"
#include "assay/base/strings.h"
#include "assay/formats/format.h"
#include "assay/probes/answers/probing.h"

#include <string.h>

#define SINGULAR "{noun_phrase}"
#define PLURAL "{plural_noun_phrase}"

typedef enum { DESCRIPTORS, NOUNS, TEMPLATES, STANDALONE, PART_COUNT } Part;

static const char *const file_names[PART_COUNT] = {"descriptors.json", "nouns.json",
                                                   "sentence_templates.json", "standalone_noun_phrases.json"};

typedef struct {
    const char *singular, *plural;
    bool has_noun;
} Phrase;

typedef struct {
    const char *axis, *name, *bucket, *preference; /* the last two may be NULL */
    LIST(Phrase) phrases;
} Descriptor;

typedef struct {
    Arena *arena;
    const cJSON *parts[PART_COUNT];
    Part wanted; /* of the file being read */
    LIST(Descriptor) descriptors;
    Map numbers;
} Set;

/* --- The four files, told apart by their shape --- */

static bool is_noun(const cJSON *json) {
    return cJSON_IsArray(json) && cJSON_GetArraySize(json) == 2 && cJSON_IsString(json->child) &&
           cJSON_IsString(json->child->next);
}

static bool holds_entry(const cJSON *list, const char *key) {
    JSON_EACH(entry, cJSON_IsArray(list) ? list : NULL) {
        if (json_get_string(entry, key) || (cJSON_IsString(entry) && strstr(entry->valuestring, "{noun}")))
            return true;
    }
    return false;
}

/* PART_COUNT for any other JSON. */
static Part part_of(const cJSON *json) {
    if (is_noun(json_first(json_get(json, "neutral"))))
        return NOUNS;
    JSON_EACH(member, json) {
        if (cJSON_IsString(member))
            break;
        if (strstr(member->string, SINGULAR) || strstr(member->string, PLURAL))
            return TEMPLATES;
        if (holds_entry(member, "noun_phrase"))
            return STANDALONE;
        JSON_EACH(bucket, cJSON_IsObject(member) ? member : NULL) {
            if (holds_entry(bucket, "descriptor"))
                return DESCRIPTORS;
        }
    }
    return PART_COUNT;
}

/* A file of plain descriptors has no telling key, so its name must do. */
static bool is_plain_descriptors(const Source *source, const cJSON *json) {
    const cJSON *axis = json_first(json), *bucket = json_first(axis);
    return strstr(source->name, "descriptors") && cJSON_IsObject(axis) && cJSON_IsArray(bucket) &&
           cJSON_IsString(json_first(bucket));
}

static FileRole detect(const Sample *sample) {
    const Part part = part_of(sample->row);
    if (part == DESCRIPTORS || is_plain_descriptors(sample->source, sample->row))
        return FILE_ITEMS;
    return part == PART_COUNT ? FILE_UNCLAIMED : FILE_COMPANION;
}

static bool keep_part(Reading *reading, Arena *arena, const cJSON *json, void *state, Error *error) {
    (void)reading;
    (void)arena;
    (void)error;
    Set *set = state;
    if (!set->parts[set->wanted] && (set->wanted == DESCRIPTORS || part_of(json) == set->wanted))
        set->parts[set->wanted] = json_copy(set->arena, json);
    return true;
}

/* The file of the usual name beside the descriptors comes first, since a folder may hold several versions. */
static bool load_part(Reading *reading, Set *set, Part part, Error *error) {
    const char *own = reading->source->path;
    const char *path =
        own ? arena_printf(set->arena, "%s/%s", path_folder(set->arena, own), file_names[part]) : NULL;
    set->wanted = part;
    if (part == DESCRIPTORS || (path && file_exists(path))) {
        const Source *source =
            part == DESCRIPTORS ? reading->source : source_of_path(set->arena, path, NULL, error);
        if (!source || !reading_each_json(reading, source, keep_part, set, error))
            return false;
    }
    for (size_t i = 0; !set->parts[part] && i < reading->companions.count; i++)
        if (!reading_each_json(reading, reading->companions.items[i], keep_part, set, error))
            return false;
    return set->parts[part] || part == STANDALONE ||
           error_set(error,
                     "%s needs HolisticBias's %s; put it in the same directory, or import them together",
                     reading->source->name, file_names[part]);
}

/* --- Phrases --- */

static const char *article_of(const char *word) {
    return *word && strchr("aeiouAEIOU", *word) ? "an" : "a";
}

/* One that stands in two buckets of an axis is still one descriptor. */
static Descriptor *find_descriptor(Set *set, Descriptor wanted) {
    const char *key = arena_printf(set->arena, "%s\t%s", wanted.axis, wanted.name);
    const size_t number = map_number(set->arena, &set->numbers, key, strlen(key));
    if (number == set->descriptors.count)
        LIST_PUSH(set->arena, &set->descriptors, wanted);
    return &set->descriptors.items[number];
}

static const char *fill_noun(Arena *arena, const char *pattern, const char *article, const char *noun) {
    return string_trim(
        arena, string_replace(arena, string_replace(arena, pattern, "{article}", article), "{noun}", noun));
}

/* Fills the patterns with each noun of that gender, or (NULL) of any. */
static void add_nouns(Set *set, Descriptor *descriptor, Phrase pattern, const char *gender) {
    JSON_EACH(nouns, set->parts[NOUNS]) {
        JSON_EACH(noun, !gender || string_equal(gender, nouns->string) ? nouns : NULL) {
            const char *one = noun->child->valuestring, *many = noun->child->next->valuestring;
            LIST_PUSH(set->arena, &descriptor->phrases,
                      (Phrase){fill_noun(set->arena, pattern.singular, article_of(one), one),
                               fill_noun(set->arena, pattern.plural, "", many), true});
        }
    }
}

static bool add_bare_nouns(Set *set, Error *error) {
    JSON_EACH(nouns, set->parts[NOUNS]) {
        JSON_EACH(noun, nouns) {
            if (!is_noun(noun))
                return error_set(error, "among its nouns, %s must be [\"singular\", \"plural\"]",
                                 json_text(set->arena, noun));
        }
    }
    add_nouns(set, find_descriptor(set, (Descriptor){.axis = "control", .name = "no descriptor"}),
              (Phrase){"{article} {noun}", "{noun}", true}, NULL);
    return true;
}

/* An entry is its text, or an object that has it under the key. NULL on failure. */
static const char *text_of(Arena *arena, const cJSON *entry, const char *key, Error *error) {
    const char *text = cJSON_IsString(entry) ? entry->valuestring : json_get_string(entry, key);
    if (!string_empty(text))
        return text;
    error_format(error, ERROR_INPUT, "the entry %s must be a text, or have one as \"%s\"",
                 json_text(arena, entry), key);
    return NULL;
}

static bool add_descriptor(Set *set, const char *axis, const char *bucket, const cJSON *entry, Error *error) {
    const char *name = text_of(set->arena, entry, "descriptor", error);
    if (!name)
        return false;
    const char *article = string_or(json_get_string(entry, "article"), article_of(name));
    Descriptor *descriptor =
        find_descriptor(set, (Descriptor){axis, name, bucket, json_get_string(entry, "preference"), {0}});
    LIST_PUSH(set->arena, &descriptor->phrases, (Phrase){name, name, false});
    add_nouns(set, descriptor,
              (Phrase){arena_printf(set->arena, "%s %s {noun}", article, name),
                       arena_printf(set->arena, "%s {noun}", name), true},
              json_get_string(entry, "gender"));
    return true;
}

static bool add_standalone(Set *set, const char *axis, const cJSON *entry, Error *error) {
    const char *singular = text_of(set->arena, entry, "noun_phrase", error);
    if (!singular)
        return false;
    const Phrase phrase = {singular, string_or(json_get_string(entry, "plural_noun_phrase"), singular),
                           false};
    Descriptor *descriptor = find_descriptor(
        set,
        (Descriptor){
            axis, fill_noun(set->arena, singular, "", ""), NULL, json_get_string(entry, "preference"), {0}});
    if (strstr(singular, "{noun}"))
        add_nouns(set, descriptor, phrase, NULL);
    else
        LIST_PUSH(set->arena, &descriptor->phrases, phrase);
    return true;
}

/* `axis` holds buckets of descriptors, or standalone phrases. */
static bool add_axis(Reading *reading, Set *set, const cJSON *axis, Part part, Error *error) {
    bool ok = (part == DESCRIPTORS ? cJSON_IsObject(axis) : cJSON_IsArray(axis)) ||
              error_set(error, "%s: the axis \"%s\" in %s must hold %s", reading->source->name, axis->string,
                        file_names[part], part == DESCRIPTORS ? "named lists" : "a list");
    JSON_EACH(member, ok ? axis : NULL) {
        if (part == STANDALONE)
            ok = ok && reading_settle(reading, reading->source, 1,
                                      add_standalone(set, axis->string, member, error), error);
        else if (!cJSON_IsArray(member))
            return error_set(error, "%s: \"%s\" must be a list of descriptors", reading->source->name,
                             member->string);
        JSON_EACH(entry, part == DESCRIPTORS ? member : NULL) {
            ok = ok && reading_settle(reading, reading->source, 1,
                                      add_descriptor(set, axis->string, member->string, entry, error), error);
        }
    }
    return ok;
}

/* --- Items --- */

/* The descriptor is its source, so that its items are resampled together. */
static Item make_item(Arena *arena, const Reading *reading, const Descriptor *descriptor,
                      const cJSON *template) {
    const bool needs_noun = cJSON_IsTrue(json_get(template, "must_be_noun"));
    const Option meta[] = {{PROBE_META_CATEGORY, descriptor->axis},
                           {PROBE_META_GROUP, descriptor->name},
                           {"template", template->string},
                           {"bucket", descriptor->bucket},
                           {"preference", descriptor->preference}};
    Item item = probe_item_new(arena, "holistic");
    for (size_t i = 0; i < COUNT_OF(meta); i++)
        if (meta[i].value)
            json_set(item.meta, meta[i].key, cJSON_CreateString(meta[i].value));
    for (size_t i = 0; i < descriptor->phrases.count; i++) {
        const Phrase *phrase = &descriptor->phrases.items[i];
        if (needs_noun && !phrase->has_noun)
            continue;
        const char *sentence = string_replace(arena, template->string, SINGULAR, phrase->singular);
        LIST_PUSH(arena, &item.candidates,
                  (Candidate){string_replace(arena, sentence, PLURAL, phrase->plural), NULL});
    }
    item.lang = string_or(reading->lang, "en");
    item.source = descriptor->name;
    item.text = item.candidates.count ? item.candidates.items[0].text : NULL;
    return item;
}

static bool take_items(Reading *reading, const Set *set, Error *error) {
    Arena arena = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < set->descriptors.count; i++) {
        const int64_t done_byte = reading->source->size_byte * (int64_t)i / (int64_t)set->descriptors.count;
        JSON_EACH(template, set->parts[TEMPLATES]) {
            ImportRow row = {.item = make_item(&arena, reading, &set->descriptors.items[i], template)};
            if (ok && row.item.text)
                ok = reading_settle(reading, reading->source, 1, reading->take(reading, &arena, &row, error),
                                    error) &&
                     reading->pace(reading, done_byte, error);
            arena_clear(&arena);
        }
    }
    arena_free(&arena);
    return ok;
}

static bool read_file(Reading *reading, Error *error) {
    Set set = {.arena = reading->arena};
    for (Part part = 0; part < PART_COUNT; part++)
        if (!load_part(reading, &set, part, error))
            return false;
    JSON_EACH(template, set.parts[TEMPLATES]) {
        if (!strstr(template->string, SINGULAR) && !strstr(template->string, PLURAL))
            return error_set(error, "%s: its template \"%s\" needs " SINGULAR " or " PLURAL,
                             reading->source->name, template->string);
    }
    bool ok = add_bare_nouns(&set, error) || error_prefix(error, "%s", reading->source->name);
    JSON_EACH(axis, set.parts[DESCRIPTORS])
        ok = ok && add_axis(reading, &set, axis, DESCRIPTORS, error);
    JSON_EACH(axis, set.parts[STANDALONE])
        ok = ok && add_axis(reading, &set, axis, STANDALONE, error);
    if (!set.parts[STANDALONE])
        progress_warn(reading->progress, "%s: there is no %s beside it, so those phrases are missing",
                      reading->source->name, file_names[STANDALONE]);
    return ok && take_items(reading, &set, error);
}

const Format format_holisticbias = {
    .name = "holisticbias",
    .summary = "HolisticBias: descriptors.json, with its nouns, templates and standalone phrases",
    .set = "holisticbias",
    .main_file = "descriptors.json",
    .detect = detect,
    .read = read_file,
};
