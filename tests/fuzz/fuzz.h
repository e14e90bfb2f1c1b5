/* What the fuzz targets share. An input is lines of KEY=VALUE settings and then files, each under a line
 * "==> NAME <==", as `head` prints them. */
#pragma once

#include "assay/base/buffer.h"
#include "assay/base/options.h"
#include "assay/store/store.h"
#include "support/unit.h"

#define PART_OPENING "\n==> "
#define PART_CLOSING " <==\n"

typedef struct {
    const char *name;
    const char *data; /* any bytes, with a zero byte after them */
    size_t size;
} Part;
typedef LIST(Part) PartList;

typedef struct {
    Options settings; /* valid UTF-8 */
    PartList parts;
    bool is_thorough; /* slow checks are due too */
} FuzzInput;

/* Each target defines this. It aborts on a find, and fails where the parser refuses the input. */
bool fuzz_target(Arena *arena, const FuzzInput *input, Error *error);
/* Takes the bytes apart for fuzz_target. A refusal without a message, or from SQLite, is a find. */
bool fuzz_run(const char *data, size_t size, bool is_thorough, Error *error);

/* The bytes as one of Assay's strings, with U+FFFD for what is not UTF-8. */
const char *fuzz_text(Arena *arena, const char *data, size_t size);
void fuzz_check_text(const char *text);
/* The process's own folder, in memory where the system has such a place. */
const char *fuzz_folder(void);
/* Writes the part into that folder for as long as the arena lasts, and returns its path. NULL unless its name
 * is a plain relative path. */
const char *fuzz_write(Arena *arena, Part part);
/* A study in memory, with the compiled-in files of that path, or empty for NULL. */
Store *fuzz_study(const char *assets);
