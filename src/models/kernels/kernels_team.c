/* A pool of threads in which a round waits only for those that took a job. OpenMP's rounds wait for every
 * thread, which on a busy computer costs each round a turn of the scheduler. */
#include "kernels_team.h"

#include "assay/base/memory.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <time.h>

/* Waking a thread takes longer than many jobs do, so one that waits stays awake this long. */
enum { SPIN_NANOSECONDS = 300000, SPINS_FOR_THE_LOCK = 200 };

typedef struct {
    void (*job)(void *context, size_t index);
    void *context;
    size_t count;
    atomic_size_t next;
} Round;

struct KernelTeam {
    void (*prepare)(void);
    pthread_t *threads;
    size_t thread_count;
    atomic_size_t numbered;
    pthread_mutex_t mutex; /* guards each change of what follows */
    pthread_cond_t begun, ended;
    Round *round; /* NULL once all its jobs are taken */
    atomic_size_t round_count, busy_count;
    bool is_closing;
};

static _Thread_local size_t member;

size_t kernel_team_member(void) {
    return member;
}

static int64_t nanoseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

static void lock(KernelTeam *team) {
    for (int i = 0; i < SPINS_FOR_THE_LOCK; i++)
        if (pthread_mutex_trylock(&team->mutex) == 0)
            return;
    pthread_mutex_lock(&team->mutex);
}

/* Returns with the lock, when `counter` equals `value`, or with `until_equal` false when it differs. */
static void await(KernelTeam *team, pthread_cond_t *change, const atomic_size_t *counter, size_t value,
                  bool until_equal) {
    const int64_t deadline = nanoseconds() + SPIN_NANOSECONDS;
    while ((*counter == value) != until_equal && nanoseconds() < deadline)
        continue;
    lock(team);
    while ((*counter == value) != until_equal)
        pthread_cond_wait(change, &team->mutex);
}

static void take_jobs(Round *round) {
    for (size_t index = round->next++; index < round->count; index = round->next++)
        round->job(round->context, index);
}

static void *serve(void *argument) {
    KernelTeam *team = argument;
    member = ++team->numbered;
    team->prepare();
    for (size_t seen = 0;;) {
        await(team, &team->begun, &team->round_count, seen, false);
        seen = team->round_count;
        Round *round = team->round;
        const bool is_closing = team->is_closing;
        team->busy_count += round != NULL;
        pthread_mutex_unlock(&team->mutex);
        if (is_closing)
            return NULL;
        if (!round)
            continue;
        take_jobs(round);
        lock(team);
        if (--team->busy_count == 0)
            pthread_cond_signal(&team->ended);
        pthread_mutex_unlock(&team->mutex);
    }
}

KernelTeam *kernel_team_new(size_t size, void (*prepare)(void)) {
    KernelTeam *team = memory_new(1, sizeof *team);
    team->prepare = prepare;
    team->threads = memory_new(size, sizeof *team->threads);
    pthread_mutex_init(&team->mutex, NULL);
    pthread_cond_init(&team->begun, NULL);
    pthread_cond_init(&team->ended, NULL);
    /* If a thread cannot be had, the others do its share. */
    while (team->thread_count + 1 < size &&
           pthread_create(&team->threads[team->thread_count], NULL, serve, team) == 0)
        team->thread_count++;
    return team;
}

/* No round means the end. */
static void begin(KernelTeam *team, Round *round) {
    lock(team);
    team->round = round;
    team->is_closing = !round;
    team->round_count++;
    pthread_mutex_unlock(&team->mutex);
    pthread_cond_broadcast(&team->begun);
}

void kernel_team_free(KernelTeam *team) {
    begin(team, NULL);
    for (size_t i = 0; i < team->thread_count; i++)
        pthread_join(team->threads[i], NULL);
    pthread_cond_destroy(&team->begun);
    pthread_cond_destroy(&team->ended);
    pthread_mutex_destroy(&team->mutex);
    free(team->threads);
    free(team);
}

void kernel_team_each(KernelTeam *team, size_t count, void (*job)(void *context, size_t index),
                      void *context) {
    Round round = {job, context, count, 0};
    if (count < 2) {
        take_jobs(&round);
        return;
    }
    begin(team, &round);
    take_jobs(&round);
    lock(team);
    team->round = NULL;
    pthread_mutex_unlock(&team->mutex);
    await(team, &team->ended, &team->busy_count, 0, true);
    pthread_mutex_unlock(&team->mutex);
}
