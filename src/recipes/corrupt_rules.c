/* Finds the edits that need no model. A conflict is made only where the source has the original words, in a
 * sentence about the same thing, so that its evidence is known. */
#include "assay/base/assets.h"
#include "assay/base/map.h"
#include "assay/base/strings.h"
#include "assay/base/utf8.h"
#include "assay/scorers/lexical/lexicon.h"
#include "assay/text/characters.h"
#include "assay/text/language.h"
#include "assay/text/normalize.h"
#include "assay/text/segment.h"
#include "corrupt.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

enum { TRIES = 8, FIRST_YEAR = 1500, LAST_YEAR = 2099, LEAST_SHARED = 2, LEAST_CLAIM_WORDS = 4 };

/* After these, another number may be just as true, or is a citation. */
#define HEDGES                                                                                               \
    " about almost approximately around before after by least most nearly over passage passages roughly "    \
    "since some step than to under until within "
#define CLOCK_WORDS " am pm a.m p.m o'clock h uhr "
/* Before a time that is written 17.30. */
#define CLOCK_LEADS " at from kl klo om um "
/* Between a day and its month. */
#define DATE_LINKS " of de di "
#define AUXILIARIES " is are was were has have had does do did can could will would should "
#define COPULAS " is are was were will should "
/* With these, a sentence may be as true when negated, or says nothing of the world. */
#define UNSURE " if whether unless or may might some passage passages here unable "
#define LIMITERS " only false " /* a negation beside these is as hard to read as beside another */

typedef struct {
    Segment place;
    const char *text, *folded;
    size_t sentence;
    bool is_first, is_content;
} Term;

typedef struct {
    const char *text;
    LIST(Term) terms;
    SegmentList sentences;
    Map folded, spelled; /* the terms in both forms */
} Parsed;

/* Terms from `first` up to, and without, `end`. */
typedef struct {
    size_t first, end;
} Run;

typedef struct {
    Arena *arena;
    Random *random;
    Parsed output, source;
    StringList months, weekdays;
    LIST(Run) names; /* the source's */
    TextEdits edits;

    /* Of the output's sentence at hand. */
    Run sentence;
    size_t content_count;
    size_t *shared; /* [source sentence]: how many of its distinct content words are there */
} Finder;

static Parsed parse(Arena *arena, const char *text, const char *lang) {
    Parsed parsed = {.text = text, .sentences = text_sentences(arena, text, lang)};
    const SegmentList words = text_words(arena, text, lang);
    for (size_t i = 0; parsed.sentences.count && i < words.count; i++) {
        const Segment word = words.items[i];
        const size_t size = (size_t)(word.end_byte - word.start_byte);
        Term term = {.place = word,
                     .text = arena_copy(arena, text + word.start_byte, size),
                     .folded = text_fold(arena, text + word.start_byte, size),
                     .sentence = MIN(segments_find(&parsed.sentences, word.range.start_char),
                                     parsed.sentences.count - 1)};
        term.is_first = i == 0 || parsed.terms.items[i - 1].sentence != term.sentence;
        term.is_content = !text_is_stop_word(term.folded, lang);
        map_put_string(arena, &parsed.folded, term.folded);
        map_put_string(arena, &parsed.spelled, term.text);
        LIST_PUSH(arena, &parsed.terms, term);
    }
    return parsed;
}

static bool is_among(Arena *arena, const char *list, const char *word) {
    return strstr(list, arena_printf(arena, " %s ", word)) != NULL;
}

static Range range_of(const Parsed *parsed, Run run) {
    return (Range){parsed->terms.items[run.first].place.range.start_char,
                   parsed->terms.items[run.end - 1].place.range.end_char};
}

/* Whether a single space joins the term to the one before it. */
static bool follows_space(const Parsed *parsed, size_t i) {
    const Term *term = &parsed->terms.items[i];
    return !term->is_first && term->place.start_byte == term[-1].place.end_byte + 1 &&
           parsed->text[term[-1].place.end_byte] == ' ';
}

static void add_edit(Finder *finder, InjectedError fault, Run run, const char *replacement, Range evidence) {
    LIST_PUSH(finder->arena, &finder->edits,
              (TextEdit){fault, range_of(&finder->output, run), replacement, evidence});
}

/* --- Evidence --- */

static void compare_sentence(Finder *finder) {
    Map last_seen = {0}; /* by content word: one more than the last source sentence that had it */
    for (size_t i = finder->sentence.first; i < finder->sentence.end; i++)
        if (finder->output.terms.items[i].is_content)
            map_put_string(finder->arena, &last_seen, finder->output.terms.items[i].folded);
    finder->content_count = last_seen.count;
    memset(finder->shared, 0, finder->source.sentences.count * sizeof *finder->shared);
    for (size_t i = 0; i < finder->source.terms.count; i++) {
        const Term *term = &finder->source.terms.items[i];
        int64_t *seen = map_find_string(&last_seen, term->folded);
        if (seen && *seen <= (int64_t)term->sentence) {
            *seen = (int64_t)term->sentence + 1;
            finder->shared[term->sentence]++;
        }
    }
}

/* The same words in the source's sentence that shares the most besides; empty if there is none. */
static Run find_in_source(const Finder *finder, Run run) {
    const Term *wanted = finder->output.terms.items + run.first, *terms = finder->source.terms.items;
    const size_t count = run.end - run.first;
    Run best = {0};
    size_t most = count;
    for (size_t i = 0; i + count <= finder->source.terms.count; i++) {
        size_t same = 0;
        while (same < count && string_equal(terms[i + same].folded, wanted[same].folded))
            same++;
        if (same == count && finder->shared[terms[i].sentence] > most) {
            most = finder->shared[terms[i].sentence];
            best = (Run){i, i + count};
        }
    }
    return best;
}

static bool is_new(const Finder *finder, const char *word) {
    const char *folded = text_fold(finder->arena, word, strlen(word));
    return !map_find_string(&finder->source.folded, folded) &&
           !map_find_string(&finder->output.folded, folded);
}

/* --- Numbers and dates --- */

/* Writes ASCII digits, one for each of the term's, in the term's own script and with its separators. */
static const char *respell(Arena *arena, const Term *term, const char *digits) {
    Buffer text = {0};
    const char *old = term->folded;
    for (const char *at = term->text; *at; old++, digits++)
        utf8_add(&text, utf8_next(&at) + (uint8_t)*digits - (uint8_t)*old);
    return buffer_finish(&text, arena);
}

static bool is_numeral(const Term *term) {
    for (const char *at = term->text; *at;) {
        const uint32_t letter = utf8_next(&at);
        if (letter != '.' && letter != ',' && !string_equal(character_category(letter), "Nd"))
            return false;
    }
    return strlen(term->folded) == (size_t)text_length_char(term->text);
}

static int find_calendar_name(const StringList *names, const char *word) {
    for (size_t i = 0; i < names->count; i++)
        if (string_equal(names->items[i], word))
            return (int)i;
    return -1;
}

/* In full, or cut short as in "Sept". */
static bool is_month(const Finder *finder, size_t i) {
    enum { SHORTEST_BYTE = 3 };
    if (i < finder->sentence.first || i >= finder->sentence.end)
        return false;
    const char *word = finder->output.terms.items[i].text;
    for (size_t month = 0; strlen(word) >= SHORTEST_BYTE && month < finder->months.count; month++)
        if (string_starts(finder->months.items[month], word))
            return true;
    return false;
}

static bool is_beside_month(const Finder *finder, size_t i) {
    return is_month(finder, i - 1) || is_month(finder, i + 1) ||
           (is_month(finder, i + 2) &&
            is_among(finder->arena, DATE_LINKS, finder->output.terms.items[i + 1].folded));
}

/* What stands between a term and the next, if that is a numeral of its sentence; else NULL. */
static const char *link_to_numeral(const Finder *finder, size_t i) {
    const Term *term = &finder->output.terms.items[i];
    if (i + 1 >= finder->sentence.end || !isdigit((uint8_t)term[1].folded[0]))
        return NULL;
    return arena_copy(finder->arena, finder->output.text + term->place.end_byte,
                      (size_t)(term[1].place.start_byte - term->place.end_byte));
}

/* NAN unless the term starts with a number. Commas are taken to part thousands. */
static double value_of(Arena *arena, const char *folded) {
    double value = 0;
    const char *digits = arena_copy(arena, folded, strspn(folded, "0123456789.,"));
    return string_to_number(string_replace(arena, digits, ",", ""), &value) ? value : NAN;
}

static const char *word_after(const Finder *finder, size_t i) {
    return i + 1 < finder->sentence.end ? finder->output.terms.items[i + 1].folded : "";
}

typedef struct {
    double least, most;
} Bounds;

static bool is_dash(const char *link) {
    return string_equal(link, "-") || string_equal(link, "–");
}

/* The most that a part of a time or a date can be, by the sign after it, as in 12月25日7時30分; else 0. */
static double most_before_sign(const char *rest) {
    static const struct {
        const char *signs[6];
        double most;
    } parts[] = {{{"月", "월"}, 12},
                 {{"時", "时", "点", "點", "시"}, 23},
                 {{"日", "号", "號", "일"}, 28},
                 {{"分", "秒", "분", "초"}, 59},
                 {{"％"}, 100}};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        for (const char *const *sign = parts[i].signs; *sign; sign++)
            if (string_starts(rest + (*rest == ' '), *sign))
                return parts[i].most;
    return 0;
}

/* What a numeral's surroundings allow. An impossible value would give the error away without the source. */
static Bounds find_bounds(const Finder *finder, size_t i) {
    Arena *arena = finder->arena;
    const Term *term = &finder->output.terms.items[i];
    const char *before = link_to_numeral(finder, i - 1), *after = link_to_numeral(finder, i);
    const char *next = word_after(finder, i), *rest = finder->output.text + term->place.end_byte;
    const double value = value_of(arena, term->folded), previous = value_of(arena, term[-1].folded);
    const bool is_chained = !isnan(previous) && (is_dash(before) || string_equal(before, "/"));
    const bool follows_hour = string_starts(string_or(before, ""), ":") || string_equal(before, "：") ||
                              string_equal(term[-1].folded, "h");
    const bool is_dotted_time = value < 24 &&
                                strlen(term->folded + strcspn(term->folded, ".")) == strlen(".30") &&
                                is_among(arena, CLOCK_LEADS, term[-1].folded);
    if (follows_hour && value < 60)
        return (Bounds){0, 59};
    if (most_before_sign(rest) > 0 && value <= MAX(most_before_sign(rest), 31))
        return (Bounds){0, most_before_sign(rest)};
    if (string_equal(after, ":") || string_equal(after, "：") || is_dotted_time ||
        is_among(arena, CLOCK_WORDS, next))
        return (Bounds){0, value > 12 ? 23 : 12};
    /* An address, a version, or a date in figures, whose order of day and month is unknown. */
    if (isnan(value) || string_equal(after, "/") || (is_chained && (after || !is_dash(before))))
        return (Bounds){1, 0};
    if (value <= 100 && (rest[*rest == ' '] == '%' || string_equal(next, "percent")))
        return (Bounds){0, 100};
    if (value <= 5 && string_starts(next, "star"))
        return (Bounds){0, 5};
    if (i >= finder->sentence.first + 3 && string_equal(term[-2].folded, "out") &&
        value_of(arena, term[-3].folded) <= value)
        return (Bounds){value_of(arena, term[-3].folded), INFINITY};
    /* The ends of "15-20", "15 to 20" and "4 out of 5" stay in order. */
    const size_t joining = string_equal(next, "to") ? 1 : string_equal(next, "out") ? 2 : 0;
    const double end = joining || is_dash(after) ? value_of(arena, word_after(finder, i + joining)) : NAN;
    return (Bounds){is_chained && previous < value ? previous : 0, end >= value ? end : INFINITY};
}

static void change_numeral(Finder *finder, size_t i, Range evidence) {
    const Term *term = &finder->output.terms.items[i];
    int64_t value = 0;
    const bool is_whole = string_to_integer(term->folded, &value);
    const bool is_year = is_whole && strlen(term->folded) == 4 && value >= FIRST_YEAR && value <= LAST_YEAR;
    const bool is_day = is_whole && value <= 31 && is_beside_month(finder, i);
    const Bounds bounds = find_bounds(finder, i);
    for (int try = 0; try < TRIES; try++) {
        char *digits = arena_string(finder->arena, term->folded);
        if (is_year) {
            const int step = 1 + (int)random_below(finder->random, 3);
            digits = arena_printf(finder->arena, "%d",
                                  (int)value + (random_below(finder->random, 2) ? step : -step));
        } else {
            /* The leading digit, since a change further down may pass for rounding. */
            digits[strspn(digits, "0.,") % strlen(digits)] = (char)('1' + random_below(finder->random, 9));
        }
        const double changed = value_of(finder->arena, digits);
        if (!(changed >= bounds.least && changed <= bounds.most) || !is_new(finder, digits) ||
            (is_day && strlen(digits) == 2 && strcmp(digits, "28") > 0))
            continue;
        add_edit(finder, is_year || is_day ? FAULT_DATE : FAULT_NUMBER, (Run){i, i + 1},
                 respell(finder->arena, term, digits), evidence);
        return;
    }
}

static void change_calendar_name(Finder *finder, size_t i, const StringList *names, Range evidence) {
    /* Not every month has its 29th. */
    const double days[] = {value_of(finder->arena, finder->output.terms.items[i - 1].folded),
                           value_of(finder->arena, word_after(finder, i)),
                           i >= 2 ? value_of(finder->arena, finder->output.terms.items[i - 2].folded) : NAN};
    for (size_t side = 0; names == &finder->months && side < COUNT_OF(days); side++)
        if (days[side] > 28 && days[side] <= 31)
            return;
    for (int try = 0; try < TRIES; try++) {
        const char *other = names->items[random_below(finder->random, names->count)];
        if (is_new(finder, other)) {
            add_edit(finder, FAULT_DATE, (Run){i, i + 1}, other, evidence);
            return;
        }
    }
}

static const StringList *calendar_of(const Finder *finder, const Term *term) {
    return find_calendar_name(&finder->months, term->text) >= 0     ? &finder->months
           : find_calendar_name(&finder->weekdays, term->text) >= 0 ? &finder->weekdays
                                                                    : NULL;
}

/* A sentence's first word is left alone: it may be a list's number, or "May" as a verb. */
static void find_numbers_and_dates(Finder *finder, bool is_english) {
    for (size_t i = finder->sentence.first + 1; i < finder->sentence.end; i++) {
        const Term *term = &finder->output.terms.items[i];
        const StringList *calendar = calendar_of(finder, term);
        if ((!calendar && !is_numeral(term)) ||
            (is_english && is_among(finder->arena, HEDGES, term[-1].folded)))
            continue;
        const Run found = find_in_source(finder, (Run){i, i + 1});
        if (found.end && calendar)
            change_calendar_name(finder, i, calendar, range_of(&finder->source, found));
        else if (found.end)
            change_numeral(finder, i, range_of(&finder->source, found));
    }
}

/* --- Names --- */

static bool is_name_part(const Finder *finder, const Term *term) {
    const char *at = term->text;
    return string_equal(character_category(utf8_next(&at)), "Lu") && *at &&
           string_equal(character_category(utf8_next(&at)), "Ll") && term->is_content &&
           !strchr(term->folded, '\'') && !calendar_of(finder, term) &&
           !map_find_string(&finder->source.spelled, term->folded) &&
           !map_find_string(&finder->output.spelled, term->folded);
}

/* After a list's number too, and a heading's colon. */
static bool opens_sentence(const Parsed *parsed, size_t i) {
    const Term *term = &parsed->terms.items[i];
    return term->is_first || (term[-1].is_first && is_numeral(&term[-1])) ||
           parsed->text[term[-1].place.end_byte] == ':';
}

/* The capitalised words from `first` on. One alone at a sentence's start need be no name. */
static Run name_at(const Finder *finder, const Parsed *parsed, size_t first) {
    size_t end = first;
    while (end < parsed->terms.count && is_name_part(finder, &parsed->terms.items[end]) &&
           (end == first || follows_space(parsed, end)))
        end++;
    return (Run){first, end == first + 1 && opens_sentence(parsed, first) ? first : end};
}

/* A name that stands near the true one may be another word for it, or may share the claim. */
static bool is_unrelated(const Finder *finder, Run name, size_t evidence_sentence) {
    for (size_t i = name.first; i < name.end; i++) {
        const char *word = finder->source.terms.items[i].folded;
        if (map_find_string(&finder->output.folded, word))
            return false;
        for (size_t j = 0; j < finder->source.terms.count; j++)
            if (finder->source.terms.items[j].sentence == evidence_sentence &&
                string_equal(finder->source.terms.items[j].folded, word))
                return false;
    }
    return true;
}

static void find_names(Finder *finder) {
    for (size_t i = finder->sentence.first; finder->names.count && i < finder->sentence.end; i++) {
        const Run name = name_at(finder, &finder->output, i);
        if (name.end == name.first)
            continue;
        i = name.end - 1;
        const Run found = find_in_source(finder, name);
        for (int try = 0; found.end && try < TRIES; try++) {
            const Run other = finder->names.items[random_below(finder->random, finder->names.count)];
            if (other.end - other.first != name.end - name.first ||
                !is_unrelated(finder, other, finder->source.terms.items[found.first].sentence))
                continue;
            add_edit(finder, FAULT_NAME, name,
                     text_slice(finder->arena, finder->source.text, range_of(&finder->source, other)),
                     range_of(&finder->source, found));
            break;
        }
    }
}

/* --- Negations and clauses, in English --- */

static size_t count_among(Arena *arena, const Parsed *parsed, size_t sentence, const char *list) {
    size_t count = 0;
    for (size_t i = 0; i < parsed->terms.count; i++)
        count += parsed->terms.items[i].sentence == sentence &&
                 is_among(arena, list, parsed->terms.items[i].folded);
    return count;
}

static size_t count_negators(Arena *arena, const Parsed *parsed, size_t sentence) {
    size_t count = count_among(arena, parsed, sentence, LIMITERS);
    for (size_t i = 0; i < parsed->terms.count; i++)
        count +=
            parsed->terms.items[i].sentence == sentence &&
            lexicon_look_up(lexicon_get(), arena, parsed->terms.items[i].folded).classes >> CLASS_NEGATOR & 1;
    return count;
}

static void find_negation(Finder *finder) {
    Arena *arena = finder->arena;
    const Term *terms = finder->output.terms.items;
    const size_t sentence = terms[finder->sentence.first].sentence;
    size_t best = 0;
    for (size_t i = 1; i < finder->source.sentences.count; i++)
        best = finder->shared[i] > finder->shared[best] ? i : best;
    const size_t negators = count_negators(arena, &finder->output, sentence);
    if (finder->shared[best] < LEAST_SHARED || 3 * finder->shared[best] < 2 * finder->content_count ||
        negators > 1 || negators != count_negators(arena, &finder->source, best) ||
        count_among(arena, &finder->output, sentence, UNSURE))
        return;
    const Range evidence = finder->source.sentences.items[best].range;
    for (size_t i = finder->sentence.first + 1; i + 1 < finder->sentence.end; i++) {
        if (!follows_space(&finder->output, i + 1))
            continue;
        if (negators && is_among(arena, AUXILIARIES, terms[i].text) && string_equal(terms[i + 1].text, "not"))
            add_edit(finder, FAULT_NEGATION, (Run){i, i + 2}, terms[i].text, evidence);
        else if (!negators && is_among(arena, COPULAS, terms[i].text))
            add_edit(finder, FAULT_NEGATION, (Run){i, i + 1}, arena_printf(arena, "%s not", terms[i].text),
                     evidence);
    }
}

static bool is_mostly_new(const Finder *finder, const char *clause) {
    const SegmentList words = text_content_words(finder->arena, clause, "en");
    size_t new_count = 0;
    for (size_t i = 0; i < words.count; i++)
        new_count += is_new(finder, text_slice(finder->arena, clause, words.items[i].range));
    return 3 * new_count >= 2 * words.count;
}

static void find_clause(Finder *finder, const StringList *clauses) {
    Arena *arena = finder->arena;
    const Term *last = &finder->output.terms.items[finder->sentence.end - 1];
    if (finder->content_count < LEAST_CLAIM_WORDS || finder->output.text[last->place.end_byte] != '.' ||
        finder->output.sentences.items[last->sentence].end_byte != last->place.end_byte + 1 ||
        strchr(last->text, '.'))
        return;
    const char *clause = clauses->items[random_below(finder->random, clauses->count)];
    clause = string_replace(arena, clause, "{year}",
                            arena_printf(arena, "%zu", 1980 + random_below(finder->random, 40)));
    clause = string_replace(arena, clause, "{number}",
                            arena_printf(arena, "%zu", 3 + random_below(finder->random, 60)));
    const int32_t end_char = last->place.range.end_char;
    if (is_mostly_new(finder, clause))
        LIST_PUSH(arena, &finder->edits, (TextEdit){FAULT_CLAUSE, {end_char, end_char}, clause, {0}});
}

TextEdits corrupt_by_rule(Arena *arena, const Item *item, Random *random) {
    const char *lang = string_or(item->lang, "en");
    const bool is_english = string_equal(text_language_name(arena, lang), "English");
    const StringList clauses = strings_split(arena, asset_find("assets/corrupt/clauses-en.txt")->data, '\n');
    Finder finder = {.arena = arena,
                     .random = random,
                     .output = parse(arena, item->output, lang),
                     .source = parse(arena, item->source, lang),
                     .months = text_months(arena, lang),
                     .weekdays = text_weekdays(arena, lang)};
    if (finder.source.terms.count == 0)
        return finder.edits;
    finder.shared = ARENA_NEW(arena, size_t, finder.source.sentences.count);
    for (size_t i = 0; i < finder.source.terms.count; i++) {
        const Run name = name_at(&finder, &finder.source, i);
        if (name.end > name.first) {
            LIST_PUSH(arena, &finder.names, name);
            i = name.end - 1;
        }
    }
    while (finder.sentence.end < finder.output.terms.count) {
        finder.sentence.first = finder.sentence.end++;
        while (finder.sentence.end < finder.output.terms.count &&
               !finder.output.terms.items[finder.sentence.end].is_first)
            finder.sentence.end++;
        compare_sentence(&finder);
        find_numbers_and_dates(&finder, is_english);
        find_names(&finder);
        if (is_english) {
            find_negation(&finder);
            find_clause(&finder, &clauses);
        }
    }
    return finder.edits;
}
