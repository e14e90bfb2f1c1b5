/* The list of items. */
#pragma once

#include "assay/ui/workbench.h"

bool browse_open(App *app, const char *where, Error *error);
