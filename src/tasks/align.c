/* The `align` task: how good is a scorer's call on a word, and its evidence? */
#include "assay/tasks/align.h"

#include "assay/base/strings.h"
#include "assay/tasks/tasks.h"
#include "assay/text/segment.h"

bool align_call_is_wrong(const Verdict *scored, Range word, const char *type) {
    return (verdict_span_at(scored, word) == NULL) != string_equal(type, ALIGN_FAITHFUL);
}

static bool validate(const Verdict *verdict, const Item *item, Error *error) {
    int32_t grade = 0;
    Range word;
    const char *type = json_get_string(verdict->fields, "type");
    if (!json_integer(json_get(verdict->fields, "grade"), 0, ALIGN_TOP_GRADE, &grade))
        return error_input(error, "\"grade\" must be 0, 1, 2 or 3");
    if (!uid_is_set(verdict->of) && !verdict->of_rater)
        return error_input(error, "it needs \"of\", the rater whose alignment was graded");
    if (!part_to_range(verdict->part, &word))
        return error_input(error, "\"part\" must give the word's offsets, as in \"3-9\"");
    const int32_t length_char = text_length_char(item_target(item));
    if (word.end_char > length_char)
        return error_input(error, "the word %s ends past the output (%d characters)", verdict->part,
                           length_char);
    if (json_get(verdict->fields, "type") && !string_equal(type, ALIGN_FAITHFUL) &&
        !string_equal(type, LABEL_CONFLICT) && !string_equal(type, LABEL_BASELESS))
        return error_input(error, "\"type\" must be faithful, conflict or baseless");
    return true;
}

/* The words depend on the text alone, so that every scorer is graded on the same ones. */
static PartList list_parts(Arena *arena, const Item *item, const Verdict *reference) {
    const SegmentList words = text_content_words(arena, item_target(item), item->lang);
    PartList parts = {0};
    for (size_t i = 0; i < words.count; i++) {
        const Range word = words.items[i].range;
        LIST_PUSH(arena, &parts,
                  (Part){part_of_range(arena, word), reference ? align_word_type(reference, word) : NULL});
    }
    return parts;
}

static const char *describe(Arena *arena, const Verdict *verdict) {
    const char *type = json_get_string(verdict->fields, "type");
    return arena_printf(arena, "grade %s%s%s", string_or(verdict_value(arena, verdict), "?"),
                        type ? ", " : "", string_or(type, ""));
}

static double distance(Arena *arena, const Verdict *a, const Verdict *b) {
    (void)arena;
    return fabs(json_get_number(a->fields, "grade", 0) - json_get_number(b->fields, "grade", 0)) /
           ALIGN_TOP_GRADE;
}

const TaskType task_align = {
    .name = "align",
    .summary = "grade a scorer's prediction and evidence for a word, from 0 to 3",
    .shape = SHAPE_LABEL,
    .kinds = 1U << ITEM_OUTPUT,
    .judges_verdicts = true,
    .topic = "hallucination",
    .shown_meta = "",
    .answer_keys = "grade,type",
    .validate = validate,
    .distance = distance,
    .list_parts = list_parts,
    .describe = describe,
};
