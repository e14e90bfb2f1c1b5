/* Both ends of a lane. A message is a JSON object after its size. */
#include "probe_lane.h"

#include "assay/base/utf8.h"
#include "assay/core/item_json.h"
#include "assay/core/verdict_json.h"
#include "assay/net/llm_tally.h"
#include "assay/probes/subject.h"
#include "child.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

static bool transfer(int socket, void *data, size_t size, bool sends) {
    for (char *at = data; size > 0;) {
        const ssize_t done = sends ? send(socket, at, size, MSG_NOSIGNAL) : recv(socket, at, size, 0);
        if (done == 0 || (done < 0 && errno != EINTR))
            return false;
        at += MAX(done, 0);
        size -= (size_t)MAX(done, 0);
    }
    return true;
}

/* Closes the object, and frees it. */
static bool send_object(int socket, Buffer *object) {
    buffer_add_byte(object, '}');
    const bool ok = transfer(socket, &object->size, sizeof object->size, true) &&
                    transfer(socket, object->data, object->size, true);
    buffer_free(object);
    return ok;
}

/* NULL once the other end is gone. */
static const cJSON *receive_object(int socket, Arena *arena) {
    size_t size = 0;
    if (!transfer(socket, &size, sizeof size, false))
        return NULL;
    char *text = arena_alloc(arena, size + 1, 1);
    return transfer(socket, text, size, false) ? json_parse(arena, text, size, NULL, &(Error){0}) : NULL;
}

/* --- The child --- */

static void send_warning(void *socket, const char *warning) {
    Buffer object = {0};
    buffer_add_byte(&object, '{');
    json_write_member(&object, "warning", warning);
    (void)send_object(*(const int *)socket, &object);
}

static void write_answer(Buffer *object, const ProbeAnswer *answer) {
    if (answer->declined || answer->verdicts.count == 0) {
        json_write_member(object, "declined", answer->declined ? answer->declined : "nothing to ask");
        return;
    }
    json_write_key(object, "verdicts");
    buffer_add_byte(object, '[');
    for (size_t i = 0; i < answer->verdicts.count; i++) {
        json_write_comma(object);
        verdict_write(object, &answer->verdicts.items[i]);
    }
    buffer_add_byte(object, ']');
}

static void write_error(Buffer *object, Error *error) {
    /* A message that was cut to fit may end inside a character. */
    error->message[utf8_valid_size(error->message, strlen(error->message))] = '\0';
    json_write_member(object, "error", error->message);
    json_write_key(object, "kind");
    json_write_number(object, error->kind);
}

static _Noreturn void serve(int socket, Arena *lasting, Probe probe, size_t threads) {
    const Progress progress = {.warn = send_warning, .context = &socket};
    probe.progress = &progress;
    Error error;
    const TransformerOptions options = {.is_int8 = probe.is_int8, .threads = threads};
    Subject *subject = subject_open(lasting, probe.model, options, &error);
    Arena arena = {0};
    for (const cJSON *request = NULL; (request = receive_object(socket, &arena)); arena_clear(&arena)) {
        Item item;
        ProbeAnswer answer = {0};
        Buffer object = {0};
        buffer_add_byte(&object, '{');
        if (subject && item_read(&arena, request, &item, &error) &&
            probe_answer_item(&probe, subject, &arena, &item, &answer, &error))
            write_answer(&object, &answer);
        else
            write_error(&object, &error);
        llm_tally_hand_over(&object);
        if (!send_object(socket, &object))
            break;
    }
    _exit(0);
}

/* --- The parent --- */

bool lane_open(Lane *lane, Arena *arena, const Probe *probe, size_t threads, Error *error) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return error_set(error, "cannot start a worker: %s; try fewer --jobs", strerror(errno));
    const pid_t process = fork();
    const int reason = errno;
    if (process == 0) {
        (void)prctl(PR_SET_PDEATHSIG, SIGKILL);
        (void)prctl(PR_SET_NAME, "assay-worker");
        close(ends[0]);
        llm_tally_forget();
        serve(ends[1], arena, *probe, threads);
    }
    close(ends[1]);
    if (process < 0) {
        close(ends[0]);
        return error_set(error, "cannot start a worker: %s; try fewer --jobs", strerror(reason));
    }
    *lane = (Lane){process, ends[0]};
    return true;
}

void lane_close(Lane *lane) {
    if (!lane->process)
        return;
    (void)kill(lane->process, SIGKILL);
    child_wait(lane->process);
    close(lane->socket);
    *lane = (Lane){0};
}

static bool refuse_dead(Error *error) {
    return error_set(error,
                     "the model's process has ended, perhaps for want of memory; run the command again "
                     "to go on, with fewer --jobs if you gave several");
}

bool lane_send(const Lane *lane, const Item *item, Error *error) {
    Buffer object = {0};
    buffer_add_byte(&object, '{');
    item_write_members(&object, item);
    return send_object(lane->socket, &object) || refuse_dead(error);
}

bool lane_receive(Lane *lane, Arena *arena, LaneMessage *message, Error *error) {
    const cJSON *object = receive_object(lane->socket, arena);
    if (!object)
        return refuse_dead(error);
    (void)llm_tally_take_over(json_get(object, "llm"));
    const char *warning = json_get_string(object, "warning"), *failure = json_get_string(object, "error");
    const char *declined = json_get_string(object, "declined");
    const ErrorKind kind = (ErrorKind)json_get_number(object, "kind", ERROR_FAILURE);
    if (failure && kind != ERROR_INPUT) {
        error_format(error, kind, "%s", failure);
        return false;
    }
    *message = warning    ? (LaneMessage){.event = LANE_WARNS, .text = warning}
               : failure  ? (LaneMessage){.event = LANE_FAILED, .text = failure}
               : declined ? (LaneMessage){.event = LANE_DECLINED, .text = declined}
                          : (LaneMessage){.event = LANE_ANSWERED};
    JSON_EACH(json, json_get(object, "verdicts")) {
        Verdict verdict;
        if (!verdict_read(arena, json, &verdict, error))
            return false;
        LIST_PUSH(arena, &message->verdicts, verdict);
    }
    return true;
}
