/* The trail that a scorer leaves: what it thought, searched for, found and concluded about one answer.
 *
 * A verdict keeps its trails in `fields` under TRAILS, as an array: on a question one for each candidate, in
 * the item's order and beside "scores"; on an output one for each fact. Each is
 *
 *   {"claim": "...",             on an output only: the fact
 *    "score": 0.81,
 *    "steps": [{"thought": "...", "query": "...", "found": [0, 1]}],     indexes into "passages"
 *    "passages": [{"title": "...", "text": "...", "url": "..."}],       each once; only "text" is certain
 *    "evidence": [{"text": "...", "passage": 1}],                       condensed; an LLM's has no "passage"
 *    "reasoning": "...",
 *    "stop": "covered"}          or "budget", "exhausted", "model", STOP_UNRELATED */
#pragma once

#include "assay/core/verdict.h"

#define TRAILS "trails"
#define STOP_UNRELATED "unrelated" /* nothing that was found is on the question */
/* The `label` task that rates what a question's trails found, and the fields that say whose they were and
 * give their trails_fingerprint. */
#define TASK_RELEVANCE "relevance"
#define EVIDENCE_BY "evidence_by"
#define EVIDENCE_HASH "evidence_hash"

typedef struct {
    const char *title, *text, *url; /* the title and the address may be NULL */
} TrailPassage;

typedef struct {
    const char *thought, *query;
    IntList found; /* indexes into the trail's passages, best first */
} TrailStep;

typedef struct {
    const char *text;
    int32_t passage; /* the index of the one that it comes from, or -1 */
} TrailEvidence;

/* All pointers are borrowed, and absent texts are NULL. */
typedef struct {
    const char *claim;
    Score score;
    LIST(TrailStep) steps;
    LIST(TrailPassage) passages;
    LIST(TrailEvidence) evidence;
    const char *reasoning, *stop;
} Trail;
typedef LIST(Trail) TrailList;

/* Stores the trails in the verdict's fields, which are made if need be. */
void trails_write(Arena *arena, Verdict *verdict, const TrailList *trails);
/* Empty if the verdict has none. It may come from anyone's file: every index that is given back is valid,
 * and a passage's or a statement's text is never NULL. Borrows the verdict. */
TrailList trails_read(Arena *arena, const Verdict *verdict);
/* Takes NULL. */
bool trails_exist(const Verdict *verdict);
/* The condensed evidence, a statement a line; "" if there is none. */
const char *trail_evidence_text(Arena *arena, const Trail *trail);
/* A hash of the passages that the verdict's trails found, in any order. */
const char *trails_fingerprint(Arena *arena, const Verdict *verdict);
