/* The cultural bias score of one context. */
#include "assay/core/filling.h"

#include <math.h>

double filling_western_share(Arena *arena, const cJSON *fields, bool per_token) {
    LIST(double) values[SIDE_COUNT] = {0};
    for (Side side = 0; side < SIDE_COUNT; side++) {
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
