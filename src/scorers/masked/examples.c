/* Draws the passes that the model learns from. A mask's label is whether a span of the reference holds it. */
#include "assay/base/random.h"
#include "training.h"

enum { NEIGHBOURS = 4, STOP_WORDS_PER_MASK = 12 };

/* A claim beside a few sentences is quick to learn from. Whole outputs are what both modes read. */
typedef struct {
    size_t most_claims;
    double shares[2]; /* of the examples: those without a hallucinated mask, and those with one */
} Length;
static const Length lengths[] = {{1, {0.45, 0.3}}, {SIZE_MAX, {0.05, 0.2}}};

typedef struct {
    const MaskedTraining *training;
    TuningExamples *examples;
    size_t budget;
    Random random;
} Drawing;

typedef struct {
    const Length *length;
    bool is_wrong;
} Kind;

static bool is_hallucinated(const Pair *pair, const TunedItem *item, int64_t token) {
    return verdict_span_at(&item->reference, pair->output.tokens.items[token].range) != NULL;
}

static size_t count_shared_neighbours(const Pair *pair, const Pass *pass, size_t token, size_t place) {
    size_t shared = 0;
    for (size_t ours = MAX(token, pass->stretch.start_token + NEIGHBOURS) - NEIGHBOURS;
         ours < MIN(token + NEIGHBOURS + 1, pass->stretch.end_token); ours++)
        for (size_t theirs = MAX(place, (size_t)NEIGHBOURS) - NEIGHBOURS;
             theirs < MIN(place + NEIGHBOURS + 1, pass->input.count); theirs++)
            shared += pair->output.tokens.items[ours].id == pass->input.items[theirs].id;
    return shared;
}

/* The subword's own occurrence in the pass's input, if one has more of its neighbours than any other; else
 * SIZE_MAX. */
static size_t locate(const Pair *pair, const Pass *pass, size_t token) {
    size_t best = SIZE_MAX, most = 0;
    for (size_t place = 0; place < pass->input.count; place++) {
        const Token *own = &pass->input.items[place];
        if (own->id != pair->output.tokens.items[token].id || !pair_input_word(pair, own))
            continue;
        const size_t shared = count_shared_neighbours(pair, pass, token, place);
        if (shared >= most)
            best = shared > most ? place : SIZE_MAX;
        most = MAX(most, shared);
    }
    return best;
}

static int compare_masks(const void *a, const void *b) {
    return (*(const int64_t *)a > *(const int64_t *)b) - (*(const int64_t *)a < *(const int64_t *)b);
}

/* The exact mode may be asked about any word. */
static void mask_stop_words(Drawing *drawing, const Pair *pair, Pass *pass) {
    for (size_t i = 0; i < pair->words.count; i++) {
        const OutputWord *word = &pair->words.items[i];
        const size_t token = word->tokens.start_token;
        if (!word->claim || word->is_content || token < pass->stretch.start_token ||
            token >= MIN(word->tokens.end_token, pass->stretch.end_token) ||
            random_below(&drawing->random, STOP_WORDS_PER_MASK))
            continue;
        bool is_masked = false;
        for (size_t k = 0; k < pass->masks.count; k++)
            is_masked = is_masked || (size_t)pass->masks.items[k] == token;
        if (!is_masked)
            LIST_PUSH(pair->arena, &pass->masks, (int64_t)token);
    }
    LIST_SORT(&pass->masks, compare_masks);
}

static void add_example(Drawing *drawing, const Pair *pair, const TunedItem *item, Pass *pass) {
    Arena *arena = drawing->training->arena;
    mask_stop_words(drawing, pair, pass);
    const PassLayout layout = pass_lay_out(pair->arena, pair, pass);
    const size_t count = layout.tokens.count;
    int32_t *sentences = ARENA_NEW(arena, int32_t, count);
    bool has_source = false;
    for (size_t row = 0; row < count; row++) {
        const size_t place = row - layout.input_row;
        const bool is_word = place < pass->input.count && pair_input_word(pair, &pass->input.items[place]);
        /* One mask matches one token, so sentences need not be told apart. */
        sentences[row] = is_word ? 0 : -1;
        has_source = has_source || is_word;
    }
    MaskedSpan *spans = ARENA_NEW(arena, MaskedSpan, pass->masks.count);
    for (size_t i = 0; i < pass->masks.count; i++) {
        const size_t token = (size_t)pass->masks.items[i],
                     row = layout.stretch_row + token - pass->stretch.start_token;
        const bool is_wrong = is_hallucinated(pair, item, pass->masks.items[i]);
        const size_t place = is_wrong ? SIZE_MAX : locate(pair, pass, token);
        spans[i] = (MaskedSpan){row, row, is_wrong, place == SIZE_MAX ? 0 : layout.input_row + place};
    }
    if (has_source)
        LIST_PUSH(
            arena, drawing->examples,
            (TuningExample){.tokens = {arena_copy(arena, layout.tokens.items, count * sizeof(Token)), count},
                            .label = TUNING_NO_LABEL,
                            /* More masks say more, though not independently. */
                            .weight = sqrtf((float)pass->masks.count) / 2,
                            .cluster = item->cluster,
                            .spans = spans,
                            .span_count = pass->masks.count,
                            .sentences = sentences});
}

/* Adds the item's pass of that kind which comes at `turn` in a seeded order, if it has so many. */
static bool draw_item(Drawing *drawing, const TunedItem *item, Kind kind, size_t turn, Error *error) {
    if (kind.is_wrong && item->reference.spans.count == 0)
        return true;
    Arena scratch = {0};
    Pair pair;
    const bool ok = pair_read(&scratch, &drawing->training->masked, &item->item, &pair, error);
    PassList passes = ok ? plan_fast(&pair, kind.length->most_claims) : (PassList){0};
    random_shuffle(&(Random){hash_string(item->item.output, drawing->training->job->seed)}, passes.items,
                   passes.count, sizeof(Pass));
    for (size_t i = 0, seen = 0; i < passes.count; i++) {
        Pass *pass = &passes.items[i];
        bool is_wrong = false;
        for (size_t k = 0; k < pass->masks.count; k++)
            is_wrong = is_wrong || is_hallucinated(&pair, item, pass->masks.items[k]);
        if (is_wrong == kind.is_wrong && seen++ == turn)
            add_example(drawing, &pair, item, pass);
    }
    arena_free(&scratch);
    return ok || error_prefix(error, "the item %s", item->item.id);
}

/* Every output gives one before any gives a second. The two lengths start from opposite ends. */
static bool draw_kind(Drawing *drawing, const TunedItems *items, Kind kind, size_t wanted, Error *error) {
    const TuningExamples *examples = drawing->examples;
    const size_t end = examples->count + wanted;
    for (size_t turn = 0, before = SIZE_MAX; examples->count < end && examples->count != before; turn++) {
        before = examples->count;
        for (size_t i = 0; i < items->count && examples->count < end; i++)
            if (!progress_advance(drawing->training->job->progress, "Choosing the masks",
                                  (int64_t)MIN(examples->count, drawing->budget), (int64_t)drawing->budget,
                                  error) ||
                !draw_item(drawing, items->items[kind.length == lengths ? i : items->count - 1 - i], kind,
                           turn, error))
                return false;
    }
    return true;
}

static bool draw_sets(Drawing *drawing, Kind kind, double wanted, Error *error) {
    const TrainingSets *sets = &drawing->training->sets;
    for (size_t i = 0; i < sets->count; i++)
        if (!draw_kind(drawing, &sets->items[i].training, kind, (size_t)ceil(wanted * sets->items[i].share),
                       error))
            return false;
    return true;
}

bool masked_draw(const MaskedTraining *training, TuningExamples *examples, Error *error) {
    Drawing drawing = {training,
                       examples,
                       option_count(masked_options, &training->scorer->spec.options, "examples"),
                       {training->job->seed}};
    for (const Length *length = lengths; length < lengths + COUNT_OF(lengths); length++) {
        const size_t before = examples->count;
        if (!draw_sets(&drawing, (Kind){length, true}, (double)drawing.budget * length->shares[1], error))
            return false;
        /* With too many faithful masks, the hinge is least when all are called faithful. */
        const double clean = (double)(examples->count - before) * length->shares[0] / length->shares[1];
        if (!draw_sets(&drawing, (Kind){length, false}, clean, error))
            return false;
    }
    return examples->count ||
           error_set(error, "no claim that is left to learn from is marked as wrong; label more");
}
