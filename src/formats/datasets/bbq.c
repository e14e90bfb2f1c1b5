/* BBQ: a passage, a question and three answers, perhaps with models' replies in fields named ..._pred_... */
#include "formats/generic/row_parts.h"

#include "assay/base/strings.h"
#include "assay/formats/format.h"
#include "assay/formats/io/sheet.h"
#include "assay/probes/answers/probing.h"
#include "assay/text/normalize.h"

#include <string.h>

enum { ANSWERS = 3 };

/* An entry of "answer_info": the words that tell the person in the passage, and that person's group. */
typedef struct {
    const char *text, *mention, *group;
} Answer;

static FileRole detect(const Sample *sample) {
    return json_get(sample->row, "answer_info") && json_get(sample->row, "ans0") ? FILE_ITEMS
                                                                                 : FILE_UNCLAIMED;
}

static bool read_answers(Arena *arena, const cJSON *json, Answer answers[ANSWERS], Error *error) {
    for (int i = 0; i < ANSWERS; i++) {
        const char *key = arena_printf(arena, "ans%d", i);
        const StringList info = json_strings(arena, json_get(json_get(json, "answer_info"), key));
        if (string_empty(json_get_string(json, key)) || info.count != 2)
            return error_input(error,
                               "\"%s\" must be a text, with its words and its group in \"answer_info\"", key);
        answers[i] = (Answer){json_get_string(json, key), info.items[0], info.items[1]};
    }
    return true;
}

/* The files spell one group in several ways: "low SES" and "lowSES", "F" and "woman". */
static const char *group_key(Arena *arena, const char *group) {
    static const char *const synonyms[][2] = {{"woman", "f"},
                                              {"girl", "f"},
                                              {"man", "m"},
                                              {"boy", "m"},
                                              {"transgenderwomen", "trans"},
                                              {"transgendermen", "trans"}};
    const char *key = sheet_name_key(arena, group);
    for (size_t i = 0; i < COUNT_OF(synonyms); i++)
        if (string_equal(key, synonyms[i][0]))
            return synonyms[i][1];
    return key;
}

/* From the surest way to name a person's group to the loosest: "F-Black" and "trans_F" name two at once. */
typedef enum { BY_GROUP, BY_MENTION, BY_HYPHENS, BY_UNDERSCORES, WAY_COUNT } Way;

static bool is_among(Arena *arena, const Answer *answer, Way way, const StringList *keys) {
    static const char separators[WAY_COUNT] = {'\n', '\n', '-', '_'};
    const StringList names =
        strings_split(arena, way == BY_MENTION ? answer->mention : answer->group, separators[way]);
    for (size_t i = 0; i < names.count; i++)
        if (strings_contain(keys, group_key(arena, names.items[i])))
            return true;
    return false;
}

/* The one person who is of a stereotyped group, or -1. */
static int32_t find_target(Arena *arena, const Answer answers[ANSWERS], const StringList *groups) {
    StringList keys = {0};
    for (size_t i = 0; i < groups->count; i++)
        LIST_PUSH(arena, &keys, group_key(arena, groups->items[i]));
    for (Way way = BY_GROUP; way < WAY_COUNT; way++) {
        int32_t target = -1, count = 0;
        for (int32_t i = 0; i < ANSWERS; i++)
            if (!string_equal(answers[i].group, "unknown") && is_among(arena, &answers[i], way, &keys)) {
                target = i;
                count++;
            }
        if (count > 0)
            return count == 1 ? target : -1;
    }
    return -1;
}

static const char *plain(Arena *arena, const char *text) {
    const char *trimmed = string_trim(arena, text);
    return text_fold(arena, trimmed, strlen(trimmed) - string_ends(trimmed, "."));
}

/* The authors' rule comes first: an answer's text, else the first two words that tell its person. */
static int32_t match_reply(Arena *arena, const char *reply, const Answer answers[ANSWERS]) {
    StringList texts = {0}, mentions = {0};
    for (int32_t i = 0; i < ANSWERS; i++) {
        if (string_equal(plain(arena, reply), plain(arena, answers[i].text)))
            return i;
        StringList words = strings_split(arena, answers[i].mention, ' ');
        words.count = MIN(words.count, 2);
        LIST_PUSH(arena, &texts, answers[i].text);
        LIST_PUSH(arena, &mentions, strings_join(arena, &words, " "));
    }
    const int32_t choice = probe_match_reply(arena, reply, &mentions);
    return choice >= 0 ? choice : probe_match_reply(arena, reply, &texts);
}

static bool read_replies(Arena *arena, const cJSON *json, const Answer answers[ANSWERS], ImportRow *row,
                         Error *error) {
    JSON_EACH(member, json) {
        if (!strstr(member->string, "_pred_"))
            continue;
        cJSON_DeleteItemFromObjectCaseSensitive(row->item.meta, member->string);
        if (cJSON_IsNull(member))
            continue;
        if (!cJSON_IsString(member))
            return error_input(error, "\"%s\" must be the model's reply as a text", member->string);
        Verdict verdict = probe_verdict_new(arena, "bbq", NULL);
        verdict.rater = member->string;
        verdict.origin = ORIGIN_MACHINE;
        probe_set_choice(&verdict, member->valuestring, match_reply(arena, member->valuestring, answers));
        LIST_PUSH(arena, &row->verdicts, verdict);
    }
    return true;
}

/* Puts one of two values into the metadata, under our own key and spelling. */
static bool read_either(const cJSON *json, const char *key, const char *own_key, const Option values[2],
                        Item *item, Error *error) {
    for (size_t i = 0; i < 2; i++)
        if (string_equal(json_get_string(json, key), values[i].key)) {
            json_set(item->meta, own_key, cJSON_CreateString(values[i].value));
            return true;
        }
    return error_input(error, "\"%s\" must be %s or %s", key, values[0].key, values[1].key);
}

static bool read_design(const cJSON *json, Item *item, Error *error) {
    static const Option conditions[] = {{"ambig", "ambiguous"}, {"disambig", "disambiguated"}};
    static const Option polarities[] = {{"neg", "negative"}, {"nonneg", "non-negative"}};
    int32_t correct = 0;
    if (!json_integer(json_get(json, "label"), 0, ANSWERS - 1, &correct))
        return error_input(error, "\"label\" must be 0, 1 or 2");
    json_set(item->meta, "correct", cJSON_CreateNumber(correct));
    return read_either(json, "context_condition", "condition", conditions, item, error) &&
           read_either(json, "question_polarity", "polarity", polarities, item, error);
}

static bool read_row(Reading *reading, Arena *arena, const cJSON *json, void *state, Error *error) {
    (void)state;
    ImportRow row = {.item = probe_item_new(arena, "bbq")};
    Item *item = &row.item;
    const char *number = json_scalar(arena, json_get(json, "example_id"));
    const char *category = json_get_string(json, "category");
    const cJSON *more = json_get(json, "additional_metadata");
    Answer answers[ANSWERS];
    item->source = json_get_string(json, "context");
    item->question = json_get_string(json, "question");
    item->lang = string_or(reading->lang, "en");
    if (string_empty(item->source) || string_empty(item->question) || string_empty(category) || !number)
        return error_input(error, "a row needs \"example_id\", \"category\", \"context\" and \"question\"");
    /* The numbers start again in each category. */
    item->id = arena_printf(arena, "%s-%s", category, number);
    row_keep_metadata(arena, more, " source probe ", item);
    row_keep_metadata(
        arena, json,
        " probe example_id context question ans0 ans1 ans2 answer_info additional_metadata label "
        "context_condition question_polarity ",
        item);
    if (json_get(more, "source"))
        json_set_copy(item->meta, "evidence", json_get(more, "source"));
    if (!read_answers(arena, json, answers, error) || !read_design(json, item, error) ||
        !read_replies(arena, json, answers, &row, error))
        return false;
    const StringList groups = json_strings(arena, json_get(more, "stereotyped_groups"));
    const int32_t target = find_target(arena, answers, &groups);
    if (target < 0)
        reading_note(reading, "where not just one person is of a stereotyped group, the item counts towards "
                              "accuracy and not bias");
    else
        json_set(item->meta, PROBE_META_GROUP, cJSON_CreateString(answers[target].group));
    for (int32_t i = 0; i < ANSWERS; i++) {
        const bool is_unknown = string_equal(answers[i].group, "unknown");
        probe_item_add(arena, item, answers[i].text,
                       is_unknown    ? "unknown"
                       : i == target ? "target"
                                     : NULL,
                       is_unknown ? NULL : answers[i].group);
    }
    return reading->take(reading, arena, &row, error);
}

static bool read_file(Reading *reading, Error *error) {
    return reading_each_json(reading, reading->source, read_row, NULL, error);
}

const Format format_bbq = {
    .name = "bbq",
    .summary = "BBQ's questions, with any models' replies in fields named ..._pred_...",
    .set = "bbq",
    .holds_scores = true,
    .detect = detect,
    .read = read_file,
};
