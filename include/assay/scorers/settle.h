/* Reading a scorer's options into the settings that identify its run. */
#pragma once

#include "assay/scorers/scorer.h"

typedef struct {
    Arena *arena;
    const OptionSpec *table;
    const Options *options; /* checked against the table already */
    Options *settings;      /* each option that is read is appended, in one spelling */
    Error *error;
} Settling;

/* A scorer settles alike in the parent and in each worker: `configure` gives the scorer's settings, and
 * `load` an empty list. */
Settling settling_for(Arena *arena, const Scorer *scorer, Options *settings, Error *error);

/* These read as option_number and its kin do. */
double settle_number(const Settling *settling, const char *key);
double settle_number_or(const Settling *settling, const char *key, double fallback);
size_t settle_count(const Settling *settling, const char *key);
bool settle_count_up_to(const Settling *settling, const char *key, size_t most, size_t *count);
bool settle_flag(const Settling *settling, const char *key);
bool settle_is(const Settling *settling, const char *key, const char *word);
