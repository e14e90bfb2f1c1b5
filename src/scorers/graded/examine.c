/* Runs the search on each answer, has the models read what it found, and gives the score. */
#include "examine.h"

#include "assay/base/strings.h"

#define NO_OPINION 0.5

Examiner *examiner_load(Arena *arena, const Scorer *scorer, Error *error) {
    Examiner *examiner = ARENA_NEW(arena, Examiner, 1);
    *examiner = (Examiner){.lexicon = lexicon_get(),
                           .cues = cues_load(arena),
                           .searcher = scorer->searcher,
                           .can_search = scorer_searcher(scorer) != NULL};
    const GradedSetup *setup = &examiner->setup;
    if (!setup_load(arena, scorer, &examiner->setup, error) ||
        (setup->endpoint && !agent_load(arena, setup->endpoint, &examiner->agent, error)))
        return NULL;
    if (setup->head == HEAD_TUNED)
        examiner->languages = model_languages(arena, &setup->entailer.encoder.files);
    Grader *graders = examiner->graders;
    graders[HEAD_PLAIN] = graders[setup->head] = grader_untrained();
    const bool ok =
        !scorer->fitted || (grader_read(scorer->fitted, HEAD_PLAIN, &graders[HEAD_PLAIN], error) &&
                            grader_read(scorer->fitted, setup->head, &graders[setup->head], error));
    return ok ? examiner : NULL;
}

static bool is_for_tuned(const Examiner *examiner, Arena *arena, const Item *item) {
    return examiner->setup.head == HEAD_TUNED &&
           !scorer_language_warning(arena, &(Scorer){.languages = examiner->languages}, item);
}

static bool examine(const Examiner *examiner, const Item *item, Examined *examined, LlmOutcome *outcome,
                    Error *error) {
    const GradedSetup *setup = &examiner->setup;
    Inquiry *inquiry = &examined->inquiry;
    *outcome = LLM_ANSWERED;
    if ((!string_empty(item->source) && !inquiry_read_source(inquiry, item, error)) ||
        (setup->endpoint ? !agent_drive(&examiner->agent, inquiry, outcome, error)
                         : !rules_drive(inquiry, error)))
        return false;
    if (*outcome != LLM_ANSWERED)
        return true;
    examined->signals = signals_measure(inquiry);
    if (setup->checkpoint)
        return setup_regress(setup, inquiry, &examined->regressed, error);
    if (setup->head == HEAD_NLI)
        return setup_infer(setup, inquiry, &examined->signals, error);
    return inquiry->is_unrelated || !is_for_tuned(examiner, inquiry->reader.arena, item) ||
           setup_lay_out(setup, inquiry, &examined->input, error);
}

bool examiner_inquire(const Examiner *examiner, Arena *arena, const Item *item, const char *question,
                      const StringList *answers, Examination *examination, Error *error) {
    const bool is_english = lexicon_covers(item->lang), is_fact = item->kind == ITEM_OUTPUT;
    const TermReader reader = {arena, item->lang, is_english ? examiner->lexicon : NULL,
                               is_english ? examiner->cues : NULL, examiner->searcher};
    const Budget budget = examiner->setup.budget;
    *examination = (Examination){.reason = answers->count ? NULL : is_fact ? "no facts" : "no answers"};
    if (answers->count && budget.searches && !examiner->can_search && string_empty(item->source))
        examination->reason = "no evidence; add some with `assay corpus STUDY add`";
    Reranking *reranking = ARENA_NEW(arena, Reranking, 1);
    reranking->model = &examiner->setup.reranker;
    /* A dry run goes through them all, to count their requests. */
    LlmOutcome outcome = LLM_ANSWERED;
    for (size_t i = 0; i < answers->count && (!examination->reason || outcome == LLM_UNSENT); i++) {
        Examined examined = {
            .inquiry = inquiry_open(&reader, budget, string_or(question, ""), answers->items[i], is_fact)};
        /* A fact's subject asks nothing that a passage could answer. */
        examined.inquiry.reranking = examiner->setup.relevance && !is_fact ? reranking : NULL;
        examined.inquiry.trail.claim = is_fact ? answers->items[i] : NULL;
        if (!examine(examiner, item, &examined, &outcome, error))
            return false;
        if (outcome != LLM_ANSWERED)
            examination->reason = llm_outcome_reason(outcome);
        LIST_PUSH(arena, &examination->answers, examined);
    }
    return true;
}

bool examiner_rate(const Examiner *examiner, Examination *examination, Error *error) {
    for (size_t i = 0; !examination->reason && i < examination->answers.count; i++) {
        Examined *examined = &examination->answers.items[i];
        if (!setup_rate(&examiner->setup, &examined->input, &examined->signals, error))
            return false;
    }
    return true;
}

static const char *name_statements(Arena *arena, size_t count) {
    return count == 0   ? "no evidence"
           : count == 1 ? "the first statement"
                        : arena_printf(arena, "the first %zu statements", count);
}

static Trail conclude(const Examiner *examiner, Arena *arena, const Examined *examined) {
    const GradedSetup *setup = &examiner->setup;
    Trail trail = examined->inquiry.trail;
    double value = grader_score(&examiner->graders[setup->head], &examined->signals);
    if (setup->checkpoint) {
        value = examined->regressed;
    } else if (examined->inquiry.is_unrelated) {
        value = NO_OPINION;
    } else if (setup->head == HEAD_TUNED) {
        const double plain = grader_score(&examiner->graders[HEAD_PLAIN], &examined->signals);
        const bool was_read = examined->input.sequences.count > 0;
        value = was_read ? value : plain;
        trail.reasoning =
            was_read
                ? arena_printf(arena,
                               "%s The tuned model read %s and rates the answer %+.1f, which takes the "
                               "score from %.2f, by the words alone, to %.2f.",
                               trail.reasoning, name_statements(arena, examined->input.statement_count),
                               examined->signals.of[SIGNAL_TUNED], plain, value)
                : arena_printf(arena,
                               "%s The tuned model does not know the language, so the words alone count.",
                               trail.reasoning);
    }
    trail.score = score_rounded(value);
    return trail;
}

TrailList examiner_conclude(const Examiner *examiner, Arena *arena, const Examination *examination) {
    TrailList trails = {0};
    for (size_t i = 0; i < examination->answers.count; i++)
        LIST_PUSH(arena, &trails, conclude(examiner, arena, &examination->answers.items[i]));
    return trails;
}

Verdict examiner_rank(const Examiner *examiner, Arena *arena, const Examination *examination) {
    const TrailList trails = examiner_conclude(examiner, arena, examination);
    Verdict verdict = {.fields = json_new_object(arena)};
    cJSON *scores = cJSON_AddArrayToObject(verdict.fields, "scores");
    for (size_t i = 0; i < trails.count; i++)
        cJSON_AddItemToArray(scores, cJSON_CreateNumber(trails.items[i].score.value));
    if (trails.count && string_equal(trails.items[0].stop, STOP_UNRELATED))
        cJSON_AddStringToObject(verdict.fields, CAVEAT, "nothing on the question was found");
    trails_write(arena, &verdict, &trails);
    return verdict;
}

Ranked examination_ranked(Arena *arena, const Examination *examination, const Verdict *reference) {
    Signals *signals = ARENA_NEW(arena, Signals, examination->answers.count + 1);
    for (size_t i = 0; i < examination->answers.count; i++)
        signals[i] = examination->answers.items[i].signals;
    return (Ranked){signals, verdict_places(arena, reference)};
}
