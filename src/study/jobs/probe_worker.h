/* A worker that puts one item at a time to a probe's model, and never touches the study. A crash or Ctrl-C
 * thus loses nothing that was answered, and need not wait for the model. */
#pragma once

#include "assay/probes/probe.h"
#include "process.h"

typedef struct {
    enum { PROBE_PENDING, PROBE_ANSWERED, PROBE_DECLINED, PROBE_FAILED } state;
    const char *reason; /* if it was declined or failed */
    VerdictList verdicts;
} ProbeReply;

/* The worker is a copy of this process, so that it has the prepared probe. End it with process_stop. */
bool probe_worker_start(Process *process, const Probe *probe, size_t threads, Error *error);
/* The worker must be idle. */
void probe_worker_ask(Process *process, const Item *item);
/* Never waits. Fails where the run cannot go on. */
bool probe_worker_read(Process *process, Arena *arena, const Progress *listener, ProbeReply *reply,
                       Error *error);
