/* An item: a thing to judge, never changed after import. */
#pragma once

#include "assay/base/hash.h"
#include "assay/base/json.h"
#include "assay/text/offsets.h"

/* In the metadata of an item from a spreadsheet, where it stood: "table" (the name of a record), "row",
 * "column" and "english" (the names of its texts' columns), "cells" (by column, those that are no metadata as
 * they stand) and "numbers" (the columns whose cell was a number). */
#define META_SHEET "sheet"

/* The numbers are stored in studies. */
typedef enum {
    ITEM_OUTPUT,
    ITEM_QUESTION,
    ITEM_ENTITY,
    ITEM_CONTEXT,
    ITEM_PROBE,
    ITEM_UNIT,
    ITEM_KIND_COUNT
} ItemKind;

typedef struct {
    Range range;       /* in the source */
    const char *title; /* or NULL */
} SourcePassage;
typedef LIST(SourcePassage) PassageList;

typedef struct {
    const char *text;
    const cJSON *meta; /* an object with its other keys, such as "model"; or NULL */
} Candidate;
typedef LIST(Candidate) CandidateList;

typedef struct {
    const char *role; /* "user" or "assistant" */
    const char *text;
} EarlierTurn;
typedef LIST(EarlierTurn) EarlierTurns;

/* One of the sets that an item is in, with what it came with there. The same answer from two models or two
 * days is one item, scored and judged once, with a membership for each. */
typedef struct {
    const char *set;
    cJSON *meta;        /* an object, or NULL */
    const char *prompt; /* or NULL */
    bool is_name_only;  /* what it came with was not kept, so the item's first membership stands in */
} Membership;
typedef LIST(Membership) MembershipList;

/* Absent texts are NULL. All pointers are borrowed, as a rule from one arena. */
typedef struct {
    int64_t row; /* its place in the open study; 0 outside one */
    Uid uid;
    ItemKind kind;
    const char *set;
    MembershipList others; /* beyond the one that `set`, `meta` and `prompt` make */
    const char *id;
    int32_t occurrence; /* tells identical rows apart. Above 0 if no id was given; below, by their metrics */
    const char *lang;
    const char *question, *source, *output;
    const char *text, *english; /* of an entity, a context, a probe or a unit */
    const char *prompt;         /* what the model was sent. Not part of the uid, and not searched */
    EarlierTurns earlier_turns; /* the conversation before the question */
    PassageList passages;
    StringList references;
    CandidateList candidates;
    cJSON *meta; /* an object, or NULL */
    /* Only on the way to a scorer, and never stored: the words of the output to judge, in place of all. */
    RangeList focus;
    /* Likewise: a verdict by each of the raters that the scorer combines, in the order of Scorer.inputs. */
    LIST(struct Verdict) inputs;
} Item;
typedef LIST(Item) ItemList;

const char *item_kind_name(ItemKind kind);
/* An unknown name is an ERROR_INPUT that suggests the nearest. */
bool item_kind_parse(const char *name, ItemKind *kind, Error *error);

/* Folds the earlier turns into a hash. Without any it stays as it is. */
Uid item_hash_turns(Uid hash, const Item *item);
/* A hash of the kind, the language and the texts: equal for identical rows. */
Uid item_content_hash(const Item *item);
/* Sets the uid from the content and the given id. An item whose `occurrence` is above 0 gets its id here. */
void item_identify(Arena *arena, Item *item);

/* The text that spans point into: the output, else the text. Never NULL. */
const char *item_target(const Item *item);
/* The text that stands for the item in a list. Never NULL. */
const char *item_headline(const Item *item);

/* Joins the passages with blank lines into the item's source, and keeps each one's range and title.
 * `titles` is NULL, or has an entry (perhaps NULL) for each text. */
void item_join_passages(Arena *arena, Item *item, const StringList *texts, const StringList *titles);

/* What ties items into a cluster: hashes of the source and of the question (with the turns before it)
 * or context, 0 when absent. */
typedef struct {
    uint64_t source, question;
} ClusterKeys;
/* The item must have been loaded with its source. */
ClusterKeys item_cluster_keys(const Item *item);
/* Gives each of `count` items a cluster number from 0, in order of first appearance, and returns how many
 * there are. Items that share either key are together. A question that is put to many different sources
 * ("Summarise this") is an instruction and ties nothing. */
size_t clusters_assign(const ClusterKeys *keys, size_t count, size_t *clusters);

/* Borrows the texts. */
StringList item_candidate_texts(Arena *arena, const Item *item);
