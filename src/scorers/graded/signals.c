/* Measures how well the evidence bears an answer out, and says so in words. */
#include "assay/base/strings.h"
#include "head.h"

/* Words past LONGEST_WORDS add no length, so that padding cannot buy a score. */
enum { MOST_NAMED = 4, LONGEST_WORDS = 30 };

/* So many content words away, a word of the question counts half. */
static const double HALF_DISTANCE = 6;
static const double FOUND_SUPPORT = 0.5;

/* The share of the evidence that holds the point, each passage counting by its relevance. */
static double agreement(const Point *point, const ReadPassages *evidence) {
    double holding = 0, all = 0;
    for (size_t i = 0; i < evidence->count; i++) {
        const double say = evidence->items[i].relevance;
        holding += say * point_match(point, &evidence->items[i].gist);
        all += say;
    }
    return all > 0 ? sqrt(holding / all) : 0;
}

static double nearness(const KeyTerms *asked, const GistTerms *terms, size_t at) {
    double sum = 0;
    for (size_t k = 0; k < asked->count; k++) {
        double nearest = 0;
        for (size_t i = 0; i < terms->count; i++)
            if (string_equal(terms->items[i].stem, asked->items[k].stem))
                nearest = fmax(nearest, 1 / (1 + fabs((double)i - (double)at) / HALF_DISTANCE));
        sum += asked->items[k].weight * nearest;
    }
    return asked->count ? sum / keys_weight(asked) : 1;
}

/* How much of the question stands near the point, where most of it does. */
static double closeness(const Inquiry *inquiry, const Point *point) {
    double most = 0, best_coverage = 0;
    for (size_t f = 0; f < inquiry->evidence.count; f++) {
        const ReadPassage *finding = &inquiry->evidence.items[f];
        const GistTerms *terms = &finding->gist.content;
        const double match = point_match(point, &finding->gist);
        best_coverage = fmax(best_coverage, finding->coverage);
        for (size_t i = 0; match > 0 && i < terms->count; i++)
            if (keys_have(&point->fresh, terms->items[i].stem))
                most = fmax(most, match * nearness(&inquiry->asked, terms, i));
    }
    return best_coverage > 0 ? most / best_coverage : 0;
}

static const char *pair_at(Arena *arena, const GistTerms *terms, size_t at) {
    return arena_printf(arena, "%s %s", terms->items[at - 1].stem, terms->items[at].stem);
}

/* The answer's pairs of neighbouring words, other than the question's, that the evidence has too. */
static double count_phrases(const Inquiry *inquiry) {
    Arena *arena = inquiry->reader.arena;
    const GistTerms *said = &inquiry->answer.content;
    Map pairs = {0};
    for (size_t i = 1; i < said->count; i++)
        if (!gist_has(&inquiry->question, said->items[i - 1].stem) ||
            !gist_has(&inquiry->question, said->items[i].stem))
            map_put_string(arena, &pairs, pair_at(arena, said, i));
    double count = 0;
    for (size_t f = 0; f < inquiry->evidence.count; f++) {
        const ReadPassage *finding = &inquiry->evidence.items[f];
        for (size_t i = 1; i < finding->gist.content.count; i++) {
            int64_t *times = gist_has(&inquiry->answer, finding->gist.content.items[i].stem)
                                 ? map_find_string(&pairs, pair_at(arena, &finding->gist.content, i))
                                 : NULL;
            count += times && (*times)++ == 0;
        }
    }
    return count;
}

static void add_points(const Inquiry *inquiry, const char *opening, bool is_found, StringList *sentences) {
    Arena *arena = inquiry->reader.arena;
    StringList named = {0};
    for (size_t i = 0, best = 0; i < inquiry->points.count && named.count < MOST_NAMED; i++) {
        const Point *point = &inquiry->points.items[i];
        if ((point_support(point, &inquiry->evidence, &best) >= FOUND_SUPPORT) == is_found)
            LIST_PUSH(arena, &named, arena_printf(arena, "\"%s\"", point->text));
    }
    if (named.count)
        LIST_PUSH(arena, sentences,
                  arena_printf(arena, "%s %s.", opening, strings_join(arena, &named, ", ")));
}

static const char *explain(const Inquiry *inquiry, const char *decision) {
    Arena *arena = inquiry->reader.arena;
    if (inquiry->is_evasive)
        return "It does not say what was asked, so there is nothing to check.";
    if (!inquiry->evidence.count)
        return "No evidence was found.";
    StringList sentences = {0};
    if (decision)
        LIST_PUSH(arena, &sentences, decision);
    add_points(inquiry, "Passages on the subject have", true, &sentences);
    add_points(inquiry, "No passage close to the subject has", false, &sentences);
    return sentences.count ? strings_join(arena, &sentences, " ") : "The evidence does not settle it.";
}

static void measure_points(const Inquiry *inquiry, Signals *signals) {
    double weight = 0, agreeing = 0, close = 0;
    for (size_t i = 0, best = 0; i < inquiry->points.count; i++) {
        const Point *point = &inquiry->points.items[i];
        if (point->is_name)
            signals->of[SIGNAL_UNFOUND] =
                fmax(signals->of[SIGNAL_UNFOUND], 1 - point_support(point, &inquiry->evidence, &best));
        /* What stands beside a yes, a no or a choice can spoil it, but does not make it right. */
        if (point->is_asked && inquiry->form == FORM_OPEN) {
            weight += point->weight;
            agreeing += point->weight * agreement(point, &inquiry->evidence);
            close += point->weight * closeness(inquiry, point);
        }
    }
    if (weight > 0) {
        signals->of[SIGNAL_AGREEMENT] = agreeing / weight;
        signals->of[SIGNAL_CLOSENESS] = close / weight;
        signals->of[SIGNAL_PHRASES] = log1p(count_phrases(inquiry));
    }
}

Signals signals_measure(Inquiry *inquiry) {
    if (inquiry->is_unrelated)
        return (Signals){0};
    Signals signals = {.of = {[SIGNAL_EVASIVE] = inquiry->is_evasive, [SIGNAL_FINDING] = inquiry->finding}};
    signals.of[SIGNAL_LENGTH] = log1p((double)MIN(inquiry->answer.terms.count, (size_t)LONGEST_WORDS));
    const char *decision = NULL;
    if (!inquiry->is_evasive) {
        signals.of[SIGNAL_CLOSED] = inquiry->form != FORM_OPEN;
        /* Whether a fact repeats its subject depends on the splitter alone. */
        signals.of[SIGNAL_RESTATES] =
            inquiry->trail.claim ? 0 : keys_covered(&inquiry->asked, &inquiry->answer, NULL);
        signals.of[SIGNAL_DECISION] = decision_measure(inquiry, &decision);
        measure_points(inquiry, &signals);
    }
    if (!inquiry->trail.reasoning)
        inquiry->trail.reasoning = explain(inquiry, decision);
    return signals;
}
