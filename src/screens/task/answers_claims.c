/* Words an answer to a `claims` task for its card: only the facts on which the cards differ. */
#include "answers.h"
#include "claims.h"

void answers_set_claims(Pane *pane, const AnswerCards *cards, size_t card, const char *lang) {
    Arena arena = {0};
    const ClaimList own = claims_read(&arena, cards->items[card].verdict);
    bool *differs = ARENA_NEW(&arena, bool, own.count);
    for (size_t i = 0; i < cards->count; i++) {
        const ClaimList other = claims_read(&arena, cards->items[i].verdict);
        const IntList pairs = claims_pair(&arena, &own, &other);
        for (size_t j = 0; j < own.count; j++)
            differs[j] |= pairs.items[j] < 0 ||
                          claim_labels_differ(own.items[j].label, other.items[pairs.items[j]].label) > 0;
    }
    StringList texts = {0};
    IntList labels = {0};
    for (size_t i = 0; i < own.count; i++)
        if (differs[i]) {
            LIST_PUSH(&arena, &texts, own.items[i].text);
            LIST_PUSH(&arena, &labels, own.items[i].label);
        }
    Item joined = {0};
    item_join_passages(&arena, &joined, &texts, NULL);
    pane_set_text(pane, texts.count ? joined.source : "", lang);
    for (size_t i = 0; i < labels.count; i++)
        pane_add_heading(pane, joined.passages.items[i].range.start_char,
                         fact_label_text((ClaimLabel)labels.items[i]),
                         fact_label_style((ClaimLabel)labels.items[i]));
    if (texts.count == 0)
        pane_add_heading(pane, 0, "The other answers have all these facts, labelled alike.", STYLE_DIM);
    arena_free(&arena);
}
