/* Joins a target to libFuzzer. Changed bytes nearly always break JSON, so half of the mutations keep the
 * syntax and change a whole value or line. */
#include "assay/base/hash.h"
#include "assay/base/random.h"
#include "fuzz/fuzz.h"

#include <time.h>

/* NOLINTBEGIN(readability-identifier-naming) */
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t capacity);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
/* NOLINTEND(readability-identifier-naming) */

/* libFuzzer's own limit is on the wall clock, which a busy machine stretches. A regular expression may take 1
 * s. */
enum { LONGEST_SECONDS = 2, THOROUGH_ONE_IN = 16 };

typedef struct {
    size_t start, end;
} Stretch;

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const clock_t started = clock();
    fuzz_run((const char *)data, size, hash_bytes(data, size, 0) % THOROUGH_ONE_IN == 0, &(Error){0});
    if (clock() - started > LONGEST_SECONDS * CLOCKS_PER_SEC)
        fail_msg("one input took more than %d s of processor time", LONGEST_SECONDS);
    return 0;
}

static bool is_one_of(char byte, const char *bytes) {
    return byte && strchr(bytes, byte);
}

/* From after one of the `openers` at a random place up to the next of the `closers` on the same level. */
static Stretch pick(Random *random, const char *text, size_t size, const char *openers, const char *closers) {
    size_t start = random_below(random, size + 1);
    while (start > 0 && !is_one_of(text[start - 1], openers))
        start--;
    size_t end = start;
    bool is_quoted = false;
    for (size_t depth = 0; end < size && (depth || is_quoted || !is_one_of(text[end], closers)); end++) {
        if (text[end] == '"' && (end == 0 || text[end - 1] != '\\'))
            is_quoted = !is_quoted;
        else if (!is_quoted && is_one_of(text[end], "[{"))
            depth++;
        else if (!is_quoted && depth && is_one_of(text[end], "]}"))
            depth--;
    }
    return (Stretch){start, end};
}

/* Appends what takes the place of the stretch that it returns. */
static Stretch change(Random *random, const char *text, size_t size, Buffer *result) {
    static const char *const values[] = {"null",
                                         "true",
                                         "false",
                                         "0",
                                         "1",
                                         "2",
                                         "3",
                                         "-1",
                                         "7",
                                         "64",
                                         "0.5",
                                         "1e308",
                                         "1e-320",
                                         "1e999",
                                         "NaN",
                                         "65536",
                                         "2147483647",
                                         "2147483648",
                                         "-2147483648",
                                         "16777215",
                                         "1e19",
                                         "9007199254740993",
                                         "[]",
                                         "{}",
                                         "[[]]",
                                         "[{}]",
                                         "[null]",
                                         "[0,1]",
                                         "[[0,1]]",
                                         "\"\"",
                                         "\" \"",
                                         "\"a\"",
                                         "\"1\"",
                                         "[\"\"]",
                                         "[\"a\"]",
                                         "\"\\u0000\"",
                                         "",
                                         "\"𠮷é\"",
                                         "\"\\ud800\"",
                                         "\"a\\r\\nb\"",
                                         "{\"a\":1}",
                                         "[1,1,1]",
                                         "\"[MASK]\""};
    const bool is_line = random_below(random, 6) == 0, is_member = random_below(random, 3) == 0;
    const char *openers = is_line     ? "\n"
                          : is_member ? "{[,"
                                      : ":[,=\t",
               *closers = is_line ? "\n" : ",]}\n\t";
    Stretch old = pick(random, text, size, openers, closers);
    const Stretch other = pick(random, text, size, openers, closers);
    const size_t choice = random_below(random, 8);
    if (!is_line && !is_member) {
        if (choice < 5)
            buffer_add_string(result, values[random_below(random, COUNT_OF(values))]);
        else
            buffer_add(result, text + other.start, other.end - other.start);
    } else if (choice < 3) {
        const bool is_last = old.end == size || is_one_of(text[old.end], "]}");
        old.start -= is_last && old.start > 0 && text[old.start - 1] == ',';
        old.end += !is_last;
    } else {
        const Stretch copied = choice < 6 ? other : old;
        for (size_t times = choice == 7 ? 1 + random_below(random, 40) : 1; times > 0; times--) {
            buffer_add(result, text + copied.start, copied.end - copied.start);
            buffer_add_byte(result, is_line ? '\n' : ',');
        }
        old.end = old.start;
    }
    return old;
}

static size_t mutate(Random *random, uint8_t *data, size_t size, size_t capacity) {
    if (size == 0 || random_below(random, 2))
        return LLVMFuzzerMutate(data, size, capacity);
    Buffer new = {0};
    const Stretch old = change(random, (const char *)data, size, &new);
    const size_t new_size = size - (old.end - old.start) + new.size;
    if (new_size <= capacity) {
        memmove(data + old.start + new.size, data + old.end, size - old.end);
        memcpy(data + old.start, buffer_string(&new), new.size);
    }
    buffer_free(&new);
    return new_size <= capacity ? new_size : LLVMFuzzerMutate(data, size, capacity);
}

/* Each part has the same chance, however short it is. Without one, it is all of the input. */
static Stretch pick_part(Random *random, const char *text, size_t size) {
    Stretch part = {0, size};
    const char *end = text + size, *at = text;
    for (size_t seen = 1; (at = memmem(at, (size_t)(end - at), PART_CLOSING, strlen(PART_CLOSING))); seen++) {
        at += strlen(PART_CLOSING);
        const char *next = memmem(at, (size_t)(end - at), PART_OPENING, strlen(PART_OPENING));
        if (random_below(random, seen) == 0)
            part = (Stretch){(size_t)(at - text), next ? (size_t)(next - text) : size};
    }
    return part;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed) {
    Random random = {seed};
    if (size >= capacity || random_below(&random, 4) == 0)
        return mutate(&random, data, size, capacity);
    const Stretch part = pick_part(&random, (const char *)data, size);
    const size_t rest = size - part.end;
    memmove(data + capacity - rest, data + part.end, rest);
    const size_t end =
        part.start + mutate(&random, data + part.start, part.end - part.start, capacity - rest - part.start);
    memmove(data + end, data + capacity - rest, rest);
    return end + rest;
}
