/* Answers requests from the cache, and has threads send the rest. */
#include "assay/base/draft.h"
#include "assay/base/files.h"
#include "assay/net/llm_tally.h"
#include "llm_parts.h"

#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <string.h>
#include <time.h>

/* After so many failed calls in a row the server is left alone for a while, or a job of many items would
 * wait out the retries of each. */
enum { FAILURE_LIMIT = 3, REST_SECONDS = 30, TICK_NANOSECONDS = 100000000, NANOSECONDS = 1000000000 };
/* How many cut replies are asked for again to see how they end, and with how many tokens more. */
enum { HABIT_TRIALS = 3, TRIAL_TOKENS = 1024 };

typedef struct {
    const LlmRequest *request;
    LlmReply *reply;
    const char *path; /* in the cache */
    int retries;
    bool is_done, has_failed;
} PendingRequest;

typedef struct {
    Llm *llm;
    LIST(PendingRequest *) pendings;
    atomic_size_t next, done;
    atomic_bool has_failed;
    bool is_cancelled;
    Error error; /* the first */
    sem_t ended; /* posted by each thread */
} Batch;

typedef struct {
    Batch *batch;
    Http *http;
    Arena arena; /* holds its replies */
    pthread_t thread;
} Sender;

/* --- The cache --- */

static const char *cache_path(const Llm *llm, Arena *arena, const LlmRequest *request, Error *error) {
    Arena scratch = {0};
    const char *body = llm_write_request(llm, &scratch, request, 0, error);
    /* The sample counts even where the config removes the seed. */
    const UidText key = uid_text(
        uid_add_integer(uid_add_string(uid_add_string((Uid){0}, llm->identity), body), request->sample));
    arena_free(&scratch);
    return body ? arena_printf(arena, "%s/%.2s/%s.json", llm->folder, key.text, key.text + 2) : NULL;
}

/* A damaged file is as good as none, and so is the reply to a prompt that was cut. */
static bool cache_read(Arena *arena, const PendingRequest *pending) {
    Buffer body = {0};
    Error ignored;
    const bool ok = file_read(pending->path, &body, &ignored) &&
                    llm_read_reply(arena, pending->request, buffer_string(&body), pending->reply, &ignored) &&
                    pending->reply->outcome != LLM_TOO_LONG;
    buffer_free(&body);
    pending->reply->is_cached = ok;
    return ok;
}

static bool cache_write(Arena *arena, const char *path, const char *body, Error *error) {
    return folder_create(path_folder(arena, path), error) &&
           (draft_write(path, DRAFT_CACHED, 0600, body) ||
            error_set(error, "cannot keep the reply in %s: %s", path, strerror(errno)));
}

/* --- Sending --- */

static bool run_pending(Sender *sender, Arena *scratch, PendingRequest *pending, Error *error) {
    const Progress progress = {.is_cancelled = &sender->batch->is_cancelled};
    const char *body = NULL;
    if (!llm_send(sender->batch->llm, sender->http, scratch, pending->request, &progress, &body,
                  &pending->retries, error))
        return false;
    /* This is not kept, since the server can be given a longer context. */
    *pending->reply = (LlmReply){.outcome = LLM_TOO_LONG, .text = ""};
    return !body ||
           (llm_read_reply(&sender->arena, pending->request, body, pending->reply, error) &&
            (pending->reply->outcome == LLM_TOO_LONG || cache_write(scratch, pending->path, body, error)));
}

/* After a failure the requests under way are finished, since they are paid for. */
static void *run_pendings(void *argument) {
    Sender *sender = argument;
    Batch *batch = sender->batch;
    Arena scratch = {0};
    for (size_t i = batch->next++; i < batch->pendings.count && !batch->has_failed; i = batch->next++) {
        PendingRequest *pending = batch->pendings.items[i];
        Error error = {0};
        pending->is_done = run_pending(sender, &scratch, pending, &error);
        pending->has_failed = !pending->is_done && error.kind != ERROR_INTERRUPTED;
        if (!pending->is_done && !atomic_exchange(&batch->has_failed, true))
            batch->error = error;
        batch->done++;
        arena_clear(&scratch);
    }
    arena_free(&scratch);
    sem_post(&batch->ended);
    return NULL;
}

static void free_sender(void *sender) {
    arena_free(&((Sender *)sender)->arena);
}

static bool await_tick(sem_t *ended) {
    struct timespec until;
    clock_gettime(CLOCK_REALTIME, &until);
    until.tv_sec += (until.tv_nsec + TICK_NANOSECONDS) / NANOSECONDS;
    until.tv_nsec = (until.tv_nsec + TICK_NANOSECONDS) % NANOSECONDS;
    return sem_timedwait(ended, &until) == 0;
}

static bool send_batch(Batch *batch, Arena *arena, const Progress *progress, Error *error) {
    Llm *llm = batch->llm;
    if (!llm_check_key(llm, error))
        return false;
    const size_t wanted = MIN(llm->concurrency, batch->pendings.count);
    for (size_t i = 0; i < wanted; i++)
        if (!llm->connections[i] && !(llm->connections[i] = http_open(llm->arena, error)))
            return false;
    const char *activity = arena_printf(arena, "Asking %s", llm->name);
    Sender *senders = ARENA_NEW(arena, Sender, wanted);
    size_t started = 0;
    sem_init(&batch->ended, 0, 0);
    for (; started < wanted; started++) {
        senders[started] = (Sender){.batch = batch, .http = llm->connections[started]};
        arena_defer(arena, free_sender, &senders[started]);
        if (pthread_create(&senders[started].thread, NULL, run_pendings, &senders[started]) != 0)
            break;
    }
    for (size_t ended = 0; ended < started; ended += await_tick(&batch->ended))
        if (!progress_advance(progress, activity, (int64_t)batch->done, (int64_t)batch->pendings.count,
                              error))
            batch->is_cancelled = true;
    for (size_t i = 0; i < started; i++)
        pthread_join(senders[i].thread, NULL);
    sem_destroy(&batch->ended);
    if (batch->has_failed)
        *error = batch->error;
    return !batch->has_failed && (started || error_set(error, "cannot start a thread; try again"));
}

static bool send_unless_resting(Batch *batch, Arena *arena, const Progress *progress, Error *error) {
    Llm *llm = batch->llm;
    if (llm->failures >= FAILURE_LIMIT && clock_seconds() - llm->failed_seconds < REST_SECONDS) {
        *error = llm->last_failure;
        return false;
    }
    if (send_batch(batch, arena, progress, error)) {
        llm->failures = 0;
        return true;
    }
    if (error->kind == ERROR_INTERRUPTED)
        return false;
    if (error->kind != ERROR_UNABLE)
        error->kind = ERROR_FAILURE;
    error_format_prefix(error, "%s", llm->name);
    llm->failures++;
    llm->failed_seconds = clock_seconds();
    llm->last_failure = *error;
    return false;
}

/* Leaves an errand for each request, with its reply judged, and none of them counted. */
static bool fetch_all(Llm *llm, Arena *arena, const LlmRequest *requests, size_t count,
                      const Progress *progress, LlmReply *replies, PendingRequest *pendings, Error *error) {
    Batch batch = {.llm = llm};
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        pendings[i] =
            (PendingRequest){&requests[i], &replies[i], .path = cache_path(llm, arena, &requests[i], error)};
        ok = pendings[i].path &&
             progress_advance(progress, "Looking for cached replies", (int64_t)i, (int64_t)count, error);
        const bool is_cached = ok && cache_read(arena, &pendings[i]);
        if (!is_cached)
            replies[i] = (LlmReply){.outcome = LLM_UNSENT, .text = ""};
        pendings[i].is_done = ok && (is_cached || llm_is_dry_run());
        if (!pendings[i].is_done)
            LIST_PUSH(arena, &batch.pendings, &pendings[i]);
    }
    ok = ok && (!batch.pendings.count || send_unless_resting(&batch, arena, progress, error));
    for (size_t i = 0; i < count; i++)
        if (pendings[i].is_done)
            llm_judge_reply(arena, &requests[i], &replies[i]);
    return ok;
}

static void count_pending(const Llm *llm, const PendingRequest *pending) {
    if (pending->is_done || pending->has_failed)
        llm_tally_add(llm, pending->request, pending->is_done ? pending->reply : NULL, pending->retries);
}

/* With more room, an answer ends, and thoughts reach their end mark or go on. */
static bool try_habit(Llm *llm, Arena *arena, LlmRequest request, const Progress *progress, Error *error) {
    const Progress quiet = {.is_cancelled = progress ? progress->is_cancelled : NULL};
    LlmReply reply;
    PendingRequest pending;
    llm->habit_trials++;
    request.max_tokens = llm_reply_limit(llm, &request) - llm->reasoning_tokens + TRIAL_TOKENS;
    const bool ok = fetch_all(llm, arena, &request, 1, &quiet, &reply, &pending, error);
    llm->habit = ok ? llm_learn_habit(&reply, 1) : HABIT_UNKNOWN;
    /* It costs, but what became of it is no item's outcome. */
    reply.outcome = reply.outcome == LLM_UNSENT ? LLM_UNSENT : LLM_ANSWERED;
    count_pending(llm, &pending);
    return ok;
}

/* Where a chat template opens the thoughts, those that are cut have no mark at all. So a cut reply is an
 * answer only from a model that has been seen to finish one without thinking. */
static bool doubt_cut_replies(Llm *llm, Arena *arena, const LlmRequest *requests, size_t count,
                              const Progress *progress, LlmReply *replies, Error *error) {
    for (size_t i = 0; i < count && llm->habit == HABIT_UNKNOWN; i++) {
        if (!llm_may_be_thoughts(&requests[i], &replies[i]))
            continue;
        llm->habit = llm_learn_habit(replies, count);
        if (llm->habit == HABIT_UNKNOWN && llm->habit_trials < HABIT_TRIALS &&
            !try_habit(llm, arena, requests[i], progress, error))
            return false;
    }
    for (size_t i = 0; i < count && llm->habit != HABIT_ANSWERS; i++)
        if (llm_may_be_thoughts(&requests[i], &replies[i]))
            replies[i] = (LlmReply){LLM_STILL_THINKING,
                                    replies[i].is_cached,
                                    .is_cut = true,
                                    .text = "",
                                    .prompt_tokens = replies[i].prompt_tokens,
                                    .reply_tokens = replies[i].reply_tokens};
    return true;
}

bool llm_ask_all(Llm *llm, Arena *arena, const LlmRequest *requests, size_t count, const Progress *progress,
                 LlmReply *replies, Error *error) {
    PendingRequest *pendings = ARENA_NEW(arena, PendingRequest, count);
    const bool ok = fetch_all(llm, arena, requests, count, progress, replies, pendings, error) &&
                    doubt_cut_replies(llm, arena, requests, count, progress, replies, error);
    for (size_t i = 0; i < count; i++)
        count_pending(llm, &pendings[i]);
    return ok;
}

bool llm_ask(Llm *llm, Arena *arena, const LlmRequest *request, const Progress *progress, LlmReply *reply,
             Error *error) {
    /* One request is no job of its own, and must not take over the caller's bar. */
    const Progress quiet = {.is_cancelled = progress ? progress->is_cancelled : NULL};
    return llm_ask_all(llm, arena, request, 1, &quiet, reply, error);
}
