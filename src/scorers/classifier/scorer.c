/* The `classifier` scorer: a checkpoint with a token head, as a detector or as a tagger. */
#include "assay/scorers/scorer.h"

#include "assay/base/strings.h"
#include "classifier.h"

#include <string.h>

#define DEFAULT_MODEL "KRLabsOrg/lettucedect-base-modernbert-en-v1"
#define LAYOUT_OPTIONS "layout template summary_template passage"

enum { USUAL_WINDOW = 4096 /* what LettuceDetect's checkpoints were trained with */ };
enum { EUROEVAL_WINDOW = 8192 };

typedef struct {
    bool is_detector, by_token;
    double threshold;
    PromptLayout layout;
    ClassifierModel reader;
} Classifier;

/* One checkpoint for all items, or one for each language, which is loaded when an item needs it. */
typedef struct {
    Arena *arena;
    Scorer scorer;
    StringList codes;
    Classifier **loaded; /* [MAX(codes, 1)] */
} Family;

static const OptionSpec option_table[] = {
    {"threshold", TAKES_NUMBER(0, 1), NULL, "flag tokens with a higher probability (0.5; taggers 0)"},
    PRECISION_OPTION("float"),
    ADAPTER_OPTION,
    WINDOW_OPTION("the model's, up to 4096; EuroEval 8192"),
    {"detail", TAKES_CHOICE("words|tokens"), "words", "what gets a support score"},
    {"languages", TAKES_TEXT("A,B"), NULL,
     "for `classifier:euroeval`, or a model with `{lang}` (those installed)"},
    {"layout", TAKES_CHOICE("lettucedetect|request|plain|own"), NULL,
     "prompt format (lettucedetect; EuroEval own)"},
    {"template", TAKES_TEXT("FILE"), NULL, "your own prompt"},
    {"summary_template", TAKES_TEXT("FILE"), NULL, "the same, for items without a question"},
    {"passage", TAKES_TEXT("WORD"), "passage", "precedes each passage's number"},
    {0},
};

static bool is_detector(const StringList *labels) {
    for (size_t i = 0; i < labels->count; i++)
        if (string_starts(labels->items[i], "B-") || string_starts(labels->items[i], "I-"))
            return false;
    return labels->count == 2;
}

static bool check_head(const Encoder *encoder, Error *error) {
    return (encoder->shape.head == HEAD_TOKEN && encoder->shape.labels.count >= 2) ||
           error_set(
               error,
               "%s has no head that classifies tokens; give classifier a checkpoint that was trained for "
               "that, such as " DEFAULT_MODEL,
               encoder->files.name);
}

static bool is_euroeval(const Encoder *encoder) {
    return strstr(encoder->files.name, EUROEVAL_SERIES) != NULL;
}

static bool read_layout(Arena *arena, const Options *options, Classifier *classifier, Options *settings,
                        Error *error) {
    if (classifier->is_detector)
        return layout_choose(arena, option_table, options,
                             is_euroeval(&classifier->reader.encoder) ? "own" : "lettucedetect",
                             &classifier->layout, settings, error);
    const StringList keys = strings_split(arena, LAYOUT_OPTIONS, ' ');
    for (size_t i = 0; i < keys.count; i++)
        if (options_get(options, keys.items[i], NULL))
            return error_usage(error, "%s is a tagger, and reads the output alone; leave out the option %s",
                               classifier->reader.encoder.files.name, keys.items[i]);
    return true;
}

/* The parent and each worker do this alike. */
static bool settle(Arena *arena, const Scorer *scorer, Classifier *classifier, Options *settings,
                   Error *error) {
    const Settling settling = settling_for(arena, scorer, settings, error);
    ClassifierModel *reader = &classifier->reader;
    classifier->by_token = settle_is(&settling, "detail", "tokens");
    if (!encoder_settle(&settling, scorer->model, &reader->encoder) || !check_head(&reader->encoder, error))
        return false;
    const ModelShape *shape = &reader->encoder.shape;
    classifier->is_detector = is_detector(&shape->labels);
    classifier->threshold = settle_number_or(&settling, "threshold", classifier->is_detector ? 0.5 : 0);
    reader->window_token = is_euroeval(&reader->encoder) ? EUROEVAL_WINDOW : USUAL_WINDOW;
    return settle_count_up_to(&settling, "window", shape->longest_token, &reader->window_token) &&
           read_layout(arena, settling.options, classifier, settings, error);
}

/* The run covers every member, so one more language is another run. */
static bool configure_family(Arena *arena, Scorer *scorer, Error *error) {
    StringList codes, revisions = {0};
    if (!languages_find(arena, scorer->model, &scorer->spec.options, &codes, error))
        return false;
    for (size_t i = 0; i < codes.count; i++) {
        const Scorer member = languages_member(arena, scorer, codes.items[i]);
        Classifier classifier = {0};
        Options settings = {0};
        if (!settle(arena, &member, &classifier, &settings, error))
            return false;
        const char *revision =
            arena_printf(arena, "%s=%s", codes.items[i], classifier.reader.encoder.files.revision);
        scorer->reads_prompt |= classifier.layout.prefers_own;
        if (i == 0)
            scorer->settings = settings;
        for (size_t j = 0; j < settings.count; j++)
            if (!string_equal(settings.items[j].value,
                              options_get(&scorer->settings, settings.items[j].key, NULL)))
                revision =
                    arena_printf(arena, "%s,%s=%s", revision, settings.items[j].key, settings.items[j].value);
        LIST_PUSH(arena, &revisions, revision);
    }
    LIST_PUSH(arena, &scorer->settings, (Option){"languages", strings_join(arena, &codes, ",")});
    scorer->revision = strings_join(arena, &revisions, " ");
    return true;
}

static bool configure(Arena *arena, Scorer *scorer, Error *error) {
    Classifier classifier = {0};
    scorer->model = languages_expand(string_or(scorer->model, DEFAULT_MODEL));
    if (strstr(scorer->model, LANG_SLOT))
        return configure_family(arena, scorer, error);
    if (options_get(&scorer->spec.options, "languages", NULL))
        return error_usage(error, "the option languages needs a model with " LANG_SLOT " in its name");
    if (!settle(arena, scorer, &classifier, &scorer->settings, error))
        return false;
    scorer->reads_prompt = classifier.layout.prefers_own;
    encoder_describe(arena, &classifier.reader.encoder, scorer);
    return true;
}

static Classifier *load_one(Arena *arena, const Scorer *scorer, Error *error) {
    Classifier *classifier = ARENA_NEW(arena, Classifier, 1);
    if (!settle(arena, scorer, classifier, &(Options){0}, error))
        return NULL;
    classifier->reader.has_types = !classifier->is_detector || classifier->layout.has_types;
    return encoder_load(arena, scorer, &classifier->reader.encoder, error) ? classifier : NULL;
}

static void *load(Arena *arena, const Scorer *scorer, Error *error) {
    Family *family = ARENA_NEW(arena, Family, 1);
    *family = (Family){.arena = arena,
                       .scorer = *scorer,
                       .codes = strings_split(arena, options_get(&scorer->settings, "languages", ""), ',')};
    family->loaded = ARENA_NEW(arena, Classifier *, MAX(family->codes.count, 1));
    if (family->codes.count == 0)
        family->loaded[0] = load_one(arena, scorer, error);
    return family->codes.count || family->loaded[0] ? family : NULL;
}

static bool classify_without_source(const Classifier *classifier, Arena *arena, const Item *item,
                                    Scoring *scoring, Error *error) {
    TokenList tokens;
    if (!scoring_without_source(arena, item, scoring) || !item->source || !classifier->by_token)
        return true;
    if (!tokenizer_encode(classifier->reader.encoder.model.tokenizer, arena, item->output, &tokens, error))
        return false;
    Verdict *verdict = &scoring->verdict;
    const TokenClasses classes = {tokens, 2, ARENA_NEW(arena, float, 2 * tokens.count)};
    for (size_t i = 0; i < tokens.count; i++)
        classes.chances[2 * i] = 1;
    for (size_t i = 0; i < verdict->spans.count; i++) {
        const TokenRange flagged = tokens_in_range(&tokens, verdict->spans.items[i].range);
        for (size_t token = flagged.start_token; token < flagged.end_token; token++)
            classes.chances[2 * token] = 0;
    }
    verdict->words = classes_support(arena, &classes, NULL, item, true);
    return true;
}

static bool classify(const Classifier *classifier, Arena *arena, const Item *item, Scoring *scoring,
                     Error *error) {
    const bool detects = classifier->is_detector;
    if (detects && (!item->source || source_is_empty(arena, item)))
        return classify_without_source(classifier, arena, item, scoring, error);
    const DetectorPrompt prompt =
        detects ? layout_fill(arena, &classifier->layout, item) : (DetectorPrompt){0};
    TokenClasses classes;
    if (!reader_classify(&classifier->reader, arena, detects ? &prompt : NULL, item->output, &classes, error))
        return false;
    scoring->state = SCORING_READY;
    const StringList *tags = detects ? NULL : &classifier->reader.encoder.shape.labels;
    scoring->verdict = tags ? classes_tag(arena, &classes, tags, classifier->threshold)
                            : classes_detect(arena, &classes, classifier->threshold);
    scoring->verdict.words = classes_support(arena, &classes, tags, item, classifier->by_token);
    return true;
}

static bool score(void *state, Arena *arena, const Item *item, Scoring *scoring, Error *error) {
    Family *family = state;
    const char *code = languages_code(arena, string_or(item->lang, ""));
    size_t at = 0;
    while (at < family->codes.count && !string_equal(family->codes.items[at], code))
        at++;
    if (at && at == family->codes.count)
        return scoring_decline(scoring, *code ? arena_printf(arena, "no model for the language %s", code)
                                              : "no language");
    if (!family->loaded[at]) {
        const Scorer member = languages_member(family->arena, &family->scorer, code);
        family->loaded[at] = load_one(family->arena, &member, error);
    }
    return family->loaded[at] && classify(family->loaded[at], arena, item, scoring, error);
}

const ScorerType scorer_classifier = {
    .name = "classifier",
    .summary = "classifier[:MODEL] runs a LettuceDetect-style detector, or a tagger",
    .version = "1",
    .task = "spans",
    .kinds = 1U << ITEM_OUTPUT,
    .takes_model = true,
    .is_threaded = true,
    .options = option_table,
    .item_seconds = 1800,
    .load_seconds = 300,
    .configure = configure,
    .load = load,
    .score = score,
};
