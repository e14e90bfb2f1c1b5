/* Takes a row's question, output, source and earlier turns out of the messages that it holds. */
#pragma once

#include "formats/generic/columns.h"

typedef struct {
    bool is_found; /* the row holds messages */
    EarlierTurns turns;
    const char *why_no_output; /* or NULL */
} Conversation;

/* Rewrites the columns. With `opens_texts`, a question or an output that spells messages is read as those,
 * unless the user mapped it. Fails where a column and the last message may both be the output. */
bool conversation_unfold(const Reading *reading, Arena *arena, Columns *columns, bool opens_texts,
                         Conversation *conversation, Error *error);
/* Whether a column of this name, with this value, is what `usual` stands for in a path: "messages",
 * "history", "system" or "reply". */
bool conversation_is_part(Arena *arena, const char *usual, const cJSON *column);
