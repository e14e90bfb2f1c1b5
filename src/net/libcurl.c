/* Loads libcurl, reads addresses with it, and puts its failures into words. */
#include "libcurl.h"

#include "assay/base/strings.h"

#include <pthread.h>
#include <stdlib.h>

Libcurl libcurl;
static bool is_loaded;
static Error load_error;

static void load(void) {
    const LibrarySymbol symbols[] = {
        LIBRARY_SYMBOL(libcurl, curl_global_init),   LIBRARY_SYMBOL(libcurl, curl_easy_init),
        LIBRARY_SYMBOL(libcurl, curl_easy_reset),    LIBRARY_SYMBOL(libcurl, curl_easy_setopt),
        LIBRARY_SYMBOL(libcurl, curl_easy_perform),  LIBRARY_SYMBOL(libcurl, curl_easy_getinfo),
        LIBRARY_SYMBOL(libcurl, curl_easy_strerror), LIBRARY_SYMBOL(libcurl, curl_easy_cleanup),
        LIBRARY_SYMBOL(libcurl, curl_slist_append),  LIBRARY_SYMBOL(libcurl, curl_slist_free_all),
        LIBRARY_SYMBOL(libcurl, curl_url),           LIBRARY_SYMBOL(libcurl, curl_url_set),
        LIBRARY_SYMBOL(libcurl, curl_url_get),       LIBRARY_SYMBOL(libcurl, curl_url_cleanup),
        LIBRARY_SYMBOL(libcurl, curl_free),          LIBRARY_SYMBOL(libcurl, curl_getdate),
    };
    is_loaded = library_load("libcurl.so.4 libcurl-gnutls.so.4", "libcurl4", symbols, COUNT_OF(symbols),
                             &load_error) &&
                (libcurl.curl_global_init(CURL_GLOBAL_DEFAULT) == CURLE_OK ||
                 error_set(&load_error, "libcurl could not start; reinstall the package libcurl4"));
}

bool libcurl_load(Error *error) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    if (!is_loaded)
        *error = load_error;
    return is_loaded;
}

static const char *url_part(Arena *arena, CURLU *url, CURLUPart which) {
    char *part = NULL;
    libcurl.curl_url_get(url, which, &part, CURLU_DEFAULT_PORT);
    const char *copy = arena_string(arena, string_or(part, ""));
    libcurl.curl_free(part);
    return copy;
}

bool address_parse(Arena *arena, const char *url, Address *address) {
    CURLU *parsed = libcurl.curl_url();
    const bool is_read = libcurl.curl_url_set(parsed, CURLUPART_URL, url, 0) == CURLUE_OK;
    const char *scheme = url_part(arena, parsed, CURLUPART_SCHEME);
    address->host = url_part(arena, parsed, CURLUPART_HOST);
    address->origin =
        arena_printf(arena, "%s://%s:%s", scheme, address->host, url_part(arena, parsed, CURLUPART_PORT));
    address->is_secure = string_equal(scheme, "https");
    libcurl.curl_url_cleanup(parsed);
    return is_read && (address->is_secure || string_equal(scheme, "http"));
}

static const char *variable(const char *name) {
    const char *value = getenv(name);
    return string_empty(value) ? NULL : value;
}

void libcurl_apply_environment(CURL *handle, const Address *address) {
    const char *bundle = string_or(variable("CURL_CA_BUNDLE"),
                                   string_or(variable("REQUESTS_CA_BUNDLE"), variable("SSL_CERT_FILE")));
    if (bundle) {
        libcurl.curl_easy_setopt(handle, CURLOPT_CAINFO, bundle);
        libcurl.curl_easy_setopt(handle, CURLOPT_PROXY_CAINFO, bundle);
    }
    if (variable("SSL_CERT_DIR"))
        libcurl.curl_easy_setopt(handle, CURLOPT_CAPATH, variable("SSL_CERT_DIR"));
    /* libcurl reads all the other proxy variables itself. Under CGI a client can set this one. */
    if (!address->is_secure && !variable("http_proxy") && variable("HTTP_PROXY") &&
        !variable("REQUEST_METHOD"))
        libcurl.curl_easy_setopt(handle, CURLOPT_PROXY, variable("HTTP_PROXY"));
}

/* libcurl's detailed messages may quote an address or a proxy's password, so they are never used. */
bool libcurl_explain(CURLcode code, const char *host, Error *error) {
    static const struct {
        CURLcode code;
        bool is_transient;
        const char *words;
    } failures[] = {
        {CURLE_COULDNT_RESOLVE_HOST, false, "no such host was found; check the address and the network"},
        {CURLE_COULDNT_RESOLVE_PROXY, false, "the proxy was not found; check https_proxy and http_proxy"},
        {CURLE_COULDNT_CONNECT, true,
         "cannot connect; check the address, any proxy, and that the server runs"},
        {CURLE_PEER_FAILED_VERIFICATION, false,
         "its certificate is not trusted; SSL_CERT_FILE names your own authority's"},
        {CURLE_SSL_CACERT_BADFILE, false,
         "the trusted certificates cannot be read; check CURL_CA_BUNDLE, REQUESTS_CA_BUNDLE and "
         "SSL_CERT_FILE"},
        {CURLE_SSL_CONNECT_ERROR, true,
         "no secure connection came about; check that the server speaks https"},
        {CURLE_OPERATION_TIMEDOUT, true, "the request timed out; try again"},
        {CURLE_PARTIAL_FILE, true, "the response was cut short; try again"},
        {CURLE_GOT_NOTHING, true, "the connection was closed without a response; try again"},
        {CURLE_RECV_ERROR, true, "the connection was lost; try again"},
        {CURLE_SEND_ERROR, true, "the connection was lost; try again"},
        {CURLE_HTTP2_STREAM, true, "the response was cut short; try again"},
    };
    for (size_t i = 0; i < COUNT_OF(failures); i++) {
        if (failures[i].code == code) {
            error_format(error, ERROR_FAILURE, "%s: %s", host, failures[i].words);
            return failures[i].is_transient;
        }
    }
    return error_set(error, "%s: %s", host, libcurl.curl_easy_strerror(code));
}
