/* A worker's process and its three pipes. Nothing here waits for a process that is running. */
#pragma once

#include "assay/scorers/scorer.h"

#include <poll.h>
#include <sys/types.h>

enum { PIPE_REQUESTS, PIPE_REPLIES, PIPE_LOG, PIPE_COUNT };

/* {0} is not running. */
typedef struct {
    pid_t id;
    int pipes[PIPE_COUNT]; /* our ends; -1 once closed */
    int request_reader;    /* the far end, held open so that a write to a dead worker raises no SIGPIPE */
    Buffer requests;       /* written up to sent_byte */
    size_t sent_byte;
    Buffer replies; /* read and not yet consumed */
    Buffer log;     /* the end of its standard error */
} Process;

bool process_start(Process *process, const Scorer *scorer, Error *error);
/* Lowers the priority of the process and of all that it starts. */
void process_give_way(const Process *process);
/* Moves what the pipes will take and give now. */
void process_exchange(Process *process);
/* Ends its input, if that is open and every request is written; true if it did. Later requests go nowhere. */
bool process_end_input(Process *process);
size_t process_descriptors(const Process *process, struct pollfd descriptors[PIPE_COUNT]);
/* NULL while it runs; else how it ended: "exited with status 3". */
const char *process_ending(const Process *process, Arena *arena, bool *is_clean);
/* Whether it has exited as this program does after an error. */
bool process_has_failed(const Process *process);
/* The last line of its standard error; "" if there is none. */
const char *process_last_words(const Process *process, Arena *arena);
/* Ends the input, allows that long for a tidy exit, and then kills the process and all that it started. */
void process_stop(Process *process, double grace_seconds);
/* Kills likewise, but does not wait while a large model's memory is given back. */
void process_abandon(Process *process);
