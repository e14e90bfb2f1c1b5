/* Free tags and notes, kept as verdicts that judge nothing.
 *
 * Such a verdict is on the item, or on the span that is its `part`. Those in one slot are no rivals: each
 * adds its tags and its note until another replaces it. So two copies merge without losing an addition or a
 * removal. */
#pragma once

#include "assay/core/verdict.h"

/* Their task and its type. No plan, pack or task screen knows it. */
#define TASK_TAGS "tags"
/* The keys that such a verdict has in its fields, with commas between. */
#define TAGS_KEYS "tags,generations,step"

/* A name as it was written. One that was renamed away is free again, in its next generation: see renames.h.
 */
typedef struct {
    const char *text;
    int32_t generation;
} WrittenName;
typedef LIST(WrittenName) WrittenNames;

bool verdict_is_tags(const Verdict *verdict);
/* Empty unless it is answered. */
WrittenNames verdict_tags(Arena *arena, const Verdict *verdict);
/* What the verdicts that are undone together share, or NULL. A later step sorts after those that it has seen.
 */
const char *verdict_tag_step(const Verdict *verdict);
/* The step after `latest`, which may be NULL. */
const char *tag_step_after(Arena *arena, const char *latest);
/* A person's verdict with a random uid. `part`, `note` and `step` may be NULL. */
Verdict tags_verdict(Arena *arena, const char *person, const char *part, const WrittenNames *tags,
                     const char *note, const char *step);
/* Fails with ERROR_INPUT. */
bool tags_validate(const Verdict *verdict, const Item *item, Error *error);

/* A typed name as it is kept: composed, with single spaces, and without a # before it. */
const char *tag_tidy(Arena *arena, const char *typed);
/* Whether a tidy name can be a tag. Fails with ERROR_INPUT. */
bool tag_check(const char *name, Error *error);
/* The tidy names in a line, which commas of any script separate. Empty ones are dropped. */
StringList tags_split(Arena *arena, const char *line);
/* Where the line's last name starts: after its last comma. */
size_t tags_last_byte(const char *line);
/* The name among `known` that is spelt so, or else differs only in case or width; or else `name` itself. */
const char *tag_match(Arena *arena, const StringList *known, const char *name);
