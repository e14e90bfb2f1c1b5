/* The `lexical` scorer: aligns each word of an output with the source by spelling and by its neighbours. */
#include "assay/base/map.h"
#include "assay/base/strings.h"
#include "assay/base/utf8.h"
#include "assay/scorers/scorer.h"
#include "assay/text/normalize.h"
#include "assay/text/segment.h"

#include <ctype.h>
#include <string.h>

#define DEFAULT_THRESHOLD 0.5

enum {
    SHORTLIST = 3, /* source sentences for a sentence, and evidence places for a word */
    STEM_LETTERS = 5,
    NEIGHBOURS = 3,    /* on each side */
    BRIDGED_WORDS = 2, /* a span runs on over this many supported words */
    /* These limits keep the work for one word constant, however long the texts are. */
    SENTENCE_WORDS = 60,
    RANKING_PLACES = 200,
    MATCHING_PLACES = 24
};

typedef struct {
    Segment segment;
    size_t form, stem, sentence;
    bool is_content, is_number, is_name;
} Token;

typedef struct {
    size_t first, end; /* tokens */
} Sentence;

typedef struct {
    const char *text;
    LIST(Token) tokens;
    LIST(Sentence) sentences;
} Text;

/* What is known of one stem. */
typedef struct {
    LIST(size_t) places; /* source tokens */
    bool is_asked;       /* the question has it */
    size_t used_by;      /* 1 + the latest output sentence that has it */
} Stem;

typedef struct {
    Arena *arena;
    Map forms, stem_numbers;
    Stem *stems;
    Text source, output;
    double *fits;           /* [source sentence]: its share of the output sentence at hand, 0 to 1 */
    LIST(size_t) fitting;   /* the source sentences whose fit is above 0 */
    const Token **opposing; /* [output token]: the other number that stands in its place, or NULL */
} Alignment;

static size_t stem_size(const char *form) {
    static const char *const endings[] = {"'s", "ing", "ies", "ed", "es", "ly", "s", "e", "y"};
    size_t size = strlen(form);
    for (size_t i = 0; i < COUNT_OF(endings) && size == strlen(form); i++)
        if (size >= strlen(endings[i]) + 3 && string_ends(form, endings[i]))
            size -= strlen(endings[i]);
    /* From the CJK blocks on, a letter is a syllable or more. */
    const char *cursor = form;
    for (int letters = 0; letters < STEM_LETTERS && cursor < form + size;)
        letters += utf8_next(&cursor) >= 0x2E80 ? 3 : 1;
    return (size_t)(cursor - form);
}

/* "1,200" and "1200th" both give "1200". */
static const char *number_stem(Arena *arena, const char *form) {
    char *digits = arena_string(arena, form), *end = digits;
    for (const char *at = form; isdigit((unsigned char)*at) || *at == '.' || *at == ','; at++)
        if (*at != ',' || strspn(at + 1, "0123456789") != 3)
            *end++ = *at;
    *end = '\0';
    return digits;
}

static Token read_token(Alignment *alignment, const char *text, Segment word, bool is_first,
                        const char *lang) {
    Arena *arena = alignment->arena;
    const char *form = text_fold(arena, text + word.start_byte, (size_t)(word.end_byte - word.start_byte));
    const bool is_number = isdigit((unsigned char)form[0]);
    const bool is_list_mark =
        is_first && is_number && strlen(form) < 3 && text[word.end_byte] && strchr(".)", text[word.end_byte]);
    const char *stem = is_number ? number_stem(arena, form) : form;
    return (Token){
        .segment = word,
        .form = map_number(arena, &alignment->forms, form, strlen(form)),
        .stem = map_number(arena, &alignment->stem_numbers, stem, is_number ? strlen(stem) : stem_size(stem)),
        .is_content = !is_list_mark && !text_is_stop_word(form, lang),
        .is_number = is_number && !is_list_mark,
        .is_name = !is_first && text[word.start_byte] >= 'A' && text[word.start_byte] <= 'Z'};
}

static Text read_text(Alignment *alignment, const char *string, const char *lang) {
    Arena *arena = alignment->arena;
    Text text = {.text = string_or(string, "")};
    const SegmentList words = text_words(arena, text.text, lang);
    const SegmentList sentences = text_sentences(arena, text.text, lang);
    for (size_t i = 0, previous = SIZE_MAX, first = 0; i < words.count; i++) {
        const size_t sentence = segments_find(&sentences, words.items[i].range.start_char);
        if (sentence != previous || i - first == SENTENCE_WORDS) {
            first = i;
            LIST_PUSH(arena, &text.sentences, (Sentence){i, i});
        }
        Token token = read_token(alignment, text.text, words.items[i], sentence != previous, lang);
        token.sentence = text.sentences.count - 1;
        LIST_PUSH(arena, &text.tokens, token);
        text.sentences.items[token.sentence].end++;
        previous = sentence;
    }
    return text;
}

static void read_item(Alignment *alignment, const Item *item) {
    Arena *arena = alignment->arena;
    alignment->source = read_text(alignment, item->source, item->lang);
    alignment->output = read_text(alignment, item->output, item->lang);
    const Text question = read_text(alignment, item->question, item->lang);
    alignment->stems = ARENA_NEW(arena, Stem, alignment->stem_numbers.count);
    for (size_t i = 0; i < alignment->source.tokens.count; i++)
        LIST_PUSH(arena, &alignment->stems[alignment->source.tokens.items[i].stem].places, i);
    for (size_t i = 0; i < question.tokens.count; i++)
        alignment->stems[question.tokens.items[i].stem].is_asked = true;
    alignment->fits = ARENA_NEW(arena, double, alignment->source.sentences.count);
    alignment->opposing = ARENA_NEW(arena, const Token *, alignment->output.tokens.count);
}

/* Sets the fits for an output sentence, and returns the share of its content words that the input has. */
static double fit_sentences(Alignment *alignment, size_t sentence) {
    for (; alignment->fitting.count; alignment->fitting.count--)
        alignment->fits[alignment->fitting.items[alignment->fitting.count - 1]] = 0;
    const Sentence words = alignment->output.sentences.items[sentence];
    double total = 0, content = 0, known = 0;
    for (size_t i = words.first; i < words.end; i++) {
        const Token *token = &alignment->output.tokens.items[i];
        Stem *stem = &alignment->stems[token->stem];
        const bool is_repeat = stem->used_by == sentence + 1;
        stem->used_by = sentence + 1;
        content += token->is_content;
        known += token->is_content && (stem->places.count || stem->is_asked);
        const double rarity = (token->is_content ? 1 : 0.1) / sqrt((double)MAX(stem->places.count, 1));
        total += is_repeat ? 0 : rarity;
        for (size_t k = 0, last = SIZE_MAX; !is_repeat && k < MIN(stem->places.count, RANKING_PLACES); k++) {
            const size_t found = alignment->source.tokens.items[stem->places.items[k]].sentence;
            if (alignment->fits[found] == 0)
                LIST_PUSH(alignment->arena, &alignment->fitting, found);
            alignment->fits[found] += found == last ? 0 : rarity;
            last = found;
        }
    }
    for (size_t i = 0; i < alignment->fitting.count; i++)
        alignment->fits[alignment->fitting.items[i]] /= total;
    return content > 0 ? known / content : 1;
}

/* The best few of something, best first; among equals the one offered first. */
typedef struct {
    size_t count, index[SHORTLIST];
    double value[SHORTLIST];
} Best;

static void offer(Best *best, size_t index, double value) {
    for (size_t i = 0; i < best->count; i++)
        if (best->index[i] == index)
            return;
    size_t at = best->count;
    best->count = MIN(best->count + 1, SHORTLIST);
    for (; at > 0 && value > best->value[at - 1]; at--)
        if (at < SHORTLIST) {
            best->index[at] = best->index[at - 1];
            best->value[at] = best->value[at - 1];
        }
    if (at < SHORTLIST) {
        best->index[at] = index;
        best->value[at] = value;
    }
}

/* How alike the neighbours of an output token and a source token are, from 0 to 1. */
static double compare_neighbours(const Alignment *alignment, size_t word, size_t place) {
    const Token *output = alignment->output.tokens.items, *source = alignment->source.tokens.items;
    const Sentence ours = alignment->output.sentences.items[output[word].sentence];
    const Sentence theirs = alignment->source.sentences.items[source[place].sentence];
    double sum = 0;
    for (size_t i = MAX(ours.first + NEIGHBOURS, word) - NEIGHBOURS; i < MIN(ours.end, word + NEIGHBOURS + 1);
         i++) {
        double closest = 0;
        for (size_t j = MAX(theirs.first + NEIGHBOURS, place) - NEIGHBOURS;
             i != word && j < MIN(theirs.end, place + NEIGHBOURS + 1); j++)
            if (j != place && output[i].stem == source[j].stem)
                closest = MAX(closest, i + place == j + word ? 1 : (i < word) == (j < place) ? 0.6 : 0.3);
        const bool is_adjacent = i + 1 == word || word + 1 == i;
        sum += closest * (is_adjacent ? 1 : 0.6) * (output[i].is_content ? 1 : 0.4);
    }
    return MIN(sum / 2, 1);
}

/* From 0.5 up the source token matches the word; below, it merely stands where a match would. */
static double rate_place(const Alignment *alignment, size_t word, size_t place) {
    const Token *ours = &alignment->output.tokens.items[word];
    const Token *theirs = &alignment->source.tokens.items[place];
    const double context =
        0.6 * compare_neighbours(alignment, word, place) + 0.4 * alignment->fits[theirs->sentence];
    if (ours->stem == theirs->stem)
        return (ours->form == theirs->form ? 0.6 : 0.55) + 0.4 * context;
    const bool is_alike = ours->is_number == theirs->is_number && ours->is_content == theirs->is_content;
    const bool is_free = alignment->stems[theirs->stem].used_by != ours->sentence + 1;
    return (0.04 + 0.45 * context) * (is_alike ? 1 : 0.4) * (is_free ? 1 : 0.5);
}

static Score rounded(double value) {
    return score_of(round(value * 1e4) / 1e4);
}

static Best find_places(const Alignment *alignment, size_t word, const Best *sentences) {
    const Stem *stem = &alignment->stems[alignment->output.tokens.items[word].stem];
    Best places = {0};
    for (size_t i = 0; i < sentences->count; i++) {
        const Sentence sentence = alignment->source.sentences.items[sentences->index[i]];
        for (size_t place = sentence.first; place < sentence.end; place++)
            if (stem->places.count < SHORTLIST ||
                &alignment->stems[alignment->source.tokens.items[place].stem] == stem)
                offer(&places, place, rate_place(alignment, word, place));
    }
    for (size_t i = 0; i < MIN(stem->places.count, MATCHING_PLACES); i++)
        offer(&places, stem->places.items[i], rate_place(alignment, word, stem->places.items[i]));
    return places;
}

/* The place of another number that fits the word's surroundings clearly better than any match, or none. */
static size_t find_opposing(const Alignment *alignment, size_t word, const Best *places) {
    const Token *ours = &alignment->output.tokens.items[word];
    double needed = 0.15;
    for (size_t i = 0; ours->is_number && i < places->count; i++) {
        const Token *theirs = &alignment->source.tokens.items[places->index[i]];
        const double likeness = compare_neighbours(alignment, word, places->index[i]);
        if (theirs->stem == ours->stem)
            needed = MAX(needed, likeness + 0.5);
        else if (theirs->is_number && likeness + alignment->fits[theirs->sentence] / 4 >= needed &&
                 alignment->stems[theirs->stem].used_by != ours->sentence + 1)
            return i;
    }
    return SIZE_MAX;
}

static Word judge_word(Alignment *alignment, size_t index, const Best *sentences, double coverage) {
    const Token *token = &alignment->output.tokens.items[index];
    const Stem *stem = &alignment->stems[token->stem];
    Best places = find_places(alignment, index, sentences);
    const size_t opposing = find_opposing(alignment, index, &places);
    /* A missing word in a sentence that is otherwise found is mostly a paraphrase, unless it names or counts.
     */
    double support =
        token->is_number || token->is_name ? 0.1 + 0.3 * coverage : MIN(0.2 + 0.7 * coverage, 0.55);
    if (opposing != SIZE_MAX) {
        alignment->opposing[index] = &alignment->source.tokens.items[places.index[opposing]];
        places.value[opposing] = MIN(1, MAX(places.value[0] + 0.01, 0.5));
        support = 0.05;
    } else if (stem->places.count) {
        support = places.value[0];
    } else if (stem->is_asked || !token->is_content) {
        support = 0.5 + 0.05 * coverage;
    }
    Best ranked = {0};
    for (size_t i = 0; i < places.count; i++)
        offer(&ranked, places.index[i], places.value[i]);
    Word word = {.range = token->segment.range, .support = rounded(support)};
    for (size_t i = 0; i < ranked.count; i++)
        LIST_PUSH(alignment->arena, &word.evidence,
                  (Evidence){alignment->source.tokens.items[ranked.index[i]].segment.range,
                             rounded(ranked.value[i])});
    return word;
}

static const char *spelling(Arena *arena, const Text *text, const Token *token) {
    return arena_copy(arena, text->text + token->segment.start_byte,
                      (size_t)(token->segment.end_byte - token->segment.start_byte));
}

static bool is_flagged(const Alignment *alignment, const WordList *words, size_t index, double threshold) {
    return alignment->output.tokens.items[index].is_content && words->items[index].support.value < threshold;
}

/* The span that starts at a flagged word. Moves *index to its last word. */
static Span read_span(const Alignment *alignment, const WordList *words, size_t *index, double threshold) {
    Arena *arena = alignment->arena;
    const Token *tokens = alignment->output.tokens.items, *opposing = alignment->opposing[*index];
    const size_t first = *index, end = alignment->output.sentences.items[tokens[first].sentence].end;
    StringList missing = {0};
    size_t weakest = first;
    for (size_t i = first; !opposing && i < end && i <= *index + 1 + BRIDGED_WORDS && !alignment->opposing[i];
         i++) {
        if (!is_flagged(alignment, words, i, threshold))
            continue;
        *index = i;
        weakest = words->items[i].support.value < words->items[weakest].support.value ? i : weakest;
        if (!alignment->stems[tokens[i].stem].places.count && missing.count < 4)
            strings_add_unique(arena, &missing, spelling(arena, &alignment->output, &tokens[i]));
    }
    Span span = {.range = {tokens[first].segment.range.start_char, tokens[*index].segment.range.end_char},
                 .label = opposing ? LABEL_CONFLICT : LABEL_BASELESS,
                 .reason = "the input has these words, but in other surroundings",
                 .score = rounded(1 - words->items[weakest].support.value),
                 .evidence = {.items = words->items[weakest].evidence.items, .count = 1}};
    if (opposing)
        span.reason = arena_printf(arena, "%s, but the input says %s",
                                   spelling(arena, &alignment->output, &tokens[first]),
                                   spelling(arena, &alignment->source, opposing));
    else if (missing.count)
        span.reason = arena_printf(arena, "the input lacks \"%s\"", strings_join(arena, &missing, "\", \""));
    return span;
}

static void judge_words(Alignment *alignment, WordList *words) {
    for (size_t i = 0; i < alignment->output.sentences.count; i++) {
        const double coverage = fit_sentences(alignment, i);
        Best sentences = {0};
        for (size_t k = 0; k < alignment->fitting.count; k++)
            offer(&sentences, alignment->fitting.items[k], alignment->fits[alignment->fitting.items[k]]);
        /* Every word gets evidence, even in a sentence that shares nothing with the source. */
        offer(&sentences, 0, 0);
        const Sentence sentence = alignment->output.sentences.items[i];
        for (size_t word = sentence.first; word < sentence.end; word++)
            LIST_PUSH(alignment->arena, words, judge_word(alignment, word, &sentences, coverage));
    }
}

static bool score(void *state, Arena *arena, const Item *item, Scoring *scoring, Error *error) {
    (void)error;
    const double threshold = *(const double *)state;
    Alignment alignment = {.arena = arena};
    read_item(&alignment, item);
    if (alignment.source.tokens.count == 0) {
        *scoring = (Scoring){.state = SCORING_DECLINED, .reason = "no source"};
        return true;
    }
    Verdict verdict = {.has_spans = true};
    judge_words(&alignment, &verdict.words);
    double least = 1;
    for (size_t i = 0; i < verdict.words.count; i++)
        if (alignment.output.tokens.items[i].is_content)
            least = MIN(least, verdict.words.items[i].support.value);
    verdict.score = rounded(1 - least);
    for (size_t i = 0; i < verdict.words.count; i++)
        if (is_flagged(&alignment, &verdict.words, i, threshold))
            LIST_PUSH(arena, &verdict.spans, read_span(&alignment, &verdict.words, &i, threshold));
    *scoring = (Scoring){.state = SCORING_READY, .verdict = verdict};
    return true;
}

static bool configure(Arena *arena, Scorer *scorer, Error *error) {
    double threshold = DEFAULT_THRESHOLD;
    if (!options_number(&scorer->spec.options, "threshold", 0, 1, &threshold, error))
        return false;
    LIST_PUSH(arena, &scorer->settings, (Option){"threshold", arena_printf(arena, "%.15g", threshold)});
    return true;
}

static void *load(Arena *arena, const Scorer *scorer, Error *error) {
    double *threshold = ARENA_NEW(arena, double, 1);
    return options_number(&scorer->settings, "threshold", 0, 1, threshold, error) ? threshold : NULL;
}

const ScorerType scorer_lexical = {
    .name = "lexical",
    .summary = "aligns words with the source by spelling and neighbours; any language, no download",
    .version = "1",
    .task = "spans",
    .kinds = 1U << ITEM_OUTPUT,
    .options = "threshold",
    .options_help = "threshold=N   flag the words whose support is below N, from 0 to 1 (default: 0.5)",
    .item_seconds = 120,
    .configure = configure,
    .load = load,
    .score = score,
};
