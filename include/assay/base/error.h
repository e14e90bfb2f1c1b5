/* Errors that travel up and gather context. Only the front ends print them. */
#pragma once

#include <stdbool.h>

#define PRINTF_LIKE(format_index, first_index) __attribute__((format(printf, format_index, first_index)))

typedef enum {
    ERROR_FAILURE,     /* the work cannot go on */
    ERROR_INPUT,       /* one row of the input is bad, and the rest may still be read */
    ERROR_USAGE,       /* the command line is wrong */
    ERROR_INTERRUPTED, /* the user asked to stop */
    ERROR_UNABLE       /* a failure that trying again cannot mend: the server lacks what was asked of it */
} ErrorKind;

typedef struct {
    ErrorKind kind;
    char message[1024]; /* names the thing and the remedy; may hold unsanitised text from data */
} Error;

void error_format(Error *error, ErrorKind kind, const char *format, ...) PRINTF_LIKE(3, 4);
void error_format_prefix(Error *error, const char *format, ...) PRINTF_LIKE(2, 3);

static inline bool error_failed(void) {
    return false;
}

/* Each of these is false, so that a function can end with `return error_set(error, ...)`. */
#define error_set(error, ...) (error_format((error), ERROR_FAILURE, __VA_ARGS__), error_failed())
#define error_input(error, ...) (error_format((error), ERROR_INPUT, __VA_ARGS__), error_failed())
#define error_usage(error, ...) (error_format((error), ERROR_USAGE, __VA_ARGS__), error_failed())
/* Puts "CONTEXT: " before the message and keeps its kind. */
#define error_prefix(error, ...) (error_format_prefix((error), __VA_ARGS__), error_failed())
