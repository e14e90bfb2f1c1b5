/* `assay corpus`. */
#include "assay/study/corpus/corpus.h"

#include "assay/base/extension.h"
#include "assay/base/files.h"
#include "assay/base/strings.h"
#include "assay/base/utf8.h"
#include "assay/cli/console.h"
#include "assay/formats/format.h"
#include "assay/study/corpus/evidence.h"
#include "cli/tables.h"

#include <string.h>

enum { USUAL_HITS = 10 };

static bool add(Invocation *invocation, const StringList *paths, Error *error) {
    Arena *arena = invocation->arena;
    CorpusRequest request = {.paths = *paths,
                             .format = invocation_flag(invocation, "format", NULL),
                             .encoding = options_get(&invocation->options, "encoding", NULL),
                             .skips_bad = invocation_has(invocation, "skip-bad"),
                             .is_dry_run = invocation_has(invocation, "dry-run")};
    CorpusSummary summary;
    interrupt_catch();
    if (!invocation_pairs(invocation, "map", &request.fields, error) ||
        !invocation_open(invocation, STORE_CREATE, error))
        return false;
    if (!corpus_add_files(invocation->store, arena, &request, invocation->progress, &summary, error))
        return error_prefix(error, "nothing was added");
    console_print(
        "%s %s from %s%s%s; the corpus %s %s", string_counted(arena, summary.added, "passage"),
        request.is_dry_run ? "would be added" : "added", string_counted(arena, summary.files, "file"),
        summary.known ? arena_printf(arena, ", %s known already", string_count(arena, summary.known)) : "",
        summary.bad ? arena_printf(arena, ", %s skipped", string_counted(arena, summary.bad, "bad row")) : "",
        request.is_dry_run ? "would have" : "has", string_count(arena, summary.total));
    return true;
}

static Table tabulate(Arena *arena, const HitList *hits) {
    static const Column columns[] = {{.key = "rank", .heading = "Rank", .kind = COLUMN_COUNT},
                                     {.key = "score", .heading = "Score", .kind = COLUMN_NUMBER},
                                     {.key = "title", .heading = "Title"},
                                     {.key = "text", .heading = "Text"},
                                     {.key = "url", .heading = "Address"},
                                     {.key = "origin", .heading = "Origin"},
                                     {.key = "id"}};
    Table table = {.name = "search"};
    for (size_t i = 0; i < COUNT_OF(columns); i++)
        table_add_column(arena, &table, columns[i]);
    for (size_t i = 0; i < hits->count; i++) {
        const Hit *hit = &hits->items[i];
        const Cell cells[] = {{.number = (double)i + 1}, {.number = hit->score}, {.text = hit->title},
                              {.text = hit->text},       {.text = hit->url},     {.text = hit->origin},
                              {.text = hit->id}};
        memcpy(table_add_row(arena, &table)->cells, cells, sizeof cells);
    }
    if (hits->count == 0)
        LIST_PUSH(arena, &table.notes, "Nothing was found.");
    return table;
}

/* A passage is too long for a column, so people get a paragraph for each. */
static void print_hits(Arena *arena, const HitList *hits) {
    for (size_t i = 0; i < hits->count; i++) {
        const Hit *hit = &hits->items[i];
        if (i)
            console_print("%s", "");
        console_print("%zu. %s%s(%.2f)", i + 1, hit->title, *hit->title ? "  " : "", hit->score);
        const StringList lines = strings_split(arena, hit->text, '\n');
        for (size_t line = 0; line < lines.count; line++)
            console_print("   %s", lines.items[line]);
        console_print("   %s%s%s", hit->origin, *hit->url ? " · " : "", hit->url);
    }
    if (hits->count == 0)
        console_print("Nothing was found.");
}

static bool refuse_empty(const Invocation *invocation, Error *error) {
    const char *study = invocation->operands.items[0];
    return error_set(error, "%s has no corpus; `assay corpus %s add FILE|DIR...` gives it one", study, study);
}

static bool search(Invocation *invocation, const StringList *words, Error *error) {
    Arena *arena = invocation->arena;
    const Options *options = &invocation->options;
    const char *query = strings_join(arena, words, " ");
    const TableFormat *format = tables_choose_format(invocation, error);
    int64_t k = USUAL_HITS;
    SearchScope scope;
    HitList hits;
    if (utf8_valid_size(query, strlen(query)) < strlen(query))
        return error_usage(error, "the query is not UTF-8 text");
    if (!format || !invocation_integer(invocation, "top", 1, SEARCH_HIT_LIMIT, &k, error) ||
        !invocation_open(invocation, STORE_READ, error) ||
        !evidence_settle(invocation->store, arena, options, &scope, error))
        return false;
    if (scope.passage_count == 0 && !options_get(options, "sources", NULL))
        return refuse_empty(invocation, error);
    const Searcher *searcher = evidence_open(invocation->store, arena, options, &scope, 0, error);
    if (!searcher || !searcher->search(searcher->context, arena, query, (size_t)k, &hits, error))
        return false;
    if (string_equal(format->name, "table") && !invocation_has(invocation, "output")) {
        print_hits(arena, &hits);
        return true;
    }
    const Table table = tabulate(arena, &hits);
    return tables_write(invocation, format, &table, error);
}

static bool export(Invocation *invocation, const StringList *nothing, Error *error) {
    (void)nothing;
    CorpusState state;
    interrupt_catch();
    if (!invocation_open(invocation, STORE_READ, error) ||
        !store_corpus_state(invocation->store, &state, error))
        return false;
    if (state.passage_count == 0)
        return refuse_empty(invocation, error);
    const char *path = invocation_flag(invocation, "output", NULL);
    if (path && (file_is_same(path, invocation->operands.items[0]) || store_is_study(path)))
        return error_set(error, "%s is a study, and the corpus would overwrite it; give -o another name",
                         path);
    if (!extension_check(path, ".jsonl .ndjson .txt .gz", "JSON Lines", error))
        return false;
    Output *output = output_open(path, error);
    return output &&
           output_close(output, corpus_export(invocation->store, output, invocation->progress, error), error);
}

static const struct {
    const char *name, *operands, *summary, *flags, *options;
    bool (*run)(Invocation *invocation, const StringList *operands, Error *error);
} verbs[] = {{"add", " FILE|DIR...", "split documents into passages, and keep them",
              "format map skip-bad dry-run option", "encoding", add},
             {"search", " QUERY", "list the passages that match best", "top format output option",
              "sources reranker", search},
             {"export", "", "write the passages as JSON Lines", "output", "", export}};

static const OptionSpec *verb_options(Arena *arena, size_t verb) {
    return options_only(arena, options_join(arena, format_file_options, search_options), verbs[verb].options);
}

static bool run(Invocation *invocation, Error *error) {
    const StringList *operands = &invocation->operands;
    const StringList rest = {.items = operands->items + 2, .count = operands->count - 2};
    StringList known = {0};
    for (size_t i = 0; i < COUNT_OF(verbs); i++) {
        LIST_PUSH(invocation->arena, &known, verbs[i].name);
        if (!string_equal(verbs[i].name, operands->items[1]))
            continue;
        if ((rest.count > 0) != (*verbs[i].operands != '\0'))
            return error_usage(error, "write it as: assay corpus STUDY %s%s", verbs[i].name,
                               verbs[i].operands);
        const StringList flags = strings_split(invocation->arena, verbs[i].flags, ' ');
        for (size_t j = 0; j < invocation->flags.count; j++)
            if (!strings_contain(&flags, invocation->flags.items[j].key))
                return error_usage(error, "corpus %s takes no --%s", verbs[i].name,
                                   invocation->flags.items[j].key);
        return options_check(verb_options(invocation->arena, i), &invocation->options, error) &&
               verbs[i].run(invocation, &rest, error);
    }
    return strings_unknown(error, ERROR_USAGE, "action", operands->items[1], &known);
}

static void details(Buffer *text) {
    for (size_t i = 0; i < COUNT_OF(verbs); i++)
        buffer_printf(text, "  assay corpus STUDY %s%s\n", verbs[i].name, verbs[i].operands);
    buffer_add_byte(text, '\n');
    tables_describe_formats(text);
}

static OptionGroups list_options(Arena *arena) {
    OptionGroups groups = {0};
    for (size_t i = 0; i < COUNT_OF(verbs); i++)
        LIST_PUSH(arena, &groups,
                  (OptionGroup){
                      .name = verbs[i].name, .summary = verbs[i].summary, .table = verb_options(arena, i)});
    return groups;
}

const Command command_corpus = {
    .name = "corpus",
    .operands = "STUDY add|search|export ...",
    .least_operands = 2,
    .most_operands = ANY_NUMBER,
    .flags = "format map skip-bad dry-run top output option",
    .summary = "keep the documents that scorers search",
    .details = details,
    .options = list_options,
    .group_title = "Actions",
    .run = run,
};
