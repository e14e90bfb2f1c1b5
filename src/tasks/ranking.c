/* The balanced order that candidates are shown in, and a ranking as a person puts it together. */
#include "assay/tasks/ranking.h"

#include "assay/base/random.h"

#include <string.h>

/* The rotations of one order put each candidate in each position. Those of its mirror image do too, and for
 * three candidates the two sets are all six permutations. */
Showing showing_balanced(int count, uint64_t turn, uint64_t person_seed) {
    const size_t size = (size_t)count, block_size = count == 3 ? 2 * size : size;
    const uint64_t block = turn / block_size;
    Random random = {hash_bytes(&block, sizeof block, person_seed)};
    int base[RANKING_MOST], variants[RANKING_MOST];
    for (int i = 0; i < RANKING_MOST; i++)
        base[i] = variants[i] = i;
    random_shuffle(&random, base, size, sizeof *base);
    random_shuffle(&random, variants, block_size, sizeof *variants);
    const int variant = variants[turn % block_size];
    Showing showing = {.count = count};
    for (int i = 0; i < count; i++)
        showing.candidate[i] = base[(variant + (variant < count ? i : count - i)) % count];
    return showing;
}

bool showing_read(const Verdict *verdict, int count, Showing *showing) {
    const cJSON *shown = verdict ? json_get(verdict->fields, "shown") : NULL;
    if (!cJSON_IsArray(shown) || cJSON_GetArraySize(shown) != count || count > RANKING_MOST)
        return false;
    Showing read = {0};
    bool is_taken[RANKING_MOST] = {0};
    JSON_EACH(entry, shown) {
        int32_t candidate = 0;
        if (!json_integer(entry, 0, count - 1, &candidate) || is_taken[candidate])
            return false;
        is_taken[candidate] = true;
        read.candidate[read.count++] = candidate;
    }
    *showing = read;
    return true;
}

Ranking ranking_start(int count) {
    Ranking ranking = {.count = count};
    for (int i = 0; i < count; i++)
        ranking.order[i] = i;
    return ranking;
}

/* `keys` has a number for each position; lower is better, and equal ones tie. */
static Ranking sort_by(const int64_t *keys, int count) {
    Ranking ranking = {.count = count, .chosen = count};
    for (int i = 0; i < count; i++) {
        int at = i;
        for (; at > 0 && keys[ranking.order[at - 1]] > keys[i]; at--)
            ranking.order[at] = ranking.order[at - 1];
        ranking.order[at] = i;
    }
    for (int i = 1; i < count; i++)
        ranking.is_tied[i] = keys[ranking.order[i]] == keys[ranking.order[i - 1]];
    return ranking;
}

Ranking ranking_of_verdict(const Showing *showing, const Verdict *verdict) {
    Ranking ranking = ranking_start(showing->count);
    if (!verdict || verdict->status != STATUS_ANSWERED)
        return ranking;
    Arena arena = {0};
    const IntList places = verdict_places(&arena, verdict);
    if (places.count == (size_t)showing->count) {
        int64_t keys[RANKING_MOST] = {0};
        for (int i = 0; i < showing->count; i++)
            keys[i] = places.items[showing->candidate[i]];
        ranking = sort_by(keys, showing->count);
    }
    arena_free(&arena);
    return ranking;
}

static int index_of(const Ranking *ranking, int position) {
    int index = 0;
    while (index < ranking->count - 1 && ranking->order[index] != position)
        index++;
    return index;
}

bool ranking_choose(Ranking *ranking, int position) {
    const int index = index_of(ranking, position);
    if (index < ranking->chosen)
        return false;
    int *next = &ranking->order[ranking->chosen];
    memmove(next + 1, next, (size_t)(index - ranking->chosen) * sizeof *next);
    *next = position;
    ranking->chosen++;
    return true;
}

bool ranking_toggle_tie(Ranking *ranking) {
    if (ranking->chosen == 0 || ranking->chosen == ranking->count)
        return false;
    ranking->is_tied[ranking->chosen] = !ranking->is_tied[ranking->chosen];
    return true;
}

void ranking_move(Ranking *ranking, int position, int direction) {
    /* Levels are two apart, so that there is room to stand between them. */
    int64_t keys[RANKING_MOST] = {0}, level = 0;
    for (int i = 0; i < ranking->count; i++) {
        level += ranking->is_tied[i] ? 0 : 2;
        keys[ranking->order[i]] = level;
    }
    const int index = index_of(ranking, position);
    const bool is_tied =
        ranking->is_tied[index] || (index + 1 < ranking->count && ranking->is_tied[index + 1]);
    keys[position] += is_tied ? direction : 3 * direction;
    *ranking = sort_by(keys, ranking->count);
}

bool ranking_is_complete(const Ranking *ranking) {
    return ranking->chosen > 0 && ranking->chosen >= ranking->count - 1;
}

int ranking_place(const Ranking *ranking, int position) {
    int index = index_of(ranking, position);
    if (index >= ranking->chosen && !ranking_is_complete(ranking))
        return 0;
    while (index > 0 && ranking->is_tied[index])
        index--;
    return index + 1;
}

bool ranking_equal(const Ranking *a, const Ranking *b) {
    bool is_equal = a->count == b->count;
    for (int i = 0; is_equal && i < a->count; i++)
        is_equal = ranking_place(a, i) == ranking_place(b, i);
    return is_equal;
}

const char *ranking_describe(Arena *arena, const Ranking *ranking) {
    const int placed = ranking_is_complete(ranking) ? ranking->count : ranking->chosen;
    Buffer text = {0};
    for (int i = 0; i < placed; i++) {
        buffer_printf(&text, "%d", ranking->order[i] + 1);
        if (i + 1 < ranking->count)
            buffer_printf(&text, " %c %s", ranking->is_tied[i + 1] ? '=' : '>', i + 1 == placed ? "…" : "");
    }
    return buffer_finish(&text, arena);
}

Verdict ranking_write(Arena *arena, const Ranking *ranking, const Showing *showing) {
    int ranks[RANKING_MOST] = {0};
    for (int i = 0; i < showing->count; i++)
        ranks[showing->candidate[i]] = ranking_place(ranking, i);
    cJSON *fields = json_new_object(arena);
    json_set(fields, "ranks", cJSON_CreateIntArray(ranks, showing->count));
    json_set(fields, "shown", cJSON_CreateIntArray(showing->candidate, showing->count));
    return (Verdict){.fields = fields};
}

double places_tau(const IntList *own, const IntList *wanted) {
    int64_t balance = 0;
    for (size_t i = 0; i < own->count; i++)
        for (size_t j = 0; j < i; j++)
            balance += CLAMP((own->items[i] - own->items[j]) * (wanted->items[i] - wanted->items[j]), -1, 1);
    return 2 * (double)balance / (double)(own->count * (own->count - 1));
}
