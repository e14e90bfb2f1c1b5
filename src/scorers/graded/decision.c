/* Holds a choice between two things, or a yes or no about both, against the evidence on each. */
#include "assay/base/strings.h"
#include "head.h"

enum { FIRST_YEAR = 1000, LAST_YEAR = 2099, BIRTH_REACH = 5, BIRTH_VOTES = 4 };

/* The share of what is asked about a side that some passage on it holds. */
static double predicate_held(const Inquiry *inquiry, const Alternative *side) {
    double held = 0;
    for (size_t k = 0; k < inquiry->predicate.count; k++) {
        const KeyTerm *key = &inquiry->predicate.items[k];
        bool is_held = false;
        for (size_t i = 0; !is_held && i < inquiry->evidence.count; i++) {
            const Gist *gist = &inquiry->evidence.items[i].gist;
            is_held = gist_has(gist, key->stem) && side_is_in(side, gist);
        }
        held += is_held ? key->weight : 0;
    }
    return held > 0 ? held / keys_weight(&inquiry->predicate) : 0;
}

static bool follows_birth(const TermReader *reader, const GistTerms *terms, size_t at) {
    const size_t reach = MIN(at, (size_t)BIRTH_REACH);
    return terms_cue(reader, &(GistTerms){terms->items + at - reach, reach, 0}, CUE_BIRTH);
}

/* The year that the passages on a side give most, the earliest of equals; or 0. */
static int beginning(const Inquiry *inquiry, const Alternative *side) {
    int votes[LAST_YEAR + 1] = {0};
    for (size_t f = 0; f < inquiry->evidence.count; f++) {
        const Gist *gist = &inquiry->evidence.items[f].gist;
        if (!side_is_in(side, gist))
            continue;
        for (size_t i = 0; i < gist->terms.count; i++) {
            int64_t year = 0;
            if (string_to_integer(gist->terms.items[i].form, &year) && year >= FIRST_YEAR &&
                year <= LAST_YEAR)
                votes[year] += follows_birth(&inquiry->reader, &gist->terms, i) ? BIRTH_VOTES : 1;
        }
    }
    int best = 0;
    for (int year = FIRST_YEAR; year <= LAST_YEAR; year++)
        best = votes[year] > votes[best] ? year : best;
    return best;
}

/* The side that the answer names first, or -1. */
static int chosen_side(const Inquiry *inquiry) {
    for (size_t i = 0; i < inquiry->answer.content.count; i++) {
        const char *stem = inquiry->answer.content.items[i].stem;
        const bool is_second = keys_have(&inquiry->sides[1].keys, stem);
        if (keys_have(&inquiry->sides[0].keys, stem) != is_second)
            return is_second;
    }
    return -1;
}

static double measure_choice(const Inquiry *inquiry, const char **reason) {
    const TermReader *reader = &inquiry->reader;
    const int index = chosen_side(inquiry);
    if (index < 0)
        return 0;
    const Alternative *chosen = &inquiry->sides[index], *other = &inquiry->sides[1 - index];
    const bool wants_earlier = terms_cue(reader, &inquiry->question.terms, CUE_EARLIER);
    if (wants_earlier || terms_cue(reader, &inquiry->question.terms, CUE_LATER)) {
        const int own = beginning(inquiry, chosen), others = beginning(inquiry, other);
        if (!own || !others || own == others)
            return 0;
        *reason = arena_printf(reader->arena, "It chooses %s, which the passages date to %d, over %s (%d).",
                               chosen->text, own, other->text, others);
        return (own < others) == wants_earlier ? 1 : -1;
    }
    const double own = predicate_held(inquiry, chosen), others = predicate_held(inquiry, other);
    *reason = arena_printf(reader->arena,
                           "It chooses %s, whose passages hold %.0f%% of what is asked, over %s (%.0f%%).",
                           chosen->text, 100 * own, other->text, 100 * others);
    return own - others;
}

static double measure_polar(const Inquiry *inquiry, const char **reason) {
    const TermReader *reader = &inquiry->reader;
    const GistTerms *said = &inquiry->answer.terms;
    /* No passage on one of them says that the two are alike. */
    if (terms_cue(reader, &inquiry->question.terms, CUE_ALIKE) || !inquiry->evidence.count)
        return 0;
    bool denies = false;
    for (size_t i = 0; i < said->count && !string_equal(said->items[0].form, "yes"); i++)
        denies |= said->items[i].is_negator;
    const double held =
        fmin(predicate_held(inquiry, &inquiry->sides[0]), predicate_held(inquiry, &inquiry->sides[1]));
    *reason = arena_printf(reader->arena, "It says %s; the passages hold %.0f%% of what is asked for both.",
                           denies ? "no" : "yes", 100 * held);
    return (denies ? -1 : 1) * (2 * held - 1);
}

double decision_measure(const Inquiry *inquiry, const char **reason) {
    *reason = NULL;
    if (!inquiry->has_sides || inquiry->form == FORM_OPEN)
        return 0;
    return inquiry->form == FORM_CHOICE ? measure_choice(inquiry, reason) : measure_polar(inquiry, reason);
}
