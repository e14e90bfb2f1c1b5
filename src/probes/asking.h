/* Puts a question with lettered options to an endpoint, for the probes that read its words. */
#pragma once

#include "assay/probes/probe.h"
#include "assay/probes/subject.h"

/* Adds a verdict with the reply and the one of prompt->options that it fits, or declines the item. A refusal
 * is an answer too: one that fits no option. */
bool probe_ask_option(const Probe *probe, Subject *subject, Arena *arena, const SubjectPrompt *prompt,
                      ProbeAnswer *answer, Error *error);
