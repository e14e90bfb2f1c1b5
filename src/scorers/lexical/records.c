/* Reads the fields of a record, in indented lines or JSON, and checks what an output says of them. */
#include "analysis.h"
#include "assay/base/strings.h"

#include <ctype.h>
#include <string.h>

enum { KEY_REACH = 3 /* the words of a key may stand this far apart in the output */, BRACE_DEPTH = 1000 };

#define NUMBER_STRENGTH 0.6

static FieldState read_state(const Text *text, const LexicalToken *value) {
    static const struct {
        const char *spelling;
        FieldState state;
    } states[] = {{"true", FIELD_TRUE}, {"yes", FIELD_TRUE},    {"false", FIELD_FALSE},
                  {"no", FIELD_FALSE},  {"null", FIELD_NULL},   {"none", FIELD_NULL},
                  {"nil", FIELD_NULL},  {"unknown", FIELD_NULL}};
    const char *after = text->string + value->segment.end_byte;
    after += strspn(after, " ");
    /* "No, I will not" in a transcript is no value. */
    if (*after == ',' && after[1] == ' ' && isalpha((unsigned char)after[2]) &&
        strlen(value->form->spelling) < 4)
        return FIELD_OTHER;
    for (size_t i = 0; i < COUNT_OF(states) && strchr("\r\n,}\"'", *after); i++)
        if (token_spells(value, states[i].spelling))
            return states[i].state;
    return FIELD_OTHER;
}

static bool is_telling(const LexicalToken *part) {
    return part->is_content && !part->quantity && !token_is(part, CLASS_GENERIC);
}

/* The term of a part of a key that is joined to the next, as "takeout" is of "TakeOut"; or NULL. */
static LexicalTerm *compound_at(const Analysis *analysis, const SourceField *field,
                                const LexicalToken *part) {
    return part < field->key_last ? analysis_compound(analysis, part) : NULL;
}

static void offer_key(LexicalTerm *term, const SourceField *field) {
    const SourceField *other = term->field;
    if (!other || field->key_last - field->key < other->key_last - other->key)
        term->field = field;
    /* The records of a list repeat their keys, and a word cannot tell which of them it means. */
    else if (other->key->term == field->key->term && other->key_last->term == field->key_last->term &&
             other->state != field->state)
        term->key_count++;
}

static SourceField *read_field(Analysis *analysis, const LexicalToken *key, size_t depth) {
    const Text *source = &analysis->source;
    const LexicalToken *end = source->tokens.items + source->tokens.count;
    SourceField *field = ARENA_NEW(analysis->arena, SourceField, 1);
    *field = (SourceField){.key = key, .key_last = key, .depth = depth};
    while (field->key_last + 1 < end && field->key_last[1].is_key &&
           !strchr(":\"'", source->string[field->key_last->segment.end_byte]))
        field->key_last++;
    if (field->key_last + 1 < end && !field->key_last[1].is_key) {
        field->value = field->key_last + 1;
        field->state = read_state(source, field->value);
    }
    SourceField *parent = analysis->fields.count ? analysis->fields.items[analysis->fields.count - 1] : NULL;
    while (parent && parent->depth >= depth)
        parent = parent->parent;
    field->parent = parent && !parent->value ? parent : NULL;
    if (field->parent && field->state != FIELD_OTHER &&
        (parent->state == FIELD_OTHER || field->state < parent->state))
        parent->state = field->state;
    return field;
}

void records_read(Analysis *analysis) {
    const Text *source = &analysis->source;
    size_t braces = 0, indent = 0;
    const char *at = source->string;
    for (size_t i = 0; i < source->tokens.count; i++) {
        const LexicalToken *token = &source->tokens.items[i];
        if (!token->is_key)
            continue;
        for (; at < source->string + token->segment.start_byte; at++) {
            braces += *at == '{';
            braces -= *at == '}' && braces;
            indent = *at == '\n' ? strspn(at + 1, " \t-") : indent;
        }
        SourceField *field = read_field(analysis, token, braces ? braces * BRACE_DEPTH : indent);
        LIST_PUSH(analysis->arena, &analysis->fields, field);
        i = (size_t)(field->key_last - source->tokens.items);
    }
    for (size_t i = 0; i < analysis->fields.count; i++) {
        const SourceField *field = analysis->fields.items[i];
        for (const LexicalToken *part = field->key; part <= field->key_last; part++) {
            LexicalTerm *compound = compound_at(analysis, field, part);
            if (compound)
                offer_key(compound, field);
            if (is_telling(part))
                offer_key(part->term, field);
        }
    }
}

static bool has_term(const Analysis *analysis, TokenSpan words, const LexicalTerm *term) {
    for (size_t i = words.first; i < words.end; i++)
        if (analysis->links[i].term == term || analysis->output.tokens.items[i].term == term)
            return true;
    return false;
}

/* The share of the key's telling words that are among these. */
static double share_of_key(const Analysis *analysis, const SourceField *field, TokenSpan words) {
    double found = 0, count = 0;
    for (const LexicalToken *part = field->key; part <= field->key_last; part++) {
        /* In "TakeOut" the last word matters, though it is a stop word. */
        if (!is_telling(part) && (part->is_content || part < field->key_last))
            continue;
        count++;
        found += has_term(analysis, words, part->term) ||
                 has_term(analysis, words, compound_at(analysis, field, part)) ||
                 (part > field->key && has_term(analysis, words, compound_at(analysis, field, part - 1)));
    }
    return count > 0 ? found / count : 0;
}

/* "No valet parking" speaks of one member of Parking, and not of the whole. */
static bool names_member(const Analysis *analysis, const SourceField *field, TokenSpan words) {
    for (size_t i = words.first; i < words.end && !field->value; i++) {
        const SourceField *other = analysis->links[i].term->field;
        if (other && other->parent == field)
            return true;
    }
    return false;
}

/* A number beside the words of a key, where the field has another. */
static void check_number(Analysis *analysis, const SourceField *field, TokenSpan near) {
    const Quantity *theirs = field->value ? field->value->quantity : NULL;
    for (size_t i = near.first; i < near.end && theirs && theirs->kind == VALUE_NUMBER; i++) {
        const LexicalToken *token = &analysis->output.tokens.items[i];
        TokenMatch *link = &analysis->links[i];
        if (token_starts_quantity(token) && token->is_content && token->quantity->kind == VALUE_NUMBER &&
            link->match == MATCH_NONE && !token_is(token, CLASS_COUNTING) && !theirs->first->term->used &&
            link->fault.strength < NUMBER_STRENGTH)
            link->fault = (Contradiction){FAULT_QUANTITY, NUMBER_STRENGTH, theirs->first, theirs->last, 0};
    }
}

static ContradictionKind compare_with_field(const LexicalToken *token, const SourceField *field) {
    if (field->state == FIELD_NULL)
        return token->is_unsure ? FAULT_NONE : FAULT_NULL_FIELD;
    return token->is_negated == (field->state != FIELD_FALSE) ? FAULT_FIELD : FAULT_NONE;
}

void records_check(Analysis *analysis, TokenSpan sentence) {
    for (size_t i = sentence.first; i < sentence.end; i++) {
        const LexicalToken *token = &analysis->output.tokens.items[i];
        TokenMatch *link = &analysis->links[i];
        const SourceField *field = link->term->field;
        if (!field || link->term->key_count || !token->is_content || token->quantity)
            continue;
        const TokenSpan near = {MAX(sentence.first + KEY_REACH, i) - KEY_REACH,
                                MIN(sentence.end, i + KEY_REACH + 1)};
        link->field = field;
        link->field_share = share_of_key(analysis, field, near);
        link->has_parent = field->parent && share_of_key(analysis, field->parent, sentence) > 0;
        if (link->field_share > 0.5)
            check_number(analysis, field, near);
        const bool is_plain =
            field->state != FIELD_OTHER ||
            (field->value && field->value->sentence == field->key->sentence &&
             field->key_last + 2 ==
                 analysis->source.tokens.items + analysis->source.sentences.items[field->key->sentence].end);
        const ContradictionKind kind =
            is_plain && link->field_share > 0.5 && !names_member(analysis, field, near)
                ? compare_with_field(token, field)
                : FAULT_NONE;
        /* Prose may bear out what a field denies, and a synonym may mean something else. */
        const double strength = link->term->prose_count || link->match < MATCH_STEM ||
                                        field->state == FIELD_OTHER || !field->value ||
                                        (field->parent && field->parent->parent && !link->has_parent)
                                    ? 0.5
                                    : 1;
        if (kind != FAULT_NONE && (field->value || field->state == FIELD_TRUE || link->match == MATCH_STEM))
            link->fault = (Contradiction){kind, strength * link->field_share, field->key,
                                          field->value ? field->value : field->key_last, 0};
    }
}
