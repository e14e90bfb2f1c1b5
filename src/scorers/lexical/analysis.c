/* Reads an item, and finds the term of the source that stands for each word of the output. */
#include "analysis.h"
#include "assay/base/utf8.h"

#include <string.h>

enum { ROUNDING_CANDIDATES = 400, SHORTEST_ROOT = 5, LONGEST_ACRONYM = 6, ACRONYM_REACH = 2000 /* words */ };

/* Keys to 1 + the number of a term that the source has. */
typedef struct {
    Map roots, groups, initials, ideographs;
} RelatedTerms;

static void note(Arena *arena, Map *map, const void *key, size_t size, const LexicalTerm *term) {
    int64_t *number = map_put(arena, map, key, size);
    if (!*number)
        *number = term->number + 1;
}

static LexicalTerm *recall(const Analysis *analysis, const Map *map, const void *key, size_t size) {
    const int64_t *number = map_find(map, key, size);
    return number ? analysis->term_list.items[*number - 1] : NULL;
}

/* "World Health Organization" stands for "WHO". */
static void note_initials(Analysis *analysis, RelatedTerms *kin, const LexicalToken *first,
                          const LexicalToken *end) {
    char initials[LONGEST_ACRONYM];
    size_t size = 0;
    for (const LexicalToken *token = first; token < end && size < sizeof initials; token++) {
        if (!token->is_capital && !token_spells(token, "of") && !token_spells(token, "and"))
            break;
        if (token->is_capital)
            initials[size++] = token->form->spelling[0];
        if (size > 1)
            note(analysis->arena, &kin->initials, initials, size, first->term);
    }
}

/* The next Chinese character of a word, or 0. Words that share one are often near in meaning. */
static uint32_t next_ideograph(const char **at) {
    while (**at) {
        const uint32_t letter = utf8_next(at);
        if (letter >= 0x4E00 && letter <= 0x9FFF)
            return letter;
    }
    return 0;
}

static void index_source(Analysis *analysis, RelatedTerms *kin) {
    Arena *arena = analysis->arena;
    const LexicalToken *end = analysis->source.tokens.items + analysis->source.tokens.count;
    for (const LexicalToken *token = analysis->source.tokens.items; token < end; token++) {
        LexicalTerm *term = token->term,
                    *compound = token + 1 < end ? analysis_compound(analysis, token) : NULL;
        if (token->quantity && token != token->quantity->first && term == token->quantity->first->term)
            continue;
        if (compound) {
            LIST_PUSH(arena, &compound->places, token);
            compound->prose_count += !token->is_key;
        }
        LIST_PUSH(arena, &term->places, token);
        term->prose_count += !token->is_key;
        if (token->is_capital && token->is_content)
            note_initials(analysis, kin, token, end);
        if (term->places.count > 1 || token->quantity || !token->is_content)
            continue;
        const Entry *entry = &token->form->entry;
        note(arena, &kin->roots, entry->stem, word_root_size(entry->stem), term);
        for (size_t i = 0; i < SENSES && entry->groups[i]; i++)
            note(arena, &kin->groups, &entry->groups[i], sizeof entry->groups[i], term);
        const char *at = analysis->is_english ? "" : token->form->spelling;
        for (uint32_t letter; (letter = next_ideograph(&at)) != 0;)
            note(arena, &kin->ideographs, &letter, sizeof letter, term);
    }
}

static LexicalTerm *find_quantity(const Analysis *analysis, const Quantity *ours) {
    for (size_t i = 0; i < MIN(analysis->source.quantities.count, ROUNDING_CANDIDATES); i++)
        if (quantity_follows(ours, analysis->source.quantities.items[i]))
            return analysis->source.quantities.items[i]->first->term;
    return NULL;
}

/* "single sign-on" stands for "SSO". Without capitals, two initials would too often be chance. */
static LexicalTerm *find_spelt_out(const Analysis *analysis, const char *acronym) {
    const size_t size = strlen(acronym), count = MIN(analysis->source.tokens.count, ACRONYM_REACH);
    for (size_t i = 0; size > 2 && size <= LONGEST_ACRONYM && i + size <= count; i++) {
        const LexicalToken *first = &analysis->source.tokens.items[i];
        size_t same = 0;
        while (same < size && first[same].form->spelling[0] == acronym[same] &&
               first[same].clause == first->clause && (first[same].is_content || same + 1 == size))
            same++;
        if (same == size)
            return first->term;
    }
    return NULL;
}

static TokenMatch link_to(LexicalTerm *term, MatchKind match) {
    return (TokenMatch){.term = term, .match = match};
}

static TokenMatch match_word(const Analysis *analysis, const RelatedTerms *kin, const LexicalToken *token) {
    const Text *output = &analysis->output;
    const TokenSpan sentence = output->sentences.items[token->sentence];
    /* "Wi-Fi" is "WiFi", whatever else the source says with either half. */
    for (const LexicalToken *first = MAX(token, output->tokens.items + sentence.first + 1) - 1;
         first <= token && first + 1 < output->tokens.items + sentence.end; first++) {
        LexicalTerm *compound = analysis_compound(analysis, first);
        if (compound && compound->places.count)
            return link_to(compound, MATCH_STEM);
    }
    if (token->term->places.count)
        return link_to(token->term, MATCH_STEM);
    if (token->term->is_asked)
        return link_to(token->term, MATCH_ASKED);
    const Entry *entry = &token->form->entry;
    LexicalTerm *term = NULL;
    if (token->quantity) {
        term = find_quantity(analysis, token->quantity);
    } else if (token->is_content) {
        const char *last = output->string + token->segment.end_byte - 1;
        if (*last >= 'A' && *last <= 'Z')
            term = recall(analysis, &kin->initials, token->form->spelling, strlen(token->form->spelling));
        if (!term && *last >= 'A' && *last <= 'Z')
            term = find_spelt_out(analysis, token->form->spelling);
        if (!term && strlen(entry->stem) >= SHORTEST_ROOT)
            term = recall(analysis, &kin->roots, entry->stem, word_root_size(entry->stem));
    }
    if (term)
        return link_to(term, MATCH_ROOT);
    for (size_t i = 0; i < SENSES && entry->groups[i] && !term && !token->quantity; i++)
        term = recall(analysis, &kin->groups, &entry->groups[i], sizeof entry->groups[i]);
    const char *at = token->is_content && !token->quantity ? token->form->spelling : "";
    for (uint32_t letter; !term && (letter = next_ideograph(&at)) != 0;)
        term = recall(analysis, &kin->ideographs, &letter, sizeof letter);
    return term ? link_to(term, MATCH_SYNONYM) : link_to(token->term, MATCH_NONE);
}

static void find_matches(Analysis *analysis) {
    RelatedTerms kin = {0};
    index_source(analysis, &kin);
    for (size_t i = 0; i < analysis->question.tokens.count; i++)
        analysis->question.tokens.items[i].term->is_asked = true;
    analysis->links = ARENA_NEW(analysis->arena, TokenMatch, analysis->output.tokens.count);
    for (size_t i = 0; i < analysis->output.tokens.count; i++) {
        const LexicalToken *token = &analysis->output.tokens.items[i];
        analysis->links[i] = match_word(analysis, &kin, token);
        token->term->output_count++;
    }
}

static void read_text(Analysis *analysis, Text *text, const char *string) {
    tokens_read(analysis, string, text);
    tables_read(analysis, text);
    quantities_read(analysis, text);
    clauses_read(analysis, text);
}

const Analysis *analysis_make(Arena *arena, const Lexicon *lexicon, const Item *item) {
    Analysis *analysis = ARENA_NEW(arena, Analysis, 1);
    *analysis = (Analysis){
        .arena = arena, .lexicon = lexicon, .lang = item->lang, .is_english = lexicon_covers(item->lang)};
    analysis->numbers = analysis->is_english ? NULL : text_number_style(item->lang);
    read_text(analysis, &analysis->source, item->source);
    if (!analysis->source.tokens.count)
        return NULL;
    analysis->assertions = assertions_read(arena, item->output, item->question, item->lang);
    read_text(analysis, &analysis->output, item->output);
    read_text(analysis, &analysis->question, item->question);
    find_matches(analysis);
    records_read(analysis);
    hours_read(analysis);
    align_output(analysis);
    return analysis;
}
