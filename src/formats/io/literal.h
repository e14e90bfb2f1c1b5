/* Lists and records that were written into a text, as JSON or as Python prints them. */
#pragma once

#include "assay/base/json.h"

/* NULL unless the whole text is one list or record. It takes NumPy's lists, which have no commas, and what
 * objects print: array(x) and np.str_(x) are x, and Document(key=x) is a record. */
cJSON *literal_parse(Arena *arena, const char *text);
/* Whether the text starts and ends as a list of texts or objects does, be it sound or not. */
bool literal_resembles_list(const char *text);
