/* Where an export goes: standard output, a device, or a file that appears whole or not at all. */
#pragma once

#include "assay/base/buffer.h"

typedef struct Output Output;

/* NULL, "-" and "/dev/stdout" mean standard output. A name that ends in ".gz" is packed. NULL on failure. */
Output *output_open(const char *path, Error *error);
/* Writes the text and empties the buffer. */
bool output_write(Output *output, Buffer *text, Error *error);
/* Frees the output. If `ok` the file takes its name; otherwise whatever had that name is untouched. True when
 * it was ok and all is written. */
bool output_close(Output *output, bool ok, Error *error);
