/* Asks SearXNG, Serper or Wikipedia, and reads their replies as passages. */
#include "evidence_web.h"

#include "assay/base/config.h"
#include "assay/base/files.h"
#include "assay/base/json.h"
#include "assay/base/strings.h"
#include "assay/base/version.h"
#include "assay/formats/generic/documents.h"
#include "assay/net/http.h"
#include "assay/net/llm_tally.h"
#include "study/runs/cache_file.h"

#include <stdlib.h>
#include <string.h>

enum { TRIES = 3, REPLY_LIMIT_BYTE = 8 << 20, QUERY_LIMIT_BYTE = 300, PAGE_HITS = 10 };
#define TIMEOUT_SECONDS 20.0
#define LONGEST_WAIT_SECONDS 30.0

typedef struct {
    const char *name;
    const char *url;          /* the default, or NULL */
    const char *key_variable; /* the default, if it takes a key */
    const char *refusal;      /* the remedy for a 401 or 403 */
    void (*ask)(const WebSource *source, Arena *arena, const char *query, HttpRequest *request);
    /* Appends the reply's results, best first. Fails if it is no reply of this service. */
    bool (*read)(const WebSource *source, Arena *arena, const cJSON *reply, HitList *hits, Error *error);
} Service;

struct WebSource {
    Arena *arena;
    const Service *service;
    const char *name, *url, *lang, *key_variable, *contact;
    Http *http;
};

static void add_hit(const WebSource *source, Arena *arena, const cJSON *result, const char *text_key,
                    const char *url_key, HitList *hits) {
    const char *title = string_or(json_get_string(result, "title"), "");
    const StringList pieces = passages_cut(arena, string_or(json_get_string(result, text_key), ""));
    if (pieces.count == 0)
        return;
    LIST_PUSH(arena, hits,
              (Hit){.id = arena_string(arena, uid_text(search_passage_uid(title, pieces.items[0])).text),
                    .title = title,
                    .text = pieces.items[0],
                    .url = string_or(json_get_string(result, url_key), ""),
                    .origin = arena_string(arena, source->name),
                    .score = 1.0 / (double)(hits->count + 1)});
}

static void ask_searxng(const WebSource *source, Arena *arena, const char *query, HttpRequest *request) {
    request->url =
        arena_printf(arena, "%s%s?q=%s&format=json%s%s", source->url,
                     string_ends(source->url, "/search") ? "" : "/search", http_escape(arena, query),
                     source->lang ? "&language=" : "", http_escape(arena, string_or(source->lang, "")));
}

static bool read_searxng(const WebSource *source, Arena *arena, const cJSON *reply, HitList *hits,
                         Error *error) {
    const cJSON *results = json_get(reply, "results"), *silent = json_get(reply, "unresponsive_engines");
    JSON_EACH(result, results) {
        add_hit(source, arena, result, "content", "url", hits);
    }
    /* It answers 200 even when every engine behind it has refused, which is not "nothing found". */
    if (hits->count == 0 && json_first(silent))
        return error_set(error, "its engines did not answer: %.300s; try again later",
                         json_text(arena, silent));
    return cJSON_IsArray(results) || error_set(error, "the reply has no results; check the url and the kind");
}

static void ask_serper(const WebSource *source, Arena *arena, const char *query, HttpRequest *request) {
    cJSON *body = json_new_object(arena);
    cJSON_AddStringToObject(body, "q", query);
    if (source->lang)
        cJSON_AddStringToObject(body, "hl", source->lang);
    request->url = source->url;
    request->body = json_text(arena, body);
    request->body_size = strlen(request->body);
    LIST_PUSH(arena, &request->headers, (Option){"Content-Type", "application/json"});
}

static bool read_serper(const WebSource *source, Arena *arena, const cJSON *reply, HitList *hits,
                        Error *error) {
    const cJSON *box = json_get(reply, "answerBox"), *results = json_get(reply, "organic");
    add_hit(source, arena, box, json_get(box, "snippet") ? "snippet" : "answer", "link", hits);
    add_hit(source, arena, json_get(reply, "knowledgeGraph"), "description", "descriptionLink", hits);
    JSON_EACH(result, results) {
        add_hit(source, arena, result, "snippet", "link", hits);
    }
    return cJSON_IsArray(results) || json_get(reply, "searchParameters") ||
           error_set(error, "the reply has no results; check the url and the kind");
}

/* The search feeds the opening of each article, as plain text, so that one request is enough. */
static void ask_wikipedia(const WebSource *source, Arena *arena, const char *query, HttpRequest *request) {
    request->url =
        arena_printf(arena,
                     "%s?action=query&format=json&formatversion=2&generator=search&gsrsearch=%s"
                     "&gsrlimit=%d&prop=extracts%%7Cinfo&exintro=1&explaintext=1&exlimit=max&inprop=url",
                     source->url, http_escape(arena, query), PAGE_HITS);
}

static bool read_wikipedia(const WebSource *source, Arena *arena, const cJSON *reply, HitList *hits,
                           Error *error) {
    const cJSON *fault = json_get(reply, "error");
    if (fault)
        return error_set(error, "it says: %.300s",
                         string_or(json_get_string(fault, "info"), json_text(arena, fault)));
    /* Pages come in no order, and `index` is the rank. */
    for (int32_t rank = 1; rank <= PAGE_HITS; rank++)
        JSON_EACH(page, json_get(json_get(reply, "query"), "pages")) {
            if (json_get_number(page, "index", 0) == rank)
                add_hit(source, arena, page, "extract", "fullurl", hits);
        }
    return cJSON_IsObject(json_get(reply, "query")) || json_get(reply, "batchcomplete") ||
           error_set(error, "the reply has no results; the url should end in /w/api.php");
}

static const Service services[] = {
    {"searxng", NULL, NULL, "add json to search.formats in the instance's settings.yml", ask_searxng,
     read_searxng},
    {"serper", "https://google.serper.dev/search", "SERPER_API_KEY", "check the key", ask_serper,
     read_serper},
    {"wikipedia", "https://{lang}.wikipedia.org/w/api.php", NULL,
     "Wikipedia wants to know who asks; set contact to your email address or web page", ask_wikipedia,
     read_wikipedia},
};

static const char *value_of(const Config *config, const char *section, const char *key,
                            const char *fallback) {
    const Setting *setting = config_find(config, section, key);
    return setting && *setting->value ? setting->value : fallback;
}

static bool read_section(WebSource *source, const Config *config, const char *section, Error *error) {
    const char *kind = value_of(config, section, "kind", source->name);
    StringList kinds = {0};
    for (size_t i = 0; i < COUNT_OF(services); i++) {
        LIST_PUSH(source->arena, &kinds, services[i].name);
        source->service = string_equal(services[i].name, kind) ? &services[i] : source->service;
    }
    if (!source->service)
        return strings_unknown(error, ERROR_FAILURE, "kind", kind, &kinds);
    char *url =
        arena_string(source->arena, string_or(value_of(config, section, "url", source->service->url), ""));
    if ((!string_starts(url, "http://") && !string_starts(url, "https://")) || strpbrk(url, "?#"))
        return error_set(error, "it needs a url that starts with http:// or https://, without ? or #");
    url[strlen(url) - string_ends(url, "/")] = '\0';
    source->lang = value_of(config, section, "lang", NULL);
    source->contact = value_of(config, section, "contact", NULL);
    const char *lang = string_or(source->lang, "en");
    if (strstr(url, "{lang}") && lang[strspn(lang, "abcdefghijklmnopqrstuvwxyz-")])
        return error_set(error, "its lang must be a code in lower case, such as de");
    source->url = string_replace(source->arena, url, "{lang}", lang);
    if (source->service->key_variable)
        source->key_variable = value_of(config, section, "key_env", source->service->key_variable);
    return !source->key_variable || !string_empty(getenv(source->key_variable)) ||
           error_set(error, "its key is missing; set the variable that key_env names (by default %s)",
                     source->service->key_variable);
}

WebSource *web_find(Arena *arena, const char *name, Error *error) {
    WebSource *source = ARENA_NEW(arena, WebSource, 1);
    *source = (WebSource){.arena = arena, .name = name};
    const char *section = arena_printf(arena, "search %s", name);
    Config config;
    if (!config_load(arena, &config, error) ||
        !config_check(&config, section, "kind url lang key_env contact", error))
        return NULL;
    const Setting *first = config_first(&config, section);
    if (!first)
        error_format(error, ERROR_USAGE, "there is no [%s] in %s; see `assay help corpus`", section,
                     string_or(config.path, "your config"));
    else if (!read_section(source, &config, section, error))
        error_format_prefix(error, "%s:%d: [%s]", config.path, first->line, section);
    else
        return source;
    return NULL;
}

Uid web_identify(const WebSource *source, Uid uid) {
    return uid_add_string(uid_add_string(uid_add_string(uid, source->service->name), source->url),
                          source->lang);
}

/* Wikipedia slows down a client without a contact before it blocks it. */
static bool is_refusal(const WebSource *source, const HttpResponse *response) {
    return response->status == 401 || response->status == 403 ||
           (response->status == 429 && source->service->ask == ask_wikipedia && !source->contact);
}

static bool fetch(WebSource *source, Arena *arena, const char *query, HttpResponse *response, Error *error) {
    HttpRequest request = {.timeout_seconds = TIMEOUT_SECONDS, .limit_byte = REPLY_LIMIT_BYTE};
    source->service->ask(source, arena, query, &request);
    if (source->contact)
        LIST_PUSH(
            arena, &request.headers,
            (Option){"User-Agent", arena_printf(arena, "Assay/" ASSAY_VERSION " (%s)", source->contact)});
    if (source->key_variable)
        LIST_PUSH(arena, &request.credentials,
                  (Option){"X-API-KEY", string_or(getenv(source->key_variable), "")});
    if (!source->http && !(source->http = http_open(source->arena, error)))
        return false;
    for (int tries = 1;; tries++) {
        if (http_send(source->http, arena, &request, response, error)) {
            if (http_succeeded(response))
                return true;
            error_format(error, ERROR_FAILURE, "%s answered with status %d; %s", response->host,
                         response->status,
                         is_refusal(source, response) ? source->service->refusal
                         : response->is_transient     ? "try again later"
                                                      : "check the url, and any credit");
        }
        const double wait_seconds = http_retry_seconds(response, 0.5 * tries);
        if (!response->is_transient || tries == TRIES || wait_seconds > LONGEST_WAIT_SECONDS ||
            !http_wait(wait_seconds, NULL, error))
            return false;
    }
}

/* Control characters become spaces, and a long query ends at a word: Wikipedia takes 300 characters. */
static const char *shorten(Arena *arena, const char *query) {
    size_t size = MIN(strlen(query), (size_t)QUERY_LIMIT_BYTE);
    const char *space = query[size] ? memrchr(query, ' ', size) : NULL;
    size = space ? (size_t)(space - query) : size;
    while (((uint8_t)query[size] & 0xC0) == 0x80 && size > 0)
        size--;
    char *text = arena_copy(arena, query, size);
    for (char *at = text; *at; at++)
        *at = (char)((uint8_t)*at < ' ' ? ' ' : *at);
    return text;
}

static bool search_or_recall(WebSource *source, Arena *arena, const char *query, HitList *hits,
                             Error *error) {
    const char *folder = path_user_folder(arena, USER_CACHE);
    const Uid key = uid_add_string(web_identify(source, (Uid){0}), query);
    const char *path = folder ? arena_printf(arena, "%s/searches/%s", folder, uid_text(key).text) : NULL;
    const char *kept = path ? cache_file_read(arena, path) : NULL;
    HttpResponse response = {.body = kept, .body_size = kept ? strlen(kept) : 0};
    if (!kept && llm_is_dry_run())
        return true;
    if (!kept && !fetch(source, arena, query, &response, error))
        return false;
    const cJSON *reply = json_parse(arena, response.body, response.body_size, NULL, &(Error){0});
    if (!cJSON_IsObject(reply))
        return error_set(error, "the reply is not a JSON object; check the url and the kind");
    if (!source->service->read(source, arena, reply, hits, error))
        return false;
    /* Without a cache the search is merely sent again. */
    if (!kept && path)
        (void)cache_file_write(path, response.body, response.body_size + 1, &(Error){0});
    return true;
}

bool web_search(WebSource *source, Arena *arena, const char *query, size_t k, HitList *hits, Error *error) {
    *hits = (HitList){0};
    if (search_terms(arena, query).count &&
        !search_or_recall(source, arena, shorten(arena, query), hits, error))
        return error_prefix(error, "searching %s", source->name);
    hits->count = MIN(hits->count, k);
    return true;
}
