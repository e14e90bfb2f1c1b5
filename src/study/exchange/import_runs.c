/* Keeps imported verdicts and their raters' runs in step, so that no verdict arrives already out of date
 * without a word. */
#include "import_parts.h"

#include "assay/base/strings.h"
#include "assay/probes/answers/probing.h"
#include "assay/tasks/tasks.h"

static bool load_recorded_run(Import *import, ImportRater *rater, Error *error) {
    Arena arena = {0};
    Record record = {0};
    const bool ok = store_get_record(import->store, &arena, RECORD_RUN, rater->name, &record, error);
    if (ok && record.body)
        (void)uid_parse(json_get_string(record.body, "run"), &rater->recorded_run);
    arena_free(&arena);
    return ok;
}

/* The rater's entry, valid until the next call. NULL on failure. */
static ImportRater *import_rater(Import *import, const char *name, Error *error) {
    const int64_t *place = map_find_string(&import->rater_places, name);
    if (place)
        return &import->raters.items[*place];
    ImportRater rater = {.name = arena_string(import->arena, name)};
    if (!load_recorded_run(import, &rater, error))
        return NULL;
    *map_put_string(import->arena, &import->rater_places, name) = (int64_t)import->raters.count;
    LIST_PUSH(import->arena, &import->raters, rater);
    return &import->raters.items[import->raters.count - 1];
}

bool import_add_record(Import *import, const Record *record, Error *error) {
    bool added = false;
    if (!store_add_record(import->store, record, &added, error))
        return false;
    import->summary->records_added += added;
    import->has_amendments |= record_is_amendment(record);
    import->has_unapplied |= added && record_is_amendment(record);
    if (!string_equal(record->kind, RECORD_RUN))
        return true;
    ImportRater *rater = import_rater(import, record->name, error);
    return rater && load_recorded_run(import, rater, error);
}

static bool refuse_without_run(const char *rater, Error *error) {
    return error_input(error,
                       "\"%s\" is the name of a scorer's run, so verdicts from elsewhere need another "
                       "rater, which --as can give",
                       rater);
}

ImportRater *import_run_owner(Import *import, const Verdict *verdict, Error *error) {
    Arena arena = {0};
    const char *task = task_type_has_shape(verdict->type, SHAPE_PROBE) ? verdict->task : NULL;
    ImportRater *owner = import_rater(import, record_run_name(&arena, verdict->rater, task), error);
    arena_free(&arena);
    return owner;
}

bool import_check_run(Import *import, const Verdict *verdict, Error *error) {
    const ImportRater *rater = import_rater(import, verdict->rater, error);
    if (rater && !uid_is_set(rater->recorded_run))
        rater = import_run_owner(import, verdict, error);
    return rater && (uid_is_set(verdict->run) || !uid_is_set(rater->recorded_run) ||
                     refuse_without_run(verdict->rater, error));
}

static bool record_run(Import *import, ImportRater *rater, Error *error) {
    rater->recorded_run = rater->runs.items[rater->runs.count - 1];
    cJSON *body = json_new_object(import->arena);
    json_set(body, "run", cJSON_CreateString(uid_text(rater->recorded_run).text));
    import->summary->records_added++;
    return store_revise_record(import->store, RECORD_RUN, rater->name, body, error);
}

bool import_settle_runs(Import *import, Error *error) {
    for (size_t i = 0; i < import->raters.count; i++) {
        ImportRater *rater = &import->raters.items[i];
        if (rater->runs.count && !uid_is_set(rater->recorded_run) && !record_run(import, rater, error))
            return false;
        /* The record may have come after the verdicts. */
        if (rater->has_verdict_without_run && uid_is_set(rater->recorded_run))
            return refuse_without_run(rater->name, error);
        if (rater->runs.count > (size_t)uids_contain(&rater->runs, rater->recorded_run))
            progress_warn(import->progress,
                          "some of %s's verdicts are not from its latest run, and are kept as history",
                          rater->name);
    }
    return true;
}
