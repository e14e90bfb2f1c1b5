/* Fits MACE by variational expectation-maximisation. */
#include "assay/stats/mace.h"

#include <math.h>
#include <string.h>

enum { MOST_STEPS = 500 };
static const double knowing_prior = 0.5, habit_prior = 10, share_prior = 1, tolerance = 1e-7;

typedef struct {
    const MaceData *data;
    size_t *unit_sizes;              /* [unit] */
    double *knows, *guesses;         /* [rater] */
    double *habit;                   /* [rater][label] */
    double *share;                   /* [label] */
    double *probability;             /* [unit][label] */
    double *known, *guessed, *total; /* expected counts: [rater], [rater][label], [label] */
} MaceModel;

/* exp(digamma(x)), which takes the place of a count in a variational update. */
static double soften(double x) {
    double sum = 0;
    while (x < 10) {
        sum -= 1 / x;
        x += 1;
    }
    const double square = 1 / (x * x);
    return exp(sum + log(x) - 0.5 / x - square * (1.0 / 12 - square * (1.0 / 120 - square / 252)));
}

static double guess_weight(const MaceModel *model, const MaceVote *vote) {
    return model->guesses[vote->rater] * model->habit[vote->rater * model->data->label_count + vote->label];
}

static void infer_labels(const MaceModel *model) {
    const MaceData *data = model->data;
    const size_t labels = data->label_count;
    memset(model->probability, 0, data->unit_count * labels * sizeof(double));
    for (const MaceVote *vote = data->votes; vote < data->votes + data->vote_count; vote++)
        model->probability[vote->unit * labels + vote->label] +=
            log1p(model->knows[vote->rater] / guess_weight(model, vote));
    for (size_t unit = 0; unit < data->unit_count; unit++) {
        double *row = model->probability + unit * labels, most = 0, sum = 0;
        for (size_t i = 0; i < labels; i++)
            most = MAX(most, row[i]);
        for (size_t i = 0; i < labels; i++) {
            row[i] = model->share[i] * exp(row[i] - most);
            sum += row[i];
        }
        for (size_t i = 0; i < labels; i++)
            row[i] /= sum;
    }
}

static void count_expected(const MaceModel *model) {
    const MaceData *data = model->data;
    const size_t labels = data->label_count;
    memset(model->known, 0, data->rater_count * sizeof(double));
    memset(model->guessed, 0, data->rater_count * labels * sizeof(double));
    memset(model->total, 0, labels * sizeof(double));
    for (const MaceVote *vote = data->votes; vote < data->votes + data->vote_count; vote++) {
        if (model->unit_sizes[vote->unit] < 2)
            continue;
        const double knows = model->knows[vote->rater];
        const double knew = model->probability[vote->unit * labels + vote->label] * knows /
                            (knows + guess_weight(model, vote));
        model->known[vote->rater] += knew;
        model->guessed[vote->rater * labels + vote->label] += 1 - knew;
    }
    for (size_t unit = 0; unit < data->unit_count; unit++)
        for (size_t i = 0; model->unit_sizes[unit] > 1 && i < labels; i++)
            model->total[i] += model->probability[unit * labels + i];
}

/* Returns the largest change in anyone's competence. */
static double update_raters(const MaceModel *model) {
    const size_t labels = model->data->label_count;
    double change = 0;
    for (size_t rater = 0; rater < model->data->rater_count; rater++) {
        const double *guessed = model->guessed + rater * labels;
        double guesses = 0;
        for (size_t i = 0; i < labels; i++)
            guesses += guessed[i];
        const double whole = soften(guesses + model->known[rater] + 2 * knowing_prior),
                     knows = soften(model->known[rater] + knowing_prior) / whole,
                     habits = soften(guesses + (double)labels * habit_prior);
        change = MAX(change, fabs(knows - model->knows[rater]));
        model->knows[rater] = knows;
        model->guesses[rater] = soften(guesses + knowing_prior) / whole;
        for (size_t i = 0; i < labels; i++)
            model->habit[rater * labels + i] = soften(guessed[i] + habit_prior) / habits;
    }
    return change;
}

static void fit(const MaceModel *model, bool learns_shares) {
    const size_t labels = model->data->label_count;
    for (size_t i = 0; i < model->data->rater_count; i++) {
        model->knows[i] = 0.8;
        model->guesses[i] = 0.2;
    }
    for (size_t i = 0; i < model->data->rater_count * labels; i++)
        model->habit[i] = 1 / (double)labels;
    for (size_t i = 0; i < labels; i++)
        model->share[i] = 1;
    double change = 1;
    for (int step = 0; step < MOST_STEPS && change > tolerance; step++) {
        infer_labels(model);
        count_expected(model);
        change = update_raters(model);
        for (size_t i = 0; learns_shares && i < labels; i++)
            model->share[i] = soften(model->total[i] + share_prior);
    }
    infer_labels(model);
}

/* By the Bayes factor of unknown shares against equal ones. */
static bool has_uneven_shares(const MaceModel *model) {
    const double labels = (double)model->data->label_count;
    double units = 0, evidence = lgamma(labels * share_prior);
    for (size_t i = 0; i < model->data->label_count; i++) {
        units += model->total[i];
        evidence += lgamma(model->total[i] + share_prior) - lgamma(share_prior);
    }
    return evidence - lgamma(units + labels * share_prior) + units * log(labels) > 0;
}

MaceFit mace_fit(Arena *arena, const MaceData *data) {
    const size_t raters = data->rater_count, labels = data->label_count, habits = raters * labels,
                 cells = data->unit_count * labels;
    const MaceModel model = {.data = data,
                             .unit_sizes = ARENA_NEW(arena, size_t, data->unit_count),
                             .knows = ARENA_NEW(arena, double, raters),
                             .guesses = ARENA_NEW(arena, double, raters),
                             .habit = ARENA_NEW(arena, double, habits),
                             .share = ARENA_NEW(arena, double, labels),
                             .probability = ARENA_NEW(arena, double, cells),
                             .known = ARENA_NEW(arena, double, raters),
                             .guessed = ARENA_NEW(arena, double, habits),
                             .total = ARENA_NEW(arena, double, labels)};
    for (size_t i = 0; i < data->vote_count; i++)
        model.unit_sizes[data->votes[i].unit]++;
    if (data->vote_count) {
        fit(&model, true);
        if (!has_uneven_shares(&model))
            fit(&model, false);
    }
    return (MaceFit){model.knows, model.probability};
}
