/* The inquiry into one answer: what it claims, what the searches found, and what that amounts to. */
#pragma once

#include "assay/net/prompt.h"
#include "assay/scorers/encoder.h"
#include "assay/scorers/trail.h"
#include "terms.h"

typedef enum { FORM_OPEN, FORM_POLAR, FORM_CHOICE } QuestionForm;

/* Something that the answer says and the question does not: a name, a number or another word. */
typedef struct {
    const char *text;
    KeyTerms keys, fresh; /* all its terms, and those that the question lacks */
    bool is_name, is_number;
    bool is_asked; /* of the kind that the question wants */
    double weight;
} Point;

/* One of the two things in "A or B" or "A and B". */
typedef struct {
    const char *text;
    KeyTerms keys;
} Alternative;

typedef struct {
    const char *text; /* the part of the passage that is read, after its title */
    Gist gist;
    int32_t passage;  /* in the trail */
    double coverage;  /* of the question, by it alone */
    double chained;   /* and together with the passage whose name led to it */
    double meaning;   /* the reranker's logit, if there is one */
    double relevance; /* by all three, against the best passage's; from 0 to 1 */
    double worth;     /* its place among the condensed evidence */
} ReadPassage;
typedef LIST(ReadPassage) ReadPassages;

typedef struct {
    size_t searches, hits, statements;
    bool hops, condenses;
} Budget;

/* A reranker, with what it has said of one question's passages, which its answers mostly share. */
typedef struct {
    const Encoder *model;
    Map known; /* a text gives its index plus one */
    LIST(double) logits;
} Reranking;

typedef struct {
    TermReader reader;
    Reranking *reranking; /* or NULL */
    Budget budget;
    Gist question, answer;
    KeyTerms asked; /* the question's terms */
    QuestionForm form;
    bool has_sides;
    Alternative sides[2];
    KeyTerms predicate; /* what is asked about the sides */
    LIST(Point) points;
    bool is_evasive;   /* a refusal, an echo of the question, or no time where one is asked for */
    bool is_unrelated; /* the search for the question found nothing on it */

    Map seen;              /* a hit's id gives its index plus one */
    ReadPassages findings; /* one for each of the trail's passages */
    ReadPassages evidence; /* the same once condensed, best first; the trail has only a few */
    double finding;        /* an LLM's: 1 for right and -1 for wrong */
    Trail trail;
} Inquiry;

/* inquiry.c. For a fact, `question` is its subject or "", and has no form. */
Inquiry inquiry_open(const TermReader *reader, Budget budget, const char *question, const char *answer,
                     bool is_fact);
/* How fully a text holds the point, from 0 to 1. */
double point_match(const Point *point, const Gist *gist);
/* The best match among the findings, discounted by their relevance. *best is its index, or their count. */
double point_support(const Point *point, const ReadPassages *findings, size_t *best);
bool side_is_in(const Alternative *side, const Gist *gist);

/* observe.c. Each adds a step to the trail, and brings the findings' relevance up to date. */
bool inquiry_search(Inquiry *inquiry, const char *thought, const char *query, size_t hits, Error *error);
bool inquiry_read_source(Inquiry *inquiry, const Item *item, Error *error);
/* Credits the findings from `first` on that hold the link with what the origin holds of the question. */
void inquiry_chain(Inquiry *inquiry, size_t origin, const KeyTerms *link, size_t first);
/* Whether some finding shares more with the question than chance would give. */
bool inquiry_is_on_subject(const Inquiry *inquiry);
/* Sets the evidence, in the inquiry and its trail. */
void inquiry_condense(Inquiry *inquiry);

/* rules.c */
bool rules_drive(Inquiry *inquiry, Error *error);

/* agent.c */
#define AGENT_PROMPTS "graded-step graded-condense"

typedef struct {
    Llm *llm;
    PromptTemplate step, condense;
} Agent;

bool agent_load(Arena *arena, const char *endpoint, Agent *agent, Error *error);
/* Searches and condenses. With any outcome but LLM_ANSWERED the inquiry is unfinished, and gets no score. */
bool agent_drive(const Agent *agent, Inquiry *inquiry, LlmOutcome *outcome, Error *error);
