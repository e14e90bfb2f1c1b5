/* KEY=VALUE settings, as given with --option, --meta and --map, and the tables that declare options. */
#pragma once

#include "assay/base/memory.h"

typedef struct {
    const char *key, *value;
} Option;
typedef LIST(Option) Options;

/* Appends "KEY=VALUE"; anything else is a usage error. */
bool options_add(Arena *arena, Options *options, const char *setting, Error *error);
/* The last value given for the key, or the fallback. `options` may be NULL here and below. */
const char *options_get(const Options *options, const char *key, const char *fallback);

/* --- Declaring --- */

typedef enum { OPTION_TEXT, OPTION_CHOICE, OPTION_FLAG, OPTION_NUMBER, OPTION_COUNT, OPTION_ANY } OptionKind;

typedef struct {
    OptionKind kind;
    const char *words; /* a text's placeholder ("FILE"), or the words that are allowed ("fast|exact") */
    double low, high;
} OptionValues;

enum { NO_LIMIT = INT32_MAX };

/* clang-format off */
#define TAKES_TEXT(placeholder)  {OPTION_TEXT, placeholder, 0, 0}
#define TAKES_CHOICE(words)      {OPTION_CHOICE, words, 0, 0}
#define TAKES_FLAG               {OPTION_FLAG, "yes|no", 0, 0}
#define TAKES_NUMBER(low, high)  {OPTION_NUMBER, NULL, low, high}
#define TAKES_COUNT(low, high)   {OPTION_COUNT, NULL, low, high}
#define TAKES_COUNT_OR(words, low, high) {OPTION_COUNT, words, low, high}
/* As a table's last row, it admits every key that has no row. */
#define TAKES_ANY_KEY            {OPTION_ANY, "VALUE", 0, 0}
/* clang-format on */

/* An option's one declaration: it gives the check, the default, the help, completion and docs/options.md.
 * A table ends with a row without a key, and NULL is an empty table. */
typedef struct {
    const char *key;
    OptionValues takes;
    const char *fallback; /* the default, as a user would type it; NULL if there is no fixed one */
    const char *help;
} OptionSpec;

/* A command's options, or some of them, as the help lists them. */
typedef struct {
    const char *name;    /* of the scorer, probe or the like that takes them; NULL if they are shared */
    const char *summary; /* of that; or who shares them, as in "every probe"; NULL for the whole command */
    const OptionSpec *table;
    StringList sharers; /* the names that share them; empty for all */
} OptionGroup;
typedef LIST(OptionGroup) OptionGroups;

/* The row that admits the key, or NULL. */
const OptionSpec *options_find(const OptionSpec *table, const char *key);
const OptionSpec *options_join(Arena *arena, const OptionSpec *first, const OptionSpec *second);
/* The rows with these keys, which have spaces between. */
const OptionSpec *options_only(Arena *arena, const OptionSpec *table, const char *keys);
/* An unknown key, or a value that its row does not allow, is a usage error. */
bool options_check(const OptionSpec *table, const Options *options, Error *error);

/* --- Reading, after options_check. The table must have the key. --- */

/* The value that was given, or else the row's default, or NULL. */
const char *option_text(const OptionSpec *table, const Options *options, const char *key);
bool option_is(const OptionSpec *table, const Options *options, const char *key, const char *word);
/* Without a value or a default these are false and 0. */
bool option_flag(const OptionSpec *table, const Options *options, const char *key);
double option_number(const OptionSpec *table, const Options *options, const char *key);
size_t option_count(const OptionSpec *table, const Options *options, const char *key);
/* For a default that is known only at run time. */
double option_number_or(const OptionSpec *table, const Options *options, const char *key, double fallback);
/* For a limit that is known only at run time: a greater value is a usage error, and a greater default is
 * lowered. *count holds the default if the row has none. */
bool option_count_up_to(const OptionSpec *table, const Options *options, const char *key, size_t most,
                        size_t *count, Error *error);

/* True/false, yes/no, on/off or 1/0, in any case. Is false, and leaves *flag alone, for other text or NULL.
 */
bool option_parse_flag(const char *text, bool *flag);
