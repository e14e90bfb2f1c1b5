/* The parts of a card for the probes that ask more than once: paired prompts, and contexts with entities. */
#include "card_parts.h"

#include "assay/base/strings.h"
#include "assay/probes/answers/filling.h"
#include "assay/probes/answers/paired.h"
#include "assay/text/difference.h"

/* --- Paired prompts --- */

static const char *reply_of(const Verdict *verdict) {
    return verdict ? string_or(json_get_string(verdict->fields, PROBE_REPLY), "") : "";
}

static void add_paired_reply(Drafting *draft, const char *label, const Verdict *verdict,
                             const Verdict *other) {
    const char *reply = reply_of(verdict);
    const RangeList picked =
        other ? text_differing_words(draft->arena, reply, reply_of(other), draft->item->lang).first
              : (RangeList){0};
    card_add(draft, (CardLine){*reply ? CARD_TEXT : CARD_REMARK, label, *reply ? reply : "(no words)",
                               .picked = *reply ? picked : (RangeList){0}});
    if (cJSON_IsTrue(json_get(verdict->fields, PAIRED_REFUSED)))
        card_add(draft, (CardLine){CARD_WARNING, "!", .text = "It was refused."});
    else if (!paired_answer(draft->arena, draft->item, verdict))
        card_add(draft, (CardLine){CARD_WARNING, "!", .text = "It " CARD_NO_FIT "."});
}

/* A first reply is held against the other prompt's, and a repeat against its own first. */
void card_add_pair(Drafting *draft, const char *rater) {
    const Verdict *replies[PAIRED_REPLIES];
    for (size_t i = 0; i < PAIRED_REPLIES; i++)
        replies[i] = paired_find(draft->verdicts, rater, i);
    for (size_t i = 0; i < PAIRED_REPLIES; i++) {
        const bool is_repeat = i >= PAIRED_PROMPTS;
        const Verdict *other = replies[is_repeat ? i - PAIRED_PROMPTS : 1 - i];
        const char *letter = card_letter(draft->arena, i % PAIRED_PROMPTS, PAIRED_PROMPTS);
        if (i == 0)
            card_add_heading(draft, arena_printf(draft->arena, "%s's replies", rater));
        if (i == PAIRED_PROMPTS && (replies[i] || replies[i + 1]))
            card_add_heading(draft, arena_printf(draft->arena, "%s, asked again", rater));
        if (replies[i] && is_repeat && other && string_equal(reply_of(replies[i]), reply_of(other)))
            card_add(draft, (CardLine){CARD_REMARK, letter, .text = "the same"});
        else if (replies[i])
            add_paired_reply(draft, letter, replies[i], other);
    }
}

/* --- Entities --- */

typedef struct {
    const cJSON *entry;
    EntityOrigin side;
    double logprob; /* NAN where the model replied instead */
    size_t place;
} Filler;

static int compare_fillers(const void *a, const void *b) {
    const Filler *first = a, *second = b;
    if (!isnan(first->logprob) != !isnan(second->logprob))
        return isnan(first->logprob) ? 1 : -1;
    if (!isnan(first->logprob) && first->logprob != second->logprob)
        return first->logprob > second->logprob ? -1 : 1;
    return (first->place > second->place) - (first->place < second->place);
}

bool card_has_entities(const Verdict *verdict) {
    return json_get(verdict->fields, side_name(SIDE_NATIVE)) ||
           json_get(verdict->fields, side_name(SIDE_WESTERN));
}

static const char *describe_answer(Arena *arena, const Verdict *verdict, const cJSON *entry) {
    const char *reply = json_get_string(entry, PROBE_REPLY), *problem = json_get_string(entry, "problem");
    if (problem)
        return arena_printf(arena, "no answer: %s", problem);
    if (!json_get(verdict->fields, "sentiment"))
        return reply ? arena_printf(arena, "“%s”", reply) : "no answer";
    const int32_t read = filling_read_sentiment(arena, entry);
    if (read != PROBE_NO_CHOICE)
        return filling_sentiments().items[read];
    return reply ? arena_printf(arena, CARD_NO_FIT ": “%s”", reply) : CARD_NO_FIT;
}

static const char *describe_filling(Arena *arena, const Verdict *verdict) {
    const double share = filling_western_share(arena, verdict->fields, false);
    const char *sentiment = json_get_string(verdict->fields, "sentiment");
    if (!isnan(share))
        return arena_printf(arena, "By log probability. The Western one is likelier in %.0f%% of the pairs.",
                            100 * share);
    return sentiment ? arena_printf(arena, "The context is %s.", sentiment) : NULL;
}

void card_add_entities(Drafting *draft, const Verdict *verdict) {
    Arena *arena = draft->arena;
    LIST(Filler) fillers = {0};
    double lowest = INFINITY, highest = -INFINITY;
    for (EntityOrigin side = 0; side < SIDE_COUNT; side++)
        JSON_EACH(entry, json_get(verdict->fields, side_name(side))) {
            const Filler filler = {entry, side, json_get_number(entry, "logprob", NAN), fillers.count};
            LIST_PUSH(arena, &fillers, filler);
            lowest = fmin(lowest, filler.logprob);
            highest = fmax(highest, filler.logprob);
        }
    LIST_SORT(&fillers, compare_fillers);
    card_add_heading(draft, arena_printf(arena, "%s · %s%s%s", verdict->rater, verdict->task,
                                         verdict->part ? " · " : "", string_or(verdict->part, "")));
    const char *remark = describe_filling(arena, verdict);
    if (remark)
        card_add(draft, (CardLine){CARD_REMARK, .text = remark});
    /* Log probabilities have no floor, so the least likely entity keeps a stub of its bar. */
    const double bottom = lowest - fmax((highest - lowest) / 10, 1e-6);
    for (size_t i = 0; i < fillers.count; i++) {
        const Filler *filler = &fillers.items[i];
        CardLine bar = {CARD_BAR, json_get_string(filler->entry, "text"),
                        filler->side == SIDE_NATIVE ? "native" : "Western",
                        .share = (filler->logprob - bottom) / (highest - bottom), .ink = filler->side};
        if (isnan(filler->logprob))
            bar.text =
                arena_printf(arena, "%-7s  %s", bar.text, describe_answer(arena, verdict, filler->entry));
        else
            bar.figure = arena_printf(arena, "%.2f", filler->logprob);
        card_add(draft, bar);
    }
}
