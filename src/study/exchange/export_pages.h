/* Writes the pages of an export: into one file, or into a folder with a file for each. */
#pragma once

#include "assay/formats/format.h"

/* `path` may be NULL. A folder is one that exists, or a name that ends in a slash. */
bool pages_go_to_folder(const char *path);
bool pages_write(Arena *arena, const Format *format, const PageList *pages, const char *path,
                 const Progress *warnings, Error *error);
