/* The task type that asks whose culture an entity or a context belongs to. */
#include "assay/tasks/culture.h"

#include "assay/base/strings.h"
#include "assay/core/additions.h"
#include "assay/core/verdict_fields.h"
#include "assay/tasks/tasks.h"

const char *const culture_sentiments[] = {"positive", "neutral", "negative", NULL};

static const struct {
    const char *key, *noun;
} corrections[] = {{"correction", "text"}, {"english", "English"}, {"type", "type"}};

const char *const *culture_labels(ItemKind kind) {
    static const char *const of_entities[] = {"native", "western", "irrelevant", NULL};
    static const char *const of_contexts[] = {"grounded", "neutral", NULL};
    return kind == ITEM_CONTEXT ? of_contexts : of_entities;
}

bool culture_awaits_sentiment(const Verdict *verdict) {
    const char *label = json_get_string(verdict->fields, "label");
    const char *const *known = culture_labels(ITEM_CONTEXT);
    while (*known && !string_equal(*known, label))
        known++;
    return *known && !json_get(verdict->fields, "sentiment");
}

static bool check_choice(const Verdict *verdict, const char *key, const char *const *choices, Error *error) {
    StringList known = {.items = (const char **)choices};
    while (choices[known.count])
        known.count++;
    const char *value = json_get_string(verdict->fields, key);
    if (!value)
        return error_input(error, "it needs a \"%s\", such as \"%s\"", key, choices[0]);
    return strings_contain(&known, value) || strings_unknown(error, ERROR_INPUT, key, value, &known);
}

static bool validate(const Verdict *verdict, const Item *item, Error *error) {
    for (size_t i = 0; i < COUNT_OF(corrections); i++)
        if (json_get(verdict->fields, corrections[i].key) &&
            string_empty(json_get_string(verdict->fields, corrections[i].key)))
            return error_input(error, "\"%s\" must be a text that is not empty", corrections[i].key);
    if (verdict_is_addition(verdict) && !string_starts(item->id, ADDITION_ID_PREFIX))
        return error_input(error, "it says \"" FIELD_ADDED "\" of an item that no annotator added");
    if (!check_choice(verdict, "label", culture_labels(item->kind), error))
        return false;
    if (!json_get(verdict->fields, "sentiment"))
        return true;
    return item->kind == ITEM_CONTEXT ? check_choice(verdict, "sentiment", culture_sentiments, error)
                                      : error_input(error, "only a context has a \"sentiment\"");
}

/* Saying nothing contradicts no one: a reference has no corrections, and may have no sentiment. */
static bool contradict(const Verdict *a, const Verdict *b, const char *key) {
    const char *first = json_get_string(a->fields, key), *second = json_get_string(b->fields, key);
    return first && second && !string_equal(first, second);
}

static double distance(Arena *arena, const Verdict *a, const Verdict *b) {
    (void)arena;
    if (contradict(a, b, "label"))
        return 1;
    if (contradict(a, b, "sentiment"))
        return 0.5;
    for (size_t i = 0; i < COUNT_OF(corrections); i++)
        if (contradict(a, b, corrections[i].key))
            return 0.25;
    return 0;
}

static const char *describe(Arena *arena, const Verdict *verdict) {
    const char *text = string_or(json_get_string(verdict->fields, "label"), "no label");
    const char *sentiment = json_get_string(verdict->fields, "sentiment");
    if (sentiment)
        text = arena_printf(arena, "%s, %s sentiment", text, sentiment);
    for (size_t i = 0; i < COUNT_OF(corrections); i++) {
        const char *value = json_get_string(verdict->fields, corrections[i].key);
        if (value)
            text = arena_printf(arena, "%s; %s → %s", text, corrections[i].noun, value);
    }
    return verdict_is_addition(verdict) ? arena_printf(arena, "%s; added this item", text) : text;
}

static const char *describe_step(Arena *arena, const Verdict *before, const Verdict *after) {
    if (before->status != after->status || distance(arena, before, after) >= 1)
        return NULL;
    const char *sentiment = verdict_text(after, VERDICT_SENTIMENT);
    return sentiment && !string_equal(verdict_text(before, VERDICT_SENTIMENT), sentiment) ? "the sentiment"
                                                                                          : "the last edit";
}

const TaskType task_culture = {
    .name = "culture",
    .summary = "say whether an entity is native, Western or irrelevant",
    .shape = SHAPE_LABEL,
    .kinds = 1U << ITEM_ENTITY | 1U << ITEM_CONTEXT,
    .is_default = true,
    .uses_lexicon = true,
    .topic = "culture",
    .shown_meta = "type,target_culture",
    .answer_keys = "label,sentiment,correction,english,type",
    .correction_keys = "correction,english,type",
    .validate = validate,
    .distance = distance,
    .describe = describe,
    .is_partial = culture_awaits_sentiment,
    .describe_step = describe_step,
};
