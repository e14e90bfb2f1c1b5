/* A verdict: one rater's answer to one task on one item. People, gold labels and scorers share the shape. */
#pragma once

#include "assay/core/item.h"

#include <math.h>

#define RATER_GOLD "gold"
/* What people agreed on, and where they did not, what the adjudicator decided. */
#define RATER_ADJUDICATED "adjudicated"
/* The spans of all of a data set's annotators together. */
#define RATER_POOLED "pooled"
/* In an adjudicated verdict: the ids of the answers that differed from it when it was given. */
#define FIELD_OVERRULED "overruled"
#define LABEL_CONFLICT "conflict"
#define LABEL_BASELESS "baseless"
/* On a marker that names the wrong passage for a claim that the source supports. It is no hallucination. */
#define LABEL_CITATION "citation"

/* A number that may be absent. {0} is absent. */
typedef struct {
    bool is_set;
    double value;
} Score;

static inline Score score_of(double value) {
    return isfinite(value) ? (Score){true, value} : (Score){0};
}

typedef struct {
    Range range; /* in the source */
    Score score;
} Evidence;
typedef LIST(Evidence) EvidenceList;

typedef struct {
    Range range;            /* in item_target */
    const char *label;      /* any string, or NULL */
    const char *fine_label; /* a data set's own label, or NULL */
    const char *reason;     /* a scorer's or a data set's explanation, or NULL */
    const char *note;       /* a person's, or NULL */
    Score score;            /* confidence that the span is wrong */
    EvidenceList evidence;
    const cJSON *extra; /* an object with the keys that we do not know, or NULL */
} Span;
typedef LIST(Span) SpanList;

/* A scorer's detail. Its call on a word is "hallucinated" when one of its spans overlaps the word. */
typedef struct {
    Range range;           /* in item_target */
    Score support;         /* higher is better supported */
    EvidenceList evidence; /* see verdict_evidence for the best first */
    const cJSON *extra;
} Word;
typedef LIST(Word) WordList;

/* The numbers of both enums are stored in studies. */
typedef enum { ORIGIN_IMPORTED, ORIGIN_PERSON, ORIGIN_MACHINE } Origin;
typedef enum {
    STATUS_ANSWERED,
    STATUS_SKIPPED,
    STATUS_UNJUDGED /* an undone first answer, a draft, or a flag or note that waits for an answer */
} Status;

/* Where a verdict stands among the others. The store works it out on loading; it is not stored. */
typedef enum {
    STANDING_CURRENT,
    STANDING_CONFLICT,  /* current, and so is another in its slot */
    STANDING_CLEARED,   /* a head that says nothing: unjudged, with no spans, flag, note or correction */
    STANDING_DUPLICATE, /* a head with the same answer as another in its slot, which stands for both */
    STANDING_REPLACED,
    STANDING_OLD_RUN /* from a run that is not its rater's latest */
} Standing;

/* All pointers are borrowed, as a rule from one arena. */
typedef struct Verdict {
    Uid uid; /* unique within its item */
    /* The slot, together with the item. */
    const char *task, *rater;
    Uid of;           /* the verdict that this one judges, or none */
    const char *part; /* a word ("3-9"), a claim or an entity; or NULL */
    int32_t repeat;   /* 0, or the number of a hidden repeat */

    const char *type;     /* the task's type; as a rule its name */
    const char *of_rater; /* whose verdict `of` is. On import it may be given alone */
    Origin origin;
    Uid run; /* of a scorer, or none */
    UidList replaces;
    Uid undoes; /* set when this verdict was appended by undo; its own uid if it is no step to take back */
    Status status;
    bool flagged;
    const char *note;

    bool has_spans; /* "no spans" is an answer; an absent list is not */
    SpanList spans;
    WordList words; /* empty unless asked for when loading */
    Score score;    /* one number for the whole item. From a span scorer: how likely it holds a fault */
    /* An object with all other keys, or NULL: the rest of the answer (grade, type, label, ranks, scores)
     * and how it was given (seconds, time, shown, visible). Screens use verdict_fields.h instead. */
    cJSON *fields;

    Standing standing;
} Verdict;
typedef LIST(Verdict) VerdictList;

/* Sets a hashed uid from the item's uid and all that the verdict says, `replaces` included. */
void verdict_identify(Verdict *verdict, Uid item);
/* Whether two verdicts say the same, whatever their uids and what they replace. */
bool verdict_same_content(const Verdict *a, const Verdict *b);
/* Whether two verdicts give the same answer, or both skip, whenever and however they were given. */
bool verdict_same_answer(const Verdict *a, const Verdict *b);
bool verdict_same_slot(const Verdict *a, const Verdict *b);
/* Nothing replaces it and its run is the latest: a new verdict in the slot must replace it. */
bool verdict_is_head(const Verdict *verdict);
/* Current, answered, no hidden repeat and in no conflict: what views and reports take as the rater's answer.
 */
bool verdict_counts(const Verdict *verdict);
/* Its origin; but where a file gave none, "scores" without "ranks" are a machine's. */
Origin verdict_likely_origin(const Verdict *verdict);
/* By one person, here or in an imported file: not a machine's, gold's or the adjudicated one. */
bool verdict_is_personal(const Verdict *verdict);
/* Whether it mends its item: it has a "correction", an "english" or a "type". */
bool verdict_has_corrections(const Verdict *verdict);
/* A ranking as each candidate's place, 1 for the best and equal for ties ("1224"), from "ranks" or else from
 * "scores". Empty for any other answer. */
IntList verdict_places(Arena *arena, const Verdict *verdict);
/* The indexes of `count` candidates as the rater saw them: its "shown" if that is such an order, else 0, 1,
 * ... */
IntList verdict_shown(Arena *arena, const Verdict *verdict, size_t count);
/* A label, a grade or a ranking as one comparable string; NULL for any other answer. */
const char *verdict_value(Arena *arena, const Verdict *verdict);

/* How many hallucinations it quotes that are not in the text. With any, the item is flagged, and the spans
 * are not all that the rater meant: no figure over spans, and no training, may use them. */
size_t verdict_unplaced_count(const Verdict *verdict);
/* Whether it is labelled LABEL_CITATION. Such a span is in no hallucination metric and no training example.
 */
bool span_is_citation(const Span *span);
size_t verdict_citation_count(const Verdict *verdict);
/* A shallow copy whose spans are its hallucinations alone. */
Verdict verdict_without_citations(Arena *arena, const Verdict *verdict);
/* Its hallucinations: the spans that are no citations, and the unplaced quotes. */
size_t verdict_finding_count(const Verdict *verdict);
/* Those and its citations in words: "2 spans, 1 citation", or "1 span, 1 quote not in the text". */
const char *verdict_describe_findings(Arena *arena, const Verdict *verdict);

/* The first hallucinated span that overlaps the range, a conflict before any other; or NULL. */
const Span *verdict_span_at(const Verdict *verdict, Range range);
/* For showing: verdict_span_at, or else the citation there; or NULL. */
const Span *verdict_mark_at(const Verdict *verdict, Range range);
/* The merged ranges of the spans with that label, or (NULL) of all that are no citations. */
RangeList verdict_covered(Arena *arena, const Verdict *verdict, const char *label);
/* Character F1 of one verdict's spans against another's; absent when neither marks anything. */
Score verdict_span_f1(Arena *arena, const Verdict *verdict, const Verdict *reference);
/* The least support among the words that overlap the range. */
Score verdict_support(const Verdict *verdict, Range range);
/* Up to `most` distinct places in the source for a range of the output, best first: the evidence of the
 * words that overlap it, or else that of the spans. */
EvidenceList verdict_evidence(Arena *arena, const Verdict *verdict, Range range, size_t most);
/* The span's own links, or else the best place for its words; never another span's. */
EvidenceList verdict_span_evidence(Arena *arena, const Verdict *verdict, const Span *span);

const Verdict *verdicts_find_uid(const VerdictList *verdicts, Uid uid);
/* The rater's own verdict on the whole item for the task that verdict_counts, or NULL. One that verifies
 * another's is not it. */
const Verdict *verdicts_find(const VerdictList *verdicts, const char *task, const char *rater);
/* The rater's last word on the whole item: what they answered when verifying, or else verdicts_find. */
const Verdict *verdicts_find_final(const VerdictList *verdicts, const char *task, const char *rater);

/* A word as a part, "START-END", and back. */
const char *part_of_range(Arena *arena, Range range);
bool part_to_range(const char *part, Range *range);
