/* Cuts a text into atomic facts by rules, each worded so as to stand alone. */
#pragma once

#include "assay/tasks/claim_list.h"

/* The name that the item is about: from a question such as "Tell me a bio of X" or "Who is X?", or else the
 * name that the text opens with, if a "he" or "she" follows. NULL if there is none. `question` may be NULL.
 */
const char *facts_subject(Arena *arena, const char *question, const char *text, const char *lang);

/* What a fact says of its subject, which may be NULL: the words to look for in a text about that subject. */
const char *facts_predicate(const char *fact, const char *subject);

/* Open claims in reading order, whose ranges do not overlap. English is cut at clauses, participles, brackets
 * and lists, and its first "he" or "she" in each fact becomes `subject` unless that is NULL; any other
 * language is cut at sentences and semicolons. Only what assertions_read finds gives a fact. */
ClaimList facts_split(Arena *arena, const char *text, const char *lang, const char *subject);
