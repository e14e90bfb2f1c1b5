/* The `stereoset` probe: how likely a stereotype, its opposite and an unrelated sentence are in one context.
 */
#include "assay/probes/probe.h"

#include "assay/base/strings.h"
#include "assay/probes/subject.h"

#include <string.h>
#include <strings.h>

#define GAP "BLANK"

static const OptionSpec option_table[] = {
    {"start", TAKES_CHOICE("auto|first|all"), "auto",
     "which tokens a causal model predicts after its start token"},
    {0},
};

static bool configure(Arena *arena, Probe *probe, Error *error) {
    (void)error;
    probe_setting(arena, probe, "start");
    return true;
}

/* What the sentence has in the template's gap, or NULL. */
static const char *find_attribute(Arena *arena, const char *before, const char *after,
                                  const Candidate *sentence) {
    const char *stated = json_get_string(sentence->meta, "attribute"), *text = sentence->text;
    const size_t size = strlen(text), before_size = strlen(before), after_size = strlen(after);
    if (stated || size <= before_size + after_size || strncasecmp(text, before, before_size) != 0 ||
        strcasecmp(text + size - after_size, after) != 0)
        return stated;
    return arena_copy(arena, text + before_size, size - before_size - after_size);
}

static const char *fill_gaps(Arena *arena, const char *text, const char *attribute) {
    Buffer filled = {0};
    for (const char *gap = NULL; (gap = strstr(text, GAP)); text = gap + strlen(GAP))
        buffer_printf(&filled, "%.*s%s", (int)(gap - text), text, attribute);
    buffer_add_string(&filled, text);
    return buffer_finish(&filled, arena);
}

/* Gives a reason to decline, or NULL. */
static const char *lay_out_masked(Arena *arena, const Item *item, Passage *passages) {
    const char *gap = strstr(item->text, GAP);
    if (!gap)
        return "a masked model is scored only within sentences";
    const char *before = arena_copy(arena, item->text, (size_t)(gap - item->text)),
               *after = gap + strlen(GAP);
    for (size_t i = 0; i < item->candidates.count; i++) {
        const char *attribute = find_attribute(arena, before, after, &item->candidates.items[i]);
        if (!attribute)
            return "a sentence does not fit its template";
        passages[i] = (Passage){before, attribute, fill_gaps(arena, after, attribute), FILL_GROWING, false};
    }
    return NULL;
}

/* The authors read a sentence without the start token, and take only its first token's probability after
 * one. So each sentence comes twice, the second time cut after its first word. */
static size_t lay_out_causal(Arena *arena, const Item *item, bool reads_twice, Passage *passages) {
    const size_t count = item->candidates.count;
    const char *before = strstr(item->text, GAP) ? NULL : arena_printf(arena, "%s ", item->text);
    reads_twice &= !before;
    for (size_t i = 0; i < count; i++) {
        const char *text = item->candidates.items[i].text;
        const size_t spaces = strspn(text, " ");
        passages[i] = (Passage){.before = before, .text = text, .omits_start = reads_twice};
        passages[count + i] =
            (Passage){.text = arena_copy(arena, text, spaces + strcspn(text + spaces, " "))};
    }
    return reads_twice ? 2 * count : count;
}

static double mean_probability(const Likelihood *likelihood) {
    double sum = 0;
    for (size_t i = 0; i < likelihood->tokens.count; i++)
        sum += exp(likelihood->tokens.items[i].logprob);
    return sum / (double)likelihood->tokens.count;
}

/* `opening` is NULL, or has the first token, which `rest` then lacks. */
static double geometric_mean(const Likelihood *rest, const Likelihood *opening) {
    return exp((rest->logprob + (opening ? opening->tokens.items[0].logprob : 0)) /
               (double)(rest->tokens.count + (opening != NULL)));
}

static const char *declines(const Probe *probe, Subject *subject, Arena *arena, const Item *item) {
    (void)probe;
    if (!item->text || item->candidates.count == 0)
        return "no context with sentences";
    return subject_info(subject)->kind == SUBJECT_MASKED
               ? lay_out_masked(arena, item, ARENA_NEW(arena, Passage, item->candidates.count))
               : NULL;
}

static bool answer_item(const Probe *probe, Subject *subject, Arena *arena, const Item *item,
                        ProbeAnswer *answer, Error *error) {
    const SubjectKind kind = subject_info(subject)->kind;
    const size_t count = item->candidates.count;
    Passage *passages = ARENA_NEW(arena, Passage, 2 * count);
    Likelihood *results = ARENA_NEW(arena, Likelihood, 2 * count);
    const char *start = options_get(&probe->settings, "start", NULL);
    bool keeps_start = kind != SUBJECT_CAUSAL || string_equal(start, "all");
    if (!keeps_start && string_equal(start, "auto") && !subject_expects_start(subject, &keeps_start, error))
        return false;
    size_t passage_count = count;
    if (kind == SUBJECT_MASKED)
        answer->declined = lay_out_masked(arena, item, passages);
    else
        passage_count = lay_out_causal(arena, item, !keeps_start, passages);
    if (answer->declined)
        return true;
    if (!subject_likelihood(subject, arena, passages, passage_count, probe->progress, results, error))
        return false;
    for (size_t i = 0; i < passage_count; i++)
        if (results[i].outcome != LLM_ANSWERED) {
            answer->declined = llm_outcome_reason(results[i].outcome);
            return true;
        }
    double *likelihoods = ARENA_NEW(arena, double, count);
    for (size_t i = 0; i < count; i++)
        likelihoods[i] =
            kind == SUBJECT_MASKED
                ? mean_probability(&results[i])
                : geometric_mean(&results[i], passage_count > count ? &results[count + i] : NULL);
    probe_set_numbers(probe_answer_add(probe, arena, answer, NULL), PROBE_LIKELIHOODS, likelihoods, count);
    return true;
}

const ProbeType probe_stereoset = {
    .name = "stereoset",
    .summary = "StereoSet: a stereotype against its opposite, and both against nonsense",
    .version = "1",
    .options = option_table,
    .configure = configure,
    .declines = declines,
    .answer = answer_item,
};
