/* The loop with a model: it thinks and chooses each query, says when to stop, and condenses what was found.
 */
#include "assay/base/strings.h"
#include "inquiry.h"

enum { SHOWN_HITS = 3, STEP_TOKENS = 256, CONDENSE_TOKENS = 768 };

/* The lengths are bounded so that a small model that rambles still ends its reply. */
static const char step_schema[] =
    "{\"type\":\"object\",\"additionalProperties\":false,\"required\":[\"thought\",\"query\"],\"properties\":"
    "{"
    "\"thought\":{\"type\":\"string\",\"maxLength\":200},\"query\":{\"type\":\"string\",\"maxLength\":120}}}";
static const char condense_schema[] =
    "{\"type\":\"object\",\"additionalProperties\":false,\"required\":[\"evidence\",\"reasoning\","
    "\"finding\"],"
    "\"properties\":{\"evidence\":{\"type\":\"array\",\"maxItems\":4,"
    "\"items\":{\"type\":\"string\",\"maxLength\":200}},\"reasoning\":{\"type\":\"string\",\"maxLength\":300}"
    ","
    "\"finding\":{\"type\":\"string\",\"enum\":[\"right\",\"partly\",\"wrong\",\"open\"]}}}";

bool agent_load(Arena *arena, const char *endpoint, Agent *agent, Error *error) {
    agent->llm = llm_open(arena, endpoint, error);
    return agent->llm && prompt_load(arena, "graded-step", &agent->step, error) &&
           prompt_load(arena, "graded-condense", &agent->condense, error);
}

static bool accepts_step(const void *context, const char *text, const cJSON *json) {
    (void)context;
    (void)text;
    return json_get_string(json, "query") || (json_get_string(json, "thought") && !json_get(json, "query"));
}

/* NaN for a word that was not offered. */
static double read_finding(const cJSON *json) {
    static const struct {
        const char *word;
        double value;
    } findings[] = {{"right", 1}, {"partly", 0}, {"open", 0}, {"wrong", -1}};
    for (size_t i = 0; i < COUNT_OF(findings); i++)
        if (string_equal(json_get_string(json, "finding"), findings[i].word))
            return findings[i].value;
    return NAN;
}

static bool accepts_summary(const void *context, const char *text, const cJSON *json) {
    (void)context;
    (void)text;
    return cJSON_IsArray(json_get(json, "evidence")) && !isnan(read_finding(json));
}

static bool ask(const Agent *agent, const Inquiry *inquiry, const PromptTemplate *prompt, Option shown,
                LlmRequest request, LlmReply *reply, Error *error) {
    Arena *arena = inquiry->reader.arena;
    const Option values[] = {{"question", inquiry->question.text}, {"answer", inquiry->answer.text}, shown};
    request.messages = prompt_fill(arena, prompt, values, COUNT_OF(values));
    return llm_ask(agent->llm, arena, &request, NULL, reply, error);
}

/* Each step with the best passages that were not shown before it. */
static const char *describe_steps(const Inquiry *inquiry) {
    bool *is_shown = ARENA_NEW(inquiry->reader.arena, bool, inquiry->findings.count + 1);
    Buffer text = {0};
    for (size_t s = 0; s < inquiry->trail.steps.count; s++) {
        const TrailStep *step = &inquiry->trail.steps.items[s];
        buffer_printf(&text, "Query: %s\n", string_or(step->query, "(the given source)"));
        size_t shown = 0;
        for (size_t i = 0; i < step->found.count && shown < SHOWN_HITS; i++)
            if (!is_shown[step->found.items[i]]) {
                is_shown[step->found.items[i]] = true;
                buffer_printf(&text, "- %s\n", inquiry->findings.items[step->found.items[i]].text);
                shown++;
            }
        if (!shown)
            buffer_add_string(&text, "(nothing new)\n");
    }
    return text.size ? buffer_finish(&text, inquiry->reader.arena) : "(none)";
}

/* A query that takes up names from an earlier passage is a hop from it. */
static bool search(Inquiry *inquiry, const char *thought, const char *query, Error *error) {
    const size_t known = inquiry->findings.count;
    if (!inquiry_search(inquiry, thought, query, inquiry->budget.hits, error))
        return false;
    const Gist asked = gist_read(&inquiry->reader, query);
    for (size_t origin = 0; origin < known; origin++) {
        const GistTerms *terms = &inquiry->findings.items[origin].gist.content;
        KeyTerms link = {0};
        for (size_t i = 0; i < terms->count; i++)
            if (terms->items[i].is_name && gist_has(&asked, terms->items[i].stem) &&
                !gist_has(&inquiry->question, terms->items[i].stem))
                keys_add(&inquiry->reader, &link, &terms->items[i]);
        inquiry_chain(inquiry, origin, &link, known);
    }
    return true;
}

static bool take_step(const Agent *agent, Inquiry *inquiry, LlmOutcome *outcome, Error *error) {
    Trail *trail = &inquiry->trail;
    LlmReply reply;
    if (!ask(agent, inquiry, &agent->step, (Option){"trail", describe_steps(inquiry)},
             (LlmRequest){.max_tokens = STEP_TOKENS, .schema = step_schema, .accepts = accepts_step}, &reply,
             error))
        return false;
    if ((*outcome = reply.outcome) != LLM_ANSWERED)
        return true;
    const char *thought = json_get_string(reply.json, "thought"),
               *query = json_get_string(reply.json, "query");
    if (!search_terms(inquiry->reader.arena, string_or(query, "")).count) {
        trail->stop = "model";
        LIST_PUSH(inquiry->reader.arena, &trail->steps, (TrailStep){.thought = thought});
        return true;
    }
    for (size_t i = 0; i < trail->steps.count; i++)
        if (string_equal(trail->steps.items[i].query, query))
            trail->stop = "exhausted";
    return trail->stop || search(inquiry, thought, query, error);
}

/* The model's statements take the passages' place in the trail. The head's signals still come from the
 * passages, so that a statement which the model makes up supports nothing there. */
static bool condense(const Agent *agent, Inquiry *inquiry, LlmOutcome *outcome, Error *error) {
    Arena *arena = inquiry->reader.arena;
    Trail *trail = &inquiry->trail;
    LlmReply reply;
    if (!ask(agent, inquiry, &agent->condense, (Option){"passages", trail_evidence_text(arena, trail)},
             (LlmRequest){
                 .max_tokens = CONDENSE_TOKENS, .schema = condense_schema, .accepts = accepts_summary},
             &reply, error))
        return false;
    if ((*outcome = reply.outcome) != LLM_ANSWERED)
        return true;
    const StringList statements = json_strings(arena, json_get(reply.json, "evidence"));
    trail->evidence.count = 0;
    for (size_t i = 0; i < statements.count; i++)
        if (!strings_contain(&(StringList){statements.items, i, 0}, statements.items[i]))
            LIST_PUSH(arena, &trail->evidence, (TrailEvidence){statements.items[i], -1});
    trail->reasoning = json_get_string(reply.json, "reasoning");
    inquiry->finding = read_finding(reply.json);
    return true;
}

bool agent_drive(const Agent *agent, Inquiry *inquiry, LlmOutcome *outcome, Error *error) {
    *outcome = LLM_ANSWERED;
    for (size_t i = 0; i < inquiry->budget.searches && !inquiry->trail.stop; i++) {
        if (!take_step(agent, inquiry, outcome, error))
            return false;
        if (*outcome != LLM_ANSWERED)
            return true;
    }
    inquiry->trail.stop = string_or(inquiry->trail.stop, "budget");
    inquiry_condense(inquiry);
    return !inquiry->budget.condenses || !inquiry->evidence.count || condense(agent, inquiry, outcome, error);
}
