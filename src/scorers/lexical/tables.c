/* Reads Markdown tables as records, and checks what an output says of their "Yes" and "No". */
#include "analysis.h"
#include "assay/text/markdown.h"

#define CELL_STRENGTH 0.7

static TokenSpan tokens_of(const Text *text, const MarkdownLine *cell, size_t from) {
    TokenSpan span = {from, from};
    for (size_t i = 0; i < cell->runs.count; i++) {
        const MarkdownRun run = cell->runs.items[i];
        while (span.end < text->tokens.count &&
               (size_t)text->tokens.items[span.end].segment.start_byte < run.end_byte) {
            if (span.first == span.end &&
                (size_t)text->tokens.items[span.end].segment.end_byte <= run.start_byte)
                span.first++;
            span.end++;
        }
    }
    return span;
}

void tables_read(Analysis *analysis, Text *text) {
    const MarkdownLines cells = markdown_cells(analysis->arena, text->string);
    TokenSpans headers = {0};
    TokenSpan own = {0}, subject = {0};
    for (size_t i = 0; i < cells.count; i++) {
        const size_t column = cells.items[i].column;
        own = tokens_of(text, &cells.items[i], own.end);
        if (cells.items[i].kind == MARKDOWN_HEADER_CELL) {
            headers.count = MIN(headers.count, column);
            LIST_PUSH(analysis->arena, &headers, own);
            continue;
        }
        subject = column ? subject : own;
        TableCell *cell = ARENA_NEW(analysis->arena, TableCell, 1);
        *cell = (TableCell){own, column < headers.count ? headers.items[column] : (TokenSpan){0}, subject};
        for (size_t word = own.first; word < own.end; word++)
            text->tokens.items[word].cell = cell;
    }
}

/* The tokens of the sentence at hand that stand for these, as bits; 0 unless it has them all. */
static uint64_t named_by(const Text *source, TokenSpan words) {
    uint64_t used = 0;
    for (const LexicalToken *token = source->tokens.items + words.first;
         token < source->tokens.items + words.end; token++) {
        if (token->is_content && !token->term->used)
            return 0;
        used |= token->is_content ? token->term->used : 0;
    }
    return used;
}

static void check_cell(Analysis *analysis, TokenSpan sentence, const LexicalToken *value) {
    const Text *source = &analysis->source;
    const bool is_no = token_spells(value, "no");
    if (value->cell->own.end - value->cell->own.first > 1 || !(is_no || token_spells(value, "yes")))
        return;
    const uint64_t header = named_by(source, value->cell->header),
                   subject = named_by(source, value->cell->subject);
    if (!header || !subject)
        return;
    /* What is said of the other comes later. */
    const size_t word = sentence.first + 63 - (size_t)__builtin_clzll(header | subject);
    const LexicalToken *tokens = analysis->output.tokens.items;
    const size_t earlier = sentence.first + (size_t)__builtin_ctzll(header | subject);
    if (!tokens[word].cell && tokens[word].clause == tokens[earlier].clause &&
        tokens[word].is_negated != is_no)
        analysis->links[word].fault = (Contradiction){
            FAULT_NEGATION, CELL_STRENGTH, source->tokens.items + value->cell->subject.first, value, 0};
}

void tables_check(Analysis *analysis, TokenSpan sentence) {
    const Shortlist *rows = &analysis->fits[analysis->output.tokens.items[sentence.first].sentence].sources;
    for (size_t i = 0; i < rows->count; i++) {
        const TokenSpan row = analysis->source.sentences.items[rows->index[i]];
        for (size_t word = row.first; word < row.end; word++)
            if (analysis->source.tokens.items[word].cell)
                check_cell(analysis, sentence, &analysis->source.tokens.items[word]);
    }
}
