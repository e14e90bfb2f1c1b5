/* Items, spans and answers out of other annotation tools' files. */
#include "annotated.h"

#include "assay/base/strings.h"
#include "assay/text/display.h"
#include "formats/generic/columns.h"

#include <inttypes.h>
#include <string.h>

/* --- Items --- */

cJSON *annotated_without(Arena *arena, const cJSON *json, const char *dropped) {
    Item holder = {0};
    row_keep_metadata(arena, json, dropped, &holder);
    return holder.meta;
}

/* Marks in a source or a question are about another field, if there is one. */
static bool is_input(Arena *arena, const char *name) {
    const ColumnField usual = field_of_column(arena, name);
    return !string_equal(name, "text") && usual != FIELD_COUNT && usual != FIELD_OUTPUT;
}

/* Where only an input has spans, another text may be the output, or may say nothing of it. */
static bool check_marked_input(const Reading *reading, Arena *arena, const cJSON *fields, const char *chosen,
                               Error *error) {
    JSON_EACH(member, fields) {
        if (cJSON_IsString(member) && field_of_column(arena, member->string) == FIELD_COUNT)
            return error_set(
                error,
                "%s:%" PRId64 ": both \"%s\", which has the spans, and \"%s\" could be the output; say "
                "which with --map output=%s or --map output=%s",
                reading->source->name, reading->line, chosen, member->string, chosen, member->string);
    }
    reading_note(reading, arena_printf(arena, "\"%s\" has the spans, and is taken as the output", chosen));
    return true;
}

/* The member to take as `field`, or NULL to leave that to the usual names. */
static const char *choose_text(const Reading *reading, Arena *arena, const cJSON *fields,
                               const StringList *marked, ColumnField field) {
    const char *chosen = NULL;
    const cJSON *longest = NULL;
    bool has_usual = false;
    JSON_EACH(member, fields) {
        const ColumnField usual = field_of_column(arena, member->string);
        const bool is_marked = marked && strings_contain(marked, member->string);
        has_usual |= usual == field;
        if (!cJSON_IsString(member))
            continue;
        if (usual == field && is_marked)
            return member->string;
        if (is_marked && (!chosen || is_input(arena, chosen)))
            chosen = member->string;
        if (usual > FIELD_LANG && (!longest || strlen(member->valuestring) > strlen(longest->valuestring)))
            longest = member;
    }
    if (chosen || has_usual)
        return chosen && has_usual && is_input(arena, chosen) ? NULL : chosen;
    if (marked && marked->count)
        return marked->items[0];
    if (json_get_string(fields, "text"))
        return "text";
    if (longest)
        reading_note(reading,
                     arena_printf(arena,
                                  "the longest field, \"%s\", is taken as the %s; --map %s=FIELD chooses",
                                  longest->string, field_name(field), field_name(field)));
    return longest ? longest->string : NULL;
}

bool annotated_read_item(const Reading *reading, Arena *arena, const cJSON *fields, const StringList *marked,
                         CandidateList candidates, Item *item, TextKeys *keys, Error *error) {
    const ColumnField field = candidates.count ? FIELD_QUESTION : FIELD_OUTPUT;
    const char *name = field_name(field), *key = options_get(reading->map, name, NULL)
                                                     ? NULL
                                                     : choose_text(reading, arena, fields, marked, field);
    if (key && marked && strings_contain(marked, key) && is_input(arena, key) &&
        !check_marked_input(reading, arena, fields, key, error))
        return false;
    Options map = {.items = reading->map->items, .count = reading->map->count};
    if (key)
        LIST_PUSH(arena, &map, (Option){name, key});
    /* The tool has its own place for spans, so a field called "labels" is metadata. */
    LIST_PUSH(arena, &map, (Option){field_name(FIELD_SPANS), ""});
    Reading mapped = *reading;
    mapped.map = &map;
    Columns columns;
    if (!columns_check_map(&map, "", error) || !columns_assign(&mapped, arena, fields, &columns, error) ||
        !columns_read_item(NULL, arena, &columns, item, error))
        return false;
    if (keys)
        *keys = (TextKeys){columns.path[FIELD_OUTPUT], columns.path[FIELD_SOURCE]};
    if (candidates.count) {
        item->kind = ITEM_QUESTION;
        item->candidates = candidates;
        item->question = string_or(item->question, "");
    } else if (!item->output) {
        return error_input(error, "the row has no text to judge (--map output=FIELD names it)");
    }
    if (reading->kind && !item_kind_parse(reading->kind, &item->kind, error))
        return false;
    if (item->kind != ITEM_OUTPUT && item->kind != ITEM_QUESTION) {
        item->text = item->output;
        item->output = NULL;
    }
    return true;
}

bool annotated_is_target(const Reading *reading, const Item *item, const char *text) {
    const bool is_target = !text || string_equal(text, item_target(item));
    if (!is_target)
        reading_note(
            reading,
            "the text that was marked is not the output, so its spans are left out; see --map output");
    return is_target;
}

/* --- Offsets --- */

bool mark_read(const cJSON *json, const char *start_key, const char *end_key, Counting usual, Mark *mark,
               Error *error) {
    Range given = {0};
    const bool ok = row_read_range(json, start_key, end_key, &given, error);
    *mark = (Mark){given.start_char, given.end_char, json_get_string(json, "text"), usual};
    return ok;
}

/* Tools differ on the spaces at a quote's ends, and write a line break as a space or as a backslash and n. */
static const char *comparable(Arena *arena, const char *text) {
    text = string_replace(arena, string_replace(arena, text, "\r", ""), "\\n", " ");
    return string_trim(arena, string_replace(arena, text, "\n", " "));
}

/* The usual way is tried first. */
static bool find_counting(Arena *arena, const Mark *mark, const char *text, Counting *counting,
                          Range *range) {
    const char *quote = comparable(arena, mark->quote);
    for (unsigned change = 0; change < COUNTING_END; change++) {
        *counting = (Counting)(mark->usual ^ change);
        if (text_range_of_count(text, *counting, mark->start, mark->end, range) &&
            string_equal(quote, comparable(arena, text_slice(arena, text, *range))))
            return true;
    }
    return false;
}

bool mark_find(Arena *arena, const Mark *mark, const char *text, Range *range) {
    Counting counting;
    return mark->quote && text && find_counting(arena, mark, text, &counting, range);
}

static const char *unit_name(Counting counting) {
    return counting & COUNTING_UTF16 ? "UTF-16 units" : "code points";
}

static bool place_quoted(const Reading *reading, Arena *arena, const Mark *mark, const char *text,
                         Range *range, Error *error) {
    enum { SHOWN_COL = 40 };
    Counting counting;
    if (!find_counting(arena, mark, text, &counting, range))
        return error_input(
            error, "span %d-%d covers \"%s\" but quotes \"%s\"", mark->start, mark->end,
            text_fit(arena, text_slice(arena, text, (Range){mark->start, mark->end}), SHOWN_COL),
            text_fit(arena, mark->quote, SHOWN_COL));
    if (counting != mark->usual)
        reading_note(reading,
                     arena_printf(arena, "a span is moved onto the text that it quotes: it counted %s%s%s",
                                  unit_name(counting), counting & COUNTING_CRLF_AS_ONE ? ", CRLF as one" : "",
                                  counting & COUNTING_BOM ? ", and a byte order mark" : ""));
    return true;
}

bool mark_place(const Reading *reading, Arena *arena, const Mark *mark, const char *text, Range *range,
                Error *error) {
    const char *asked = options_get(reading->options, "offsets", NULL);
    const bool asks_utf16 = string_equal(asked, "utf16");
    if (!string_empty(mark->quote))
        return place_quoted(reading, arena, mark, text, range, error);
    const Counting counting = !asked       ? mark->usual
                              : asks_utf16 ? COUNTING_UTF16
                                           : COUNTING_CHARS,
                   other = (Counting)(counting ^ COUNTING_UTF16);
    const char *remedy = arena_printf(arena, "--option offsets=%s counts %s",
                                      other & COUNTING_UTF16 ? "utf16" : "chars", unit_name(other));
    Range otherwise;
    const bool fits_otherwise = text_range_of_count(text, other, mark->start, mark->end, &otherwise);
    if (!text_range_of_count(text, counting, mark->start, mark->end, range))
        return error_input(error, "span %d-%d does not fit the text (%d characters)%s", mark->start,
                           mark->end, text_length_char(text),
                           fits_otherwise ? arena_printf(arena, " in %s; %s", unit_name(counting), remedy)
                                          : "");
    if (!asked && fits_otherwise && !range_equal(*range, otherwise))
        reading_note(reading,
                     arena_printf(arena, "a span after an emoji or a rare character is counted in %s; %s",
                                  unit_name(counting), remedy));
    return true;
}

/* --- Spans --- */

const char *annotated_label(const char *label) {
    return string_empty(label) || string_equal(label, LABEL_NONE) ? NULL : label;
}

void annotated_append(Arena *arena, Span *span, const char *key, cJSON *value) {
    cJSON *extra = span->extra ? (cJSON *)span->extra : json_new_object(arena),
          *list = cJSON_GetObjectItemCaseSensitive(extra, key);
    cJSON_AddItemToArray(list ? list : cJSON_AddArrayToObject(extra, key), value);
    span->extra = extra;
}

void annotated_relate(Arena *arena, Span *from, Range to, const char *label) {
    cJSON *relation = cJSON_CreateObject();
    json_set(relation, "end", cJSON_CreateNumber(to.end_char));
    if (!string_empty(label))
        json_set(relation, "label", cJSON_CreateString(label));
    json_set(relation, "start", cJSON_CreateNumber(to.start_char));
    annotated_append(arena, from, SPAN_RELATIONS, relation);
}

/* --- Answers --- */

static Verdict *add_answer(Arena *arena, ImportRow *row, const char *rater, const char *type,
                           const char *question) {
    /* A task that has a type's name is of that type. */
    const bool is_taken =
        question && !string_equal(question, type) &&
        strstr(" spans align rank culture claims label probe ", arena_printf(arena, " %s ", question));
    const char *task = is_taken ? arena_printf(arena, "%s-%s", question, type) : question;
    LIST_PUSH(arena, &row->verdicts,
              (Verdict){.task = string_empty(task) ? type : task,
                        .type = type,
                        .rater = rater,
                        .fields = json_new_object(arena)});
    return &row->verdicts.items[row->verdicts.count - 1];
}

Verdict *annotated_add_label(Arena *arena, ImportRow *row, const char *rater, const char *question,
                             const cJSON *choices) {
    StringList labels = json_strings(arena, choices);
    LIST_SORT(&labels, string_compare);
    Verdict *verdict = add_answer(arena, row, rater, "label", question);
    json_set(verdict->fields, "label",
             cJSON_CreateString(labels.count ? strings_join(arena, &labels, ", ") : "none"));
    return verdict;
}

Verdict *annotated_add_ranks(Arena *arena, ImportRow *row, const char *rater, const char *question,
                             const int32_t *places) {
    bool is_second = false;
    for (size_t i = 0; i < row->verdicts.count; i++)
        is_second |= string_equal(row->verdicts.items[i].rater, rater) &&
                     string_equal(row->verdicts.items[i].task, "rank");
    Verdict *verdict = add_answer(arena, row, rater, "rank", is_second ? question : NULL);
    cJSON *ranks = cJSON_AddArrayToObject(verdict->fields, "ranks");
    for (size_t i = 0; i < row->item.candidates.count; i++) {
        int rank = 1;
        for (size_t j = 0; j < row->item.candidates.count; j++)
            rank += places[j] && (!places[i] || places[j] < places[i]);
        cJSON_AddItemToArray(ranks, cJSON_CreateNumber(rank));
    }
    return verdict;
}

Verdict *annotated_add_skip(Arena *arena, ImportRow *row, const char *rater) {
    Verdict *verdict = add_answer(arena, row, rater, row->item.candidates.count ? "rank" : "spans", NULL);
    verdict->status = STATUS_SKIPPED;
    verdict->fields = NULL;
    return verdict;
}
