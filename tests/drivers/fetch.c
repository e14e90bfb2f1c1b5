/* Sends one request as its KEY=VALUE arguments say, and prints what came of it as JSON. */
#include "assay/base/json.h"
#include "assay/net/http.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool collect(void *context, const char *data, size_t size, Error *error) {
    (void)error;
    buffer_add(context, data, size);
    return true;
}

static double number(const Options *options, const char *key) {
    return strtod(options_get(options, key, "0"), NULL);
}

int main(int count, char **arguments) {
    Arena arena = {0};
    Error error;
    Options options = {0};
    Buffer streamed = {0};
    for (int i = 1; i < count; i++)
        options_add(&arena, &options, arguments[i], &error);
    HttpRequest request = {.url = options_get(&options, "url", ""),
                           .body = options_get(&options, "body", NULL),
                           .body_size = strlen(options_get(&options, "body", "")),
                           .from_byte = (int64_t)number(&options, "start"),
                           .stays = number(&options, "stays") > 0,
                           .timeout_seconds = number(&options, "timeout"),
                           .stall_seconds = number(&options, "stall"),
                           .limit_byte = (int64_t)number(&options, "limit"),
                           .sink = number(&options, "stream") > 0 ? collect : NULL,
                           .context = &streamed};
    LIST_PUSH(&arena, &request.headers, (Option){"Accept", "text/plain"});
    LIST_PUSH(&arena, &request.credentials, (Option){"X-Api-Key", options_get(&options, "key", "secret")});
    HttpResponse response = {.body = ""};
    Http *http = http_open(&arena, &error);
    const bool ok = http && http_send(http, &arena, &request, &response, &error);
    cJSON *outcome = json_new_object(&arena);
    cJSON_AddStringToObject(outcome, "error", ok ? "" : error.message);
    cJSON_AddNumberToObject(outcome, "status", response.status);
    cJSON_AddStringToObject(outcome, "body", response.body);
    cJSON_AddStringToObject(outcome, "streamed", buffer_finish(&streamed, &arena));
    cJSON_AddBoolToObject(outcome, "transient", response.is_transient);
    cJSON_AddNumberToObject(outcome, "retry", http_retry_seconds(&response, -1));
    puts(json_text(&arena, outcome));
    arena_free(&arena);
    return 0;
}
