/* Measures each word, and pools the measures over its neighbours, its clause, its sentence and the output. */
#include "measures.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

/* What is measured of each row. Those before POOLED_COUNT are also averaged over the scopes. */
typedef enum {
    IS_NEW,
    IS_NEW_CLAIM, /* new, and on no list of words that any answer uses */
    IS_IN_PAIR,
    IS_IN_TRIPLE,
    IS_NEAR_PARTNER, /* a source sentence has it together with the content word before or after it */
    LIKENESS,
    FIT,
    IS_IN_BEST,
    IS_IN_SHORTLIST,
    IS_NEW_SPECIFIC, /* a name or a quantity */
    FIELD_FAULT,
    HOURS_FAULT,
    PROSE_FAULT,
    IS_META,
    IS_ASKED,
    IS_FIELD_KEPT,
    IS_REPORT,
    IS_ADVICE,
    IS_CAUSE,
    IS_NEW_RARE, /* new, and no word that paraphrases often use */
    POOLED_COUNT,
    MATCH = POOLED_COUNT,
    PROSE_COUNT,
    OUTPUT_COUNT,
    LETTERS,
    IS_NAME,
    QUANTITY_KIND,
    IS_OPINION,
    IS_FILLER,
    IS_NEGATED,
    IS_UNSURE,
    IS_QUOTED,
    IS_BRACKETED,
    FIELD_STATE,
    FIELD_SHARE,
    HAS_PARENT,
    IS_MEMBER,
    IS_GROUP,
    FIELD_PROSE,

    FITS_HOURS,
    QUANTITY_FAULT,
    NAME_FAULT,
    SENSE_FAULT,
    NEW_RUN,
    NEW_BEFORE,
    NEW_AFTER,
    PLACE_IN_SENTENCE,
    /* Of the clause and the sentence. */
    CLAUSE_ROWS,
    CLAUSE_NEW_CLAIMS,
    SENTENCE_ROWS,
    SENTENCE_NEW_CLAIMS,
    NEW_BEYOND_OUTPUT,
    PAIRS_BELOW_OUTPUT,
    REST_NEW_CLAIMS, /* the share in the other sentences */

    BEST_FIT,
    SECOND_FIT,
    PLACE_IN_OUTPUT,
    SENTENCES_LEFT,
    IS_LIST_ITEM,
    IS_HEADING,
    HAS_OPENER,
    HAS_CLOSER,
    HAS_HEDGE,
    HAS_READER,
    HAS_WRITER,
    HAS_NEGATOR,
    HAS_CITATION,
    /* Of the item. */
    OUTPUT_WORDS,
    LENGTH_RATIO,
    HAS_QUESTION,
    KEY_SHARE,
    SOURCE_WORDS,
    QUESTION_WORDS,
    IS_MARKED_UP, /* with bold or citation markers */
    CONTRACTIONS, /* their share of the output's words */
    /* Of the claim. */
    IS_CITED,
    IS_CELL,
    IS_TAG, /* in the few words before a colon */
    OPENS_REASON,
    OPENS_ASIDE, /* the clause follows a comma, or starts with "which" or "and" */
    IS_LAST_CLAUSE,
    ROWS_LEFT,
    NEW_TO_END, /* the share of the rows from here to the sentence's end */
    RARE_NEAR,  /* counts of IS_NEW_RARE */
    RARE_IN_CLAUSE,
    RARE_TO_END,
    RARE_ELSEWHERE,
    HAS_SUM,
    HAS_SUM_WORD,
    /* Of the word. */
    IS_SUM,
    BINDING,
    RIVAL_LEAD,
    DIGITS,
    HAS_UNIT,
    IS_ROUGH,
    IS_SPELT,
    IS_ABSOLUTE,
    HAS_OPPOSITE,
    IS_DENIED,
    AFTER_ARTICLE,
    IS_UNLISTED, /* no list knows the word, as none knows most concrete things */
    MEASURE_COUNT
} Measure;

typedef enum {
    SCOPE_NEAR,
    SCOPE_CLAUSE,
    SCOPE_SENTENCE,
    SCOPE_PREVIOUS,
    SCOPE_NEXT,
    SCOPE_OUTPUT,
    SCOPE_COUNT
} Scope;

enum { NEAR_ROWS = 2, PARTNER_PLACES = 24, PARTNER_REACH = 8, SIDE_ROWS = 4, REASON_REACH = 6 };

/* How many of the pooled measures, from the first, each scope takes. */
static const size_t scope_widths[SCOPE_COUNT] = {IS_META + 1, IS_FIELD_KEPT + 1, POOLED_COUNT,
                                                 FIT + 1,     FIT + 1,           IS_META + 1};

/* 1 where more of a measure can only make a fault likelier, and -1 where less can. */
static const int8_t directions[MEASURE_COUNT] = {[IS_NEW] = 1,
                                                 [IS_NEW_CLAIM] = 1,
                                                 [IS_IN_PAIR] = -1,
                                                 [IS_IN_TRIPLE] = -1,
                                                 [IS_NEAR_PARTNER] = -1,
                                                 [LIKENESS] = -1,
                                                 [FIT] = -1,
                                                 [IS_IN_BEST] = -1,
                                                 [IS_IN_SHORTLIST] = -1,
                                                 [IS_NEW_SPECIFIC] = 1,
                                                 [FIELD_FAULT] = 1,
                                                 [HOURS_FAULT] = 1,
                                                 [PROSE_FAULT] = 1,
                                                 [IS_META] = -1,
                                                 [MATCH] = -1,
                                                 [FITS_HOURS] = -1,
                                                 [QUANTITY_FAULT] = 1,
                                                 [NAME_FAULT] = 1,
                                                 [SENSE_FAULT] = 1,
                                                 [NEW_RUN] = 1,
                                                 [NEW_BEFORE] = 1,
                                                 [NEW_AFTER] = 1,
                                                 [CLAUSE_NEW_CLAIMS] = 1,
                                                 [SENTENCE_NEW_CLAIMS] = 1,
                                                 [BEST_FIT] = -1,
                                                 [NEW_BEYOND_OUTPUT] = 1,
                                                 [PAIRS_BELOW_OUTPUT] = 1,
                                                 [IS_SUM] = -1,
                                                 [IS_NEW_RARE] = 1,
                                                 [RARE_NEAR] = 1,
                                                 [RARE_IN_CLAUSE] = 1,
                                                 [RIVAL_LEAD] = 1,
                                                 [NEW_TO_END] = 1};

size_t features_width(void) {
    size_t width = MEASURE_COUNT;
    for (size_t scope = 0; scope < SCOPE_COUNT; scope++)
        width += scope_widths[scope];
    return width;
}

const int8_t *features_directions(Arena *arena) {
    int8_t *all = ARENA_NEW(arena, int8_t, features_width());
    memcpy(all, directions, MEASURE_COUNT);
    for (size_t scope = 0, at = MEASURE_COUNT; scope < SCOPE_COUNT; at += scope_widths[scope++])
        memcpy(all + at, directions, scope_widths[scope]);
    return all;
}

/* The longest run of words around this one that the source has in the same order, as far as 3. */
static int copied_run(const Analysis *analysis, size_t word) {
    const TokenMatch *links = analysis->links;
    const LexicalToken *start = analysis->source.tokens.items, *end = start + analysis->source.tokens.count;
    const TokenSpan sentence = analysis->output.sentences.items[analysis->output.tokens.items[word].sentence];
    int longest = 0;
    for (size_t i = 0; i < links[word].places.count; i++) {
        const LexicalToken *place = start + links[word].places.index[i];
        size_t before = 0, after = 0;
        if (place->term != links[word].term)
            continue;
        while (before < 2 && word - before > sentence.first && place - before > start &&
               (place - before - 1)->term == links[word - before - 1].term)
            before++;
        while (after < 2 && word + after + 1 < sentence.end && place + after + 1 < end &&
               place[after + 1].term == links[word + after + 1].term)
            after++;
        longest = MAX(longest, (int)(before + after + 1));
    }
    return longest;
}

static bool stand_together(const LexicalTerm *a, const LexicalTerm *b) {
    for (size_t i = 0, k = 0;
         i < MIN(a->places.count, PARTNER_PLACES) && k < MIN(b->places.count, PARTNER_PLACES);) {
        const ptrdiff_t distance = a->places.items[i] - b->places.items[k];
        if (distance >= -PARTNER_REACH && distance <= PARTNER_REACH)
            return true;
        i += distance < 0;
        k += distance > 0;
    }
    return false;
}

static float fault_of(const TokenMatch *link, ContradictionKind first, ContradictionKind last) {
    return link->fault.kind >= first && link->fault.kind <= last ? (float)link->fault.strength : 0;
}

static void measure_manner(const Analysis *analysis, size_t word, float *values) {
    const Text *output = &analysis->output;
    const LexicalToken *token = &output->tokens.items[word];
    const TokenMatch *link = &analysis->links[word];
    const Quantity *quantity = token->quantity;
    const Entry *entry = &token->form->entry;
    const TokenSpan clause = output->clauses.items[token->clause],
                    sentence = output->sentences.items[token->sentence];
    const LexicalToken *opening = &output->tokens.items[clause.first];
    const char *after = output->string + output->tokens.items[clause.end - 1].segment.end_byte;
    values[IS_CELL] = (float)(token->cell != NULL);
    values[IS_TAG] = (float)(clause.first == sentence.first && after[strspn(after, "*")] == ':');
    for (size_t i = MAX(sentence.first + REASON_REACH, word) - REASON_REACH; i <= word; i++)
        values[OPENS_REASON] += (float)token_is(&output->tokens.items[i], CLASS_REASON);
    values[OPENS_ASIDE] = clause.first == sentence.first
                              ? -1
                              : (float)(2 * opening->after_pause + token_is(opening, CLASS_JOINT));
    values[IS_LAST_CLAUSE] = (float)(clause.end == sentence.end);
    values[IS_SUM] = (float)(link->sum != NULL);
    values[BINDING] = (float)link->binding;
    values[RIVAL_LEAD] = (float)link->rival_lead;
    values[DIGITS] = quantity && quantity->step > 0 ? (float)log10(1 + quantity->value / quantity->step) : -1;
    values[HAS_UNIT] = (float)(quantity && quantity->unit);
    values[IS_ROUGH] = (float)(quantity && quantity->is_rough);
    values[IS_SPELT] = (float)(quantity && entry->kind);
    values[IS_ABSOLUTE] = token_is(token, CLASS_ABSOLUTE);
    values[HAS_OPPOSITE] = (float)(entry->sides[0] != 0);
    values[IS_DENIED] = token->is_denied;
    if (word > sentence.first)
        values[AFTER_ARTICLE] = (float)(token_spells(token - 1, "a") + token_spells(token - 1, "an") -
                                        token_spells(token - 1, "the"));
    values[IS_UNLISTED] = (float)(!entry->classes && !entry->groups[0] && !entry->sides[0]);
}

static void measure_word(const Analysis *analysis, size_t word, float *values) {
    const uint32_t common = 1U << CLASS_META | 1U << CLASS_FILLER | 1U << CLASS_REPORT | 1U << CLASS_CLOSER |
                            1U << CLASS_WRITER | 1U << CLASS_NEGATOR | 1U << CLASS_COUNTING |
                            1U << CLASS_ROUGH;
    const LexicalToken *token = &analysis->output.tokens.items[word];
    const TokenMatch *link = &analysis->links[word];
    const bool is_new = link->match == MATCH_NONE && token->is_content && !link->fits_hours;
    const int run = copied_run(analysis, word);
    values[IS_NEW] = is_new ? 1 : link->match == MATCH_SYNONYM ? 0.5F : 0;
    values[IS_NEW_CLAIM] = (float)(is_new && !(token->form->entry.classes & common));
    values[IS_NEW_RARE] = (float)(is_new && !token_is(token, CLASS_LOOSE) && !token->form->entry.kind);
    values[IS_IN_PAIR] = (float)(run >= 2);
    values[IS_IN_TRIPLE] = (float)(run >= 3);
    values[LIKENESS] = (float)link->likeness;
    values[FIT] = (float)link->fit;
    values[IS_IN_BEST] = (float)(link->rank == 0);
    values[IS_IN_SHORTLIST] = (float)(link->rank < SHORTLIST);
    values[IS_NEW_SPECIFIC] =
        (float)(is_new && (token->is_name || token->quantity) && !token_is(token, CLASS_COUNTING));
    values[FIELD_FAULT] = fault_of(link, FAULT_FIELD, FAULT_NULL_FIELD);
    values[HOURS_FAULT] = fault_of(link, FAULT_HOURS, FAULT_HOURS);
    values[PROSE_FAULT] = fault_of(link, FAULT_QUANTITY, FAULT_OPPOSITE);
    values[IS_META] = token_is(token, CLASS_META);
    values[IS_ASKED] = token->term->is_asked;
    values[IS_FIELD_KEPT] = (float)(link->field && link->field_share > 0.5 && link->fault.kind == FAULT_NONE);
    values[IS_REPORT] = token_is(token, CLASS_REPORT);
    values[IS_ADVICE] = token_is(token, CLASS_ADVICE);
    values[IS_CAUSE] = token_is(token, CLASS_CAUSE);
    values[MATCH] = (float)link->match;
    values[PROSE_COUNT] = (float)link->term->prose_count;
    values[OUTPUT_COUNT] = (float)token->term->output_count;
    values[LETTERS] = (float)(token->segment.end_byte - token->segment.start_byte);
    values[IS_NAME] = token->is_name;
    values[QUANTITY_KIND] = token->quantity ? (float)token->quantity->kind : 0;
    values[IS_OPINION] = token_is(token, CLASS_OPINION);
    values[IS_FILLER] = token_is(token, CLASS_FILLER);
    values[IS_NEGATED] = token->is_negated;
    values[IS_UNSURE] = token->is_unsure;
    values[IS_QUOTED] = token->is_quoted;
    values[IS_BRACKETED] = token->is_bracketed;
    values[FIELD_STATE] = link->field ? (float)link->field->state : -1;
    values[FIELD_SHARE] = (float)link->field_share;
    values[HAS_PARENT] = link->has_parent;
    values[IS_MEMBER] = (float)(link->field && link->field->parent && link->field->parent->parent);
    values[IS_GROUP] = (float)(link->field && !link->field->value);
    values[FIELD_PROSE] = link->field ? (float)link->term->prose_count : -1;
    values[FITS_HOURS] = link->fits_hours;
    values[QUANTITY_FAULT] = fault_of(link, FAULT_QUANTITY, FAULT_UNIT);
    values[NAME_FAULT] = fault_of(link, FAULT_NAME, FAULT_NAME);
    values[SENSE_FAULT] = fault_of(link, FAULT_NEGATION, FAULT_OPPOSITE);
    measure_manner(analysis, word, values);
}

/* Fills in what all the rows share. Today's models write more freely than those of RAGTruth, and these
 * measures let the trees tell. */
static void measure_item(const Analysis *analysis, float *values) {
    const Text *output = &analysis->output;
    size_t contractions = 0, markers = 0;
    for (size_t i = 0; i < output->tokens.count; i++) {
        const WordForm *form = output->tokens.items[i].form;
        contractions += form->is_stop && strchr(form->spelling, '\'');
    }
    for (size_t i = 0; i < analysis->assertions.count; i++)
        markers += analysis->assertions.items[i].markers.count;
    values[OUTPUT_WORDS] = (float)output->tokens.count;
    /* Coarse, or the trees would know each source by its length. */
    values[SOURCE_WORDS] = (float)ilogb((double)analysis->source.tokens.count);
    values[QUESTION_WORDS] = (float)ilogb(1 + (double)analysis->question.tokens.count);
    values[LENGTH_RATIO] = values[OUTPUT_WORDS] / (float)analysis->source.tokens.count;
    values[HAS_QUESTION] = (float)(analysis->question.tokens.count > 0);
    values[KEY_SHARE] =
        (float)((float)analysis->fields.count / (float)analysis->source.sentences.count > 0.25F);
    values[IS_MARKED_UP] = (float)((markers > 0) + (strstr(output->string, "**") != NULL));
    values[CONTRACTIONS] = (float)contractions / MAX(values[OUTPUT_WORDS], 1);
}

/* Fills in what all the rows of a sentence share. */
static void measure_sentence(const Analysis *analysis, size_t index, const Assertion *assertion,
                             float *values) {
    const Text *output = &analysis->output;
    const TokenSpan sentence = output->sentences.items[index];
    const LexicalToken *first = &output->tokens.items[sentence.first],
                       *last = &output->tokens.items[sentence.end - 1];
    uint32_t classes = 0;
    for (const LexicalToken *token = first; token <= last; token++) {
        classes |= token->form->entry.classes;
        values[HAS_CITATION] += (float)(token > first && token->is_label);
        values[HAS_SUM] += (float)(analysis->links[token - output->tokens.items].sum != NULL);
    }
    const bool is_numbered = sentence.first && first[-1].is_label &&
                             token_followed_by(output, first - 1, ".") &&
                             isdigit((unsigned char)first[-1].form->spelling[0]);
    values[IS_LIST_ITEM] = is_numbered ? 2 : (float)(assertion->kind == ASSERTION_ITEM);
    values[IS_CITED] = (float)(assertion->markers.count > 0);
    values[IS_HEADING] = (float)(output->string[last->segment.end_byte] == ':');
    values[BEST_FIT] = (float)analysis->fits[index].sources.value[0];
    values[SECOND_FIT] = (float)analysis->fits[index].sources.value[1];
    values[PLACE_IN_OUTPUT] = (float)sentence.first / (float)output->tokens.count;
    values[SENTENCES_LEFT] = (float)(output->sentences.count - index - 1);
    values[HAS_OPENER] = token_is(first, CLASS_OPENER);
    values[HAS_CLOSER] = (float)((classes & 1U << CLASS_CLOSER) != 0);
    values[HAS_HEDGE] = (float)((classes & 1U << CLASS_HEDGE) != 0);
    values[HAS_READER] = (float)((classes & 1U << CLASS_READER) != 0);
    values[HAS_WRITER] = (float)((classes & 1U << CLASS_WRITER) != 0);
    values[HAS_NEGATOR] = (float)((classes & 1U << CLASS_NEGATOR) != 0);
    values[HAS_SUM_WORD] = (float)((classes & 1U << CLASS_SUM) != 0);
}

/* The rows of each clause or sentence, and running sums of the pooled measures. */
typedef struct {
    TokenSpan *clauses, *sentences;
    double (*sums)[POOLED_COUNT]; /* [row + 1] */
} Pools;

static float pool_sum(const Pools *pools, TokenSpan rows, size_t measure) {
    return (float)(pools->sums[rows.end][measure] - pools->sums[rows.first][measure]);
}

static void pool_row(const Features *features, const Pools *pools, size_t index, float *values) {
    const FeatureRow *row = &features->rows[index];
    const TokenSpan clause = pools->clauses[row->clause], sentence = pools->sentences[row->sentence],
                    none = {0};
    const TokenSpan scopes[SCOPE_COUNT] = {
        {MAX(sentence.first + NEAR_ROWS, index) - NEAR_ROWS, MIN(sentence.end, index + NEAR_ROWS + 1)},
        clause,
        sentence,
        sentence.first ? pools->sentences[features->rows[sentence.first - 1].sentence] : none,
        sentence.end < features->count ? pools->sentences[features->rows[sentence.end].sentence] : none,
        {0, features->count}};
    float *pooled = values + MEASURE_COUNT;
    for (size_t scope = 0; scope < SCOPE_COUNT; scope++) {
        /* A sentence that is not there is taken to be like the one that is. */
        const TokenSpan rows = scopes[scope].end ? scopes[scope] : sentence;
        for (size_t measure = 0; measure < scope_widths[scope]; measure++)
            *pooled++ = pool_sum(pools, rows, measure) / (float)(rows.end - rows.first);
    }
    TokenSpan run = {index, index};
    while (run.end < sentence.end && pool_sum(pools, (TokenSpan){run.end, run.end + 1}, IS_NEW) > 0)
        run.end++;
    while (run.end > index && run.first > sentence.first &&
           pool_sum(pools, (TokenSpan){run.first - 1, run.first}, IS_NEW) > 0)
        run.first--;
    values[NEW_RUN] = (float)(run.end - run.first);
    values[NEW_BEFORE] =
        pool_sum(pools, (TokenSpan){MAX(sentence.first + SIDE_ROWS, index) - SIDE_ROWS, index}, IS_NEW_CLAIM);
    values[NEW_AFTER] =
        pool_sum(pools, (TokenSpan){index + 1, MIN(sentence.end, index + SIDE_ROWS + 1)}, IS_NEW_CLAIM);
    values[PLACE_IN_SENTENCE] = (float)(index - sentence.first) / (float)(sentence.end - sentence.first);
    values[ROWS_LEFT] = (float)(sentence.end - index);
    values[NEW_TO_END] = pool_sum(pools, (TokenSpan){index, sentence.end}, IS_NEW) / values[ROWS_LEFT];
    values[RARE_NEAR] = pool_sum(pools, scopes[SCOPE_NEAR], IS_NEW_RARE);
    values[RARE_IN_CLAUSE] = pool_sum(pools, clause, IS_NEW_RARE);
    values[RARE_TO_END] = pool_sum(pools, (TokenSpan){index, sentence.end}, IS_NEW_RARE);
    values[RARE_ELSEWHERE] = pool_sum(pools, scopes[SCOPE_OUTPUT], IS_NEW_RARE) - values[RARE_IN_CLAUSE];
    values[CLAUSE_ROWS] = (float)(clause.end - clause.first);
    values[CLAUSE_NEW_CLAIMS] = pool_sum(pools, clause, IS_NEW_CLAIM);
    values[SENTENCE_ROWS] = (float)(sentence.end - sentence.first);
    values[SENTENCE_NEW_CLAIMS] = pool_sum(pools, sentence, IS_NEW_CLAIM);
    const TokenSpan all = scopes[SCOPE_OUTPUT];
    const float others = (float)features->count - values[SENTENCE_ROWS] + 1;
    values[REST_NEW_CLAIMS] = (pool_sum(pools, all, IS_NEW_CLAIM) - values[SENTENCE_NEW_CLAIMS]) / others;
    values[NEW_BEYOND_OUTPUT] = values[SENTENCE_NEW_CLAIMS] / values[SENTENCE_ROWS] - values[REST_NEW_CLAIMS];
    values[PAIRS_BELOW_OUTPUT] = pool_sum(pools, all, IS_IN_PAIR) / (float)features->count -
                                 pool_sum(pools, sentence, IS_IN_PAIR) / values[SENTENCE_ROWS];
}

static void extend(TokenSpan *rows, size_t index) {
    *rows = (TokenSpan){rows->end ? rows->first : index, index + 1};
}

static void pool_rows(const Analysis *analysis, Features *features) {
    const size_t width = features_width();
    const Pools pools = {ARENA_NEW(analysis->arena, TokenSpan, analysis->output.clauses.count),
                         ARENA_NEW(analysis->arena, TokenSpan, analysis->output.sentences.count),
                         arena_alloc(analysis->arena, features->count + 1, sizeof *pools.sums)};
    for (size_t i = 0; i < features->count; i++) {
        const FeatureRow *row = &features->rows[i];
        float *values = features->values + i * width;
        if (i + 1 < features->count && row[1].sentence == row->sentence &&
            stand_together(analysis->links[row->token].term, analysis->links[row[1].token].term)) {
            values[IS_NEAR_PARTNER] += 0.5F;
            values[width + IS_NEAR_PARTNER] += 0.5F;
        }
        extend(&pools.clauses[row->clause], i);
        extend(&pools.sentences[row->sentence], i);
        for (size_t measure = 0; measure < POOLED_COUNT; measure++)
            pools.sums[i + 1][measure] = pools.sums[i][measure] + values[measure];
    }
    for (size_t i = 0; i < features->count; i++)
        pool_row(features, &pools, i, features->values + i * width);
}

static bool has_row(const Analysis *analysis, size_t word) {
    const LexicalToken *token = &analysis->output.tokens.items[word];
    if (token->claim && token->claim->is_reply)
        return analysis->links[word].fault.kind != FAULT_NONE;
    return token->is_content || (!token->is_label && !token->quantity && token_is(token, CLASS_ABSOLUTE)) ||
           (analysis->links[word].fault.kind == FAULT_OPPOSITE);
}

static Range extent_of(const Analysis *analysis, size_t word) {
    const LexicalToken *tokens = analysis->output.tokens.items;
    const TokenSpan clause = analysis->output.clauses.items[tokens[word].clause];
    size_t first = word, end = word + 1;
    while (first > clause.first && !has_row(analysis, first - 1))
        first--;
    while (end < clause.end && !has_row(analysis, end))
        end++;
    return (Range){first ? tokens[first - 1].segment.range.end_char : 0,
                   tokens[end == clause.end ? end - 1 : word].segment.range.end_char};
}

static uint32_t hash_key(const char *stem, unsigned state) {
    uint32_t hash = 2166136261U ^ state;
    for (; *stem; stem++)
        hash = (hash ^ (unsigned char)*stem) * 16777619U;
    return hash;
}

Features features_make(Arena *arena, const Analysis *analysis) {
    const Text *output = &analysis->output;
    const size_t width = features_width();
    size_t count = 0;
    for (size_t i = 0; i < output->tokens.count; i++)
        count += has_row(analysis, i);
    Features features = {.width = width,
                         .rows = ARENA_NEW(arena, FeatureRow, count),
                         .values = ARENA_NEW(arena, float, count *width)};
    float shared[MEASURE_COUNT], of_item[MEASURE_COUNT] = {0};
    measure_item(analysis, of_item);
    for (size_t i = 0, claim = 0; i < output->sentences.count; i++) {
        const int32_t start_char =
            output->tokens.items[output->sentences.items[i].first].segment.range.start_char;
        while (claim < analysis->assertions.count &&
               analysis->assertions.items[claim].range.end_char <= start_char)
            claim++;
        if (claim == analysis->assertions.count)
            break;
        memcpy(shared, of_item, sizeof shared);
        measure_sentence(analysis, i, &analysis->assertions.items[claim], shared);
        for (size_t word = output->sentences.items[i].first; word < output->sentences.items[i].end; word++) {
            if (!has_row(analysis, word))
                continue;
            const LexicalToken *token = &output->tokens.items[word];
            float *values = features.values + features.count * width;
            memcpy(values, shared, sizeof shared);
            measure_word(analysis, word, values);
            const char *stem = token->quantity ? "#" : token->term->stem;
            features.rows[features.count++] =
                (FeatureRow){.token = (uint32_t)word,
                             .clause = (uint32_t)token->clause,
                             .sentence = (uint32_t)i,
                             .keys = {hash_key(stem, 0), hash_key(stem, 1U + (values[IS_NEW] > 0) +
                                                                            2U * (values[KEY_SHARE] > 0))},
                             .rule = rules_apply(analysis, word),
                             .range = token->segment.range,
                             .extent = extent_of(analysis, word)};
        }
    }
    pool_rows(analysis, &features);
    return features;
}
