/* Tells the clauses that claim nothing: courtesies, lead-ins, generic advice, disclaimers and refusals. */
#include "assay/base/strings.h"
#include "cues.h"
#include "parts.h"

#include <ctype.h>
#include <string.h>

enum { NEGATION_REACH = 3, INPUT_REACH = 4, LONGEST_LEAD_IN = 7 /* all in words */ };

#define FRAMING (1U << CLASS_META | 1U << CLASS_OPENER | 1U << CLASS_CLOSER | 1U << CLASS_TURN)

static bool has_cue(uint32_t cues, AsideCue cue) {
    return cues >> cue & 1;
}

static uint32_t cues_at(const PlainLine *line, size_t word, size_t end) {
    return cues_match(line->forms + word, end - word).opening;
}

bool line_has_digits(const PlainLine *line, size_t first, size_t end) {
    for (size_t word = first; word < end; word++)
        if (isdigit((unsigned char)line->forms[word][0]))
            return true;
    return false;
}

size_t asides_pass_framing(const PlainLine *line, size_t first, size_t end) {
    bool cites = false;
    size_t word = first;
    for (; word < end; word++) {
        const char *form = line->forms[word];
        cites |= line->is_english && (string_starts(form, "passage") || string_equal(form, "article") ||
                                      string_equal(form, "step"));
        const bool is_number = isdigit((unsigned char)form[0]) && strlen(form) < 3;
        const bool is_framing = line->classes[word] & FRAMING || line->is_stop[word] ||
                                (cites && (is_number || line_word_is(line, word, CLASS_REPORT)));
        if (!is_framing || line_word_is(line, word, CLASS_NEGATOR))
            break;
    }
    return word;
}

/* "The report doesn't give a reason", but not "The plan doesn't include support" or "He did not say". */
static bool says_unknown(const PlainLine *line, size_t first, size_t negator, size_t end) {
    const char *form = line->forms[negator];
    const bool is_not = string_equal(form, "not") || string_ends(form, "n't");
    const bool is_past =
        string_equal(form, "didn't") || (negator > first && string_equal(line->forms[negator - 1], "did"));
    bool is_of_input = false;
    for (size_t word = MAX(first + INPUT_REACH, negator) - INPUT_REACH; word < negator; word++)
        is_of_input = has_cue(cues_at(line, word, negator), CUE_INPUT) ||
                      (is_of_input && !line_word_follows(line, word, ","));
    for (size_t word = negator + 1; word < MIN(end, negator + 1 + NEGATION_REACH); word++) {
        const uint32_t cues = cues_at(line, word, end);
        if (has_cue(cues, CUE_TELLING) && is_not && (is_of_input || !is_past))
            return true;
        if (has_cue(cues, CUE_HOLDING) && is_not && is_of_input)
            return true;
        if (string_equal(line->forms[word], "information"))
            return true;
    }
    const bool is_passive = negator + 1 < end && has_cue(cues_at(line, negator + 1, end), CUE_HOLDING);
    for (size_t word = negator + 2; is_passive && word < MIN(end, negator + 2 + INPUT_REACH); word++)
        if (string_equal(line->forms[negator + 2], "in") && has_cue(cues_at(line, word, end), CUE_INPUT))
            return true;
    return false;
}

static bool leads_in(const PlainLine *line, size_t first, size_t end, uint32_t cues) {
    const char *after = line->text + line->words.items[end - 1].end_byte;
    if (end < line->words.count || (*after != ':' && !string_starts(after, "：")))
        return false;
    return has_cue(cues, CUE_SHOWING) ||
           (end - first <= LONGEST_LEAD_IN && !line_has_digits(line, first, end));
}

bool asides_cover(const PlainLine *line, size_t first, size_t end, bool is_cited) {
    const Segment *words = line->words.items;
    const CueMatch start = cues_match(line->forms + first, end - first);
    if (has_cue(start.whole, CUE_GREETING) || asides_pass_framing(line, first, end) == end)
        return true;
    uint32_t cues = cues_inside(line->text + words[first].start_byte,
                                (size_t)(words[end - 1].end_byte - words[first].start_byte));
    bool is_quoted = false;
    for (size_t word = first; word < end; word++) {
        /* What someone is quoted as saying is a claim, whatever it is. */
        is_quoted |=
            word && (line_word_follows(line, word, "\"") ||
                     memmem(line->text + words[word - 1].end_byte,
                            (size_t)(words[word].start_byte - words[word - 1].end_byte), "“", strlen("“")));
        if (is_quoted || (!word && words[0].start_byte && strchr("\"\xE2", line->text[0])))
            break;
        cues |= cues_at(line, word, end) & ~(word > first ? 1U << CUE_COURTESY : 0);
        if (line_word_is(line, word, CLASS_NEGATOR) && says_unknown(line, first, word, end))
            return true;
    }
    const bool is_specific = is_cited || line_has_digits(line, first, end);
    return has_cue(cues, CUE_REFUSAL) || has_cue(cues, CUE_OFFER) || leads_in(line, first, end, cues) ||
           (!is_specific && (has_cue(cues, CUE_COURTESY) || has_cue(cues, CUE_ADVICE)));
}
