/* The answer to a `claims` task: an output as atomic facts, each with a label. It is a verdict's field
 * "claims", a list of {"text", "start", "end", "label", "support", "evidence"}; only "text" is required. */
#pragma once

#include "assay/core/verdict.h"

typedef enum {
    CLAIM_OPEN, /* not judged */
    CLAIM_SUPPORTED,
    CLAIM_INTRINSIC, /* the evidence says otherwise */
    CLAIM_EXTRINSIC, /* the evidence does not say */
    CLAIM_IRRELEVANT,
    CLAIM_UNSUPPORTED, /* intrinsic or extrinsic, from a rater that does not tell them apart */
    CLAIM_LABEL_COUNT
} ClaimLabel;

/* A place in the item's source, or else a quotation from elsewhere. */
typedef struct {
    Range range;              /* empty for a quotation */
    const char *text, *title; /* of a quotation, or NULL */
} Ground;
typedef LIST(Ground) GroundList;

typedef struct {
    const char *text; /* worded so as to stand alone */
    Range range;      /* the words of the output that it comes from; empty if unknown */
    ClaimLabel label;
    Score support; /* a scorer's, from 0 to 1 */
    GroundList evidence;
} Claim;
typedef LIST(Claim) ClaimList;

/* NULL for CLAIM_OPEN. */
const char *claim_label_name(ClaimLabel label);
/* Intrinsic, extrinsic or unsupported. */
bool claim_is_wrong(ClaimLabel label);
/* 1; but 0.5 between intrinsic and extrinsic, and 0 between either and "unsupported" or for equal labels. */
double claim_labels_differ(ClaimLabel a, ClaimLabel b);

/* Its evidence as far as that is in the source. */
EvidenceList claim_places(Arena *arena, const Claim *claim);

/* Checks the field against the item, which needs its source. ERROR_INPUT. */
bool claims_check(const Verdict *verdict, const Item *item, Error *error);
/* Empty for NULL, and for a verdict without the field. The texts are borrowed from the verdict. */
ClaimList claims_read(Arena *arena, const Verdict *verdict);
/* The same with texts of its own. *claims stays as it is for NULL, and for a verdict without the field. */
void claims_copy(Arena *arena, const Verdict *verdict, ClaimList *claims);
/* Sets the field in a copy of the verdict's fields. */
void claims_write(Arena *arena, const ClaimList *claims, Verdict *verdict);
/* A span for each stretch of the output with a wrong claim, in order and not overlapping. */
SpanList claims_spans(Arena *arena, const ClaimList *claims);

typedef struct {
    size_t of[CLAIM_LABEL_COUNT];
    size_t judged; /* all but the open ones */
} ClaimCounts;
ClaimCounts claims_count(const ClaimList *claims);

/* For each of a's claims, the index of b's with the same words, or -1. None of b's is used twice. */
IntList claims_pair(Arena *arena, const ClaimList *a, const ClaimList *b);
/* Gives the claims from `first` on, which were all drawn from that range of the output, their ranges: each
 * the shortest stretch with those of its words that the fewest others share, or else the whole. */
void claims_locate(Arena *arena, const char *output, const char *lang, Range sentence, ClaimList *claims,
                   size_t first);
