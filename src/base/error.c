/* Writes error messages. */
#include "assay/base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void error_format(Error *error, ErrorKind kind, const char *format, ...) {
    /* An argument may be the old message. */
    char message[sizeof error->message];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    memcpy(error->message, message, strlen(message) + 1);
    error->kind = kind;
}

void error_format_prefix(Error *error, const char *format, ...) {
    char context[sizeof error->message / 2];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(context, sizeof context, format, arguments);
    va_end(arguments);
    error_format(error, error->kind, "%s: %s", context, error->message);
}
