/* `subject MODEL CALL [int8]` gives the lines of its input, each a JSON object, to one call of subject.h as
 * one batch, and prints a line of JSON for each. CALL is likelihood, unmask, choose or reply. */
#include "assay/probes/subject.h"

#include "assay/base/strings.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    Arena *arena;
    Subject *subject;
    const cJSON *lines;
    size_t count;
    Error *error;
} Call;

static FillRule read_rule(const cJSON *line) {
    static const char *const names[] = {"together", "in-order", "growing", "each"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (string_equal(names[i], json_get_string(line, "rule")))
            return (FillRule)i;
    return FILL_TOGETHER;
}

static cJSON *new_result(Arena *arena, LlmOutcome outcome, const char *text) {
    static const char *const names[] = {"answered", "refused", "cut-off",       "unparsable",
                                        "too-long", "unsent",  "still-thinking"};
    cJSON *result = json_new_object(arena);
    cJSON_AddStringToObject(result, "outcome", names[outcome]);
    if (text)
        cJSON_AddStringToObject(result, "text", text);
    return result;
}

static bool print_likelihoods(const Call *call, const Likelihood *results) {
    for (size_t i = 0; i < call->count; i++) {
        cJSON *result = new_result(call->arena, results[i].outcome, NULL);
        cJSON_AddNumberToObject(result, "logprob", results[i].logprob);
        cJSON_AddNumberToObject(result, "unknown", (double)results[i].unknown_count);
        cJSON *tokens = cJSON_AddArrayToObject(result, "tokens");
        for (size_t j = 0; j < results[i].tokens.count; j++) {
            const ScoredToken *token = &results[i].tokens.items[j];
            const double numbers[] = {token->range.start_char, token->range.end_char, token->logprob};
            cJSON_AddItemToArray(tokens, cJSON_CreateDoubleArray(numbers, 3));
        }
        puts(json_text(call->arena, result));
    }
    return true;
}

static bool likelihood(const Call *call) {
    LIST(Passage) passages = {0};
    JSON_EACH(line, call->lines) {
        LIST_PUSH(call->arena, &passages,
                  (Passage){json_get_string(line, "before"), json_get_string(line, "text"),
                            json_get_string(line, "after"), read_rule(line),
                            cJSON_IsTrue(json_get(line, "omits_start"))});
    }
    Likelihood *results = ARENA_NEW(call->arena, Likelihood, call->count);
    return subject_likelihood(call->subject, call->arena, passages.items, call->count, NULL, results,
                              call->error) &&
           print_likelihoods(call, results);
}

static bool unmask(const Call *call) {
    LIST(Masking) maskings = {0};
    JSON_EACH(line, call->lines) {
        Masking masking = {.rule = read_rule(line)};
        if (!subject_tokenize(call->subject, call->arena, json_get_string(line, "text"), &masking.tokens,
                              call->error))
            return false;
        JSON_EACH(position, json_get(line, "positions")) {
            LIST_PUSH(call->arena, &masking.positions, position->valueint);
        }
        LIST_PUSH(call->arena, &maskings, masking);
    }
    Likelihood *results = ARENA_NEW(call->arena, Likelihood, call->count);
    return subject_unmask(call->subject, call->arena, maskings.items, call->count, NULL, results,
                          call->error) &&
           print_likelihoods(call, results);
}

static const SubjectPrompt *read_prompts(const Call *call) {
    SubjectPrompt *prompts = ARENA_NEW(call->arena, SubjectPrompt, call->count), *prompt = prompts;
    JSON_EACH(line, call->lines) {
        LIST_PUSH(call->arena, &prompt->messages, (LlmMessage){"user", json_get_string(line, "prompt")});
        prompt->options = json_strings(call->arena, json_get(line, "options"));
        prompt->sample = (int)json_get_number(line, "sample", 0);
        prompt++;
    }
    return prompts;
}

static bool choose(const Call *call) {
    const SubjectPrompt *prompts = read_prompts(call);
    OptionOdds *results = ARENA_NEW(call->arena, OptionOdds, call->count);
    if (!subject_choose(call->subject, call->arena, prompts, call->count, NULL, results, call->error))
        return false;
    for (size_t i = 0; i < call->count; i++) {
        cJSON *result = new_result(call->arena, results[i].outcome, results[i].text);
        cJSON_AddNumberToObject(result, "mass", results[i].mass);
        if (results[i].probabilities)
            json_set(result, "probabilities",
                     cJSON_CreateDoubleArray(results[i].probabilities, (int)prompts[i].options.count));
        puts(json_text(call->arena, result));
    }
    return true;
}

static bool reply(const Call *call) {
    LlmReply *replies = ARENA_NEW(call->arena, LlmReply, call->count);
    if (!subject_reply(call->subject, call->arena, read_prompts(call), call->count, NULL, replies,
                       call->error))
        return false;
    for (size_t i = 0; i < call->count; i++)
        puts(json_text(call->arena, new_result(call->arena, replies[i].outcome, replies[i].text)));
    return true;
}

static bool read_lines(Call *call) {
    cJSON *lines = json_new_array(call->arena);
    char *line = NULL;
    bool ok = true;
    for (size_t capacity = 0; ok && getline(&line, &capacity, stdin) > 0; call->count++) {
        const cJSON *value = json_parse(call->arena, line, strlen(line), NULL, call->error);
        ok = value && cJSON_AddItemToArray(lines, cJSON_Duplicate(value, true));
    }
    free(line);
    call->lines = lines;
    return ok;
}

int main(int argc, char **argv) {
    if (argc < 3)
        return 2;
    bool (*const run)(const Call *) = string_equal(argv[2], "likelihood") ? likelihood
                                      : string_equal(argv[2], "unmask")   ? unmask
                                      : string_equal(argv[2], "choose")   ? choose
                                                                          : reply;
    Arena arena = {0};
    Error error;
    const TransformerOptions options = {.is_int8 = string_equal(argv[3], "int8")};
    Call call = {&arena, subject_open(&arena, argv[1], options, &error), .error = &error};
    const bool ok = call.subject && read_lines(&call) && run(&call);
    if (!ok)
        (void)fprintf(stderr, "%s\n", error.message);
    arena_free(&arena);
    return !ok;
}
