/* Reads scores, passes and fails, and works out which way each metric runs. */
#include "metrics.h"

#include "assay/base/strings.h"
#include "formats/generic/columns.h"
#include "formats/generic/path.h"
#include "formats/io/literal.h"

#include <string.h>
#include <strings.h>

/* --- Names --- */

/* The starts of words. */
static const char worse_stems[] =
    "halluc toxic bias harm malic noise misuse unfaithful unsupported incorrect "
    "contradict perplex error wrong loss";
static const char better_stems[] =
    "faithful relevan precision recall correct similar accura grounded adheren "
    "coheren concis helpful bleu rouge chrf match pass success quality";

static bool has_stem(Arena *arena, const char *name, const char *stems) {
    const StringList words = column_words(arena, name), known = strings_split(arena, stems, ' ');
    for (size_t i = 0; i < words.count; i++)
        for (size_t j = 0; j < known.count; j++)
            if (string_starts(words.items[i], known.items[j]) && !string_starts(words.items[i], "passag") &&
                !string_starts(words.items[i], "harmless"))
                return true;
    return false;
}

static bool is_short_name(Arena *arena, const char *name) {
    return column_word_is(sheet_name_key(arena, name), " acc accnorm em f1 ");
}

bool metric_is_named(Arena *arena, const char *name) {
    const StringList words = column_words(arena, name);
    if (words.count == 0 ||
        column_word_is(
            words.items[words.count - 1],
            " answer reason explanation justification threshold id index count ms tokens option error "))
        return false;
    return has_stem(arena, name, worse_stems) || has_stem(arena, name, better_stems) ||
           has_stem(arena, name, "score") || is_short_name(arena, name);
}

static bool is_listed(const RowMetrics *metrics, const char *option, const char *name) {
    const StringList names =
        strings_split(metrics->arena, options_get(metrics->reading->options, option, ""), ',');
    return strings_contain(&names, name);
}

static MetricDirection direction_given(const RowMetrics *metrics, const char *name) {
    return is_listed(metrics, "worse", name)    ? HIGHER_IS_WORSE
           : is_listed(metrics, "better", name) ? HIGHER_IS_BETTER
                                                : HIGHER_IS_UNKNOWN;
}

static MetricDirection direction_of_name(Arena *arena, const char *name, MetricDirection fallback) {
    const StringList words = column_words(arena, name);
    bool is_negated = false;
    for (size_t i = 0; i < words.count; i++)
        is_negated |= column_word_is(words.items[i], " no non not free ");
    if (has_stem(arena, name, worse_stems))
        return is_negated ? HIGHER_IS_BETTER : HIGHER_IS_WORSE;
    return has_stem(arena, name, better_stems) || is_short_name(arena, name) ? HIGHER_IS_BETTER : fallback;
}

/* --- Values --- */

/* Sets the score, the label or both. False for a value that is neither, nor missing. */
static bool read_value(const RowMetrics *metrics, const cJSON *value, MetricResult *result) {
    Arena *arena = metrics->arena;
    if (!value)
        return true;
    const cJSON *list = cJSON_IsString(value) ? literal_parse(arena, value->valuestring) : value;
    if (list && cJSON_IsArray(list) && cJSON_GetArraySize(list) <= 1)
        value = list->child;
    const char *text = json_scalar(arena, value);
    double number = 0;
    if (!text)
        return !path_is_filled(value);
    if (string_to_number(text, &number) || (metrics->sheet && sheet_number(metrics->sheet, text, &number))) {
        result->score = score_of(number);
        return true;
    }
    const char *key = sheet_name_key(arena, text);
    const bool is_yes = column_word_is(key, " true yes ");
    if (is_yes || column_word_is(key, " false no ")) {
        result->score = score_of(is_yes);
        result->label = is_yes == (result->direction != HIGHER_IS_WORSE) ? LABEL_PASS : LABEL_FAIL;
        result->direction = result->direction ? result->direction : HIGHER_IS_BETTER;
    } else if (strlen(text) == 1 && strchr("CIPN", *text)) {
        /* Inspect's correct, incorrect, partial and no answer, with the numbers that it gives them. */
        result->score = score_of(*text == 'C' ? 1 : *text == 'P' ? 0.5 : 0);
        result->label = *text == 'C' ? LABEL_PASS : LABEL_FAIL;
        result->direction = HIGHER_IS_BETTER;
    } else if (column_word_is(key, " pass passed correct factual faithful grounded ok ")) {
        result->label = LABEL_PASS;
    } else if (column_word_is(key, " fail failed incorrect hallucinated unfaithful wrong ")) {
        result->label = LABEL_FAIL;
    } else {
        return !*key || column_word_is(key, " nan na none null ");
    }
    return true;
}

static void add(RowMetrics *metrics, MetricResult result, bool is_fallback) {
    Arena *arena = metrics->arena;
    for (size_t i = 0; i < metrics->found.count; i++) {
        FoundMetric *found = &metrics->found.items[i];
        if (!string_equal(found->result.name, result.name))
            continue;
        if (is_fallback)
            return;
        if (result.score.is_set && found->result.score.is_set)
            found->result.score.value += (result.score.value - found->result.score.value) / ++found->count;
        if (string_equal(result.label, LABEL_FAIL) && !string_equal(found->result.label, LABEL_FAIL)) {
            found->result.label = LABEL_FAIL;
            found->result.reason = result.reason;
        }
        return;
    }
    if (!result.score.is_set && !result.label) {
        reading_note(
            metrics->reading,
            arena_printf(arena, "\"%s\" has no score, so the output is not judged by it", result.name));
        return;
    }
    if (!result.label && !result.direction)
        reading_note(metrics->reading,
                     arena_printf(arena,
                                  "is a high \"%s\" good or bad? Say so with --option better=%s or worse=%s",
                                  result.name, result.name, result.name));
    LIST_PUSH(arena, &metrics->found, (FoundMetric){result, 1});
}

static MetricResult start(const RowMetrics *metrics, const char *name, MetricDirection fallback) {
    const MetricDirection given = direction_given(metrics, name);
    return (MetricResult){name,
                          .direction = given ? given : direction_of_name(metrics->arena, name, fallback)};
}

bool metrics_add_column(RowMetrics *metrics, const char *name, const cJSON *value, Error *error) {
    MetricResult result = start(metrics, name, HIGHER_IS_UNKNOWN);
    if (!read_value(metrics, value, &result))
        return error_input(error, "the score \"%s\" must be a number, pass or fail, or true or false", name);
    add(metrics, result, true);
    return true;
}

/* --- A tool's metrics --- */

static void add_entry(RowMetrics *metrics, const MetricSource *source, const char *name, const cJSON *entry,
                      const cJSON *value) {
    Arena *arena = metrics->arena;
    MetricResult result = start(metrics, name, source->may_be_any ? HIGHER_IS_UNKNOWN : HIGHER_IS_BETTER);
    if (source->is_always_better && !direction_given(metrics, name))
        result.direction = HIGHER_IS_BETTER;
    const cJSON *passed = path_value(arena, entry, source->passed),
                *threshold = path_value(arena, entry, source->threshold);
    if (path_value(arena, entry, source->error)) {
        add(metrics, result, true);
        return;
    }
    if (!read_value(metrics, value, &result)) {
        if (source->is_by_name || !cJSON_IsString(value) || column_is_prose(value->valuestring))
            return;
        result.label = value->valuestring;
    }
    result.reason = path_text(arena, entry, source->reason);
    result.threshold = cJSON_IsNumber(threshold) ? score_of(threshold->valuedouble) : (Score){0};
    if (cJSON_IsBool(passed)) {
        result.label = cJSON_IsTrue(passed) ? LABEL_PASS : LABEL_FAIL;
        /* The side of its threshold on which a score passes is surer than the metric's name. */
        if (result.threshold.is_set && result.score.is_set && result.score.value != result.threshold.value &&
            !source->is_always_better && !direction_given(metrics, name))
            result.direction = (result.score.value > result.threshold.value) == (bool)cJSON_IsTrue(passed)
                                   ? HIGHER_IS_BETTER
                                   : HIGHER_IS_WORSE;
    } else if (cJSON_IsString(passed)) {
        MetricResult said = {0};
        result.label = read_value(metrics, passed, &said) ? said.label : passed->valuestring;
    }
    add(metrics, result, source->is_fallback);
}

/* NULL unless the column is a list of numbers, and no text's. */
static const cJSON *mean_of(Arena *arena, const cJSON *column) {
    const cJSON *list = cJSON_IsString(column) ? literal_parse(arena, column->valuestring) : column;
    if (!cJSON_IsArray(list) || !list->child || field_of_column(arena, column->string) != FIELD_COUNT)
        return NULL;
    double sum = 0;
    JSON_EACH(number, list) {
        if (!cJSON_IsNumber(number))
            return NULL;
        sum += number->valuedouble;
    }
    return cJSON_AddNumberToObject(json_new_object(arena), column->string, sum / cJSON_GetArraySize(list));
}

void metrics_find(RowMetrics *metrics, const cJSON *row, const cJSON *document, const MetricSource *source) {
    Arena *arena = metrics->arena;
    const PathPlaces entries = path_find(arena, row, document, source->each).places;
    const char *suffix = path_text(arena, row, source->suffix);
    for (size_t i = 0; i < entries.count; i++) {
        const cJSON *entry = entries.items[i].value;
        entry = source->lists_columns ? path_member(arena, row, string_or(cJSON_GetStringValue(entry), ""))
                                      : entry;
        const char *name = source->fixed_name ? source->fixed_name
                           : source->name     ? path_text(arena, entry, source->name)
                           : entry            ? entry->string
                                              : NULL;
        const cJSON *mean = name && source->takes_lists ? mean_of(arena, entry) : NULL;
        if (string_empty(name) || (source->is_by_name && !mean && !metric_is_named(arena, name)))
            continue;
        entry = mean ? mean : entry;
        if ((source->lists_columns || source->is_by_name) && !cJSON_IsObject(entry) &&
            read_value(metrics, entry, &(MetricResult){0}))
            cJSON_DeleteItemFromObjectCaseSensitive(metrics->meta, name);
        name = suffix ? arena_printf(arena, "%s-%s", name, suffix) : name;
        const bool is_record = cJSON_IsObject(entry);
        const cJSON *value = is_record ? path_value(arena, entry, source->score) : entry;
        if (is_record && !source->score)
            continue;
        JSON_EACH(part, cJSON_IsObject(value) ? value : NULL) {
            add_entry(metrics, source, arena_printf(arena, "%s.%s", name, part->string), entry, part);
        }
        if (!cJSON_IsObject(value))
            add_entry(metrics, source, name, is_record ? entry : NULL, value);
    }
}

/* A name goes into filters and lists of raters, where spaces, commas and colons part one from the next. */
static const char *rater_name(Arena *arena, const char *name) {
    Buffer text = {0};
    for (const char *at = name; *at; at++) {
        if (!strchr(" \t\r\n,:()", *at))
            buffer_add_byte(&text, *at);
        else if (text.size && at[1] && !strchr(" \t\r\n,:()", at[1]))
            buffer_add_byte(&text, '_');
    }
    return text.size ? buffer_finish(&text, arena) : "metric";
}

void metrics_add_verdicts(const RowMetrics *metrics, ImportRow *row) {
    for (size_t i = 0; i < metrics->found.count; i++) {
        MetricResult result = metrics->found.items[i].result;
        result.name = rater_name(metrics->arena, result.name);
        LIST_PUSH(metrics->arena, &row->verdicts, metric_verdict(metrics->arena, &result));
    }
}
