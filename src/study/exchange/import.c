/* Reads each file of an import into one batch, a row at a time. */
#include "study/amend/import_amend.h"
#include "study/work/adjudication.h"

#include "assay/base/strings.h"
#include "assay/core/item_json.h"
#include "assay/probes/answers/probing.h"
#include "assay/study/select.h"

#include <string.h>

/* A known item, and how the row had it. */
typedef struct {
    int64_t row;
    const char *meta; /* as JSON, or NULL */
    bool has_prompt;
    size_t like; /* the place of a membership that includes all that */
} KnownRow;

/* The state of the file being read. */
typedef struct {
    Import *import;
    Arena arena;
    ImportedFile report;
    int64_t done_byte, total_byte; /* over all files; `done_byte` is where this one starts */
    Map occurrences;               /* of each content among the rows without an id */
    /* A file that brings nothing new is an earlier one under another name, and must not make a new set. So
     * known items wait here for the default set until the file has brought an item or metadata. */
    LIST(KnownRow) waiting;
    bool has_added;
    int64_t other_meta, kept_meta;
} FileState;

/* --- Items --- */

void import_identify(Arena *lasting, Map *occurrences, Arena *arena, Item *item) {
    if (string_empty(item->id)) {
        const Uid content = item_content_hash(item);
        item->occurrence = (int32_t)++ * map_put(lasting, occurrences, &content, sizeof content);
    }
    item_identify(arena, item);
}

static void fill_in(FileState *state, Arena *arena, Item *item) {
    const ImportRequest *request = state->import->request;
    item->set = string_or(request->set, string_empty(item->set) ? NULL : item->set);
    item->lang = string_empty(item->lang) ? request->lang : item->lang;
    for (size_t i = request->meta.count; i-- > 0;) {
        const Option pair = request->meta.items[i];
        const cJSON *own = json_get(item->meta, pair.key);
        item->meta = item->meta ? item->meta : json_new_object(arena);
        if (!own)
            json_set(item->meta, pair.key, cJSON_CreateString(pair.value));
        else
            state->kept_meta +=
                !string_equal(json_scalar(arena, own), options_get(&request->meta, pair.key, NULL));
    }
    import_identify(&state->arena, &state->occurrences, arena, item);
}

/* Finds whether the study has the known item with all that metadata and that prompt, in any set. */
static bool find_like(Store *store, Arena *arena, const Item *item, KnownRow *row, bool *is_found,
                      Error *error) {
    Item known;
    if (!store_get_item(store, arena, item->row, item->prompt ? ITEM_WHOLE : ITEM_BRIEF, &known, error))
        return false;
    const MembershipList all = item_memberships(arena, &known);
    const Membership given = {.meta = item->meta, .prompt = item->prompt};
    *row = (KnownRow){.row = item->row, .has_prompt = item->prompt != NULL};
    while (row->like < all.count && !membership_includes(&all.items[row->like], &given))
        row->like++;
    *is_found = row->like < all.count;
    return true;
}

static bool brings_verdicts(const IncomingList *incoming) {
    for (size_t i = 0; i < incoming->count; i++)
        if (!incoming->items[i].is_known)
            return true;
    return false;
}

/* For a row that says again, under no set's name, what an earlier file of this import said. Two files are two
 * sets, even where nothing changed between them; but a folder's files share one, which would blur versions.
 */
static bool take_repeat(FileState *state, Arena *arena, const Item *item, Error *error) {
    const Import *import = state->import;
    Item known;
    if (!store_get_item(import->store, arena, item->row, ITEM_BRIEF, &known, error))
        return false;
    if (!item_is_in_set(&known, import->file->set))
        state->has_added = true;
    else if (item->occurrence > 0 && item->kind == ITEM_OUTPUT)
        return error_set(error,
                         "%s repeats an output of an earlier file, and both would be the set \"%s\". If they "
                         "are versions, "
                         "import each with a --set of its own; if they are parts of one set, pass --set %s",
                         state->report.name, import->file->set, import->file->set);
    return true;
}

static bool write_item(FileState *state, Arena *arena, Item *item, const IncomingList *incoming,
                       Error *error) {
    Import *import = state->import;
    bool added = false, is_repeat = false;
    KnownRow known;
    if (item->row && !find_like(import->store, arena, item, &known, &is_repeat, error))
        return false;
    if (is_repeat && !item->set && import->first_new_row && item->row >= import->first_new_row &&
        !brings_verdicts(incoming) && !take_repeat(state, arena, item, error))
        return false;
    if (is_repeat && !item->set && !state->has_added) {
        known.meta = item->meta ? json_text(&state->arena, item->meta) : NULL;
        LIST_PUSH(&state->arena, &state->waiting, known);
    } else {
        item->set = string_or(item->set, import->file->set);
        if (!store_add_item(import->store, item, &added, error))
            return false;
    }
    state->has_added |= !is_repeat;
    if (added && !import->first_new_row)
        import->first_new_row = item->row;
    import->summary->items_added += added;
    import->summary->items_known += !added;
    return true;
}

static bool join_default_set(const FileState *state, Arena *arena, const KnownRow *known, Error *error) {
    Store *store = state->import->store;
    Item item;
    Membership joining = {.set = state->import->file->set};
    if (!store_get_item(store, arena, known->row, ITEM_WHOLE, &item, error) ||
        (known->meta && !(joining.meta = json_parse_within(arena, known->meta, strlen(known->meta),
                                                           JSON_STORED_LIMITS, NULL, error))))
        return false;
    const MembershipList all = item_memberships(arena, &item);
    joining.prompt = known->has_prompt ? all.items[MIN(known->like, all.count - 1)].prompt : NULL;
    item = item_as_member(&item, &joining);
    bool added = false;
    return store_add_item(store, &item, &added, error) || error_prefix(error, "%s", state->report.name);
}

static bool join_waiting_items(FileState *state, Error *error) {
    Arena arena = {0};
    bool ok = true;
    if (!state->has_added && state->waiting.count) {
        Item first;
        ok = store_get_item(state->import->store, &arena, state->waiting.items[0].row, ITEM_BRIEF, &first,
                            error);
        if (ok && !item_is_in_set(&first, state->import->file->set))
            state->import->summary->unmade_set = state->import->file->set;
    }
    for (size_t i = 0; ok && state->has_added && i < state->waiting.count; i++, arena_clear(&arena))
        ok = join_default_set(state, &arena, &state->waiting.items[i], error) &&
             store_yield(state->import->store, error);
    arena_free(&arena);
    return ok;
}

/* A row that only names an item cannot add to its metadata, and the user should hear of it. */
static bool compare_meta(FileState *state, Arena *arena, const Item *item, Error *error) {
    KnownRow known;
    bool is_found = false;
    const bool ok = find_like(state->import->store, arena, item, &known, &is_found, error);
    state->other_meta += !is_found;
    return ok;
}

static bool refuse_ambiguous(Store *store, Arena *arena, const char *id, const IntList *rows, Error *error) {
    StringList sets = {0};
    for (size_t i = 0; i < rows->count; i++) {
        Item item;
        if (!store_get_item(store, arena, rows->items[i], ITEM_BRIEF, &item, error))
            return false;
        LIST_PUSH(arena, &sets, item.set);
    }
    return error_input(error, "the id \"%s\" is in several sets (%s), and --set must name one", id,
                       strings_join(arena, &sets, ", "));
}

/* Puts the study's item in the place of one that has only an id. */
static bool load_joined_item(const Import *import, Arena *arena, Item *item, Error *error) {
    const char *id = item->id, *set = string_or(import->request->set, item->set);
    IntList rows = {0}, own = {0};
    int64_t named = 0;
    if (!store_find_items(import->store, arena, set, id, &rows, error) ||
        (rows.count > 1 && !store_find_items(import->store, arena, import->file->set, id, &own, error)))
        return false;
    /* Verdicts that share a folder with their items mean those. */
    if (own.count == 1)
        rows = own;
    if (rows.count > 1)
        return refuse_ambiguous(import->store, arena, id, &rows, error);
    if (rows.count == 1)
        return store_get_item(import->store, arena, rows.items[0], ITEM_WHOLE, item, error);
    /* The id may be written SET/ID. */
    if (!set && store_resolve_item(import->store, id, &named, error))
        return store_get_item(import->store, arena, named, ITEM_WHOLE, item, error);
    if (!set && error->kind != ERROR_INPUT)
        return false;
    return error_input(error, "no item has the id \"%s\"%s, and items must be imported before their verdicts",
                       id, set ? arena_printf(arena, " in the set \"%s\"", set) : "");
}

/* --- Rows --- */

/* Nothing is written until the whole row has passed. */
static bool take_item_row(FileState *state, Arena *arena, ImportRow *row, Error *error) {
    Import *import = state->import;
    Item *item = &row->item;
    const bool is_whole = row->kind == ROW_ITEM;
    cJSON *given_meta = item->meta;
    const bool is_written = is_whole && import_row_is_written(import, item);
    import->is_restoring = false;
    if (import->has_unapplied && !store_apply_amendments(import->store, import->progress, NULL, error))
        return false;
    import->has_unapplied = false;
    if (is_whole)
        fill_in(state, arena, item);
    const bool is_found =
        is_whole ? item_validate(item, error) && import_part_by_metrics(import, arena, row, false, error) &&
                       store_find_item(import->store, item->id, item->uid, &item->row, error)
                 : load_joined_item(import, arena, item, error);
    IncomingList incoming = {0};
    bool is_left_out = false;
    const bool may_be_amended = is_whole && (is_written || !item->row);
    if (!is_found || (may_be_amended && !import_amend_item(import, item, is_written, &is_left_out, error)))
        return false;
    if (may_be_amended && item->row) {
        state->has_added |= import->is_restoring;
        return is_left_out || (import_prepare_verdicts(import, arena, row, &incoming, error) &&
                               import_write_verdicts(import, item, &incoming, error));
    }
    return (!row->joins_by_text || import_find_twin(import, arena, item, error)) &&
           import_prepare_verdicts(import, arena, row, &incoming, error) &&
           (is_whole
                ? write_item(state, arena, item, &incoming, error)
                : !json_first(given_meta) ||
                      compare_meta(state, arena, &(Item){.row = item->row, .meta = given_meta}, error)) &&
           import_write_verdicts(import, item, &incoming, error);
}

/* Such as 1.23457E+11. */
static bool is_rounded_number(const char *id) {
    const size_t digits = strspn(id, "0123456789.,");
    return digits > 0 && strspn(id, "0123456789") == 1 && string_starts(id + digits, "E+") &&
           strlen(id + digits) == strlen("E+11") && strspn(id + digits + 2, "0123456789") == 2;
}

static bool take_row(Reading *reading, Arena *arena, ImportRow *row, Error *error) {
    FileState *state = reading->context;
    Import *import = state->import;
    if (row->kind != ROW_RECORD && row->item.id && is_rounded_number(row->item.id))
        reading_note(reading, "the id looks like a number that a spreadsheet has rounded, and may join no "
                              "other file; save that column as text");
    if (!(row->kind == ROW_RECORD ? import_add_record(import, &row->record, error)
                                  : take_item_row(state, arena, row, error)))
        return false;
    state->report.rows++;
    if (row->kind != ROW_RECORD && !state->report.parts)
        state->report.parts = import_name_parts(import->arena, row);
    if (import->request->dry_run && row->kind != ROW_RECORD && state->report.first_row.count == 0)
        state->report.first_row = import_preview(import->arena, row);
    return true;
}

static bool find(Reading *reading, Arena *arena, Item *item, Error *error) {
    const FileState *state = reading->context;
    return load_joined_item(state->import, arena, item, error);
}

static bool list_probe(Reading *reading, Arena *arena, const char *probe, ItemList *items, Error *error) {
    const Import *import = ((const FileState *)reading->context)->import;
    const char *set = import->request->set;
    IntList rows = {0};
    if (!selection_rows(import->store, arena, &(Selection){.where = "kind:probe"}, &rows, error))
        return false;
    Arena scratch = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < rows.count; i++) {
        Item item;
        arena_clear(&scratch);
        ok = store_get_item(import->store, &scratch, rows.items[i], ITEM_BRIEF, &item, error) &&
             store_yield(import->store, error);
        if (ok && string_equal(json_get_string(item.meta, PROBE_META_PROBE), probe) &&
            (!set || item_is_in_set(&item, set)) &&
            (ok = store_get_item(import->store, arena, rows.items[i], ITEM_BRIEF, &item, error)))
            LIST_PUSH(arena, items, item);
    }
    arena_free(&scratch);
    return ok;
}

static bool pace(Reading *reading, int64_t offset_byte, Error *error) {
    const FileState *state = reading->context;
    return store_yield(state->import->store, error) &&
           progress_advance(reading->progress, "Importing", state->done_byte + offset_byte, state->total_byte,
                            error);
}

/* --- Files --- */

static void warn_of_metadata(FileState *state) {
    const Progress *progress = state->import->progress;
    if (state->other_meta)
        progress_warn(progress,
                      "%s has other metadata for %s; it is taken only from rows that have the item's texts",
                      state->report.name, string_counted(&state->arena, state->other_meta, "known item"));
    if (state->kept_meta)
        progress_warn(progress, "%s has its own value for a key of --meta (%s); the file's was kept",
                      state->report.name, string_counted(&state->arena, state->kept_meta, "time"));
}

Reading import_start_reading(Import *import, Arena *arena, const ImportFile *file) {
    const ImportRequest *request = import->request;
    return (Reading){.arena = arena,
                     .source = file->source,
                     .kind = request->kind,
                     .lang = request->lang,
                     .rater = request->rater,
                     .set = string_or(request->set, file->set),
                     .stem = file->stem,
                     .options = &request->options,
                     .progress = import->progress,
                     .skip_bad = request->skip_bad,
                     .is_format_named = request->format != NULL,
                     .map = &request->map,
                     .meta = &request->meta,
                     .notes = &import->notes,
                     .take = take_row,
                     .find = find,
                     .list_probe = list_probe,
                     .pace = pace};
}

static bool read_file(Import *import, const ImportFiles *files, int64_t done_byte, int64_t total_byte,
                      Error *error) {
    ImportFile *file = import->file;
    const ImportRequest *request = import->request;
    if (file->format->holds_predictions && !request->rater && !file->stem)
        return error_usage(error, "%s holds predictions; name their rater with --as", file->source->name);
    FileState state = {.import = import,
                       .report = {.name = file->source->name, .format = file->format->name},
                       .done_byte = done_byte,
                       .total_byte = total_byte};
    Reading reading = import_start_reading(import, &state.arena, file);
    reading.context = &state;
    for (size_t i = 0; i < files->count && files->items[i].role == FILE_COMPANION; i++)
        if (files->items[i].format == file->format)
            LIST_PUSH(&state.arena, &reading.companions, files->items[i].source);
    if (file->format == &format_results && !request->set) {
        if (!import_choose_set(import, &reading, file, error)) {
            arena_free(&state.arena);
            return false;
        }
        reading.set = file->set;
    }
    const bool ok = file->format->read(&reading, error) && join_waiting_items(&state, error);
    state.report.format = string_or(reading.layout, state.report.format);
    if (ok)
        warn_of_metadata(&state);
    for (size_t i = 0; i < reading.columns.count; i++)
        LIST_PUSH(import->arena, &state.report.columns,
                  arena_string(import->arena, reading.columns.items[i]));
    state.report.encoding = arena_string(import->arena, reading.encoding);
    LIST_PUSH(import->arena, &import->summary->files, state.report);
    import->summary->bad_rows += reading.bad_rows;
    import->summary->rows_without_output += reading.rows_without_output;
    arena_free(&state.arena);
    return ok;
}

static bool read_files(Import *import, const ImportFiles *files, Error *error) {
    int64_t done_byte = 0, total_byte = 0, rows = 0;
    for (size_t i = 0; i < files->count; i++)
        total_byte += files->items[i].role == FILE_COMPANION ? 0 : files->items[i].source->size_byte;
    for (size_t i = 0; i < files->count; i++) {
        import->file = &files->items[i];
        if (import->file->role == FILE_COMPANION)
            continue;
        if (!read_file(import, files, done_byte, total_byte, error))
            return false;
        done_byte += import->file->source->size_byte;
        rows += import->summary->files.items[import->summary->files.count - 1].rows;
    }
    if (rows == 0 && import->summary->rows_without_output)
        return error_set(
            error, "nothing was imported, since no row has an output (%s: %s); --map output=PATH names one",
            import->notes.list.items[0].first_place, import->notes.list.items[0].message);
    return rows > 0 || error_set(error, "nothing was imported: %s",
                                 import->summary->bad_rows ? "every row is bad" : "there are no rows");
}

static void warn_of_verdicts(const Import *import) {
    if (import->replaced)
        progress_warn(import->progress,
                      "%s replaced an earlier one by the same rater, which stays as history",
                      string_counted(import->arena, import->replaced, "verdict"));
    if (import->conflicts)
        progress_warn(import->progress,
                      "%s now in conflict with another by the same rater, and reports leave both out; import "
                      "the one that is right with --replace",
                      arena_printf(import->arena, "%s %s",
                                   string_counted(import->arena, import->conflicts, "verdict"),
                                   import->conflicts == 1 ? "is" : "are"));
    if (import->stray_history)
        progress_warn(import->progress,
                      "%s came under \"history\" without one that replaces it; a verdict is current until "
                      "another lists it in \"replaces\"",
                      string_counted(import->arena, import->stray_history, "verdict"));
    if (import->request->rater && !import->used_rater)
        progress_warn(import->progress, "--as was not used: it names only verdicts that have no rater");
}

const OptionSpec import_options[] = {
    {"quotes", TAKES_FLAG, NULL, "with no, a table's quotes are plain text"},
    {"raters", TAKES_TEXT("A,B"), NULL, "a ratings table's rater columns"},
    {"missing", TAKES_TEXT("A,B"), NULL, "cells that mean no rating (NA, null and the like)"},
    {"case", TAKES_CHOICE("keep"), NULL, "keep ratings and raters apart that differ only in case"},
    {"offsets", TAKES_CHOICE("chars|utf16"), NULL, "how another tool counted, where no quote tells"},
    {"buckets", TAKES_TEXT("A,B"), NULL, "Label Studio's buckets, best first"},
    {"better", TAKES_TEXT("A,B"), NULL, "the metrics for which a higher score is better"},
    {"worse", TAKES_TEXT("A,B"), NULL, "those for which it is worse"},
    {"origin", TAKES_CHOICE("machine"), NULL, "the verdicts are a model's, not a person's"},
    {0},
};

static bool check_request(Arena *arena, const ImportRequest *request, Error *error) {
    ItemKind kind;
    if (request->kind && !item_kind_parse(request->kind, &kind, error))
        return error_usage(error, "%s", error->message);
    return options_check(options_join(arena, import_options, format_file_options), &request->options, error);
}

bool import_files(Store *store, Arena *arena, const ImportRequest *request, const Progress *progress,
                  ImportSummary *summary, Error *error) {
    *summary = (ImportSummary){0};
    ImportFiles files = {0};
    if (!check_request(arena, request, error) ||
        !import_find_files(arena, request, store_path(store), progress, &files, error) ||
        !store_begin_batch(store, progress, error))
        return false;
    Import import = {.store = store,
                     .arena = arena,
                     .request = request,
                     .progress = progress,
                     .summary = summary,
                     .notes = {.arena = arena}};
    import_part_versions(&import, &files);
    const bool is_read =
        (!store_amendments(store) || store_list_raters(store, arena, &import.earlier_raters, error)) &&
        read_files(&import, &files, error) &&
        store_apply_amendments(store, progress, &import.effect, error) &&
        import_settle_runs(&import, error) && adjudication_review(store, progress, error);
    const bool is_published = store_end_batch(store, is_read && !request->dry_run, error);
    const bool ok = request->dry_run ? is_read : is_published;
    if (ok) {
        notes_warn(&import.notes, progress);
        warn_of_verdicts(&import);
        import_warn_of_amendments(&import);
    }
    return ok;
}
