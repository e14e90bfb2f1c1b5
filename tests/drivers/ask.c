/* Asks an endpoint, as one batch, the requests on standard input (a JSON array), and prints each reply as a
 * line of JSON and the tally on standard error. Usage: ask @NAME */
#include "assay/base/files.h"
#include "assay/net/llm.h"
#include "assay/net/llm_tally.h"

#include <stdio.h>

static LlmRequest read_request(Arena *arena, const cJSON *row) {
    LlmRequest request = {.prompt = json_get_string(row, "prompt"),
                          .max_tokens = (int)json_get_number(row, "max_tokens", 0),
                          .temperature = json_get_number(row, "temperature", 0),
                          .sample = (int)json_get_number(row, "sample", 0),
                          .stop = json_strings(arena, json_get(row, "stop")),
                          .wants_json = cJSON_IsTrue(json_get(row, "json")),
                          .may_be_cut = cJSON_IsTrue(json_get(row, "may_be_cut")),
                          .top_logprobs = (int)json_get_number(row, "top", 0),
                          .echoes = cJSON_IsTrue(json_get(row, "echo"))};
    if (json_get(row, "schema"))
        request.schema = json_text(arena, json_get(row, "schema"));
    const StringList turns = json_strings(arena, json_get(row, "turns"));
    for (size_t i = 0; i < turns.count; i++)
        LIST_PUSH(arena, &request.messages, (LlmMessage){i % 2 ? "assistant" : "user", turns.items[i]});
    return request;
}

static void print_reply(Arena *arena, const LlmReply *reply) {
    cJSON *line = json_new_object(arena), *tokens = cJSON_AddArrayToObject(line, "tokens");
    cJSON_AddStringToObject(line, "outcome", llm_outcome_reason(reply->outcome));
    cJSON_AddStringToObject(line, "text", reply->text);
    if (reply->json)
        json_set_copy(line, "json", reply->json);
    for (size_t i = 0; i < reply->tokens.count; i++) {
        const LlmToken *token = &reply->tokens.items[i];
        cJSON *entry = cJSON_CreateObject(), *top = cJSON_AddObjectToObject(entry, "top");
        cJSON_AddStringToObject(entry, "text", token->text);
        cJSON_AddNumberToObject(entry, "logprob", token->logprob);
        cJSON_AddNumberToObject(entry, "start", (double)token->start_char);
        for (size_t k = 0; k < token->top.count; k++)
            cJSON_AddNumberToObject(top, token->top.items[k].text, token->top.items[k].logprob);
        cJSON_AddItemToArray(tokens, entry);
    }
    (void)puts(json_text(arena, line));
}

static bool ask(Arena *arena, const char *name, Error *error) {
    Buffer input = {0};
    const bool is_read = file_read("/dev/stdin", &input, error);
    const cJSON *rows = is_read ? json_parse(arena, buffer_string(&input), input.size, NULL, error) : NULL;
    buffer_free(&input);
    Llm *llm = rows ? llm_open(arena, name, error) : NULL;
    LIST(LlmRequest) requests = {0};
    JSON_EACH(row, rows) {
        LIST_PUSH(arena, &requests, read_request(arena, row));
    }
    LlmReply *replies = ARENA_NEW(arena, LlmReply, requests.count);
    if (!llm || !llm_ask_all(llm, arena, requests.items, requests.count, NULL, replies, error))
        return false;
    for (size_t i = 0; i < requests.count; i++)
        print_reply(arena, &replies[i]);
    return true;
}

int main(int argc, char **argv) {
    Arena arena = {0};
    Error error = {0};
    interrupt_catch();
    const bool ok = ask(&arena, argc > 1 ? argv[1] : "", &error);
    const StringList lines = llm_tally_describe(&arena);
    for (size_t i = 0; i < lines.count; i++)
        (void)fprintf(stderr, "%s\n", lines.items[i]);
    if (!ok)
        (void)fprintf(stderr, "%s\n", error.message);
    arena_free(&arena);
    return !ok;
}
