/* Finds the labels and the instructions that English prompts are made of. */
#include "prompt_parts.h"

#include "assay/base/strings.h"
#include "formats/generic/columns.h"

#include <ctype.h>
#include <string.h>

static const char context_labels[] = " context contexts document documents passage passages source sources "
                                     "article excerpt excerpts evidence knowledge information results ";
static const char question_labels[] = " question query q ";

typedef struct {
    const char *start, *end; /* NULL if there is none */
} Label;

/* The first, or the last, of these words that stands before a colon or in a tag. */
static Label find_label(const char *text, const char *words, bool wants_last) {
    Label found = {0};
    for (const char *at = text; *at && (wants_last || !found.start);) {
        char word[16] = {0};
        size_t size = 0;
        for (; isalpha((unsigned char)at[size]); size++)
            word[MIN(size, sizeof word - 2)] = (char)tolower((unsigned char)at[size]);
        const char *after = at + size + (size ? strspn(at + size, " 0123456789*") : 0);
        const bool is_tag = at > text && at[-1] == '<',
                   is_heading = at - text >= 2 && at[-2] == '#' && (*after == '\n' || *after == '\r');
        if (size && (is_tag || is_heading || *after == ':') && column_word_is(word, words))
            found = is_tag ? (Label){at - 1, at + strcspn(at, ">")} : (Label){at, after};
        at += size ? size : 1;
    }
    found.end += found.end && *found.end ? 1 : 0;
    return found;
}

bool prompt_announces_context(const char *text) {
    const Label label = find_label(text, context_labels, false);
    return (label.start && label.end[strspn(label.end, " \t\r\n")]) ||
           strcasestr(text, "context information is below");
}

bool prompt_states_facts(Arena *arena, const char *text) {
    static const char openings[] =
        " you your answer be do don never always use respond reply keep if please act help think only say "
        "write "
        "cite summarize summarise follow provide give make avoid when explain stay search call return output "
        "translate speak ask refuse include format given based using ";
    if (prompt_announces_context(text))
        return true;
    for (const char *at = text; *at;) {
        size_t size = 0;
        while (at[size] && at[size] != '\n' && !(strchr(".!?:", at[size]) && at[size + 1] == ' '))
            size++;
        const StringList words = column_words(arena, arena_copy(arena, at, size));
        const bool is_numeral = words.count == 1 && isdigit((unsigned char)*words.items[0]);
        if (words.count && !is_numeral && !column_word_is(words.items[0], openings))
            return true;
        at += size + (at[size] != '\0');
    }
    return false;
}

/* Without the closing tag, or the "Answer:" that invites the reply. */
static const char *cut(Arena *arena, const char *start, const char *end) {
    char *part = arena_string(arena, string_trim(arena, arena_copy(arena, start, (size_t)(end - start))));
    const Label cue = find_label(part, " answer a ", true);
    if (cue.start && !*cue.end && cue.start > part && isspace((unsigned char)cue.start[-1]))
        part[cue.start - part] = '\0';
    char *tag = strrchr(part, '<');
    if (tag && tag[1] == '/' && start[-1] == '>' && !tag[strcspn(tag, ">") + (strchr(tag, '>') != NULL)])
        *tag = '\0';
    return string_trim(arena, part);
}

bool prompt_split(Arena *arena, const char *text, const char **context, const char **question) {
    const Label given = find_label(text, context_labels, false),
                asked = find_label(text, question_labels, true);
    if (!given.start || !asked.start)
        return false;
    const char *end = text + strlen(text);
    const bool is_question_first = asked.start < given.start;
    if (is_question_first ? asked.end > given.start : given.end > asked.start)
        return false;
    *context = cut(arena, given.end, is_question_first ? end : asked.start);
    *question = cut(arena, asked.end, is_question_first ? given.start : end);
    return **context && **question;
}
