/* Puts a query to the SPARQL service that the user names, at the pace that the service asks for. */
#include "entities.h"

#include "assay/base/assets.h"
#include "assay/base/files.h"
#include "assay/base/strings.h"
#include "assay/base/version.h"
#include "assay/net/http.h"
#include "assay/text/display.h"
#include "assay/text/tidy.h"

#include <ctype.h>
#include <string.h>

/* Wikidata gives a query a minute, and wants a minute's pause where a 429 names none. */
enum { MOST_TRIES = 4, SILENT_SECONDS = 90, PAUSE_SECONDS = 60, LONGEST_PAUSE_SECONDS = 300 };
enum { LONGEST_GET_BYTE = 2000, QUOTE_COL = 200 };

static const char *fill(Arena *arena, const char *text, const char *slot, const char *value) {
    const char *place = strstr(text, slot);
    return place ? arena_printf(arena, "%.*s%s%s", (int)(place - text), text, value, place + strlen(slot))
                 : text;
}

static bool check_id(const char *id, Error *error) {
    return !id || (id[0] == 'Q' && id[1] && !id[1 + strspn(id + 1, "0123456789")]) ||
           error_usage(error, "\"%s\" is no Wikidata id; write Q and a number, such as Q17", id);
}

static bool make_query(const Building *building, const char **query, Error *error) {
    Arena *arena = building->arena;
    const char *path = options_get(building->options, "query", NULL),
               *class = options_get(building->options, "class", NULL),
               *country = options_get(building->options, "country", NULL);
    if (path ? class || country : !class)
        return error_usage(
            error,
            "an endpoint needs either --option query=FILE, or --option class=QID and perhaps country=QID");
    if (path) {
        Buffer text = {0};
        const bool ok = file_read(path, &text, error);
        *query = buffer_finish(&text, arena);
        return ok;
    }
    char *lang = arena_string(arena, building->lang);
    for (char *letter = lang; *letter; letter++)
        *letter = (char)tolower((unsigned char)*letter);
    *query = fill(arena, fill(arena, asset_find("assets/queries/entities.rq")->data, "{class}", class),
                  "{lang}", lang);
    *query = fill(arena, *query, "  {country}\n",
                  country ? arena_printf(arena, "  ?item wdt:P17|wdt:P27|wdt:P495 wd:%s .\n", country) : "");
    return check_id(class, error) && check_id(country, error);
}

static HttpRequest make_request(const Building *building, const char *query) {
    Arena *arena = building->arena;
    const char *endpoint = options_get(building->options, "endpoint", ""),
               *contact = options_get(building->options, "contact", NULL);
    const char *form = arena_printf(arena, "query=%s", http_escape(arena, query));
    HttpRequest request = {.url = endpoint,
                           .stall_seconds = SILENT_SECONDS,
                           .progress = building->progress,
                           .activity = "Asking"};
    LIST_PUSH(arena, &request.headers, (Option){"Accept", "application/sparql-results+json"});
    LIST_PUSH(arena, &request.headers,
              (Option){"User-Agent", arena_printf(arena, "Assay/" ASSAY_VERSION " (%s)",
                                                  string_or(contact, "candidate entities for annotation"))});
    /* The service caches only what comes by GET. */
    if (strlen(form) <= LONGEST_GET_BYTE) {
        request.url = arena_printf(arena, "%s%c%s", endpoint, strchr(endpoint, '?') ? '&' : '?', form);
    } else {
        request.body = form;
        request.body_size = strlen(form);
    }
    return request;
}

static bool send_patiently(const Building *building, const HttpRequest *request, HttpResponse *response,
                           Error *error) {
    Http *http = http_open(building->arena, error);
    for (int tries = 1; http && http_send(http, building->arena, request, response, error); tries++) {
        const double seconds = http_retry_seconds(response, response->status == 429 ? PAUSE_SECONDS : -1);
        if (!response->is_transient || seconds < 0)
            return true;
        if (tries == MOST_TRIES || seconds > LONGEST_PAUSE_SECONDS)
            return error_set(error,
                             "%s is busy (status %d) and asks for a pause of %.0f s; try again after that",
                             response->host, response->status, seconds);
        progress_warn(building->progress, "%s is busy (status %d); asking again in %.0f s", response->host,
                      response->status, seconds);
        if (!http_wait(seconds, building->progress, error))
            return false;
    }
    return false;
}

static bool explain_refusal(Arena *arena, const HttpResponse *response, Error *error) {
    if (response->status == 403)
        return error_set(error,
                         "%s refuses the request (status 403); Wikidata wants to know who asks, so give "
                         "--option contact=ADDRESS",
                         response->host);
    if (response->status != 400)
        return error_set(error,
                         "%s answered with status %d; check the endpoint's address, or try again later",
                         response->host, response->status);
    /* Wikidata repeats the query before it names the fault. */
    const char *fault = string_or(strstr(response->body, "MalformedQueryException"), response->body);
    return error_set(error, "%s does not accept the query: %s", response->host,
                     text_fit(arena, text_tidy(arena, fault), QUOTE_COL));
}

bool entities_ask_endpoint(Building *building, const cJSON **result, Error *error) {
    Arena *arena = building->arena;
    const char *query = NULL;
    *result = NULL;
    if (!make_query(building, &query, error))
        return false;
    if (building->dry_run) {
        LIST_PUSH(arena, &building->remarks,
                  arena_printf(arena, "The endpoint was not asked. The query is:\n%s", query));
        return true;
    }
    const HttpRequest request = make_request(building, query);
    HttpResponse response;
    if (!send_patiently(building, &request, &response, error))
        return false;
    const cJSON *json =
        http_succeeded(&response) ? json_parse(arena, response.body, response.body_size, NULL, error) : NULL;
    if (cJSON_IsArray(json_get(json_get(json, "results"), "bindings"))) {
        *result = json;
        return true;
    }
    /* A query that runs out of time after its first rows still has the status 200. */
    if (response.status == 504 || strstr(response.body, "TimeoutException"))
        return error_set(error,
                         "the query ran out of time at %s; narrow it, as with a smaller class or a country",
                         response.host);
    return http_succeeded(&response) ? error_set(error,
                                                 "%s did not send a whole SPARQL result; check that the "
                                                 "address is the endpoint's, which often ends in /sparql",
                                                 response.host)
                                     : explain_refusal(arena, &response, error);
}
