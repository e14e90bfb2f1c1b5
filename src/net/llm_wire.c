/* Writes requests in OpenAI's format, and reads the replies of the servers that follow it more or less. */
#include "assay/base/strings.h"
#include "assay/base/utf8.h"
#include "llm_parts.h"

#include <math.h>
#include <string.h>

enum { USUAL_REPLY_TOKENS = 512 };

/* --- Requests --- */

int llm_reply_limit(const Llm *llm, const LlmRequest *request) {
    /* Some servers take a limit of 0 for none, so an echo asks for one token and drops it. */
    if (request->echoes)
        return 1;
    return (request->max_tokens ? request->max_tokens : USUAL_REPLY_TOKENS) +
           (request->prompt ? 0 : llm->reasoning_tokens);
}

static bool add_chat(Arena *arena, cJSON *body, const LlmRequest *request, Error *error) {
    cJSON *messages = cJSON_AddArrayToObject(body, "messages");
    for (size_t i = 0; i < request->messages.count; i++) {
        cJSON *message = cJSON_CreateObject();
        cJSON_AddStringToObject(message, "role", request->messages.items[i].role);
        cJSON_AddStringToObject(message, "content", request->messages.items[i].content);
        cJSON_AddItemToArray(messages, message);
    }
    if (request->top_logprobs) {
        cJSON_AddTrueToObject(body, "logprobs");
        cJSON_AddNumberToObject(body, "top_logprobs", request->top_logprobs);
    }
    if (!request->schema)
        return true;
    const cJSON *schema = json_parse(arena, request->schema, strlen(request->schema), NULL, error);
    if (!schema)
        return error_prefix(error, "the reply's schema");
    cJSON *format = cJSON_AddObjectToObject(body, "response_format");
    cJSON_AddStringToObject(format, "type", "json_schema");
    cJSON *named = cJSON_AddObjectToObject(format, "json_schema");
    cJSON_AddStringToObject(named, "name", "reply");
    cJSON_AddTrueToObject(named, "strict");
    json_set_copy(named, "schema", schema);
    return true;
}

static void add_completion(cJSON *body, const LlmRequest *request) {
    cJSON_AddStringToObject(body, "prompt", request->prompt);
    if (request->echoes)
        cJSON_AddTrueToObject(body, "echo");
    if (request->echoes || request->top_logprobs)
        cJSON_AddNumberToObject(body, "logprobs", MAX(request->top_logprobs, 1));
}

const char *llm_write_request(const Llm *llm, Arena *arena, const LlmRequest *request, unsigned dialect,
                              Error *error) {
    cJSON *body = json_new_object(arena);
    cJSON_AddStringToObject(body, "model", llm->model);
    if (request->prompt)
        add_completion(body, request);
    else if (!add_chat(arena, body, request, error))
        return NULL;
    const bool renames_limit = dialect & DIALECT_RENAMES_LIMIT && !request->prompt;
    cJSON_AddNumberToObject(body, renames_limit ? "max_completion_tokens" : "max_tokens",
                            llm_reply_limit(llm, request));
    cJSON_AddNumberToObject(body, "temperature", request->temperature);
    if (!(dialect & DIALECT_OMITS_SEED))
        cJSON_AddNumberToObject(body, "seed", request->sample);
    if (request->stop.count)
        json_set(body, "stop", cJSON_CreateStringArray(request->stop.items, (int)request->stop.count));
    JSON_EACH(member, llm->extra) {
        if (cJSON_IsNull(member))
            cJSON_DeleteItemFromObjectCaseSensitive(body, member->string);
        else
            json_set_copy(body, member->string, member);
    }
    return json_text(arena, body);
}

/* --- Log probabilities --- */

static int compare_choices(const void *a, const void *b) {
    const LlmChoice *first = a, *second = b;
    if (first->logprob != second->logprob)
        return first->logprob > second->logprob ? -1 : 1;
    return strcmp(first->text, second->text);
}

static double number_or(const cJSON *value, double fallback) {
    return cJSON_IsNumber(value) ? value->valuedouble : fallback;
}

static const cJSON *next_of(const cJSON *value) {
    return value ? value->next : NULL;
}

/* The alternatives are a list of objects in a chat, and an object keyed by token in a completion. */
static void add_token(Arena *arena, LlmReply *reply, LlmToken token, const cJSON *alternatives) {
    token.start_char = token.end_char = -1;
    token.text = arena_string(arena, string_or(token.text, ""));
    JSON_EACH(entry, alternatives) {
        const char *text = entry->string ? entry->string : json_get_string(entry, "token");
        const double logprob = number_or(entry->string ? entry : json_get(entry, "logprob"), -INFINITY);
        if (text)
            LIST_PUSH(arena, &token.top, (LlmChoice){arena_string(arena, text), logprob});
    }
    LIST_SORT(&token.top, compare_choices);
    LIST_PUSH(arena, &reply->tokens, token);
}

/* llama.cpp answers a completion in the chat's shape, so both shapes are always looked for. */
static void read_tokens(Arena *arena, const cJSON *logprobs, LlmReply *reply) {
    JSON_EACH(entry, json_get(logprobs, "content")) {
        const LlmToken token = {.text = json_get_string(entry, "token"),
                                .logprob = json_get_number(entry, "logprob", -INFINITY)};
        add_token(arena, reply, token, json_get(entry, "top_logprobs"));
    }
    if (reply->tokens.count)
        return;
    const cJSON *logprob = json_first(json_get(logprobs, "token_logprobs")),
                *top = json_first(json_get(logprobs, "top_logprobs"));
    for (const cJSON *text = json_first(json_get(logprobs, "tokens")); text && logprob; text = text->next) {
        const LlmToken token = {.text = cJSON_GetStringValue(text),
                                .logprob = number_or(logprob, reply->tokens.count ? -INFINITY : NAN)};
        add_token(arena, reply, token, top);
        logprob = logprob->next;
        top = next_of(top);
    }
}

/* --- Replies --- */

static const char *read_content(Arena *arena, const cJSON *content) {
    Buffer text = {0};
    buffer_add_string(&text, string_or(cJSON_GetStringValue(content), ""));
    JSON_EACH(part, content) {
        if (string_equal(json_get_string(part, "type"), "text"))
            buffer_add_string(&text, string_or(json_get_string(part, "text"), ""));
    }
    return buffer_finish(&text, arena);
}

static int64_t read_count(const cJSON *usage, const char *key) {
    int32_t count = 0;
    return json_integer(json_get(usage, key), 0, INT32_MAX, &count) ? count : 0;
}

/* The thoughts that a server gives apart from the content, or only counts. */
static size_t measure_thoughts(const cJSON *message, const cJSON *usage) {
    const char *thoughts =
        string_or(json_get_string(message, "reasoning_content"), json_get_string(message, "reasoning"));
    const int64_t hidden = read_count(json_get(usage, "completion_tokens_details"), "reasoning_tokens");
    return string_empty(thoughts) ? (size_t)hidden * LLM_CHARACTERS_PER_TOKEN : strlen(thoughts);
}

static bool read_choice(Arena *arena, const LlmRequest *request, const cJSON *root, LlmReply *reply,
                        Error *error) {
    const cJSON *choice = json_first(json_get(root, "choices")), *message = json_get(choice, "message");
    if (!json_get(choice, request->prompt ? "text" : "message"))
        return error_set(error,
                         "the server's reply is not in OpenAI's format; check the url, which as a rule "
                         "ends in /v1");
    const char *finish = json_get_string(choice, "finish_reason");
    const bool refuses =
        !string_empty(json_get_string(message, "refusal")) || string_equal(finish, "content_filter");
    if (string_equal(finish, "error") || string_equal(finish, "abort"))
        return error_set(error, "the server broke off its reply; try again");
    const cJSON *usage = json_get(root, "usage");
    const bool is_cut = string_equal(finish, "length") || string_equal(finish, "model_length");
    *reply = (LlmReply){
        .outcome = refuses                          ? LLM_REFUSED
                   : is_cut && !request->may_be_cut ? LLM_CUT_OFF
                                                    : LLM_ANSWERED,
        .is_cut = is_cut,
        .thought_size = measure_thoughts(message, usage),
        .text = read_content(arena, message ? json_get(message, "content") : json_get(choice, "text")),
        .prompt_tokens = read_count(usage, "prompt_tokens"),
        .reply_tokens = read_count(usage, "completion_tokens")};
    reply->thinking = reply->thought_size ? THINKING_MARKED : THINKING_UNSEEN;
    if (llm_prompt_was_cut(request, reply->prompt_tokens,
                           string_equal(json_get_string(root, "system_fingerprint"), "fp_ollama"))) {
        reply->outcome = LLM_TOO_LONG;
        reply->text = "";
        return true;
    }
    read_tokens(arena, json_get(choice, "logprobs"), reply);
    if (request->echoes)
        return llm_keep_echo(arena, request, reply, error);
    const bool has_alternatives = reply->tokens.count && reply->tokens.items[0].top.count;
    if (!request->top_logprobs || has_alternatives || refuses || !*reply->text)
        return true;
    error_format(error, ERROR_UNABLE,
                 "the server gives no log probabilities; use a model or a server that does");
    return false;
}

/* A token limit can fall inside a character, and some servers pass on the half. */
static void add_mended(Buffer *buffer, const char *text) {
    while (*text)
        utf8_add(buffer, utf8_next(&text));
}

bool llm_read_reply(Arena *arena, const LlmRequest *request, const char *body, LlmReply *reply,
                    Error *error) {
    Arena scratch = {0};
    Buffer mended = {0};
    add_mended(&mended, body);
    const cJSON *root = json_parse(&scratch, buffer_string(&mended), mended.size, NULL, error);
    const bool ok = read_choice(arena, request, root, reply, error);
    buffer_free(&mended);
    arena_free(&scratch);
    return ok;
}
