/* Finds a number, a name or a direction that the source has, but of something else: in another row, or of
 * another plan. A word's binding is how much of its company it also keeps in the source, and a rival's lead
 * is how much more of that company another such word keeps there. */
#include "analysis.h"

#include <math.h>

enum { MOST_COMPANY = 32, CHECKED_PLACES = 8 };

#define FAR_SHARE 0.4 /* of a word's weight, outside the clause */
#define CLEAR_LEAD 0.55
#define BINDING_STRENGTH 0.6

/* The words around one of the output that the source has too. */
typedef struct {
    const LexicalTerm *terms[MOST_COMPANY];
    double weights[MOST_COMPANY];
    size_t count;
} Company;

/* Bits for the members of a company. */
typedef struct {
    uint32_t near, far;
    double weight;
} Kept;

static bool is_near(const LexicalToken *token, const LexicalToken *other, size_t index) {
    if (token->cell)
        return other->cell == token->cell ||
               (index >= token->cell->subject.first && index < token->cell->subject.end);
    return other->clause == token->clause;
}

static void add_member(Company *company, const LexicalTerm *term, double weight) {
    if (!term->places.count)
        return;
    weight /= sqrt(sqrt((double)term->places.count));
    size_t at = 0;
    while (at < company->count && company->terms[at] != term)
        at++;
    if (at == MOST_COMPANY)
        return;
    company->terms[at] = term;
    company->weights[at] = MAX(company->weights[at], weight);
    company->count = MAX(company->count, at + 1);
}

static Company company_of(const Analysis *analysis, TokenSpan sentence, size_t word) {
    const LexicalToken *tokens = analysis->output.tokens.items, *token = tokens + word;
    Company company = {0};
    for (size_t i = sentence.first; i < sentence.end; i++)
        if (tokens[i].is_content && analysis->links[i].term != analysis->links[word].term)
            add_member(&company, analysis->links[i].term,
                       is_near(token, tokens + i, i) && !tokens[i].quantity ? 1 : FAR_SHARE);
    const TokenSpan header = token->cell ? token->cell->header : (TokenSpan){0};
    for (size_t i = header.first; i < MIN(header.end, header.first + SENTENCE_WORDS); i++)
        if (!tokens[i].form->is_stop)
            add_member(&company, tokens[i].term, 1);
    return company;
}

static uint32_t bit_of(const Company *company, const LexicalTerm *term) {
    for (size_t i = 0; i < company->count; i++)
        if (company->terms[i] == term)
            return 1U << i;
    return 0;
}

static Kept kept_by(const Text *source, const Company *company, const LexicalToken *place) {
    const TokenSpan sentence = source->sentences.items[place->sentence],
                    header = place->cell ? place->cell->header : (TokenSpan){0};
    Kept kept = {0};
    for (size_t i = sentence.first; i < sentence.end; i++) {
        const LexicalToken *other = &source->tokens.items[i];
        if (other != place && (other->term->used || other->term->output_count))
            *(is_near(place, other, i) ? &kept.near : &kept.far) |= bit_of(company, other->term);
    }
    for (size_t i = header.first; i < MIN(header.end, header.first + SENTENCE_WORDS); i++)
        kept.near |= bit_of(company, source->tokens.items[i].term);
    for (size_t i = 0; i < company->count; i++)
        kept.weight += company->weights[i] * (kept.near >> i & 1 ? 1 : kept.far >> i & 1 ? FAR_SHARE : 0);
    return kept;
}

static ContradictionKind rivalry(const LexicalToken *ours, const LexicalToken *theirs) {
    const Quantity *a = ours->quantity, *b = theirs->quantity;
    if (a)
        return token_starts_quantity(theirs) && quantities_compare(a, b) && !a->unit == !b->unit &&
                       !quantity_follows(a, b)
                   ? FAULT_QUANTITY
                   : FAULT_NONE;
    if (ours->is_negated == theirs->is_negated && entries_oppose(&ours->form->entry, &theirs->form->entry))
        return FAULT_OPPOSITE;
    return ours->is_name && theirs->is_name ? FAULT_NAME : FAULT_NONE;
}

static void check_word(Analysis *analysis, TokenSpan sentence, size_t word) {
    const Text *source = &analysis->source;
    const LexicalToken *ours = &analysis->output.tokens.items[word];
    TokenMatch *link = &analysis->links[word];
    const Company company = company_of(analysis, sentence, word);
    Kept own = {0};
    for (size_t i = 0; i < link->term->places.count && i < CHECKED_PLACES; i++) {
        const Kept kept = kept_by(source, &company, link->term->places.items[i]);
        own = kept.weight > own.weight ? kept : own;
    }
    link->binding = own.weight;
    const Shortlist *sentences = &analysis->fits[ours->sentence].sources;
    for (size_t i = 0; i < sentences->count && link->term->places.count <= CHECKED_PLACES; i++) {
        const TokenSpan span = source->sentences.items[sentences->index[i]];
        for (const LexicalToken *theirs = source->tokens.items + span.first;
             theirs < source->tokens.items + span.end; theirs++) {
            const ContradictionKind kind = rivalry(ours, theirs);
            if (kind == FAULT_NONE || theirs->term == link->term || (theirs->term->used && !ours->cell))
                continue;
            const Kept kept = kept_by(source, &company, theirs);
            const double lead = kept.weight - own.weight;
            if (lead <= link->rival_lead)
                continue;
            link->rival_lead = lead;
            /* Plain only if nothing speaks for the word's own place. */
            const bool is_plain = lead >= CLEAR_LEAD * (theirs->cell ? FAR_SHARE : 1) &&
                                  !(own.near & ~kept.near) && link->match == MATCH_STEM &&
                                  kind != FAULT_NAME && (theirs->cell || own.near);
            link->is_misplaced |= is_plain && kind == FAULT_QUANTITY && (ours->cell || theirs->cell);
            if (is_plain && link->fault.strength < BINDING_STRENGTH)
                link->fault = (Contradiction){kind, BINDING_STRENGTH, theirs,
                                              theirs->quantity ? theirs->quantity->last : theirs, 0};
        }
    }
}

void bindings_check(Analysis *analysis, TokenSpan sentence) {
    for (size_t word = sentence.first; word < sentence.end; word++) {
        const LexicalToken *token = &analysis->output.tokens.items[word];
        if (token->is_content && (token->quantity || token->is_name || token->form->entry.sides[0]))
            check_word(analysis, sentence, word);
    }
}
