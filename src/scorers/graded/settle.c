/* Reads the `graded` scorer's options, and decides which models a run uses. */
#include "assay/base/strings.h"
#include "assay/scorers/weights.h"
#include "setup.h"

const OptionSpec graded_options[] = {
    {"searches", TAKES_COUNT(0, 50), "6", "most searches per answer"},
    {"hits", TAKES_COUNT(1, 100), "10", "passages per search"},
    {"statements", TAKES_COUNT(1, 100), "3", "best passages always kept as evidence"},
    {"hop", TAKES_CHOICE("on|off"), "on", "follow-up searches"},
    {"condense", TAKES_CHOICE("on|off"), "on", "condense the evidence"},
    {"head", TAKES_CHOICE("trained|untrained"), "trained", "the scoring head"},
    {"nli", TAKES_TEXT("auto|off|MODEL"), "auto", "NLI model; auto uses the default one if installed"},
    {"llm", TAKES_TEXT("@NAME"), NULL, "endpoint that drives the search"},
    {"output", TAKES_CHOICE("logit|score"), "logit",
     "what `graded:MODEL` returns; it runs in float by default"},
    ENTAILMENT_OPTIONS,
    {0},
};

static void settle_budget(const Settling *settling, Budget *budget) {
    budget->searches = settle_count(settling, "searches");
    budget->hits = settle_count(settling, "hits");
    budget->statements = settle_count(settling, "statements");
    budget->hops = settle_is(settling, "hop", "on");
    budget->condenses = settle_is(settling, "condense", "on");
}

static bool settle_regressor(const Settling *settling, GradedSetup *setup) {
    Settling in_float = *settling;
    in_float.table = encoder_float_options;
    if (!encoder_settle(&in_float, setup->checkpoint, &setup->regressor))
        return false;
    setup->gives_logit = settle_is(settling, "output", "logit");
    return encoder_regresses(&setup->regressor) ||
           error_set(settling->error,
                     "%s does not give one number for a text; name a checkpoint for sequence regression, or "
                     "give a model for inference as --option nli=MODEL",
                     setup->checkpoint);
}

/* `nli` is the model that the option or the default came to, or NULL. */
static bool settle(const Settling *settling, const char *checkpoint, const char *endpoint, const char *nli,
                   GradedSetup *setup) {
    *setup = (GradedSetup){.checkpoint = checkpoint, .endpoint = endpoint, .nli = nli};
    if (endpoint)
        LIST_PUSH(settling->arena, settling->settings, (Option){"llm", endpoint});
    settle_budget(settling, &setup->budget);
    if (checkpoint)
        return settle_regressor(settling, setup);
    LIST_PUSH(settling->arena, settling->settings, (Option){"nli", string_or(nli, "off")});
    setup->is_untrained = settle_is(settling, "head", "untrained");
    if (!nli && options_get(settling->options, "adapter", NULL))
        return error_usage(settling->error, "the option adapter needs a local model; add --option nli=MODEL");
    return !nli || entailer_settle(settling, nli, &setup->entailer);
}

/* The model for inference that the weights have a head for, or NULL; any, if there are no weights to use. */
static bool find_fitted_nli(Arena *arena, const Scorer *scorer, const char *any, const char **model,
                            Error *error) {
    *model = any;
    if (scorer->spec.is_untrained || scorer->needs_no_weights)
        return true;
    Scorer weighted = *scorer;
    if (!weights_load(arena, &weighted, error))
        return false;
    *model = json_get_string(json_get(weighted.fitted, HEAD_NLI), "model");
    return true;
}

static bool choose_nli(Arena *arena, const Scorer *scorer, const char **nli, Error *error) {
    const char *asked = option_text(graded_options, &scorer->spec.options, "nli"), *fitted = NULL;
    const bool is_automatic = string_equal(asked, "auto");
    *nli = NULL;
    if (string_equal(asked, "off") || (scorer->model && is_automatic))
        return true;
    if (scorer->model)
        return error_usage(error, "%s gives the score by itself; leave out the option nli", scorer->model);
    const char *model = is_automatic ? "cross-encoder/nli-MiniLM2-L6-H768" : asked;
    if (!find_fitted_nli(arena, scorer, model, &fitted, error))
        return false;
    ModelFiles files;
    if (string_equal(fitted, model) && (!is_automatic || hub_locate(arena, model, &files, &(Error){0})))
        *nli = model;
    return *nli || is_automatic ||
           error_usage(error,
                       "the weights were not fitted with %s; make some with `assay train STUDY graded "
                       "--option nli=%s`",
                       model, model);
}

static bool identify(Arena *arena, const GradedSetup *setup, Scorer *scorer, Error *error) {
    if (setup->checkpoint || setup->nli)
        encoder_describe(arena, setup->checkpoint ? &setup->regressor : &setup->entailer.encoder, scorer);
    if (!setup->endpoint)
        return true;
    const Llm *llm = llm_open(arena, setup->endpoint, error);
    if (!llm)
        return false;
    scorer->revision = scorer->revision ? arena_printf(arena, "%s %s", llm_identity(llm), scorer->revision)
                                        : llm_identity(llm);
    scorer->prompts = prompts_identify(arena, AGENT_PROMPTS, error);
    return scorer->prompts != NULL;
}

bool setup_configure(Arena *arena, Scorer *scorer, Error *error) {
    const Options *options = &scorer->spec.options;
    const char *endpoint = options_get(options, "llm", NULL), *nli = NULL;
    if (endpoint && (!llm_is_endpoint(endpoint) || llm_is_endpoint(scorer->model)))
        return error_usage(error, "name one endpoint, as graded:@NAME or as --option llm=@NAME");
    /* The head is the same whoever searches, so an endpoint is no model that its weights are tied to. */
    if (llm_is_endpoint(scorer->model)) {
        endpoint = scorer->model;
        scorer->model = NULL;
    }
    scorer->needs_no_weights = scorer->model || option_is(graded_options, options, "head", "untrained");
    if (scorer->needs_no_weights && (scorer->spec.is_untrained || scorer->spec.weights_path))
        return error_usage(error, "%s has no weights to train or to read; use plain `graded`",
                           scorer->model ? "a checkpoint as the scoring head" : "an untrained head");
    /* It learns from questions alone, but scores outputs too. */
    if (!scorer->spec.is_untrained) {
        scorer->question_task = scorer->task;
        scorer->task = "claims";
    }
    const Settling settling = settling_for(arena, scorer, &scorer->settings, error);
    GradedSetup setup;
    return choose_nli(arena, scorer, &nli, error) &&
           settle(&settling, scorer->model, endpoint, nli, &setup) && identify(arena, &setup, scorer, error);
}

bool setup_load(Arena *arena, const Scorer *scorer, GradedSetup *setup, Error *error) {
    const Settling settling = {arena, graded_options, &scorer->settings, &(Options){0}, error};
    const char *nli = options_get(&scorer->settings, "nli", "off");
    /* There is a worker for each processor already. */
    Scorer worker = *scorer;
    worker.spec.threads = scorer->spec.is_untrained ? 0 : 1;
    return settle(&settling, scorer->model, options_get(&scorer->settings, "llm", NULL),
                  string_equal(nli, "off") ? NULL : nli, setup) &&
           (!setup->checkpoint || encoder_load(arena, &worker, &setup->regressor, error)) &&
           (!setup->nli || encoder_load(arena, &worker, &setup->entailer.encoder, error));
}
