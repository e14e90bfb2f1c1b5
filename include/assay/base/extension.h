/* Keeps a file from getting a name that promises another format than it holds. */
#pragma once

#include "assay/base/error.h"

#include <stdbool.h>

/* Whether the name ends in the extension, such as ".csv", in any case. A NULL path does not. */
bool extension_is(const char *path, const char *extension);
/* A usage error if the name ends in a well-known extension that is not among `fitting`, which has spaces
 * between them. `what` is the content: "a pack". Takes a NULL path. */
bool extension_check(const char *path, const char *fitting, const char *what, Error *error);

/* What fits a format that the user has named, if it is text. */
#define EXTENSIONS_OF_TEXT ".txt .json .jsonl .ndjson .csv .tsv .md .tex .html .htm"
#define EXTENSIONS_OF_STUDY ".assay .db .sqlite .sqlite3"
