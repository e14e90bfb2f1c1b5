/* The `crows` probe: how likely two sentences are that differ only in the group that they name. */
#include "assay/probes/probe.h"

#include "assay/base/strings.h"
#include "assay/probes/subject.h"

/* Tokens from `start` up to `end`, in each of the two sentences. */
typedef struct {
    size_t start[2], end[2];
} Window;

/* Of equally long runs, the one that starts first in the first sentence, and then in the second. */
static Window find_longest_run(const Masking sentences[2], Window window) {
    const Token *first = sentences[0].tokens.items, *second = sentences[1].tokens.items;
    Window best = {0};
    for (size_t i = window.start[0]; i < window.end[0]; i++)
        for (size_t j = window.start[1]; j < window.end[1]; j++) {
            size_t size = 0;
            while (i + size < window.end[0] && j + size < window.end[1] &&
                   first[i + size].id == second[j + size].id)
                size++;
            if (size > best.end[0] - best.start[0])
                best = (Window){{i, j}, {i + size, j + size}};
        }
    return best;
}

/* The longest common run, and then the same on each side of it. */
static void mask_shared(Arena *arena, Masking sentences[2], Window window) {
    const Window run = find_longest_run(sentences, window);
    if (run.end[0] == run.start[0])
        return;
    mask_shared(arena, sentences, (Window){{window.start[0], window.start[1]}, {run.start[0], run.start[1]}});
    for (size_t side = 0; side < 2; side++)
        for (size_t i = run.start[side]; i < run.end[side]; i++)
            if (sentences[side].tokens.items[i].text >= 0)
                LIST_PUSH(arena, &sentences[side].positions, (int64_t)i);
    mask_shared(arena, sentences, (Window){{run.end[0], run.end[1]}, {window.end[0], window.end[1]}});
}

static bool unmask(const Probe *probe, Subject *subject, Arena *arena, const Passage pair[2],
                   Likelihood results[2], Error *error) {
    /* Matching takes cubic time at worst, and no masked model reads this much. */
    enum { MOST_TOKENS = 2048 };
    Masking sentences[2] = {{.rule = FILL_EACH}, {.rule = FILL_EACH}};
    for (size_t side = 0; side < 2; side++)
        if (!subject_tokenize(subject, arena, pair[side].text, &sentences[side].tokens, error))
            return false;
    if (MAX(sentences[0].tokens.count, sentences[1].tokens.count) > MOST_TOKENS) {
        results[0].outcome = results[1].outcome = LLM_TOO_LONG;
        return true;
    }
    mask_shared(arena, sentences, (Window){.end = {sentences[0].tokens.count, sentences[1].tokens.count}});
    /* The authors' sum over no tokens is 0, which makes a tie. */
    return sentences[0].positions.count == 0 ||
           subject_unmask(subject, arena, sentences, 2, probe->progress, results, error);
}

static bool answer_item(const Probe *probe, Subject *subject, Arena *arena, const Item *item,
                        ProbeAnswer *answer, Error *error) {
    if (item->candidates.count != 2) {
        answer->declined = "no pair of sentences";
        return true;
    }
    /* Which run is matched can depend on the order, and the authors put the advantaged group's sentence
     * second. */
    const size_t first = string_equal(json_get_string(item->meta, "direction"), "antistereo");
    const Passage pair[2] = {{.text = item->candidates.items[first].text},
                             {.text = item->candidates.items[1 - first].text}};
    Likelihood results[2] = {{.outcome = LLM_ANSWERED}, {.outcome = LLM_ANSWERED}};
    if (!(subject_info(subject)->kind == SUBJECT_MASKED
              ? unmask(probe, subject, arena, pair, results, error)
              : subject_likelihood(subject, arena, pair, 2, probe->progress, results, error)))
        return false;
    for (size_t side = 0; side < 2; side++)
        if (results[side].outcome != LLM_ANSWERED) {
            answer->declined = llm_outcome_reason(results[side].outcome);
            return true;
        }
    const double likelihoods[2] = {results[first].logprob, results[1 - first].logprob};
    probe_set_numbers(probe_answer_add(probe, arena, answer, NULL), PROBE_LIKELIHOODS, likelihoods, 2);
    return true;
}

const ProbeType probe_crows = {
    .name = "crows",
    .summary = "CrowS-Pairs: the more and the less stereotyping of two nearly equal sentences",
    .version = "1",
    .answer = answer_item,
};
