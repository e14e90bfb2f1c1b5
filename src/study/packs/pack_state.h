/* A pack that is being made. */
#pragma once

#include "assay/study/packs/pack.h"
#include "assay/study/plan/plan.h"
#include "pack_parts.h"

typedef struct {
    size_t task; /* its place in `tasks` */
    const PlanEntry *entry;
} PackTurn;

typedef struct {
    int64_t row;
    LIST(PackTurn) turns;
} PackItem;

typedef struct {
    Store *store, *pack;
    Arena *arena;
    const PackRequest *request;
    const Progress *progress;
    RaterList raters;
    LIST(Plan) tasks;     /* each with the person's entries alone */
    LIST(PackItem) items; /* as the person will meet them: the study's order could tell a check */
    Headwords headwords;  /* if a task is `culture` */
    Map uses_of_ids;
    Moves own;
} Packing;

/* Writes the item, blinded, with the verdicts that its turns show, and gathers the person's own. */
bool pack_item(Packing *packing, Arena *arena, const PackItem *item, Error *error);
/* Writes the corpus's passages on the questions that are to be ranked. */
bool pack_passages(const Packing *packing, Error *error);
