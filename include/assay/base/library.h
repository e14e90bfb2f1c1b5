/* Shared libraries that are loaded when first needed. Linking a large one would slow every start of the
 * program, and of each worker, for the sake of a few commands. */
#pragma once

#include "assay/base/memory.h"

typedef struct {
    const char *name;
    void *pointer; /* the address of the function pointer to set */
} LibrarySymbol;

/* For a struct whose members are named for the functions and declared with LIBRARY_FUNCTION. */
#define LIBRARY_FUNCTION(name) __typeof__(name) *name /* NOLINT(bugprone-macro-parentheses) */
#define LIBRARY_SYMBOL(functions, name)                                                                      \
    { #name, &(functions).name }

/* Loads the first of `files` (sonames with spaces between) that is installed, and sets every pointer from it
 * or from the libraries that it needs. It stays loaded. The error names the Debian package to install. */
bool library_load(const char *files, const char *package, const LibrarySymbol *symbols, size_t count,
                  Error *error);
