/* A report on a selection of items, the same for the command and the screen. */
#pragma once

#include "assay/reports/reports.h"
#include "assay/study/select.h"

/* Reads one state of the study, and takes the reference from the selection. The table lives in the arena;
 * show it with table_show or a TableFormat. Fails as report_run does, or on a bad query. */
bool report_build(Store *store, Arena *arena, const Selection *selection, const ReportRequest *request,
                  Table *table, Error *error);
/* report_run, with the plans loaded for a report that needs them. */
bool report_on_rows(Store *store, Arena *arena, const ReportRequest *request, const char *ref,
                    const IntList *rows, Table *table, Error *error);
