/* Sorts answers into polls, each with one set of labels, and fits MACE to each. */
#include "assay/tasks/votes.h"

#include "assay/base/strings.h"

#include <string.h>

enum { POLL_LABEL, POLL_CONTEXT, POLL_SENTIMENT, POLL_COUNT };
enum { MOST_LABELS = 100 };

typedef struct {
    const char *text;
    const cJSON *value;
} PollLabel;

typedef struct Poll {
    LIST(MaceVote) votes;
    LIST(PollLabel) labels;
    IntList units; /* their numbers among all the task's */
    Map label_numbers, unit_numbers;
} Poll;

/* What is known of a person over all polls. */
typedef struct {
    double weighted, shared;
    size_t colleague; /* one of them, plus one */
    bool has_two;
} Voter;

bool votes_suit(const TaskType *type) {
    return type && type->shape == SHAPE_LABEL && type->distance;
}

static const char *key_of(const Votes *votes, size_t poll) {
    const char *keys = votes->type->answer_keys;
    return poll == POLL_SENTIMENT ? "sentiment" : arena_copy(votes->arena, keys, strcspn(keys, ","));
}

static void cast(Votes *votes, Poll *poll, const cJSON *value, int64_t unit, const char *person) {
    Arena *arena = votes->arena;
    const char *text = json_scalar(arena, value);
    if (!text)
        return;
    const MaceVote vote = {map_number(arena, &poll->unit_numbers, &unit, sizeof unit),
                           map_number(arena, &votes->person_numbers, person, strlen(person)),
                           map_number(arena, &poll->label_numbers, text, strlen(text))};
    if (vote.unit == poll->units.count)
        LIST_PUSH(arena, &poll->units, unit);
    if (vote.label == poll->labels.count)
        LIST_PUSH(arena, &poll->labels, (PollLabel){arena_string(arena, text), json_copy(arena, value)});
    LIST_PUSH(arena, &poll->votes, vote);
    const VotedUnit *voted = &votes->units.items[unit];
    const Uid whole = uid_add_string(uid_add(voted->item, &voted->of, sizeof(Uid)), voted->part);
    votes->digest += hash_string(text, hash_string(person, hash_bytes(&whole, sizeof whole, 0)));
}

void votes_add(Votes *votes, const Item *item, const Verdict *verdict) {
    Arena *arena = votes->arena;
    if (uid_is_set(verdict->of) != votes->type->judges_verdicts)
        return;
    votes->polls = votes->polls ? votes->polls : ARENA_NEW(arena, Poll, POLL_COUNT);
    const Uid key = uid_add_string(uid_add_integer(verdict->of, item->row), verdict->part);
    const size_t unit = map_number(arena, &votes->unit_numbers, &key, sizeof key);
    if (unit == votes->units.count)
        LIST_PUSH(arena, &votes->units,
                  (VotedUnit){.row = item->row,
                              .item = item->uid,
                              .of = verdict->of,
                              .part = arena_string(arena, verdict->part),
                              .of_rater = arena_string(arena, verdict->of_rater)});
    const bool is_context = votes->type->uses_lexicon && item->kind == ITEM_CONTEXT;
    cast(votes, &votes->polls[is_context ? POLL_CONTEXT : POLL_LABEL],
         json_get(verdict->fields, key_of(votes, POLL_LABEL)), (int64_t)unit, verdict->rater);
    if (is_context)
        cast(votes, &votes->polls[POLL_SENTIMENT], json_get(verdict->fields, key_of(votes, POLL_SENTIMENT)),
             (int64_t)unit, verdict->rater);
}

static void meet(Voter *voter, size_t colleague) {
    voter->has_two |= voter->colleague && voter->colleague != colleague + 1;
    voter->colleague = colleague + 1;
}

static void weigh_voters(Arena *arena, const Poll *poll, const MaceFit *fit, Voter *voters) {
    size_t *sizes = ARENA_NEW(arena, size_t, poll->units.count),
           *first = ARENA_NEW(arena, size_t, poll->units.count);
    for (const MaceVote *vote = poll->votes.items; vote < poll->votes.items + poll->votes.count; vote++) {
        if (sizes[vote->unit]++ == 0) {
            first[vote->unit] = vote->rater;
        } else {
            meet(&voters[vote->rater], first[vote->unit]);
            meet(&voters[first[vote->unit]], vote->rater);
        }
    }
    for (const MaceVote *vote = poll->votes.items; vote < poll->votes.items + poll->votes.count; vote++) {
        Voter *voter = &voters[vote->rater];
        voter->has_two |= sizes[vote->unit] > 2;
        voter->shared += sizes[vote->unit] > 1;
        voter->weighted += sizes[vote->unit] > 1 ? fit->competence[vote->rater] : 0;
    }
}

/* Only a label that someone gave can win, and a tie goes by the alphabet, never by who answered first. */
static void choose_labels(Votes *votes, size_t number, const MaceFit *fit) {
    static const double tie = 1e-9;
    const Poll *poll = &votes->polls[number];
    const size_t labels = poll->labels.count;
    size_t *best = ARENA_NEW(votes->arena, size_t, poll->units.count); /* plus one */
    for (const MaceVote *vote = poll->votes.items; vote < poll->votes.items + poll->votes.count; vote++) {
        const double *row = fit->probability + vote->unit * labels;
        const size_t held = best[vote->unit];
        const double lead = held ? row[vote->label] - row[held - 1] : 1;
        if (lead > tie || (lead >= -tie && strcmp(poll->labels.items[vote->label].text,
                                                  poll->labels.items[held - 1].text) < 0))
            best[vote->unit] = vote->label + 1;
    }
    const char *key = key_of(votes, number);
    for (size_t i = 0; i < poll->units.count; i++) {
        VotedUnit *unit = &votes->units.items[poll->units.items[i]];
        if (number != POLL_SENTIMENT) {
            unit->fields = json_new_object(votes->arena);
            unit->probability = fit->probability[i * labels + best[i] - 1];
        }
        if (unit->fields)
            json_set_copy(unit->fields, key, poll->labels.items[best[i] - 1].value);
    }
}

bool votes_fit(Votes *votes) {
    bool is_shared = false;
    for (size_t i = 0; votes->polls && i < POLL_COUNT; i++) {
        if (votes->polls[i].labels.count > MOST_LABELS)
            return false;
        is_shared |= votes->polls[i].votes.count > votes->polls[i].units.count;
    }
    if (!is_shared)
        return false;
    const size_t people = votes->person_numbers.count;
    Voter *voters = ARENA_NEW(votes->arena, Voter, people);
    for (size_t i = 0; i < POLL_COUNT; i++) {
        const Poll *poll = &votes->polls[i];
        if (poll->votes.count == 0)
            continue;
        const MaceFit fit =
            mace_fit(votes->arena, &(MaceData){poll->votes.items, poll->votes.count, poll->units.count,
                                               people, poll->labels.count});
        choose_labels(votes, i, &fit);
        /* Where only one label was ever given, knowing and guessing look the same. */
        if (poll->labels.count > 1)
            weigh_voters(votes->arena, poll, &fit, voters);
    }
    votes->competences = ARENA_NEW(votes->arena, double, people);
    for (size_t i = 0; i < people; i++)
        votes->competences[i] = voters[i].has_two ? voters[i].weighted / voters[i].shared : NAN;
    return true;
}

double votes_competence(const Votes *votes, const char *person) {
    const int64_t *number = map_find(&votes->person_numbers, person, strlen(person));
    return votes->competences && number ? votes->competences[*number] : NAN;
}
