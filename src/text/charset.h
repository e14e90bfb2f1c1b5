/* The one way in which an ICU converter is opened, so that a guess and the decoder agree. */
#pragma once

#include <unicode/ucnv.h>

/* A converter that stops at invalid bytes, closed with ucnv_close. NULL for an unknown name. */
UConverter *charset_open(const char *encoding);
