/* Gets one request to the server: takes a slot, sends, and tries again while that makes sense. */
#include "assay/base/files.h"
#include "assay/base/random.h"
#include "assay/base/strings.h"
#include "llm_parts.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

enum { LONGEST_BACKOFF_SECONDS = 30, LONGEST_WAIT_SECONDS = 600, QUOTED_SIZE = 300, REPLY_BYTE = 64 << 20 };
#define SLOT_POLL_SECONDS 0.02
#define FILTERED_BODY "{\"choices\":[{\"message\":{},\"text\":\"\",\"finish_reason\":\"content_filter\"}]}"

/* A slot is a locked file, so the bound holds across processes, and one that dies gives its slots back.
 * Returns the descriptor to close, or -1. */
static int take_slot(const Llm *llm, Arena *arena, const Progress *progress, Error *error) {
    const char *folder = arena_printf(arena, "%s/slots", llm->folder);
    const Uid server = uid_add_string(uid_add_string((Uid){0}, llm->url), llm->model);
    const char *stem = arena_printf(arena, "%s/%s", folder, uid_text(server).text);
    const char *paths[LLM_MOST_CONCURRENCY] = {0};
    if (!folder_create(folder, error))
        return -1;
    do {
        for (size_t i = 0; i < llm->concurrency; i++) {
            paths[i] = paths[i] ? paths[i] : arena_printf(arena, "%s-%zu", stem, i);
            const int slot = open(paths[i], O_RDWR | O_CREAT | O_CLOEXEC, 0600);
            if (slot < 0) {
                error_format(error, ERROR_FAILURE, "cannot open %s: %s", paths[i], strerror(errno));
                return -1;
            }
            /* On a file system without locks, only each process's own threads are bounded. */
            if (flock(slot, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK)
                return slot;
            close(slot);
        }
    } while (http_wait(SLOT_POLL_SECONDS, progress, error));
    return -1;
}

static const char *find_key(const Llm *llm) {
    return llm->key_variable ? getenv(llm->key_variable) : NULL;
}

bool llm_check_key(const Llm *llm, Error *error) {
    return !llm->key_variable || !string_empty(find_key(llm)) ||
           error_set(error, "the variable that key_env names, %s, is not set; put the key in it",
                     llm->key_variable);
}

static bool mentions(const HttpResponse *response, const char *words) {
    return strcasestr(string_or(response->body, ""), words) != NULL;
}

/* The server's own words, without the key. */
static const char *quote_objection(const Llm *llm, Arena *arena, const HttpResponse *response) {
    const cJSON *root = json_parse(arena, response->body, response->body_size, NULL, &(Error){0});
    root = cJSON_IsArray(root) ? json_first(root) : root; /* as Gemini has it */
    const char *words =
        string_or(json_get_string(json_get(root, "error"), "message"),
                  string_or(json_get_string(root, "error"), json_get_string(root, "message")));
    const char *key = find_key(llm);
    if (!words)
        return "";
    Buffer quoted = {0};
    buffer_add_string(&quoted, " (");
    /* It is cut between characters. */
    while (*words && (quoted.size < QUOTED_SIZE || (*words & 0xC0) == 0x80)) {
        if (key && string_starts(words, key)) {
            buffer_add_string(&quoted, "[key]");
            words += strlen(key);
        } else {
            buffer_add_byte(&quoted, *words++);
        }
    }
    buffer_add_string(&quoted, *words ? "...)" : ")");
    return buffer_finish(&quoted, arena);
}

static bool explain(const Llm *llm, Arena *arena, const HttpResponse *response, Error *error) {
    const int status = response->status;
    /* These replies tend to quote a part of the key. */
    if (status == 401 || status == 403)
        return error_set(error, "%s denies access (status %d); check the key in %s", response->host, status,
                         string_or(llm->key_variable, "a variable that key_env names"));
    const char *remedy = response->is_transient ? "try again later"
                         : status == 400 || status == 422
                             ? "`extra` in the config can change or remove a field of the request"
                             : "check the url and the model in the config";
    return error_set(error, "%s answers with status %d%s; %s", response->host, status,
                     quote_objection(llm, arena, response), remedy);
}

static bool is_too_long(const HttpResponse *response) {
    static const char *const phrases[] = {
        "context_length_exceeded",
        "context length",
        "context size",
        "context window",
        "maximum model length",
        "prompt is too long",
        "exceed context limit",                 /* Anthropic */
        "exceeds the maximum number of tokens", /* Gemini */
    };
    for (size_t i = 0; response->status == 400 && i < COUNT_OF(phrases); i++)
        if (mentions(response, phrases[i]))
            return true;
    return response->status == 413;
}

/* OpenAI's newer models take only max_completion_tokens, which Ollama does not know. Gemini takes no seed. */
static unsigned find_dialect(const HttpResponse *response) {
    if (response->status != 400)
        return 0;
    return (mentions(response, "max_completion_tokens") ? DIALECT_RENAMES_LIMIT : 0U) |
           (mentions(response, "Unknown name \\\"seed\\\"") ? DIALECT_OMITS_SEED : 0U);
}

/* Doubles with each try, and is spread so that workers do not all come back at once. */
static double backoff_seconds(int tries) {
    Random random = {hash_bytes(uid_random().bytes, sizeof(Uid), 0)};
    return MIN(exp2(tries), LONGEST_BACKOFF_SECONDS) * (0.5 + random_unit(&random) / 2);
}

static bool post(const Llm *llm, Http *http, Arena *arena, const LlmRequest *request, unsigned dialect,
                 const Progress *progress, HttpResponse *response, Error *error) {
    HttpRequest posted = {
        .url = arena_printf(arena, "%s/%s", llm->url, request->prompt ? "completions" : "chat/completions"),
        .body = llm_write_request(llm, arena, request, dialect, error),
        .stays = true, /* the texts go only where the user said */
        .timeout_seconds = llm->timeout_seconds,
        .stall_seconds = 2 * llm->timeout_seconds,
        .limit_byte = REPLY_BYTE,
        .progress = progress};
    *response = (HttpResponse){0};
    if (!posted.body)
        return false;
    posted.body_size = strlen(posted.body);
    LIST_PUSH(arena, &posted.headers, (Option){"Content-Type", "application/json"});
    if (llm->key_variable)
        LIST_PUSH(arena, &posted.credentials,
                  (Option){"Authorization", arena_printf(arena, "Bearer %s", find_key(llm))});
    return http_send(http, arena, &posted, response, error);
}

static bool persist(Llm *llm, Http *http, Arena *arena, const LlmRequest *request, const Progress *progress,
                    const char **body, int *retries, Error *error) {
    for (;;) {
        const unsigned dialect = llm->dialect;
        HttpResponse response;
        if (post(llm, http, arena, request, dialect, progress, &response, error)) {
            *body = http_succeeded(&response)                                             ? response.body
                    : response.status == 400 && mentions(&response, "\"content_filter\"") ? FILTERED_BODY
                                                                                          : NULL;
            if (*body || is_too_long(&response))
                return true;
            if (find_dialect(&response) & ~dialect) {
                llm->dialect |= find_dialect(&response);
                continue;
            }
            response.is_transient &= !mentions(&response, "insufficient_quota");
            (void)explain(llm, arena, &response, error);
        }
        if (!response.is_transient || *retries >= llm->retries)
            return false;
        const double seconds = http_retry_seconds(&response, backoff_seconds(*retries));
        if (seconds > LONGEST_WAIT_SECONDS)
            return error_set(error, "%s asks for a wait of %.0f minutes; run the command again then",
                             response.host, ceil(seconds / 60));
        if (!http_wait(seconds, progress, error))
            return false;
        ++*retries;
    }
}

bool llm_send(Llm *llm, Http *http, Arena *arena, const LlmRequest *request, const Progress *progress,
              const char **body, int *retries, Error *error) {
    /* The slot is kept through the waits, or others would hurry in while the server asks for a rest. */
    const int slot = take_slot(llm, arena, progress, error);
    if (slot < 0)
        return false;
    const bool ok = persist(llm, http, arena, request, progress, body, retries, error);
    close(slot);
    return ok;
}
