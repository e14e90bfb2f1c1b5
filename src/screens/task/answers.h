/* Answers to the unit in hand, side by side under the item: for adjudication, and for feedback in practice.
 */
#pragma once

#include "assay/study/work/work.h"
#include "assay/ui/find/find.h"

typedef struct {
    const Verdict *verdict;
    const char *title;
    const char *remark; /* on the border; may be NULL */
    const char *notes;  /* may be NULL */
} AnswerCard;
typedef LIST(AnswerCard) AnswerCards;

/* `(Answers){0}` is empty. The cards are given anew for each frame, since a save moves their verdicts. */
typedef struct {
    ItemPanes panes;
    Pane *texts; /* for each card, the output that its spans are drawn on */
    size_t count;
    size_t focus;       /* a card; or from `count` on, the item's panes */
    size_t citer;       /* the card that was last clicked, perhaps on a citation marker */
    size_t first;       /* of the cards that fit */
    size_t *order;      /* of the candidates, which are lettered so that no number is taken for a key */
    int alignment_rows; /* between the item and the cards; 0 unless a word is being graded */
    Arena arena;
} Answers;

/* Call it when the unit or the number of cards has changed. */
void answers_set(Answers *answers, const Work *work, const AnswerCards *cards);
/* Fills the text of one card in a `claims` task. */
void answers_set_claims(Pane *pane, const AnswerCards *cards, size_t card, const char *lang);
void answers_free(Answers *answers);
void answers_draw(Answers *answers, const Work *work, const AnswerCards *cards, Canvas *canvas, Rect area);
/* Moves the focus to the next card or pane. */
void answers_switch(Answers *answers);
void answers_scroll(Answers *answers, Motion motion);
void answers_list_texts(Answers *answers, FindScope *scope);
bool answers_mouse(Answers *answers, const Event *event);
