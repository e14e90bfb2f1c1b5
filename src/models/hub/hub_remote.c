/* Speaks to the hub: its settings in the environment, its listings and files, retries, and its refusals. */
#include "hub_remote.h"

#include "assay/base/files.h"
#include "assay/base/json.h"
#include "assay/base/strings.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

enum { FRUITLESS_TRIES = 5, LONGEST_WAIT_SECONDS = 300, MOST_PAGES = 100 };
#define FIRST_WAIT_SECONDS 0.25

/* --- The environment --- */

static bool is_on(const char *variable) {
    static const char *const spellings[] = {"1", "on", "yes", "true"};
    const char *value = getenv(variable);
    for (size_t i = 0; value && i < COUNT_OF(spellings); i++)
        if (strcasecmp(value, spellings[i]) == 0)
            return true;
    return false;
}

bool remote_is_forbidden(void) {
    return is_on(string_empty(getenv("HF_HUB_OFFLINE")) ? "TRANSFORMERS_OFFLINE" : "HF_HUB_OFFLINE");
}

/* 0 stands for the usual limit. */
static double patience_seconds(const char *variable) {
    double seconds = 0;
    return string_to_number(string_or(getenv(variable), ""), &seconds) ? MAX(seconds, 0) : 0;
}

static const char *find_token(Arena *arena) {
    const char *token = getenv(string_empty(getenv("HF_TOKEN")) ? "HUGGING_FACE_HUB_TOKEN" : "HF_TOKEN");
    const char *home = hub_home(arena), *path = hub_path_variable(arena, "HF_TOKEN_PATH");
    if (string_empty(token) && (path || home)) {
        Buffer contents = {0};
        (void)file_read(path ? path : arena_printf(arena, "%s/token", home), &contents, &(Error){0});
        token = buffer_finish(&contents, arena);
    }
    token = string_or(token, "");
    token += strspn(token, " \t\r\n");
    return arena_copy(arena, token, strcspn(token, " \t\r\n"));
}

static void read_environment(Remote *remote) {
    const char *given = getenv("HF_ENDPOINT"), *token = find_token(remote->arena);
    char *endpoint = arena_string(remote->arena, string_empty(given) ? "https://huggingface.co" : given);
    while (string_ends(endpoint, "/"))
        endpoint[strlen(endpoint) - 1] = '\0';
    remote->endpoint = endpoint;
    if (*token && !is_on("HF_HUB_DISABLE_IMPLICIT_TOKEN"))
        LIST_PUSH(remote->arena, &remote->credentials,
                  (Option){"Authorization", arena_printf(remote->arena, "Bearer %s", token)});
}

/* --- Requests --- */

static const char *remedy(const Remote *remote, const HttpResponse *response) {
    const char *code = options_get(&response->headers, "x-error-code", "");
    if (string_equal(code, "RevisionNotFound"))
        return "the model has no such revision; check what follows the @";
    if (string_equal(code, "GatedRepo"))
        return "the model is gated; accept its terms on its page, and set HF_TOKEN to that account's token";
    if (response->status == 401)
        return remote->credentials.count
                   ? "check the name, and that the token (HF_TOKEN, or the token file) is still valid"
                   : "check the name, and if the model is private or gated, set HF_TOKEN";
    if (response->status == 403)
        return "access is refused; accept any terms on the model's page and set HF_TOKEN, or if your "
               "network forbids it, copy the model's directory here";
    if (response->status == 404)
        return "there is no such model or revision; check the name, and if it is private, set HF_TOKEN";
    return response->is_transient ? "try again later" : "check HF_ENDPOINT and the proxy variables";
}

static bool send_once(const Remote *remote, HttpRequest request, HttpResponse *response, Error *error) {
    request.credentials = remote->credentials;
    request.progress = remote->progress;
    return http_send(remote->http, remote->arena, &request, response, error) &&
           (http_succeeded(response) || error_set(error, "%s answered %d: %s", response->host,
                                                  response->status, remedy(remote, response)));
}

/* Waits if another try makes sense. If not, the last failure stays in the error. */
static bool may_retry(const Remote *remote, const HttpResponse *response, int failures, Error *error) {
    const double seconds = http_retry_seconds(response, FIRST_WAIT_SECONDS * (1 << failures) / 2);
    return response->is_transient && error->kind != ERROR_INTERRUPTED && failures < FRUITLESS_TRIES &&
           seconds <= LONGEST_WAIT_SECONDS && http_wait(seconds, remote->progress, error);
}

static const cJSON *ask(const Remote *remote, const char *path, HttpResponse *response, Error *error) {
    const HttpRequest request = {.url = arena_printf(remote->arena, "%s/api/models/%s/%s", remote->endpoint,
                                                     remote->repository.id, path),
                                 .stall_seconds = patience_seconds("HF_HUB_ETAG_TIMEOUT"),
                                 .activity = "Asking for the list of files"};
    for (int failures = 1; !send_once(remote, request, response, error); failures++)
        if (!may_retry(remote, response, failures, error))
            return NULL;
    const cJSON *answer = json_parse(remote->arena, response->body, response->body_size, NULL, error);
    if (!answer)
        error_format(error, ERROR_FAILURE,
                     "%s does not answer as a model hub; check HF_ENDPOINT and the proxy", response->host);
    return answer;
}

/* Only the link's query is used, so that the token goes to no other host. NULL after the last page. */
static const char *next_query(Arena *arena, const HttpResponse *response) {
    const char *link = options_get(&response->headers, "link", ""), *query = strchr(link, '?');
    return query && strstr(link, "rel=\"next\"") ? arena_copy(arena, query, strcspn(query, ">")) : NULL;
}

static void add_files(Remote *remote, const cJSON *page) {
    JSON_EACH(entry, page) {
        const cJSON *large = json_get(entry, "lfs"), *content = large ? large : entry;
        const double size = json_get_number(content, "size", -1);
        const RemoteFile file = {json_get_string(entry, "path"), json_get_string(content, "oid"),
                                 size >= 0 && size < 1e15 ? (int64_t)size : -1};
        if (string_equal(json_get_string(entry, "type"), "file"))
            LIST_PUSH(remote->arena, &remote->files, file);
    }
}

bool remote_open(Remote *remote, Error *error) {
    Arena *arena = remote->arena;
    read_environment(remote);
    if (!(remote->http = http_open(arena, error)))
        return false;
    HttpResponse response;
    const char *revision = http_escape(arena, remote->repository.revision);
    const cJSON *about = ask(remote, arena_printf(arena, "revision/%s", revision), &response, error);
    if (!about)
        return false;
    remote->commit = json_get_string(about, "sha");
    if (!hub_is_hash(remote->commit, SHA1_DIGITS) ||
        (hub_is_hash(revision, SHA1_DIGITS) && !string_equal(revision, remote->commit)))
        return error_set(error, "%s names no valid commit for it; check HF_ENDPOINT", response.host);
    const char *query = "";
    for (int i = 0; query && i < MOST_PAGES; i++) {
        const cJSON *page =
            ask(remote, arena_printf(arena, "tree/%s%s", remote->commit, query), &response, error);
        if (!page)
            return false;
        add_files(remote, page);
        query = next_query(arena, &response);
    }
    return true;
}

/* --- Files --- */

typedef struct {
    int descriptor;
    int64_t done_byte, size;
} Sink;

static bool append(void *context, const char *data, size_t size, Error *error) {
    Sink *sink = context;
    if ((int64_t)size > sink->size - sink->done_byte)
        return error_set(error, "the server sends more than it listed; check HF_ENDPOINT and the proxy");
    if (!file_write_all(sink->descriptor, data, size))
        return error_set(error,
                         "cannot write to the cache: %s; make room, or set HF_HOME to another directory",
                         strerror(errno));
    sink->done_byte += (int64_t)size;
    return true;
}

bool remote_download(Remote *remote, const RemoteFile *file, int descriptor, Error *error) {
    Sink sink = {descriptor, lseek(descriptor, 0, SEEK_END), file->size};
    HttpRequest request = {.url = arena_printf(remote->arena, "%s/%s/resolve/%s/%s", remote->endpoint,
                                               remote->repository.id, remote->commit,
                                               http_escape(remote->arena, file->name)),
                           .stall_seconds = patience_seconds("HF_HUB_DOWNLOAD_TIMEOUT"),
                           .sink = append,
                           .context = &sink,
                           .activity = arena_printf(remote->arena, "Getting %s", file->name)};
    for (int failures = 1; sink.done_byte < sink.size; failures++) {
        request.from_byte = sink.done_byte;
        HttpResponse response;
        const bool is_whole = send_once(remote, request, &response, error);
        if (sink.done_byte == sink.size)
            break;
        if (is_whole) {
            response.is_transient = true;
            error_format(error, ERROR_FAILURE, "%s sends less than it listed; try again", response.host);
        }
        /* A slow line that is cut again and again still gets there. */
        if (sink.done_byte > request.from_byte)
            failures = 0;
        if (!may_retry(remote, &response, failures, error))
            return false;
    }
    return true;
}
