/* What the files that write a report's page share. All text from data goes in through page_add. */
#pragma once

#include "assay/core/table/chart.h"
#include "assay/study/present/page.h"

typedef struct {
    Buffer *text;
    Arena *arena;
    Store *store;
    const Selection *selection;
    const ReportRequest *request;
    const char *study; /* the file's name, without its folder */
    size_t case_count; /* for each model and figure */
    IntList rows;      /* the selected items */
    StringList inks;   /* the models, in the order of their colours */
} ReportPage;

/* Appends our own markup around a phrase from data, which is escaped. Nothing for a NULL phrase. */
void page_add(const ReportPage *page, const char *before, const char *phrase, const char *after);
/* The number of the model's colour, the same all over the page. */
size_t page_ink(ReportPage *page, const char *model);
/* Three places, with a sign where the axis has both. */
const char *page_figure(const ReportPage *page, const ChartAxis *axis, double value);

/* page_chart.c: a chart for each axis that has a figure. */
void page_add_charts(ReportPage *page, const Table *table);
/* page_judge.c: the matrix and the curves of each row that has them. */
void page_add_confusions(ReportPage *page, const Table *table);
/* page_cases.c: the items that take each model furthest from fair. The part's table has its items. */
bool page_add_cases(ReportPage *page, const TablePart *part, Error *error);
/* The same from the table of a survey's questions, which has each model's widest gaps first. */
bool page_add_questions(ReportPage *page, const Table *table, Error *error);
/* page_pairs.c: the regressions behind each row of `compare`. */
bool page_add_pairs(ReportPage *page, const Table *table, Error *error);
/* page_sources.c: hashes, runs and commands. */
bool page_add_sources(const ReportPage *page, const TablePart *part, Error *error);
/* `assay report …` for that part, as a shell reads it. */
const char *page_report_command(const ReportPage *page, const TablePart *part);
