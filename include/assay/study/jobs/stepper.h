/* Runs long work a few milliseconds at a time, so that a screen can take keys in between. The work has a
 * thread for its stack, but never runs at the same time as its caller: it pauses inside progress_advance. So
 * the two may share a store, as long as the work has no transaction or query open at that point. */
#pragma once

#include "assay/base/progress.h"

typedef struct Stepper Stepper;
typedef bool (*SteppedWork)(void *context, const Progress *progress, Error *error);

/* Nothing runs until the first step. NULL on failure. */
Stepper *stepper_open(SteppedWork work, void *context, Error *error);
/* Lets the work run for about that long. False when the work has failed. */
bool stepper_step(Stepper *stepper, double seconds, Error *error);
bool stepper_is_done(const Stepper *stepper);
/* How far the work's present activity has come, from 0 to 1. */
double stepper_share(const Stepper *stepper);
/* Unfinished work is interrupted, and has returned when this does. Takes NULL. */
void stepper_close(Stepper *stepper);
