/* FActScore's labelled files: one model's biographies, each sentence cut into atomic facts by people. */
#include "formats/generic/row_parts.h"

#include "assay/base/strings.h"
#include "assay/formats/format.h"
#include "assay/tasks/claim_list.h"

#include <string.h>

/* Whose unlabelled splitting the annotators started from. */
#define RATER_SPLITTER "factscore-split"

static FileRole detect(const Sample *sample) {
    return json_get_string(sample->row, "topic") && json_get_string(sample->row, "output") &&
                   (cJSON_GetObjectItemCaseSensitive(sample->row, "annotations") ||
                    json_get(sample->row, "cat")) &&
                   !json_get(sample->row, "verdicts")
               ? FILE_ITEMS
               : FILE_UNCLAIMED;
}

static bool read_label(const cJSON *fact, ClaimLabel *label, Error *error) {
    const char *name = json_get_string(fact, "label");
    *label = string_equal(name, "S")    ? CLAIM_SUPPORTED
             : string_equal(name, "NS") ? CLAIM_UNSUPPORTED
             : string_equal(name, "IR") ? CLAIM_IRRELEVANT
                                        : CLAIM_OPEN;
    return *label != CLAIM_OPEN || error_input(error, "a fact's \"label\" must be S, NS or IR");
}

/* The facts under the key are labelled if they are people's. `place` is empty if it is unknown. */
static bool read_facts(Arena *arena, const Item *item, const cJSON *sentence, const char *key, Range place,
                       ClaimList *claims, Error *error) {
    const cJSON *facts = json_get(sentence, key);
    const size_t first = claims->count;
    if (facts && !cJSON_IsArray(facts))
        return error_input(error, "\"%s\" must be a list", key);
    JSON_EACH(fact, facts) {
        Claim claim = {.text = string_trim(arena, string_or(json_get_string(fact, "text"), ""))};
        if (!*claim.text)
            return error_input(error, "each of \"%s\" needs a \"text\"", key);
        if (string_starts(key, "human") && !read_label(fact, &claim.label, error))
            return false;
        LIST_PUSH(arena, claims, claim);
    }
    if (place.end_char)
        claims_locate(arena, item->output, item->lang, place, claims, first);
    return true;
}

/* Looks from *from_byte on first, since an output may say a sentence twice. */
static Range find_sentence(const char *output, const char *text, size_t *from_byte) {
    const char *found = string_empty(text) ? NULL : strstr(output + *from_byte, text);
    found = found || string_empty(text) ? found : strstr(output, text);
    if (!found)
        return (Range){0};
    const size_t start_byte = (size_t)(found - output);
    *from_byte = start_byte + strlen(text);
    return (Range){text_char_of_byte(output, start_byte), text_char_of_byte(output, *from_byte)};
}

static void add_verdict(Arena *arena, ImportRow *row, const char *rater, Origin origin,
                        const ClaimList *claims) {
    Verdict verdict = {.task = "claims", .type = "claims", .rater = rater, .origin = origin};
    claims_write(arena, claims, &verdict);
    LIST_PUSH(arena, &row->verdicts, verdict);
}

static bool read_annotations(const Reading *reading, Arena *arena, const cJSON *sentences, ImportRow *row,
                             Error *error) {
    ClaimList gold = {0}, proposed = {0};
    size_t from_byte = 0;
    JSON_EACH(sentence, sentences) {
        if (!cJSON_IsObject(sentence))
            return error_input(error, "each of \"annotations\" must be an object");
        const Range place = find_sentence(row->item.output, json_get_string(sentence, "text"), &from_byte);
        if (!place.end_char)
            reading_note(reading, "a sentence that is not in its output keeps its facts, without a place");
        if (!read_facts(arena, &row->item, sentence, "human-atomic-facts", place, &gold, error) ||
            !read_facts(arena, &row->item, sentence, "model-atomic-facts", place, &proposed, error))
            return false;
    }
    add_verdict(arena, row, RATER_GOLD, ORIGIN_IMPORTED, &gold);
    if (proposed.count)
        add_verdict(arena, row, RATER_SPLITTER, ORIGIN_MACHINE, &proposed);
    return true;
}

static bool read_row(Reading *reading, Arena *arena, const cJSON *json, void *state, Error *error) {
    (void)state;
    const char *topic = json_get_string(json, "topic"), *input = json_get_string(json, "input");
    const cJSON *annotations = json_get(json, "annotations");
    ImportRow row = {
        .item = {.lang = string_or(reading->lang, "en"), .output = json_get_string(json, "output")}};
    if (string_empty(topic) || !row.item.output)
        return error_input(error, "\"topic\" and \"output\" must be texts");
    if (annotations && !cJSON_IsArray(annotations))
        return error_input(error, "\"annotations\" must be a list of sentences, or null");
    /* The question ties the biographies of one subject together, so it must name the subject. */
    row.item.question = input && strstr(input, topic)
                            ? input + (string_starts(input, "Question: ") ? strlen("Question: ") : 0)
                            : arena_printf(arena, "Tell me a bio of %s.", topic);
    row.item.prompt = input;
    row_keep_metadata(arena, json, " input output annotations ", &row.item);
    const StringList categories = json_strings(arena, json_get(json, "cat"));
    if (categories.count == 2) {
        cJSON_DeleteItemFromObjectCaseSensitive(row.item.meta, "cat");
        json_set(row.item.meta, "rarity", cJSON_CreateString(categories.items[0]));
        json_set(row.item.meta, "region", cJSON_CreateString(categories.items[1]));
    }
    /* Only the file's name says who wrote them. */
    if (reading->stem && !json_get(row.item.meta, "model") && !options_get(reading->meta, "model", NULL))
        json_set(row.item.meta, "model", cJSON_CreateString(reading->stem));
    /* Two models may decline in the same words, and are still two items. */
    const char *model =
        string_or(json_get_string(row.item.meta, "model"), options_get(reading->meta, "model", NULL));
    row.item.id = model ? arena_printf(arena, "%s:%s", model, topic) : NULL;
    if (!annotations)
        reading_note(reading, "a biography without \"annotations\" is taken as not judged");
    else if (!read_annotations(reading, arena, annotations, &row, error))
        return false;
    return reading->take(reading, arena, &row, error);
}

static bool read_file(Reading *reading, Error *error) {
    return reading_each_json(reading, reading->source, read_row, NULL, error);
}

const Format format_factscore = {
    .name = "factscore",
    .summary = "FActScore's labelled biographies: a file for each model, or their directory",
    .set = "factscore",
    .detect = detect,
    .read = read_file,
};
