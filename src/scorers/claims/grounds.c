/* Retrieves the sentences that bear on a fact, and measures how much of it they hold. */
#include "grounds.h"

#include "assay/base/strings.h"
#include "assay/scorers/claims/facts.h"
#include "assay/scorers/lexical/lexicon.h"
#include "wording.h"

#include <string.h>

enum { PASSAGES = 5, EVIDENCE_COUNT = 3 };

/* A name or a number that the evidence lacks leaves this much of a fact's support. */
#define LACKING_KEY 0.5
/* Evidence with this share of the other words speaks of the same thing. */
#define SAME_THING 0.6

const char *library_open(Arena *arena, const Item *item, const Searcher *searcher, EvidenceSource *library) {
    *library = (EvidenceSource){arena, item, searcher, premises_read(arena, item->source, item->lang), NULL};
    if (item->kind == ITEM_QUESTION && item->candidates.count == 0)
        return "no candidates";
    if (library->premises.count)
        library->index = premises_index(arena, &library->premises, item->lang);
    /* An output is held against what was retrieved for it, even if that was nothing. */
    if (item->source && item->kind == ITEM_OUTPUT)
        library->searcher = NULL;
    return item->source || searcher ? NULL : "no source, and no corpus";
}

static bool search(const EvidenceSource *library, const char *query, HitList *hits, Error *error) {
    return library->searcher->search(library->searcher->context, library->arena, query, PASSAGES, hits,
                                     error);
}

static const char *with_question(const EvidenceSource *library, const char *text) {
    return arena_printf(library->arena, "%s %s", string_or(library->item->question, ""), text);
}

/* A candidate such as "In 1932" means nothing alone. */
const char *library_hypothesis(Arena *arena, const Item *item, const char *text) {
    return item->kind == ITEM_QUESTION && item->question ? arena_printf(arena, "%s %s", item->question, text)
                                                         : text;
}

const char *library_document(const EvidenceSource *library, const char *text, Error *error) {
    HitList hits = {0};
    if (library->index)
        return library->item->source;
    if (!library->searcher)
        return "";
    if (!search(library, with_question(library, text), &hits, error))
        return NULL;
    Buffer document = {0};
    for (size_t i = 0; i < hits.count; i++)
        buffer_printf(&document, "%s\n%s\n\n", hits.items[i].title, hits.items[i].text);
    return buffer_finish(&document, library->arena);
}

/* The sentences of the passages that are found, and for each its passage's title. A passage that never names
 * the subject is about someone else, whose dates and places would pass for support. */
static bool retrieve(const EvidenceSource *library, const char *subject, const char *query,
                     PremiseList *premises, StringList *titles, Error *error) {
    Arena *arena = library->arena;
    const char *surname = subject ? string_or(strrchr(subject, ' '), subject) : "";
    surname += *surname == ' ';
    HitList hits = {0};
    if (!search(library, query, &hits, error))
        return false;
    for (size_t i = 0; i < hits.count; i++) {
        const Hit *hit = &hits.items[i];
        if (!strstr(hit->title, surname) && !strstr(hit->text, surname))
            continue;
        const PremiseList own = premises_read(arena, hit->text, library->item->lang);
        for (size_t j = 0; j < own.count; j++) {
            LIST_PUSH(arena, premises, own.items[j]);
            LIST_PUSH(arena, titles, hit->title);
        }
    }
    return true;
}

/* Numbers must be equal but for their separators; other words need only start alike. */
static const char *root_of(const Wording *wording, size_t word) {
    const char *form = wording->forms[word];
    if (!wording_is_number(wording, word))
        return arena_copy(wording->arena, form,
                          MIN(word_root_size(form), strlen(form) - (string_ends(form, "'s") ? 2 : 0)));
    char *digits = ARENA_NEW(wording->arena, char, strlen(form) + 1);
    for (char *at = digits; *form && strchr("0123456789,.:", *form); form++)
        if (*form != ',')
            *at++ = *form;
    return digits;
}

static StringList roots_of(const Wording *wording) {
    StringList roots = {0};
    for (size_t i = 0; i < wording->words.count; i++)
        LIST_PUSH(wording->arena, &roots, root_of(wording, i));
    return roots;
}

static bool denies(const Wording *wording) {
    for (size_t i = 0; i < wording->words.count; i++)
        if (lexicon_look_up(lexicon_get(), wording->arena, wording->forms[i]).classes >> CLASS_NEGATOR & 1)
            return true;
    return false;
}

typedef struct {
    double words, held;
    size_t lacking_names, lacking_numbers;
} Overlap;

static Overlap measure_overlap(const Wording *fact, const char *lang, const StringList *given,
                               const StringList *found) {
    Overlap overlap = {0};
    for (size_t i = 0; i < fact->words.count; i++) {
        const char *root = root_of(fact, i);
        if (text_is_stop_word(fact->forms[i], lang) || strings_contain(given, root))
            continue;
        overlap.words++;
        if (strings_contain(found, root))
            overlap.held++;
        else if (wording_is_number(fact, i))
            overlap.lacking_numbers++;
        else
            overlap.lacking_names += i > 0 && wording_is_capital(fact, i);
    }
    return overlap;
}

/* `best` is the sentence that has most of the fact. */
static void weigh(const EvidenceSource *library, const char *given, const char *text, const char *best,
                  FactEvidence *finding) {
    Arena *arena = library->arena;
    const char *lang = library->item->lang;
    const Wording fact = wording_read(arena, text, lang), known = wording_read(arena, given, lang),
                  premise = wording_read(arena, finding->premise, lang),
                  nearest = wording_read(arena, best, lang);
    const StringList found = roots_of(&premise), asked = roots_of(&known), said = roots_of(&fact);
    Overlap overlap = measure_overlap(&fact, lang, &asked, &found);
    if (overlap.words == 0)
        overlap = measure_overlap(&fact, lang, &(StringList){0}, &found);
    const double others = overlap.words - (double)overlap.lacking_numbers;
    bool has_other_number = false;
    for (size_t i = 0; i < nearest.words.count; i++)
        has_other_number |= wording_is_number(&nearest, i) && !strings_contain(&said, root_of(&nearest, i));
    /* A long sentence may deny something else, so only a fact's own denial is held against it. */
    const bool is_denied =
        denies(&fact) ? !denies(&premise) : denies(&nearest) && nearest.words.count <= 2 * fact.words.count;
    finding->differs = others > 0 && overlap.held >= SAME_THING * others &&
                       ((overlap.lacking_numbers && has_other_number) || is_denied);
    finding->coverage = overlap.words > 0 ? overlap.held / overlap.words : 0;
    if (overlap.lacking_names || overlap.lacking_numbers || finding->differs)
        finding->coverage *= finding->differs ? LACKING_KEY * LACKING_KEY : LACKING_KEY;
}

bool library_find(const EvidenceSource *library, const char *subject, size_t most_words, Claim *claim,
                  FactEvidence *finding, Error *error) {
    Arena *arena = library->arena;
    const bool is_answer = library->item->kind == ITEM_QUESTION;
    const char *given = string_or(is_answer ? library->item->question : subject, "");
    const char *wanted = library_hypothesis(arena, library->item, claim->text);
    PremiseList premises = library->premises;
    PremiseIndex *index = library->index;
    StringList titles = {0};
    *finding = (FactEvidence){.premise = ""};
    if (!index && !library->searcher)
        return true;
    if (!index) {
        const char *query = subject && !is_answer ? arena_printf(arena, "%s %s", subject, claim->text)
                                                  : with_question(library, claim->text);
        if (!retrieve(library, is_answer ? NULL : subject, query, &premises, &titles, error))
            return false;
        if (premises.count == 0)
            return true;
        index = premises_index(arena, &premises, library->item->lang);
    }
    const PremiseChoices cover = premises_cover(index, wanted, most_words),
                         best = premises_rank(index, facts_predicate(wanted, subject), EVIDENCE_COUNT);
    for (size_t i = 0; i < best.count && best.items[i].share > 0; i++) {
        const size_t at = best.items[i].premise;
        const char *title = titles.count && *titles.items[at] ? titles.items[at] : NULL;
        LIST_PUSH(arena, &claim->evidence,
                  library->index ? (Ground){.range = premises.items[at].range}
                                 : (Ground){.text = premises.items[at].text, .title = title});
    }
    finding->premise = premises_join(arena, &premises, &cover);
    weigh(library, given, claim->text, premises.items[best.items[0].premise].text, finding);
    return true;
}
