/* Counts requests, tokens and outcomes for each endpoint, and puts them into words. */
#include "assay/net/llm_tally.h"

#include "assay/base/strings.h"
#include "assay/base/utf8.h"
#include "llm_parts.h"

#include <string.h>

/* The counts are kept as JSON, by endpoint, which is also how they cross from a worker. */
static Arena memory;
static cJSON *tally;
static bool is_dry_run;

#define LARGEST_COUNT 1e15

static const char *const outcome_keys[LLM_OUTCOMES] = {
    [LLM_ANSWERED] = "answered",     [LLM_REFUSED] = "refused",   [LLM_CUT_OFF] = "cut off",
    [LLM_UNPARSABLE] = "unparsable", [LLM_TOO_LONG] = "too long", [LLM_UNSENT] = "unsent",
    [LLM_STILL_THINKING] = "cut off"};

void llm_begin_dry_run(void) {
    is_dry_run = true;
}

bool llm_is_dry_run(void) {
    return is_dry_run;
}

static cJSON *find_counts(const char *name) {
    tally = tally ? tally : json_new_object(&memory);
    cJSON *counts = cJSON_GetObjectItemCaseSensitive(tally, name);
    return counts ? counts : cJSON_AddObjectToObject(tally, name);
}

static void add(cJSON *counts, const char *key, double count) {
    if (count > 0)
        json_set(counts, key,
                 cJSON_CreateNumber(MIN(json_get_number(counts, key, 0) + count, LARGEST_COUNT)));
}

static void keep_first(cJSON *counts, const char *key, const char *text) {
    if (!json_get(counts, key))
        json_set(counts, key, cJSON_CreateString(text));
}

static double count_characters(const char *text) {
    size_t count = 0;
    for (; *text; count++)
        utf8_next(&text);
    return (double)count;
}

static void add_unsent(cJSON *counts, const Llm *llm, const LlmRequest *request) {
    Buffer shown = {0};
    buffer_add_string(&shown, string_or(request->prompt, ""));
    add(counts, "characters", count_characters(buffer_string(&shown)));
    for (size_t i = 0; i < request->messages.count; i++) {
        const LlmMessage message = request->messages.items[i];
        buffer_printf(&shown, "[%s]\n%s\n", message.role, message.content);
        add(counts, "characters", count_characters(message.content));
    }
    add(counts, "reply limit", llm_reply_limit(llm, request));
    keep_first(counts, "example", buffer_string(&shown));
    keep_first(counts, "url", llm->url);
    buffer_free(&shown);
}

void llm_tally_add(const Llm *llm, const LlmRequest *request, const LlmReply *reply, int retries) {
    cJSON *counts = find_counts(llm->name);
    add(counts, "retries", retries);
    add(counts, reply ? outcome_keys[reply->outcome] : "failed", 1);
    if (reply && reply->outcome == LLM_UNSENT) {
        add_unsent(counts, llm, request);
        return;
    }
    add(counts, reply && reply->is_cached ? "cached" : "sent", 1);
    if (reply && !reply->is_cached) {
        add(counts, "prompt tokens", (double)reply->prompt_tokens);
        add(counts, "reply tokens", (double)reply->reply_tokens);
    }
}

void llm_tally_forget(void) {
    arena_free(&memory);
    tally = NULL;
}

void llm_tally_hand_over(Buffer *object) {
    if (!tally)
        return;
    json_write_key(object, "llm");
    json_write(object, tally);
    llm_tally_forget();
}

bool llm_tally_take_over(const cJSON *value) {
    bool is_tally = false;
    JSON_EACH(endpoint, value) {
        if (!llm_is_endpoint(endpoint->string) || !cJSON_IsObject(endpoint))
            continue;
        is_tally = true;
        cJSON *counts = find_counts(endpoint->string);
        JSON_EACH(member, endpoint) {
            if (cJSON_IsString(member))
                keep_first(counts, member->string, member->valuestring);
            else
                add(counts, member->string, member->valuedouble);
        }
    }
    return is_tally;
}

static int64_t get(const cJSON *counts, const char *key) {
    return (int64_t)json_get_number(counts, key, 0);
}

static const char *describe_job(Arena *arena, const cJSON *counts) {
    const char *const troubles[] = {outcome_keys[LLM_REFUSED], outcome_keys[LLM_CUT_OFF],
                                    outcome_keys[LLM_UNPARSABLE], outcome_keys[LLM_TOO_LONG], "failed"};
    Buffer line = {0};
    buffer_printf(&line, "%s: %s sent", counts->string,
                  string_counted(arena, get(counts, "sent"), "request"));
    if (get(counts, "retries"))
        buffer_printf(&line, " (%s %s)", string_count(arena, get(counts, "retries")),
                      get(counts, "retries") == 1 ? "retry" : "retries");
    if (get(counts, "cached"))
        buffer_printf(&line, ", %s from the cache", string_count(arena, get(counts, "cached")));
    if (get(counts, "prompt tokens") + get(counts, "reply tokens"))
        buffer_printf(&line, "; %s in, %s out", string_counted(arena, get(counts, "prompt tokens"), "token"),
                      string_count(arena, get(counts, "reply tokens")));
    const char *separator = "; ";
    for (size_t i = 0; i < COUNT_OF(troubles); i++) {
        if (!get(counts, troubles[i]))
            continue;
        buffer_printf(&line, "%s%s %s", separator, string_count(arena, get(counts, troubles[i])),
                      troubles[i]);
        separator = ", ";
    }
    return buffer_finish(&line, arena);
}

static void add_remedies(Arena *arena, const cJSON *counts, StringList *lines) {
    if (get(counts, outcome_keys[LLM_CUT_OFF]))
        LIST_PUSH(
            arena, lines,
            arena_printf(arena,
                         "  For a model that thinks first, raise reasoning_tokens in [endpoint %s] of the "
                         "config, to 4096 or more.",
                         counts->string + 1));
    if (get(counts, outcome_keys[LLM_TOO_LONG]))
        LIST_PUSH(arena, lines,
                  "  For longer prompts, give the server a longer context (Ollama: OLLAMA_CONTEXT_LENGTH).");
}

static void describe_dry_run(Arena *arena, const cJSON *counts, StringList *lines) {
    const int64_t unsent = get(counts, "unsent"), characters = get(counts, "characters");
    LIST_PUSH(arena, lines,
              arena_printf(arena, "%s: would send %s to %s, and has %s in the cache", counts->string,
                           string_counted(arena, unsent, "request"),
                           string_or(json_get_string(counts, "url"), "the server"),
                           string_count(arena, get(counts, "cached"))));
    if (!unsent)
        return;
    LIST_PUSH(arena, lines,
              arena_printf(arena, "That is %s (about %s of English) in, and at most %s out.",
                           string_counted(arena, characters, "character"),
                           string_counted(arena, characters / LLM_CHARACTERS_PER_TOKEN, "token"),
                           string_counted(arena, get(counts, "reply limit"), "token")));
    LIST_PUSH(arena, lines, "Requests that depend on their replies may be missing. One of them:");
    for (const char *text = string_or(json_get_string(counts, "example"), ""); *text;) {
        const size_t size = strcspn(text, "\n");
        LIST_PUSH(arena, lines, arena_printf(arena, "  | %.*s", (int)size, text));
        text += size + (text[size] != '\0');
    }
}

StringList llm_tally_describe(Arena *arena) {
    StringList lines = {0};
    JSON_EACH(counts, tally) {
        if (is_dry_run) {
            describe_dry_run(arena, counts, &lines);
            continue;
        }
        LIST_PUSH(arena, &lines, describe_job(arena, counts));
        add_remedies(arena, counts, &lines);
    }
    return lines;
}
