/* Tells the context in a prompt from its instructions and its question. */
#pragma once

#include "assay/base/memory.h"

/* Whether the text announces a context, as "Context:" and <document> do. */
bool prompt_announces_context(const char *text);
/* Whether a system prompt says anything but who the model is and how to behave. */
bool prompt_states_facts(Arena *arena, const char *text);
/* Cuts a text such as "Context: ... Question: ..." in two. False unless it has both. */
bool prompt_split(Arena *arena, const char *text, const char **context, const char **question);
