/* Reads the `graded` scorer's options, and decides which models a run uses. */
#include "assay/base/files.h"
#include "assay/base/strings.h"
#include "assay/scorers/detector.h"
#include "assay/scorers/reranker.h"
#include "assay/scorers/tuned_steps.h"
#include "assay/scorers/weights.h"
#include "setup.h"

/* What the shipped heads were fitted with. */
#define LINEAR_NLI_MODEL "cross-encoder/nli-MiniLM2-L6-H768"

const OptionSpec graded_options[] = {
    {"searches", TAKES_COUNT(0, 50), "6", "most searches per answer"},
    {"hits", TAKES_COUNT(1, 100), "10", "passages per search"},
    {"statements", TAKES_COUNT(1, 100), "3", "best passages always kept as evidence"},
    {"hop", TAKES_CHOICE("on|off"), "on", "follow-up searches"},
    {"condense", TAKES_CHOICE("on|off"), "on", "condense the evidence"},
    {"relevance", TAKES_TEXT("words|MODEL"), "words",
     "cross-encoder that weighs passages by meaning; `default` is English"},
    {"head", TAKES_CHOICE("auto|tuned|trained|untrained"), "auto",
     "auto is `tuned` if its model is installed; the others are linear"},
    {"nli", TAKES_TEXT("auto|off|MODEL"), "auto", "NLI model of a linear head; auto uses it if installed"},
    {"llm", TAKES_TEXT("@NAME"), NULL, "endpoint that drives the search"},
    {"output", TAKES_CHOICE("logit|score"), "logit",
     "what `graded:MODEL` returns; it runs in float by default"},
    ENTAILMENT_OPTIONS,
    START_OPTION,
    {"epochs", TAKES_COUNT(1, 100), "1", "training: passes over the rankings"},
    {"validation", TAKES_COUNT(2, NO_LIMIT), "200",
     "training: questions to fit the head on; at most a quarter"},
    {"calibrate", TAKES_TEXT("DIR"), NULL, "training: take this adapter, and fit only the head"},
    {0},
};

static void settle_budget(const Settling *settling, Budget *budget) {
    budget->searches = settle_count(settling, "searches");
    budget->hits = settle_count(settling, "hits");
    budget->statements = settle_count(settling, "statements");
    budget->hops = settle_is(settling, "hop", "on");
    budget->condenses = settle_is(settling, "condense", "on");
}

static bool settle_relevance(const Settling *settling, GradedSetup *setup) {
    if (option_is(graded_options, settling->options, "relevance", "words"))
        return true;
    setup->relevance = option_text(graded_options, settling->options, "relevance");
    LIST_PUSH(settling->arena, settling->settings, (Option){"relevance", setup->relevance});
    const bool ok = reranker_settle(settling->arena, setup->relevance, &setup->reranker, settling->error);
    setup->reranker.is_int8 = true;
    return ok;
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

/* `nli` is the linear head's model, as the option or the default came to, or NULL. */
static bool settle(const Settling *settling, const Scorer *scorer, const char *endpoint, const char *nli,
                   GradedSetup *setup) {
    const bool is_tuned = scorer->type == &scorer_graded_tuned;
    *setup = (GradedSetup){.head = is_tuned ? HEAD_TUNED
                                   : nli    ? HEAD_NLI
                                            : HEAD_PLAIN,
                           .checkpoint = is_tuned ? NULL : scorer->model,
                           .endpoint = endpoint,
                           .nli = is_tuned ? scorer->model : nli};
    if (endpoint)
        LIST_PUSH(settling->arena, settling->settings, (Option){"llm", endpoint});
    settle_budget(settling, &setup->budget);
    if (!settle_relevance(settling, setup))
        return false;
    if (setup->checkpoint)
        return settle_regressor(settling, setup);
    const char *head = is_tuned                                                            ? "tuned"
                       : option_is(graded_options, settling->options, "head", "untrained") ? "untrained"
                                                                                           : "trained";
    if (!is_tuned)
        LIST_PUSH(settling->arena, settling->settings, (Option){"nli", string_or(nli, "off")});
    LIST_PUSH(settling->arena, settling->settings, (Option){"head", head});
    if (!setup->nli && options_get(settling->options, "adapter", NULL))
        return error_usage(settling->error, "the option adapter needs a local model; add --option nli=MODEL");
    return !setup->nli || entailer_settle(settling, setup->nli, &setup->entailer);
}

static bool is_installed(Arena *arena, const char *model) {
    ModelFiles files;
    return model && hub_locate(arena, model, &files, &(Error){0});
}

/* Options that only a linear head takes. */
static const char *find_linear_option(const Options *options) {
    if (options_get(options, "adapter", NULL))
        return "adapter";
    return option_is(graded_options, options, "nli", "auto") ? NULL : "nli";
}

/* Training takes minutes with the tuned head and a moment without, so there it must be asked for. */
static bool wants_tuned(Arena *arena, const Scorer *scorer) {
    const ScorerSpec *spec = &scorer->spec;
    if (!option_is(graded_options, &spec->options, "head", "auto") || spec->is_untrained)
        return option_is(graded_options, &spec->options, "head", "tuned");
    if (spec->weights_path)
        return file_is_folder(spec->weights_path);
    if (scorer->model)
        return string_equal(scorer->model, VERIFIER_MODEL);
    return !find_linear_option(&spec->options) && is_installed(arena, VERIFIER_MODEL);
}

static bool choose_tuned(Arena *arena, Scorer *scorer, Error *error) {
    const char *linear = find_linear_option(&scorer->spec.options), *path = scorer->spec.weights_path;
    if (linear)
        return error_usage(
            error, "the option %s is for a linear head; name the tuned head's model as graded:MODEL", linear);
    scorer->type = &scorer_graded_tuned;
    scorer->is_threaded = true;
    if (!scorer->model && path)
        scorer->model = json_get_string(weights_peek(arena, scorer->type, path), "model");
    scorer->model = string_or(scorer->model, VERIFIER_MODEL);
    return true;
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
    *model = json_get_string(json_get(weighted.fitted, grader_key(HEAD_NLI)), "model");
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
    if (!find_fitted_nli(arena, scorer, is_automatic ? LINEAR_NLI_MODEL : asked, &fitted, error))
        return false;
    if (is_automatic ? is_installed(arena, fitted) : string_equal(fitted, asked))
        *nli = fitted;
    return *nli || is_automatic ||
           error_usage(error,
                       "the weights were not fitted with %s; make some with `assay train STUDY graded "
                       "--option nli=%s`",
                       asked, asked);
}

static bool choose_linear(Arena *arena, Scorer *scorer, const char **nli, Error *error) {
    const Options *options = &scorer->spec.options;
    static const char *const tuning[] = {"start", "epochs", "validation", "calibrate"};
    for (size_t i = 0; i < COUNT_OF(tuning); i++)
        if (options_get(options, tuning[i], NULL))
            return error_usage(error, "the option %s is for fine-tuning; add --option head=tuned", tuning[i]);
    scorer->needs_no_weights = scorer->model || option_is(graded_options, options, "head", "untrained");
    if (scorer->needs_no_weights && (scorer->spec.is_untrained || scorer->spec.weights_path))
        return error_usage(error, "%s has no weights to train or to read; use plain `graded`%s",
                           scorer->model ? "a checkpoint as the scoring head" : "an untrained head",
                           scorer->model ? ", or add --option head=tuned" : "");
    return choose_nli(arena, scorer, nli, error);
}

static void add_revision(Arena *arena, const char *revision, Scorer *scorer) {
    scorer->revision = scorer->revision ? arena_printf(arena, "%s %s", revision, scorer->revision) : revision;
}

static bool identify(Arena *arena, const GradedSetup *setup, Scorer *scorer, Error *error) {
    if (setup->checkpoint || setup->nli)
        encoder_describe(arena, setup->checkpoint ? &setup->regressor : &setup->entailer.encoder, scorer);
    /* Other languages are scored without the model, so they need no warning. */
    if (setup->head == HEAD_TUNED)
        scorer->languages = (StringList){0};
    if (setup->relevance)
        add_revision(arena, setup->reranker.files.revision, scorer);
    if (!setup->endpoint)
        return true;
    const Llm *llm = llm_open(arena, setup->endpoint, error);
    if (!llm)
        return false;
    add_revision(arena, llm_identity(llm), scorer);
    scorer->prompts = prompts_identify(arena, AGENT_PROMPTS, error);
    return scorer->prompts != NULL;
}

bool setup_configure(Arena *arena, Scorer *scorer, Error *error) {
    const char *endpoint = options_get(&scorer->spec.options, "llm", NULL), *nli = NULL;
    if (endpoint && (!llm_is_endpoint(endpoint) || llm_is_endpoint(scorer->model)))
        return error_usage(error, "name one endpoint, as graded:@NAME or as --option llm=@NAME");
    /* The head is the same whoever searches, so an endpoint is no model that its weights are tied to. */
    if (llm_is_endpoint(scorer->model)) {
        endpoint = scorer->model;
        scorer->model = NULL;
    }
    /* It learns from questions alone, but scores outputs too. */
    if (!scorer->spec.is_untrained) {
        scorer->question_task = scorer->task;
        scorer->task = "claims";
    }
    const Settling settling = settling_for(arena, scorer, &scorer->settings, error);
    GradedSetup setup;
    return (wants_tuned(arena, scorer) ? choose_tuned(arena, scorer, error)
                                       : choose_linear(arena, scorer, &nli, error)) &&
           settle(&settling, scorer, endpoint, nli, &setup) && identify(arena, &setup, scorer, error);
}

bool setup_load(Arena *arena, const Scorer *scorer, GradedSetup *setup, Error *error) {
    const Settling settling = {arena, graded_options, &scorer->settings, &(Options){0}, error};
    const char *nli = options_get(&scorer->settings, "nli", "off");
    if (!settle(&settling, scorer, options_get(&scorer->settings, "llm", NULL),
                string_equal(nli, "off") ? NULL : nli, setup))
        return false;
    /* Without the tuned head there is a worker for each processor already. */
    Scorer worker = *scorer;
    if (setup->head != HEAD_TUNED)
        worker.spec.threads = scorer->spec.is_untrained ? 0 : 1;
    if (setup->relevance && !encoder_load(arena, &worker, &setup->reranker, error))
        return false;
    Encoder *encoder = setup->checkpoint ? &setup->regressor : &setup->entailer.encoder;
    if (setup->head == HEAD_TUNED)
        return !scorer->fitted || ((encoder->adapter = tuned_open_adapter(arena, scorer, error)) &&
                                   encoder_load(arena, &worker, encoder, error));
    return !(setup->checkpoint || setup->nli) || encoder_load(arena, &worker, encoder, error);
}
