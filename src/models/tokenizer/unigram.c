/* Unigram: of all the ways to spell a word, the one whose tokens' scores have the greatest sum (Viterbi). */
#include "letters.h"
#include "vocabulary.h"

#include <string.h>

/* How much less likely an unknown letter is than the rarest token. */
static const double UNKNOWN_PENALTY = 10;

/* The best spelling of the word up to some byte, by its last token. */
typedef struct {
    double score;
    int32_t id;
    uint32_t size; /* of that token; 0 while there is none */
} Path;

static void offer(Path *paths, size_t start, size_t end, int32_t id, double score) {
    score += paths[start].score;
    if (paths[end].size == 0 || score > paths[end].score)
        paths[end] = (Path){score, id, (uint32_t)(end - start)};
}

static bool find_paths(const Vocabulary *vocabulary, const char *word, size_t size, Path *paths,
                       Error *error) {
    for (size_t start = 0, next = 0; start < size; start = next) {
        next = letter_end(word, size, start);
        bool is_known = false;
        for (size_t end = next; end <= size && end - start <= vocabulary->longest_byte;
             end = letter_end(word, size, end)) {
            const int32_t id = vocabulary_find(vocabulary, word + start, end - start);
            if (id >= 0)
                offer(paths, start, end, id, vocabulary->scores.items[id]);
            is_known |= id >= 0 && end == next;
        }
        if (!is_known)
            offer(paths, start, next, vocabulary->unknown, vocabulary->lowest_score - UNKNOWN_PENALTY);
        if (paths[next].id < 0)
            return error_input(error, "the tokenizer has no token for \"%.*s\", and none for what is unknown",
                               (int)(next - start), word + start);
    }
    return true;
}

/* Appends a run of unknowns from its end to its start. Each fallback byte has the place of the whole run. */
static void add_unknown(const Vocabulary *vocabulary, const char *word, uint32_t start, uint32_t end,
                        Speller *speller) {
    const int32_t id = vocabulary_find(vocabulary, word + start, end - start);
    if (id >= 0 || !vocabulary_has_bytes(vocabulary, word + start, end - start)) {
        LIST_PUSH(speller->arena, &speller->subwords,
                  (Subword){id >= 0 ? id : vocabulary->unknown, start, end, false});
        return;
    }
    for (uint32_t at = end; at > start; at--)
        LIST_PUSH(speller->arena, &speller->subwords,
                  (Subword){vocabulary->bytes[(uint8_t)word[at - 1]], start, end, true});
}

bool unigram_spell(const Vocabulary *vocabulary, const char *word, size_t size, Speller *speller,
                   Error *error) {
    const size_t paths_size = (size + 1) * sizeof(Path);
    Path *paths = memset(buffer_reserve(&speller->work[0], paths_size), 0, paths_size);
    if (!find_paths(vocabulary, word, size, paths, error))
        return false;
    const size_t first = speller->subwords.count;
    for (uint32_t end = (uint32_t)size, start = end; end > 0; end = start) {
        while (start > 0 && paths[start].id == vocabulary->unknown)
            start -= paths[start].size;
        if (start < end) {
            add_unknown(vocabulary, word, start, end, speller);
            continue;
        }
        start -= paths[end].size;
        LIST_PUSH(speller->arena, &speller->subwords, (Subword){paths[end].id, start, end, false});
    }
    Subword *subwords = speller->subwords.items;
    for (size_t low = first, high = speller->subwords.count; low + 1 < high; low++, high--) {
        const Subword swapped = subwords[low];
        subwords[low] = subwords[high - 1];
        subwords[high - 1] = swapped;
    }
    return true;
}
