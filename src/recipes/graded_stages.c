/* The stages of the `graded` recipe: filter, sample, pick, rank and verify. */
#include "assay/base/random.h"
#include "assay/base/strings.h"
#include "assay/text/answers.h"
#include "graded.h"

#include <string.h>

enum { MOST_TO_PICK_FROM = 24, JUDGE_TOKENS = 512 };
typedef enum { CORRECT, PARTIAL, WRONG, PICKED } Correctness;
static const char *const correctness_names[PICKED] = {"correct", "partial", "wrong"};

#define OBJECT(members, keys)                                                                                \
    "{\"type\":\"object\",\"properties\":{" members "},\"required\":[" keys                                  \
    "],\"additionalProperties\":false}"
#define REASON "\"reason\":{\"type\":\"string\",\"maxLength\":400},"

/* A question on its way. */
typedef struct {
    const Question *question;
    Random random;       /* by the question alone, so that a rerun asks the same and finds it in the cache */
    SampledList answers; /* the distinct ones, and after picking the three */
    Correctness correctness[PICKED];
    int ranks[PICKED];
    const char *reason, *verification;
    const char *dropped; /* why, or NULL */
    bool is_assumed;
} Draft;
typedef LIST(Draft) DraftList;

/* --- Asking the judge --- */

static const char *list_answers(Arena *arena, const Draft *draft) {
    StringList lines = {0};
    for (size_t i = 0; i < draft->answers.count; i++)
        LIST_PUSH(
            arena, &lines,
            arena_printf(arena, "<answer number=\"%zu\">%s</answer>", i + 1, draft->answers.items[i].text));
    return strings_join(arena, &lines, "\n");
}

static const char *describe_ranking(Arena *arena, const Draft *draft) {
    StringList numbers = {0};
    for (int place = 1; place <= PICKED; place++)
        for (int i = 0; i < PICKED; i++)
            if (draft->ranks[i] == place)
                LIST_PUSH(arena, &numbers, arena_printf(arena, "answer %d", i + 1));
    return strings_join(arena, &numbers, ", then ");
}

static LlmMessages fill_prompt(const Graded *graded, Arena *arena, Stage stage, const Draft *draft) {
    const Option values[] = {{"question", draft->question->text},
                             {"references", strings_join(arena, &draft->question->references, "\n")},
                             {"answers", list_answers(arena, draft)},
                             {"ranking", describe_ranking(arena, draft)}};
    return prompt_fill(arena, &graded->prompts[stage], values, COUNT_OF(values));
}

typedef struct {
    const char *(*schema)(Arena *arena, const Draft *draft);
    bool (*accepts)(const void *draft, const char *text, const cJSON *json);
    /* The reply was accepted, or is NULL in a dry run, where the question is to pass. */
    void (*take)(Arena *arena, Draft *draft, const cJSON *json);
} Asking;

static bool ask_each(Graded *graded, Arena *arena, Stage stage, const Asking *asking, DraftList *drafts,
                     Error *error) {
    LlmRequest *requests = ARENA_NEW(arena, LlmRequest, drafts->count);
    LlmReply *replies = ARENA_NEW(arena, LlmReply, drafts->count);
    for (size_t i = 0; i < drafts->count; i++)
        requests[i] = (LlmRequest){.messages = fill_prompt(graded, arena, stage, &drafts->items[i]),
                                   .schema = asking->schema(arena, &drafts->items[i]),
                                   .accepts = asking->accepts,
                                   .context = &drafts->items[i],
                                   .max_tokens = JUDGE_TOKENS};
    Llm *llm = stage == STAGE_VERIFY ? graded->verifier.llm : graded->judge.llm;
    if (!llm_ask_all(llm, arena, requests, drafts->count, NULL, replies, error))
        return false;
    for (size_t i = 0; i < drafts->count; i++) {
        Draft *draft = &drafts->items[i];
        draft->is_assumed |= replies[i].outcome == LLM_UNSENT;
        if (replies[i].outcome == LLM_ANSWERED || replies[i].outcome == LLM_UNSENT)
            asking->take(arena, draft, replies[i].json);
        else
            draft->dropped = llm_outcome_reason(replies[i].outcome);
    }
    return true;
}

/* --- Filter and verify, which each ask whether to keep the question --- */

static const char *keep_schema(Arena *arena, const Draft *draft) {
    (void)arena;
    (void)draft;
    return OBJECT(REASON "\"keep\":{\"type\":\"boolean\"}", "\"reason\",\"keep\"");
}

static bool accepts_keep(const void *draft, const char *text, const cJSON *json) {
    (void)draft;
    (void)text;
    return cJSON_IsBool(json_get(json, "keep"));
}

static void take_filtering(Arena *arena, Draft *draft, const cJSON *json) {
    (void)arena;
    if (cJSON_IsFalse(json_get(json, "keep")))
        draft->dropped = "it has no single verifiable answer";
}

static bool filter(Graded *graded, Arena *arena, DraftList *drafts, Error *error) {
    static const Asking asking = {keep_schema, accepts_keep, take_filtering};
    return !graded->filters || ask_each(graded, arena, STAGE_FILTER, &asking, drafts, error);
}

static void take_verification(Arena *arena, Draft *draft, const cJSON *json) {
    (void)arena;
    draft->verification = json_get_string(json, "reason");
    if (cJSON_IsFalse(json_get(json, "keep")))
        draft->dropped = "the verifier rejected the ranking";
}

static bool verify(Graded *graded, Arena *arena, DraftList *drafts, Error *error) {
    static const Asking asking = {keep_schema, accepts_keep, take_verification};
    return ask_each(graded, arena, STAGE_VERIFY, &asking, drafts, error);
}

/* --- Sample --- */

static bool sample_one_model(Graded *graded, Arena *arena, const Endpoint *sampler, DraftList *drafts,
                             Error *error) {
    const size_t samples = (size_t)graded->samples, count = drafts->count * samples;
    LlmRequest *requests = ARENA_NEW(arena, LlmRequest, count);
    LlmReply *replies = ARENA_NEW(arena, LlmReply, count);
    for (size_t i = 0; i < count; i++)
        requests[i] =
            (LlmRequest){.messages = fill_prompt(graded, arena, STAGE_SAMPLE, &drafts->items[i / samples]),
                         .max_tokens = (int)graded->max_tokens,
                         .temperature = graded->temperature,
                         .sample = (int)((graded->building->seed * 1000 + i % samples) % INT32_MAX)};
    if (!llm_ask_all(sampler->llm, arena, requests, count, NULL, replies, error))
        return false;
    for (size_t i = 0; i < count; i++) {
        Draft *draft = &drafts->items[i / samples];
        if (replies[i].outcome == LLM_ANSWERED)
            LIST_PUSH(arena, &draft->answers, (Sampled){replies[i].text, sampler->name + 1});
        else if (replies[i].outcome == LLM_UNSENT)
            draft->is_assumed = true;
        else
            graded->failed_answers++;
    }
    return true;
}

/* The shuffle comes first, so that an answer that several models gave is not always the first model's. */
static void drop_duplicates(Graded *graded, Arena *arena, Draft *draft) {
    StringList keys = {0};
    SampledList distinct = {0};
    random_shuffle(&draft->random, draft->answers.items, draft->answers.count, sizeof(Sampled));
    for (size_t i = 0; i < draft->answers.count; i++) {
        const char *key = answer_key(arena, draft->answers.items[i].text);
        graded->answers += *key != '\0';
        graded->failed_answers += *key == '\0';
        if (strings_contain(&keys, key)) {
            graded->duplicate_answers++;
        } else if (*key) {
            LIST_PUSH(arena, &keys, key);
            LIST_PUSH(arena, &distinct, draft->answers.items[i]);
        }
    }
    while (draft->is_assumed && graded->samplers.count && distinct.count < PICKED)
        LIST_PUSH(arena, &distinct, (Sampled){"(an answer yet to be sampled)", NULL});
    draft->answers = distinct;
    if (distinct.count < PICKED)
        draft->dropped = "it has fewer than three distinct answers";
}

static bool sample(Graded *graded, Arena *arena, DraftList *drafts, Error *error) {
    for (size_t i = 0; i < graded->samplers.count; i++)
        if (!sample_one_model(graded, arena, &graded->samplers.items[i], drafts, error))
            return false;
    for (size_t i = 0; i < drafts->count; i++) {
        Draft *draft = &drafts->items[i];
        for (size_t j = 0; j < draft->question->answers.count; j++)
            LIST_PUSH(arena, &draft->answers, draft->question->answers.items[j]);
        drop_duplicates(graded, arena, draft);
    }
    return true;
}

/* --- Pick --- */

/* Keeps the first answer of each correctness, in an order that does not give it away. */
static void pick_three(Arena *arena, Draft *draft, const Correctness *found) {
    static const char *const lacks[PICKED] = {"no answer is correct", "no answer is partly correct",
                                              "no answer is wrong"};
    Sampled firsts[PICKED] = {0};
    for (size_t i = draft->answers.count; i-- > 0;)
        firsts[found[i]] = draft->answers.items[i];
    for (Correctness each = CORRECT; each < PICKED; each++) {
        draft->correctness[each] = each;
        if (!firsts[each].text && !draft->dropped)
            draft->dropped = lacks[each];
    }
    random_shuffle(&draft->random, draft->correctness, PICKED, sizeof draft->correctness[0]);
    draft->answers = (SampledList){0};
    for (size_t i = 0; i < PICKED; i++)
        LIST_PUSH(arena, &draft->answers, firsts[draft->correctness[i]]);
}

static bool read_grades(const Draft *draft, const cJSON *json, Correctness found[MOST_TO_PICK_FROM]) {
    size_t count = 0;
    JSON_EACH(entry, json_get(json, "grades")) {
        Correctness each = CORRECT;
        while (each < PICKED && !string_equal(cJSON_GetStringValue(entry), correctness_names[each]))
            each++;
        if (each == PICKED || count == draft->answers.count)
            return false;
        found[count++] = each;
    }
    return count == draft->answers.count;
}

static const char *grades_schema(Arena *arena, const Draft *draft) {
    return arena_printf(arena,
                        OBJECT("\"grades\":{\"type\":\"array\",\"items\":{\"type\":\"string\",\"enum\":"
                               "[\"correct\",\"partial\",\"wrong\"]},\"minItems\":%zu,\"maxItems\":%zu}",
                               "\"grades\""),
                        draft->answers.count, draft->answers.count);
}

static bool accepts_grades(const void *draft, const char *text, const cJSON *json) {
    (void)text;
    return read_grades(draft, json, (Correctness[MOST_TO_PICK_FROM]){0});
}

static void take_grades(Arena *arena, Draft *draft, const cJSON *json) {
    Correctness found[MOST_TO_PICK_FROM] = {CORRECT, PARTIAL, WRONG};
    (void)read_grades(draft, json, found);
    pick_three(arena, draft, found);
}

static void pick_by_overlap(Arena *arena, Draft *draft) {
    Correctness *found = ARENA_NEW(arena, Correctness, draft->answers.count);
    for (size_t i = 0; i < draft->answers.count; i++) {
        const double f1 = answer_f1(arena, draft->answers.items[i].text, &draft->question->references);
        found[i] = f1 >= 1 ? CORRECT : f1 > 0 ? PARTIAL : WRONG;
    }
    if (draft->question->references.count == 0)
        draft->dropped = "it has no reference to measure overlap with";
    else
        pick_three(arena, draft, found);
}

static bool pick(Graded *graded, Arena *arena, DraftList *drafts, Error *error) {
    static const Asking asking = {grades_schema, accepts_grades, take_grades};
    for (size_t i = 0; i < drafts->count; i++) {
        Draft *draft = &drafts->items[i];
        if (!graded->picks_by_overlap)
            draft->answers.count = MIN(draft->answers.count, (size_t)MOST_TO_PICK_FROM);
        else if (draft->is_assumed && graded->samplers.count)
            take_grades(arena, draft, NULL);
        else
            pick_by_overlap(arena, draft);
    }
    return graded->picks_by_overlap || ask_each(graded, arena, STAGE_PICK, &asking, drafts, error);
}

/* --- Rank --- */

/* The six orders are spelt out, so that a server that enforces the schema can give nothing else. */
static const char *ranking_schema(Arena *arena, const Draft *draft) {
    (void)arena;
    (void)draft;
    return OBJECT(REASON
                  "\"ranking\":{\"type\":\"string\",\"enum\":[\"1 > 2 > 3\",\"1 > 3 > 2\",\"2 > 1 > 3\","
                  "\"2 > 3 > 1\",\"3 > 1 > 2\",\"3 > 2 > 1\"]}",
                  "\"reason\",\"ranking\"");
}

static bool read_ranks(const cJSON *json, int ranks[PICKED]) {
    int place = 0;
    for (const char *at = string_or(json_get_string(json, "ranking"), ""); *at; at++) {
        if (strchr(" >,", *at))
            continue;
        if (*at < '1' || *at > '3' || ranks[*at - '1'])
            return false;
        ranks[*at - '1'] = ++place;
    }
    return place == PICKED;
}

static bool accepts_ranking(const void *draft, const char *text, const cJSON *json) {
    (void)draft;
    (void)text;
    return read_ranks(json, (int[PICKED]){0});
}

static void take_ranking(Arena *arena, Draft *draft, const cJSON *json) {
    (void)arena;
    (void)read_ranks(json, draft->ranks);
    draft->reason = json_get_string(json, "reason");
}

static bool rank(Graded *graded, Arena *arena, DraftList *drafts, Error *error) {
    static const Asking asking = {ranking_schema, accepts_ranking, take_ranking};
    return ask_each(graded, arena, STAGE_RANK, &asking, drafts, error);
}

/* --- All of them in turn --- */

static const struct {
    const char *name;
    bool (*run)(Graded *graded, Arena *arena, DraftList *drafts, Error *error);
} stage_table[STAGE_COUNT] = {
    {"filter", filter}, {"sample", sample}, {"pick", pick}, {"rank", rank}, {"verify", verify}};

const char *graded_stage_name(Stage stage) {
    return stage_table[stage].name;
}

static void set_text(cJSON *object, const char *key, const char *text) {
    if (!string_empty(text))
        json_set(object, key, cJSON_CreateString(text));
}

static Made finish(const Graded *graded, Arena *arena, const Draft *draft) {
    Made made = {.item = {.kind = ITEM_QUESTION,
                          .lang = draft->question->lang,
                          .question = draft->question->text,
                          .references = draft->question->references,
                          .meta = draft->question->id ? json_new_object(arena) : NULL}};
    set_text(made.item.meta, "from", draft->question->id);
    for (size_t i = 0; i < PICKED; i++) {
        cJSON *meta = json_new_object(arena);
        set_text(meta, "model", draft->answers.items[i].model);
        set_text(meta, "picked_as", correctness_names[draft->correctness[i]]);
        LIST_PUSH(arena, &made.item.candidates, (Candidate){draft->answers.items[i].text, meta});
    }
    cJSON *fields = json_new_object(arena);
    json_set(fields, "ranks", cJSON_CreateIntArray(draft->ranks, PICKED));
    set_text(fields, "reason", draft->reason);
    set_text(fields, "verification", draft->verification);
    set_text(fields, "ranked_by", llm_identity(graded->judge.llm));
    set_text(fields, "verified_by", llm_identity(graded->verifier.llm));
    LIST_PUSH(arena, &made.verdicts,
              (Verdict){.task = "rank",
                        .type = "rank",
                        .rater = GRADED_RATER,
                        .origin = ORIGIN_MACHINE,
                        .fields = fields});
    return made;
}

static void sift(Graded *graded, Stage stage, DraftList *drafts) {
    size_t kept = 0;
    for (size_t i = 0; i < drafts->count; i++) {
        if (drafts->items[i].dropped)
            passed_over_add(graded->building->arena, &graded->stages[stage].dropped, drafts->items[i].dropped,
                            1);
        else
            drafts->items[kept++] = drafts->items[i];
    }
    graded->stages[stage].entered += (int64_t)drafts->count;
    graded->stages[stage].kept += (int64_t)kept;
    drafts->count = kept;
}

bool graded_run_stages(Graded *graded, Arena *arena, const Question *questions, size_t count, MadeList *made,
                       Error *error) {
    DraftList drafts = {0};
    for (size_t i = 0; i < count; i++)
        LIST_PUSH(arena, &drafts,
                  (Draft){.question = &questions[i],
                          .random = {hash_string(questions[i].text, graded->building->seed)}});
    for (Stage stage = 0; drafts.count && stage < STAGE_COUNT; stage++) {
        if (!stage_table[stage].run(graded, arena, &drafts, error))
            return false;
        sift(graded, stage, &drafts);
    }
    for (size_t i = 0; i < drafts.count; i++) {
        if (drafts.items[i].is_assumed)
            graded->assumed++;
        else
            LIST_PUSH(arena, made, finish(graded, arena, &drafts.items[i]));
    }
    return true;
}
