/* Has the app wake a screen whenever the live scorer needs it. */
#pragma once

#include "assay/study/runs/live.h"
#include "assay/ui/app.h"

/* {0} watches nothing. */
typedef struct {
    App *app;
    Live *live;
    int descriptors[LIVE_DESCRIPTORS];
    size_t count;
} LiveWatch;

/* Call it after each use of the scorer, whose descriptors change. The screen's `idle` follows each reply. */
void live_watch(LiveWatch *watch, App *app, Live *live);
void live_watch_stop(LiveWatch *watch);
