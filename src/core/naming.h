/* One walk over the names in a verdict or a record, which either resolves them or stamps them. */
#pragma once

#include "assay/core/amendments.h"

typedef struct {
    const Amendments *amendments;
    Arena *arena;
    const cJSON *written; /* the stamp that the thing has, or NULL */
    cJSON *stamp;         /* the one being made, where names are stamped and not resolved; else NULL */
    bool has_changed;
} Naming;

/* The present name, or NULL if it was removed. Stamping changes no name. */
const char *naming_visit(Naming *naming, const char *subject, const char *name);
/* naming_visit, where what was removed keeps its name. */
const char *naming_keep(Naming *naming, const char *subject, const char *name);

typedef enum { REMOVED_STAYS, REMOVED_IS_MASKED, REMOVED_GOES } RemovedName;
/* Visits a member that is a name or a list of names, in place. Names that become one are listed once. */
void naming_visit_member(Naming *naming, const char *subject, cJSON *object, const char *key,
                         RemovedName removed);
/* The text of a query, with its sets, raters and labels visited. */
const char *naming_visit_query(Naming *naming, const char *query);

/* Takes the stamp off the object, or puts the new one on. True if the walk has changed anything. */
bool naming_finish(const Naming *naming, cJSON *object);
