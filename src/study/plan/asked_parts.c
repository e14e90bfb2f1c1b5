/* Keeps the words of an output that claim something. It goes by the text alone, so that every scorer is
 * graded on the same ones. */
#include "asked_parts.h"

#include "assay/base/utf8.h"
#include "assay/scorers/assertions.h"
#include "assay/text/regex.h"

#include <assert.h>
#include <string.h>

#define INPUT_WORDS "(?:(?:the|this|these|given|provided|above|available|structured|news|json) )"
#define INPUT_NOUN "(?:passages?|articles?|texts?|context|data|information|documents?|sources?|excerpts?)"
#define NUMBERS "(?: \\d{1,2}(?:(?:, |,? and )\\d{1,2})*\\b)"
#define INPUT "(?:" INPUT_WORDS "{1,4}" INPUT_NOUN "\\b(?: provided| given| above)?|passages?" NUMBERS ")"

/* What only points to the input or to the answer itself. A scorer reads it as part of a claim, but it is not
 * worth a grade. */
static const char framing[] =
    "\\b(?:based on|according to|as per|(?:mentioned|stated|described|provided|noted|outlined) in) " INPUT
    "(?: in (?:the )?json format)?"
    "|(?<=^|[.:!?] |, )based(?= on )|\\baccording(?= to )|\\bpassages?" NUMBERS
    "|\\b(?:the|given|provided) passages\\b"
    "|\\b" INPUT
    " (?:also )?(?:mention|state|say|provide|describe|discuss(?:e)?|explain|highlight|note|suggest)s?\\b"
    "|\\bhere(?: is|'s|’s) (?:\\w+ ){0,3}(?:overview|summary)\\b|^[^\\w\\n]*step \\d{1,2}\\b"
    "|<think>[\\s\\S]*?</think>";

static void unmark_framing(Arena *arena, const char *text, bool *is_claimed) {
    Error error;
    Regex *regex = regex_open(arena, arena_printf(arena, "(?m)%s", framing), true, &error);
    assert(regex);
    regex_start(regex, text, strlen(text));
    size_t at_byte = 0, at_char = 0;
    /* A text that takes too long keeps those words. */
    for (bool is_found = false; regex_next(regex, &is_found, &error) && is_found;)
        for (const RegexGroup match = regex_group(regex, 0); at_byte < match.end_byte; at_char++) {
            const char *next = text + at_byte;
            is_claimed[at_char] &= at_byte < match.start_byte;
            utf8_next(&next);
            at_byte = (size_t)(next - text);
        }
}

/* [character]: whether it belongs to a claim. */
static bool *mark_claims(Arena *arena, const Item *item) {
    const AssertionList assertions = assertions_read(arena, item_target(item), item->question, item->lang);
    bool *is_claimed = ARENA_NEW(arena, bool, (size_t)text_length_char(item_target(item)) + 1);
    for (size_t i = 0; i < assertions.count; i++)
        for (size_t j = 0; j < assertions.items[i].clauses.count; j++) {
            const CleanText *clean = &assertions.items[i].clauses.items[j].clean;
            for (int32_t at = 0; at < clean->length_char; at++)
                if (clean->origins_char[at] >= 0)
                    is_claimed[clean->origins_char[at]] = true;
        }
    unmark_framing(arena, item_target(item), is_claimed);
    return is_claimed;
}

PartList asked_parts(Arena *arena, const TaskType *type, const Item *item, const Verdict *reference) {
    PartList parts = type->list_parts(arena, item, reference);
    Arena scratch = {0};
    const bool *is_claimed = mark_claims(&scratch, item);
    size_t kept = 0;
    for (size_t i = 0; i < parts.count; i++) {
        Range word;
        if (!part_to_range(parts.items[i].name, &word) || is_claimed[word.start_char])
            parts.items[kept++] = parts.items[i];
    }
    parts.count = kept;
    arena_free(&scratch);
    return parts;
}
