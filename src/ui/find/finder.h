/* The matches of a phrase on a screen, for the line that asks for it. */
#pragma once

#include "assay/text/find.h"
#include "assay/ui/find/find.h"

/* A text of the scope, or one heading of its pane. */
typedef struct {
    size_t owner;        /* in the scope's texts */
    size_t heading;      /* in the pane's headings, or NO_HEADING */
    int32_t offset_char; /* of a heading */
    const char *name, *text;
    const FoldedText *folded;
    TextMatches matches;
} FinderPart;

#define NO_HEADING SIZE_MAX

typedef struct {
    const FinderPart *part;
    const TextMatch *match;
} FinderHit;

typedef struct {
    Arena part_arena, hit_arena;
    LIST(FinderPart) parts;
    LIST(FinderHit) hits; /* in reading order */
} Finder;

/* Takes up the scope's texts. True if they are not the ones it had, which drops the hits. */
bool finder_read(Finder *finder, const FindScope *scope);
void finder_search(Finder *finder, const char *phrase, bool whole_words);
/* The first hit from that place on, round the end. There must be one. */
size_t finder_next(const Finder *finder, size_t owner, int32_t offset_char);
/* Scrolls the hit's pane to it, and moves its cursor there. */
void finder_show(const FinderHit *hit, Pane *pane);
/* Marks the hits on the screen that has just been drawn. `current` may be NULL. */
void finder_mark(const Finder *finder, const FindScope *scope, const FinderHit *current, Canvas *canvas);
void finder_free(Finder *finder);
