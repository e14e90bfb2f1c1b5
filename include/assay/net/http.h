/* HTTP and HTTPS requests. The proxy variables apply, and so do CURL_CA_BUNDLE, REQUESTS_CA_BUNDLE,
 * SSL_CERT_FILE (the first that is set) and SSL_CERT_DIR. A message names the host, and never a header or
 * the rest of an address, either of which may hold a key. */
#pragma once

#include "assay/base/options.h"
#include "assay/base/progress.h"

/* Keeps connections open between requests. For requests side by side, give each thread its own. */
typedef struct Http Http;

/* Loads libcurl if need be, and lasts as long as the arena. NULL on failure. */
Http *http_open(Arena *arena, Error *error);

/* Only `url` is required. */
typedef struct {
    const char *url;
    Options headers;     /* sent wherever a redirect leads */
    Options credentials; /* headers that are sent only to the scheme, host and port of `url` */
    const char *body;    /* makes it a POST */
    size_t body_size;
    int64_t from_byte; /* the body is wanted from here on; that holds even if the server ignores ranges */
    bool stays;        /* a redirect is the response, and is not followed */

    double timeout_seconds; /* for the whole, redirects included; 0 for no limit */
    double stall_seconds;   /* without a byte either way; 0 for a minute */
    int64_t limit_byte;     /* of the unpacked body; 0 for 256 MiB, or with a sink for no limit */

    /* Takes the body of a 2xx response as it arrives; its failure ends the request. NULL keeps the body. */
    bool (*sink)(void *context, const char *data, size_t size, Error *error);
    void *context;
    const Progress *progress; /* hears of the bytes; Ctrl-C is heeded without it too */
    const char *activity;
} HttpRequest;

typedef struct {
    int status;       /* 0 if no response came */
    const char *host; /* that was asked last */
    Options headers;  /* with names in lower case */
    const char *body; /* any bytes, then a zero byte. Unless the status is 2xx, only its start */
    size_t body_size;
    bool is_transient; /* the failure or the status may pass, so another try makes sense */
} HttpResponse;

/* True when a whole response came, whatever its status. The response is set either way, in the arena. */
bool http_send(Http *http, Arena *arena, const HttpRequest *request, HttpResponse *response, Error *error);

static inline bool http_succeeded(const HttpResponse *response) {
    return response->status / 100 == 2;
}

/* What Retry-After asks for, as a number or as a date; else the fallback. */
double http_retry_seconds(const HttpResponse *response, double fallback);
/* Sleeps between tries. Fails with ERROR_INTERRUPTED after Ctrl-C. */
bool http_wait(double seconds, const Progress *progress, Error *error);
/* The text as a value in a query string or a form. */
const char *http_escape(Arena *arena, const char *text);
