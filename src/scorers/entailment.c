/* Runs a model for natural language inference over pairs of texts. */
#include "assay/scorers/entailment.h"

#include "assay/base/strings.h"
#include "assay/scorers/detector.h"

#include <string.h>
#include <strings.h>

enum { BATCH_TOKENS = 512, LONGEST_TOKENS = 4096 };

/* The class that the option names, or else the first whose label starts with one of `starts`; or the count.
 */
static bool find_class(const Settling *settling, const StringList *labels, const char *key,
                       const char *starts, size_t *class) {
    const char *asked = options_get(settling->options, key, NULL);
    const StringList usual = strings_split(settling->arena, starts, ' ');
    for (*class = 0; *class < labels->count; ++*class) {
        const char *label = labels->items[*class];
        bool fits = string_equal(label, asked);
        for (size_t i = 0; !asked && i < usual.count; i++)
            fits |= strncasecmp(label, usual.items[i], strlen(usual.items[i])) == 0;
        if (fits) {
            LIST_PUSH(settling->arena, settling->settings, (Option){key, label});
            return true;
        }
    }
    return !asked || strings_unknown(settling->error, ERROR_USAGE, "label", asked, labels);
}

bool entailer_settle(const Settling *settling, const char *model, Entailer *entailer) {
    if (!encoder_settle(settling, model, &entailer->encoder))
        return false;
    const StringList *labels = &entailer->encoder.shape.labels;
    if (entailer->encoder.shape.head != HEAD_SEQUENCE || labels->count < 2)
        return error_set(settling->error,
                         "%s has no head that classifies a pair of texts; give a checkpoint that was trained "
                         "for inference, such as " VERIFIER_MODEL,
                         model);
    if (!find_class(settling, labels, "entailment", "entail support consistent",
                    &entailer->entailment_class) ||
        !find_class(settling, labels, "contradiction", "contradict refute", &entailer->contradiction_class))
        return false;
    entailer->is_minicheck = strcasestr(model, "minicheck") && labels->count == 2;
    if (entailer->is_minicheck && entailer->entailment_class == labels->count)
        entailer->entailment_class = 1;
    if (entailer->entailment_class == labels->count)
        return error_usage(settling->error,
                           "the labels of %s (%s) do not tell which means entailment; name it with --option "
                           "entailment=LABEL",
                           model, strings_join(settling->arena, labels, ", "));
    return entailer->entailment_class != entailer->contradiction_class ||
           error_usage(settling->error,
                       "%s cannot mean both entailment and contradiction; name another label",
                       labels->items[entailer->entailment_class]);
}

bool entailer_tells_contradiction(const Entailer *entailer) {
    return entailer->contradiction_class < entailer->encoder.shape.labels.count;
}

typedef struct {
    double entailment, contradiction;
} Chances;

/* An inference's sequences follow each other: [hypothesis window][premise window]. */
typedef struct {
    size_t hypothesis_windows, premise_windows;
} Grid;

typedef LIST(TokenList) Sequences;

/* RoBERTa's layout of a pair has two. */
static void drop_second_separator(TokenList *sequence) {
    const size_t second = tokens_text_start(sequence, 1);
    Token *tokens = sequence->items;
    if (second < 2 || second == sequence->count || tokens[second - 2].text >= 0 ||
        tokens[second - 2].id != tokens[second - 1].id)
        return;
    memmove(tokens + second - 1, tokens + second, (sequence->count-- - second) * sizeof *tokens);
}

static bool lay_out(const Encoder *encoder, Arena *arena, const Inference *inference, Sequences *sequences,
                    Grid *grid, Error *error) {
    Tokenizer *tokenizer = encoder->model.tokenizer;
    TokenList premise, hypothesis;
    if (!tokenizer_encode(tokenizer, arena, inference->premise, &premise, error) ||
        !tokenizer_encode(tokenizer, arena, inference->hypothesis, &hypothesis, error))
        return false;
    const size_t longest = MIN(encoder->shape.longest_token, (size_t)LONGEST_TOKENS);
    PairWindows windows;
    if (!encoder_cover_pair(encoder, arena, longest, premise.count, hypothesis.count, &windows, error))
        return false;
    *grid = (Grid){windows.second.count, windows.first.count};
    for (size_t row = 0; row < windows.second.count; row++)
        for (size_t column = 0; column < windows.first.count; column++)
            LIST_PUSH(arena, sequences,
                      encoder_lay_out_pair(encoder, arena, &premise, windows.first.items[column], &hypothesis,
                                           windows.second.items[row]));
    return true;
}

static bool classify_batch(const Entailer *entailer, const TokenList *sequences, size_t count, size_t tokens,
                           Chances *chances, Error *error) {
    const Encoder *encoder = &entailer->encoder;
    const size_t width = encoder->shape.width, classes = encoder->shape.output_count;
    Arena scratch = {0};
    float *states = ARENA_NEW(&scratch, float, tokens *width); /* [tokens][width] */
    float *logits = ARENA_NEW(&scratch, float, classes + 1);   /* the last is for a class that it lacks */
    bool ok = transformer_encode(encoder->model.transformer, sequences, count, 0, states, error);
    for (size_t i = 0; ok && i < count; states += sequences[i++].count * width) {
        ok = transformer_classify(encoder->model.transformer, states, sequences[i].count, logits, error);
        encoder_soften(logits, classes);
        chances[i] = (Chances){logits[entailer->entailment_class], logits[entailer->contradiction_class]};
    }
    arena_free(&scratch);
    return ok;
}

static bool classify(const Entailer *entailer, const Sequences *sequences, Chances *chances, Error *error) {
    for (size_t start = 0, end = 0; start < sequences->count; start = end) {
        size_t tokens = 0;
        while (end < sequences->count && tokens < BATCH_TOKENS)
            tokens += sequences->items[end++].count;
        if (!classify_batch(entailer, sequences->items + start, end - start, tokens, chances + start, error))
            return false;
    }
    return true;
}

static Chances combine(const Chances *chances, Grid grid) {
    Chances worst = {INFINITY, 0};
    for (size_t row = 0; row < grid.hypothesis_windows; row++, chances += grid.premise_windows) {
        Chances best = chances[0];
        for (size_t i = 1; i < grid.premise_windows; i++)
            best = chances[i].entailment > best.entailment ? chances[i] : best;
        worst = best.entailment < worst.entailment ? best : worst;
    }
    return worst;
}

bool entailer_judge(const Entailer *entailer, Inference *inferences, size_t count, Error *error) {
    Arena arena = {0};
    Sequences sequences = {0};
    Grid *grids = ARENA_NEW(&arena, Grid, count);
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++)
        ok = lay_out(&entailer->encoder, &arena, &inferences[i], &sequences, &grids[i], error);
    for (size_t i = 0; entailer->is_minicheck && i < sequences.count; i++)
        drop_second_separator(&sequences.items[i]);
    Chances *chances = ARENA_NEW(&arena, Chances, sequences.count);
    ok = ok && classify(entailer, &sequences, chances, error);
    for (size_t i = 0; ok && i < count; i++) {
        const Chances combined = combine(chances, grids[i]);
        inferences[i].entailment = combined.entailment;
        inferences[i].contradiction = combined.contradiction;
        chances += grids[i].hypothesis_windows * grids[i].premise_windows;
    }
    arena_free(&arena);
    return ok;
}

/* A small model often finds no entailment where the premises have nearly every word, and is then mostly
 * wrong. So what it leaves undecided counts as support as far as the words are covered. */
double inference_support(const Inference *inference, double coverage) {
    const double undecided = MAX(0, 1 - inference->entailment - inference->contradiction);
    return MIN(1, inference->entailment + undecided * coverage);
}
