/* The judge on a question's candidates: a score for each on its own, or one ranking of them all. */
#include "assay/base/random.h"
#include "assay/base/strings.h"
#include "judge.h"

#include <ctype.h>

enum { TOP_SCORE = 100, LETTERS = 26 };

/* --- Scores --- */

static bool read_score(const cJSON *json, double *score) {
    const cJSON *value = json_get(json, "score");
    *score = cJSON_IsNumber(value) ? value->valuedouble : -1;
    return (!cJSON_IsString(value) || string_to_number(value->valuestring, score)) && *score >= 0 &&
           *score <= TOP_SCORE;
}

static bool accepts_score(const void *context, const char *text, const cJSON *json) {
    (void)context;
    (void)text;
    return read_score(json, &(double){0});
}

bool judge_score(const Judge *judge, Arena *arena, const Item *item, Scoring *scoring, Error *error) {
    static const Wanted wanted = {"score", "{\"type\":\"integer\",\"minimum\":0,\"maximum\":100}", "0 to 100",
                                  accepts_score, NULL};
    const size_t count = item->candidates.count;
    if (!count)
        return scoring_decline(scoring, "no candidates");
    LlmRequest *requests = ARENA_NEW(arena, LlmRequest, count);
    LlmReply *replies = ARENA_NEW(arena, LlmReply, count);
    for (size_t i = 0; i < count; i++)
        requests[i] = judge_request(judge, arena, MODE_SCORE, item,
                                    (Option){"answer", item->candidates.items[i].text}, &wanted);
    if (!llm_ask_all(judge->llm, arena, requests, count, NULL, replies, error))
        return false;
    double *scores = ARENA_NEW(arena, double, count);
    StringList reasons = {0};
    for (size_t i = 0; i < count; i++) {
        if (replies[i].outcome != LLM_ANSWERED)
            return scoring_decline(scoring, llm_outcome_reason(replies[i].outcome));
        (void)read_score(replies[i].json, &scores[i]);
        scores[i] /= TOP_SCORE;
        const char *reason = json_get_string(replies[i].json, "reason");
        if (!string_empty(reason))
            LIST_PUSH(arena, &reasons, arena_printf(arena, "Answer %zu: %s", i + 1, reason));
    }
    json_set(judge_answer(arena, scoring, strings_join(arena, &reasons, "\n")), "scores",
             cJSON_CreateDoubleArray(scores, (int)count));
    return true;
}

/* --- Rankings --- */

/* The answers go by letters, so that a reason's numbers cannot be taken for the item's own. */
typedef struct {
    int count;
    int candidate[LETTERS]; /* behind each letter */
} Lineup;

/* It depends on the texts and not on the id, so a copy of the item finds its reply in the cache. */
static Lineup draw_lineup(const Item *item, uint64_t seed) {
    Lineup lineup = {.count = (int)item->candidates.count};
    Random random = {hash_string(string_or(item->question, ""), seed)};
    for (int i = 0; i < lineup.count; i++) {
        lineup.candidate[i] = i;
        random.state = hash_string(item->candidates.items[i].text, random.state);
    }
    random_shuffle(&random, lineup.candidate, (size_t)lineup.count, sizeof lineup.candidate[0]);
    return lineup;
}

/* Sets each candidate's place. False unless the ranking has each letter once. */
static bool read_ranks(const Lineup *lineup, const cJSON *json, int ranks[LETTERS]) {
    int place = 0;
    JSON_EACH(entry, json_get(json, "ranking")) {
        const char *letter = string_or(cJSON_GetStringValue(entry), "");
        const int position = *letter && !letter[1] ? toupper((unsigned char)*letter) - 'A' : -1;
        if (position < 0 || position >= lineup->count || ranks[lineup->candidate[position]])
            return false;
        ranks[lineup->candidate[position]] = ++place;
    }
    return place == lineup->count;
}

static bool accepts_ranking(const void *lineup, const char *text, const cJSON *json) {
    (void)text;
    return read_ranks(lineup, json, (int[LETTERS]){0});
}

static LlmRequest write_ranking_request(const Judge *judge, Arena *arena, const Item *item,
                                        const Lineup *lineup) {
    StringList answers = {0}, letters = {0};
    for (int i = 0; i < lineup->count; i++) {
        LIST_PUSH(arena, &letters, arena_printf(arena, "\"%c\"", 'A' + i));
        LIST_PUSH(arena, &answers,
                  arena_printf(arena, "<answer letter=\"%c\">\n%s\n</answer>", 'A' + i,
                               item->candidates.items[lineup->candidate[i]].text));
    }
    const char *schema = arena_printf(
        arena,
        "{\"type\":\"array\",\"items\":{\"type\":\"string\",\"enum\":[%s]},\"minItems\":%d,\"maxItems\":%d}",
        strings_join(arena, &letters, ","), lineup->count, lineup->count);
    const Wanted wanted = {"ranking", schema, "[\"the best answer's letter\", ...]", accepts_ranking, lineup};
    return judge_request(judge, arena, MODE_RANK, item,
                         (Option){"answers", strings_join(arena, &answers, "\n")}, &wanted);
}

static const char *add_legend(Arena *arena, const Lineup *lineup, const char *reason) {
    StringList legend = {0};
    for (int i = 0; i < lineup->count; i++)
        LIST_PUSH(arena, &legend, arena_printf(arena, "%c is answer %d", 'A' + i, lineup->candidate[i] + 1));
    return string_empty(reason) ? NULL
                                : arena_printf(arena, "%s (%s.)", reason, strings_join(arena, &legend, "; "));
}

bool judge_rank(const Judge *judge, Arena *arena, const Item *item, Scoring *scoring, Error *error) {
    if (item->candidates.count < 2 || item->candidates.count > LETTERS)
        return scoring_decline(scoring, "a ranking takes 2 to 26 candidates");
    const Lineup lineup = draw_lineup(item, judge->seed);
    const LlmRequest request = write_ranking_request(judge, arena, item, &lineup);
    LlmReply reply;
    if (!llm_ask(judge->llm, arena, &request, NULL, &reply, error))
        return false;
    if (reply.outcome != LLM_ANSWERED)
        return scoring_decline(scoring, llm_outcome_reason(reply.outcome));
    int ranks[LETTERS] = {0};
    (void)read_ranks(&lineup, reply.json, ranks);
    cJSON *fields =
        judge_answer(arena, scoring, add_legend(arena, &lineup, json_get_string(reply.json, "reason")));
    json_set(fields, "ranks", cJSON_CreateIntArray(ranks, lineup.count));
    json_set(fields, "shown", cJSON_CreateIntArray(lineup.candidate, lineup.count));
    return true;
}
