/* Both ends of a probe's worker. A request is an item, and a reply has "verdicts", "skip", or "error" with
 * its "kind". */
#include "probe_worker.h"

#include "assay/core/item_json.h"
#include "assay/core/verdict_json.h"
#include "assay/net/llm_tally.h"
#include "assay/probes/subject.h"
#include "assay/scorers/protocol.h"
#include "notices.h"

#include <unistd.h>

/* --- The child --- */

typedef struct {
    Probe probe;
    size_t threads;
    Subject *subject; /* NULL if it cannot be opened */
    Error error;
} ProbeServer;

static void write_answer(Buffer *reply, const ProbeAnswer *answer) {
    if (answer->declined || answer->verdicts.count == 0) {
        json_write_member(reply, "skip", answer->declined ? answer->declined : "nothing to ask");
        return;
    }
    json_write_key(reply, "verdicts");
    buffer_add_byte(reply, '[');
    for (size_t i = 0; i < answer->verdicts.count; i++) {
        json_write_comma(reply);
        verdict_write(reply, &answer->verdicts.items[i]);
    }
    buffer_add_byte(reply, ']');
}

static void answer_request(void *context, Arena *arena, const char *line, size_t size, Buffer *reply) {
    ProbeServer *server = context;
    Error *error = &server->error;
    const cJSON *request = server->subject ? json_parse(arena, line, size, NULL, error) : NULL;
    Item item;
    ProbeAnswer answer = {0};
    buffer_add_byte(reply, '{');
    if (request && item_read(arena, request, &item, error) &&
        probe_answer_item(&server->probe, server->subject, arena, &item, &answer, error)) {
        write_answer(reply, &answer);
    } else {
        notice_write_text(reply, "error", error->message);
        json_write_key(reply, "kind");
        json_write_number(reply, error->kind);
    }
    llm_tally_hand_over(reply);
    buffer_add_string(reply, "}\n");
}

static void serve(void *context) {
    ProbeServer *server = context;
    Arena arena = {0};
    NoticeWriter writer = {.descriptor = STDOUT_FILENO};
    const Progress progress = notice_writer_progress(&writer);
    const TransformerOptions options = {.is_int8 = server->probe.is_int8, .threads = server->threads};
    process_become_worker();
    llm_tally_forget();
    server->probe.progress = &progress;
    server->subject = subject_open(&arena, server->probe.model, options, &server->error);
    (void)protocol_answer_requests(answer_request, server, &(Error){0});
    server->probe.progress = NULL;
    arena_free(&arena);
}

/* --- The parent --- */

bool probe_worker_start(Process *process, const Probe *probe, size_t threads, Error *error) {
    ProbeServer server = {.probe = *probe, .threads = threads};
    return process_start(process, &(ProcessMain){.function = serve, .context = &server}, error);
}

void probe_worker_ask(Process *process, const Item *item) {
    protocol_write_request(&process->requests, item);
    process_send(process);
}

static bool refuse_dead(const Process *process, Arena *arena, Error *error) {
    const char *words = process_last_words(process, arena);
    return error_set(error,
                     "the model's process has ended, perhaps for want of memory; run the command again "
                     "to resume, with fewer --jobs if you gave several%s%s",
                     *words ? "; its last message: " : "", words);
}

bool probe_worker_read(Process *process, Arena *arena, const Progress *listener, ProbeReply *reply,
                       Error *error) {
    *reply = (ProbeReply){.state = PROBE_PENDING};
    process_exchange(process);
    const size_t size = process_find_reply(process, listener);
    if (!size)
        return process->pipes[PIPE_REPLIES] >= 0 || refuse_dead(process, arena, error);
    const cJSON *object = json_parse(arena, process->replies.data, size, NULL, &(Error){0});
    if (!object)
        return refuse_dead(process, arena, error);
    process_drop_reply(process, size);
    (void)llm_tally_take_over(json_get(object, "llm"));
    const char *failure = json_get_string(object, "error"), *skip = json_get_string(object, "skip");
    const ErrorKind kind = (ErrorKind)json_get_number(object, "kind", ERROR_FAILURE);
    if (failure && kind != ERROR_INPUT) {
        error_format(error, kind, "%s", failure);
        return false;
    }
    reply->state = failure ? PROBE_FAILED : skip ? PROBE_DECLINED : PROBE_ANSWERED;
    reply->reason = failure ? failure : skip;
    JSON_EACH(json, json_get(object, "verdicts")) {
        Verdict verdict;
        if (!verdict_read(arena, json, &verdict, error))
            return false;
        LIST_PUSH(arena, &reply->verdicts, verdict);
    }
    return true;
}
