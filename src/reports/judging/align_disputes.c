/* Gathers and lists the disputes of the `align` report. */
#include "align_disputes.h"

#include "assay/base/strings.h"
#include "assay/core/verdict_fields.h"

#include <string.h>

void disputes_add(ReportRun *run, TypeDisputes *disputes, int64_t row, const Verdict *grade,
                  const char *reference_type) {
    Arena *arena = run->arena;
    TypeDispute dispute = {.row = row,
                           .grader = arena_string(arena, grade->rater),
                           .type = arena_string(arena, verdict_text(grade, VERDICT_TYPE)),
                           .reference_type = arena_string(arena, reference_type)};
    part_to_range(grade->part, &dispute.word);
    const Uid word = uid_add_string(uid_add_integer((Uid){0}, row), grade->part),
              key = uid_add_string(uid_add_string(word, dispute.grader), dispute.type);
    map_put(arena, &disputes->words, &word, sizeof word);
    const size_t number = map_number(arena, &disputes->numbers, &key, sizeof key);
    if (number == disputes->list.count)
        LIST_PUSH(arena, &disputes->list, dispute);
    if (grade->note)
        disputes->list.items[number].note = arena_string(arena, grade->note);
}

static int compare_disputes(const void *a, const void *b) {
    const TypeDispute *first = a, *second = b;
    if (first->row != second->row)
        return first->row < second->row ? -1 : 1;
    if (first->word.start_char != second->word.start_char)
        return first->word.start_char < second->word.start_char ? -1 : 1;
    const int order = strcmp(first->grader, second->grader);
    return order ? order : strcmp(first->type, second->type);
}

bool disputes_tabulate(ReportRun *run, TypeDisputes *disputes, Arena *arena, Table *table, Error *error) {
    static const char *const columns[][2] = {
        {"set", NULL},       {"id", "Item"},   {"part", "At"},  {"word", "Word"}, {"reference", "Reference"},
        {"rater", "Grader"}, {"type", "Type"}, {"note", "Note"}};
    for (size_t i = 0; i < COUNT_OF(columns); i++)
        table_add_column(arena, table,
                         (Column){.key = columns[i][0], .heading = columns[i][1], .kind = COLUMN_TEXT});
    LIST_SORT(&disputes->list, compare_disputes);
    for (size_t i = 0; i < disputes->list.count; i++, arena_clear(run->scratch)) {
        const TypeDispute *dispute = &disputes->list.items[i];
        Item item;
        if (!store_get_item(run->store, run->scratch, dispute->row, ITEM_BRIEF, &item, error))
            return false;
        const char *const texts[COUNT_OF(columns)] = {
            item.set,
            item.id,
            part_of_range(run->scratch, dispute->word),
            text_slice(run->scratch, item_target(&item), dispute->word),
            dispute->reference_type,
            dispute->grader,
            dispute->type,
            dispute->note};
        TableRow *row = table_add_row(arena, table);
        for (size_t j = 0; j < COUNT_OF(texts); j++)
            row->cells[j].text = arena_string(arena, texts[j]);
        LIST_PUSH(arena, &row->items, dispute->row);
    }
    if (disputes->list.count == 0)
        report_note(run, "No grader disputes a type of %s's.", run->ref);
    return true;
}
