/* Gathers items into rows, and rows into pages. A row's cells are kept by their columns' names until the end,
 * when it is known which columns there are. */
#include "sheet_export.h"

#include "assay/base/map.h"
#include "assay/base/strings.h"
#include "assay/core/item_json.h"
#include "assay/formats/io/sheet.h"
#include "assay/tasks/tasks.h"
#include "assay/tasks/votes.h"
#include "sheet_additions.h"

#include <string.h>

/* The number of a line that had no row. */
#define AFTER_ALL_ROWS INT64_MAX

typedef struct {
    int64_t number, place;
    cJSON *own, *answers, *origin; /* in `own`, a number is a raw node */
    CorrectionList corrections; /* applied last, since the cells as they were tell which items share a row */
} Line;

/* The columns of one rater for one task and language. */
typedef struct {
    const char *rater, *title;
    size_t column; /* of the language */
    bool has_sentiment;
    bool is_to_fill; /* it gets columns that are still empty */
} Group;

typedef struct {
    const cJSON *record; /* its body; NULL for the plain table */
    StringList columns;
    LIST(Line) lines;
    Map line_of;
    LIST(Group) groups;
    Map used; /* the titles of the groups, and the names of the answers' columns */
} Draft;

struct SheetExport {
    Store *store;
    Arena *arena;
    SheetExportRequest request;
    Writing *writing;
    LIST(Draft) drafts;
    Map draft_of;
    SheetKin kin;
};

static const char *const plain_texts[] = {"question", "source", "output", "text", "english", "prompt"};

SheetExport *sheet_export_open(Store *store, Arena *arena, SheetExportRequest request, Writing *writing) {
    SheetExport *sheets = ARENA_NEW(arena, SheetExport, 1);
    *sheets = (SheetExport){.store = store, .arena = arena, .request = request, .writing = writing};
    sheets->kin = (SheetKin){.store = store, .arena = arena};
    return sheets;
}

static void set_text(cJSON *object, const char *key, const char *text) {
    if (key && !string_empty(text))
        json_set(object, key, cJSON_CreateString(text));
}

static Draft *find_draft(SheetExport *sheets, const char *table, Error *error) {
    const int64_t *known = map_find_string(&sheets->draft_of, table);
    if (known)
        return &sheets->drafts.items[*known];
    Record record = {0};
    const Pseudonyms *pseudonyms = sheets->request.pseudonyms;
    if (*table &&
        !(pseudonyms ? pseudonyms_get_sheet(pseudonyms, sheets->store, sheets->arena, table, &record, error)
                     : store_get_record(sheets->store, sheets->arena, RECORD_SHEET, table, &record, error)))
        return NULL;
    if (*table && !record.body)
        return find_draft(sheets, "", error);
    *map_put_string(sheets->arena, &sheets->draft_of, table) = (int64_t)sheets->drafts.count;
    LIST_PUSH(sheets->arena, &sheets->drafts,
              (Draft){record.body, .columns = json_strings(sheets->arena, json_get(record.body, "columns"))});
    return &sheets->drafts.items[sheets->drafts.count - 1];
}

static Line *add_line(Arena *arena, Draft *draft, int64_t number) {
    LIST_PUSH(arena, &draft->lines,
              (Line){.number = number,
                     .place = (int64_t)draft->lines.count,
                     .own = json_new_object(arena),
                     .answers = json_new_object(arena),
                     .origin = json_new_object(arena)});
    return &draft->lines.items[draft->lines.count - 1];
}

/* --- A user's own rows --- */

static cJSON *own_cells(Arena *arena, const Draft *draft, const Item *item, const cJSON *sheet) {
    cJSON *cells = json_new_object(arena);
    const StringList numbers = json_strings(arena, json_get(sheet, "numbers"));
    for (size_t i = 0; i < draft->columns.count; i++) {
        const char *name = draft->columns.items[i];
        const char *text = string_equal(name, json_get_string(sheet, "column")) ? item->text
                           : string_equal(name, json_get_string(sheet, "english"))
                               ? item->english
                               : json_get_string(json_get(sheet, "cells"), name);
        if (!text && !pages_is_reserved(name))
            text = json_get_string(item->meta, name);
        if (text)
            json_set(cells, name,
                     strings_contain(&numbers, name) ? cJSON_CreateRaw(text) : cJSON_CreateString(text));
    }
    return cells;
}

/* After a changed file was imported again, two different rows may have one number. */
static bool fits_line(const Line *line, const cJSON *cells, const char *column) {
    JSON_EACH(cell, cells) {
        const cJSON *there = json_get(line->own, cell->string);
        if (there && !string_equal(there->valuestring, cell->valuestring))
            return false;
    }
    return !json_get(json_get(line->origin, "items"), column);
}

/* Such as what --meta gave: the metadata that neither the cells nor the record would bring back. */
static void add_further_meta(const Item *item, const cJSON *cells, cJSON *entry) {
    cJSON *further = NULL;
    JSON_EACH(member, item->meta) {
        const char *key = member->string;
        const bool is_kept = string_equal(key, "problem") || string_equal(key, "repeats_row") ||
                             string_equal(key, "culture") ||
                             (!pages_is_reserved(key) && !json_get(cells, key));
        if (is_kept) {
            further = further ? further : cJSON_AddObjectToObject(entry, "meta");
            json_set_copy(further, key, member);
        }
    }
}

/* `number` is 0 for a line that had no row. */
static void name_table(cJSON *origin, const Draft *draft, const cJSON *sheet, int32_t number) {
    set_text(origin, "table", json_get_string(sheet, "table"));
    set_text(origin, "file", json_get_string(draft->record, "file"));
    if (number)
        json_set(origin, "row", cJSON_CreateNumber(number));
    if (json_get(draft->record, "given"))
        json_set_copy(origin, "given", json_get(draft->record, "given"));
}

static Line *place_own(SheetExport *sheets, Draft *draft, const Item *item, const cJSON *sheet) {
    const char *column = json_get_string(sheet, "column");
    const cJSON *cells = own_cells(sheets->writing->arena, draft, item, sheet);
    int32_t number = 0;
    (void)json_integer(json_get(sheet, "row"), 1, INT32_MAX, &number);
    int64_t *known = map_put(sheets->arena, &draft->line_of, &number, sizeof number);
    if (!*known || !fits_line(&draft->lines.items[*known - 1], cells, column)) {
        cJSON *origin = add_line(sheets->arena, draft, number)->origin;
        *known = (int64_t)draft->lines.count;
        name_table(origin, draft, sheet, number);
        cJSON_AddObjectToObject(origin, "items");
    }
    Line *line = &draft->lines.items[*known - 1];
    JSON_EACH(cell, cells) {
        json_set_copy(line->own, cell->string, cell);
    }
    cJSON *entry = cJSON_AddObjectToObject(cJSON_GetObjectItem(line->origin, "items"), column);
    set_text(entry, "id", item->id);
    set_text(entry, "set", item->set);
    add_further_meta(item, cells, entry);
    return line;
}

/* --- The plain table --- */

static void set_plain(SheetExport *sheets, Draft *draft, Line *line, const char *name, const cJSON *value) {
    if (!value || cJSON_IsNull(value))
        return;
    Arena *scratch = sheets->writing->arena;
    const char *text = string_or(json_scalar(scratch, value), json_text(scratch, value));
    strings_add_unique(sheets->arena, &draft->columns, name);
    json_set(line->own, name, cJSON_IsNumber(value) ? cJSON_CreateRaw(text) : cJSON_CreateString(text));
}

static cJSON *item_as_json(Arena *arena, const Item *item, Error *error) {
    Buffer text = {0};
    buffer_add_byte(&text, '{');
    item_write_members(&text, item);
    buffer_add_byte(&text, '}');
    cJSON *json = json_parse(arena, text.data, text.size, NULL, error);
    buffer_free(&text);
    return json;
}

/* Its origin is the whole item, so that on import the sheet's own label does not become its gold. Once the
 * corrections give it a label, it is a row like the others. */
static Line *place_addition(SheetExport *sheets, Draft *draft, const Item *item, const VerdictList *verdicts,
                            const cJSON *sheet, const Correction *correction, Error *error) {
    const cJSON *json = item_as_json(sheets->writing->arena, item, error);
    if (!json)
        return NULL;
    Line *line = add_line(sheets->arena, draft, AFTER_ALL_ROWS);
    line->own = sheet_addition_cells(sheets->arena, item, verdicts, sheet);
    if (correction && correction->values[CORRECTED_LABEL]) {
        name_table(line->origin, draft, sheet, 0);
        cJSON *items = cJSON_AddObjectToObject(line->origin, "items");
        set_text(cJSON_AddObjectToObject(items, json_get_string(sheet, "column")), "set", item->set);
    } else {
        json_set_copy(line->origin, "item", json);
    }
    return line;
}

static Line *place_plain(SheetExport *sheets, Draft *draft, const Item *item, Error *error) {
    static const char *const shown[] = {"id", "set", "kind", "lang", "references", "candidates"};
    enum { LEADING = 4 };
    Arena *scratch = sheets->writing->arena;
    cJSON *json = item_as_json(scratch, item, error);
    if (!json)
        return NULL;
    Line *line = add_line(sheets->arena, draft, 0);
    for (size_t i = 0; i < LEADING; i++)
        set_plain(sheets, draft, line, shown[i], json_get(json, shown[i]));
    for (size_t i = 0; i < COUNT_OF(plain_texts); i++) {
        if (string_empty(json_get_string(json, plain_texts[i])))
            continue;
        set_plain(sheets, draft, line, plain_texts[i], json_get(json, plain_texts[i]));
        json_set(json, plain_texts[i], cJSON_CreateTrue());
    }
    for (size_t i = LEADING; i < COUNT_OF(shown); i++)
        set_plain(sheets, draft, line, shown[i], json_get(json, shown[i]));
    JSON_EACH(member, item->meta) {
        if (!string_equal(member->string, META_SHEET))
            set_plain(sheets, draft, line, arena_printf(scratch, "meta.%s", member->string), member);
    }
    json_set_copy(line->origin, "item", json);
    return line;
}

/* --- Answers --- */

static const struct {
    const char *name;
    bool is_always_there;
} answer_fields[] = {{"label", true},    {"sentiment", false}, {"correction", true},
                     {"english", false}, {"type", false},      {"note", true}};

static const char *join_group(SheetExport *sheets, Draft *draft, const Item *item, const char *rater,
                              const char *task) {
    Arena *scratch = sheets->writing->arena;
    const char *column = draft->record ? json_get_string(json_get(item->meta, META_SHEET), "column") : NULL;
    const char *title = string_equal(task, "culture") ? rater : arena_printf(scratch, "%s, %s", rater, task);
    if (column && pages_is_language(scratch, column))
        title = arena_printf(scratch, "%s, %s", title, column);
    if (!(*map_put_string(sheets->arena, &draft->used, title))++) {
        Group group = {.rater = arena_string(sheets->arena, rater),
                       .title = arena_string(sheets->arena, title),
                       .has_sentiment = item->kind == ITEM_CONTEXT,
                       .is_to_fill = string_equal(task, "culture") && !sheets->request.corrections &&
                                     !string_equal(rater, RATER_LIKELIEST) &&
                                     !string_equal(rater, RATER_ADJUDICATED)};
        while (column && group.column < draft->columns.count &&
               !string_equal(draft->columns.items[group.column], column))
            group.column++;
        LIST_PUSH(sheets->arena, &draft->groups, group);
    }
    return title;
}

static const char *answer_text(Arena *arena, const Verdict *verdict, const char *field) {
    if (string_equal(field, "note"))
        return verdict->note;
    if (verdict->status != STATUS_ANSWERED)
        return verdict->status == STATUS_SKIPPED && string_equal(field, "label") ? "(skipped)" : NULL;
    const char *text = json_scalar(arena, json_get(verdict->fields, field));
    return text || !string_equal(field, "label") ? text : task_describe(arena, verdict);
}

static void add_answer(SheetExport *sheets, Draft *draft, Line *line, const Item *item,
                       const Verdict *verdict) {
    Arena *scratch = sheets->writing->arena;
    const char *title = join_group(sheets, draft, item, verdict->rater, verdict->task);
    for (size_t i = 0; i < COUNT_OF(answer_fields); i++) {
        const char *text = answer_text(scratch, verdict, answer_fields[i].name);
        if (string_empty(text))
            continue;
        const char *name = arena_printf(scratch, "%s (%s)", answer_fields[i].name, title);
        const char *rival = json_get_string(line->answers, name);
        if (rival && !string_equal(rival, text)) {
            text = arena_printf(scratch, "%s | %s", rival, text);
            writing_note(sheets->writing, item,
                         "a rater has answers that differ, and the cell has each, with | between");
        }
        set_text(line->answers, name, text);
        map_put_string(sheets->arena, &draft->used, name);
    }
    if (verdict->spans.count)
        writing_note(sheets->writing, item, "spans are only summed up; the native format holds them");
}

bool sheet_export_add(SheetExport *sheets, const Item *item, const VerdictList *verdicts,
                      const Correction *correction, Error *error) {
    /* An addition goes into the sheet of an item like it. */
    Item kin = *item;
    int64_t kin_row = 0;
    if (!sheet_kin_find(&sheets->kin, item, verdicts, &kin_row, error) ||
        (kin_row && !store_get_item(sheets->store, sheets->writing->arena, kin_row, ITEM_BRIEF, &kin, error)))
        return false;
    if (kin_row && sheets->request.pseudonyms)
        pseudonyms_apply_to_item(sheets->request.pseudonyms, sheets->writing->arena, &kin);
    const cJSON *sheet = json_get(kin.meta, META_SHEET);
    const bool has_sheet = !sheets->request.is_plain && item->text && json_get_string(sheet, "column");
    Draft *draft = find_draft(sheets, has_sheet ? string_or(json_get_string(sheet, "table"), "") : "", error);
    if (!draft)
        return false;
    const Item corrected =
        correction && !draft->record
            ? corrections_apply_to_item(sheets->request.corrections, sheets->writing->arena, correction, item)
            : *item;
    Line *line = !draft->record ? place_plain(sheets, draft, &corrected, error)
                 : kin_row      ? place_addition(sheets, draft, item, verdicts, sheet, correction, error)
                                : place_own(sheets, draft, item, sheet);
    if (!line)
        return false;
    if (correction && draft->record) {
        Correction placed = *correction;
        placed.text_column = arena_string(sheets->arena, json_get_string(sheet, "column"));
        placed.english_column = arena_string(sheets->arena, json_get_string(sheet, "english"));
        LIST_PUSH(sheets->arena, &line->corrections, placed);
    }
    const StringList *raters = &sheets->request.raters;
    for (size_t i = 0; (item->kind == ITEM_ENTITY || item->kind == ITEM_CONTEXT) && i < raters->count; i++)
        join_group(sheets, draft, item, raters->items[i], "culture");
    for (size_t i = 0; i < verdicts->count; i++) {
        const Verdict *verdict = &verdicts->items[i];
        if (!verdict_is_head(verdict) || verdict->standing == STANDING_CLEARED || verdict->repeat)
            continue;
        const Verdict *final = verdicts_find_final(verdicts, verdict->task, verdict->rater);
        if (final && uid_is_set(final->of) && !uid_is_set(verdict->of))
            continue;
        if (verdict->part)
            writing_note(sheets->writing, item, "verdicts on single words and claims are not written");
        else
            add_answer(sheets, draft, line, item, verdict);
    }
    return true;
}

/* --- Pages --- */

static int compare_lines(const void *a, const void *b) {
    const Line *first = a, *second = b;
    if (first->number != second->number)
        return first->number < second->number ? -1 : 1;
    return first->place < second->place ? -1 : 1;
}

static int compare_groups(const void *a, const void *b) {
    const Group *first = a, *second = b;
    const int order = strcmp(first->rater, second->rater);
    if (order || first->column == second->column)
        return order ? order : strcmp(first->title, second->title);
    return first->column < second->column ? -1 : 1;
}

static bool has_answers(Arena *arena, const Draft *draft, const Group *group) {
    for (size_t i = 0; i < COUNT_OF(answer_fields); i++)
        if (map_find_string(&draft->used,
                            arena_printf(arena, "%s (%s)", answer_fields[i].name, group->title)))
            return true;
    return false;
}

static StringList answer_columns(Arena *arena, Draft *draft) {
    StringList names = {0};
    LIST_SORT(&draft->groups, compare_groups);
    for (size_t i = 0; i < draft->groups.count; i++) {
        const Group *group = &draft->groups.items[i];
        for (size_t j = 0; j < COUNT_OF(answer_fields); j++) {
            const char *name = arena_printf(arena, "%s (%s)", answer_fields[j].name, group->title);
            const bool is_asked = answer_fields[j].is_always_there ||
                                  (group->has_sentiment && string_equal(answer_fields[j].name, "sentiment"));
            /* An import knows a rater's columns by that of the label. */
            if (map_find_string(&draft->used, name) || (is_asked && group->is_to_fill) ||
                (j == 0 && has_answers(arena, draft, group)))
                LIST_PUSH(arena, &names, name);
        }
    }
    return names;
}

static void add_header(Arena *arena, Draft *draft, const StringList *answers, int64_t number) {
    Line *header = add_line(arena, draft, number);
    header->place = -1;
    for (size_t i = 0; i < draft->columns.count; i++)
        if (!sheet_is_unnamed(draft->columns.items[i], i))
            set_text(header->own, draft->columns.items[i], draft->columns.items[i]);
    for (size_t i = 0; i < answers->count; i++)
        set_text(header->answers, answers->items[i], answers->items[i]);
}

static void add_loose_lines(const SheetExport *sheets, Draft *draft, int64_t header) {
    JSON_EACH(row, json_get(draft->record, "loose")) {
        int64_t number = 0;
        if (!row->string || !string_to_integer(row->string, &number) || number < 1 || number > INT32_MAX ||
            (number > header && !sheets->request.is_whole))
            continue;
        const StringList cells = json_strings(sheets->arena, row);
        const Line *line = add_line(sheets->arena, draft, number);
        for (size_t i = 0; i < MIN(cells.count, draft->columns.count); i++)
            set_text(line->own, draft->columns.items[i], cells.items[i]);
    }
}

static PageCell *line_cells(Arena *arena, const Draft *draft, const Line *line, const StringList *answers) {
    const size_t own = draft->columns.count;
    PageCell *cells = ARENA_NEW(arena, PageCell, own + answers->count + 1);
    for (size_t i = 0; i < own; i++) {
        const cJSON *cell = json_get(line->own, draft->columns.items[i]);
        cells[i] = (PageCell){cell ? cell->valuestring : NULL, cJSON_IsRaw(cell)};
    }
    for (size_t i = 0; i < answers->count; i++)
        cells[own + i].text = json_get_string(line->answers, answers->items[i]);
    if (json_first(line->origin) || line->place < 0)
        cells[own + answers->count].text = line->place < 0 ? COLUMN_ORIGIN : json_text(arena, line->origin);
    return cells;
}

static Page make_page(const SheetExport *sheets, Draft *draft) {
    Arena *arena = sheets->arena;
    for (const Line *line = draft->lines.items; line < draft->lines.items + draft->lines.count; line++)
        if (line->corrections.count)
            corrections_apply_to_row(sheets->request.corrections, &line->corrections, &draft->columns,
                                     line->own, line->origin);
    const StringList answers = answer_columns(arena, draft);
    int32_t header = 0;
    (void)json_integer(json_get(draft->record, "header"), 1, INT32_MAX, &header);
    add_header(arena, draft, &answers, header);
    add_loose_lines(sheets, draft, header);
    LIST_SORT(&draft->lines, compare_lines);
    Page page = {.file = string_or(json_get_string(draft->record, "file"), "items"),
                 .width = draft->columns.count + answers.count + 1};
    int64_t last = 0;
    for (size_t i = 0; i < draft->lines.count; i++) {
        const Line *line = &draft->lines.items[i];
        const bool keeps_row =
            sheets->request.is_whole ? line->number != AFTER_ALL_ROWS : line->number <= header;
        last = MAX(last + 1, keeps_row ? line->number : 0);
        page.header_line = line->place < 0 ? last : page.header_line;
        LIST_PUSH(arena, &page.rows, (PageRow){last, line_cells(arena, draft, line, &answers)});
    }
    return page;
}

PageList sheet_export_pages(SheetExport *sheets) {
    PageList pages = {0};
    for (size_t i = 0; sheets->request.corrections && i < sheets->drafts.count; i++) {
        const Draft *draft = &sheets->drafts.items[i];
        for (size_t j = 0; j < draft->lines.count; j++)
            corrections_note_spellings(sheets->request.corrections, &draft->columns,
                                       draft->lines.items[j].own);
    }
    for (size_t i = 0; i < sheets->drafts.count; i++)
        LIST_PUSH(sheets->arena, &pages, make_page(sheets, &sheets->drafts.items[i]));
    return pages;
}
