/* A command's row in the table, and what its handler is given. */
#pragma once

#include "assay/base/options.h"
#include "assay/study/select.h"

typedef struct Command Command;

typedef struct {
    Arena *arena; /* freed when the command ends */
    const Command *command;
    StringList operands;      /* after the command's name */
    Options flags;            /* by long name without dashes; a switch has the value "" */
    Options options;          /* from --option */
    const Progress *progress; /* warnings and a bar on standard error */
    Store *store;             /* set by invocation_open, and closed when the command ends */
    bool lacks_study;         /* invocation_open failed on a study that must exist already */
    bool has_failed_gate;     /* the command did its work, but --fail-if was met: it exits with 3 */
} Invocation;

enum { ANY_NUMBER = 1 << 30 };

struct Command {
    const char *name;
    const char *operands; /* as the help shows them: "STUDY FILE|DIR..." */
    size_t least_operands, most_operands;
    const char *flags;   /* long names from the table in flags.c, with spaces between */
    const char *summary; /* one line; NULL hides the command from the help */
    /* Appends what `assay help NAME` says after the flags, such as the formats or reports on offer. May be
     * NULL. */
    void (*details)(Buffer *text);
    /* What it takes with --option, for the help, completion and the manual. May be NULL. */
    OptionGroups (*options)(Arena *arena);
    const char *group_title; /* stands over the groups that have names: "Scorers" */
    /* The caller prints the error, and exits with 2 for ERROR_USAGE and 1 for the other kinds. */
    bool (*run)(Invocation *invocation, Error *error);
};

/* In the help's order, ended by NULL. */
extern const Command *const command_table[];
const Command *command_find(const char *name);

/* The flag's last value, or the fallback. */
const char *invocation_flag(const Invocation *invocation, const char *name, const char *fallback);
bool invocation_has(const Invocation *invocation, const char *name);
/* Every value of a flag that may be repeated. */
StringList invocation_values(const Invocation *invocation, const char *name);
/* The KEY=VALUE pairs of a flag such as --meta. */
bool invocation_pairs(const Invocation *invocation, const char *name, Options *pairs, Error *error);
/* Leaves *value alone when the flag is absent. Anything but a whole number in range is a usage error. */
bool invocation_integer(const Invocation *invocation, const char *name, int64_t low, int64_t high,
                        int64_t *value, Error *error);
/* --seed, which is 1 unless given. */
bool invocation_seed(const Invocation *invocation, uint64_t *seed, Error *error);
/* From --where and --ref. */
Selection invocation_selection(const Invocation *invocation);
/* Opens the study that the first operand names, as invocation->store. */
bool invocation_open(Invocation *invocation, StoreMode mode, Error *error);
