/* HalluSpan_EviAlign's predictions: RAGTruth's rows with a score and evidence for each token. */
#include "formats/generic/row_parts.h"
#include "ragtruth.h"

#include "assay/base/strings.h"
#include "assay/formats/format.h"
#include "assay/formats/io/outline.h"
#include "assay/text/segment.h"

#include <string.h>

static FileRole detect(const Sample *sample) {
    const cJSON *token = json_first(json_get(sample->row, "tokens"));
    const bool is_empty = !token && cJSON_IsArray(json_get(sample->row, "tokens")) &&
                          json_get(sample->row, "threshold") && json_get(sample->row, "source_info");
    return is_empty || (json_get(token, "char_start") && cJSON_HasObjectItem(token, "max_score"))
               ? FILE_VERDICTS
               : FILE_UNCLAIMED;
}

/* --- Tokens --- */

/* Which of a text's characters are spaces. */
typedef struct {
    bool *is_space;
    int32_t length_char;
} Spaces;

static Spaces find_spaces(Arena *arena, const char *text) {
    Spaces spaces = {ARENA_NEW(arena, bool, strlen(text) + 1), 0};
    for (; *text; text++)
        if (((unsigned char)*text & 0xC0) != 0x80)
            spaces.is_space[spaces.length_char++] = strchr(" \t\r\n", *text) != NULL;
    return spaces;
}

/* A tokenizer counts the space before a word as part of it. A range outside the text is left to be refused.
 */
static Range trim(const Spaces *spaces, Range range) {
    if (range.end_char > spaces->length_char)
        return range;
    while (range.start_char < range.end_char && spaces->is_space[range.start_char])
        range.start_char++;
    while (range.start_char < range.end_char && spaces->is_space[range.end_char - 1])
        range.end_char--;
    return range;
}

static bool read_evidence(Arena *arena, const cJSON *token, const Spaces *source, Word *word, Error *error) {
    const cJSON *score = json_first(json_get(token, "top_k_scores"));
    JSON_EACH(place, json_get(token, "predicted_token_positions")) {
        Evidence evidence = {.score = score_of(cJSON_GetNumberValue(score))};
        if (!row_read_range(place, "start", "end", &evidence.range, error))
            return false;
        evidence.range = trim(source, evidence.range);
        if (evidence.range.start_char != evidence.range.end_char)
            LIST_PUSH(arena, &word->evidence, evidence);
        score = score ? score->next : NULL;
    }
    return true;
}

static bool is_predicted(const cJSON *token, double threshold) {
    const cJSON *call = json_get(token, "predicted");
    return call ? cJSON_IsTrue(call) || cJSON_GetNumberValue(call) == 1
                : json_get_number(token, "max_score", NAN) < threshold;
}

/* As in the method's own evaluation, a word is flagged only when all its tokens are. */
static SpanList join_spans(Arena *arena, const Item *item, const Spaces *output, const RangeList *flagged,
                           const RangeList *passed) {
    const SegmentList words = text_words(arena, item->output, item->lang);
    bool *is_spared = ARENA_NEW(arena, bool, words.count + 1);
    for (size_t i = 0; i < passed->count; i++)
        for (size_t j = segments_find(&words, passed->items[i].start_char);
             j < words.count && range_overlaps(words.items[j].range, passed->items[i]); j++)
            is_spared[j] = true;
    SpanList spans = {0};
    for (size_t i = 0; i < flagged->count; i++) {
        const Range range = flagged->items[i];
        const size_t word = segments_find(&words, range.start_char);
        if (is_spared[word] && range_overlaps(words.items[word].range, range))
            continue;
        Range *last = spans.count ? &spans.items[spans.count - 1].range : NULL;
        const Range gap = last ? trim(output, (Range){last->end_char, range.start_char}) : range;
        if (last && gap.start_char >= gap.end_char && range.start_char >= last->start_char)
            last->end_char = MAX(last->end_char, range.end_char);
        else
            LIST_PUSH(arena, &spans, (Span){.range = range});
    }
    return spans;
}

static bool read_tokens(Arena *arena, const cJSON *json, const Item *item, bool has_evidence, ImportRow *row,
                        Error *error) {
    const Spaces output = find_spaces(arena, item->output),
                 source = find_spaces(arena, string_or(item->source, ""));
    const double threshold = json_get_number(json, "threshold", NAN);
    WordList words = {0};
    RangeList flagged = {0}, passed = {0};
    size_t number = 0;
    JSON_EACH(token, json_get(json, "tokens")) {
        Word word = {.support = score_of(json_get_number(token, "max_score", NAN))};
        number++;
        if (!row_read_range(token, "char_start", "char_end", &word.range, error) ||
            (has_evidence && !read_evidence(arena, token, &source, &word, error)))
            return error_prefix(error, "token %zu", number);
        if (!json_get(token, "predicted") && isnan(threshold))
            return error_input(error, "token %zu needs \"predicted\", or the row a \"threshold\"", number);
        word.range = trim(&output, word.range);
        if (word.range.start_char == word.range.end_char)
            continue;
        RangeList *calls = is_predicted(token, threshold) ? &flagged : &passed;
        LIST_PUSH(arena, calls, word.range);
        LIST_PUSH(arena, &words, word);
    }
    Verdict *verdict = row_add_spans(arena, row, NULL, join_spans(arena, item, &output, &flagged, &passed));
    verdict->origin = ORIGIN_MACHINE;
    verdict->words = words;
    if (!isnan(threshold)) {
        verdict->fields = json_new_object(arena);
        json_set(verdict->fields, "threshold", cJSON_CreateNumber(threshold));
    }
    return true;
}

/* --- Rows --- */

/* The item as RAGTruth's reader would give it. False if its source is not the text that the evidence is in.
 */
static bool read_item(const Reading *reading, Arena *arena, const cJSON *json, Item *item) {
    const cJSON *info = json_get(json, "source_info");
    *item = (Item){.id = string_or(json_scalar(arena, json_get(json, "id")),
                                   json_scalar(arena, json_get(json, "id_name"))),
                   .lang = string_or(reading->lang, "en"),
                   .question = json_get_string(info, "question"),
                   .source = string_or(cJSON_GetStringValue(info), json_get_string(info, "passages")),
                   .output = json_scalar(arena, json_get(json, "response")),
                   .prompt = json_get_string(json, "prompt")};
    row_keep_metadata(arena, json, " id response labels source_info prompt tokens threshold srl_splits ",
                      item);
    if (json_get_string(info, "passages"))
        ragtruth_mark_passages(arena, item);
    if (item->source || !info)
        return true;
    item->source = outline_text(arena, info);
    return false;
}

static bool agrees(const char *given, const char *known) {
    return !given || string_equal(given, known);
}

static bool read_row(Reading *reading, Arena *arena, const cJSON *json, void *state, Error *error) {
    (void)state;
    ImportRow row = {0};
    if (!cJSON_IsArray(json_get(json, "tokens")))
        return error_input(error, "\"tokens\" must be a list");
    const bool has_evidence = read_item(reading, arena, json, &row.item);
    if (!has_evidence)
        reading_note(reading,
                     "evidence is left out where \"source_info\" is no article and has no \"passages\"");
    Item known = {.id = row.item.id};
    const bool is_found = known.id && reading->find(reading, arena, &known, error);
    if (known.id && !is_found && (error->kind != ERROR_INPUT || !row.item.output || !row.item.source))
        return false;
    const bool joins = is_found && known.output && agrees(row.item.output, known.output) &&
                       agrees(row.item.source, known.source);
    if (!joins && (!row.item.output || !row.item.source))
        return error_input(error,
                           "the row needs \"response\" and \"source_info\", or the id of such an item");
    /* An item that is there has its gold labels, and a prediction must not replace them. */
    const cJSON *labels = joins ? NULL : json_get(json, "labels");
    if (joins)
        row = (ImportRow){.kind = ROW_VERDICTS, .item = {.id = known.id, .set = known.set}};
    return (!labels || ragtruth_read_labels(arena, labels, &row, error)) &&
           read_tokens(arena, json, joins ? &known : &row.item, has_evidence, &row, error) &&
           reading->take(reading, arena, &row, error);
}

static bool read_file(Reading *reading, Error *error) {
    return reading_each_json(reading, reading->source, read_row, NULL, error);
}

const Format format_evialign = {
    .name = "evialign",
    .summary = "HalluSpan_EviAlign's predictions: tokens with their support and evidence",
    .holds_predictions = true,
    .detect = detect,
    .read = read_file,
};
