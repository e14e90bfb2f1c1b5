/* A forked process that puts one item at a time to the model. It inherits the probe's state, and never
 * touches the study. A crash or Ctrl-C thus loses nothing that was answered, and need not wait for the model.
 */
#pragma once

#include "assay/probes/probe.h"

#include <sys/types.h>

/* {0} has no process. */
typedef struct {
    pid_t process;
    int socket;
} Lane;

typedef struct {
    enum { LANE_WARNS, LANE_ANSWERED, LANE_DECLINED, LANE_FAILED } event; /* after a warning, more comes */
    const char *text;                                                     /* the warning or the reason */
    VerdictList verdicts;
} LaneMessage;

bool lane_open(Lane *lane, Arena *arena, const Probe *probe, size_t threads, Error *error);
/* Ends the process at once. */
void lane_close(Lane *lane);
/* The lane must be idle. */
bool lane_send(const Lane *lane, const Item *item, Error *error);
/* Call it when the socket is readable. Fails where the run cannot go on. */
bool lane_receive(Lane *lane, Arena *arena, LaneMessage *message, Error *error);
