/* The table of scorers, and what is done the same way for all of them. */
#include "assay/scorers/scorer.h"

#include "assay/base/files.h"
#include "assay/base/strings.h"
#include "assay/core/fitted.h"
#include "assay/core/record.h"
#include "assay/scorers/inputs.h"
#include "assay/scorers/weights.h"
#include "assay/text/language.h"

#include <string.h>
#include <strings.h>

const ScorerType *const scorer_types[] = {&scorer_lexical,
                                          &scorer_verifier,
                                          &scorer_masked,
                                          &scorer_classifier,
                                          &scorer_ot,
                                          &scorer_nli,
                                          &scorer_fused,
                                          &scorer_graded,
                                          &scorer_judge,
                                          &scorer_claims,
                                          &scorer_support,
                                          &scorer_exec,
                                          NULL};

const OptionSpec search_options[] = {
    {"sources", TAKES_TEXT("A,B"), "corpus", "the corpus, and web sources from the config"},
    {"reranker", TAKES_TEXT("MODEL"), NULL,
     "cross-encoder that reorders the best 20 hits; `default` is English"},
    {0},
};

const OptionSpec *scorer_type_options(Arena *arena, const ScorerType *type) {
    return options_join(arena, type->options, type->searches ? search_options : NULL);
}

const ScorerType *scorer_type_find(const char *name) {
    const size_t size = strcspn(name, ":");
    const ScorerType *const *type = scorer_types;
    while (*type && (strlen((*type)->name) != size || strncmp((*type)->name, name, size) != 0))
        type++;
    return *type;
}

const ScorerType *scorer_type_to_train(const char *name, const Options *options) {
    const ScorerType *type = scorer_type_find(name);
    return type && type->tuned && string_equal(options_get(options, "head", NULL), "tuned") ? type->tuned
                                                                                            : type;
}

static cJSON *describe_run(Arena *arena, const Scorer *scorer) {
    const Option members[] = {{"scorer", scorer->type->name}, {"scorer_version", scorer->type->version},
                              {"model", scorer->model},       {"revision", scorer->revision},
                              {"prompts", scorer->prompts},   {"weights", scorer->weights}};
    cJSON *body = record_run_body(arena, members, COUNT_OF(members), &scorer->settings);
    if (uid_is_set(scorer->spec.scope.identity))
        json_set(body, "corpus", cJSON_CreateString(uid_text(scorer->spec.scope.identity).text));
    cJSON *inputs = scorer->inputs.count ? cJSON_AddObjectToObject(body, "inputs") : NULL;
    for (size_t i = 0; i < scorer->inputs.count; i++)
        json_set(inputs, scorer->inputs.items[i].name,
                 cJSON_CreateString(string_or(scorer->inputs.items[i].identity, "")));
    json_sort_keys(body);
    return body;
}

void scorer_identify(Arena *arena, Scorer *scorer) {
    scorer->run = uid_add_string((Uid){0}, json_text(arena, describe_run(arena, scorer)));
    scorer->fitted_on = inputs_fitted_on(arena, scorer, scorer->fitted_on);
}

Options scorer_run_options(Arena *arena, const cJSON *body) {
    Options options = {0};
    JSON_EACH(option, json_get(body, "options")) {
        if (string_equal(option->string, "sources"))
            continue; /* a study does not get to ask for the web */
        LIST_PUSH(arena, &options,
                  (Option){string_or(option->string, ""), string_or(json_scalar(arena, option), "")});
    }
    return options;
}

const cJSON *scorer_run_body(Arena *arena, const Scorer *scorer) {
    cJSON *body = describe_run(arena, scorer);
    if (scorer->fitted_on)
        json_set(body, FITTED_ON, cJSON_CreateString(scorer->fitted_on));
    json_set(body, "run", cJSON_CreateString(uid_text(scorer->run).text));
    json_sort_keys(body);
    return body;
}

static bool refuse_kind(Arena *arena, const char *name, Error *error) {
    if (file_exists(name) && !file_is_folder(name))
        return error_usage(error, "unknown scorer \"%s\"; to run that file as one, write exec:%s", name,
                           name);
    StringList known = {0};
    for (const ScorerType *const *type = scorer_types; *type; type++)
        LIST_PUSH(arena, &known, (*type)->name);
    return strings_unknown(error, ERROR_USAGE, "scorer", arena_copy(arena, name, strcspn(name, ":")), &known);
}

static void settle_search(Arena *arena, const SearchScope *scope, Scorer *scorer) {
    scorer->spec.scope =
        (SearchScope){arena_string(arena, scope->study), scope->passage_count, scope->identity};
    for (const OptionSpec *row = search_options; row->key; row++) {
        const char *value = options_get(&scorer->spec.options, row->key, NULL);
        if (value)
            LIST_PUSH(arena, &scorer->settings, (Option){row->key, value});
    }
}

bool scorer_configure(Arena *arena, const ScorerSpec *spec, Scorer *scorer, Error *error) {
    const ScorerType *type = scorer_type_find(spec->name);
    if (!type)
        return refuse_kind(arena, spec->name, error);
    *scorer = (Scorer){.type = type,
                       .spec.name = arena_string(arena, spec->name),
                       .task = type->task,
                       .kinds = type->kinds,
                       .is_threaded = type->is_threaded};
    scorer->spec.threads = spec->threads;
    scorer->spec.weights_path = arena_string(arena, spec->weights_path);
    scorer->spec.is_untrained = spec->is_untrained;
    scorer->spec.has_study = spec->has_study;
    const char *colon = strchr(scorer->spec.name, ':');
    if (colon && !type->takes_model)
        return error_usage(error, "the scorer %s takes no model; leave out \"%s\"", type->name, colon);
    if (colon && !colon[1])
        return error_usage(error, "the scorer %s needs a %s after the colon", type->name,
                           type->serve ? "program" : "model");
    scorer->model = colon ? colon + 1 : NULL;
    /* An adapter is of no use with any other model. */
    if (!colon && spec->weights_path && type->trainer && type->trainer->tune)
        scorer->model = json_get_string(weights_peek(arena, type, spec->weights_path), "model");
    for (size_t i = 0; i < spec->options.count; i++) {
        const Option option = spec->options.items[i];
        LIST_PUSH(arena, &scorer->spec.options,
                  (Option){arena_string(arena, option.key), arena_string(arena, option.value)});
    }
    if (type->searches)
        settle_search(arena, &spec->scope, scorer);
    if (!options_check(scorer_type_options(arena, type), &spec->options, error) ||
        !type->configure(arena, scorer, error))
        return false;
    if (spec->weights_path && !type->trainer)
        return error_usage(error, "the scorer %s takes no weights", type->name);
    const StringList inputs =
        type->default_inputs && !scorer->needs_no_weights ? inputs_named(arena, scorer) : (StringList){0};
    for (size_t i = 0; i < inputs.count; i++)
        LIST_PUSH(arena, &scorer->inputs, (ScorerInput){.name = inputs.items[i]});
    const bool has_weights = type->trainer && (spec->weights_path || !scorer->needs_no_weights);
    if (has_weights && !spec->is_untrained && !weights_load(arena, scorer, error))
        return false;
    if (!inputs_configure(arena, scorer, error))
        return false;
    scorer_identify(arena, scorer);
    return true;
}

const Searcher *scorer_searcher(const Scorer *scorer) {
    const bool has_sources = !option_is(search_options, &scorer->spec.options, "sources", "corpus");
    return scorer->searcher && (scorer->searcher->passage_count || has_sources) ? scorer->searcher : NULL;
}

/* By name, "en", "eng", "en-GB" and "english" are one language. */
static const char *name_language(Arena *arena, const char *tag) {
    return text_language_name(arena, arena_copy(arena, tag, strcspn(tag, "-_")));
}

const char *scorer_language_warning(Arena *arena, const Scorer *scorer, const Item *item) {
    if (string_empty(item->lang) || !scorer->languages.count ||
        strings_contain(&scorer->languages, item->lang))
        return NULL;
    StringList names = {0};
    for (size_t i = 0; i < scorer->languages.count; i++)
        strings_add_unique(arena, &names, name_language(arena, scorer->languages.items[i]));
    const char *name = name_language(arena, item->lang);
    for (size_t i = 0; i < names.count; i++)
        if (strcasecmp(names.items[i], name) == 0)
            return NULL;
    return arena_printf(arena, "%s is in %s, and the model is made for %s; do not rely on its verdicts there",
                        item->id, name, strings_join(arena, &names, ", "));
}

Item scorer_blind(Arena *arena, const Item *item) {
    /* What is allowed is listed, so that a field added to Item stays hidden. Even a set's name can tell the
     * answer. */
    Item blind = {.kind = item->kind,
                  .id = arena_string(arena, item->id),
                  .lang = arena_string(arena, item->lang),
                  .question = arena_string(arena, item->question),
                  .source = arena_string(arena, item->source),
                  .output = arena_string(arena, item->output),
                  .text = arena_string(arena, item->text),
                  .english = arena_string(arena, item->english)};
    for (size_t i = 0; i < item->passages.count; i++) {
        const SourcePassage passage = item->passages.items[i];
        LIST_PUSH(arena, &blind.passages, (SourcePassage){passage.range, arena_string(arena, passage.title)});
    }
    for (size_t i = 0; i < item->focus.count; i++)
        LIST_PUSH(arena, &blind.focus, item->focus.items[i]);
    for (size_t i = 0; i < item->candidates.count; i++)
        LIST_PUSH(arena, &blind.candidates,
                  (Candidate){.text = arena_string(arena, item->candidates.items[i].text)});
    return blind;
}
