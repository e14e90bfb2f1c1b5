/* The `ot` scorer: OTAlign (Arase et al. 2023). A word that sends too little mass to the input is
 * unsupported. */
#include "ot.h"

#include "assay/base/strings.h"

#define DEFAULT_MODEL "google-bert/bert-base-uncased"

enum { EVIDENCE_COUNT = 3, USUAL_WINDOW = 4096 };

typedef struct {
    Encoder encoder;
    size_t layer, window_token, smoothing_words;
    double threshold, epsilon, tau;
} Aligner;

static const OptionSpec option_table[] = {
    {"threshold", TAKES_NUMBER(0, 1), "0.1",
     "flag words with less support; retune for another model, epsilon or tau"},
    {"epsilon", TAKES_NUMBER(0.01, 10), "0.02", "entropic regularisation; the paper has 0.1"},
    {"tau", TAKES_NUMBER(0.001, 10), "0.1", "penalty for unbalanced mass"},
    {"smooth", TAKES_COUNT(0, 100), "3",
     "average a word's support with this many on each side; 0 is the paper's"},
    {"layer", TAKES_COUNT(1, NO_LIMIT), NULL, "embedding layer, from 1 (third from last)"},
    WINDOW_OPTION("the model's, up to 4096"),
    PRECISION_OPTION("int8"),
    ADAPTER_OPTION,
    {0},
};

static bool settle(const Settling *settling, const char *model, Aligner *aligner) {
    *aligner = (Aligner){.window_token = USUAL_WINDOW};
    if (!encoder_settle(settling, model, &aligner->encoder))
        return false;
    const ModelShape *shape = &aligner->encoder.shape;
    aligner->layer = MAX(shape->layer_count, 3) - 2;
    aligner->threshold = settle_number(settling, "threshold");
    aligner->epsilon = settle_number(settling, "epsilon");
    aligner->tau = settle_number(settling, "tau");
    aligner->smoothing_words = settle_count(settling, "smooth");
    return settle_count_up_to(settling, "layer", shape->layer_count, &aligner->layer) &&
           settle_count_up_to(settling, "window", shape->longest_token, &aligner->window_token);
}

static bool configure(Arena *arena, Scorer *scorer, Error *error) {
    Aligner aligner;
    scorer->model = string_or(scorer->model, DEFAULT_MODEL);
    if (!settle(&(Settling){arena, option_table, &scorer->spec.options, &scorer->settings, error},
                scorer->model, &aligner))
        return false;
    encoder_describe(arena, &aligner.encoder, scorer);
    return true;
}

static void *load(Arena *arena, const Scorer *scorer, Error *error) {
    Aligner *aligner = ARENA_NEW(arena, Aligner, 1);
    const bool ok = settle(&(Settling){arena, option_table, &scorer->spec.options, &(Options){0}, error},
                           scorer->model, aligner) &&
                    encoder_load(arena, scorer, &aligner->encoder, error);
    return ok ? aligner : NULL;
}

/* The source's words that take most of a word's mass. The question's may take mass, and are no evidence. */
static EvidenceList find_evidence(Arena *arena, const TransportText *input, int32_t source_char,
                                  const double *masses, double unit) {
    size_t best[EVIDENCE_COUNT + 1], count = 0;
    for (size_t j = 0; j < input->words.count; j++) {
        if (input->words.items[j].range.start_char < source_char)
            continue;
        size_t at = count;
        for (; at > 0 && masses[j] > masses[best[at - 1]]; at--)
            best[at] = best[at - 1];
        best[at] = j;
        count = MIN(count + 1, EVIDENCE_COUNT);
    }
    EvidenceList evidence = {0};
    for (size_t i = 0; i < count; i++) {
        const Range range = input->words.items[best[i]].range;
        LIST_PUSH(arena, &evidence,
                  (Evidence){{range.start_char - source_char, range.end_char - source_char},
                             score_rounded(masses[best[i]] / unit)});
    }
    return evidence;
}

static bool align_window(const Aligner *aligner, Arena *arena, const TransportText *input,
                         int32_t source_char, const TransportText *output, TokenWindow window,
                         WordList *words, Error *error) {
    Arena scratch = {0};
    Matrix plan;
    const bool ok =
        costs_measure(&aligner->encoder, &scratch, aligner->layer, input, output, window, &plan, error);
    if (ok && plan.rows)
        transport_solve(&scratch, &plan, aligner->epsilon, aligner->tau);
    double *sent = ARENA_NEW(&scratch, double, plan.rows), most = 0;
    for (size_t i = 0; ok && i < plan.rows; i++) {
        for (size_t j = 0; j < plan.columns; j++)
            sent[i] += plan.cells[i * plan.columns + j];
        most = MAX(most, sent[i]);
    }
    /* How much mass moves at all depends on the texts' lengths, so each word is set against the best. */
    for (size_t i = 0; ok && i < plan.rows; i++) {
        const Word word = {.range = output->words.items[words->count].range,
                           .support = score_rounded(sent[i] / most),
                           .evidence =
                               find_evidence(arena, input, source_char, plan.cells + i * plan.columns, most)};
        LIST_PUSH(arena, words, word);
    }
    arena_free(&scratch);
    return ok;
}

/* One word's mass is noisy, and hallucinations mostly run over several. A sentence's end bounds the mean. */
static void smooth(Arena *arena, const SegmentList *sentences, size_t reach, WordList *words) {
    double *own = ARENA_NEW(arena, double, words->count);
    size_t *sentence = ARENA_NEW(arena, size_t, words->count);
    for (size_t i = 0; i < words->count; i++) {
        own[i] = words->items[i].support.value;
        sentence[i] = segments_find(sentences, words->items[i].range.start_char);
    }
    for (size_t i = 0; i < words->count; i++) {
        double sum = 0, count = 0;
        for (size_t near = i - MIN(i, reach); near < MIN(i + reach + 1, words->count); near++)
            if (sentence[near] == sentence[i]) {
                sum += own[near];
                count++;
            }
        words->items[i].support = score_rounded(sum / count);
    }
}

static Score mean_doubt(const WordList *words) {
    double sum = 0;
    for (size_t i = 0; i < words->count; i++)
        sum += 1 - words->items[i].support.value;
    return score_rounded(sum / (double)MAX(words->count, 1));
}

/* A span is a run of flagged words within a sentence. Stop words send little mass wherever they stand, so a
 * run of those alone is none. */
static Verdict find_spans(Arena *arena, const Item *item, const SegmentList *sentences, WordList words,
                          double threshold) {
    const SegmentList content = text_content_words(arena, item->output, item->lang);
    Verdict verdict = {.has_spans = true, .words = words, .score = mean_doubt(&words)};
    for (size_t first = 0, end = 0; first < words.count; first = MAX(end, first + 1)) {
        const size_t sentence = segments_find(sentences, words.items[first].range.start_char);
        double least = 1;
        for (end = first; end < words.count && words.items[end].support.value < threshold &&
                          segments_find(sentences, words.items[end].range.start_char) == sentence;
             end++)
            least = MIN(least, words.items[end].support.value);
        if (end == first)
            continue;
        const Span span = {
            .range = {words.items[first].range.start_char, words.items[end - 1].range.end_char},
            .score = score_rounded(1 - least)};
        const size_t next = segments_find(&content, span.range.start_char);
        if (next < content.count && range_overlaps(content.items[next].range, span.range))
            LIST_PUSH(arena, &verdict.spans, span);
    }
    return verdict;
}

static bool score(void *state, Arena *arena, const Item *item, Scoring *scoring, Error *error) {
    const Aligner *aligner = state;
    const char *opening = string_empty(item->question) ? "" : arena_printf(arena, "%s\n", item->question);
    const int32_t source_char = text_length_char(opening);
    TransportText input, output;
    if (!side_read(&aligner->encoder, arena,
                   arena_printf(arena, "%s%s", opening, string_or(item->source, "")), item->lang, &input,
                   error) ||
        !side_read(&aligner->encoder, arena, item->output, item->lang, &output, error))
        return false;
    if (!input.words.count || input.words.items[input.words.count - 1].range.start_char < source_char)
        return scoring_without_source(arena, item, scoring);
    PairWindows windows;
    if (!encoder_cover_pair(&aligner->encoder, arena, aligner->window_token, input.tokens.count,
                            output.tokens.count, &windows, error))
        return false;
    input.windows = windows.first;
    WordList words = {0};
    for (size_t i = 0; i < windows.second.count; i++)
        if (!align_window(aligner, arena, &input, source_char, &output, windows.second.items[i], &words,
                          error))
            return false;
    const SegmentList sentences = text_sentences(arena, item->output, item->lang);
    smooth(arena, &sentences, aligner->smoothing_words, &words);
    *scoring = (Scoring){.state = SCORING_READY,
                         .verdict = find_spans(arena, item, &sentences, words, aligner->threshold)};
    return true;
}

const ScorerType scorer_ot = {
    .name = "ot",
    .summary = "ot[:MODEL] aligns words by optimal transport (OTAlign)",
    .version = "2",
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
