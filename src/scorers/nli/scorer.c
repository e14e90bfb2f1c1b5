/* The `nli` scorer: does the evidence for each clause entail it, contradict it, or neither? */
#include "assay/scorers/entailment.h"

#include "assay/base/strings.h"
#include "assay/scorers/assertions.h"
#include "assay/scorers/detector.h"
#include "assay/scorers/premises/premises.h"
#include "assay/text/segment.h"

enum { EVIDENCE_COUNT = 3 };

#define CONFLICT_CHANCE 0.5 /* of contradiction, above which a span is a conflict */
/* Models learn from captions that two unrelated sentences contradict each other. A conflict needs premises
 * that speak of the same thing, so they must hold more than this share of the words. */
#define CONFLICT_COVERAGE 0.15

typedef struct {
    Entailer entailer;
    bool by_clause;
    size_t premise_words;
    double threshold;
} Nli;

static const OptionSpec option_table[] = {
    {"threshold", TAKES_NUMBER(0, 1), "0.3", "flag clauses with less support"},
    {"unit", TAKES_CHOICE("clause|sentence"), "clause", "what is judged at once"},
    {"premise_words", TAKES_COUNT(1, 100000), "70", "words of input per clause; more is slower"},
    ENTAILMENT_OPTIONS,
    {0},
};

static bool settle(const Settling *settling, const char *model, Nli *nli) {
    *nli = (Nli){0};
    nli->by_clause = settle_is(settling, "unit", "clause");
    nli->premise_words = settle_count(settling, "premise_words");
    nli->threshold = settle_number(settling, "threshold");
    return entailer_settle(settling, model, &nli->entailer);
}

static bool configure(Arena *arena, Scorer *scorer, Error *error) {
    Nli nli;
    scorer->model = string_or(scorer->model, VERIFIER_MODEL);
    if (!settle(&(Settling){arena, option_table, &scorer->spec.options, &scorer->settings, error},
                scorer->model, &nli))
        return false;
    encoder_describe(arena, &nli.entailer.encoder, scorer);
    return true;
}

static void *load(Arena *arena, const Scorer *scorer, Error *error) {
    Nli *nli = ARENA_NEW(arena, Nli, 1);
    if (!settle(&(Settling){arena, option_table, &scorer->spec.options, &(Options){0}, error}, scorer->model,
                nli))
        return NULL;
    return encoder_load(arena, scorer, &nli->entailer.encoder, error) ? nli : NULL;
}

/* What is judged at once. */
typedef struct {
    size_t first_word, end_word; /* of the output */
    const char *text;
} Statement;
typedef LIST(Statement) StatementList;

static void add_statement(Arena *arena, const SegmentList *words, Range range, const char *text,
                          StatementList *statements) {
    const size_t taken = statements->count ? statements->items[statements->count - 1].end_word : 0;
    const size_t first = MAX(segments_find(words, range.start_char), taken);
    size_t end = first;
    while (end < words->count && words->items[end].range.start_char < range.end_char)
        end++;
    if (end > first)
        LIST_PUSH(arena, statements, (Statement){first, end, text});
}

/* NLI models have not learnt to read a question and its "Yes". */
static StatementList read_statements(const Nli *nli, Arena *arena, const Item *item,
                                     const SegmentList *words) {
    const AssertionList assertions = assertions_read(arena, item->output, NULL, item->lang);
    StatementList statements = {0};
    for (size_t i = 0; i < assertions.count; i++) {
        const Assertion *assertion = &assertions.items[i];
        if (!nli->by_clause && assertion->kind != ASSERTION_REPLY)
            add_statement(arena, words, assertion->range, assertion->clean.text, &statements);
        for (size_t k = 0; nli->by_clause && k < assertion->clauses.count; k++) {
            const AssertionClause *clause = &assertion->clauses.items[k];
            if (!clause->is_reply)
                add_statement(arena, words, clause->range, clause->clean.text, &statements);
        }
    }
    return statements;
}

/* What the input holds for one statement. */
typedef struct {
    double coverage; /* the share of its words that its premises hold */
    EvidenceList evidence;
} Grounds;

static Grounds find_grounds(const Nli *nli, Arena *arena, const PremiseList *premises, PremiseIndex *index,
                            Inference *inference) {
    const PremiseChoices cover = premises_cover(index, inference->hypothesis, nli->premise_words),
                         best = premises_rank(index, inference->hypothesis, EVIDENCE_COUNT);
    inference->premise = premises_join(arena, premises, &cover);
    Grounds grounds = {0};
    for (size_t i = 0; i < cover.count; i++)
        grounds.coverage += cover.items[i].added;
    for (size_t i = 0; i < best.count; i++)
        LIST_PUSH(
            arena, &grounds.evidence,
            (Evidence){premises->items[best.items[i].premise].range, score_rounded(best.items[i].share)});
    return grounds;
}

static void set_number(cJSON *object, const char *key, double value) {
    json_set(object, key, cJSON_CreateNumber(score_rounded(value).value));
}

static void add_finding(const Nli *nli, Arena *arena, const Statement *statement, const Inference *inference,
                        const Grounds *grounds, Verdict *verdict) {
    const bool is_typed = entailer_tells_contradiction(&nli->entailer);
    const Score support = score_rounded(inference_support(inference, grounds->coverage)),
                doubt = score_rounded(1 - support.value);
    cJSON *detail = json_new_object(arena);
    set_number(detail, "entailment", inference->entailment);
    if (is_typed)
        set_number(detail, "contradiction", inference->contradiction);
    set_number(detail, "coverage", grounds->coverage);
    Word *words = verdict->words.items;
    for (size_t i = statement->first_word; i < statement->end_word; i++)
        words[i] = (Word){words[i].range, support, grounds->evidence, detail};
    verdict->score.value = MAX(verdict->score.value, doubt.value);
    if (support.value >= nli->threshold)
        return;
    const bool is_conflict =
        inference->contradiction > CONFLICT_CHANCE && grounds->coverage > CONFLICT_COVERAGE;
    const Span span = {.range = {words[statement->first_word].range.start_char,
                                 words[statement->end_word - 1].range.end_char},
                       .label = !is_typed     ? NULL
                                : is_conflict ? LABEL_CONFLICT
                                              : LABEL_BASELESS,
                       .reason = arena_printf(arena, "\"%s\" %s \"%s\"", inference->hypothesis,
                                              is_conflict ? "goes against" : "does not follow from",
                                              inference->premise),
                       .score = doubt,
                       .evidence = {grounds->evidence.items, 1, 0}};
    LIST_PUSH(arena, &verdict->spans, span);
}

static bool score(void *state, Arena *arena, const Item *item, Scoring *scoring, Error *error) {
    const Nli *nli = state;
    const PremiseList premises = premises_read(arena, item->source, item->lang);
    if (!premises.count)
        return scoring_without_source(arena, item, scoring);
    const SegmentList words = text_words(arena, item->output, item->lang);
    const StatementList statements = read_statements(nli, arena, item, &words);
    PremiseIndex *index = premises_index(arena, &premises, item->lang);
    Inference *inferences = ARENA_NEW(arena, Inference, statements.count);
    Grounds *grounds = ARENA_NEW(arena, Grounds, statements.count);
    for (size_t i = 0; i < statements.count; i++) {
        inferences[i].hypothesis = statements.items[i].text;
        grounds[i] = find_grounds(nli, arena, &premises, index, &inferences[i]);
    }
    if (!entailer_judge(&nli->entailer, inferences, statements.count, error))
        return false;
    *scoring = (Scoring){.state = SCORING_READY, .verdict = {.has_spans = true, .score = score_of(0)}};
    for (size_t i = 0; i < words.count; i++)
        LIST_PUSH(arena, &scoring->verdict.words,
                  (Word){.range = words.items[i].range, .support = score_of(1)});
    for (size_t i = 0; i < statements.count; i++)
        add_finding(nli, arena, &statements.items[i], &inferences[i], &grounds[i], &scoring->verdict);
    return true;
}

const ScorerType scorer_nli = {
    .name = "nli",
    .summary = "nli[:MODEL] tells conflict from baseless, clause by clause",
    .version = "2",
    .task = "spans",
    .kinds = 1U << ITEM_OUTPUT,
    .takes_model = true,
    .is_threaded = true,
    .options = option_table,
    .item_seconds = 1800,
    .load_seconds = 300,
    .configure = configure,
    .load = load,
    .score = score,
};
