/* Has a model plan an edit. It never rewrites the output, so nothing changes outside the span. */
#include "assay/base/strings.h"
#include "assay/text/segment.h"
#include "corrupt.h"

#include <string.h>

static bool accepts(const void *context, const char *text, const cJSON *json) {
    (void)context;
    (void)text;
    return json_get_string(json, "kind") && json_get_string(json, "find") && json_get_string(json, "replace");
}

LlmRequest corrupt_request(Arena *arena, const PromptTemplate *prompt, const Item *item,
                           const InjectedErrors *faults) {
    StringList names = {0};
    for (size_t i = 0; i < faults->count; i++)
        LIST_PUSH(arena, &names, fault_names[faults->items[i]]);
    const Option values[] = {{"source", item->source},
                             {"question", item->question},
                             {"output", item->output},
                             {"kinds", strings_join(arena, &names, ", ")}};
    return (LlmRequest){
        .messages = prompt_fill(arena, prompt, values, COUNT_OF(values)),
        .schema = arena_printf(
            arena,
            "{\"type\":\"object\",\"properties\":{\"kind\":{\"type\":\"string\",\"enum\":[\"%s\"]},"
            "\"find\":{\"type\":\"string\"},\"replace\":{\"type\":\"string\"},"
            "\"evidence\":{\"type\":\"string\"}},"
            "\"required\":[\"kind\",\"find\",\"replace\",\"evidence\"],\"additionalProperties\":false}",
            strings_join(arena, &names, "\",\"")),
        .accepts = accepts};
}

/* The text as its words and what stands between them. */
static StringList cut_up(Arena *arena, const char *text, const char *lang) {
    const SegmentList words = text_words(arena, text, lang), letters = text_clusters(arena, text);
    StringList pieces = {0};
    for (size_t i = 0, word = 0; i < letters.count; i++) {
        Segment piece = letters.items[i];
        if (word < words.count && words.items[word].start_byte < piece.end_byte) {
            while (i + 1 < letters.count && letters.items[i].end_byte < words.items[word].end_byte)
                i++;
            piece.end_byte = letters.items[i].end_byte;
            word++;
        }
        LIST_PUSH(arena, &pieces,
                  arena_copy(arena, text + piece.start_byte, (size_t)(piece.end_byte - piece.start_byte)));
    }
    return pieces;
}

static const char *join(Arena *arena, const StringList *pieces, size_t first, size_t end) {
    return strings_join(arena, &(StringList){.items = pieces->items + first, .count = end - first}, "");
}

/* Leaves out the words that both texts have at either end. What is only removed would leave no span, so the
 * word after it, or else before it, stays in. */
static void narrow(Arena *arena, const Item *item, const char *whole, TextEdit *edit) {
    const StringList old = cut_up(arena, item->output, item->lang), new = cut_up(arena, whole, item->lang);
    const size_t shorter = MIN(old.count, new.count);
    size_t head = 0, tail = 0;
    while (head < shorter && string_equal(old.items[head], new.items[head]))
        head++;
    while (head + tail < shorter &&
           string_equal(old.items[old.count - tail - 1], new.items[new.count - tail - 1]))
        tail++;
    while ((head || tail) &&
           text_words(arena, join(arena, &new, head, new.count - tail), item->lang).count == 0)
        --*(tail ? &tail : &head);
    edit->range = (Range){text_length_char(join(arena, &old, 0, head)),
                          text_length_char(join(arena, &old, 0, old.count - tail))};
    edit->replacement = join(arena, &new, head, new.count - tail);
}

const char *corrupt_read_reply(Arena *arena, const Item *item, const InjectedErrors *faults,
                               const cJSON *json, TextEdit *edit) {
    const char *find = json_get_string(json, "find"), *replace = json_get_string(json, "replace");
    const char *evidence = string_trim(arena, string_or(json_get_string(json, "evidence"), ""));
    *edit = (TextEdit){.fault = FAULT_COUNT};
    for (size_t i = 0; i < faults->count; i++)
        if (string_equal(fault_names[faults->items[i]], json_get_string(json, "kind")))
            edit->fault = faults->items[i];
    if (edit->fault == FAULT_COUNT)
        return "the model made a kind of error that was not asked for";
    const char *place = *find ? strstr(item->output, find) : NULL;
    if (!place || strstr(place + 1, find))
        return "the words that the model would change are not in the output just once";
    const char *whole = string_replace(arena, item->output, find, replace);
    if (string_equal(find, replace) || text_words(arena, whole, item->lang).count == 0)
        return "the model changed nothing, or left nothing";
    narrow(arena, item, whole, edit);
    if (edit->fault == FAULT_CLAUSE)
        return edit->range.start_char != edit->range.end_char ? "the model's clause changes other words too"
               : strstr(item->source, string_trim(arena, edit->replacement))
                   ? "the model's clause is in the source"
                   : NULL;
    const char *quoted = *evidence ? strstr(item->source, evidence) : NULL;
    if (!quoted)
        return "the model's evidence is not in the source";
    const int32_t start_char = text_char_of_byte(item->source, (size_t)(quoted - item->source));
    edit->evidence = (Range){start_char, start_char + text_length_char(evidence)};
    return NULL;
}
