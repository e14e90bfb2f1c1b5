/* Finds the fields of a record in a source, and puts them into words. */
#pragma once

#include "assay/base/memory.h"

typedef struct {
    const char *key, *parent;    /* the parent's key, or NULL */
    size_t start_byte;           /* of the key */
    size_t value_byte, end_byte; /* equal if it holds other fields */
} RecordField;
typedef LIST(RecordField) RecordFields;

/* In the source's order, and not overlapping. None unless the source is JSON or has several "key: value"
 * lines. */
RecordFields fields_find(Arena *arena, const char *source);
/* The field as a sentence; NULL if its value is prose, which speaks for itself. */
const char *field_sentence(Arena *arena, const char *source, const RecordField *field);
