/* Tests a person's pace, checks and agreement against those of colleagues on items of the same language and
 * kind. People differ, so each null hypothesis is that the person is within a wide margin of them. */
#include "assay/stats/tails.h"
#include "conduct.h"

enum { LEAST_TIMED = 5, LEAST_CHECKED = 5, LEAST_COMPARED = 10 };
/* How many times quicker than the others someone may be: than several, than one, and under a second. */
static const double quicker_than_many = 5, quicker_than_one = 8, quicker_in_a_blink = 3, blink_seconds = 1;
/* On the way from guessing (0) to the colleagues (1): the null hypothesis, and the most that is named. */
static const double honest_level = 0.5, careless_level = 0.3;

static bool is_peer(const Conduct *conduct, size_t person, size_t other) {
    return other != person && !annotator_is_named(&conduct->annotators.items[other]);
}

/* --- Pace --- */

typedef LIST(double) Seconds;

static int compare_seconds(const void *a, const void *b) {
    const double first = *(const double *)a, second = *(const double *)b;
    return (first > second) - (first < second);
}

static double median_of(Seconds *seconds) {
    if (seconds->count == 0)
        return NAN;
    LIST_SORT(seconds, compare_seconds);
    return sqrt(seconds->items[(seconds->count - 1) / 2] * seconds->items[seconds->count / 2]);
}

/* [team]: each colleague's median. */
static Seconds *list_paces(const Conduct *conduct, Arena *scratch, size_t person) {
    const size_t teams = conduct->team_numbers.count;
    Seconds *paces = ARENA_NEW(scratch, Seconds, teams), *own = ARENA_NEW(scratch, Seconds, teams);
    for (size_t i = 0; i < conduct->annotators.count; i++) {
        const Annotator *other = &conduct->annotators.items[i];
        for (size_t j = 0; is_peer(conduct, person, i) && j < other->deeds.count; j++)
            if (!isnan(other->deeds.items[j].seconds))
                LIST_PUSH(scratch, &own[other->deeds.items[j].team], other->deeds.items[j].seconds);
        for (size_t team = 0; team < teams; own[team++].count = 0)
            if (own[team].count >= LEAST_TIMED)
                LIST_PUSH(scratch, &paces[team], median_of(&own[team]));
    }
    return paces;
}

/* A sign test as a likelihood ratio, from the last answer backwards. By Ville's inequality its maximum may be
 * taken, so someone who only hurried at the end is found at no further cost. */
Suspicion conduct_test_pace(const Conduct *conduct, Arena *scratch, size_t person) {
    static const double hurried_share = 0.9;
    const Annotator *annotator = &conduct->annotators.items[person];
    Seconds *paces = list_paces(conduct, scratch, person), own = {0}, theirs = {0};
    double *usual = ARENA_NEW(scratch, double, conduct->team_numbers.count), ratio = 0, most = 0;
    for (size_t team = 0; team < conduct->team_numbers.count; team++)
        usual[team] = median_of(&paces[team]);
    size_t length = 0;
    for (size_t i = annotator->deeds.count; i-- > 0;) {
        const Deed *deed = &annotator->deeds.items[i];
        const double pace = usual[deed->team];
        if (isnan(deed->seconds) || !(pace > 0))
            continue;
        const double limit = fmax(pace / (paces[deed->team].count > 1 ? quicker_than_many : quicker_than_one),
                                  fmin(pace / quicker_in_a_blink, blink_seconds));
        ratio += log(2 * (deed->seconds < limit ? hurried_share : 1 - hurried_share));
        LIST_PUSH(scratch, &own, deed->seconds);
        LIST_PUSH(scratch, &theirs, pace);
        if (ratio > most) {
            most = ratio;
            length = own.count;
        }
    }
    const char *which = length < own.count ? "the last " : "";
    own.count = theirs.count = length;
    return (Suspicion){
        -most, arena_printf(scratch, "took a median of %.1f seconds over %s%zu answers; the others take %.1f",
                            median_of(&own), which, length, median_of(&theirs))};
}

/* --- Checks and agreement --- */

typedef struct {
    double hits, trials;
} Hits;

/* [team]: the probability that a guess among the labels in use is right. */
static double *find_luck(const Conduct *conduct, Arena *scratch) {
    const size_t teams = conduct->team_numbers.count, keys = conduct->keys.count + 1, cells = teams * keys;
    double *luck = ARENA_NEW(scratch, double, teams);
    bool *is_used = ARENA_NEW(scratch, bool, cells);
    for (size_t i = 0; i < conduct->annotators.count; i++)
        for (size_t j = 0; j < conduct->annotators.items[i].deeds.count; j++) {
            const Deed *deed = &conduct->annotators.items[i].deeds.items[j];
            luck[deed->team] += !is_used[deed->team * keys + deed->key];
            is_used[deed->team * keys + deed->key] = true;
        }
    for (size_t team = 0; team < teams; team++)
        luck[team] = 1 / fmax(luck[team], 2);
    return luck;
}

/* A person's hits, with those that guessing and that colleagues would get on the same units. */
typedef struct {
    Hits own;
    double lucky, usual;
} Showing;

static void add_trial(Showing *showing, const Deed *deed, const double *luck, double hit, double usual) {
    showing->own.hits += hit;
    showing->own.trials++;
    showing->lucky += isnan(deed->luck) ? luck[deed->team] : deed->luck;
    showing->usual += usual;
}

static double test_showing(const Showing *showing) {
    const double lead = showing->usual - showing->lucky;
    if (lead <= 0 || showing->own.hits > showing->lucky + careless_level * lead)
        return 0;
    return tail_binomial((size_t)ceil(showing->own.hits - 1e-9), (size_t)showing->own.trials,
                         (showing->lucky + honest_level * lead) / showing->own.trials);
}

Suspicion conduct_test_checks(const Conduct *conduct, Arena *scratch, size_t person) {
    static const double lone_accuracy = 0.8;
    const Annotator *annotator = &conduct->annotators.items[person];
    const double *luck = find_luck(conduct, scratch);
    Hits *peers = ARENA_NEW(scratch, Hits, conduct->team_numbers.count);
    for (size_t i = 0; i < conduct->annotators.count; i++)
        for (size_t j = 0; is_peer(conduct, person, i) && j < conduct->annotators.items[i].deeds.count; j++) {
            const Deed *deed = &conduct->annotators.items[i].deeds.items[j];
            peers[deed->team].hits += deed->is_checked && deed->is_right;
            peers[deed->team].trials += deed->is_checked;
        }
    Showing showing = {0};
    bool is_alone = false;
    for (const Deed *deed = annotator->deeds.items; deed < annotator->deeds.items + annotator->deeds.count;
         deed++) {
        const Hits *like = &peers[deed->team];
        if (deed->is_checked && like->trials >= LEAST_CHECKED) {
            add_trial(&showing, deed, luck, deed->is_right, like->hits / like->trials);
        } else if (deed->is_checked && conduct->has_checks && conduct->type->shape == SHAPE_LABEL) {
            add_trial(&showing, deed, luck, deed->is_right, lone_accuracy);
            is_alone = true;
        }
    }
    const double log_p = test_showing(&showing);
    if (log_p == 0)
        return (Suspicion){0};
    const double percent = 100 / showing.own.trials;
    return (Suspicion){log_p, arena_printf(scratch, "got %.0f of %.0f %s right; %s %.0f%%", showing.own.hits,
                                           showing.own.trials, conduct->has_checks ? "checks" : "answers",
                                           is_alone ? "guessing gets" : "the others got",
                                           percent * (is_alone ? showing.lucky : showing.usual))};
}

/* `partners` (or NULL) counts the comparisons with each person. */
static Hits compare_with_peers(const Conduct *conduct, size_t person, const Deed *deed, double *partners) {
    Hits said = {0};
    for (size_t i = 0; i < deed->witnesses.count; i++) {
        const Witness *witness = &deed->witnesses.items[i];
        if (!is_peer(conduct, person, witness->person))
            continue;
        said.hits += witness->agrees;
        said.trials++;
        if (partners)
            partners[witness->person]++;
    }
    return said;
}

Suspicion conduct_test_distance(const Conduct *conduct, Arena *scratch, size_t person) {
    static const double most_with_one = 0.8;
    const Annotator *annotator = &conduct->annotators.items[person];
    const double *luck = find_luck(conduct, scratch);
    Hits *peers = ARENA_NEW(scratch, Hits, conduct->team_numbers.count);
    for (size_t i = 0; i < conduct->annotators.count; i++)
        for (size_t j = 0; is_peer(conduct, person, i) && j < conduct->annotators.items[i].deeds.count; j++) {
            const Deed *deed = &conduct->annotators.items[i].deeds.items[j];
            const Hits said = compare_with_peers(conduct, person, deed, NULL);
            peers[deed->team].hits += said.trials > 0 ? said.hits / said.trials : 0;
            peers[deed->team].trials += said.trials > 0;
        }
    Showing showing = {0};
    double *partners = ARENA_NEW(scratch, double, conduct->annotators.count), comparisons = 0;
    for (const Deed *deed = annotator->deeds.items; deed < annotator->deeds.items + annotator->deeds.count;
         deed++) {
        const Hits *like = &peers[deed->team];
        const Hits said = like->trials >= 2 * LEAST_COMPARED
                              ? compare_with_peers(conduct, person, deed, partners)
                              : (Hits){0};
        if (said.trials > 0)
            add_trial(&showing, deed, luck, said.hits / said.trials, like->hits / like->trials);
        comparisons += said.trials;
    }
    /* Of two who differ, either may be the careless one. */
    for (size_t i = 0; i < conduct->annotators.count; i++)
        if (partners[i] > most_with_one * comparisons)
            return (Suspicion){0};
    const double log_p = test_showing(&showing);
    if (log_p == 0)
        return (Suspicion){0};
    const double percent = 100 / showing.own.trials;
    return (Suspicion){
        log_p,
        arena_printf(scratch,
                     "agrees with the others on %.0f%% of %.0f answers; they agree with each other on %.0f%%",
                     percent * showing.own.hits, showing.own.trials, percent * showing.usual)};
}
