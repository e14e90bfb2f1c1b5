/* `assay plan`: draws who is asked what. */
#include "assay/study/plan/plan.h"

#include "assay/base/strings.h"
#include "assay/cli/command.h"
#include "assay/cli/console.h"

static bool says_none(const StringList *names) {
    return names->count == 1 && string_equal(names->items[0], "none");
}

/* A fresh plan keeps what is not given, so there must be a word for giving nothing. */
static void read_dropped(PlanRequest *request) {
    request->is_for_anyone = says_none(&request->annotators);
    if (request->is_for_anyone)
        request->annotators.count = 0;
    if (says_none(&request->judged))
        request->judged.items[0] = "";
    if (string_equal(request->stratify, "none"))
        request->stratify = "";
}

static bool run(Invocation *invocation, Error *error) {
    Arena *arena = invocation->arena;
    const StringList annotators = invocation_values(invocation, "annotators");
    uint64_t seed = 0;
    PlanRequest request = {.task = invocation->operands.items[1],
                           .selection = invocation_selection(invocation),
                           .seed = invocation_has(invocation, "seed") ? &seed : NULL,
                           .stratify = invocation_flag(invocation, "stratify", NULL),
                           .annotators = strings_split(arena, strings_join(arena, &annotators, ","), ','),
                           .judged = invocation_values(invocation, "of"),
                           .options = &invocation->options};
    if (options_get(&invocation->options, "fresh", NULL))
        read_dropped(&request);
    Plan plan;
    interrupt_catch();
    if (!invocation_seed(invocation, &seed, error) ||
        !invocation_integer(invocation, "sample", 1, INT32_MAX, &request.sample, error) ||
        !invocation_integer(invocation, "words", 1, INT32_MAX, &request.parts_per_item, error) ||
        !invocation_integer(invocation, "overlap", 1, INT32_MAX, &request.overlap, error) ||
        !invocation_open(invocation, STORE_WRITE, error) ||
        !plan_draw(invocation->store, arena, &request, invocation->progress, &plan, error))
        return false;
    Buffer text = {0};
    plan_describe(&plan, &text);
    const bool ok = plan_describe_strata(invocation->store, arena, &plan, &text, error);
    console_print("%s", buffer_finish(&text, arena));
    const StringList *people = request.annotators.count ? &request.annotators : &plan.annotators;
    console_note("To start: assay open %s --as %s --task %s", store_path(invocation->store),
                 people->count ? people->items[0] : "NAME", plan.task);
    return ok;
}

static void details(Buffer *text) {
    buffer_add_string(text,
                      "Planning again extends the task's plan: --sample is the total, and names are added.\n"
                      "For align, --stratify type draws the rare types of word as evenly as it can.\n");
}

static OptionGroups list_options(Arena *arena) {
    OptionGroups groups = {0};
    LIST_PUSH(arena, &groups, (OptionGroup){.table = plan_options});
    return groups;
}

const Command command_plan = {
    .name = "plan",
    .operands = "STUDY TASK",
    .least_operands = 2,
    .most_operands = 2,
    .flags = "annotators overlap sample stratify words of where ref seed option",
    .summary = "draw the items to judge, and share them out",
    .details = details,
    .options = list_options,
    .run = run,
};
