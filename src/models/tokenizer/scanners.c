/* The regular expressions that most tokenizers cut words with, as plain loops. */
#include "pattern.h"

#include "assay/text/characters.h"

typedef enum { KIND_LETTER, KIND_NUMBER, KIND_SPACE, KIND_OTHER, KIND_END } Kind;
enum { LONG_S = 0x17F, NO_LETTER = 0x110000 };

static uint32_t code_at(Letters letters, size_t at) {
    return at < letters.count ? letters.items[at].code : NO_LETTER;
}

static Kind kind_at(Letters letters, size_t at) {
    if (at >= letters.count)
        return KIND_END;
    const uint32_t code = letters.items[at].code;
    const char category = character_category(code)[0];
    if (category == 'L' || category == 'N')
        return category == 'L' ? KIND_LETTER : KIND_NUMBER;
    return character_is_space(code) ? KIND_SPACE : KIND_OTHER;
}

static size_t run_end(Letters letters, size_t at, Kind kind) {
    while (kind_at(letters, at) == kind)
        at++;
    return at;
}

static bool is_line_break(uint32_t code) {
    return code == '\r' || code == '\n';
}

static uint32_t folded(uint32_t code) {
    if (code == LONG_S)
        return 's';
    return code >= 'A' && code <= 'Z' ? code - 'A' + 'a' : code;
}

static size_t contraction_end(Letters letters, size_t at, bool ignores_case) {
    static const char *const endings[] = {"s", "t", "re", "ve", "m", "ll", "d"};
    for (size_t i = 0; code_at(letters, at) == '\'' && i < COUNT_OF(endings); i++) {
        size_t end = at + 1;
        const char *wanted = endings[i];
        for (; *wanted; wanted++, end++)
            if ((ignores_case ? folded(code_at(letters, end)) : code_at(letters, end)) != (uint8_t)*wanted)
                break;
        if (!*wanted)
            return end;
    }
    return at;
}

/* A run of white space leaves its last letter to the word after it. */
static size_t spaces_end(Letters letters, size_t at) {
    const size_t end = run_end(letters, at, KIND_SPACE);
    return end < letters.count && end - at > 1 ? end - 1 : end;
}

size_t scan_gpt2(Letters letters, size_t at) {
    const size_t end = contraction_end(letters, at, false);
    if (end > at)
        return end;
    const size_t start = at + (code_at(letters, at) == ' ');
    const Kind kind = kind_at(letters, start);
    return kind == KIND_SPACE || kind == KIND_END ? spaces_end(letters, at) : run_end(letters, start, kind);
}

static size_t scan_with_numbers(Letters letters, size_t at, size_t most_digits) {
    size_t end = contraction_end(letters, at, true);
    if (end > at)
        return end;
    const Kind kind = kind_at(letters, at);
    if (kind == KIND_NUMBER) {
        while (end - at < most_digits && kind_at(letters, end) == KIND_NUMBER)
            end++;
        return end;
    }
    if (kind == KIND_LETTER ||
        (!is_line_break(code_at(letters, at)) && kind_at(letters, at + 1) == KIND_LETTER))
        return run_end(letters, at + 1, KIND_LETTER);
    const size_t start = at + (code_at(letters, at) == ' ');
    if (kind_at(letters, start) == KIND_OTHER) {
        for (end = run_end(letters, start, KIND_OTHER); is_line_break(code_at(letters, end));)
            end++;
        return end;
    }
    for (end = run_end(letters, at, KIND_SPACE); end > at; end--)
        if (is_line_break(code_at(letters, end - 1)))
            return end;
    return spaces_end(letters, at);
}

size_t scan_llama3(Letters letters, size_t at) {
    return scan_with_numbers(letters, at, 3);
}

size_t scan_qwen2(Letters letters, size_t at) {
    return scan_with_numbers(letters, at, 1);
}

size_t scan_words(Letters letters, size_t at) {
    const bool is_word = character_is_word(letters.items[at].code);
    while (at < letters.count && character_is_word(letters.items[at].code) == is_word &&
           !character_is_space(letters.items[at].code))
        at++;
    return at;
}

size_t scan_spaces(Letters letters, size_t at) {
    size_t end = at;
    while (code_at(letters, end) == ' ')
        end++;
    return end - at > 1 ? end : at;
}
