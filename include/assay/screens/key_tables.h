/* The screens' tables of actions, from which the manual's page of keys is made. */
#pragma once

#include "assay/ui/app.h"

typedef struct {
    const char *title;
    const Action *actions; /* ended by {0} */
} KeyTable;

typedef LIST(KeyTable) KeyTables;

/* In the order in which a user meets the screens. */
KeyTables screens_key_tables(Arena *arena);
