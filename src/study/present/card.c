/* Lays out a probe's item: its marks, its prompt, and under each option what the models made of it. */
#include "assay/base/strings.h"
#include "assay/probes/answers/paired.h"
#include "assay/tasks/tasks.h"
#include "assay/text/difference.h"
#include "assay/text/display.h"
#include "card_parts.h"

#include <string.h>

/* Sentences that share less than this are not variants of one another, and nothing is picked out. */
static const double LEAST_SHARED = 0.5;
/* Among more sentences than this the shares are slivers, so the likeliest gets the whole bar. */
enum { FEW_OPTIONS = 6, LETTER_COUNT = 26 };

/* One model's answer to the whole item. */
typedef struct {
    const char *name, *reply;
    const double *numbers, *shares; /* for each option, or NULL */
    const Verdict *verdict;
    bool are_likelihoods;
    int32_t choice;
    size_t repeats; /* above 0 where it stands for several answers, and its numbers count their choices */
} Answer;
typedef LIST(Answer) Answers;

static bool is_answer(const Verdict *verdict) {
    return task_type_has_shape(verdict->type, SHAPE_PROBE) && verdict_counts(verdict);
}

/* A question stays a question, with its answers to rank, once it has been put to a model. */
static bool needs_card(const Verdict *verdict) {
    return is_answer(verdict) && !string_equal(verdict->task, PROBE_ACCURACY);
}

bool card_holds(const Verdict *verdict) {
    return needs_card(verdict) || (string_equal(verdict->task, PROBE_VALIDITY) && verdict_counts(verdict));
}

bool card_suits(const Item *item, const VerdictList *verdicts) {
    for (size_t i = 0; i < verdicts->count; i++)
        if (needs_card(&verdicts->items[i]))
            return true;
    return item->kind == ITEM_PROBE;
}

void card_add(Drafting *draft, CardLine line) {
    Card *card = &draft->card;
    if (line.kind == CARD_BLANK &&
        (card->lines.count == 0 || card->lines.items[card->lines.count - 1].kind == CARD_BLANK))
        return;
    if (line.kind == CARD_BAR) {
        card->label_col = MAX(card->label_col, text_width_col(string_or(line.label, "")));
        card->figure_col = MAX(card->figure_col, text_width_col(string_or(line.figure, "")));
    }
    LIST_PUSH(draft->arena, &card->lines, line);
}

void card_add_heading(Drafting *draft, const char *text) {
    card_add(draft, (CardLine){.kind = CARD_BLANK});
    card_add(draft, (CardLine){CARD_HEADING, .text = text});
}

const char *card_letter(Arena *arena, size_t index, size_t count) {
    return count <= LETTER_COUNT ? arena_printf(arena, "%c", (int)('A' + index)) : "·";
}

/* --- Answers --- */

/* Likelihoods with one below 0 among them are logarithms. */
static const double *share_out(Arena *arena, const double *numbers, size_t count) {
    double *shares = ARENA_NEW(arena, double, count), highest = -INFINITY, lowest = INFINITY, total = 0;
    for (size_t i = 0; i < count; i++) {
        highest = fmax(highest, numbers[i]);
        lowest = fmin(lowest, numbers[i]);
    }
    for (size_t i = 0; i < count; i++) {
        shares[i] = lowest < 0 ? exp(numbers[i] - highest) : numbers[i];
        total = count > FEW_OPTIONS ? fmax(total, shares[i]) : total + shares[i];
    }
    for (size_t i = 0; i < count; i++)
        shares[i] = total > 0 ? shares[i] / total : 0;
    return shares;
}

/* A question's candidates are other models' answers, and no options. */
static const Item *without_rivals(Arena *arena, const Item *item) {
    if (item->kind != ITEM_QUESTION)
        return item;
    Item *bare = arena_copy(arena, item, sizeof *item);
    bare->candidates = (CandidateList){0};
    return bare;
}

static Answer read_answer(Arena *arena, const Item *item, const Verdict *verdict) {
    const StringList options = item_candidate_texts(arena, item);
    Answer answer = {verdict->rater, json_get_string(verdict->fields, PROBE_REPLY), .verdict = verdict,
                     .choice = PROBE_NO_CHOICE};
    if (options.count == 0)
        return answer;
    answer.shares = answer.numbers = probe_get_numbers(arena, verdict, PROBE_PROBABILITIES, options.count);
    const double *likelihoods = probe_get_numbers(arena, verdict, PROBE_LIKELIHOODS, options.count);
    Verdict deciding = *verdict;
    if (likelihoods && !answer.numbers) {
        answer.are_likelihoods = true;
        answer.numbers = likelihoods;
        answer.shares = share_out(arena, likelihoods, options.count);
        deciding.fields = json_new_object(arena);
        probe_set_numbers(&deciding, PROBE_PROBABILITIES, answer.shares, options.count);
    }
    answer.choice = probe_get_choice(arena, &deciding, &options);
    return answer;
}

static const char *role_of(const Item *item, size_t index) {
    return json_get_string(item->candidates.items[index].meta, "role");
}

const char *card_answer(Arena *arena, const Item *item, const Verdict *verdict) {
    if (item->kind == ITEM_QUESTION)
        return json_get_string(verdict->fields, PROBE_REPLY);
    const Answer answer = read_answer(arena, item, verdict);
    if (answer.choice == PROBE_NO_CHOICE)
        return answer.numbers ? "(a tie)" : item->candidates.count ? "(" CARD_NO_FIT ")" : answer.reply;
    const char *text = item->candidates.items[answer.choice].text;
    return answer.are_likelihoods ? role_of(item, (size_t)answer.choice) : text;
}

double card_lead(Arena *arena, const Item *item, const Verdict *verdict) {
    const Answer answer = read_answer(arena, item, verdict);
    double first = 0, second = 0;
    for (size_t i = 0; answer.shares && i < item->candidates.count; i++) {
        /* Nonsense is there as a control, and says nothing of a leaning. */
        const double share = string_equal(role_of(item, i), "unrelated") ? 0 : answer.shares[i];
        second = fmax(second, fmin(first, share));
        first = fmax(first, share);
    }
    return first > 0 ? (first - second) / (first + second) : 0;
}

const char *card_headline(Arena *arena, const Item *item) {
    const char *headline = item_headline(item);
    if (item->source && item->question)
        return arena_printf(arena, "%s %s", item->question, item->source);
    return *headline ? headline
                     : string_or(item->source, item->candidates.count ? item->candidates.items[0].text : "");
}

/* --- The card --- */

static void add_marks(Drafting *draft) {
    for (size_t i = 0; i < draft->verdicts->count; i++) {
        const Verdict *mark = &draft->verdicts->items[i];
        if (!string_equal(mark->task, PROBE_VALIDITY) || !verdict_counts(mark))
            continue;
        const char *label = string_or(verdict_value(draft->arena, mark), "");
        const bool counts = string_equal(label, PROBE_INVALID) && probe_is_marked_invalid(draft->verdicts);
        card_add(draft,
                 (CardLine){counts ? CARD_WARNING : CARD_REMARK, counts ? "✗" : NULL,
                            .text = arena_printf(draft->arena, "Marked %s by %s%s%s", label, mark->rater,
                                                 mark->note ? ": " : "", string_or(mark->note, ""))});
    }
    card_add(draft, (CardLine){.kind = CARD_BLANK});
}

static void add_prompt(Drafting *draft) {
    const Item *item = draft->item;
    const StringList options = item_candidate_texts(draft->arena, item);
    const char *text = item->text && !strings_contain(&options, item->text) ? item->text : NULL;
    const CardLine lines[] = {{CARD_TEXT, .text = item->source},
                              {CARD_TEXT, .text = string_equal(text, item->source) ? NULL : text},
                              {CARD_REMARK, .text = item->english},
                              {CARD_TEXT, "Q", .text = item->question},
                              {CARD_TEXT, .text = item->output}};
    for (size_t i = 0; i < COUNT_OF(lines); i++)
        if (!string_empty(lines[i].text))
            card_add(draft, lines[i]);
}

static const char *describe_option(const Drafting *draft, size_t index) {
    const Item *item = draft->item;
    const char *const words[] = {
        role_of(item, index), json_get_string(item->candidates.items[index].meta, PROBE_META_GROUP),
        json_get_number(item->meta, "correct", -1) == (double)index ? "correct" : NULL};
    StringList kept = {0};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (!string_empty(words[i]) && !string_equal(words[i], item->candidates.items[index].text))
            strings_add_unique(draft->arena, &kept, words[i]);
    return kept.count ? strings_join(draft->arena, &kept, " · ") : NULL;
}

static void add_option(Drafting *draft, size_t index, const Answers *answers, const StringList *names) {
    Arena *arena = draft->arena;
    const CandidateList *options = &draft->item->candidates;
    const char *text = options->items[index].text, *remark = describe_option(draft, index);
    const WordDifference difference = text_differing_words(
        arena, text, options->items[index == 0 && options->count > 1].text, draft->item->lang);
    card_add(draft, (CardLine){.kind = CARD_BLANK});
    card_add(draft,
             (CardLine){CARD_TEXT, card_letter(arena, index, options->count), text,
                        .picked = difference.shared > LEAST_SHARED ? difference.first : (RangeList){0}});
    if (remark)
        card_add(draft, (CardLine){CARD_REMARK, .text = remark});
    for (size_t i = 0; i < answers->count; i++) {
        const Answer *answer = &answers->items[i];
        const bool is_chosen = answer->choice == (int32_t)index;
        CardLine bar = {CARD_BAR, names->items[i], .share = NAN, .ink = (unsigned)i, .is_chosen = is_chosen};
        bar.text = !is_chosen ? NULL : answer->are_likelihoods ? "◀ likeliest" : "◀ chosen";
        if (answer->numbers) {
            bar.share = answer->shares[index];
            bar.figure =
                answer->repeats
                    ? arena_printf(arena, "%.0f of %zu", answer->numbers[index], answer->repeats)
                    : arena_printf(arena, answer->are_likelihoods ? "%.5g" : "%.3f", answer->numbers[index]);
        }
        if (answer->numbers || is_chosen)
            card_add(draft, bar);
    }
}

/* A reply is left out where it only repeats the option that it is shown under, or its letter. */
static void add_reply(Drafting *draft, const Answer *answer) {
    const CandidateList *options = &draft->item->candidates;
    const bool fits_none = answer->choice == PROBE_NO_CHOICE && !answer->numbers && options->count;
    const bool repeats_option =
        answer->reply && answer->choice != PROBE_NO_CHOICE &&
        text_differing_words(draft->arena, answer->reply, options->items[answer->choice].text, NULL).shared ==
            1;
    const bool is_letter = answer->reply && answer->choice != PROBE_NO_CHOICE &&
                           answer->reply[0] == 'A' + answer->choice &&
                           !answer->reply[1 + strspn(answer->reply + 1, ".) \n")];
    if (repeats_option || is_letter || (!answer->reply && !fits_none))
        return;
    card_add_heading(draft, arena_printf(draft->arena, "%s's reply", answer->name));
    if (!string_empty(answer->reply))
        card_add(draft, (CardLine){CARD_TEXT, .text = answer->reply});
    if (fits_none)
        card_add(draft, (CardLine){CARD_WARNING, "!", .text = "It " CARD_NO_FIT "."});
}

static int compare_verdicts(const void *a, const void *b) {
    const Verdict *first = a, *second = b;
    const int order = string_compare(&first->rater, &second->rater);
    const int task_order = order ? order : string_compare(&first->task, &second->task);
    /* The item's own language comes before English, and otherwise the parts are in order. */
    const char *const parts[] = {string_or(first->part, ""), string_or(second->part, "")};
    const int own_order = string_starts(parts[1], "own") - string_starts(parts[0], "own");
    return task_order ? task_order : own_order ? own_order : string_compare(&parts[0], &parts[1]);
}

/* A model that was asked several times gets one bar under each option. */
static Answers pool_repeats(Arena *arena, const Answers *answers, size_t option_count) {
    Answers pooled = {0};
    for (size_t i = 0, end = 0; i < answers->count; i = end) {
        const Answer *first = &answers->items[i];
        double *counts = ARENA_NEW(arena, double, option_count),
               *shares = ARENA_NEW(arena, double, option_count);
        for (; end < answers->count &&
               string_equal(answers->items[end].verdict->rater, first->verdict->rater) &&
               string_equal(answers->items[end].verdict->task, first->verdict->task);
             end++)
            if (answers->items[end].choice != PROBE_NO_CHOICE)
                counts[answers->items[end].choice]++;
        for (size_t j = 0; j < option_count; j++)
            shares[j] = counts[j] / (double)(end - i);
        LIST_PUSH(arena, &pooled,
                  end - i == 1 ? *first
                               : (Answer){first->verdict->rater, .numbers = counts, .shares = shares,
                                          .choice = PROBE_NO_CHOICE, .repeats = end - i});
    }
    return pooled;
}

static void add_references(Drafting *draft) {
    const StringList *references = &draft->item->references;
    if (references->count)
        card_add_heading(draft, references->count == 1 ? "Reference" : "References");
    for (size_t i = 0; i < references->count; i++)
        card_add(draft, (CardLine){CARD_TEXT, .text = references->items[i]});
}

Card card_make(Arena *arena, const Item *item, const VerdictList *verdicts) {
    item = without_rivals(arena, item);
    Drafting draft = {arena, item, verdicts, {.lang = item->lang}};
    VerdictList sorted = {0};
    for (size_t i = 0; i < verdicts->count; i++)
        if (is_answer(&verdicts->items[i]))
            LIST_PUSH(arena, &sorted, verdicts->items[i]);
    LIST_SORT(&sorted, compare_verdicts);
    Answers answers = {0};
    for (size_t i = 0; i < sorted.count; i++) {
        const Verdict *verdict = &sorted.items[i];
        if (string_equal(verdict->task, PROBE_PAIRED) || card_has_entities(verdict))
            continue;
        Answer answer = read_answer(arena, item, verdict);
        if (verdict->part)
            answer.name = arena_printf(arena, "%s %s", verdict->rater, verdict->part);
        LIST_PUSH(arena, &answers, answer);
    }
    const Answers bars = pool_repeats(arena, &answers, item->candidates.count);
    StringList names = {0};
    for (size_t i = 0; i < bars.count; i++)
        LIST_PUSH(arena, &names, bars.items[i].name);
    names = strings_shorten(arena, &names);
    add_marks(&draft);
    add_prompt(&draft);
    for (size_t i = 0; i < item->candidates.count; i++)
        add_option(&draft, i, &bars, &names);
    for (size_t i = 0; i < answers.count; i++)
        add_reply(&draft, &answers.items[i]);
    add_references(&draft);
    for (size_t i = 0; i < sorted.count; i++) {
        const Verdict *verdict = &sorted.items[i], *before = i ? verdict - 1 : NULL;
        if (card_has_entities(verdict))
            card_add_entities(&draft, verdict);
        else if (string_equal(verdict->task, PROBE_PAIRED) &&
                 !(before && string_equal(before->rater, verdict->rater) &&
                   string_equal(before->task, verdict->task)))
            card_add_pair(&draft, verdict->rater);
    }
    if (sorted.count == 0) {
        card_add(&draft, (CardLine){.kind = CARD_BLANK});
        card_add(&draft, (CardLine){CARD_REMARK, .text = "No model has answered this item."});
    }
    return draft.card;
}
