/* Writing a table where --format and -o say. */
#pragma once

#include "assay/cli/command.h"
#include "assay/core/table/table.h"

/* The format that --format names, else the one that -o's extension stands for. NULL if either is unusable. */
const TableFormat *tables_choose_format(const Invocation *invocation, Error *error);
bool tables_write(const Invocation *invocation, const TableFormat *format, const Table *table, Error *error);
/* A line for `assay help` that lists the formats. */
void tables_describe_formats(Buffer *text);
/* Sends a finished text to where the table would go. */
bool tables_send(const Invocation *invocation, const Buffer *text, Error *error);
