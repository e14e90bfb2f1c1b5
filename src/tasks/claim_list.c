/* Reads, writes, counts and places the atomic facts of a `claims` verdict. */
#include "assay/tasks/claim_list.h"

#include "assay/base/map.h"
#include "assay/base/strings.h"
#include "assay/core/members.h"
#include "assay/text/normalize.h"
#include "assay/text/segment.h"

#include <string.h>

static const char *label_names[CLAIM_LABEL_COUNT] = {NULL,        "supported",  "intrinsic",
                                                     "extrinsic", "irrelevant", "unsupported"};

const char *claim_label_name(ClaimLabel label) {
    return label_names[label];
}

bool claim_is_wrong(ClaimLabel label) {
    return label == CLAIM_INTRINSIC || label == CLAIM_EXTRINSIC || label == CLAIM_UNSUPPORTED;
}

double claim_labels_differ(ClaimLabel a, ClaimLabel b) {
    if (!claim_is_wrong(a) || !claim_is_wrong(b))
        return a != b;
    return a == b || a == CLAIM_UNSUPPORTED || b == CLAIM_UNSUPPORTED ? 0 : 0.5;
}

EvidenceList claim_places(Arena *arena, const Claim *claim) {
    EvidenceList places = {0};
    for (size_t i = 0; i < claim->evidence.count; i++)
        if (claim->evidence.items[i].range.end_char > 0)
            LIST_PUSH(arena, &places, (Evidence){.range = claim->evidence.items[i].range});
    return places;
}

static ClaimLabel label_of(const char *name) {
    for (ClaimLabel label = CLAIM_SUPPORTED; label < CLAIM_LABEL_COUNT; label++)
        if (string_equal(label_names[label], name))
            return label;
    return CLAIM_OPEN;
}

static bool check_place(const cJSON *entry, const char *noun, const char *name, int32_t length_char,
                        Error *error) {
    Range range = {0};
    if (!json_get(entry, "start") && !json_get(entry, "end"))
        return true;
    return member_range(entry, noun, &range, error) &&
           ((range.start_char >= 0 && range.start_char < range.end_char && range.end_char <= length_char) ||
            error_input(error, "%d-%d is no stretch of the %s (%d characters)", range.start_char,
                        range.end_char, name, length_char));
}

static bool check_claim(const cJSON *entry, int32_t output_char, int32_t source_char, Error *error) {
    const char *label = json_get_string(entry, "label");
    const cJSON *evidence = NULL;
    if (string_empty(json_get_string(entry, "text")))
        return error_input(error, "it needs a \"text\"");
    if (json_get(entry, "label") && label_of(label) == CLAIM_OPEN)
        return strings_unknown(error, ERROR_INPUT, "label", string_or(label, ""),
                               &(StringList){.items = label_names + 1, .count = CLAIM_LABEL_COUNT - 1});
    if (json_get(entry, "support") && !cJSON_IsNumber(json_get(entry, "support")))
        return error_input(error, "\"support\" must be a number");
    if (!check_place(entry, "claim", "output", output_char, error) ||
        !member_array(entry, "evidence", &evidence, error))
        return false;
    JSON_EACH(ground, evidence) {
        if (!json_get(ground, "start") && !json_get_string(ground, "text"))
            return error_input(error, "each piece of evidence needs \"start\" and \"end\", or a \"text\"");
        if (!check_place(ground, "piece of evidence", "source", source_char, error))
            return false;
    }
    return true;
}

bool claims_check(const Verdict *verdict, const Item *item, Error *error) {
    const cJSON *entries = json_get(verdict->fields, "claims");
    if (!cJSON_IsArray(entries))
        return error_input(error, "it needs \"claims\", a list of facts");
    const int32_t output_char = text_length_char(item_target(item)),
                  source_char = text_length_char(item->source);
    size_t number = 1;
    JSON_EACH(entry, entries) {
        if (!check_claim(entry, output_char, source_char, error))
            return error_prefix(error, "claim %zu", number);
        number++;
    }
    return true;
}

static Range read_range(const cJSON *entry) {
    Range range = {0};
    return json_integer(json_get(entry, "start"), 0, INT32_MAX - 1, &range.start_char) &&
                   json_integer(json_get(entry, "end"), range.start_char + 1, INT32_MAX, &range.end_char)
               ? range
               : (Range){0};
}

ClaimList claims_read(Arena *arena, const Verdict *verdict) {
    ClaimList claims = {0};
    JSON_EACH(entry, verdict ? json_get(verdict->fields, "claims") : NULL) {
        Claim claim = {.text = json_get_string(entry, "text"),
                       .range = read_range(entry),
                       .label = label_of(json_get_string(entry, "label")),
                       .support = score_of(json_get_number(entry, "support", NAN))};
        JSON_EACH(ground, json_get(entry, "evidence")) {
            LIST_PUSH(arena, &claim.evidence,
                      (Ground){read_range(ground), json_get_string(ground, "text"),
                               json_get_string(ground, "title")});
        }
        if (!string_empty(claim.text))
            LIST_PUSH(arena, &claims, claim);
    }
    return claims;
}

static cJSON *add_entry(cJSON *list, const char *text, Range range) {
    cJSON *entry = json_append_object(list);
    if (text)
        cJSON_AddStringToObject(entry, "text", text);
    if (range.end_char > range.start_char) {
        cJSON_AddNumberToObject(entry, "start", range.start_char);
        cJSON_AddNumberToObject(entry, "end", range.end_char);
    }
    return entry;
}

void claims_copy(Arena *arena, const Verdict *verdict, ClaimList *claims) {
    if (verdict && json_get(verdict->fields, "claims"))
        *claims = claims_read(arena, &(Verdict){.fields = json_copy(arena, verdict->fields)});
}

void claims_write(Arena *arena, const ClaimList *claims, Verdict *verdict) {
    cJSON *list = cJSON_CreateArray();
    for (size_t i = 0; i < claims->count; i++) {
        const Claim *claim = &claims->items[i];
        cJSON *entry = add_entry(list, claim->text, claim->range);
        if (claim->label != CLAIM_OPEN)
            cJSON_AddStringToObject(entry, "label", label_names[claim->label]);
        if (claim->support.is_set)
            cJSON_AddNumberToObject(entry, "support", claim->support.value);
        cJSON *evidence = claim->evidence.count ? cJSON_AddArrayToObject(entry, "evidence") : NULL;
        for (size_t j = 0; j < claim->evidence.count; j++) {
            const Ground *ground = &claim->evidence.items[j];
            cJSON *piece = add_entry(evidence, ground->text, ground->range);
            if (ground->title)
                cJSON_AddStringToObject(piece, "title", ground->title);
        }
    }
    verdict->fields = verdict->fields ? json_copy(arena, verdict->fields) : json_new_object(arena);
    json_set(verdict->fields, "claims", list);
}

static Span span_of(Arena *arena, const Claim *claim) {
    Span span = {.range = claim->range,
                 .label = claim->label == CLAIM_INTRINSIC   ? LABEL_CONFLICT
                          : claim->label == CLAIM_EXTRINSIC ? LABEL_BASELESS
                                                            : NULL,
                 .reason = claim->text,
                 .evidence = claim_places(arena, claim)};
    if (claim->support.is_set)
        span.score = score_of(round((1 - claim->support.value) * 1e4) / 1e4);
    return span;
}

static int compare_spans(const void *a, const void *b) {
    const Span *first = a, *second = b;
    if (first->range.start_char != second->range.start_char)
        return first->range.start_char - second->range.start_char;
    return first->range.end_char != second->range.end_char ? first->range.end_char - second->range.end_char
                                                           : strcmp(first->reason, second->reason);
}

SpanList claims_spans(Arena *arena, const ClaimList *claims) {
    SpanList all = {0}, spans = {0};
    for (size_t i = 0; i < claims->count; i++)
        if (claim_is_wrong(claims->items[i].label))
            LIST_PUSH(arena, &all, span_of(arena, &claims->items[i]));
    LIST_SORT(&all, compare_spans);
    for (size_t i = 0; i < all.count; i++) {
        Span span = all.items[i];
        if (spans.count)
            span.range.start_char = MAX(span.range.start_char, spans.items[spans.count - 1].range.end_char);
        if (span.range.start_char < span.range.end_char)
            LIST_PUSH(arena, &spans, span);
    }
    return spans;
}

ClaimCounts claims_count(const ClaimList *claims) {
    ClaimCounts counts = {0};
    for (size_t i = 0; i < claims->count; i++)
        counts.of[claims->items[i].label]++;
    counts.judged = claims->count - counts.of[CLAIM_OPEN];
    return counts;
}

/* Case and punctuation make no other fact. */
static const char *key_of(Arena *arena, const Claim *claim) {
    Buffer tokens = {0};
    text_index_tokens(&tokens, claim->text);
    return buffer_finish(&tokens, arena);
}

IntList claims_pair(Arena *arena, const ClaimList *a, const ClaimList *b) {
    /* Claims with the same words are chained, the earliest first. Both hold an index plus one. */
    Map firsts = {0};
    int64_t *nexts = ARENA_NEW(arena, int64_t, b->count);
    for (size_t i = b->count; i-- > 0;) {
        int64_t *first = map_put_string(arena, &firsts, key_of(arena, &b->items[i]));
        nexts[i] = *first;
        *first = (int64_t)i + 1;
    }
    IntList pairs = {0};
    for (size_t i = 0; i < a->count; i++) {
        int64_t *first = map_put_string(arena, &firsts, key_of(arena, &a->items[i]));
        LIST_PUSH(arena, &pairs, *first - 1);
        *first = *first ? nexts[*first - 1] : 0;
    }
    return pairs;
}

static StringList fold_words(Arena *arena, const char *text, const SegmentList *words) {
    StringList forms = {0};
    for (size_t i = 0; i < words->count; i++) {
        const Segment word = words->items[i];
        LIST_PUSH(arena, &forms,
                  text_fold(arena, text + word.start_byte, (size_t)(word.end_byte - word.start_byte)));
    }
    return forms;
}

/* The shortest run of words that has every wanted form which is there at all; empty if none is. */
static Range shortest_run(Arena *arena, const SegmentList *words, const StringList *forms,
                          const StringList *wanted) {
    Map seen = {0};
    Range best = {0};
    for (size_t first = 0, last = 0; last < words->count; last++) {
        if (!strings_contain(wanted, forms->items[last]))
            continue;
        const bool is_new = (*map_put_string(arena, &seen, forms->items[last]))++ == 0;
        for (int64_t *count; !(count = map_find_string(&seen, forms->items[first])) || *count > 1; first++)
            if (count)
                --*count;
        const Range run = {words->items[first].range.start_char, words->items[last].range.end_char};
        if (is_new || run.end_char - run.start_char < best.end_char - best.start_char)
            best = run;
    }
    return best;
}

void claims_locate(Arena *arena, const char *output, const char *lang, Range sentence, ClaimList *claims,
                   size_t first) {
    const char *text = text_slice(arena, output, sentence);
    const SegmentList words = text_content_words(arena, text, lang);
    const StringList forms = fold_words(arena, text, &words);
    const size_t count = claims->count - first;
    StringList *said = ARENA_NEW(arena, StringList, count);
    Map sayers = {0};
    for (size_t i = 0; i < count; i++) {
        const SegmentList own = text_content_words(arena, claims->items[first + i].text, lang);
        const StringList all = fold_words(arena, claims->items[first + i].text, &own);
        for (size_t j = 0; j < all.count; j++)
            if (strings_contain(&forms, all.items[j]))
                strings_add_unique(arena, &said[i], all.items[j]);
        for (size_t j = 0; j < said[i].count; j++)
            ++*map_put_string(arena, &sayers, said[i].items[j]);
    }
    for (size_t i = 0; i < count; i++) {
        int64_t fewest = INT64_MAX;
        StringList own = {0};
        for (size_t j = 0; j < said[i].count; j++) {
            const int64_t shared = *map_put_string(arena, &sayers, said[i].items[j]);
            own.count = shared < fewest ? 0 : own.count;
            fewest = MIN(fewest, shared);
            if (shared == fewest)
                LIST_PUSH(arena, &own, said[i].items[j]);
        }
        const Range run = shortest_run(arena, &words, &forms, &own);
        claims->items[first + i].range =
            run.end_char ? (Range){sentence.start_char + run.start_char, sentence.start_char + run.end_char}
                         : sentence;
    }
}
