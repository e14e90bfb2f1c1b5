/* The line protocol between Assay and a worker, from both ends. Users' programs speak it too, so it only
 * ever gains optional keys. docs/scorers.md describes it. */
#pragma once

#include "assay/scorers/scorer.h"

/* Appends the request for a blinded item, with its line break. */
void protocol_write_request(Buffer *buffer, const Item *item);
/* Reads the reply line for that item into the arena, and sets the state to anything but pending. A verdict
 * has only its answer, which is not yet checked against the item. False when the line is no reply. */
bool protocol_read_reply(Arena *arena, const char *line, size_t size, const Item *item, Scoring *scoring,
                         Error *error);

/* Whether the line is a JSON object; *id is then its id, or NULL. */
bool protocol_peek_reply(Arena *arena, const char *line, size_t size, const char **id);

/* Appends the reply to a request's line, with its line break. The arena is cleared afterwards. */
typedef void (*RequestHandler)(void *context, Arena *arena, const char *line, size_t size, Buffer *reply);
/* Any worker's loop: answers the requests on standard input until it ends. */
bool protocol_answer_requests(RequestHandler handler, void *context, Error *error);
/* Loads the scorer, and does so for it. */
bool protocol_serve(const Scorer *scorer, Error *error);
