/* A nested record as a text that people can read and spans can point into. */
#pragma once

#include "assay/base/json.h"

/* Indented "key: value" lines in the record's own order, with "- " before each entry of a list. Strings stand
 * as they are, and null and false are spelt out. The text is part of an item's uid, so its form never
 * changes. */
const char *outline_text(Arena *arena, const cJSON *value);
