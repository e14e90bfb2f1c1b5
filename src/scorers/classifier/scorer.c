/* The `classifier` scorer: a checkpoint with a token head, as a detector or as a tagger. */
#include "assay/scorers/scorer.h"

#include "assay/base/strings.h"
#include "classifier.h"

#define DEFAULT_MODEL "KRLabsOrg/lettucedect-base-modernbert-en-v1"
#define LAYOUT_OPTIONS "layout template summary_template passage"

enum { LEAST_WINDOW = 16, USUAL_WINDOW = 4096 /* what LettuceDetect's checkpoints were trained with */ };

typedef struct {
    ModelFiles files;
    ModelShape shape;
    bool is_detector, is_int8, by_token;
    double threshold;
    Layout layout;
    Reader reader;
} Classifier;

static bool is_detector(const StringList *labels) {
    for (size_t i = 0; i < labels->count; i++)
        if (string_starts(labels->items[i], "B-") || string_starts(labels->items[i], "I-"))
            return false;
    return labels->count == 2;
}

static bool find_model(Arena *arena, const char *name, Classifier *classifier, Error *error) {
    if (!hub_locate(arena, name, &classifier->files, error) ||
        !transformer_read_shape(arena, classifier->files.folder, &classifier->shape, error))
        return false;
    classifier->is_detector = is_detector(&classifier->shape.labels);
    return (classifier->shape.head == HEAD_TOKEN && classifier->shape.labels.count >= 2) ||
           error_set(
               error,
               "%s has no head that classifies tokens; give classifier a checkpoint that was trained for "
               "that, such as " DEFAULT_MODEL,
               name);
}

static bool read_layout(Arena *arena, const Options *options, Classifier *classifier, Options *settings,
                        Error *error) {
    if (classifier->is_detector)
        return layout_choose(arena, options, &classifier->layout, settings, error);
    const StringList keys = strings_split(arena, LAYOUT_OPTIONS, ' ');
    for (size_t i = 0; i < keys.count; i++)
        if (options_get(options, keys.items[i], NULL))
            return error_usage(error, "%s is a tagger, and reads the output alone; leave out the option %s",
                               classifier->files.name, keys.items[i]);
    return true;
}

/* The parent and each worker do this alike. */
static bool settle(Arena *arena, const Scorer *scorer, Classifier *classifier, Options *settings,
                   Error *error) {
    const Options *options = &scorer->spec.options;
    const char *precision = options_get(options, "precision", "float");
    classifier->is_int8 = string_equal(precision, "int8");
    if (!classifier->is_int8 && !string_equal(precision, "float"))
        return error_usage(error, "the option precision is float or int8, not \"%s\"", precision);
    const char *detail = options_get(options, "detail", "words");
    classifier->by_token = string_equal(detail, "tokens");
    if (!classifier->by_token && !string_equal(detail, "words"))
        return error_usage(error, "the option detail is words or tokens, not \"%s\"", detail);
    if (!find_model(arena, scorer->model, classifier, error))
        return false;
    const size_t longest = classifier->shape.longest_token;
    double window = (double)MIN(longest, (size_t)USUAL_WINDOW);
    classifier->threshold = classifier->is_detector ? 0.5 : 0;
    if (!options_number(options, "threshold", 0, 1, &classifier->threshold, error) ||
        !options_number(options, "window", LEAST_WINDOW, (double)longest, &window, error))
        return false;
    classifier->reader.window_token = (size_t)window;
    LIST_PUSH(arena, settings, (Option){"detail", detail});
    LIST_PUSH(arena, settings, (Option){"precision", precision});
    LIST_PUSH(arena, settings, (Option){"threshold", arena_printf(arena, "%.15g", classifier->threshold)});
    LIST_PUSH(arena, settings, (Option){"window", arena_printf(arena, "%zu", (size_t)window)});
    return read_layout(arena, options, classifier, settings, error);
}

static bool configure(Arena *arena, Scorer *scorer, Error *error) {
    Classifier classifier = {0};
    scorer->model = string_or(scorer->model, DEFAULT_MODEL);
    if (!settle(arena, scorer, &classifier, &scorer->settings, error))
        return false;
    scorer->revision = classifier.files.revision;
    scorer->languages = model_languages(arena, &classifier.files);
    return true;
}

static void *load(Arena *arena, const Scorer *scorer, Error *error) {
    Classifier *classifier = ARENA_NEW(arena, Classifier, 1);
    if (!settle(arena, scorer, classifier, &(Options){0}, error))
        return NULL;
    classifier->reader.has_types = !classifier->is_detector || classifier->layout.has_types;
    const TransformerOptions options = {.is_int8 = classifier->is_int8, .threads = scorer->spec.threads};
    return model_load(arena, &classifier->files, options, &classifier->reader.model, error) ? classifier
                                                                                            : NULL;
}

static bool score(void *state, Arena *arena, const Item *item, Scoring *scoring, Error *error) {
    const Classifier *classifier = state;
    const bool detects = classifier->is_detector;
    if (!item->output || (detects && string_empty(item->source))) {
        *scoring = (Scoring){.state = SCORING_DECLINED, .reason = item->output ? "no source" : "no output"};
        return true;
    }
    const Prompt prompt = detects ? layout_fill(arena, &classifier->layout, item) : (Prompt){0};
    TokenClasses classes;
    if (!reader_classify(&classifier->reader, arena, detects ? &prompt : NULL, item->output, &classes, error))
        return false;
    scoring->state = SCORING_READY;
    const StringList *tags = detects ? NULL : &classifier->shape.labels;
    scoring->verdict = tags ? classes_tag(arena, &classes, tags, classifier->threshold)
                            : classes_detect(arena, &classes, classifier->threshold);
    scoring->verdict.words = classes_support(arena, &classes, tags, item, classifier->by_token);
    return true;
}

const ScorerType scorer_classifier = {
    .name = "classifier",
    .summary = "classifier[:MODEL] runs a LettuceDetect-style detector, or a tagger",
    .version = "1",
    .task = "spans",
    .kinds = 1U << ITEM_OUTPUT,
    .takes_model = true,
    .is_threaded = true,
    .options = "threshold precision window detail " LAYOUT_OPTIONS,
    .options_help = "threshold=P  flag a token whose chance is above this (0.5)\n"
                    "precision=float|int8  int8 is quicker, and a little less exact\n"
                    "window=N  the most tokens that are read at once (the model's, up to 4096)\n"
                    "detail=words|tokens  what is given a support\n"
                    "layout=lettucedetect|request|plain  the prompt that the model expects\n"
                    "template=FILE, summary_template=FILE, passage=WORD  a prompt of your own",
    .item_seconds = 1800,
    .load_seconds = 300,
    .configure = configure,
    .load = load,
    .score = score,
};
