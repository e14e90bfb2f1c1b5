/* The table of layouts. */
#include "layout.h"

/* The layouts of a tool differ in little more than where the rows are. */

/* clang-format off */
#define PROMPTFOO                                                                                            \
    .name = "promptfoo",                                                                                     \
    .fields = {{"id", "id"},                                                                                 \
               {"output", "response.output[context].@output|response.output"},                                                              \
               {"question", "vars.@question|vars.message|vars.user_message|"  \
                            "vars.inquiry|vars.prompt|testCase.vars.@question"}, \
               {"source", "vars.@source|testCase.vars.@source|response.metadata.@source|"                     \
                          "response.output[@output].context"},                   \
               {"references", "vars.@references|vars.expected"},                                             \
               {"prompt", "prompt.raw"},                                                                     \
               {"meta.model", "provider.label|provider.id|provider"},                                        \
               {"meta.prompt_label", "prompt.label|prompt.display"},                                         \
               {"meta.system", "provider.label|provider.id+prompt.label|prompt.display"},                    \
               {"meta.description", "testCase.description"}},                                                \
    .inputs = "vars", .error = "error|response.error",                                                       \
    .metrics = {{"gradingResult.componentResults[]", "assertion.metric|assertion.type", "score", "pass",     \
                 "reason", "assertion[type!=cost,latency,levenshtein,perplexity].threshold",                 \
                 "metadata[graderError=true]", .is_always_better = true},                                    \
                {"namedScores[]", .is_fallback = true, .is_always_better = true},                            \
                {"gradingResult[reason!=No assertions]", NULL, "score", "pass", "reason",                    \
                 .fixed_name = "promptfoo"}},                                                                \
    .lifted = "vars metadata",                                                                               \
    .dropped = "gradingResult namedScores testCase provider prompt response score success error"

#define DEEPEVAL                                                                                             \
    .name = "deepeval",                                                                                      \
    .fields = {{"id", "[name~test_case_].name"},                                                                  \
               {"output", "actualOutput"},                                                                   \
               {"question", "input"},                                                                        \
               {"messages", "turns"},                                                                        \
               {"source", "retrievalContext|context|toolsCalled[output].output"},                            \
               {"references", "expectedOutput"},                                                             \
               {"meta.model", "$.hyperparameters.model|$.testRunData.hyperparameters.model"}},               \
    .metrics = {{"metricsData[]|metricsMetadata[]", "name|metric", "score", "success", "reason",             \
                 "threshold", "error"},                                                                      \
                {"[metricsData]|[metricsMetadata]", NULL, "score", "success", .fixed_name = "deepeval"}},                                                                     \
    .lifted = "additionalMetadata metadata", .dropped = "metricsData metricsMetadata success trace"

#define LM_EVAL                                                                                              \
    .name = "lm-evaluation-harness",                                                                         \
    .fields = {{"id", "doc_id"},                                                                             \
               {"output", KEY_LIKELIEST "|resps[0][0]|filtered_resps[0]"},                                                  \
               {"question", "doc.@question|doc.problem|doc.prompt|arguments.gen_args_0.arg_0|arguments[0][0]"}, \
               {"source", "doc.@source|doc.story"},                                                          \
               {"references", "target"},                                                                     \
               {"prompt", "arguments.gen_args_0.arg_0|arguments[0][0]"},                                     \
               {"meta.model", "$.model_name"}},                                                              \
    .likelihoods = "filtered_resps[[1]=true,false].[0]", .choices = "arguments[].arg_1|arguments[][1]", .right_choice = "target",                                                           \
    .metrics = {{"metrics[]", .suffix = "[filter!=none].filter", .lists_columns = true},                     \
                {"[!metrics][]", .suffix = "[filter!=none].filter", .is_by_name = true}},                    \
    .lifted = "doc", .dropped = "arguments resps filtered_resps filter metrics doc_hash prompt_hash target_hash"

/* `steps` is the path to the trace's observations. A span may be named for retrieval and be the whole chain. */
#define LANGFUSE(steps)                                                                                      \
    .name = "langfuse",                                                                                      \
    .fields = {{"id", "traceId|id"},                                                                         \
               {"output", "output.@output|output.result|output[!role][!type].content|output[!type].text|"    \
                          "output|" steps "[type=GENERATION][output][-1].output"}, \
               {"question", "input.kwargs.@question|input.@question|input.args[0]|input.user_message|"  \
                            "input[!role][!type].message|input.kwargs|input"}, \
               {"messages", steps "[type=GENERATION][input][-1].input"},                                     \
               {"history", "input.kwargs.@history|input.@history"},                                          \
               {"source", "@source|output.@source|input.kwargs.@source|input.@source|"                       \
                          steps "[type=RETRIEVER].output|"                                    \
                          steps "[name~retriev,search][type=SPAN][!output.@output][!output.result].output|" \
                          steps "[type=TOOL].output|metadata.@source"},                                      \
               {"references", "@references"},                                                                \
               {"meta.model", "model|providedModelName|" steps "[model][-1].model|"                          \
                              steps "[providedModelName][-1].providedModelName|metadata.model"}},            \
    .has_encoded_cells = true, .error = "[level=ERROR].level",                                               \
    .metrics = {{"scores[]|$.scores[]", "name", "stringValue|value", .reason = "comment", .may_be_any = true}, \
                {"[]", .is_by_name = true, .takes_lists = true, .is_fallback = true, .may_be_any = true}},                     \
    .lifted = "metadata", .dropped = "input output observations scores"
/* clang-format on */

#define LAST_LLM KEY_JOINED "[attributes.llm.input_messages][-1].attributes.llm."
#define LAST_REPLY KEY_JOINED "[attributes.llm.output_messages][-1].attributes.llm."
#define LAST_GEN_AI(key) KEY_JOINED "[attributes.gen_ai." key "][-1].attributes.gen_ai." key

const ResultLayout result_layouts[] = {
    {PROMPTFOO, .signs = {"results.results[0].provider|results[0].gradingResult|results.outputs[0].provider"},
     .rows = {"results.results|results.outputs|results"}},
    {PROMPTFOO, .signs = {"provider", "prompt.raw", "gradingResult|promptIdx|namedScores"}},

    {DEEPEVAL,
     .signs = {"testRunData|testCases", "testRunData|conversationalTestCases|metricsScores|testPassed"},
     .rows = {"testRunData.testCases|testCases",
              "testRunData.conversationalTestCases|conversationalTestCases"}},
    {DEEPEVAL, .signs = {"metricsData", "actualOutput|turns"}},

    {.name = "inspect",
     .signs = {"eval.task", "samples|status"},
     .rows = {"samples"},
     .fields = {{"id", "id+[epoch!=1].epoch"},
                {"output", "output.completion|output.choices[0].message"},
                {"question", "input[role=user][-1].content|input"},
                {"messages", "messages"},
                {"source", "metadata.@source"},
                {"references", "target"},
                {"meta.model", "$.eval.model|output.model"},
                {"meta.task", "$.eval.task"}},
     .attachments = "attachments",
     .error = "error",
     .metrics = {{"scores[]", NULL, "value", .reason = "explanation"}},
     .lifted = "metadata",
     .dropped =
         "id input output scores events events_data timelines attachments store model_usage role_usage "
         "error_retries transcript uuid"},

    {LM_EVAL, .signs = {"doc_id", "filtered_resps|resps"}},
    {LM_EVAL, .signs = {"results", "samples[][0].doc_id"}, .rows = {"samples[]"}},

    {.name = "batch",
     .signs = {"custom_id", "body|params|response.body|result.type|error", "!@question"},
     .join = "custom_id",
     .head = KEY_JOINED "[!body][!params][0]",
     .companion = "body|params",
     .fields = {{"id", "custom_id"},
                {"output", "[response.status_code!~4,5].response.body|result.message"},
                {"messages", KEY_JOINED "[body][0].body|" KEY_JOINED "[params][0].params"},
                {"meta.model",
                 "response.body.model|result.message.model|" KEY_JOINED "[body][0].body.model"}},
     .further_outputs = "response.body.choices[1]",
     .error = "error|response.body.error|result.error",
     .dropped = "id response result"},

    {LANGFUSE(KEY_JOINED), .signs = {"traceId", "type", "parentObservationId|startTime", "input"},
     .join = "traceId", .order = "startTime",
     .head = KEY_JOINED
     "[!parentObservationId][type!=RETRIEVER,TOOL,EMBEDDING,EVENT][name!~retriev,search][-1]|" KEY_JOINED
     "[!parentObservationId][output.@output][-1]|" KEY_JOINED
     "[!parentObservationId][output.result][-1]|" KEY_JOINED "[type=GENERATION][-1]"},
    {.name = "langfuse",
     .signs = {"[!@output].traceId", "name", "value|stringValue", "dataType|source"},
     .join = "traceId",
     .only_judges = true,
     .metrics = {{KEY_JOINED "[]", "name", "stringValue|value", .reason = "comment", .may_be_any = true}}},
    {LANGFUSE("observations"), .signs = {"datasetItemId", "traceId", "input", "output"}},
    {LANGFUSE("$.observations"), .signs = {"trace.input", "observations"}, .rows = {"trace"}},
    {LANGFUSE("observations"),
     .signs = {"timestamp", "input", "sessionId", "release|htmlPath|bookmarked|projectId|observations"}},

    {.name = "phoenix",
     .signs = {"context.trace_id", "span_kind|attributes.openinference.span.kind",
               "attributes.input.value|attributes.llm.input_messages|parent_id"},
     .join = "context.trace_id",
     .order = "start_time",
     .head = KEY_JOINED "[!parent_id][span_kind!=RETRIEVER,TOOL,EMBEDDING,RERANKER,EVALUATOR][0]|" KEY_JOINED
                        "[span_kind=LLM][-1]",
     .fields = {{"id", "context.trace_id"},
                {"output", "attributes.llm.output_messages|attributes.output.value.@output|"
                           "attributes.output.value.result|attributes.output.value|" LAST_REPLY
                           "output_messages|" LAST_GEN_AI("completion") "|" LAST_GEN_AI("output.messages")},
                {"question",
                 "attributes.llm.input_messages|attributes.input.value.@question|attributes.input.value"},
                {"messages",
                 LAST_LLM "input_messages|" LAST_GEN_AI("prompt") "|" LAST_GEN_AI("input.messages")},
                {"source", KEY_JOINED "[span_kind=RERANKER].attributes.reranker.output_documents|" KEY_JOINED
                                      "[span_kind=RETRIEVER].attributes.retrieval.documents|" KEY_JOINED
                                      "[span_kind=TOOL].attributes.output.value"},
                {"meta.model", KEY_JOINED "[attributes.llm.model_name][-1].attributes.llm.model_name"}},
     .has_encoded_cells = true,
     .error = "[status_code=ERROR].status_code",
     .metrics = {{"annotations[]", "name", "result.score|score", "result.label|label",
                  "result.explanation|explanation", .may_be_any = true}},
     .lifted = "attributes.metadata",
     .dropped =
         "attributes context events annotations attributes.input.value attributes.output.value "
         "attributes.llm.input_messages attributes.llm.output_messages attributes.retrieval.documents"},

    {.name = "ragas",
     .signs = {"user_input|retrieved_contexts|contexts", "@metric", "@output|user_input"},
     .takes_usual_names = true,
     .metrics = {{"[]", .is_by_name = true}}},

    {.name = "langchain",
     .signs = {"query", "result", "!@output"},
     .fields = {{"output", "result"}},
     .takes_usual_names = true},
    {.name = "langsmith",
     .signs = {"run_type", "trace_id", "inputs", "outputs"},
     .join = "trace_id",
     .order = "start_time",
     .head = KEY_JOINED "[!parent_run_id][0]|" KEY_JOINED "[run_type=llm][-1]",
     .fields = {{"id", "trace_id"},
                {"output", "outputs.@output|outputs.result|outputs.text|outputs"},
                {"question", "inputs.@question|inputs"},
                {"history", "inputs.@history"},
                {"source", "outputs.@source|inputs.@source|" KEY_JOINED
                           "[run_type=retriever].outputs[]|" KEY_JOINED "[run_type=tool].outputs.output"},
                {"meta.model", KEY_JOINED "[run_type=llm][-1].extra.metadata.ls_model_name"}},
     .has_encoded_cells = true,
     .error = "error",
     .metrics = {{"feedback_stats[]", NULL, "avg", .may_be_any = true}},
     .lifted = "extra.metadata",
     .dropped = "inputs outputs events serialized feedback_stats child_runs child_run_ids dotted_order"},
    {.name = "mlflow",
     .signs = {"inputs", "!inputs[]", "outputs", "!@output"},
     .fields = {{"output", "outputs"}, {"question", "[!@question].inputs"}, {"references", "targets"}},
     .takes_usual_names = true,
     .metrics = {{"[]", .is_by_name = true, .may_be_any = true}}},
    {.name = "mlflow",
     .signs = {"request", "response", "retrieved_context|expected_response|expected_facts", "!@question"},
     .fields = {{"question", "request"}, {"references", "[!@references].expected_response"}},
     .takes_usual_names = true},
    {.name = "llamaindex",
     .signs = {"source_nodes", "@output", "!@source"},
     .fields = {{"source", "source_nodes[].node.text|source_nodes[].text"}},
     .takes_usual_names = true},
    /* Also the tables of LangSmith's and Azure's evaluations. */
    {.name = "langchain",
     .signs = {"inputs.@question|inputs.@messages", "outputs", "!@output"},
     .nested = " inputs outputs reference feedback ",
     .fields = {{"output", "outputs.@output|outputs.result|outputs.text|"
                           "[line_number].inputs.@output|inputs.response|outputs"},
                {"references", "reference.@output|reference[]|reference_outputs.@output|inputs.@references"},
                {"question", "inputs.@question"},
                {"messages", "inputs.@messages"},
                {"history", "inputs.@history"},
                {"source", "outputs.@source|inputs.@source"}},
     .takes_usual_names = true,
     .error = "error",
     .metrics = {{"feedback[]", .may_be_any = true},
                 {"feedback_stats[]", NULL, "avg", .may_be_any = true},
                 {"outputs[]", .is_by_name = true, .may_be_any = true}},
     .lifted = "inputs"},

    {.name = "alpaca",
     .signs = {"instruction", "input", "output", "!@source|question|query|user_input"},
     .fields = {{"question", "instruction"}, {"source", "[input].input"}},
     .takes_usual_names = true,
     .yields_to_map = true},

    {.name = "chat",
     .signs =
         {"@messages|@reply|choices[0].message|input[role=user]|prompt[role=user]|user_input[type=human]"},
     .fields = {{"output", "choices[0].message|[!@output].response_body"},
                {"meta.model", "$.model|response.model|response.body.model|$.request.model|response."
                               "modelVersion|modelOutput.model"}},
     .further_outputs = "choices[1]|response.choices[1]|response.candidates[1]",
     .takes_usual_names = true,
     .error = "error|response.error",
     .dropped = "choices"},
    {.name = "chat",
     .signs = {"[role=system,developer,user,assistant].content|[from=system,human].value|[type=system,human]."
               "content|"
               "[type=system,human].data",
               "!@output"},
     .join = "conversation_id|session_id|thread_id|chat_id",
     .joins_lists = true,
     .head = KEY_JOINED "[role=assistant][-1]",
     .fields = {{"id", "conversation_id|session_id|thread_id|chat_id"}, {"messages", KEY_JOINED}},
     .dropped = "role content from value type data tool_calls"},
    {0},
};
