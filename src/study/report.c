/* Selects the items and hands them to the report engine. */
#include "assay/study/report.h"

bool report_build(Store *store, Arena *arena, const Selection *selection, const ReportRequest *request,
                  Table *table, Error *error) {
    Arena scratch = {0};
    IntList rows = {0};
    store_begin_snapshot(store);
    const bool ok = selection_rows(store, &scratch, selection, &rows, error) &&
                    report_run(store, arena, request, selection->ref, &rows, table, error);
    store_end_snapshot(store);
    arena_free(&scratch);
    return ok;
}
