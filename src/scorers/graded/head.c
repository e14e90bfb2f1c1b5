/* The linear head, and its fit to pairs of answers with the margin ranking loss. */
#include "head.h"

#include "assay/learn/calibrate.h"

enum { STEPS = 400 };

static const double MARGIN = 1, PENALTY = 0.15;
/* A pair without a best answer counts for less, since the top of a ranking is what gets used. */
static const double LOWER_PAIR_WEIGHT = 0.5;
/* Two answers that are a margin apart, around the middle, score 0.27 and 0.73. */
static const double STEEPNESS = 2;

static const struct {
    const char *name;
    double untrained;
    HeadKind head; /* the only one that has it, unless it is HEAD_PLAIN */
} signal_table[SIGNAL_COUNT] = {
    [SIGNAL_EVASIVE] = {"evasive", 0, HEAD_PLAIN},
    [SIGNAL_CLOSED] = {"closed", 0, HEAD_PLAIN},
    [SIGNAL_RESTATES] = {"restates", 0, HEAD_PLAIN},
    [SIGNAL_AGREEMENT] = {"agreement", 1, HEAD_PLAIN},
    [SIGNAL_CLOSENESS] = {"closeness", 1, HEAD_PLAIN},
    [SIGNAL_PHRASES] = {"phrases", 1, HEAD_PLAIN},
    [SIGNAL_UNFOUND] = {"unfound", -1, HEAD_PLAIN},
    [SIGNAL_DECISION] = {"decision", 1, HEAD_PLAIN},
    [SIGNAL_FINDING] = {"finding", 1, HEAD_PLAIN},
    [SIGNAL_ENTAILMENT] = {"entailment", 1, HEAD_NLI},
    [SIGNAL_CONTRADICTION] = {"contradiction", -1, HEAD_NLI},
    [SIGNAL_TUNED] = {"tuned", 1, HEAD_TUNED},
    [SIGNAL_LENGTH] = {"length", 0, HEAD_TUNED},
};

typedef struct {
    Signals lead; /* the better answer's less the worse one's, in standard deviations */
    double weight;
} Pair;
typedef LIST(Pair) PairList;

Grader grader_untrained(void) {
    Grader grader = {0};
    for (size_t s = 0; s < SIGNAL_COUNT; s++)
        grader.weights[s] = signal_table[s].untrained;
    return grader;
}

static double weigh(const double *weights, const Signals *signals) {
    double sum = 0;
    for (size_t s = 0; s < SIGNAL_COUNT; s++)
        sum += weights[s] * signals->of[s];
    return sum;
}

double grader_score(const Grader *grader, const Signals *signals) {
    return sigmoid(STEEPNESS * (weigh(grader->weights, signals) + grader->bias));
}

/* The deviation is 0 for a signal that never varies. */
static void summarise(const Ranked *questions, size_t count, Signals *mean, Signals *deviation) {
    for (size_t s = 0; s < SIGNAL_COUNT; s++) {
        double sum = 0, squares = 0, answers = 0;
        for (size_t q = 0; q < count; q++)
            for (size_t i = 0; i < questions[q].places.count; i++) {
                const double value = questions[q].signals[i].of[s];
                sum += value;
                squares += value * value;
                answers++;
            }
        mean->of[s] = sum / fmax(answers, 1);
        const double variance = squares / fmax(answers, 1) - mean->of[s] * mean->of[s];
        deviation->of[s] = variance > 1e-9 ? sqrt(variance) : 0;
    }
}

/* Each question weighs the same, however many answers it has. */
static void add_pairs(Arena *arena, const Ranked *question, const Signals *deviation, PairList *pairs) {
    const IntList *places = &question->places;
    for (size_t better = 0; better < places->count; better++)
        for (size_t worse = 0; worse < places->count; worse++) {
            if (places->items[better] >= places->items[worse])
                continue;
            Pair pair = {.weight = (places->items[better] == 1 ? 1 : LOWER_PAIR_WEIGHT) /
                                   (double)(places->count * (places->count - 1))};
            for (size_t s = 0; s < SIGNAL_COUNT; s++)
                if (deviation->of[s] > 0)
                    pair.lead.of[s] =
                        (question->signals[better].of[s] - question->signals[worse].of[s]) / deviation->of[s];
            LIST_PUSH(arena, pairs, pair);
        }
}

/* Subgradient descent on the mean of max(0, MARGIN - lead) plus PENALTY / 2 times the squared weights. */
static void descend(const PairList *pairs, double *weights) {
    double total = 0;
    for (size_t p = 0; p < pairs->count; p++)
        total += pairs->items[p].weight;
    for (int step = 1; step <= STEPS; step++) {
        Signals pull = {0};
        for (size_t p = 0; p < pairs->count; p++) {
            const Pair *pair = &pairs->items[p];
            if (weigh(weights, &pair->lead) < MARGIN)
                for (size_t s = 0; s < SIGNAL_COUNT; s++)
                    pull.of[s] += pair->weight * pair->lead.of[s];
        }
        for (size_t s = 0; s < SIGNAL_COUNT; s++)
            weights[s] += (pull.of[s] / total - PENALTY * weights[s]) / (PENALTY * step + 1);
    }
}

/* So that the file is the same on every machine. */
static double rounded(double value) {
    return round(value * 1e3) / 1e3 + 0.0;
}

static bool has_signal(HeadKind kind, size_t signal) {
    return signal_table[signal].head == HEAD_PLAIN || signal_table[signal].head == kind;
}

bool grader_fit(Arena *arena, const Ranked *questions, size_t count, HeadKind kind, Grader *grader,
                Error *error) {
    Signals mean, deviation;
    summarise(questions, count, &mean, &deviation);
    for (size_t s = 0; s < SIGNAL_COUNT; s++)
        if (!has_signal(kind, s))
            mean.of[s] = deviation.of[s] = 0;
    PairList pairs = {0};
    for (size_t q = 0; q < count; q++)
        add_pairs(arena, &questions[q], &deviation, &pairs);
    if (!pairs.count)
        return error_set(error, "no ranking puts one answer above another; rank more questions");
    *grader = (Grader){0};
    descend(&pairs, grader->weights);
    /* A signal that the examples say nothing of keeps its meaning. */
    for (size_t s = 0; s < SIGNAL_COUNT; s++)
        if (has_signal(kind, s))
            grader->weights[s] = deviation.of[s] > 0 ? rounded(grader->weights[s] / deviation.of[s])
                                                     : signal_table[s].untrained;
    /* Pairs fix no level, so the average answer is put at one half. */
    grader->bias = rounded(-weigh(grader->weights, &mean));
    return true;
}

const char *grader_key(HeadKind kind) {
    return (const char *[HEAD_KIND_COUNT]){"plain", "nli", "tuned"}[kind];
}

cJSON *grader_write(const Grader *grader, cJSON *fitted, HeadKind kind) {
    cJSON *json = cJSON_AddObjectToObject(fitted, grader_key(kind));
    cJSON_AddNumberToObject(json, "bias", grader->bias);
    for (size_t s = 0; s < SIGNAL_COUNT; s++)
        cJSON_AddNumberToObject(json, signal_table[s].name, grader->weights[s]);
    return json;
}

static bool read_weight(const cJSON *json, const char *name, double *weight, Error *error) {
    *weight = json_get_number(json, name, NAN);
    return fabs(*weight) < 1e9 ||
           error_set(error, "the weights lack a number for \"%s\"; train them again", name);
}

bool grader_read(const cJSON *fitted, HeadKind kind, Grader *grader, Error *error) {
    const cJSON *json = json_get(fitted, grader_key(kind));
    bool ok = read_weight(json, "bias", &grader->bias, error);
    for (size_t s = 0; ok && s < SIGNAL_COUNT; s++)
        ok = read_weight(json, signal_table[s].name, &grader->weights[s], error);
    return ok;
}
