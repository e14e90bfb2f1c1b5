/* Finds the words in which two texts differ. */
#include "assay/text/difference.h"

#include "assay/base/map.h"
#include "assay/text/normalize.h"

#include <stdlib.h>
#include <string.h>

/* Keeps the table within a few milliseconds, and its lengths within 16 bits. */
enum { MOST_CELLS = 1 << 21 };

typedef struct {
    SegmentList words;
    size_t *numbers; /* equal for equal words */
    bool *is_shared;
} Side;

static Side read_side(Arena *arena, Map *vocabulary, const char *text, const char *lang) {
    Side side = {.words = text_words(arena, text, lang)};
    side.numbers = ARENA_NEW(arena, size_t, side.words.count + 1);
    side.is_shared = ARENA_NEW(arena, bool, side.words.count + 1);
    for (size_t i = 0; i < side.words.count; i++) {
        const Segment *word = &side.words.items[i];
        const char *folded =
            text_fold(arena, text + word->start_byte, (size_t)(word->end_byte - word->start_byte));
        side.numbers[i] = map_number(arena, vocabulary, folded, strlen(folded));
    }
    return side;
}

static void match_middle(const Side *a, const Side *b, size_t start, size_t rows, size_t cols) {
    const size_t *first = a->numbers + start, *second = b->numbers + start, stride = cols + 1;
    uint16_t *longest = memory_new((rows + 1) * stride, sizeof *longest); /* from [i][j] to the ends */
    for (size_t i = rows; i-- > 0;)
        for (size_t j = cols; j-- > 0;) {
            uint16_t *cell = &longest[i * stride + j];
            *cell = (uint16_t)(first[i] == second[j] ? cell[stride + 1] + 1 : MAX(cell[stride], cell[1]));
        }
    for (size_t i = 0, j = 0; i < rows && j < cols;) {
        if (first[i] == second[j])
            a->is_shared[start + i++] = b->is_shared[start + j++] = true;
        else if (longest[(i + 1) * stride + j] >= longest[i * stride + j + 1])
            i++;
        else
            j++;
    }
    free(longest);
}

static RangeList list_runs(Arena *arena, const Side *side, size_t *shared_count) {
    RangeList runs = {0};
    for (size_t i = 0; i < side->words.count; i++) {
        const Range word = side->words.items[i].range;
        if (side->is_shared[i])
            ++*shared_count;
        else if (runs.count && !side->is_shared[i - 1])
            runs.items[runs.count - 1].end_char = word.end_char;
        else
            LIST_PUSH(arena, &runs, word);
    }
    return runs;
}

WordDifference text_differing_words(Arena *arena, const char *first, const char *second, const char *lang) {
    Map vocabulary = {0};
    const Side a = read_side(arena, &vocabulary, first, lang);
    const Side b = read_side(arena, &vocabulary, second, lang);
    size_t start = 0, a_end = a.words.count, b_end = b.words.count, shared_count = 0;
    for (; start < a_end && start < b_end && a.numbers[start] == b.numbers[start]; start++)
        a.is_shared[start] = b.is_shared[start] = true;
    while (start < a_end && start < b_end && a.numbers[a_end - 1] == b.numbers[b_end - 1])
        a.is_shared[--a_end] = b.is_shared[--b_end] = true;
    if ((a_end - start + 1) * (b_end - start + 1) <= MOST_CELLS)
        match_middle(&a, &b, start, a_end - start, b_end - start);
    WordDifference difference = {.first = list_runs(arena, &a, &shared_count)};
    difference.second = list_runs(arena, &b, &shared_count);
    const size_t total = a.words.count + b.words.count;
    difference.shared = total ? (double)shared_count / (double)total : 1;
    return difference;
}
