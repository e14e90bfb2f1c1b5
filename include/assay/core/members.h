/* Reading and writing the members that items, verdicts and records have in common. Failures are ERROR_INPUT.
 */
#pragma once

#include "assay/base/hash.h"
#include "assay/base/json.h"
#include "assay/text/offsets.h"

/* An absent member gives NULL. A number is taken as its spelling. */
bool member_string(Arena *arena, const cJSON *object, const char *key, const char **string, Error *error);
/* An absent member gives NULL. */
bool member_array(const cJSON *object, const char *key, const cJSON **array, Error *error);
/* An absent member gives 0. */
bool member_count(const cJSON *object, const char *key, int32_t *count, Error *error);
/* From {"start": S, "end": E} or [S, E]. `noun` names the thing in a message. */
bool member_range(const cJSON *value, const char *noun, Range *range, Error *error);
/* Copies the members whose keys are not in `known` (keys between spaces: " a b ") into `others`, which
 * is made when first needed. Returns it, so NULL when there was nothing to keep. */
cJSON *members_unknown(Arena *arena, const cJSON *object, const char *known, cJSON *others);

void member_write_range(Buffer *buffer, Range range);
/* Nothing is written for an unset uid or a count of 0. */
void member_write_uid(Buffer *buffer, const char *key, Uid uid);
void member_write_count(Buffer *buffer, const char *key, int32_t count);
void members_write(Buffer *buffer, const cJSON *object);
