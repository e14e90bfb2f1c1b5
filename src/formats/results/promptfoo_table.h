/* promptfoo's CSV: a row has a test's variables, and then a column "[PROVIDER] PROMPT" for each system. */
#pragma once

#include "assay/base/json.h"

/* The results in such a row, as promptfoo's JSON has them. NULL for any other row. */
const cJSON *promptfoo_table_rows(Arena *arena, const cJSON *row);
