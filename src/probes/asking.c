/* Keeps a reply together with the option that it names. */
#include "asking.h"

bool probe_ask_option(const Probe *probe, Subject *subject, Arena *arena, const SubjectPrompt *prompt,
                      ProbeAnswer *answer, Error *error) {
    LlmReply reply;
    if (!subject_reply(subject, arena, prompt, 1, probe->progress, &reply, error))
        return false;
    if (llm_outcome_is_void(reply.outcome))
        answer->declined = llm_outcome_reason(reply.outcome);
    else
        probe_set_choice(probe_answer_add(probe, arena, answer, NULL), reply.text,
                         reply.outcome == LLM_ANSWERED
                             ? probe_match_reply(arena, reply.text, &prompt->options)
                             : PROBE_NO_CHOICE);
    return true;
}
