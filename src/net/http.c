/* Sends a request and follows its redirects, one exchange at a time, so that each is checked here. */
#include "assay/net/http.h"

#include "assay/base/buffer.h"
#include "assay/base/strings.h"
#include "assay/base/version.h"
#include "libcurl.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>
#include <strings.h>
#include <time.h>

enum { MOST_REDIRECTS = 10, MOST_HEADERS = 500, STALL_SECONDS = 60 };
enum { KEPT_BYTE = 256 * 1024 * 1024, REFUSAL_BYTE = 64 * 1024 };

struct Http {
    CURL *handle;
};

/* One request to one address, and its response. */
typedef struct {
    CURL *handle;
    Arena *arena;
    const HttpRequest *request;
    HttpResponse *response;
    Error *error;
    Buffer body;
    int64_t received_byte, moved_byte;
    double moved_seconds;
    bool has_failed; /* a callback has set the error */
    bool is_cut;     /* enough of a refusal has been read */
} Exchange;

/* Where the next exchange goes. */
typedef struct {
    const char *url;
    Address address;
    bool posts, is_trusted;
    double deadline_seconds;
} Hop;

static void close_handle(void *handle) {
    libcurl.curl_easy_cleanup(handle);
}

Http *http_open(Arena *arena, Error *error) {
    if (!libcurl_load(error))
        return NULL;
    Http *http = ARENA_NEW(arena, Http, 1);
    http->handle = libcurl.curl_easy_init();
    if (!http->handle) {
        error_format(error, ERROR_FAILURE, "libcurl could not start; reinstall the package libcurl4");
        return NULL;
    }
    arena_defer(arena, close_handle, http->handle);
    return http;
}

/* --- The response --- */

static size_t take_header(const char *data, size_t one, size_t size, void *context) {
    (void)one;
    const Exchange *exchange = context;
    HttpResponse *response = exchange->response;
    char *line = arena_copy(exchange->arena, data, size);
    line[strcspn(line, "\r\n")] = '\0';
    char *colon = strchr(line, ':');
    if (string_starts(line, "HTTP/")) {
        long status = 0;
        libcurl.curl_easy_getinfo(exchange->handle, CURLINFO_RESPONSE_CODE, &status);
        response->status = (int)status;
        response->headers.count = 0;
    } else if (colon) {
        *colon = '\0';
        for (char *letter = line; *letter; letter++)
            *letter = (char)tolower((unsigned char)*letter);
        LIST_PUSH(exchange->arena, &response->headers, (Option){line, colon + 1 + strspn(colon + 1, " \t")});
    }
    return response->headers.count <= MOST_HEADERS ? size : 0;
}

/* Where in the whole the response's body starts. */
static int64_t start_byte(const Exchange *exchange) {
    return exchange->response->status == 206 ? exchange->request->from_byte : 0;
}

static bool check_range(const Exchange *exchange) {
    const HttpResponse *response = exchange->response;
    return response->status != 206 ||
           string_starts(options_get(&response->headers, "content-range", ""),
                         arena_printf(exchange->arena, "bytes %" PRId64 "-", start_byte(exchange))) ||
           error_set(exchange->error, "%s sent another part than was asked for; start again", response->host);
}

static bool deliver(Exchange *exchange, const char *data, size_t size) {
    const HttpRequest *request = exchange->request;
    if (exchange->received_byte == 0 && !check_range(exchange))
        return false;
    const int64_t unwanted_byte = request->from_byte - start_byte(exchange) - exchange->received_byte;
    const size_t skipped = (size_t)CLAMP(unwanted_byte, 0, (int64_t)size);
    const int64_t limit_byte = request->limit_byte ? request->limit_byte
                               : request->sink     ? INT64_MAX
                                                   : KEPT_BYTE;
    exchange->received_byte += (int64_t)size;
    if (exchange->received_byte > limit_byte)
        return error_set(exchange->error, "%s sent more than the %s that are allowed; ask for less",
                         exchange->response->host, string_counted(exchange->arena, limit_byte, "byte"));
    if (request->sink)
        return skipped == size ||
               request->sink(request->context, data + skipped, size - skipped, exchange->error);
    buffer_add(&exchange->body, data + skipped, size - skipped);
    return true;
}

static size_t take_body(const char *data, size_t one, size_t size, void *context) {
    (void)one;
    Exchange *exchange = context;
    if (http_succeeded(exchange->response)) {
        exchange->has_failed = !deliver(exchange, data, size);
    } else {
        buffer_add(&exchange->body, data, size);
        exchange->is_cut = exchange->body.size > REFUSAL_BYTE;
    }
    return exchange->has_failed || exchange->is_cut ? 0 : size;
}

/* libcurl calls this at least once a second. */
static int watch(void *context, curl_off_t total, curl_off_t done, curl_off_t to_send, curl_off_t sent) {
    (void)to_send;
    Exchange *exchange = context;
    const HttpRequest *request = exchange->request;
    const double now = clock_seconds(),
                 stall_seconds = request->stall_seconds > 0 ? request->stall_seconds : STALL_SECONDS;
    const int64_t moved_byte = done + sent + (int64_t)exchange->response->headers.count;
    if (moved_byte != exchange->moved_byte)
        exchange->moved_seconds = now;
    exchange->moved_byte = moved_byte;
    if (now - exchange->moved_seconds > stall_seconds) {
        exchange->has_failed = exchange->response->is_transient = true;
        error_format(exchange->error, ERROR_FAILURE, "%s sent nothing for %g s; try again",
                     exchange->response->host, stall_seconds);
    } else if (!progress_advance(request->progress, string_or(request->activity, "Downloading"),
                                 start_byte(exchange) + done, total ? start_byte(exchange) + total : 0,
                                 exchange->error)) {
        exchange->has_failed = true;
    }
    return exchange->has_failed;
}

/* --- The request --- */

static bool check_headers(const Options *headers, Error *error) {
    for (size_t i = 0; i < headers->count; i++)
        if (strpbrk(headers->items[i].value, "\r\n"))
            return error_set(error, "the value for the header %s has a line break; remove it",
                             headers->items[i].key);
    return true;
}

static struct curl_slist *add_headers(Arena *arena, struct curl_slist *list, const Options *headers) {
    for (size_t i = 0; i < headers->count; i++)
        list = libcurl.curl_slist_append(
            list, arena_printf(arena, "%s: %s", headers->items[i].key, headers->items[i].value));
    return list;
}

static void configure(Exchange *exchange, const Hop *hop, struct curl_slist *headers) {
    CURL *handle = exchange->handle;
    const HttpRequest *request = exchange->request;
    libcurl.curl_easy_setopt(handle, CURLOPT_URL, hop->url);
    libcurl.curl_easy_setopt(handle, CURLOPT_NOSIGNAL, 1L);
    libcurl.curl_easy_setopt(handle, CURLOPT_USERAGENT, "Assay/" ASSAY_VERSION);
    libcurl.curl_easy_setopt(handle, CURLOPT_HTTPHEADER, headers);
    libcurl.curl_easy_setopt(handle, CURLOPT_SUPPRESS_CONNECT_HEADERS, 1L);
    libcurl.curl_easy_setopt(handle, CURLOPT_HEADERFUNCTION, take_header);
    libcurl.curl_easy_setopt(handle, CURLOPT_HEADERDATA, exchange);
    libcurl.curl_easy_setopt(handle, CURLOPT_WRITEFUNCTION, take_body);
    libcurl.curl_easy_setopt(handle, CURLOPT_WRITEDATA, exchange);
    libcurl.curl_easy_setopt(handle, CURLOPT_XFERINFOFUNCTION, watch);
    libcurl.curl_easy_setopt(handle, CURLOPT_XFERINFODATA, exchange);
    libcurl.curl_easy_setopt(handle, CURLOPT_NOPROGRESS, 0L);
    if (request->timeout_seconds > 0)
        libcurl.curl_easy_setopt(handle, CURLOPT_TIMEOUT_MS,
                                 MAX(1L, (long)((hop->deadline_seconds - exchange->moved_seconds) * 1000)));
    /* A range counts the bytes as they are sent, so what may be resumed is never packed. */
    if (request->from_byte)
        libcurl.curl_easy_setopt(handle, CURLOPT_RANGE,
                                 arena_printf(exchange->arena, "%" PRId64 "-", request->from_byte));
    else if (!request->sink)
        libcurl.curl_easy_setopt(handle, CURLOPT_ACCEPT_ENCODING, "");
    if (hop->posts) {
        libcurl.curl_easy_setopt(handle, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)request->body_size);
        libcurl.curl_easy_setopt(handle, CURLOPT_POSTFIELDS, request->body);
    }
    libcurl_apply_environment(handle, &hop->address);
}

static bool perform(Exchange *exchange, const Hop *hop) {
    HttpResponse *response = exchange->response;
    *response = (HttpResponse){.host = hop->address.host};
    struct curl_slist *headers = libcurl.curl_slist_append(NULL, "Expect:");
    headers = add_headers(exchange->arena, headers, &exchange->request->headers);
    if (hop->is_trusted)
        headers = add_headers(exchange->arena, headers, &exchange->request->credentials);
    exchange->moved_seconds = clock_seconds();
    configure(exchange, hop, headers);
    const CURLcode code = libcurl.curl_easy_perform(exchange->handle);
    libcurl.curl_slist_free_all(headers);
    response->body_size = exchange->body.size;
    response->body = buffer_finish(&exchange->body, exchange->arena);
    if (exchange->has_failed)
        return false;
    if (code != CURLE_OK && !exchange->is_cut) {
        response->is_transient = libcurl_explain(code, response->host, exchange->error);
        return false;
    }
    const int status = response->status;
    response->is_transient =
        status == 408 || status == 429 || (status >= 500 && status != 501 && status != 505);
    return true;
}

static bool redirect(Arena *arena, Hop *hop, const char *url, int status, Error *error) {
    const Address before = hop->address;
    if (!address_parse(arena, url, &hop->address))
        return error_set(error, "%s redirects to an address that is neither http nor https", before.host);
    if (before.is_secure && !hop->address.is_secure)
        return error_set(error, "%s redirects from https to plain http, which is not followed", before.host);
    hop->url = url;
    hop->is_trusted &= strcasecmp(before.origin, hop->address.origin) == 0;
    hop->posts &= status == 307 || status == 308;
    return true;
}

bool http_send(Http *http, Arena *arena, const HttpRequest *request, HttpResponse *response, Error *error) {
    *response = (HttpResponse){.host = "", .body = ""};
    Hop hop = {.url = request->url,
               .posts = request->body != NULL,
               .is_trusted = true,
               .deadline_seconds = clock_seconds() + request->timeout_seconds};
    if (!address_parse(arena, request->url, &hop.address))
        return error_set(error,
                         "the address is not valid; write it as https://HOST/PATH or http://HOST/PATH");
    if (!check_headers(&request->headers, error) || !check_headers(&request->credentials, error))
        return false;
    for (int i = 0; i <= MOST_REDIRECTS; i++) {
        Exchange exchange = {
            .handle = http->handle, .arena = arena, .request = request, .response = response, .error = error};
        const bool ok = perform(&exchange, &hop);
        const char *next = NULL;
        libcurl.curl_easy_getinfo(http->handle, CURLINFO_REDIRECT_URL, &next);
        next = arena_string(arena, next);
        libcurl.curl_easy_reset(http->handle);
        if (!ok || !next || request->stays)
            return ok;
        if (!redirect(arena, &hop, next, response->status, error))
            return false;
    }
    return error_set(error, "%s redirects more than %d times; check the address", response->host,
                     MOST_REDIRECTS);
}

/* --- Around a request --- */

double http_retry_seconds(const HttpResponse *response, double fallback) {
    const char *value = options_get(&response->headers, "retry-after", NULL);
    double seconds = 0;
    if (!value)
        return fallback;
    if (string_to_number(value, &seconds))
        return MAX(seconds, 0);
    const time_t date = libcurl.curl_getdate(value, NULL);
    return date < 0 ? fallback : MAX(difftime(date, time(NULL)), 0);
}

bool http_wait(double seconds, const Progress *progress, Error *error) {
    const double start = clock_seconds();
    for (;;) {
        const double waited = clock_seconds() - start;
        if (!progress_advance(progress, "Waiting", (int64_t)waited, (int64_t)seconds, error))
            return false;
        if (waited >= seconds)
            return true;
        clock_sleep(MIN(seconds - waited, 0.1));
    }
}

const char *http_escape(Arena *arena, const char *text) {
    Buffer escaped = {0};
    for (; *text; text++) {
        const unsigned char byte = (unsigned char)*text;
        if (byte < 0x80 && (isalnum(byte) || strchr("-._~", byte)))
            buffer_add_byte(&escaped, *text);
        else
            buffer_printf(&escaped, "%%%02X", byte);
    }
    return buffer_finish(&escaped, arena);
}
