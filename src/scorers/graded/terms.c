/* Reads a text into terms and names, finds cues in it, and weighs its terms. */
#include "terms.h"

#include "assay/base/assets.h"
#include "assay/base/strings.h"
#include "assay/base/utf8.h"
#include "assay/text/characters.h"
#include "assay/text/normalize.h"

#include <string.h>

static const char *const cue_names[CUE_COUNT] = {
    "polar:", "date:",     "time:",   "amount:", "earlier:", "later:", "birth:",
    "alike:", "particle:", "choice:", "shared:", "refusal:", "idle:"};

const Cues *cues_load(Arena *arena) {
    Cues *cues = ARENA_NEW(arena, Cues, 1);
    const StringList lines = strings_split(arena, asset_find("assets/graded/cues.txt")->data, '\n');
    for (size_t line = 0; line < lines.count; line++)
        for (size_t cue = 0; cue < CUE_COUNT; cue++) {
            if (!string_starts(lines.items[line], cue_names[cue]))
                continue;
            const StringList phrases = strings_split(arena, lines.items[line] + strlen(cue_names[cue]), ',');
            for (size_t i = 0; i < phrases.count; i++)
                LIST_PUSH(arena, &cues->phrases[cue], strings_split(arena, phrases.items[i], ' '));
        }
    return cues;
}

/* "1,500", "22nd" and "two" are matched by their digits. */
static const char *number_stem(Arena *arena, const char *form, const Entry *entry) {
    if (entry->kind == VALUE_NUMBER && !string_equal(form, "one"))
        return arena_printf(arena, "%.15g", entry->value);
    if (form[0] < '0' || form[0] > '9')
        return NULL;
    char *stem = arena_string(arena, form);
    size_t size = 0;
    for (const char *at = form; *at; at++)
        if (*at != ',')
            stem[size++] = *at;
    stem[size] = '\0';
    if (string_ends(stem, "st") || string_ends(stem, "nd") || string_ends(stem, "rd") ||
        string_ends(stem, "th"))
        stem[size - 2] = '\0';
    return stem;
}

static GistTerm read_term(const TermReader *reader, const char *text, Segment place, int32_t last_end_byte) {
    const char *start = text + place.start_byte, *gap = text + last_end_byte;
    const size_t gap_size = (size_t)(place.start_byte - last_end_byte);
    GistTerm term = {.form = text_fold(reader->arena, start, (size_t)(place.end_byte - place.start_byte)),
                     .place = place};
    const Entry entry = lexicon_look_up(reader->lexicon, reader->arena, term.form);
    const char *number = number_stem(reader->arena, term.form, &entry),
               *category = character_category(utf8_next(&start));
    term.stem = string_or(number, entry.stem);
    term.is_number = number != NULL;
    term.is_negator = entry.classes >> CLASS_NEGATOR & 1U;
    term.is_stop = !number && text_is_stop_word(term.form, reader->lang);
    term.is_caseless = string_equal(category, "Lo");
    term.is_capitalised = string_equal(category, "Lu");
    term.is_name = !term.is_stop && (number || term.is_caseless || term.is_capitalised);
    term.is_joined = gap_size == 1 && (*gap == ' ' || *gap == '-');
    for (size_t i = 0; i < gap_size; i++)
        term.is_parted |= strchr(",;?()", gap[i]) != NULL;
    return term;
}

Gist gist_read(const TermReader *reader, const char *text) {
    Gist gist = {.text = text};
    const SegmentList words = text_words(reader->arena, text, reader->lang);
    for (size_t i = 0; i < words.count; i++) {
        GistTerm term = read_term(reader, text, words.items[i], i ? words.items[i - 1].end_byte : 0);
        /* As in "Woo-ping". */
        term.is_name |= !term.is_stop && term.is_joined && i && text[term.place.start_byte - 1] == '-' &&
                        gist.terms.items[i - 1].is_capitalised;
        LIST_PUSH(reader->arena, &gist.terms, term);
        if (!term.is_stop) {
            LIST_PUSH(reader->arena, &gist.content, term);
            map_put_string(reader->arena, &gist.stems, term.stem);
        }
    }
    return gist;
}

bool gist_has(const Gist *gist, const char *stem) {
    return map_find_string(&gist->stems, stem) != NULL;
}

NameList gist_names(const TermReader *reader, const Gist *gist) {
    NameList names = {0};
    for (size_t i = 0; i < gist->terms.count; i++) {
        GistTerm *term = &gist->terms.items[i];
        if (!term->is_name)
            continue;
        if (names.count && term[-1].is_name && term->is_joined && !term->is_caseless &&
            term->is_number == term[-1].is_number)
            names.items[names.count - 1].count++;
        else
            LIST_PUSH(reader->arena, &names, (GistTerms){term, 1, 0});
    }
    return names;
}

const char *gist_quote(const TermReader *reader, const Gist *gist, const GistTerms *terms) {
    const int32_t start_byte = terms->items[0].place.start_byte;
    return arena_copy(reader->arena, gist->text + start_byte,
                      (size_t)(terms->items[terms->count - 1].place.end_byte - start_byte));
}

bool terms_cue_at(const TermReader *reader, const GistTerms *terms, size_t index, Cue cue) {
    for (size_t i = 0; reader->cues && i < reader->cues->phrases[cue].count; i++) {
        const StringList *phrase = &reader->cues->phrases[cue].items[i];
        size_t same = 0;
        while (same < phrase->count && index + same < terms->count &&
               string_equal(phrase->items[same], terms->items[index + same].form))
            same++;
        if (same == phrase->count)
            return true;
    }
    return false;
}

bool terms_cue(const TermReader *reader, const GistTerms *terms, Cue cue) {
    for (size_t i = 0; i < terms->count; i++)
        if (terms_cue_at(reader, terms, i, cue))
            return true;
    return false;
}

/* As a share of an unseen term's weight, so that a head carries over to a corpus of another size. */
static double weigh(const TermReader *reader, const GistTerm *term) {
    const Searcher *searcher = reader->searcher;
    const StringList indexed = search_terms(reader->arena, term->form);
    double weight = 0;
    /* Without spaces the last is half of a pair, which the index seldom has alone. */
    const size_t count = indexed.count - (term->is_caseless && indexed.count > 1);
    for (size_t i = 0; i < count; i++)
        weight = MAX(weight, search_weight(searcher->frequency(searcher->context, indexed.items[i]),
                                           searcher->passage_count));
    return count ? weight / search_weight(0, searcher->passage_count) : 1;
}

void keys_add(const TermReader *reader, KeyTerms *keys, const GistTerm *term) {
    if (!term->is_stop && !keys_have(keys, term->stem))
        LIST_PUSH(reader->arena, keys, (KeyTerm){term->form, term->stem, weigh(reader, term)});
}

KeyTerms keys_of(const TermReader *reader, const GistTerms *terms) {
    KeyTerms keys = {0};
    for (size_t i = 0; i < terms->count; i++)
        keys_add(reader, &keys, &terms->items[i]);
    return keys;
}

bool keys_have(const KeyTerms *keys, const char *stem) {
    for (size_t i = 0; i < keys->count; i++)
        if (string_equal(keys->items[i].stem, stem))
            return true;
    return false;
}

double keys_weight(const KeyTerms *keys) {
    double weight = 0;
    for (size_t i = 0; i < keys->count; i++)
        weight += keys->items[i].weight;
    return weight;
}

double keys_covered(const KeyTerms *keys, const Gist *first, const Gist *second) {
    double covered = 0;
    for (size_t i = 0; i < keys->count; i++)
        if (gist_has(first, keys->items[i].stem) || (second && gist_has(second, keys->items[i].stem)))
            covered += keys->items[i].weight;
    return covered > 0 ? covered / keys_weight(keys) : 0;
}

const char *keys_text(const TermReader *reader, const KeyTerms *keys) {
    StringList forms = {0};
    for (size_t i = 0; i < keys->count; i++)
        LIST_PUSH(reader->arena, &forms, keys->items[i].form);
    return strings_join(reader->arena, &forms, " ");
}
