/* Reads an endpoint's section of the user's config. */
#include "assay/base/config.h"
#include "assay/base/files.h"
#include "assay/base/strings.h"
#include "llm_parts.h"

#include <string.h>

#define KEYS "url model key_env concurrency timeout retries reasoning_tokens extra revision"
#define VARIABLE_LETTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

typedef struct {
    Config config;
    const char *name;
} Section;

bool llm_is_endpoint(const char *model) {
    return model && model[0] == '@';
}

const char *llm_identity(const Llm *llm) {
    return llm->identity;
}

size_t llm_concurrency(const Llm *llm) {
    return llm->concurrency;
}

static const char *get(const Section *section, const char *key) {
    const Setting *setting = config_find(&section->config, section->name, key);
    return setting && *setting->value ? setting->value : NULL;
}

/* The value is never quoted, since a key may have been put there by mistake. */
static bool refuse(const Section *section, const char *key, const char *why, Error *error) {
    const Setting *setting = config_find(&section->config, section->name, key);
    return error_set(error, "%s:%d: %s in [%s] %s", section->config.path,
                     (setting ? setting : config_first(&section->config, section->name))->line, key,
                     section->name, why);
}

static bool read_number(Arena *arena, const Section *section, const char *key, double low, double high,
                        double *number, Error *error) {
    const char *value = get(section, key);
    return !value || (string_to_number(value, number) && *number >= low && *number <= high) ||
           refuse(section, key, arena_printf(arena, "must be a number from %g to %g", low, high), error);
}

static bool read_limits(Llm *llm, const Section *section, Error *error) {
    double concurrency = 4, retries = 5, reasoning_tokens = 0;
    llm->timeout_seconds = 300;
    if (!read_number(llm->arena, section, "concurrency", 1, LLM_MOST_CONCURRENCY, &concurrency, error) ||
        !read_number(llm->arena, section, "retries", 0, 20, &retries, error) ||
        !read_number(llm->arena, section, "reasoning_tokens", 0, 500000, &reasoning_tokens, error) ||
        !read_number(llm->arena, section, "timeout", 0.1, 86400, &llm->timeout_seconds, error))
        return false;
    llm->concurrency = (size_t)concurrency;
    llm->retries = (int)retries;
    llm->reasoning_tokens = (int)reasoning_tokens;
    return true;
}

static bool read_server(Llm *llm, const Section *section, Error *error) {
    char *url = arena_string(llm->arena, string_or(get(section, "url"), ""));
    if (!string_starts(url, "http://") && !string_starts(url, "https://"))
        return refuse(section, "url", "must be an address such as http://localhost:8080/v1", error);
    const char *host = strstr(url, "://") + 3;
    if (memchr(host, '@', strcspn(host, "/")) || strpbrk(url, "?#"))
        return refuse(section, "url", "must hold no password and no query; name a key with key_env", error);
    while (string_ends(url, "/"))
        url[strlen(url) - 1] = '\0';
    llm->url = url;
    llm->model = get(section, "model");
    if (!llm->model)
        return refuse(section, "model", "is missing; give the name by which the server knows it", error);
    llm->key_variable = get(section, "key_env");
    if (llm->key_variable && llm->key_variable[strspn(llm->key_variable, VARIABLE_LETTERS)])
        return refuse(section, "key_env", "must name a variable, in capitals, and not be the key", error);
    const char *extra = get(section, "extra");
    llm->extra = extra ? json_parse(llm->arena, extra, strlen(extra), NULL, error) : NULL;
    return !extra || cJSON_IsObject(llm->extra) ||
           refuse(section, "extra", "must be a JSON object on one line", error);
}

static bool find_section(Arena *arena, const char *model, Section *section, Error *error) {
    if (!llm_is_endpoint(model))
        return error_usage(error, "\"%s\" is no endpoint; write @NAME (see `assay help endpoints`)",
                           string_or(model, ""));
    if (!config_load(arena, &section->config, error))
        return false;
    section->name = arena_printf(arena, "endpoint %s", model + 1);
    if (!config_first(&section->config, section->name))
        return error_set(error, "%s has no [%s]; add it with a url and a model (see `assay help endpoints`)",
                         string_or(section->config.path, "the config"), section->name);
    if (config_find(&section->config, section->name, "key"))
        return refuse(section, "key", "is not read; put the key in a variable, and name that with key_env",
                      error);
    return config_check(&section->config, section->name, KEYS, error);
}

Llm *llm_open(Arena *arena, const char *model, Error *error) {
    Llm *llm = ARENA_NEW(arena, Llm, 1);
    llm->arena = arena;
    llm->name = arena_string(arena, model);
    Section section;
    if (!find_section(arena, model, &section, error) || !read_server(llm, &section, error) ||
        !read_limits(llm, &section, error))
        return NULL;
    const char *cache = path_user_folder(arena, USER_CACHE);
    if (!cache) {
        error_format(error, ERROR_FAILURE, "there is no directory for the replies; set XDG_CACHE_HOME");
        return NULL;
    }
    llm->folder = arena_printf(arena, "%s/replies", cache);
    Uid id = uid_add_string((Uid){0}, string_or(get(&section, "revision"), llm->url));
    id = uid_add_string(id, llm->extra ? json_text(arena, llm->extra) : NULL);
    id = uid_add_integer(id, llm->reasoning_tokens);
    llm->identity = arena_printf(arena, "%s %.12s", llm->model, uid_text(id).text);
    return llm;
}
