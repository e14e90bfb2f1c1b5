/* Telling a file's encoding, and turning its bytes into UTF-8 as they arrive. */
#pragma once

#include "assay/base/buffer.h"

typedef struct Decoder Decoder;

/* The encoding of a sample from the start of a file, as a static name that decoder_open takes, or NULL where
 * the detector is unsure. `is_whole` says that the sample is all of the file. *is_guess is set for any but
 * Unicode's own. Damaged UTF-8, and a binary file, are "UTF-8". */
const char *encoding_detect(const char *data, size_t size, bool is_whole, bool *is_guess);

/* Takes any name that ICU knows. NULL with ERROR_USAGE for another. */
Decoder *decoder_open(const char *encoding, Error *error);
/* Appends what can be decoded so far, without a leading byte order mark, and keeps an unfinished sequence
 * for the next call. U+0000 comes out as a zero byte. On invalid bytes it fails with ERROR_FAILURE, having
 * appended all that came before them. */
bool decoder_feed(Decoder *decoder, const char *data, size_t size, bool is_last, Buffer *utf8, Error *error);
/* Takes NULL. */
void decoder_close(Decoder *decoder);
