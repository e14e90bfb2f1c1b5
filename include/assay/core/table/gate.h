/* A condition on a table's rows that fails a build: "faulty>0.1", "difference_low>0 and group=QA". */
#pragma once

#include "assay/core/table/table.h"

/* The key of a count of what `n` lacks. A row where it is the greater may fail a gate, but passes none that
 * does not name it. */
#define GATE_LEFT_OUT "left_out"

typedef enum { GATE_BELOW = 1, GATE_EQUAL = 2, GATE_ABOVE = 4 } GateOrder;

typedef struct {
    const char *key, *value;
    unsigned orders; /* the GateOrders of a cell to the value that meet it */
} GateTerm;

typedef struct {
    const char *text;
    LIST(GateTerm) terms; /* a row fails if it meets them all */
} Gate;

typedef struct {
    StringList offences; /* a line for each failing row */
    StringList remarks;  /* on the rows that were not tested */
    size_t tested_count;
} GateResult;

/* Borrows the text. Fails with ERROR_USAGE. */
bool gate_parse(Arena *arena, const char *text, Gate *gate, Error *error);
/* Whether the table has its keys, and they are compared with what they hold. Fails with ERROR_USAGE. */
bool gate_check(Arena *arena, const Gate *gate, const Table *table, Error *error);
/* After gate_check. Rows of differences are passed over unless a term names them, or has a limit below 0. A
 * gate that tests no row is an error, so that none passes for want of data. */
bool gate_apply(Arena *arena, const Gate *gate, const Table *table, GateResult *result, Error *error);
