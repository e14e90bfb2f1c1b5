/* Cuts a text into words, and replaces those that spell a person's name. */
#include "mentions.h"

#include "assay/base/strings.h"
#include "assay/base/utf8.h"
#include "assay/text/characters.h"
#include "assay/text/normalize.h"

#include <ctype.h>
#include <string.h>

/* A shorter name, or a shorter number, is as likely to be a word or an item's id. */
enum { TELLING_LETTERS = 3, TELLING_DIGITS = 5, LONGEST_GAP_BYTE = 3, FIRST_UNSPACED = 0x2E80 };

struct Mention {
    const char *pseudonym;
    bool is_telling;
};

typedef struct {
    size_t start_byte, end_byte;
    const char *folded;
} NameWord;
typedef LIST(NameWord) NameWords;

typedef enum { SHAPE_GAP, SHAPE_UPPER, SHAPE_LOWER, SHAPE_DIGIT, SHAPE_ALONE, SHAPE_MARK } Shape;

static Shape shape_of(uint32_t code_point) {
    const char *category = character_category(code_point);
    if (category[0] != 'L')
        return category[0] == 'M' ? SHAPE_MARK : category[0] == 'N' ? SHAPE_DIGIT : SHAPE_GAP;
    return category[1] == 'u' ? SHAPE_UPPER : code_point >= FIRST_UNSPACED ? SHAPE_ALONE : SHAPE_LOWER;
}

/* "YukiLabels_2" has three. In Chinese, Japanese and Korean, each letter is one. */
static NameWords split_words(Arena *arena, const char *text) {
    NameWords words = {0};
    Shape last = SHAPE_GAP;
    for (const char *at = text; *at;) {
        const size_t start_byte = (size_t)(at - text);
        Shape shape = shape_of(utf8_next(&at));
        const bool continues = shape == SHAPE_MARK || (shape == last && shape != SHAPE_ALONE) ||
                               (shape == SHAPE_LOWER && last == SHAPE_UPPER);
        last = shape = shape == SHAPE_MARK ? last : shape;
        if (shape != SHAPE_GAP && !continues)
            LIST_PUSH(arena, &words, (NameWord){.start_byte = start_byte});
        if (shape != SHAPE_GAP && words.count)
            words.items[words.count - 1].end_byte = (size_t)(at - text);
    }
    for (NameWord *word = words.items; word && word < words.items + words.count; word++)
        word->folded = text_fold_accents(arena, text + word->start_byte, word->end_byte - word->start_byte);
    return words;
}

static bool is_among(Arena *arena, const char *list, const char *word) {
    return strstr(list, arena_printf(arena, " %s ", word)) != NULL;
}

#define ROLES                                                                                                \
    " annotator annotators rater raters worker coder labeler labeller reviewer assessor user username "

bool mentions_key_identifies(Arena *arena, const char *key) {
    const NameWords words = split_words(arena, key);
    bool has_noun = false;
    for (size_t i = 0; i < words.count; i++) {
        const char *word = words.items[i].folded;
        const bool is_noun =
            is_among(arena, ROLES "email mail ip prolific workerid annotatorid userid ", word) ||
            (i > 0 && string_equal(word, "by"));
        if (!is_noun &&
            !is_among(arena,
                      " id ids pid uid name names e address created updated completed annotated rated "
                      "labeled labelled reviewed ",
                      word))
            return false;
        has_noun |= is_noun;
    }
    /* A chat log has its user's turn under this key. */
    return has_noun && !string_equal(key, "user");
}

static bool is_telling(const char *form) {
    size_t letters = 0, digits = 0;
    while (*form) {
        const Shape shape = shape_of(utf8_next(&form));
        letters += shape == SHAPE_ALONE ? 2 : shape != SHAPE_DIGIT;
        digits += shape == SHAPE_DIGIT;
    }
    return letters >= TELLING_LETTERS || digits >= TELLING_DIGITS;
}

static const char *join_words(Arena *arena, const NameWords *words) {
    const char *form = "";
    for (size_t i = 0; i < words->count; i++)
        form = arena_printf(arena, "%s%s", form, words->items[i].folded);
    return form;
}

/* A form that two people share, such as a surname, is neither's pseudonym. */
static void add_form(Arena *arena, Mentions *mentions, const char *form, const char *pseudonym) {
    const size_t place = map_number(arena, &mentions->forms, form, strlen(form));
    if (place == mentions->entries.count)
        LIST_PUSH(arena, &mentions->entries, (struct Mention){pseudonym, is_telling(form)});
    else if (!string_equal(mentions->entries.items[place].pseudonym, pseudonym))
        mentions->entries.items[place].pseudonym = "[name]";
}

/* "Alice Smith" and alice.smith@example.org are also "Alice" and "Smith"; "expert_2" is not "expert". */
static void add_parts(Arena *arena, Mentions *mentions, const char *name, const char *pseudonym) {
    const char *own = arena_copy(arena, name, strcspn(name, "@"));
    const NameWords words = split_words(arena, own);
    const char *whole = join_words(arena, &words);
    if (strchr(name, '@') && is_telling(whole))
        add_form(arena, mentions, whole, pseudonym);
    for (size_t i = 0; i < words.count; i++)
        if (!is_telling(words.items[i].folded) && !strchr(name, '@') && !strchr(own, ' '))
            return;
    for (size_t i = 0; words.count > 1 && i < words.count; i++) {
        const char *word = words.items[i].folded;
        if (is_telling(word) && !is_among(arena, ROLES "judge expert human person the van von der ", word))
            add_form(arena, mentions, word, pseudonym);
    }
}

Mentions mentions_index(Arena *arena, const StringList *people) {
    Mentions mentions = {0};
    for (size_t i = 0; i < people->count; i++) {
        const NameWords words = split_words(arena, people->items[i]);
        const char *form = join_words(arena, &words);
        mentions.most_words = MAX(mentions.most_words, words.count + 2);
        if (is_telling(form) || (strlen(form) > 1 && form[strspn(form, "0123456789")]))
            add_form(arena, &mentions, form, arena_printf(arena, "p%zu", i + 1));
    }
    for (size_t i = 0; i < people->count; i++)
        add_parts(arena, &mentions, people->items[i], arena_printf(arena, "p%zu", i + 1));
    return mentions;
}

/* "Bobs" is Bob's, but "does" is not Doe's. */
static const char *find_possessive(const Mentions *mentions, Arena *arena, const Buffer *form) {
    if (form->size < 2 || form->data[form->size - 1] != 's' ||
        is_among(arena, " this does thus less plus news says ", buffer_string(form)))
        return NULL;
    const int64_t *place = map_find(&mentions->forms, form->data, form->size - 1);
    return place && mentions->entries.items[*place].is_telling
               ? arena_printf(arena, "%ss", mentions->entries.items[*place].pseudonym)
               : NULL;
}

/* What replaces the longest name that starts at that word, or NULL; *last is then its last word. */
static const char *find_name(const Mentions *mentions, Arena *arena, const NameWords *words, size_t first,
                             bool is_title, size_t *last) {
    const char *found = NULL;
    Buffer form = {0};
    for (size_t i = first; i < MIN(words->count, first + mentions->most_words); i++) {
        if (i > first && words->items[i].start_byte - words->items[i - 1].end_byte > LONGEST_GAP_BYTE)
            break;
        buffer_add_string(&form, words->items[i].folded);
        const int64_t *place = form.size ? map_find(&mentions->forms, form.data, form.size) : NULL;
        /* An "s" that is a word of its own follows an apostrophe, and stays as it is. */
        const char *pseudonym = place && (is_title || mentions->entries.items[*place].is_telling)
                                    ? mentions->entries.items[*place].pseudonym
                                : string_equal(words->items[i].folded, "s")
                                    ? NULL
                                    : find_possessive(mentions, arena, &form);
        if (pseudonym) {
            found = pseudonym;
            *last = i;
        }
    }
    buffer_free(&form);
    return found;
}

static const char *replace_names(const Mentions *mentions, Arena *arena, const char *text, bool is_title) {
    const NameWords words = split_words(arena, text);
    Buffer result = {0};
    size_t done_byte = 0;
    for (size_t i = 0; i < words.count; i++) {
        const size_t start_byte = words.items[i].start_byte;
        const char *pseudonym = find_name(mentions, arena, &words, i, is_title, &i);
        if (!pseudonym)
            continue;
        buffer_printf(&result, "%.*s%s", (int)(start_byte - done_byte), text + done_byte, pseudonym);
        done_byte = words.items[i].end_byte;
        /* "bob2" must not read as the 22nd person. */
        if (isdigit((unsigned char)text[done_byte]))
            buffer_add_byte(&result, '_');
    }
    if (done_byte == 0)
        return text;
    buffer_add_string(&result, text + done_byte);
    return buffer_finish(&result, arena);
}

static bool is_in_address(char byte) {
    return isalnum((unsigned char)byte) || (byte && strchr("._%+-", byte));
}

/* The first address in the text, or NULL. */
static const char *find_address(const char *text, const char **end) {
    for (const char *at = strchr(text, '@'); at; at = strchr(at + 1, '@')) {
        const char *start = at;
        while (start > text && is_in_address(start[-1]))
            start--;
        for (*end = at + 1; is_in_address(**end);)
            ++*end;
        while (*end > at + 1 && !isalpha((unsigned char)(*end)[-1]))
            --*end;
        if (start < at && memchr(at, '.', (size_t)(*end - at)))
            return start;
    }
    return NULL;
}

const char *mentions_replace(const Mentions *mentions, Arena *arena, const char *text, bool is_title) {
    const char *end = NULL, *address = text ? find_address(text, &end) : NULL;
    if (!address)
        return text ? replace_names(mentions, arena, text, is_title) : NULL;
    Buffer result = {0};
    for (; address; text = end, address = find_address(text, &end)) {
        const NameWords words = split_words(arena, arena_copy(arena, address, (size_t)(end - address)));
        const int64_t *place = map_find_string(&mentions->forms, join_words(arena, &words));
        buffer_add_string(
            &result,
            replace_names(mentions, arena, arena_copy(arena, text, (size_t)(address - text)), is_title));
        buffer_add_string(&result, place ? mentions->entries.items[*place].pseudonym : "[email]");
    }
    buffer_add_string(&result, replace_names(mentions, arena, text, is_title));
    return buffer_finish(&result, arena);
}
