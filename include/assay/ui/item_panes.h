/* An item as two panes, its output and its input: side by side, or stacked on a narrow screen. An item with
 * no source, of any kind, takes one pane. */
#pragma once

#include "assay/core/verdict.h"
#include "assay/ui/find/citing.h"

enum { EVIDENCE_MARKS = 3, ITEM_PANES_BESIDE_COLS = 80 };

/* `(ItemPanes){0}` is empty. Screens set each pane's cursor style and highlights, and the focus. */
typedef struct {
    Pane output, input;
    bool input_has_focus;
    bool lacks_focus;        /* something else on the screen has it */
    bool shows_meta;         /* item_panes_set puts the metadata above the text */
    bool letters_candidates; /* and heads candidates A, B, C in place of 1, 2, 3 */
    bool has_input;
    bool shows_target; /* offsets in `output` are those of item_target, so spans may be drawn on it */
    const char *title; /* of the first pane */
    const char *input_title;
    Citing citing;
} ItemPanes;

/* Copies the item's texts. It shows candidates' models if they are there, so blind the item first. */
void item_panes_set(ItemPanes *panes, const Item *item);
/* How the item's own text is read: only an output has Markdown. */
PaneForm item_panes_form(const Item *item);
/* "2" or "B", for an index from 0. */
const char *item_panes_candidate_name(const ItemPanes *panes, Arena *arena, size_t index);
void item_panes_free(ItemPanes *panes);
/* Frames and draws them. The remark, which may be NULL, goes on the input's border. */
void item_panes_draw(ItemPanes *panes, Canvas *canvas, Rect area, const char *remark);

Pane *item_panes_focused(ItemPanes *panes);
/* True if it has put the input's cursor on a passage, since the output's is on a citation marker. */
bool item_panes_switch(ItemPanes *panes);
/* Gives the output the focus, with its cursor on the next citation marker. False if it has none. */
bool item_panes_next_citation(ItemPanes *panes);
/* As pane_mouse, and a click moves the focus. */
bool item_panes_mouse(ItemPanes *panes, const Event *event);

/* "¹", "²" or "³", for an index from 0. */
const char *evidence_mark(size_t index);
/* Highlights and numbers the first EVIDENCE_MARKS places in the input. */
void item_panes_mark_evidence(ItemPanes *panes, const EvidenceList *evidence);
/* Whether a place that the verdict gives for that range of the output is no more than a guess. */
bool evidence_is_weak(const Verdict *verdict, Range range, Evidence place);
/* As item_panes_mark_evidence, but weak places get a faint underline and no number. Returns how many, from
 * the first on, are not weak. */
size_t item_panes_weigh_evidence(ItemPanes *panes, const Verdict *verdict, Range range,
                                 const EvidenceList *evidence);
/* Draws a place in the input on one line, with as many of the words around it as fit. */
void item_panes_quote(ItemPanes *panes, Canvas *canvas, Rect line, Range place, Style style);
