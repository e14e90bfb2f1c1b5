/* A child process and its three pipes, over which go requests and replies, a JSON object to a line, and its
 * log. Every job runs in one. Nothing here waits for a process that is running. */
#pragma once

#include "assay/base/buffer.h"
#include "assay/base/progress.h"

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
    Buffer replies;      /* read and not yet consumed */
    size_t scanned_byte; /* the replies have no line break before this */
    Buffer log;          /* the end of its standard error */
} Process;

/* What the child runs: `assay WORDS...`, or the function in a copy of this process. The latter is for state
 * that would be slow to make again, and this process must then never have run a model or a thread. */
typedef struct {
    StringList words;
    void (*function)(void *context);
    void *context;
} ProcessMain;

/* The child has a session of its own, so that Ctrl-C does not end it and Ctrl-Z cannot stop it while it holds
 * a lock. The pipes are its standard descriptors, and it has no others. */
bool process_start(Process *process, const ProcessMain *program, Error *error);
/* For a child that keeps nothing: has it killed when its parent ends, and names it for `ps`. */
void process_become_worker(void);
/* Lowers the priority of the process and of all that it starts. */
void process_lower_priority(const Process *process);
/* Writes as much of the requests as the pipe will take now. */
void process_send(Process *process);
/* Moves what the pipes will take and give now. */
void process_exchange(Process *process);
/* The size of the line that now starts the replies, with its break; 0 if none is complete. Blank lines before
 * it are dropped, and so are progress lines and warnings, which go to the listener (or NULL). */
size_t process_find_reply(Process *process, const Progress *listener);
void process_drop_reply(Process *process, size_t size);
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
