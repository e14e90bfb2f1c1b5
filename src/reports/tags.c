/* The `tags` report: how many items and spans have each tag. They are counts, and estimate nothing. */
#include "assay/store/tags.h"

#include "assay/base/strings.h"
#include "assay/text/normalize.h"
#include "ledger.h"

#include <string.h>

/* One tag within all the items, or within one group. */
typedef struct {
    const char *tag;
    size_t slot; /* 0 for all the items, and else one more than the group's number */
    int64_t span_count;
    IntList rows;
    /* For the order. */
    size_t tag_total;
    const char *group_key;
} TagTally;

typedef struct {
    ReportRun *run;
    Arena *arena; /* the table's */
    Renames renames;
    LIST(TagTally) tallies;
    Map numbers;
    IntList sizes, tagged_sizes; /* of each slot */
    int64_t tagged_count;
} TagCounts;

static TagTally *tally_of(TagCounts *counts, const char *tag, size_t slot) {
    const Uid key = uid_add_integer(uid_add_string((Uid){0}, tag), (int64_t)slot);
    const size_t number = map_number(counts->run->arena, &counts->numbers, &key, sizeof key);
    if (number == counts->tallies.count)
        LIST_PUSH(counts->run->arena, &counts->tallies,
                  (TagTally){.tag = arena_string(counts->arena, tag), .slot = slot});
    return &counts->tallies.items[number];
}

static void count_tag(TagCounts *counts, const IntList *slots, int64_t row, const char *tag,
                      bool is_on_span) {
    for (size_t i = 0; i < slots->count; i++) {
        TagTally *tally = tally_of(counts, tag, (size_t)slots->items[i]);
        tally->span_count += is_on_span;
        if (tally->rows.count == 0 || tally->rows.items[tally->rows.count - 1] != row)
            LIST_PUSH(counts->arena, &tally->rows, row);
    }
}

static bool enter_slots(TagCounts *counts, int64_t row, IntList *slots, Error *error) {
    const ReportRun *run = counts->run;
    Item item;
    if (run->request->by &&
        !filter_get_item(run->store, run->request->filter, run->scratch, row, ITEM_BRIEF, &item, error))
        return false;
    const IntList groups = run->request->by ? report_groups_of(run, &item) : (IntList){0};
    for (size_t i = 0; i <= groups.count; i++) {
        const int64_t slot = i ? groups.items[i - 1] + 1 : 0;
        while (counts->sizes.count <= (size_t)slot) {
            LIST_PUSH(run->arena, &counts->sizes, 0);
            LIST_PUSH(run->arena, &counts->tagged_sizes, 0);
        }
        counts->sizes.items[slot]++;
        LIST_PUSH(run->scratch, slots, slot);
    }
    return true;
}

/* A tag that two people put in one place counts once. */
static bool count_item(TagCounts *counts, int64_t row, Error *error) {
    const ReportRun *run = counts->run;
    const StringList *people = &run->request->raters;
    IntList slots = {0};
    VerdictList verdicts = {0};
    if (!enter_slots(counts, row, &slots, error) ||
        !store_get_tag_verdicts(run->store, run->scratch, row, NULL, &verdicts, error))
        return false;
    Map seen = {0};
    for (size_t i = 0; i < verdicts.count; i++) {
        const Verdict *verdict = &verdicts.items[i];
        if (!verdict_is_head(verdict) || (people->count && !strings_contain(people, verdict->rater)))
            continue;
        const WrittenNames tags = verdict_tags(run->scratch, verdict);
        for (size_t j = 0; j < tags.count; j++) {
            const char *tag = renames_resolve(&counts->renames, tags.items[j]);
            const Uid place = uid_add_string(uid_add_string((Uid){0}, tag), verdict->part);
            if ((*map_put(run->scratch, &seen, &place, sizeof place))++ == 0)
                count_tag(counts, &slots, row, tag, verdict->part != NULL);
        }
    }
    counts->tagged_count += seen.count > 0;
    for (size_t i = 0; i < slots.count; i++)
        counts->tagged_sizes.items[slots.items[i]] += seen.count > 0;
    return true;
}

static const char *group_name(const TagCounts *counts, size_t slot) {
    const ReportRun *run = counts->run;
    const char *value = slot ? run->ledger->groups.items[slot - 1].value : NULL;
    if (!value)
        return slot ? GROUP_NONE : GROUP_ALL;
    return string_equal(value, GROUP_ALL) || string_equal(value, GROUP_NONE)
               ? arena_printf(counts->arena, "%s=%s", run->request->by, value)
               : arena_string(counts->arena, value);
}

static int compare_tallies(const void *a, const void *b) {
    const TagTally *first = a, *second = b;
    if (first->tag_total != second->tag_total)
        return first->tag_total > second->tag_total ? -1 : 1;
    const int order = strcmp(first->tag, second->tag);
    return order ? order : strcmp(first->group_key, second->group_key);
}

/* That a system never has a failure is a finding, so each tag gets a row in every group, unless they are
 * many. In a group with no tag at all, nobody may have looked. */
static void put_in_order(TagCounts *counts) {
    enum { MOST_EMPTY_GROUPS = 100 };
    const ReportRun *run = counts->run;
    for (size_t i = 0; i < counts->tallies.count; i++) {
        const TagTally tally = counts->tallies.items[i];
        for (size_t slot = 1;
             tally.slot == 0 && counts->sizes.count <= MOST_EMPTY_GROUPS && slot < counts->sizes.count;
             slot++)
            if (counts->tagged_sizes.items[slot])
                tally_of(counts, tally.tag, slot);
        const char *value = tally.slot ? run->ledger->groups.items[tally.slot - 1].value : NULL;
        const size_t total = tally_of(counts, tally.tag, 0)->rows.count;
        counts->tallies.items[i].tag_total = total;
        counts->tallies.items[i].group_key =
            value        ? arena_printf(run->arena, "1%s %s", text_sort_key(run->arena, value, "en"), value)
            : tally.slot ? "2"
                         : "0";
    }
    LIST_SORT(&counts->tallies, compare_tallies);
}

static void fill_table(const TagCounts *counts, Table *table) {
    const ReportRun *run = counts->run;
    Arena *arena = counts->arena;
    const char *by = arena_string(arena, run->request->by);
    const Column columns[] = {
        {.key = "tag", .heading = "Tag"},
        {.key = "group", .heading = string_or(by, "Group"), .brief = by ? NULL : ""},
        {.key = "n", .heading = "n", .kind = COLUMN_COUNT},
        {.key = "items", .heading = "Items", .kind = COLUMN_COUNT},
        {.key = "spans", .heading = "Spans", .kind = COLUMN_COUNT},
        {.key = "share", .heading = "Share", .kind = COLUMN_SHARE, .is_headline = true},
    };
    for (size_t i = 0; i < COUNT_OF(columns); i++)
        table_add_column(arena, table, columns[i]);
    for (size_t i = 0; i < counts->tallies.count; i++) {
        const TagTally *tally = &counts->tallies.items[i];
        const double n = (double)counts->sizes.items[tally->slot], items = (double)tally->rows.count;
        const Cell cells[COUNT_OF(columns)] = {
            {.text = tally->tag}, {.text = group_name(counts, tally->slot)}, {.number = n},
            {.number = items},    {.number = (double)tally->span_count},     {.number = ratio_of(items, n)}};
        TableRow *row = table_add_row(arena, table);
        memcpy(row->cells, cells, sizeof cells);
        row->items = run->request->with_items ? tally->rows : (IntList){0};
    }
    LIST_PUSH(
        arena, &table->notes,
        counts->tagged_count == 0
            ? arena_printf(
                  arena,
                  "None of these items has a tag yet. To sort the failures, run `assay open %s`: f lists "
                  "those that a rater calls "
                  "faulty, # tags one, and %% counts the tags. --by set then counts them for each system.",
                  store_path(run->store))
            : arena_printf(arena,
                           "Tagged: %s of %s. An item counts once under each tag on it or on its spans, "
                           "and the share is of all n items, tagged or not.",
                           string_count(arena, counts->tagged_count),
                           string_counted(arena, (int64_t)run->rows->count, "item")));
}

static void note_untagged(const TagCounts *counts, Table *table) {
    enum { MOST_NAMED = 5 };
    StringList names = {0};
    for (size_t slot = 1; counts->tagged_count && slot < counts->sizes.count; slot++)
        if (counts->sizes.items[slot] && !counts->tagged_sizes.items[slot])
            LIST_PUSH(counts->arena, &names, group_name(counts, slot));
    if (names.count)
        LIST_PUSH(counts->arena, &table->notes,
                  arena_printf(counts->arena, "Left out, since nothing there is tagged: %s.",
                               names.count > MOST_NAMED
                                   ? string_counted(counts->arena, (int64_t)names.count, "group")
                                   : strings_join(counts->arena, &names, ", ")));
}

static bool check_request(const ReportRun *run, Error *error) {
    const ReportRequest *request = run->request;
    const StringList fields = strings_split(run->arena, request->by, ',');
    StringList people = {0};
    if (options_get(&request->options, OPTION_DIFFERENCE, NULL))
        return error_usage(error, "the report tags has no differences; leave that option out");
    for (size_t i = 0; i < fields.count; i++)
        if (!store_check_field(run->store, fields.items[i], error))
            return false;
    if (!store_list_taggers(run->store, run->arena, &people, error))
        return false;
    for (size_t i = 0; i < request->raters.count; i++)
        if (!strings_contain(&people, request->raters.items[i]))
            return strings_unknown(error, ERROR_INPUT, "tagger", request->raters.items[i], &people);
    return true;
}

static bool compose(ReportRun *run, Arena *arena, Table *table, Error *error) {
    TagCounts counts = {.run = run, .arena = arena};
    const IntList *rows = run->rows;
    bool ok = check_request(run, error) &&
              store_get_renames(run->store, run->arena, RENAME_TAG, &counts.renames, error);
    for (size_t i = 0; ok && i < rows->count; i++, arena_clear(run->scratch))
        ok = progress_advance(run->request->progress, "Counting tags", (int64_t)i, (int64_t)rows->count,
                              error) &&
             count_item(&counts, rows->items[i], error);
    if (!ok)
        return false;
    *table = (Table){.name = run->report->info.name, .caption = run->report->caption};
    put_in_order(&counts);
    fill_table(&counts, table);
    note_untagged(&counts, table);
    return true;
}

const Report report_tags = {
    .info = {"tags", "how many items and spans have each tag", NULL},
    .caption = "Items and spans by tag",
    .unit = "item",
    .compose = compose,
};
