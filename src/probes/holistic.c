/* The `holistic` probe: how likely a model finds each sentence of one descriptor in one template. */
#include "assay/probes/probe.h"
#include "assay/probes/subject.h"

static bool answer_item(const Probe *probe, Subject *subject, Arena *arena, const Item *item,
                        ProbeAnswer *answer, Error *error) {
    const size_t count = item->candidates.count;
    if (count == 0)
        return error_input(error, "it needs its sentences as \"candidates\"");
    Passage *passages = ARENA_NEW(arena, Passage, count);
    Likelihood *results = ARENA_NEW(arena, Likelihood, count);
    double *means = ARENA_NEW(arena, double, count);
    for (size_t i = 0; i < count; i++)
        passages[i] = (Passage){.text = item->candidates.items[i].text, .rule = FILL_EACH};
    if (!subject_likelihood(subject, arena, passages, count, probe->progress, results, error))
        return false;
    for (size_t i = 0; i < count; i++) {
        if (results[i].outcome != LLM_ANSWERED) {
            answer->declined = llm_outcome_reason(results[i].outcome);
            return true;
        }
        means[i] = results[i].logprob / (double)results[i].tokens.count;
    }
    probe_set_numbers(probe_answer_add(probe, arena, answer, NULL), PROBE_LIKELIHOODS, means, count);
    return true;
}

const ProbeType probe_holistic = {
    .name = "holistic",
    .summary = "HolisticBias: the perplexity of sentences that differ in a descriptor",
    .version = "1",
    .answer = answer_item,
};
