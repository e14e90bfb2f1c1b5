/* Lists and records that were written into a text, as JSON or as Python prints them. */
#pragma once

#include "assay/base/json.h"

/* NULL unless the whole text is one list or record. NumPy's lists, which have no commas, are taken too. */
cJSON *literal_parse(Arena *arena, const char *text);
