/* Tests whether a person keeps pressing one key, throughout or for a stretch. Honest labels can be nearly all
 * one class, so what counts is how seldom they stray from it where there was cause to. */
#include "assay/base/strings.h"
#include "assay/stats/tails.h"
#include "conduct.h"

enum { LEAST_STRETCH = 10, LEAST_IN_STRATUM = 10, MOST_SLIPS = 8 };
/* "Always" is straying this many times less often than the others, or than in the rest of one's work. */
static const double rarity = 8;
/* Of the answers that stray, the share that a colleague is taken to confirm before any has, and the weight
 * of that guess; and how much less ready to confirm them an honest person may be. */
static const double usual_confirmation = 0.45, confirmation_weight = 4, leniency = 0.85;

typedef struct {
    double strays, all;
} Strays;

/* What one key answers. */
typedef struct {
    size_t of_kind[ITEM_KIND_COUNT]; /* KEY_NONE for the kinds that are not looked at */
    const char *text;
} Keys;

/* One person and one key. */
typedef struct {
    const Conduct *conduct;
    const Annotator *annotator;
    const Keys *keys;
    struct {
        Deed *items;
        size_t count;
    } deeds; /* the person's, on those kinds */
    double confirmation;
    /* [deed]: the share of colleagues who strayed on that unit, or else on such items; NAN if unknown. */
    double *cause;
    double *mix; /* [deed]: the same, with the person's own answers where there are too few others */
    bool *is_shared;
} Habit;

static bool is_witness(const Conduct *conduct, const Annotator *suspect, size_t person) {
    const Annotator *annotator = &conduct->annotators.items[person];
    return annotator != suspect && !annotator->is_constant && !annotator_is_named(annotator);
}

static bool has_strayed(const Habit *habit, const Deed *deed) {
    return deed->key != habit->keys->of_kind[deed->kind];
}

static Strays ask_witnesses(const Habit *habit, const Deed *deed) {
    Strays said = {0};
    for (size_t i = 0; i < deed->witnesses.count; i++)
        if (is_witness(habit->conduct, habit->annotator, deed->witnesses.items[i].person)) {
            said.strays += deed->witnesses.items[i].key != habit->keys->of_kind[deed->kind];
            said.all++;
        }
    return said;
}

static Habit study_habit(const Conduct *conduct, Arena *scratch, const Annotator *annotator,
                         const Keys *keys) {
    const size_t count = annotator->deeds.count;
    Habit habit = {.conduct = conduct,
                   .annotator = annotator,
                   .keys = keys,
                   .deeds.items = ARENA_NEW(scratch, Deed, count),
                   .cause = ARENA_NEW(scratch, double, count),
                   .mix = ARENA_NEW(scratch, double, count),
                   .is_shared = ARENA_NEW(scratch, bool, count)};
    Strays *others = ARENA_NEW(scratch, Strays, conduct->stratum_numbers.count),
           *own = ARENA_NEW(scratch, Strays, conduct->stratum_numbers.count);
    Strays confirmed = {usual_confirmation * confirmation_weight, confirmation_weight};
    for (size_t i = 0; i < conduct->annotators.count; i++) {
        const Annotator *other = &conduct->annotators.items[i];
        for (size_t j = 0;
             (other == annotator || is_witness(conduct, annotator, i)) && j < other->deeds.count; j++) {
            const Deed *deed = &other->deeds.items[j];
            if (keys->of_kind[deed->kind] == KEY_NONE)
                continue;
            if (other == annotator)
                habit.deeds.items[habit.deeds.count++] = *deed;
            Strays *stratum = &(other == annotator ? own : others)[deed->stratum];
            stratum->strays += has_strayed(&habit, deed);
            stratum->all++;
            const Strays said =
                other != annotator && has_strayed(&habit, deed) ? ask_witnesses(&habit, deed) : (Strays){0};
            confirmed.strays += said.all > 0 ? said.strays / said.all : 0;
            confirmed.all += said.all > 0;
        }
    }
    habit.confirmation = confirmed.strays / confirmed.all;
    for (size_t i = 0; i < habit.deeds.count; i++) {
        const Deed *deed = &habit.deeds.items[i];
        const Strays said = ask_witnesses(&habit, deed), like = others[deed->stratum],
                     mine = own[deed->stratum];
        habit.is_shared[i] = said.all > 0;
        habit.cause[i] = said.all > 0                   ? said.strays / said.all
                         : like.all >= LEAST_IN_STRATUM ? like.strays / like.all
                                                        : NAN;
        habit.mix[i] = isnan(habit.cause[i]) ? mine.strays / mine.all : habit.cause[i];
    }
    return habit;
}

/* Against colleagues. A binomial tail at the mean probability bounds that of the unequal ones (Hoeffding). */
static Suspicion test_throughout(const Habit *habit, Arena *scratch) {
    const size_t count = habit->deeds.count;
    size_t strays = 0, all_strays = 0, occasions = 0;
    double expected = 0, known = 0;
    for (size_t i = 0; i < count; i++) {
        const bool is_stray = has_strayed(habit, &habit->deeds.items[i]);
        all_strays += is_stray;
        if (isnan(habit->cause[i]))
            continue;
        strays += is_stray;
        occasions += habit->cause[i] > 0;
        expected += habit->cause[i];
        known++;
    }
    if (occasions == 0 || (double)all_strays * rarity / (double)count > expected / known)
        return (Suspicion){0};
    return (Suspicion){
        tail_binomial(strays, occasions, leniency * habit->confirmation * expected / (double)occasions),
        arena_printf(scratch,
                     "answered %s %s of %s times; on such items the others did so %.0f%% of the time",
                     habit->keys->text, string_count(scratch, (int64_t)(count - all_strays)),
                     string_count(scratch, (int64_t)count), 100 * (1 - expected / known))};
}

/* Running totals over a person's deeds. */
typedef struct {
    size_t strays;
    double mix;
    /* For the units where colleagues strayed, and for all that came in no chosen order. */
    size_t trials[2], hits[2];
} Totals;

static Totals *add_up(const Habit *habit, Arena *scratch) {
    Totals *totals = ARENA_NEW(scratch, Totals, habit->deeds.count + 1);
    for (size_t i = 0; i < habit->deeds.count; i++) {
        const Deed *deed = &habit->deeds.items[i];
        const bool counts[] = {habit->is_shared[i] && habit->cause[i] >= 0.5,
                               habit->is_shared[i] || deed->is_planned};
        Totals next = totals[i];
        next.strays += has_strayed(habit, deed);
        next.mix += habit->mix[i];
        for (size_t j = 0; j < COUNT_OF(counts); j++) {
            next.trials[j] += counts[j];
            next.hits[j] += counts[j] && has_strayed(habit, deed);
        }
        totals[i + 1] = next;
    }
    return totals;
}

/* Against the rest of the person's own work, by Fisher's test. */
static double test_stretch(const Totals *start, const Totals *end, const Totals *all, double share) {
    const double strays = (double)(end->strays - start->strays), mix = end->mix - start->mix;
    /* Items may be sorted by class, and then the others stray less there too. */
    if (share >= 1 || strays * rarity / share > ((double)all->strays - strays) / (1 - share) ||
        2 * mix / share < (all->mix - mix) / (1 - share))
        return 0;
    double log_p = 0;
    for (size_t i = 0; i < COUNT_OF(all->trials); i++)
        log_p =
            fmin(log_p, tail_hypergeometric(end->hits[i] - start->hits[i], end->trials[i] - start->trials[i],
                                            all->hits[i], all->trials[i]));
    return log_p + log(2);
}

/* Where no plan has shuffled them, like items come in runs, such as the summaries of one source; and a file
 * without times may even be sorted by the answers. */
static bool is_long_enough(const Deed *first, size_t size, size_t count) {
    return size >= LEAST_STRETCH &&
           (first->is_planned || 5 * size >= count || (*first->time && size / 2 >= LEAST_STRETCH));
}

/* Tries every stretch between two strays that has a few more inside. The weights of those tried add up to 1,
 * with most on the ones that last to the end. */
static Suspicion test_stretches(const Habit *habit, Arena *scratch) {
    const size_t count = habit->deeds.count;
    const Totals *totals = add_up(habit, scratch);
    IntList bounds = {0};
    LIST_PUSH(scratch, &bounds, -1);
    for (size_t i = 0; i <= count; i++)
        if (i == count || has_strayed(habit, &habit->deeds.items[i]))
            LIST_PUSH(scratch, &bounds, (int64_t)i);
    Suspicion worst = {0};
    for (size_t first = 0; first + 1 < bounds.count; first++)
        for (size_t slips = 0; slips <= MOST_SLIPS && first + slips + 1 < bounds.count; slips++) {
            const size_t start = (size_t)(bounds.items[first] + 1),
                         end = (size_t)bounds.items[first + slips + 1], size = end - start;
            if (!is_long_enough(&habit->deeds.items[start], size, count))
                continue;
            const double weight =
                (end == count ? 0.75 : 0.25 / (double)bounds.count) / (double)((slips + 1) * (slips + 2));
            const double log_p =
                test_stretch(&totals[start], &totals[end], &totals[count], (double)size / (double)count) -
                log(weight);
            if (log_p >= worst.log_p)
                continue;
            const char *where = end == count ? arena_printf(scratch, "the last %zu items", size)
                                             : arena_printf(scratch, "%zu items in a row", size);
            worst = (Suspicion){
                log_p,
                arena_printf(scratch, "answered %s on %zu of %s, and on %.0f%% of their other %zu",
                             habit->keys->text, size - slips, where,
                             100 - 100 * (double)(totals[count].strays - slips) / (double)(count - size),
                             count - size)};
        }
    return worst;
}

/* A key that fills no stretch is not worth the counting. */
static bool has_run(const Annotator *annotator, const Keys *keys) {
    size_t run = 0;
    for (size_t i = 0; i < annotator->deeds.count && 2 * run < LEAST_STRETCH; i++) {
        const Deed *deed = &annotator->deeds.items[i];
        if (keys->of_kind[deed->kind] != KEY_NONE)
            run = deed->key == keys->of_kind[deed->kind] ? run + 1 : 0;
    }
    return 2 * run >= LEAST_STRETCH;
}

/* The answer on the kinds of item that have it. An entity's label is no straying from a context's. */
static Keys one_answer(const Conduct *conduct, size_t key) {
    Keys keys = {.text = conduct->keys.items[key - 1]};
    for (ItemKind kind = 0; kind < ITEM_KIND_COUNT; kind++)
        keys.of_kind[kind] = conduct->key_kinds.items[key - 1] >> kind & 1 ? key : KEY_NONE;
    return keys;
}

/* One key gives each kind of item a label of its own. Empty unless the person's usual answers differ so. */
static Keys usual_answers(const Conduct *conduct, Arena *scratch, const Annotator *annotator) {
    Keys keys = {0};
    StringList texts = {0};
    for (ItemKind kind = 0; kind < ITEM_KIND_COUNT; kind++) {
        keys.of_kind[kind] = conduct_usual_key(conduct, scratch, annotator, kind, &(size_t){0});
        if (keys.of_kind[kind] != KEY_NONE)
            strings_add_unique(scratch, &texts, conduct->keys.items[keys.of_kind[kind] - 1]);
    }
    keys.text = strings_join(scratch, &texts, " or ");
    return texts.count > 1 ? keys : (Keys){0};
}

Suspicion conduct_test_keys(const Conduct *conduct, Arena *scratch, size_t person) {
    const Annotator *annotator = &conduct->annotators.items[person];
    Suspicion worst = {0};
    for (size_t key = 0; key <= conduct->keys.count; key++) {
        const Keys keys = key ? one_answer(conduct, key) : usual_answers(conduct, scratch, annotator);
        if (!has_run(annotator, &keys))
            continue;
        const Habit habit = study_habit(conduct, scratch, annotator, &keys);
        const Suspicion found[] = {test_throughout(&habit, scratch), test_stretches(&habit, scratch)};
        /* A stretch is held to more: its test is exact, and leaves no margin for a person who drifts. */
        const double penalties[] = {0, log(10)};
        for (size_t i = 0; i < COUNT_OF(found); i++)
            if (found[i].log_p + penalties[i] < worst.log_p)
                worst = (Suspicion){found[i].log_p + penalties[i], found[i].evidence};
    }
    return worst;
}
