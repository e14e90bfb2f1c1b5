/* The flags that commands choose from, and the parser of a command's arguments. */
#pragma once

#include "assay/cli/command.h"

typedef struct {
    const char *name;
    char letter;       /* its short form, or 0 */
    const char *value; /* the value's name in the help; NULL for a switch */
    const char *help;
} Flag;

/* NULL if there is no such flag. */
const Flag *flag_find(const char *name);
/* Fills in the invocation's operands, flags and options. Every failure is a usage error. */
bool flags_parse(Invocation *invocation, const StringList *arguments, Error *error);
