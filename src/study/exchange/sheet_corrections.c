/* Finds what a rater's answers would change in a sheet, changes it, and says what was left as it was. */
#include "sheet_corrections.h"

#include "assay/base/strings.h"
#include "assay/core/verdict_fields.h"
#include "assay/formats/io/pages.h"
#include "assay/tasks/masks.h"
#include "assay/tasks/tasks.h"

#include <ctype.h>
#include <strings.h>

enum { MOST_NAMED_PLACES = 20, MOST_SPELLINGS = 200 };

static const struct {
    VerdictText field;
    const char *noun;
} fields[CORRECTED_COUNT] = {{VERDICT_CORRECTION, "text"},
                             {VERDICT_ENGLISH, "translation"},
                             {VERDICT_TYPE, "type"},
                             {VERDICT_LABEL, "label"},
                             {VERDICT_SENTIMENT, "sentiment"}};

/* --- Finding --- */

static bool is_live_answer(const Verdict *verdict) {
    return string_equal(verdict->task, task_culture.name) && !verdict->repeat &&
           (verdict->standing == STANDING_CURRENT || verdict->standing == STANDING_CONFLICT);
}

/* A skip can come with a correction, and has no label. */
static bool list_changes(const Verdict *verdict, const char *const *current, bool is_qa,
                         const char **values) {
    bool has_any = false;
    for (size_t i = 0; i < CORRECTED_COUNT; i++) {
        const char *value = verdict_text(verdict, fields[i].field);
        const bool counts =
            (i < CORRECTED_LABEL || verdict->status == STATUS_ANSWERED) && !(is_qa && i == CORRECTED_LABEL);
        values[i] = counts && !string_empty(value) && !string_equal(value, current[i]) ? value : NULL;
        has_any |= values[i] != NULL;
    }
    return has_any;
}

static Correction locate(Arena *arena, const Item *item) {
    const cJSON *sheet = json_get(item->meta, META_SHEET);
    const char *file = json_get_string(item->meta, "file"), *row = json_scalar(arena, json_get(sheet, "row"));
    return (Correction){.place = file && row ? arena_printf(arena, "%s:%s", file, row)
                                             : arena_string(arena, item->id),
                        .text_column = arena_string(arena, json_get_string(sheet, "column")),
                        .english_column = arena_string(arena, json_get_string(sheet, "english")),
                        .lang = arena_string(arena, item->lang),
                        .target = arena_string(arena, json_get_string(item->meta, "target_culture")),
                        .is_context = item->kind == ITEM_CONTEXT};
}

Correction corrections_find(Corrections *corrections, const Item *item, const VerdictList *verdicts) {
    Arena *arena = corrections->arena;
    Correction correction = locate(arena, item);
    const Verdict *gold = verdicts_find(verdicts, task_culture.name, RATER_GOLD), *chosen = NULL;
    const char *const current[CORRECTED_COUNT] = {
        item->text, item->english, json_get_string(item->meta, "type"), verdict_text(gold, VERDICT_LABEL),
        string_or(verdict_text(gold, VERDICT_SENTIMENT), json_get_string(item->meta, "sentiment"))};
    const bool is_qa = string_equal(json_get_string(item->meta, "context"), "qa");
    const char *values[CORRECTED_COUNT];
    bool is_questioned = false;
    for (const Verdict *verdict = verdicts->items; verdict < verdicts->items + verdicts->count; verdict++) {
        if (!is_live_answer(verdict))
            continue;
        const bool is_own = string_equal(verdict->rater, corrections->rater);
        is_questioned |=
            (is_own || verdict_is_personal(verdict)) && list_changes(verdict, current, is_qa, values);
        if (is_own && verdict->standing == STANDING_CURRENT &&
            (verdict->status == STATUS_ANSWERED ||
             (verdict->status == STATUS_SKIPPED && verdict_has_corrections(verdict))))
            chosen = verdict;
    }
    correction.is_labelled = chosen && chosen->status == STATUS_ANSWERED;
    if (!chosen && is_questioned)
        LIST_PUSH(arena, &corrections->disputed, correction.place);
    if (!chosen || !list_changes(chosen, current, is_qa, values))
        return correction;
    for (size_t i = 0; i < CORRECTED_COUNT; i++)
        correction.values[i] = arena_string(arena, values[i]);
    correction.repairs_mask = correction.is_context && values[CORRECTED_TEXT] &&
                              culture_mask_fault(arena, item->text) &&
                              !culture_mask_fault(arena, values[CORRECTED_TEXT]);
    return correction;
}

/* --- Applying --- */

static void count_applied(Corrections *corrections, const Correction *correction, size_t field) {
    corrections->applied[field]++;
    corrections->masks += field == CORRECTED_TEXT && correction->repairs_mask;
}

/* The column that an import reads the field from, or else the name to give a new one. */
static const char *column_of(Arena *arena, const StringList *columns, const Correction *correction,
                             size_t field) {
    static const struct {
        const char *field, *heading;
    } usual[] = {[CORRECTED_ENGLISH] = {"english", "Translation"},
                 [CORRECTED_TYPE] = {"type", "Entity Type"},
                 [CORRECTED_LABEL] = {"culture", "Culture"},
                 [CORRECTED_SENTIMENT] = {"sentiment", "Sentiment"},
                 [CORRECTED_COUNT] = {"context", "Context Kind"}};
    if (field == CORRECTED_TEXT || (field == CORRECTED_ENGLISH && correction->english_column))
        return field == CORRECTED_TEXT ? correction->text_column : correction->english_column;
    const size_t row = field == CORRECTED_LABEL && correction->is_context ? CORRECTED_COUNT : field;
    return string_or(pages_find_column(arena, columns, usual[row].field), usual[row].heading);
}

void corrections_note_spellings(Corrections *corrections, const StringList *columns, const cJSON *cells) {
    Arena scratch = {0};
    for (size_t field = CORRECTED_TYPE; field <= CORRECTED_COUNT; field++) {
        const char *text = json_get_string(cells, column_of(&scratch, columns, &(Correction){0}, field));
        if (text && corrections->spellings.count < MOST_SPELLINGS)
            strings_add_unique(corrections->arena, &corrections->spellings, text);
    }
    arena_free(&scratch);
}

/* As the sheets spell it, or else with a capital if the cell had one. An import ignores the case. */
static const char *respell(const Corrections *corrections, const char *value, const char *old) {
    const bool had_capital = old && isupper((unsigned char)*old);
    const char *capitalised =
        arena_printf(corrections->arena, "%c%s", toupper((unsigned char)*value), value + 1);
    for (size_t i = 0; i < corrections->spellings.count; i++) {
        const char *known = corrections->spellings.items[i];
        if (strcasecmp(known, value) == 0 && (!old || had_capital == (isupper((unsigned char)*known) != 0)))
            return known;
    }
    return had_capital ? capitalised : value;
}

/* A row with a column for each language has one cell for the rest. A translation or a type is right for all
 * unless corrections differ, but a label is one culture's view, and must not speak for another's. */
static bool suits_row(Arena *arena, const StringList *columns, const CorrectionList *row, const char *column,
                      const Correction *own, size_t field) {
    const char *value = own->values[field];
    for (const Correction *other = row->items; other < row->items + row->count; other++) {
        const bool may_follow =
            !other->is_labelled && (!other->target || string_equal(other->target, own->target));
        if (field >= CORRECTED_LABEL && !may_follow && !string_equal(other->values[field], value))
            return false;
        for (size_t i = 0; i < CORRECTED_COUNT; i++)
            if (other->values[i] && !string_equal(other->values[i], value) &&
                string_equal(column_of(arena, columns, other, i), column))
                return false;
    }
    return true;
}

/* The culture's cell may have been all that told the row's target culture and language. */
static void keep_audience(const Correction *correction, cJSON *origin) {
    cJSON *given = cJSON_GetObjectItemCaseSensitive(origin, "given");
    given = given ? given : cJSON_AddObjectToObject(origin, "given");
    json_set_string(given, "target_culture", correction->target);
    json_set_string(given, "lang", correction->lang);
}

/* A changed item is another item, with an id and problems of its own. */
static void forget_identities(cJSON *origin) {
    const cJSON *items = cJSON_GetObjectItemCaseSensitive(origin, "items");
    for (cJSON *item = items ? items->child : NULL; item; item = item->next) {
        cJSON *meta = cJSON_GetObjectItemCaseSensitive(item, "meta");
        cJSON_DeleteItemFromObjectCaseSensitive(item, "id");
        cJSON_DeleteItemFromObjectCaseSensitive(meta, "problem");
        cJSON_DeleteItemFromObjectCaseSensitive(meta, "repeats_row");
    }
}

void corrections_apply_to_row(Corrections *corrections, const CorrectionList *row, StringList *columns,
                              cJSON *cells, cJSON *origin) {
    Arena *arena = corrections->arena;
    for (const Correction *correction = row->items; correction < row->items + row->count; correction++)
        for (size_t field = 0; field < CORRECTED_COUNT; field++) {
            const char *value = correction->values[field];
            const char *column = value ? column_of(arena, columns, correction, field) : NULL;
            if (!column)
                continue;
            if (!suits_row(arena, columns, row, column, correction, field)) {
                strings_add_unique(arena, &corrections->shared, correction->place);
                continue;
            }
            if (field == CORRECTED_LABEL && !correction->is_context && row->count == 1) {
                keep_audience(correction, origin);
                value = string_equal(value, "native") ? string_or(correction->target, value) : value;
            }
            if (field >= CORRECTED_TYPE)
                value = respell(corrections, value, json_get_string(cells, column));
            strings_add_unique(arena, columns, column);
            json_set_string(cells, column, value);
            forget_identities(origin);
            count_applied(corrections, correction, field);
        }
}

Item corrections_apply_to_item(Corrections *corrections, Arena *arena, const Correction *correction,
                               const Item *item) {
    const char *const *values = correction->values;
    Item corrected = *item;
    corrected.text = string_or(values[CORRECTED_TEXT], item->text);
    corrected.english = string_or(values[CORRECTED_ENGLISH], item->english);
    if (values[CORRECTED_TYPE]) {
        cJSON *meta = item->meta ? json_copy(arena, item->meta) : json_new_object(arena);
        json_set_string(meta, "type", values[CORRECTED_TYPE]);
        corrected.meta = meta;
    }
    for (size_t field = 0; field < CORRECTED_LABEL; field++)
        if (values[field])
            count_applied(corrections, correction, field);
    if (values[CORRECTED_LABEL] || values[CORRECTED_SENTIMENT])
        LIST_PUSH(corrections->arena, &corrections->unplaced, correction->place);
    return corrected;
}

/* --- Saying so --- */

static void report_left(Arena *arena, const StringList *places, const char *why, const Progress *progress) {
    const StringList named = {.items = places->items, .count = MIN(places->count, (size_t)MOST_NAMED_PLACES)};
    if (places->count)
        progress_warn(progress, "left %s %s: %s%s", string_counted(arena, (int64_t)places->count, "item"),
                      why, strings_join(arena, &named, ", "),
                      named.count < places->count ? ", and more" : "");
}

void corrections_report(const Corrections *corrections, const Progress *progress) {
    Arena *arena = corrections->arena;
    StringList counts = {0};
    for (size_t field = 0; field < CORRECTED_COUNT; field++) {
        const char *masks =
            field == CORRECTED_TEXT && corrections->masks
                ? arena_printf(arena, " (%s)", string_counted(arena, corrections->masks, "repaired mask"))
                : "";
        if (corrections->applied[field])
            LIST_PUSH(arena, &counts,
                      arena_printf(arena, "%s%s",
                                   string_counted(arena, corrections->applied[field], fields[field].noun),
                                   masks));
    }
    progress_tell(progress, arena_printf(arena, "corrected from %s: %s", corrections->rater,
                                         counts.count ? strings_join(arena, &counts, ", ") : "nothing"));
    report_left(arena, &corrections->disputed,
                arena_printf(arena, "that someone disputes and %s has not settled", corrections->rater),
                progress);
    report_left(arena, &corrections->shared,
                "where the row's languages share the cell and differ (export each with --where lang:TAG)",
                progress);
    report_left(arena, &corrections->unplaced, "with its old label, for which a plain table has no column",
                progress);
}
