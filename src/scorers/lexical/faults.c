/* Finds where the source's prose has another quantity, unit or name than a word, or says the opposite. */
#include "analysis.h"

enum { CHECKED_PLACES = 24, TELLING_WORDS = 3 };

#define SWAP_STRENGTH 0.8
#define SWAP_LIKENESS 0.6
#define REPEAT_SHARE 0.8
#define UNLIKE_SHARE 0.6 /* of a rival's strength, if just one of the numbers has a unit */

typedef bool (*Rivalry)(const LexicalToken *ours, const LexicalToken *theirs);

static bool is_other_quantity(const LexicalToken *ours, const LexicalToken *theirs) {
    return token_starts_quantity(theirs) &&
           (ours->form->entry.kind != VALUE_ORDINAL || theirs->quantity->value < 100) &&
           theirs->quantity->kind == ours->quantity->kind &&
           (ours->term == theirs->term || quantities_compare(ours->quantity, theirs->quantity)) &&
           !quantity_follows(ours->quantity, theirs->quantity);
}

static bool is_other_name(const LexicalToken *ours, const LexicalToken *theirs) {
    /* A row names its column's header without repeating it. */
    return !(theirs->cell && ours->term->places.count) && theirs->is_capital && theirs->is_content &&
           !theirs->quantity && !theirs->is_key &&
           (theirs->is_name || !(theirs->form->entry.classes & ~(1U << CLASS_LOOSE))) &&
           ours->term != theirs->term;
}

static bool is_other_word(const LexicalToken *ours, const LexicalToken *theirs) {
    return theirs->is_content && !theirs->quantity && !theirs->is_key &&
           ours->is_capital == theirs->is_capital && ours->term != theirs->term;
}

static bool is_opposite(const LexicalToken *ours, const LexicalToken *theirs) {
    return ours->is_negated == theirs->is_negated && !theirs->is_key &&
           entries_oppose(&ours->form->entry, &theirs->form->entry);
}

/* The share of these content words, but for one, whose bits are set. */
static double share_found(const Analysis *analysis, size_t word, TokenSpan words, uint64_t found,
                          double least) {
    const LexicalToken *tokens = analysis->output.tokens.items;
    const size_t first = analysis->output.sentences.items[tokens[word].sentence].first;
    double count = 0, shared = 0;
    for (size_t i = words.first; i < words.end; i++) {
        const bool is_same_name =
            tokens[word].is_capital && tokens[i].is_capital && (i + 1 == word || word + 1 == i);
        const bool is_found = found >> (i - first) & 1;
        if (i != word && tokens[i].is_content && !token_is(&tokens[i], CLASS_NEGATOR) &&
            (is_found || !is_same_name)) {
            count++;
            shared += is_found;
        }
    }
    return count > 0 || analysis->source.sentences.count > 1 ? shared / MAX(count, least) : 1 / least;
}

/* How much of the rest of a word's sentence, or of its clause, a source sentence has. */
static double share_of_rest(const Analysis *analysis, size_t word, size_t source_sentence) {
    const LexicalToken *token = &analysis->output.tokens.items[word];
    const TokenSpan theirs = analysis->source.sentences.items[source_sentence];
    uint64_t found = 0;
    for (size_t i = theirs.first; i < theirs.end; i++)
        found |= analysis->source.tokens.items[i].term->used;
    /* In a long source, a word or two in common may be chance. */
    const double least = analysis->source.tokens.count > SHORT_SOURCE_WORDS ? TELLING_WORDS : 1;
    const double of_sentence =
        share_found(analysis, word, analysis->output.sentences.items[token->sentence], found, least);
    const double of_clause =
        share_found(analysis, word, analysis->output.clauses.items[token->clause], found, least + 1);
    return MAX(of_sentence, 0.9 * of_clause);
}

/* The rival in the shortlisted sentences that fits the word's place best. One that the output also has is
 * none. */
static Contradiction find_rival(const Analysis *analysis, size_t word, ContradictionKind kind,
                                Rivalry is_rival) {
    const LexicalToken *ours = &analysis->output.tokens.items[word], *source = analysis->source.tokens.items;
    const TokenMatch *link = &analysis->links[word];
    const Shortlist *sentences = &analysis->fits[ours->sentence].sources;
    Contradiction best = {0};
    for (size_t i = 0; i < sentences->count; i++) {
        const TokenSpan sentence = analysis->source.sentences.items[sentences->index[i]];
        for (const LexicalToken *theirs = source + sentence.first; theirs < source + sentence.end; theirs++) {
            if (!is_rival(ours, theirs) || (theirs->term->used && theirs->term != link->term))
                continue;
            const double likeness = align_likeness(analysis, word, theirs),
                         rest = share_of_rest(analysis, word, theirs->sentence);
            double strength = 0.65 * rest + 0.35 * MIN(2 * likeness, 1);
            if (kind == FAULT_QUANTITY && !ours->quantity->unit != !theirs->quantity->unit)
                strength *= UNLIKE_SHARE;
            /* The source has our word too: the rival must fit clearly better. */
            if (link->match >= MATCH_ROOT && theirs->term != link->term)
                strength *= link->rank <= (int)i ? MAX(likeness - link->likeness - 0.1, 0)
                                                 : CLAMP(0.6 + likeness - 2 * link->likeness, 0, 1);
            if (strength > best.strength)
                best = (Contradiction){kind, strength, theirs,
                                       theirs->quantity ? theirs->quantity->last : theirs, 0};
        }
    }
    return best;
}

static Contradiction check_quantity(const Analysis *analysis, size_t word) {
    const Quantity *ours = analysis->output.tokens.items[word].quantity;
    const LexicalTerm *term = analysis->links[word].term;
    bool is_borne_out = false;
    for (size_t i = 0; i < term->places.count && !is_borne_out; i++)
        is_borne_out = i == CHECKED_PLACES || !term->places.items[i]->quantity ||
                       quantity_follows(ours, term->places.items[i]->quantity);
    Contradiction fault = find_rival(analysis, word, FAULT_QUANTITY, is_other_quantity);
    if (fault.first && fault.first->term == term) {
        /* That the number is the same tells as much as any neighbour. */
        fault.kind = FAULT_UNIT;
        fault.strength = MIN(fault.strength + 0.3, 1);
        return is_borne_out ? (Contradiction){0} : fault;
    }
    fault.strength *= token_is(ours->first, CLASS_COUNTING) && !ours->unit &&
                              analysis->source.tokens.count > SHORT_SOURCE_WORDS
                          ? 0.5
                          : 1;
    return fault;
}

static bool has_negation(const Text *text, size_t sentence) {
    for (size_t i = text->sentences.items[sentence].first; i < text->sentences.items[sentence].end; i++)
        if (text->tokens.items[i].is_negated || token_is(&text->tokens.items[i], CLASS_DOUBT))
            return true;
    return false;
}

/* Whether the sentence at hand has all that this one says, and perhaps more. */
static bool is_repeated(const Text *source, size_t sentence) {
    size_t count = 0;
    for (size_t i = source->sentences.items[sentence].first; i < source->sentences.items[sentence].end; i++) {
        const LexicalToken *token = &source->tokens.items[i];
        if (token->is_content && !token->term->used)
            return false;
        count += token->is_content;
    }
    return count > 1;
}

static Contradiction check_negation(const Analysis *analysis, size_t word) {
    const LexicalToken *ours = &analysis->output.tokens.items[word];
    const TokenMatch *link = &analysis->links[word];
    const LexicalToken *theirs = &analysis->source.tokens.items[link->places.index[0]];
    if (theirs->term != link->term || theirs->is_key || ours->is_unsure ||
        ours->is_negated == theirs->is_negated || !(ours->is_denied || theirs->is_denied))
        return (Contradiction){0};
    for (size_t i = 1; i < link->places.count; i++) {
        const LexicalToken *other = &analysis->source.tokens.items[link->places.index[i]];
        if (other->term == link->term && other->is_negated == ours->is_negated &&
            link->places.value[i] > 0.8 * link->places.value[0])
            return (Contradiction){0};
    }
    const bool is_elsewhere = ours->is_denied ? has_negation(&analysis->source, theirs->sentence)
                                              : has_negation(&analysis->output, ours->sentence);
    const TokenSpan clause = analysis->source.clauses.items[theirs->clause];
    const double share = MAX(share_of_rest(analysis, word, theirs->sentence),
                             is_repeated(&analysis->source, theirs->sentence) ? REPEAT_SHARE : 0);
    return (Contradiction){FAULT_NEGATION, share * (is_elsewhere ? 0.6 : 1),
                           &analysis->source.tokens.items[clause.first],
                           &analysis->source.tokens.items[clause.end - 1], 0};
}

static bool is_only_change(const Analysis *analysis, size_t word) {
    const LexicalToken *tokens = analysis->output.tokens.items;
    const TokenSpan sentence = analysis->output.sentences.items[tokens[word].sentence];
    for (size_t i = sentence.first; i < sentence.end; i++)
        if (tokens[i].is_content && (analysis->links[i].match <= MATCH_SYNONYM) != (i == word))
            return false;
    return true;
}

static void keep_stronger(Contradiction *fault, Contradiction other) {
    if (other.strength > fault->strength)
        *fault = other;
}

void faults_check(Analysis *analysis, size_t word) {
    const LexicalToken *token = &analysis->output.tokens.items[word];
    TokenMatch *link = &analysis->links[word];
    if (token->is_label)
        return;
    if (token_starts_quantity(token))
        link->fault = check_quantity(analysis, word);
    if (token->form->entry.sides[0] && link->rank > 0 && link->likeness < 0.2 && !token->quantity)
        keep_stronger(&link->fault, find_rival(analysis, word, FAULT_OPPOSITE, is_opposite));
    if (!token->is_content || token->quantity)
        return;
    /* A capital that opens a sentence may be a name's, unless the lists know the word. */
    const Entry *entry = &token->form->entry;
    const bool may_be_name =
        token->is_name || (analysis->is_english && token->is_capital &&
                           !(entry->classes & ~(1U << CLASS_LOOSE)) && !entry->groups[0] &&
                           link->match == MATCH_NONE && analysis->source.tokens.count <= SHORT_SOURCE_WORDS);
    if (may_be_name && link->rank > 0 && link->match != MATCH_ASKED && link->match != MATCH_SYNONYM)
        keep_stronger(&link->fault, find_rival(analysis, word, FAULT_NAME, is_other_name));
    /* With no lists to go by, one word changed in a copied sentence is the only sign of a wrong day or month.
     */
    if (!analysis->is_english && is_only_change(analysis, word)) {
        const Contradiction other = find_rival(analysis, word, FAULT_NAME, is_other_word);
        if (other.first && other.strength >= SWAP_STRENGTH && other.first->term != link->term &&
            align_likeness(analysis, word, other.first) >= SWAP_LIKENESS)
            keep_stronger(&link->fault, other);
    }
    if (link->match != MATCH_NONE)
        keep_stronger(&link->fault, check_negation(analysis, word));
}
