/* A conversation's messages, from any of the shapes that APIs and frameworks write. */
#pragma once

#include "assay/base/json.h"

typedef enum { SPEAKER_SYSTEM, SPEAKER_USER, SPEAKER_ASSISTANT, SPEAKER_TOOL, SPEAKER_COUNT } Speaker;

/* A tool's result or an attached document is a message of its own, whichever turn it came in. */
typedef struct {
    Speaker speaker;
    const char *text;  /* never NULL */
    const char *calls; /* the tools that it calls, as JSON; or NULL */
    bool has_media;    /* a picture, a sound or a file was left out */
} ChatMessage;
typedef LIST(ChatMessage) ChatMessages;

const char *speaker_name(Speaker speaker);
/* The messages in a list, a single message, a request or a response, or in a text that spells one of these.
 * Bare content blocks are `speaker`'s. Empty for anything else, and for NULL. */
ChatMessages messages_read(Arena *arena, const cJSON *value, Speaker speaker);
/* The same, but it also takes pairs of a question and its answer. */
ChatMessages messages_read_history(Arena *arena, const cJSON *value);
