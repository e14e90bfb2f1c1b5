/* Takes in what a search found, weighs it against the question, and condenses it. */
#include "assay/base/strings.h"
#include "assay/scorers/reranker.h"
#include "inquiry.h"

#include <string.h>

enum { EXCERPT_BYTES = 400, SIDE_STATEMENTS = 2 };

/* Two passages that share a name may not speak of the same thing. */
static const double CHAIN_SHARE = 0.8;

/* A passage is on the subject if it holds this share of the question, or as much of it as so many words that
 * no other passage has. Any large corpus has a passage with one of a question's rare words. */
static const double SUBJECT_COVERAGE = 0.6, SUBJECT_WORDS = 1.6, NAME_SHARE = 0.7;

/* A passage whose logit is this much below the best has about a third of its meaning. */
static const double MEANING_SCALE = 6;
static const double NOVELTY_WEIGHT = 3;

static double bearing(const Inquiry *inquiry, const Gist *gist) {
    double points = 0, weight = 0;
    for (size_t i = 0; i < inquiry->points.count; i++) {
        points += inquiry->points.items[i].weight * point_match(&inquiry->points.items[i], gist);
        weight += inquiry->points.items[i].weight;
    }
    return weight > 0 ? points / weight : 0;
}

/* The run of sentences that holds most of the question and the answer. */
static const char *excerpt(const Inquiry *inquiry, const char *text) {
    const SegmentList sentences = text_sentences(inquiry->reader.arena, text, inquiry->reader.lang);
    Arena scratch = {0};
    TermReader reader = inquiry->reader;
    reader.arena = &scratch;
    const char *best = text;
    double most = -1;
    for (size_t first = 0, end = 0; end < sentences.count; first++) {
        const int32_t start_byte = sentences.items[first].start_byte;
        end = MAX(end, first + 1);
        while (end < sentences.count && sentences.items[end].end_byte - start_byte <= EXCERPT_BYTES)
            end++;
        if (first == 0 && end == sentences.count)
            break;
        const Gist run =
            gist_read(&reader, arena_copy(&scratch, text + start_byte,
                                          (size_t)(sentences.items[end - 1].end_byte - start_byte)));
        const double held = keys_covered(&inquiry->asked, &run, NULL) + bearing(inquiry, &run);
        if (held > most) {
            most = held;
            best = arena_string(inquiry->reader.arena, run.text);
        }
        arena_clear(&scratch);
    }
    arena_free(&scratch);
    return best;
}

static int64_t add_finding(Inquiry *inquiry, TrailPassage passage, const char *read) {
    Arena *arena = inquiry->reader.arena;
    ReadPassage finding = {.text = passage.title ? arena_printf(arena, "%s: %s", passage.title, read) : read,
                           .passage = (int32_t)inquiry->findings.count};
    finding.gist = gist_read(&inquiry->reader, finding.text);
    /* A fact without a subject has only itself to be relevant to. */
    finding.coverage = inquiry->asked.count ? keys_covered(&inquiry->asked, &finding.gist, NULL)
                                            : bearing(inquiry, &finding.gist);
    LIST_PUSH(arena, &inquiry->findings, finding);
    LIST_PUSH(arena, &inquiry->trail.passages, passage);
    return finding.passage;
}

static bool judge_meaning(const Inquiry *inquiry, ReadPassage *finding, Error *error) {
    Arena *arena = inquiry->reader.arena;
    Reranking *reranking = inquiry->reranking;
    int64_t *number = map_put_string(arena, &reranking->known, finding->text);
    if (!*number) {
        Hit hit = {.title = "", .text = finding->text};
        if (!reranker_sort(reranking->model, inquiry->question.text, &(HitList){&hit, 1, 0}, error))
            return false;
        LIST_PUSH(arena, &reranking->logits, hit.score);
        *number = (int64_t)reranking->logits.count;
    }
    finding->meaning = reranking->logits.items[*number - 1];
    return true;
}

static void weigh_findings(Inquiry *inquiry) {
    double best = 0, best_meaning = -INFINITY;
    for (size_t i = 0; i < inquiry->findings.count; i++) {
        best = MAX(best, inquiry->findings.items[i].coverage);
        best_meaning = MAX(best_meaning, inquiry->findings.items[i].meaning);
    }
    for (size_t i = 0; i < inquiry->findings.count; i++) {
        ReadPassage *finding = &inquiry->findings.items[i];
        const double words = best > 0 ? finding->coverage / best : 0,
                     meaning = exp((finding->meaning - best_meaning) / MEANING_SCALE),
                     own = inquiry->reranking ? (words + meaning) / 2 : words;
        finding->relevance = fmin(1, fmax(own, best > 0 ? finding->chained / best : 0));
    }
}

static bool finish_step(Inquiry *inquiry, TrailStep step, Error *error) {
    for (size_t i = 0; inquiry->reranking && i < step.found.count; i++)
        if (!judge_meaning(inquiry, &inquiry->findings.items[step.found.items[i]], error))
            return false;
    LIST_PUSH(inquiry->reader.arena, &inquiry->trail.steps, step);
    weigh_findings(inquiry);
    return true;
}

bool inquiry_search(Inquiry *inquiry, const char *thought, const char *query, size_t hits, Error *error) {
    Arena *arena = inquiry->reader.arena;
    const Searcher *searcher = inquiry->reader.searcher;
    TrailStep step = {.thought = thought, .query = query};
    HitList found = {0};
    if (!searcher->search(searcher->context, arena, query, hits, &found, error))
        return false;
    for (size_t i = 0; i < found.count; i++) {
        const Hit *hit = &found.items[i];
        int64_t *number = map_put_string(arena, &inquiry->seen, hit->id);
        if (!*number)
            *number = 1 + add_finding(inquiry,
                                      (TrailPassage){*hit->title ? hit->title : NULL, hit->text,
                                                     *hit->url ? hit->url : NULL},
                                      inquiry->budget.condenses ? excerpt(inquiry, hit->text) : hit->text);
        LIST_PUSH(arena, &step.found, *number - 1);
    }
    return finish_step(inquiry, step, error);
}

void inquiry_chain(Inquiry *inquiry, size_t origin, const KeyTerms *link, size_t first) {
    const Gist *start = &inquiry->findings.items[origin].gist;
    for (size_t i = first; i < inquiry->findings.count; i++) {
        ReadPassage *finding = &inquiry->findings.items[i];
        if (keys_covered(link, &finding->gist, NULL) >= 1)
            finding->chained =
                fmax(finding->chained, CHAIN_SHARE * keys_covered(&inquiry->asked, &finding->gist, start));
    }
    weigh_findings(inquiry);
}

bool inquiry_read_source(Inquiry *inquiry, const Item *item, Error *error) {
    Arena *arena = inquiry->reader.arena;
    TrailStep step = {.thought = "The item has a source of its own; read it first."};
    for (size_t i = 0; i < MAX(item->passages.count, (size_t)1); i++) {
        const SourcePassage *passage = item->passages.count ? &item->passages.items[i] : NULL;
        const char *text =
            excerpt(inquiry, passage ? text_slice(arena, item->source, passage->range) : item->source);
        const int64_t index = add_finding(
            inquiry, (TrailPassage){.title = passage ? passage->title : NULL, .text = text}, text);
        LIST_PUSH(arena, &step.found, index);
    }
    return finish_step(inquiry, step, error);
}

bool inquiry_is_on_subject(const Inquiry *inquiry) {
    const TermReader *reader = &inquiry->reader;
    const int64_t passages = MAX(reader->searcher->passage_count, (int64_t)1);
    const double enough = SUBJECT_WORDS * search_weight(1, passages) / search_weight(0, passages);
    const NameList names = gist_names(reader, &inquiry->question);
    for (size_t f = 0; f < inquiry->findings.count; f++) {
        const ReadPassage *finding = &inquiry->findings.items[f];
        if (finding->coverage >= SUBJECT_COVERAGE ||
            finding->coverage * keys_weight(&inquiry->asked) >= enough)
            return true;
        /* Nor is a whole name of several words there by chance. */
        for (size_t i = 0; i < names.count; i++) {
            const KeyTerms name = keys_of(reader, &names.items[i]);
            if (name.count > 1 && keys_weight(&name) >= enough * NAME_SHARE &&
                keys_covered(&name, &finding->gist, NULL) >= 1)
                return true;
        }
    }
    return false;
}

static int by_worth(const void *a, const void *b) {
    const ReadPassage *first = a, *second = b;
    if (first->worth != second->worth)
        return first->worth > second->worth ? -1 : 1;
    return first->passage - second->passage;
}

/* The worthiest, the best for each point, some on each side, and the most relevant whatever it says of the
 * answer, since it may tell against it. */
static bool *choose(const Inquiry *inquiry, const ReadPassages *ranked) {
    bool *is_kept = ARENA_NEW(inquiry->reader.arena, bool, ranked->count + 1);
    for (size_t i = 0; i < MIN(ranked->count, inquiry->budget.statements); i++)
        is_kept[i] = true;
    size_t closest = 0;
    for (size_t i = 0; i < ranked->count; i++)
        closest = ranked->items[i].relevance > ranked->items[closest].relevance ? i : closest;
    is_kept[closest] = true;
    for (size_t i = 0, best = 0; i < inquiry->points.count; i++) {
        point_support(&inquiry->points.items[i], ranked, &best);
        is_kept[best] = true;
    }
    for (size_t side = 0; inquiry->has_sides && side < 2; side++)
        for (size_t i = 0, count = 0; i < ranked->count && count < SIDE_STATEMENTS; i++)
            if (side_is_in(&inquiry->sides[side], &ranked->items[i].gist)) {
                is_kept[i] = true;
                count++;
            }
    return is_kept;
}

/* The share of the question that the passage holds, and none of the first `count` does. */
static double novelty(const Inquiry *inquiry, const ReadPassage *passage, size_t count) {
    KeyTerms fresh = {0};
    for (size_t k = 0; k < inquiry->asked.count; k++) {
        const KeyTerm key = inquiry->asked.items[k];
        bool is_fresh = gist_has(&passage->gist, key.stem);
        for (size_t i = 0; is_fresh && i < count; i++)
            is_fresh = !gist_has(&inquiry->evidence.items[i].gist, key.stem);
        if (is_fresh)
            LIST_PUSH(inquiry->reader.arena, &fresh, key);
    }
    return fresh.count ? keys_weight(&fresh) / keys_weight(&inquiry->asked) : 0;
}

/* The worthiest passages tend to repeat each other, so one with another part of the question, such as the
 * second hop or the other side, moves up among the statements. */
static void diversify(Inquiry *inquiry) {
    ReadPassage *ranked = inquiry->evidence.items;
    for (size_t place = 1; place < MIN(inquiry->budget.statements, inquiry->evidence.count); place++) {
        size_t best = place;
        double most = 0;
        for (size_t i = place; i < inquiry->evidence.count; i++) {
            const double worth = ranked[i].worth * (1 + NOVELTY_WEIGHT * novelty(inquiry, &ranked[i], place));
            best = worth > most ? i : best;
            most = fmax(most, worth);
        }
        const ReadPassage chosen = ranked[best];
        memmove(ranked + place + 1, ranked + place, (best - place) * sizeof *ranked);
        ranked[place] = chosen;
    }
}

void inquiry_condense(Inquiry *inquiry) {
    Arena *arena = inquiry->reader.arena;
    const bool condenses = inquiry->budget.condenses;
    for (size_t i = 0; i < inquiry->findings.count; i++) {
        ReadPassage finding = inquiry->findings.items[i];
        finding.relevance = condenses ? finding.relevance : 1;
        finding.worth = condenses ? finding.relevance * (1 + bearing(inquiry, &finding.gist)) : 0;
        LIST_PUSH(arena, &inquiry->evidence, finding);
    }
    LIST_SORT(&inquiry->evidence, by_worth);
    diversify(inquiry);
    const bool *is_kept = choose(inquiry, &inquiry->evidence);
    for (size_t i = 0; i < inquiry->evidence.count; i++)
        if (is_kept[i] || !condenses)
            LIST_PUSH(arena, &inquiry->trail.evidence,
                      (TrailEvidence){inquiry->evidence.items[i].text, inquiry->evidence.items[i].passage});
}
