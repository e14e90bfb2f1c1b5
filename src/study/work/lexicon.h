/* A study's entities and contexts as a whole: a blind order for them, and contexts to show an entity in. */
#pragma once

#include "assay/study/work/work.h"
#include "assay/tasks/additions.h"
#include "withheld.h"

/* Entities and contexts in the order of their rows. NULL if that row holds neither. */
const Headword *lexicon_find(const Headwords *words, int64_t row);
/* Equal for those of one kind, language, target culture and type. */
uint64_t lexicon_group(const Headword *word);
/* The rows of its group that differ from it by no more than text_fold removes. */
IntList lexicon_find_twins(Arena *arena, const Headwords *words, const Addition *addition);
/* Data with its own labels is often sorted by them. If the study has such labels, this brings each group's
 * rows together and shuffles them, the same way each time for that person. */
void lexicon_shuffle(const Headwords *words, const RaterList *raters, const char *person, IntList *rows);
/* A few contexts for the entity's group, as an array of {"text", "english"}: in a pack, those that it was
 * given. Which they are says nothing about the entity. NULL on failure. */
const cJSON *lexicon_examples(Store *store, Arena *arena, const Headwords *words, const Withheld *unlabelled,
                              const Headword *entity, Error *error);
/* Adds to the body of a pack's record what lexicon_examples needs there for that row, if it is an entity. */
bool lexicon_pack_examples(Store *store, Arena *arena, const Headwords *words, const Withheld *unlabelled,
                           int64_t row, cJSON *body, Error *error);
/* The items that a plan for `culture` still has for the person. */
bool lexicon_find_unlabelled(Store *store, Arena *arena, const char *person, Withheld *unlabelled,
                             Error *error);
