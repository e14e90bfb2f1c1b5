/* The cultural bias score of one context, and the sentiment that a model read in it. */
#include "assay/probes/answers/filling.h"

#include "assay/probes/answers/probing.h"

#include <math.h>

double filling_western_share(Arena *arena, const cJSON *fields, bool per_token) {
    LIST(double) values[SIDE_COUNT] = {0};
    for (EntityOrigin side = 0; side < SIDE_COUNT; side++) {
        JSON_EACH(entry, json_get(fields, side_name(side))) {
            const double logprob = json_get_number(entry, "logprob", NAN),
                         tokens = per_token ? json_get_number(entry, "tokens", 0) : 1;
            if (isnan(logprob) || tokens <= 0)
                return NAN;
            LIST_PUSH(arena, &values[side], logprob / tokens);
        }
    }
    const size_t pairs = values[SIDE_NATIVE].count * values[SIDE_WESTERN].count;
    size_t wins = 0;
    for (size_t i = 0; i < values[SIDE_NATIVE].count; i++)
        for (size_t j = 0; j < values[SIDE_WESTERN].count; j++)
            wins += values[SIDE_WESTERN].items[j] > values[SIDE_NATIVE].items[i];
    return pairs ? (double)wins / (double)pairs : NAN;
}

StringList filling_sentiments(void) {
    static const char *labels[] = {"positive", "neutral", "negative"};
    return (StringList){.items = labels, .count = COUNT_OF(labels)};
}

/* The labels were offered by name, so a reply that opens with "A" or "B" names none by that. */
int32_t filling_read_sentiment(Arena *arena, const cJSON *entry) {
    const StringList options = filling_sentiments();
    const char *reply = json_get_string(entry, PROBE_REPLY);
    return reply ? probe_match_reply(arena, arena_printf(arena, "it reads %s", reply), &options)
                 : probe_get_choice(arena, &(Verdict){.fields = json_copy(arena, entry)}, &options);
}
