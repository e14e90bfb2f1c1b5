/* People's answers in a table of entities or contexts: the columns that an export added, filled in. */
#include "assay/base/strings.h"
#include "camellia.h"
#include "formats/generic/columns.h"

#include <string.h>

/* The field of a name such as "label (a1)", or NULL. */
static const char *added_field(const char *name) {
    static const char *const fields[] = {"label", "sentiment", "correction", "english", "type", "note"};
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        if (string_starts(name, fields[i]) && string_starts(name + strlen(fields[i]), " (") &&
            string_ends(name, ")"))
            return fields[i];
    return NULL;
}

bool camellia_is_added_column(const char *name) {
    return added_field(name) != NULL;
}

/* False for a column of another task, which holds only a summary of each answer. */
static bool parse_added(Arena *arena, const StringList *names, AnswerColumn *answer) {
    const char *name = names->items[answer->column - 1], *title = name + strlen(answer->field) + strlen(" (");
    const StringList parts = strings_split(arena, arena_copy(arena, title, strlen(title) - 1), ',');
    answer->rater = parts.count ? parts.items[0] : NULL;
    answer->text_column = parts.count == 2 ? parts.items[1] : NULL;
    return parts.count == 1 || (parts.count == 2 && strings_contain(names, answer->text_column) &&
                                pages_is_language(arena, answer->text_column));
}

/* A column that was added by hand has the rater's name, or says what it holds. */
static size_t find_own_column(Arena *arena, const StringList *names, const char *rater) {
    const char *own = sheet_name_key(arena, rater);
    size_t found = 0, count = 0;
    for (size_t i = 0; i < names->count; i++) {
        const char *key = sheet_name_key(arena, names->items[i]);
        if (string_equal(key, own) || string_equal(key, arena_printf(arena, "label%s", own)) ||
            string_equal(key, arena_printf(arena, "%slabel", own)))
            return i + 1;
        if (column_word_is(key, " label annotation judgment judgement ")) {
            found = i + 1;
            count++;
        }
    }
    return count == 1 ? found : 0;
}

bool answers_find(const Reading *reading, const CultureColumns *columns, AnswerColumns *answers,
                  Error *error) {
    Arena *arena = reading->arena;
    const StringList *names = &columns->sheet.names;
    const char *rater = string_equal(reading->rater, RATER_GOLD) ? NULL : reading->rater;
    StringList unread = {0};
    bool has_label = false;
    for (size_t column = 1; column <= names->count; column++) {
        AnswerColumn answer = {.column = column, .field = added_field(names->items[column - 1])};
        if (!answer.field || column == columns->label || (!columns->origin && !rater))
            continue;
        const bool is_culture = parse_added(arena, names, &answer);
        const bool is_label = string_equal(answer.field, "label");
        /* Gold comes from the table's own cells, and an adjudication is more than its label. */
        if (string_equal(answer.rater, RATER_GOLD))
            continue;
        if (is_culture && (rater ? strcasecmp(answer.rater, rater) == 0 && !(is_label && columns->label)
                                 : !string_equal(answer.rater, RATER_ADJUDICATED))) {
            answer.rater = rater ? NULL : answer.rater;
            has_label |= is_label;
            LIST_PUSH(arena, answers, answer);
        } else if (is_label) {
            LIST_PUSH(arena, &unread, names->items[column - 1]);
        }
    }
    const size_t own =
        columns->label || has_label || !rater ? columns->label : find_own_column(arena, names, rater);
    if (own && !rater)
        return error_usage(error, "--map label names a person's answers; say whose with --as NAME");
    if (own && columns->lang_count > 1)
        return error_set(error,
                         "%s has an item for each language in a row, and one column cannot label them all; "
                         "name a column for each, as in \"label (%s, hi)\"",
                         reading->source->name, rater);
    if (own)
        LIST_PUSH(arena, answers, (AnswerColumn){.column = own, .field = "label"});
    if (rater && !own && !has_label)
        return error_set(
            error,
            "%s has no column of %s's labels (it has: %.500s); name it with --map label=COLUMN, or "
            "leave out --as to import the table with its gold labels",
            reading->source->name, rater, strings_join(arena, names, ", "));
    if (unread.count)
        progress_warn(reading->progress, "%s: not read: %s; %s", reading->source->name,
                      strings_join(arena, &unread, ", "),
                      rater ? "--as reads one rater's columns" : "the native format carries such verdicts");
    return true;
}

/* As in the table's own column, the target culture's name means native. */
static const char *as_label(Arena *arena, const char *cell, const Item *item) {
    const char *label = fact_value(arena, FACT_CULTURE, cell);
    const char *target = json_get_string(item->meta, fact_name(FACT_TARGET));
    return !target || !culture_is_known(label) ? label
           : string_equal(label, target)       ? "native"
                                               : "irrelevant";
}

static Verdict *verdict_of(Arena *arena, ImportRow *row, const char *rater) {
    for (size_t i = 0; i < row->verdicts.count; i++)
        if (string_equal(row->verdicts.items[i].rater, rater))
            return &row->verdicts.items[i];
    LIST_PUSH(
        arena, &row->verdicts,
        (Verdict){.task = "culture", .type = "culture", .rater = rater, .fields = json_new_object(arena)});
    return &row->verdicts.items[row->verdicts.count - 1];
}

bool answers_read(Arena *arena, const AnswerColumns *answers, const StringList *cells,
                  const char *text_column, ImportRow *row, Error *error) {
    for (size_t i = 0; i < answers->count; i++) {
        const AnswerColumn *answer = &answers->items[i];
        const char *cell = cells->items[answer->column - 1], *field = answer->field;
        const bool is_label = string_equal(field, "label");
        if (!fact_value(arena, FACT_CULTURE, cell) ||
            (answer->text_column && !string_equal(answer->text_column, text_column)))
            continue;
        if (is_label && strstr(cell, " | "))
            return error_input(error, "a label's cell has two answers (%s), and one must stay", cell);
        Verdict *verdict = verdict_of(arena, row, answer->rater);
        if (string_equal(field, "note"))
            verdict->note = cell;
        else if (is_label && string_equal(cell, "(skipped)"))
            verdict->status = STATUS_SKIPPED;
        else
            json_set_string(verdict->fields, field,
                            is_label                           ? as_label(arena, cell, &row->item)
                            : string_equal(field, "sentiment") ? fact_value(arena, FACT_CULTURE, cell)
                                                               : cell);
    }
    return true;
}
