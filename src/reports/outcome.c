/* Decides from a verdict of any shape whether its rater found the output faulty. */
#include "assay/reports/outcome.h"

#include "assay/base/strings.h"
#include "assay/store/scores.h"
#include "assay/tasks/claim_list.h"
#include "assay/tasks/tasks.h"
#include "assay/tasks/votes.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#define DEFAULT_THRESHOLD 0.5

/* Each between bars, in lower case and without spaces, hyphens or underscores. */
static const char faulty_words[] =
    "|fail|failed|failure|faulty|hallucinated|hallucination|hallucinating|hashallucination|unfaithful|"
    "notfaithful|incorrect|notcorrect|wrong|inaccurate|unsupported|notsupported|ungrounded|notgrounded|"
    "inconsistent|nonfactual|notfactual|unfactual|contradicted|contradiction|refuted|fabricated|bad|"
    "conflict|baseless|intrinsic|extrinsic|";
static const char clean_words[] =
    "|pass|passed|success|clean|faithful|factual|correct|right|accurate|supported|grounded|consistent|"
    "entailed|entailment|nothallucinated|nonhallucinated|nohallucination|nothallucination|good|ok|";
static const char unsure_words[] = "|unsure|notsure|unknown|unclear|undecided|n/a|notparsable|";

static bool is_among(const char *words, const char *label) {
    char word[32] = "|";
    size_t size = 1;
    for (const char *at = label; *at; at++) {
        if (*at == '|' || size + 2 >= sizeof word)
            return false;
        if (!strchr(" -_", *at))
            word[size++] = (char)tolower((unsigned char)*at);
    }
    word[size] = '|';
    return strstr(words, word) != NULL;
}

bool outcome_knows_label(const char *label) {
    return is_among(faulty_words, label) || is_among(clean_words, label);
}

bool outcome_is_unsure(const char *label) {
    return is_among(unsure_words, label);
}

static HigherIs parse_direction(const char *word) {
    return string_equal(word, "better")  ? HIGHER_BETTER
           : string_equal(word, "worse") ? HIGHER_WORSE
                                         : HIGHER_UNKNOWN;
}

OutcomeReader outcome_reader(Store *store, Arena *arena, const Options *options) {
    const char *given = options_get(options, "threshold", NULL);
    double threshold = NAN;
    return (OutcomeReader){.store = store,
                           .arena = arena,
                           .faulty_labels = strings_split(arena, options_get(options, "faulty", ""), ','),
                           .threshold = given && string_to_number(given, &threshold) ? score_of(threshold)
                                                                                     : (Score){0},
                           .higher_is = parse_direction(options_get(options, "higher_is", NULL))};
}

static OutcomeCall call_of(bool is_faulty) {
    return is_faulty ? OUTCOME_FAULTY : OUTCOME_CLEAN;
}

/* The known words keep their meaning beside the user's own, since a judge and a person seldom share labels.
 * But a list that has one of those words is a choice among them. */
static OutcomeCall read_label(OutcomeReader *reader, const char *label) {
    bool is_choice = false;
    for (size_t i = 0; i < reader->faulty_labels.count; i++) {
        const char *named = reader->faulty_labels.items[i];
        if (strcasecmp(named, label) == 0) {
            strings_add_unique(reader->arena, &reader->matched, named);
            return OUTCOME_FAULTY;
        }
        is_choice |= is_among(faulty_words, named) && !is_among("|bad|fail|wrong|", named);
    }
    if (is_among(faulty_words, label))
        return call_of(!is_choice || is_among("|fail|", label));
    if (is_among(unsure_words, label))
        return OUTCOME_UNDECIDED;
    return reader->faulty_labels.count || is_among(clean_words, label) ? OUTCOME_CLEAN : OUTCOME_UNDECIDED;
}

/* On this task a score is the share of supported facts. */
static void read_claims(Arena *scratch, const Verdict *verdict, Outcome *outcome) {
    const ClaimList claims = claims_read(scratch, verdict);
    const ClaimCounts counts = claims_count(&claims);
    const size_t wrong =
        counts.of[CLAIM_INTRINSIC] + counts.of[CLAIM_EXTRINSIC] + counts.of[CLAIM_UNSUPPORTED];
    outcome->higher_is = HIGHER_BETTER;
    outcome->reason = "with facts that have no label";
    if (wrong || counts.judged == claims.count)
        outcome->call = call_of(wrong > 0);
    if (!outcome->score.is_set && claims.count && counts.judged == claims.count)
        outcome->score = score_of((double)counts.of[CLAIM_SUPPORTED] / (double)claims.count);
}

static void read_value(OutcomeReader *reader, const char *label, Outcome *outcome) {
    double number = NAN;
    outcome->call = read_label(reader, label);
    outcome->reason = is_among(unsure_words, label)
                          ? "labelled as unsure"
                          : "whose label could mean faulty or clean; name the faulty ones with --option "
                            "faulty=LABEL,...";
    if (!outcome->score.is_set && string_to_number(label, &number))
        outcome->score = score_of(number);
}

/* A 1 on a scale of 1 to 5 must not be taken for a share, so all of the rater's scores are looked at. */
static bool has_shares(OutcomeReader *reader, Arena *scratch, const Verdict *verdict) {
    enum { UNSEEN, SHARES, OTHER };
    int64_t *scale = map_put_string(reader->arena, &reader->scales,
                                    arena_printf(scratch, "%s\t%s", verdict->rater, verdict->task));
    bool are_shares = false;
    if (*scale == UNSEEN) {
        const bool ok =
            store_scores_are_shares(reader->store, verdict->rater, verdict->task, &are_shares, &(Error){0});
        *scale = ok && are_shares ? SHARES : OTHER;
    }
    return *scale == SHARES;
}

static void apply_threshold(Outcome *outcome, Score threshold) {
    outcome->threshold = threshold;
    outcome->call = call_of(outcome->higher_is == HIGHER_BETTER ? outcome->score.value < threshold.value
                                                                : outcome->score.value > threshold.value);
}

static void read_bare_score(OutcomeReader *reader, Arena *scratch, const Verdict *verdict, Outcome *outcome) {
    const Score own = score_of(json_get_number(verdict->fields, "threshold", NAN));
    if (outcome->higher_is == HIGHER_UNKNOWN) {
        if (verdict->score.is_set)
            outcome->reason = "whose score could run either way; give --option higher_is=better or worse";
    } else if (own.is_set || reader->threshold.is_set) {
        apply_threshold(outcome, own.is_set ? own : reader->threshold);
    } else if (verdict->score.is_set && has_shares(reader, scratch, verdict)) {
        strings_add_unique(reader->arena, &reader->assumed,
                           arena_printf(scratch,
                                        "%s gives no threshold, so a score %s %g counts as faulty; --option "
                                        "threshold=N sets another.",
                                        verdict->rater,
                                        outcome->higher_is == HIGHER_BETTER ? "below" : "above",
                                        DEFAULT_THRESHOLD));
        apply_threshold(outcome, score_of(DEFAULT_THRESHOLD));
    } else {
        outcome->reason = "whose score has no threshold; give --option threshold=N";
    }
}

static Outcome read_verdict(OutcomeReader *reader, Arena *scratch, const Verdict *verdict,
                            bool is_reference) {
    if (!verdict || !verdict_counts(verdict))
        return (Outcome){0};
    /* The estimate's score is the probability of whichever label it gives, and so on no scale of quality. */
    Verdict label_alone = *verdict;
    label_alone.score = (Score){0};
    verdict = string_equal(verdict->rater, RATER_LIKELIEST) ? &label_alone : verdict;
    Outcome outcome = {.call = OUTCOME_UNDECIDED,
                       .reason = "with no spans, label or score",
                       .score = verdict->score,
                       .higher_is = parse_direction(json_get_string(verdict->fields, "higher_is"))};
    const bool has_claims = task_type_has_shape(verdict->type, SHAPE_CLAIMS);
    const char *label = has_claims || verdict->has_spans ? NULL : task_value(scratch, verdict);
    if (has_claims) {
        read_claims(scratch, verdict, &outcome);
    } else if (verdict->has_spans) {
        outcome.call = call_of(verdict_finding_count(verdict) > 0);
        outcome.higher_is = outcome.higher_is ? outcome.higher_is : HIGHER_WORSE;
    } else if (label) {
        read_value(reader, label, &outcome);
    }
    if (reader->higher_is && (!outcome.higher_is || (reader->overrules && !is_reference)))
        outcome.higher_is = reader->higher_is;
    if (!outcome.score.is_set)
        return outcome;
    if (outcome.higher_is)
        outcome.severity =
            score_of(outcome.higher_is == HIGHER_BETTER ? -outcome.score.value : outcome.score.value);
    const bool is_overruled = reader->threshold.is_set && !is_reference && (verdict->score.is_set || label);
    if (is_overruled && outcome.higher_is) {
        apply_threshold(&outcome, reader->threshold);
    } else if (!has_claims &&
               (outcome.call == OUTCOME_UNDECIDED || (is_overruled && verdict->score.is_set))) {
        outcome.call = OUTCOME_UNDECIDED;
        read_bare_score(reader, scratch, verdict, &outcome);
    }
    return outcome;
}

Outcome outcome_read(OutcomeReader *reader, Arena *scratch, const Verdict *verdict) {
    return read_verdict(reader, scratch, verdict, false);
}

Outcome outcome_read_reference(OutcomeReader *reader, Arena *scratch, const Verdict *verdict) {
    return read_verdict(reader, scratch, verdict, true);
}

StringList outcome_notes(const OutcomeReader *reader) {
    StringList notes = {.items = reader->assumed.items, .count = reader->assumed.count};
    for (size_t i = 0; i < reader->faulty_labels.count; i++)
        if (!strings_contain(&reader->matched, reader->faulty_labels.items[i]))
            LIST_PUSH(reader->arena, &notes,
                      arena_printf(reader->arena, "No verdict here has the label \"%s\" that faulty= names.",
                                   reader->faulty_labels.items[i]));
    return notes;
}

/* The lower, the likelier it is to be about hallucinations; 0 if it cannot be. */
static int rank_type(const char *name) {
    const TaskType *type = task_type_find(name);
    if (!type || type->judges_verdicts || type->uses_lexicon)
        return 0;
    return type->shape == SHAPE_SPANS    ? 1
           : type->shape == SHAPE_CLAIMS ? 2
           : type->shape == SHAPE_LABEL  ? 3
                                         : 0;
}

bool outcome_fits_type(const char *type) {
    return rank_type(type) > 0;
}

const char *outcome_task_of(const RaterList *raters, const char *rater, const char *preferred) {
    const Rater *best = NULL;
    for (size_t i = 0; i < raters->count; i++) {
        const Rater *entry = &raters->items[i];
        if (!string_equal(entry->name, rater) || !outcome_fits_type(entry->type))
            continue;
        if (string_equal(entry->task, preferred))
            return entry->task;
        if (!best || rank_type(entry->type) < rank_type(best->type))
            best = entry;
    }
    return best ? best->task : NULL;
}
