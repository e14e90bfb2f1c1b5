/* Writes and reads requests and replies, and runs the worker's side of the exchange. */
#include "assay/scorers/protocol.h"

#include "assay/base/files.h"
#include "assay/base/strings.h"
#include "assay/core/item_json.h"
#include "assay/core/verdict_json.h"
#include "assay/net/llm_tally.h"
#include "assay/scorers/inputs.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void protocol_write_request(Buffer *buffer, const Item *item) {
    buffer_add_byte(buffer, '{');
    item_write_members(buffer, item);
    for (size_t i = 0; i < item->inputs.count; i++) {
        buffer_add_string(buffer, i ? "," : ",\"inputs\":[");
        verdict_write(buffer, &item->inputs.items[i]);
    }
    if (item->inputs.count)
        buffer_add_byte(buffer, ']');
    buffer_add_string(buffer, "}\n");
}

static bool check_echo(Arena *arena, const cJSON *reply, const Item *item, Error *error) {
    const cJSON *id = json_get(reply, "id");
    return !id || string_equal(json_scalar(arena, id), item->id) ||
           error_input(error, "its id is %s; write one reply for each request, in order",
                       json_text(arena, id));
}

/* NULL unless the key is set to something that a script would take for true. */
static const char *read_reason(Arena *arena, const cJSON *reply, const char *key) {
    const cJSON *reason = json_get(reply, key);
    if (!reason || cJSON_IsFalse(reason) || string_equal(cJSON_GetStringValue(reason), ""))
        return NULL;
    if (cJSON_IsTrue(reason))
        return "no reason given";
    return cJSON_IsString(reason) ? reason->valuestring : json_text(arena, reason);
}

/* A script may hand the request back with its answer added, and only the parent says whose a verdict is. */
static void keep_answer_only(cJSON *reply) {
    static const char *const others[] = {"id",         "kind",     "lang",
                                         "question",   "source",   "output",
                                         "text",       "english",  "source_passages",
                                         "candidates", "error",    "skip",
                                         "rater",      "task",     "task_type",
                                         "of",         "of_rater", "part",
                                         "repeat",     "origin",   "run",
                                         "undoes",     "replaces", "status",
                                         "skipped"};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        while (cJSON_GetObjectItemCaseSensitive(reply, others[i]))
            cJSON_DeleteItemFromObjectCaseSensitive(reply, others[i]);
}

bool protocol_read_reply(Arena *arena, const char *line, size_t size, const Item *item, Scoring *scoring,
                         Error *error) {
    cJSON *reply = json_parse(arena, line, size, NULL, error);
    if (!reply && line[strspn(line, " \t")] == '{')
        return false;
    if (!cJSON_IsObject(reply))
        return error_input(error, "it is not a JSON object; reply as in {\"spans\": []}, and write anything "
                                  "else to standard error");
    if (!check_echo(arena, reply, item, error))
        return false;
    const cJSON *tally = json_get(reply, "llm");
    if (llm_tally_take_over(tally))
        cJSON_DeleteItemFromObjectCaseSensitive(reply, "llm");
    const char *failure = read_reason(arena, reply, "error"), *skip = read_reason(arena, reply, "skip");
    if (failure || skip) {
        scoring->state = failure ? SCORING_FAILED : SCORING_DECLINED;
        scoring->reason = arena_string(arena, string_or(failure, skip));
        return true;
    }
    keep_answer_only(reply);
    scoring->state = SCORING_READY;
    return verdict_read(arena, reply, &scoring->verdict, error);
}

bool protocol_peek_reply(Arena *arena, const char *line, size_t size, const char **id) {
    const cJSON *reply = json_parse(arena, line, size, NULL, &(Error){0});
    *id = json_scalar(arena, json_get(reply, "id"));
    return cJSON_IsObject(reply);
}

static void write_reply(Buffer *buffer, const char *id, const Scoring *scoring) {
    if (scoring->state == SCORING_READY) {
        verdict_write(buffer, &scoring->verdict);
        buffer_set_size(buffer, buffer->size - 1); /* the object is opened again for the id */
    } else {
        buffer_add_byte(buffer, '{');
        json_write_member(buffer, scoring->state == SCORING_DECLINED ? "skip" : "error", scoring->reason);
    }
    json_write_member(buffer, "id", id);
    llm_tally_hand_over(buffer);
    buffer_add_string(buffer, "}\n");
}

/* A scorer at work. */
typedef struct {
    Arena arena;
    const Scorer *scorer;
    void *state, **input_states;
} Server;

/* Takes the inputs' verdicts from the request, or makes them if it has none. */
static bool supply_inputs(Server *server, Arena *arena, const cJSON *request, Item *item, Scoring *scoring,
                          Error *error) {
    const Scorer *scorer = server->scorer;
    const cJSON *inputs = json_get(request, "inputs");
    if (!inputs)
        return inputs_compute(scorer, &server->arena, server->input_states, arena, item, scoring, error);
    const cJSON *json = json_first(inputs);
    for (size_t i = 0; i < scorer->inputs.count; i++, json = json->next) {
        const ScorerInput *input = &scorer->inputs.items[i];
        Verdict verdict;
        if (!string_equal(json_get_string(json, "rater"), input->name))
            return error_input(error, "verdict %zu of \"inputs\" must have the rater %s", i + 1, input->name);
        if (!verdict_read(arena, json, &verdict, error))
            return false;
        LIST_PUSH(arena, &item->inputs, input_blind(arena, input, &verdict));
        if (!verdict_validate(&item->inputs.items[i], item, error))
            return false;
    }
    return true;
}

static void answer(void *context, Arena *arena, const char *line, size_t size, Buffer *reply) {
    Server *server = context;
    const Scorer *scorer = server->scorer;
    Error error = {0};
    Item item = {0};
    Scoring scoring = {0};
    const cJSON *request = json_parse(arena, line, size, NULL, &error);
    bool ok = request && item_read(arena, request, &item, &error) && item_validate(&item, &error);
    ok = ok && (!scorer->type->takes_focus || item_read_focus(arena, request, &item, &error));
    if (ok && !(scorer->type->kinds & 1U << item.kind))
        ok = error_input(&error, "%s does not score the kind %s", scorer->type->name,
                         item_kind_name(item.kind));
    ok = ok && supply_inputs(server, arena, request, &item, &scoring, &error);
    if (ok && scoring.state == SCORING_PENDING)
        ok = scorer->type->score(server->state, arena, &item, &scoring, &error);
    if (!ok)
        scoring = (Scoring){.state = SCORING_FAILED, .reason = error.message};
    write_reply(reply, item.id, &scoring);
}

bool protocol_answer_requests(RequestHandler handler, void *context, Error *error) {
    Arena arena = {0};
    Buffer reply = {0};
    char *line = NULL;
    size_t capacity = 0;
    bool ok = true;
    for (ssize_t size = 0; ok && (size = getline(&line, &capacity, stdin)) > 0; arena_clear(&arena)) {
        buffer_set_size(&reply, 0);
        handler(context, &arena, line, (size_t)size, &reply);
        ok = file_write_all(STDOUT_FILENO, reply.data, reply.size) ||
             error_set(error, "cannot write a reply: %s", strerror(errno));
    }
    free(line);
    buffer_free(&reply);
    arena_free(&arena);
    return ok;
}

bool protocol_serve(const Scorer *scorer, Error *error) {
    Server server = {.scorer = scorer};
    server.input_states = ARENA_NEW(&server.arena, void *, scorer->inputs.count);
    server.state = scorer->type->load(&server.arena, scorer, error);
    const bool ok = server.state && protocol_answer_requests(answer, &server, error);
    arena_free(&server.arena);
    return ok;
}
