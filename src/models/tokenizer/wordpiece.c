/* WordPiece: the longest token from the left, again and again; a word with any gap is unknown as a whole. */
#include "letters.h"
#include "vocabulary.h"

static bool is_too_long(const Vocabulary *vocabulary, const char *word, size_t size) {
    size_t count = 0;
    for (size_t at = 0; at < size; at = letter_end(word, size, at))
        count++;
    return count > vocabulary->word_limit_char;
}

static Subword longest_at(const Vocabulary *vocabulary, const char *word, size_t size, size_t start,
                          Buffer *key) {
    size_t end = MIN(size, start + vocabulary->longest_byte);
    buffer_set_size(key, 0);
    buffer_add_string(key, start ? vocabulary->prefix : "");
    const size_t prefix_size = key->size;
    buffer_add(key, word + start, end - start);
    for (; end > start; end--) {
        const int32_t id = vocabulary_find(vocabulary, key->data, prefix_size + end - start);
        if (id >= 0)
            return (Subword){id, (uint32_t)start, (uint32_t)end, false};
    }
    return (Subword){.id = -1};
}

bool wordpiece_spell(const Vocabulary *vocabulary, const char *word, size_t size, Speller *speller,
                     Error *error) {
    (void)error;
    const size_t count_before = speller->subwords.count;
    bool is_known = !is_too_long(vocabulary, word, size);
    for (size_t at = 0; is_known && at < size;) {
        const Subword subword = longest_at(vocabulary, word, size, at, &speller->key);
        LIST_PUSH(speller->arena, &speller->subwords, subword);
        is_known = subword.id >= 0;
        at = subword.end_byte;
    }
    if (!is_known) {
        speller->subwords.count = count_before;
        LIST_PUSH(speller->arena, &speller->subwords,
                  (Subword){vocabulary->unknown, 0, (uint32_t)size, true});
    }
    return true;
}
