/* Threads that stay, for the hundreds of short rounds of jobs in one pass of a model. */
#pragma once

#include <stddef.h>

typedef struct KernelTeam KernelTeam;

/* `size` counts the calling thread. Each new thread calls `prepare` first. */
KernelTeam *kernel_team_new(size_t size, void (*prepare)(void));
void kernel_team_free(KernelTeam *team);
/* Calls job(context, i) for each i below count, and returns when all are done. One call at a time. */
void kernel_team_each(KernelTeam *team, size_t count, void (*job)(void *context, size_t index),
                      void *context);
/* The calling thread's number in its team, from 0. */
size_t kernel_team_member(void);
