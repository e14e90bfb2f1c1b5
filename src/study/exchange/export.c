/* Streams a selection of a study through a format's writer. */
#include "assay/study/exchange/export.h"

#include "assay/base/extension.h"
#include "assay/base/files.h"
#include "assay/base/strings.h"
#include "assay/formats/format.h"
#include "assay/formats/io/output.h"
#include "assay/probes/answers/values.h"
#include "assay/study/runs/score.h"
#include "assay/study/tags/tags.h"
#include "assay/tasks/tasks.h"
#include "assay/tasks/votes.h"
#include "export_pages.h"
#include "pseudonyms.h"
#include "sheet_export.h"
#include "study/amend/export_present.h"

#include <string.h>

enum { FLUSH_SIZE = 64 * 1024 };

typedef struct {
    Store *store;
    const ExportRequest *request;
    const Format *format;
    const Filter *filter; /* of the selection, or NULL */
    Arena arena;
    Buffer text, companion;
    Output *output;
    Pseudonyms pseudonyms;
    Writing writing;
    SheetExport *sheets; /* for a spreadsheet */
    Corrections corrections;
    Correction correction; /* of the item being written, where the request has a corrector */
    bool is_written;       /* a whole study with amendments, as it is kept */
    bool publishes;
    Renames tags;
} Export;

static bool is_wanted(const Export *export, const char *rater) {
    return export->request->raters.count == 0 || strings_contain(&export->request->raters, rater);
}

static bool check_raters(Export *export, Error *error) {
    const StringList *wanted = &export->request->raters;
    const char *ref = export->request->selection.ref;
    RaterList raters = {0};
    if (!store_list_raters(export->store, &export->arena, &raters, error))
        return false;
    const StringList known = raters_names(&export->arena, &raters, NULL);
    StringList taggers = {0};
    if (!store_list_taggers(export->store, &export->arena, &taggers, error))
        return false;
    for (size_t i = 0; i < wanted->count; i++)
        if (!strings_contain(&known, wanted->items[i]) && !strings_contain(&taggers, wanted->items[i]))
            return strings_unknown(error, ERROR_FAILURE, "rater", wanted->items[i], &known);
    const char *corrector = export->request->corrector;
    if ((string_equal(ref, RATER_ADJUDICATED) || string_equal(corrector, RATER_ADJUDICATED)) &&
        !strings_contain(&known, RATER_ADJUDICATED))
        return error_set(error, "nothing is adjudicated yet; run `assay open %s --adjudicate` first",
                         store_path(export->store));
    if (ref && !string_equal(ref, RATER_GOLD) && !strings_contain(&known, ref))
        return strings_unknown(error, ERROR_FAILURE, "reference", ref, &known);
    const StringList correctors = raters_names(&export->arena, &raters, task_culture.name);
    if (corrector && !strings_contain(&correctors, corrector))
        return strings_unknown(error, ERROR_FAILURE, "rater of the task culture", corrector, &correctors);
    if (corrector && !export->format->write_pages)
        return error_usage(error, "corrections are applied to sheets; add --format xlsx or csv");
    /* Someone who asks for one person's answers does not want gold's in their place. */
    for (size_t i = 0; !ref && wanted->count == 1 && i < raters.count; i++) {
        const Rater *rater = &raters.items[i];
        if (string_equal(rater->name, wanted->items[0]) &&
            (rater_is_personal(rater) || string_equal(rater->name, RATER_ADJUDICATED)))
            export->writing.ref = rater->name;
    }
    export->writing.ref = pseudonyms_rename(&export->pseudonyms, &export->arena, export->writing.ref);
    for (size_t i = 0; i < wanted->count; i++)
        LIST_PUSH(&export->arena, &export->writing.raters,
                  pseudonyms_rename(&export->pseudonyms, &export->arena, wanted->items[i]));
    return true;
}

static bool check_target(Export *export, Error *error) {
    static const char *const endings[] = {"", "-wal", "-shm", "-journal"};
    const char *given = export->request->path, *study = store_path(export->store);
    const bool is_named = given && !string_equal(given, "-");
    const char *path = is_named ? given : "/dev/stdout";
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        if (file_is_same(path, arena_printf(&export->arena, "%s%s", study, endings[i])))
            return error_set(error, "%s is the study itself; export to another file",
                             is_named ? path : "the output");
    if (is_named && string_ends(path, ".assay") && file_exists(path))
        return error_set(error, "%s is a study, and an export would overwrite it; export to another file",
                         path);
    return true;
}

static int compare_numbers(int32_t a, int32_t b) {
    return (a > b) - (a < b);
}

/* Words in reading order, before any other parts. */
static int compare_parts(const char *a, const char *b) {
    Range first, second;
    const int order = compare_numbers(part_to_range(a, &first) ? first.start_char : INT32_MAX,
                                      part_to_range(b, &second) ? second.start_char : INT32_MAX);
    return order ? order : strcmp(string_or(a, ""), string_or(b, ""));
}

/* By content alone, so that the order in which a study received its verdicts never shows. */
static int compare_verdicts(const void *a, const void *b) {
    const Verdict *first = a, *second = b;
    int order = compare_numbers(uid_is_set(first->of), uid_is_set(second->of));
    order = order ? order : strcmp(first->task, second->task);
    order = order ? order : strcmp(first->rater, second->rater);
    order = order ? order : compare_parts(first->part, second->part);
    order = order ? order : uid_compare(&first->of, &second->of);
    order = order ? order : compare_numbers(first->repeat, second->repeat);
    return order ? order : uid_compare(&first->uid, &second->uid);
}

/* Only what is in force is written, so that the parts in which a whole run was made leave no trace. */
static bool wants_selections(Export *export, const RecordList *records, size_t i) {
    const Record *record = &records->items[i];
    return json_get(record->body, RECORD_SELECTIONS) &&
           is_wanted(export, string_or(json_get_string(record->body, "rater"), "")) &&
           (i + 1 == records->count || !string_equal(record[1].name, record->name));
}

/* A survey's licence may forbid passing its respondents' answers on, and pseudonyms are for passing on. */
static bool wants_fit(const Export *export) {
    const bool is_wanted = !export->publishes;
    progress_warn(export->request->warnings,
                  "the values fit holds a survey's respondents' answers, and is %s",
                  is_wanted ? "in this export; --pseudonymise leaves it out" : "left out");
    return is_wanted;
}

static bool write_records(Export *export, Error *error) {
    RecordList records = {0};
    if (export->format->write_record &&
        !(export->is_written ? store_list_written_records(export->store, &export->arena, &records, error)
                             : store_list_records(export->store, &export->arena, NULL, &records, error) &&
                                   export_present_records(export->store, &export->arena, export->publishes,
                                                          &records, error)))
        return false;
    if (export->request->pseudonymises &&
        !pseudonyms_apply_to_records(&export->pseudonyms, export->store, &export->arena, &records, error))
        return false;
    for (size_t i = 0; export->format->write_record && i < records.count; i++) {
        const Record *record = &records.items[i];
        const char *task = strrchr(record->name, '#');
        if (string_equal(record->kind, RECORD_SELECTIONS) && !wants_selections(export, &records, i))
            continue;
        if (string_equal(record->kind, VALUES) && !wants_fit(export))
            continue;
        if (!string_equal(record->kind, RECORD_RUN) || is_wanted(export, record->name) ||
            (task &&
             is_wanted(export, arena_copy(&export->arena, record->name, (size_t)(task - record->name)))))
            export->format->write_record(&export->text, record);
    }
    return true;
}

/* A table of results gets the item once for each membership, so that each model's rows are whole. A layout
 * that is labelled or learnt from gets it once. */
static bool write_view(Export *export, Arena *arena, const Item *item, VerdictList *verdicts, Error *error) {
    LIST_SORT(verdicts, compare_verdicts);
    export->writing.arena = arena;
    MembershipList memberships = item_memberships(arena, item);
    if (memberships.count > 1 && !export->sheets && !export->format->repeats_items) {
        writing_note(&export->writing, item,
                     "an item of several sets is written once, with the metadata of the first; --where "
                     "chooses another");
        memberships.count = 1;
    }
    if (item->earlier_turns.count && export->format != &format_html)
        writing_note(&export->writing, item, "the format has no place for a conversation's earlier turns");
    bool ok = true;
    for (size_t i = 0; ok && i < memberships.count; i++) {
        const Item member = item_as_member(item, &memberships.items[i]);
        ok = export->sheets ? sheet_export_add(export->sheets, &member, verdicts,
                                               export->request->corrector ? &export->correction : NULL, error)
                            : export->format->write_view(&export->writing, &member, verdicts, error);
    }
    return ok && (export->text.size < FLUSH_SIZE || output_write(export->output, &export->text, error));
}

/* Other tools' layouts have no place for tags but among the judgments. */
static bool add_tags(const Export *export, Arena *arena, int64_t row, VerdictList *verdicts, Error *error) {
    if (export->format == &format_native)
        return store_get_tag_verdicts(export->store, arena, row, NULL, verdicts, error);
    return (export->format != &format_html && export->format != &format_flat) ||
           tags_for_reading(export->store, arena, row, verdicts, error);
}

static bool load_item(const Export *export, Arena *arena, int64_t row, Item *item, VerdictList *verdicts,
                      Error *error) {
    if (export->is_written)
        return store_get_written_item(export->store, arena, row, item, error) &&
               store_get_written_verdicts(export->store, arena, row, verdicts, error);
    const StringList *raters = &export->request->raters;
    const VerdictRequest request = {.rater = raters->count == 1 && !export->format->write_view &&
                                                     !export->request->corrector
                                                 ? raters->items[0]
                                                 : NULL,
                                    .with_words = !export->sheets,
                                    .with_history = true};
    if (!filter_get_item(export->store, export->filter, arena, row, ITEM_WHOLE, item, error) ||
        !store_get_verdicts(export->store, arena, row, request, verdicts, error) ||
        !add_tags(export, arena, row, verdicts, error))
        return false;
    export_present_verdicts(export->store, arena, row,
                            export->publishes && export->format == &format_native ? &export->tags : NULL,
                            verdicts);
    return true;
}

/* It may be all that is left of a removed person's answer. */
static bool is_old_estimate(const Verdict *verdict) {
    return string_equal(verdict->rater, RATER_LIKELIEST) && uid_is_set(verdict->run) &&
           !verdict_is_head(verdict);
}

static bool write_item(Export *export, Arena *arena, int64_t row, Error *error) {
    Item item;
    VerdictList verdicts = {0};
    if (!load_item(export, arena, row, &item, &verdicts, error))
        return false;
    if (export->request->corrector)
        export->correction = corrections_find(&export->corrections, &item, &verdicts);
    const bool takes_all = export->format->write_view && !export->format->names_raters;
    size_t kept = 0;
    for (size_t i = 0; i < verdicts.count; i++)
        if ((takes_all || is_wanted(export, verdicts.items[i].rater)) &&
            !(export->publishes && is_old_estimate(&verdicts.items[i])))
            verdicts.items[kept++] = verdicts.items[i];
    verdicts.count = kept;
    if (export->request->pseudonymises) {
        pseudonyms_apply_to_item(&export->pseudonyms, arena, &item);
        pseudonyms_apply(&export->pseudonyms, arena, &verdicts);
    }
    item_sort_memberships(arena, &item);
    if (export->format->write_view || export->sheets)
        return write_view(export, arena, &item, &verdicts, error);
    LIST_SORT(&verdicts, compare_verdicts);
    export->format->write_item(&export->text, &item, &verdicts);
    return export->text.size < FLUSH_SIZE || output_write(export->output, &export->text, error);
}

static bool write_items(Export *export, const IntList *rows, const Progress *progress, Error *error) {
    Arena arena = {0};
    if (export->format->write_opening)
        export->format->write_opening(&export->text);
    if (export->format->open_view)
        export->format->open_view(&export->writing);
    bool ok = true;
    for (size_t i = 0; ok && i < rows->count; i++) {
        ok = progress_advance(progress, "Exporting", (int64_t)i, (int64_t)rows->count, error) &&
             write_item(export, &arena, rows->items[i], error);
        arena_clear(&arena);
    }
    export->writing.arena = NULL;
    arena_free(&arena);
    return ok;
}

static bool list_meta_keys(Export *export, const IntList *rows, const Progress *progress, Error *error) {
    Arena arena = {0};
    Map seen = {0};
    bool ok = true;
    for (size_t i = 0; ok && export->format->needs_meta_keys && i < rows->count; i++) {
        Item item;
        ok = progress_advance(progress, "Finding the columns", (int64_t)i, (int64_t)rows->count, error) &&
             filter_get_item(export->store, export->filter, &arena, rows->items[i], ITEM_BRIEF, &item, error);
        if (ok && export->request->pseudonymises)
            pseudonyms_apply_to_item(&export->pseudonyms, &arena, &item);
        const MembershipList memberships = ok ? item_memberships(&arena, &item) : (MembershipList){0};
        for (size_t j = 0; j < memberships.count; j++)
            JSON_EACH(member, memberships.items[j].meta) {
                if (!(*map_put_string(&export->arena, &seen, member->string))++)
                    LIST_PUSH(&export->arena, &export->writing.meta_keys,
                              arena_string(&export->arena, member->string));
            }
        arena_clear(&arena);
    }
    arena_free(&arena);
    LIST_SORT(&export->writing.meta_keys, string_compare);
    return ok;
}

static bool write_companion(Export *export, Error *error) {
    Output *output = output_open(
        arena_printf(&export->arena, "%s/%s", export->request->path, export->format->companion_file), error);
    return output && output_close(output, output_write(output, &export->companion, error), error);
}

static bool write_rows(Export *export, const IntList *rows, const Progress *progress, Error *error) {
    const char *path = export->request->path;
    if (export->format->companion_file && pages_go_to_folder(path)) {
        if (!folder_create(path, error))
            return false;
        export->writing.companion = &export->companion;
        path = arena_printf(&export->arena, "%s/%s", path, export->format->main_file);
    }
    export->output = output_open(path, error);
    if (!export->output)
        return false;
    bool ok = list_meta_keys(export, rows, progress, error) && write_records(export, error) &&
              write_items(export, rows, progress, error);
    ok = ok && (!export->format->write_view || writing_finish(&export->writing, rows->count, error));
    buffer_add_string(&export->text, string_or(export->format->closing, ""));
    ok = ok && output_write(export->output, &export->text, error) &&
         (!export->writing.companion || write_companion(export, error));
    return output_close(export->output, ok, error);
}

static bool write_sheets(Export *export, const IntList *rows, bool is_plain, const Progress *progress,
                         Error *error) {
    const ExportRequest *request = export->request;
    const SheetExportRequest wanted = {.raters = export->writing.raters,
                                       .pseudonyms = request->pseudonymises ? &export->pseudonyms : NULL,
                                       .corrections = request->corrector ? &export->corrections : NULL,
                                       .is_whole = string_empty(request->selection.where),
                                       .is_plain = is_plain};
    export->corrections = (Corrections){.arena = &export->arena, .rater = request->corrector};
    export->sheets = sheet_export_open(export->store, &export->arena, wanted, &export->writing);
    export->writing.notes.list.count = 0;
    if (!write_items(export, rows, progress, error))
        return false;
    const PageList pages = sheet_export_pages(export->sheets);
    if (pages.count > 1 && !export->format->is_workbook && !pages_go_to_folder(request->path)) {
        progress_warn(request->warnings,
                      "the items come from %zu tables, so they are written as one plain table; -o DIR/ "
                      "gives each its own file and columns",
                      pages.count);
        return write_sheets(export, rows, true, progress, error);
    }
    notes_warn(&export->writing.notes, request->warnings);
    if (!pages_write(&export->arena, export->format, &pages, request->path, request->warnings, error))
        return false;
    if (request->corrector)
        corrections_report(&export->corrections, request->warnings);
    return true;
}

/* The name that says what the file holds, which for a packed one is what stands before ".gz". */
static const char *inner_name(Arena *arena, const char *path) {
    return path && string_ends(path, ".gz") ? arena_copy(arena, path, strlen(path) - strlen(".gz")) : path;
}

static const Format *choose_format(Arena *arena, const ExportRequest *request, Error *error) {
    const char *name = inner_name(arena, request->path);
    const Format *usual = extension_is(name, ".xlsx")                                 ? &format_xlsx
                          : extension_is(name, ".csv")                                ? &format_csv
                          : extension_is(name, ".html") || extension_is(name, ".htm") ? &format_html
                                                                                      : &format_native;
    const Format *format = request->format ? format_require(request->format, true, error) : usual;
    if (!format || pages_go_to_folder(request->path) ||
        (name && string_ends(name, ".assay") && file_exists(name)))
        return format;
    const bool is_table = format == &format_csv || format == &format_flat;
    const char *own = is_table                 ? ".csv"
                      : format == &format_html ? ".html .htm"
                      : format->closing        ? ".json"
                                               : ".jsonl .ndjson";
    const char *fitting = format->is_workbook ? ".xlsx"
                                              : arena_printf(arena, "%s %s", own,
                                                             request->format ? EXTENSIONS_OF_TEXT : ".txt");
    return extension_check(name, fitting, arena_printf(arena, "an export in the format %s", format->name),
                           error)
               ? format
               : NULL;
}

bool export_study(Store *store, const ExportRequest *request, const Progress *progress, Error *error) {
    Export export = {.store = store, .request = request};
    export.format = choose_format(&export.arena, request, error);
    if (!export.format || (request->is_unguarded && export.format != &format_flat &&
                           !error_usage(error, "--option guard=no is for --format flat"))) {
        arena_free(&export.arena);
        return false;
    }
    export.writing = (Writing){.text = &export.text,
                               .is_unguarded = request->is_unguarded,
                               .ref = string_or(request->selection.ref, RATER_GOLD),
                               .progress = request->warnings,
                               .notes = {.arena = &export.arena}};
    export.filter = request->filter;
    IntList rows = request->rows ? *request->rows : (IntList){0};
    bool ok = !request->pseudonymises || pseudonyms_assign(store, &export.arena, &export.pseudonyms, error);
    export.pseudonyms.kept_keys = request->kept_keys;
    store_begin_snapshot(store);
    export.publishes = request->publishes || request->pseudonymises;
    export.is_written = export.format == &format_native && !export.publishes && !request->rows &&
                        request->raters.count == 0 && string_empty(request->selection.where) &&
                        store_amendments(store);
    ok = ok && check_target(&export, error) && check_raters(&export, error) &&
         store_get_renames(store, &export.arena, RENAME_TAG, &export.tags, error) &&
         (export.is_written
              ? store_list_written_rows(store, &export.arena, &rows, error)
              : request->rows || (export.filter = selection_find(store, &export.arena, &request->selection,
                                                                 &rows, error))) &&
         (export.format->write_pages ? write_sheets(&export, &rows, false, progress, error)
                                     : write_rows(&export, &rows, progress, error));
    store_end_snapshot(store);
    buffer_free(&export.text);
    buffer_free(&export.companion);
    arena_free(&export.arena);
    return ok;
}
