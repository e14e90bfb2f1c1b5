/* libcurl's functions, loaded at first use, and what the environment says about using them. */
#pragma once

#include "assay/base/library.h"

#define CURL_DISABLE_TYPECHECK
#include <curl/curl.h>

typedef struct {
    LIBRARY_FUNCTION(curl_global_init);
    LIBRARY_FUNCTION(curl_easy_init);
    LIBRARY_FUNCTION(curl_easy_reset);
    LIBRARY_FUNCTION(curl_easy_setopt);
    LIBRARY_FUNCTION(curl_easy_perform);
    LIBRARY_FUNCTION(curl_easy_getinfo);
    LIBRARY_FUNCTION(curl_easy_strerror);
    LIBRARY_FUNCTION(curl_easy_cleanup);
    LIBRARY_FUNCTION(curl_slist_append);
    LIBRARY_FUNCTION(curl_slist_free_all);
    LIBRARY_FUNCTION(curl_url);
    LIBRARY_FUNCTION(curl_url_set);
    LIBRARY_FUNCTION(curl_url_get);
    LIBRARY_FUNCTION(curl_url_cleanup);
    LIBRARY_FUNCTION(curl_free);
    LIBRARY_FUNCTION(curl_getdate);
} Libcurl;

/* Usable once libcurl_load has succeeded, which any thread may call. */
extern Libcurl libcurl;
bool libcurl_load(Error *error);

typedef struct {
    const char *host;
    const char *origin; /* scheme, host and port */
    bool is_secure;
} Address;
/* False unless it is an http or https address. */
bool address_parse(Arena *arena, const char *url, Address *address);

void libcurl_apply_environment(CURL *handle, const Address *address);
/* Sets the error for a failed transfer, with the remedy, and says whether the failure may pass. */
bool libcurl_explain(CURLcode code, const char *host, Error *error);
