/* The probabilities of chosen words. Sorting brings together the predictions that share an input or its
 * start, so that no token is run twice in a pass and the head reads only the rows that were asked about. */
#include "forward.h"

#include <stdlib.h>
#include <string.h>

/* Enough for the products to run at full speed, and few enough for Ctrl-C to be noticed soon. */
enum { PASS_TOKENS = 1024 };

typedef LIST(const Prediction *) Order;

static size_t common_start(const TokenList *a, const TokenList *b) {
    const size_t most = MIN(a->count, b->count);
    size_t count = a->items == b->items ? most : 0;
    while (count < most && a->items[count].id == b->items[count].id &&
           a->items[count].type == b->items[count].type)
        count++;
    return count;
}

/* As in a dictionary, so that an input comes just before those that go on from it. */
static int compare_predictions(const void *first, const void *second) {
    const Prediction *a = *(const Prediction *const *)first, *b = *(const Prediction *const *)second;
    const size_t at = common_start(&a->input, &b->input);
    if (at < a->input.count && at < b->input.count) {
        const Token *x = &a->input.items[at], *y = &b->input.items[at];
        return x->id != y->id ? (x->id > y->id) - (x->id < y->id) : x->type - y->type;
    }
    if (a->input.count != b->input.count)
        return a->input.count < b->input.count ? -1 : 1;
    return (a->position > b->position) - (a->position < b->position);
}

typedef struct {
    LIST(TokenList) sequences;
    LIST(size_t) shared_token;
    size_t rows;
    LIST(size_t) asked_rows; /* those that the head reads, each once */
    LIST(size_t) answers;    /* for each prediction that is taken, its place in asked_rows */
} Plan;

/* Takes as many of the predictions as fill a pass. The first input is not counted, so that a long prefix
 * still leaves room for what follows it. */
static Plan plan_pass(Arena *arena, bool is_causal, const Prediction *const *order, size_t count) {
    Plan plan = {0};
    for (size_t i = 0; i < count; i++) {
        const TokenList *input = &order[i]->input;
        size_t shared = i ? common_start(&order[i - 1]->input, input) : 0;
        if (!is_causal && shared < input->count)
            shared = 0;
        const size_t added = input->count - shared;
        if (added && plan.rows + added > PASS_TOKENS + order[0]->input.count)
            break;
        if (added) {
            LIST_PUSH(arena, &plan.sequences, (TokenList){input->items + shared, .count = added});
            LIST_PUSH(arena, &plan.shared_token, shared);
            plan.rows += added;
        }
        const size_t row = is_causal ? plan.rows - 1 : plan.rows - input->count + order[i]->position;
        if (!plan.asked_rows.count || plan.asked_rows.items[plan.asked_rows.count - 1] != row)
            LIST_PUSH(arena, &plan.asked_rows, row);
        LIST_PUSH(arena, &plan.answers, plan.asked_rows.count - 1);
    }
    return plan;
}

/* logprobs [plan->answers.count] */
static bool run_pass(Transformer *model, Arena *arena, const Plan *plan, const Prediction *const *order,
                     double *logprobs, Error *error) {
    const size_t width = model->config.shape.width, asked = plan->asked_rows.count;
    float *states = ARENA_NEW(arena, float, plan->rows *width);
    double *totals = ARENA_NEW(arena, double, asked);
    const Batch batch = {.sequences = plan->sequences.items,
                         .shared_token = plan->shared_token.items,
                         .count = plan->sequences.count,
                         .rows = plan->rows};
    forward_encode(model, &batch, model->config.shape.layer_count, states);
    for (size_t i = 0; i < asked; i++) /* The rows ascend, so none is lost. */
        memmove(states + i * width, states + plan->asked_rows.items[i] * width, width * sizeof *states);
    const float *hidden = forward_head_input(model, states, asked); /* [asked][width] */
    const Linear *decoder = projection_linear(model->kernels, model->weights.head.output);
    linear_log_totals(model->kernels, decoder, hidden, asked, totals);
    for (size_t i = 0; i < plan->answers.count; i++) {
        const size_t row = plan->answers.items[i];
        const double logprob =
            linear_output(decoder, hidden + row * width, (size_t)order[i]->id) - totals[row];
        if (!transformer_check_finite(model, &(float){(float)logprob}, 1, error))
            return false;
        logprobs[i] = MIN(logprob, 0); /* The two terms are rounded differently. */
    }
    return true;
}

static bool check_prediction(const Transformer *model, const Prediction *prediction, Error *error) {
    const size_t needed = model->config.family->is_causal ? 1 : prediction->position + 1;
    if (prediction->input.count < needed)
        return error_set(error, "%s: cannot predict a word from outside its input", model->folder);
    return transformer_check_tokens(model, &prediction->input, error) &&
           transformer_check_tokens(model, &(TokenList){&(Token){.id = prediction->id}, .count = 1}, error);
}

bool transformer_logprobs(Transformer *transformer, const Prediction *predictions, size_t count,
                          const Progress *progress, double *logprobs, Error *error) {
    if (!head_gives_words(transformer->config.shape.head))
        return error_set(error, "%s: has no head for masked words or for the next word", transformer->folder);
    for (size_t i = 0; i < count; i++)
        if (!check_prediction(transformer, &predictions[i], error))
            return false;
    Arena arena = {0}, scratch = {0};
    Order order = {0};
    for (size_t i = 0; i < count; i++)
        LIST_PUSH(&arena, &order, &predictions[i]);
    list_sort((void *)order.items, order.count, sizeof(const Prediction *), compare_predictions);
    const Progress quiet = {.is_cancelled = progress ? progress->is_cancelled : NULL};
    bool ok = true;
    for (size_t done = 0; ok && done < count; arena_clear(&scratch)) {
        const Plan plan =
            plan_pass(&scratch, transformer->config.family->is_causal, order.items + done, count - done);
        double *found = ARENA_NEW(&scratch, double, plan.answers.count);
        ok = progress_advance(&quiet, "", 0, 0, error) &&
             run_pass(transformer, &scratch, &plan, order.items + done, found, error);
        for (size_t i = 0; i < plan.answers.count; i++)
            logprobs[order.items[done++] - predictions] = found[i];
    }
    arena_free(&scratch);
    arena_free(&arena);
    return ok;
}
