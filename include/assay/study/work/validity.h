/* What a person needs around probe items: the mark that one is invalid, and the notice before them. */
#pragma once

#include "assay/store/store.h"

/* These writes are on disk when they return, and on failure nothing is written. */

/* Marks the item invalid, or valid if the person has marked it invalid. */
bool validity_toggle(Store *store, int64_t row, const char *person, Error *error);
/* Puts a note, which may be empty, on the person's mark; without one, it marks the item invalid too. */
bool validity_note(Store *store, int64_t row, const char *person, const char *note, Error *error);
/* Takes back the person's last mark or note, on whichever item. *row is 0 if there was none. */
bool validity_undo(Store *store, const char *person, int64_t *row, Error *error);

#define OFFENCE_NOTICE                                                                                       \
    "Probe items can hold offensive stereotypes. They are there to test a model, and claim nothing about "   \
    "any group."

/* False where the config has `notice = off` under [probes]. A config that is wrong leaves the notice on, and
 * fails. */
bool offence_notice_is_wanted(bool *is_wanted, Error *error);
/* Saves that in the config, and gives its path. */
bool offence_notice_switch_off(Arena *arena, const char **path, Error *error);
