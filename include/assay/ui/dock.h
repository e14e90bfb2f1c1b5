/* A pop-up that hides nothing. */
#pragma once

#include "assay/ui/app.h"

/* Gives the top view, a pop-up, that many rows at the bottom as its area. The views below it get the rest. */
void app_dock(App *app, int rows);
