/* A report as one HTML file to send: charts, tables, the worst cases, and what stands behind each figure. */
#pragma once

#include "assay/reports/reports.h"
#include "assay/study/select.h"

/* Runs the report on one state of the study, and appends the page. It holds no script, loads nothing, and
 * names neither the study's folder nor an endpoint's address. Fails as report_build does. */
bool page_write(Store *store, const Selection *selection, const ReportRequest *request, Buffer *text,
                Error *error);
/* The same as a file, on the rows that the request's filter found for the selection. */
bool page_save(Store *store, const Selection *selection, const IntList *rows, const ReportRequest *request,
               const char *path, Error *error);
