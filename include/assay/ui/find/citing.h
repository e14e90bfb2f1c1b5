/* Leads from the citation marker at an output's cursor to its passage in the input. */
#pragma once

#include "assay/core/citations.h"
#include "assay/ui/pane.h"

/* What has been followed so far; a plain value. */
typedef struct {
    Range marker, place;
    bool is_aimed; /* in a pane that shows no cursor: the user has put it on the marker */
} CitingPlace;

/* `(Citing){0}` has no markers. */
typedef struct {
    Arena arena;
    OutputCitations citations;
    CitingPlace at;
} Citing;

/* Copies what it needs. Free it by its arena. */
void citing_set(Citing *citing, const Item *item);
/* After a click in the output. */
void citing_aim(Citing *citing);
/* Puts the cursor on the next marker, round the end. False if there is none. */
bool citing_step(Citing *citing, Pane *output);
/* Puts the input's cursor on the cited passage. False if there is none. */
bool citing_land(const Citing *citing, const Pane *output, Pane *input);

/* Before the panes are drawn, unless the user is moving a cursor in the input: scrolls the input to the
 * passage. */
void citing_follow(Citing *citing, const Pane *output, Pane *input);
/* After they are drawn: marks the passages, and says on the input's border what is cited. False if the
 * cursor is on no marker. */
bool citing_draw(const Citing *citing, const Pane *output, const Pane *input, Canvas *canvas);

#define CITATION_KEYS "next-citation", "@", NULL, "Go to the next citation marker, and show its passage"
