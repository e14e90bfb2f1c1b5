/* Cuts sentences into atomic facts: at clauses, participles, brackets and lists, with the subject repeated.
 */
#include "assay/scorers/claims/facts.h"

#include "assay/base/strings.h"
#include "assay/scorers/assertions.h"
#include "assay/scorers/lexical/lexicon.h"
#include "assay/text/normalize.h"
#include "wording.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_SUBJECT = 8, LONGEST_ELEMENT = 7, LONGEST_FACT = 60 /* all in words */ };

#define PERSONS " he she "
#define PRONOUNS " he she it they his her its their there "
#define MONTHS                                                                                               \
    " january february march april may june july august september october november december jan feb mar "    \
    "apr jun jul aug sep sept oct nov dec "
#define PREPOSITIONS                                                                                         \
    " in on at for with as of to from by including include includes like during between throughout after "   \
    "under into about "

typedef struct {
    const CleanText *clean; /* of the claim in hand */
    Wording wording;        /* of that text */
    const char *subject;    /* of the text, or NULL */
    const char *doer;       /* of the clause in hand, or NULL */
    bool is_english;
    ClaimList facts;
} Splitting;

static const char *name_at(const Wording *wording, size_t first, size_t end) {
    size_t word = first;
    while (word < end && (word == first || !wording_follows(wording, word, ",(\n")) &&
           (wording_is_capital(wording, word) ||
            (word > first && wording_is(wording, word, " de da del van von bin al la le di dos "))))
        word++;
    return word > first ? wording_text(wording, (Run){first, word}) : NULL;
}

const char *facts_subject(Arena *arena, const char *question, const char *text, const char *lang) {
    if (!lexicon_covers(lang))
        return NULL;
    const Wording asked = wording_read(arena, string_or(question, ""), lang);
    for (size_t i = 2; i < MIN(asked.words.count, LONGEST_FACT); i++) {
        const bool is_who = wording_is(&asked, i - 2, " who ") && wording_is(&asked, i - 1, " is was ") &&
                            asked.words.count - i <= LONGEST_SUBJECT;
        if (!is_who &&
            !(wording_is(&asked, i - 2, " bio biography me ") && wording_is(&asked, i - 1, " of about for ")))
            continue;
        const char *name = name_at(&asked, i, asked.words.count);
        if (name && (!is_who || string_equal(name, wording_text(&asked, (Run){i, asked.words.count}))))
            return name;
    }
    /* With a question about something else, the first name need not be whom "he" means. */
    const Wording told = wording_read(arena, text, lang);
    const char *name =
        wording_is(&told, 0, " the a an in on at " PRONOUNS) ? NULL : name_at(&told, 0, told.words.count);
    for (size_t i = 1; name && strchr(name, ' ') && i < told.words.count; i++)
        if (wording_is(&told, i, PERSONS))
            return name;
    return NULL;
}

/* The run's text, with the subject for its first personal pronoun or an opening surname, unless it is named
 * before. */
static const char *resolve(const Splitting *splitting, Run run) {
    const Wording *wording = &splitting->wording;
    const char *whole = wording_text(wording, run);
    for (size_t word = run.first; splitting->subject && word < run.end; word++) {
        const char *own = wording_text(wording, (Run){word, word + 1});
        const bool is_surname = word == run.first && string_equal(strrchr(splitting->subject, ' '),
                                                                  arena_printf(wording->arena, " %s", own));
        if (!is_surname && wording_is_capital(wording, word) && strlen(own) > 2 &&
            strstr(splitting->subject, own) && !wording_is(wording, word, " the " PRONOUNS))
            break;
        const bool is_owner =
            wording_is(wording, word, " his ") || (wording_is(wording, word, " her ") && word + 1 < run.end &&
                                                   !wording_is(wording, word + 1, " a an the " PREPOSITIONS));
        if (wording->is_quoted[word] || !(is_owner || is_surname || wording_is(wording, word, PERSONS)))
            continue;
        const size_t before = strlen(wording_text(wording, (Run){run.first, word + 1})) - strlen(own);
        return arena_printf(wording->arena, "%.*s%s%s%s", (int)before, whole, splitting->subject,
                            is_owner ? "'s" : "", whole + MIN(before + strlen(own), strlen(whole)));
    }
    return whole;
}

/* `opening` stands before the run's words in the fact, and the fact's range is that of `own`. */
static void add_fact(Splitting *splitting, const char *opening, Run run, Run own) {
    const Wording *wording = &splitting->wording;
    char *text = arena_printf(wording->arena, "%s%s%s%s", opening, *opening ? " " : "",
                              *opening ? wording_text(wording, run) : resolve(splitting, run),
                              splitting->is_english ? "." : "");
    text[0] = (char)toupper((unsigned char)text[0]);
    const Range range = {wording->words.items[own.first].range.start_char,
                         wording->words.items[own.end - 1].range.end_char};
    LIST_PUSH(wording->arena, &splitting->facts,
              (Claim){.text = text, .range = clean_text_origin(splitting->clean, range)});
}

static bool starts_element(const Wording *wording, size_t word) {
    const bool is_inside =
        wording->is_quoted[word] && wording->is_quoted[word - 1] && !wording_follows(wording, word, "\"\xE2");
    const bool is_year = wording_is_number(wording, word) && wording_is_number(wording, word - 1);
    return wording_follows(wording, word, ",") && !is_inside && !is_year;
}

/* A verb or a preposition, but not the "of" inside a name. */
static bool opens_list(const Wording *wording, size_t word) {
    if (wording->is_quoted[word] || wording_is_capital(wording, word) ||
        (wording_is(wording, word, " of ") && word > 0 && wording_is_capital(wording, word - 1)))
        return false;
    return wording_is_verb(wording, word) || wording_is(wording, word, PREPOSITIONS);
}

/* The elements of a list "A, B and C" that ends the run, last first; none if there is no such list. */
static size_t find_elements(const Wording *wording, Run run, Run *elements, size_t most) {
    size_t joint = run.end - 1, count = 0;
    while (joint > run.first && (wording->is_quoted[joint] || !wording_is(wording, joint, " and ")))
        if (starts_element(wording, joint--))
            return 0;
    if (joint == run.first || joint + 1 == run.end || run.end - joint > LONGEST_ELEMENT + 1)
        return 0;
    elements[count++] = (Run){joint + 1, run.end};
    for (size_t end = joint, word = joint - 1; word > run.first && count < most; word--) {
        const bool is_opened = !starts_element(wording, word) && opens_list(wording, word - 1);
        if (!is_opened && !starts_element(wording, word))
            continue;
        if (!wording->is_quoted[word] &&
            (end - word > LONGEST_ELEMENT || wording_is_verb(wording, word) ||
             (!is_opened && !wording_is_capital(wording, word) && string_ends(wording->forms[word], "ing"))))
            return 0;
        elements[count++] = (Run){word, end};
        end = word;
        if (is_opened)
            return (count > 2 || (wording->is_quoted[word] && wording->is_quoted[joint + 1])) &&
                           !wording_is(wording, word - 1, " between ")
                       ? count
                       : 0;
    }
    return 0;
}

static void add_clause(Splitting *splitting, const char *opening, Run run) {
    const Wording *wording = &splitting->wording;
    Run elements[24];
    size_t count = splitting->is_english ? find_elements(wording, run, elements, COUNT_OF(elements)) : 0;
    if (count == 0) {
        add_fact(splitting, opening, run, run);
        return;
    }
    const Run stem = {run.first, elements[count - 1].first};
    add_fact(splitting, opening, (Run){run.first, elements[count - 1].end},
             (Run){run.first, elements[count - 1].end});
    const char *shared = *opening
                             ? arena_printf(wording->arena, "%s %s", opening, wording_text(wording, stem))
                             : resolve(splitting, stem);
    for (count--; count-- > 0;)
        add_fact(splitting, shared, elements[count], elements[count]);
}

static size_t pass_adverbs(const Wording *wording, size_t word, size_t end) {
    while (word + 1 < end && wording_is_adverb(wording, word))
        word++;
    return word;
}

static size_t find_verb(const Wording *wording, Run run) {
    size_t word = run.first;
    while (word < run.end && !wording_is_verb(wording, word))
        word++;
    return word;
}

/* Who does what the clause's first verb says: the words before it, back to a comma. */
static void find_doer(Splitting *splitting, Run run) {
    const Wording *wording = &splitting->wording;
    size_t end = find_verb(wording, run);
    if (end == run.end)
        return;
    while (end > run.first && (wording_is_adverb(wording, end - 1) || wording->is_quoted[end - 1]))
        end--;
    size_t first = end;
    while (first > run.first && (first == end || !wording_follows(wording, first, ",")) &&
           (first == end || !wording_is(wording, first, " he she it they ")))
        first--;
    const bool is_plain =
        first < end && end - first <= LONGEST_SUBJECT && !wording_follows(wording, end, ",");
    splitting->doer = is_plain ? resolve(splitting, (Run){first, end})
                               : string_or(name_at(wording, run.first, end), splitting->subject);
}

typedef struct {
    const char *opening; /* NULL if no clause starts here */
    size_t skipped;      /* words that only join */
} Cut;

/* Whether the word in "-ed" describes the next, as in "covers drops and damaged parts". After a verb in the
 * past it is more likely one too, as in "wrote novels and directed films". */
static bool is_attribute(const Wording *wording, size_t word) {
    const size_t next = word + 1, verb = find_verb(wording, (Run){0, word});
    if (!string_ends(wording->forms[word], "ed") || wording_is_capital(wording, next) ||
        wording_is_number(wording, next) || wording_is_adverb(wording, next) || wording->is_quoted[next] ||
        wording_is(wording, next,
                   " a an the this that several many some two three him them" PRONOUNS PREPOSITIONS))
        return false;
    return string_starts(wording->forms[word], "un") ||
           (verb < word && !wording_is(wording, verb, " was has ") &&
            (string_ends(wording->forms[verb], "s") ||
             wording_is(wording, verb, " are include do can will may must should ")));
}

/* A clause may end before `word`, which another word follows. */
static Cut cut_at(const Splitting *splitting, size_t word, size_t end) {
    const Wording *wording = &splitting->wording;
    const char *doer = splitting->doer;
    const bool after_comma = wording_follows(wording, word, ",");
    const size_t next = pass_adverbs(wording, word + 1, end), head = pass_adverbs(wording, word, end);
    const bool has_verb = find_verb(wording, (Run){word + 1, MIN(end, word + LONGEST_SUBJECT)}) <
                          MIN(end, word + LONGEST_SUBJECT);
    if (wording_is(wording, word, " and but ") && doer && wording_is_verb(wording, next) && next + 1 < end &&
        !is_attribute(wording, next))
        return (Cut){doer, 1};
    if (wording_is(wording, word, " and but where while although though whereas ") && has_verb &&
        (wording_is(wording, word + 1, after_comma ? " the " PRONOUNS : " he she it they ")))
        return (Cut){"", 1};
    /* Only in "X is an actor who ..." is it sure whom "who" means. */
    if (wording_is(wording, word, " who ") && doer && wording_is_verb(wording, next))
        for (size_t back = word - 1; back > 0 && word - back <= 2 * LONGEST_SUBJECT; back--)
            if (wording_is(wording, back, " is was "))
                return (Cut){wording_is(wording, back + 1, " a an ") ? doer : NULL, 1};
    if (wording_is(wording, word, " which ") && after_comma && wording_is_verb(wording, next)) {
        size_t first = word - 1;
        while (first > 0 && word - first < LONGEST_ELEMENT && !wording_follows(wording, first, ",.") &&
               (wording->is_quoted[first - 1] ||
                !(wording_is(wording, first - 1, PREPOSITIONS) || wording_is_verb(wording, first - 1))))
            first--;
        return (Cut){wording_is_number(wording, first) ? "This" : resolve(splitting, (Run){first, word}), 1};
    }
    if (doer && wording_is(wording, head, " born known ") && head + 1 < end &&
        !wording_is_verb(wording, word - 1) && !wording_is_adverb(wording, word - 1) &&
        !wording_is(wording, word - 1, " been being become a an the and ") &&
        !wording_follows(wording, word, "-"))
        return (Cut){
            arena_printf(wording->arena, "%s %s", doer, wording_is(wording, head, " born ") ? "was" : "is"),
            0};
    return (Cut){0};
}

static bool is_year(const Wording *wording, size_t word) {
    const size_t digits = strspn(wording->forms[word], "0123456789");
    return (digits == 3 || digits == 4) && !wording->forms[word][digits];
}

/* Whether the bracket runs from one date to another, at most a life later, and follows a name. */
static bool is_lifetime(const Wording *wording, Run name, Run bracket) {
    enum { LONGEST_LIFE = 120 };
    size_t birth = bracket.first;
    while (birth < bracket.end && !is_year(wording, birth) &&
           (wording_is_number(wording, birth) || wording_is(wording, birth, " c ca circa" MONTHS)))
        birth++;
    if (birth + 1 >= bracket.end || !is_year(wording, birth) || !is_year(wording, bracket.end - 1) ||
        !wording_is_capital(wording, name.end - 1) ||
        wording_is(wording, name.first, " the a an this your our my" PRONOUNS))
        return false;
    bool has_dash = false;
    for (size_t word = birth + 1; word < bracket.end; word++)
        has_dash |= wording_follows(wording, word, "-\xE2") || wording_is(wording, word, " to ");
    const long years =
        strtol(wording->forms[bracket.end - 1], NULL, 10) - strtol(wording->forms[birth], NULL, 10);
    return has_dash && years > 0 && years <= LONGEST_LIFE;
}

/* "Ann Lee (born 1950) is ..." gives the bracket as a fact. Returns where the rest starts. */
static size_t take_bracket(Splitting *splitting, Run run) {
    const Wording *wording = &splitting->wording;
    const size_t verb = find_verb(wording, run);
    size_t first = run.first;
    while (first < verb && !wording_follows(wording, first, "("))
        first++;
    if (first == run.first || first == verb || verb == run.end || !wording_follows(wording, verb, ")") ||
        !wording_is_number(wording, verb - 1) || !splitting->doer)
        return run.first;
    const bool is_birth = wording_is(wording, first, " born ");
    if (!is_birth && !is_lifetime(wording, (Run){run.first, first}, (Run){first, verb}))
        return run.first;
    add_fact(splitting, arena_printf(wording->arena, "%s %s", splitting->doer, is_birth ? "was" : "lived"),
             (Run){first, verb}, (Run){first, verb});
    return verb;
}

static void cut_sentence(Splitting *splitting, Run run) {
    const Wording *wording = &splitting->wording;
    const char *opening = "";
    size_t first = run.first;
    splitting->doer = NULL;
    if (splitting->is_english) {
        find_doer(splitting, run);
        first = take_bracket(splitting, run);
        opening = first > run.first ? string_or(splitting->doer, "") : "";
    }
    bool has_verb = false;
    for (size_t word = first + 1; word + 1 < run.end; word++) {
        has_verb = has_verb || wording_is_verb(wording, word - 1) || (*opening && word > first + 1);
        Cut cut = {0};
        if (wording_follows(wording, word, ";") || word - first >= LONGEST_FACT)
            cut = (Cut){"", wording_is(wording, word, " and but however ")};
        else if (splitting->is_english && has_verb && word > first + 1 && !wording->is_quoted[word])
            cut = cut_at(splitting, word, run.end);
        if (!cut.opening)
            continue;
        add_clause(splitting, opening, (Run){first, word});
        opening = cut.opening;
        word = first = word + cut.skipped;
        has_verb = false;
        if (!*opening && splitting->is_english)
            find_doer(splitting, (Run){first, MIN(run.end, first + LONGEST_FACT)});
    }
    add_clause(splitting, opening, (Run){first, run.end});
}

/* Those that the shared step lets through. It cannot learn more of them, as shipped weights depend on it. */
static bool is_pleasantry(const Wording *wording) {
    static const char *const phrases[] = {"no worries",     "not to worry",   "don't worry", "don’t worry",
                                          "do not worry",   "not a problem",  "no trouble",  "my pleasure",
                                          "you're welcome", "you’re welcome", "good luck",   "take care"};
    const char *text = wording_text(wording, (Run){0, wording->words.count});
    const char *folded = text_fold(wording->arena, text, strlen(text));
    for (size_t i = 0; i < COUNT_OF(phrases); i++)
        if (string_equal(folded, phrases[i]) ||
            string_equal(folded, arena_printf(wording->arena, "%s at all", phrases[i])))
            return true;
    return false;
}

/* A claim that needs its context, such as a table's cell, is one fact. */
static void add_claim(Splitting *splitting, Arena *arena, const CleanText *clean, const char *lang) {
    splitting->clean = clean;
    splitting->wording = wording_read(arena, clean->text, lang);
    const Run whole = {0, splitting->wording.words.count};
    bool has_context = false;
    for (int32_t at = 0; at + 1 < clean->length_char; at++)
        has_context |= clean->origins_char[at] < 0;
    if (whole.end && has_context)
        add_fact(splitting, "", whole, whole);
    else if (whole.end && !is_pleasantry(&splitting->wording))
        cut_sentence(splitting, whole);
}

ClaimList facts_split(Arena *arena, const char *text, const char *lang, const char *subject) {
    Splitting splitting = {.is_english = lexicon_covers(lang)};
    splitting.subject = splitting.is_english ? subject : NULL;
    const AssertionList assertions = assertions_read(arena, text, NULL, lang);
    for (size_t i = 0; i < assertions.count; i++) {
        const Assertion *assertion = &assertions.items[i];
        /* A row's first cell names what the others speak of. */
        for (size_t k = assertion->clauses.count > 1;
             assertion->kind == ASSERTION_ROW && k < assertion->clauses.count; k++)
            add_claim(&splitting, arena, &assertion->clauses.items[k].clean, lang);
        if (assertion->kind != ASSERTION_ROW && assertion->kind != ASSERTION_REPLY)
            add_claim(&splitting, arena, &assertion->clean, lang);
    }
    return splitting.facts;
}

const char *facts_predicate(const char *fact, const char *subject) {
    return subject && string_starts(fact, subject) && fact[strlen(subject)] == ' '
               ? fact + strlen(subject) + 1
               : fact;
}
