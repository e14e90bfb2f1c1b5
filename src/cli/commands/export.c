/* `assay export`. */
#include "assay/study/exchange/export.h"

#include "assay/base/strings.h"
#include "assay/cli/command.h"
#include "assay/cli/console.h"
#include "assay/formats/format.h"
#include "assay/store/corpus.h"

static const OptionSpec option_table[] = {
    {"pseudonymise", TAKES_FLAG, NULL, "the same as `--pseudonymise`"},
    {"keep", TAKES_TEXT("KEY,KEY"), NULL, "verdict metadata to keep when pseudonymising"},
    {"corrections", TAKES_TEXT("RATER"), NULL,
     "in sheets, apply this rater's corrections, such as `adjudicated`'s"},
    {"guard", TAKES_FLAG, "yes", "in flat tables, put an apostrophe before formula-like text"},
    {0},
};

static void details(Buffer *text) {
    buffer_add_string(text, "Formats:\n");
    for (const Format *const *format = format_table; *format; format++)
        if (format_is_written(*format))
            buffer_printf(text, "  %-15s %s\n", (*format)->name, (*format)->summary);
    buffer_add_string(text,

                      "\nA FILE that ends in .gz is packed. See `assay help formats`.\n");
}

static OptionGroups list_options(Arena *arena) {
    OptionGroups groups = {0};
    LIST_PUSH(arena, &groups, (OptionGroup){.table = option_table});
    return groups;
}

/* Only an export of the whole study, in the format that loses nothing, could be taken for a backup. */
static bool mention_corpus(const Invocation *invocation, Error *error) {
    CorpusState corpus;
    if (!store_corpus_state(invocation->store, &corpus, error))
        return false;
    if (corpus.passage_count && !invocation_has(invocation, "where") &&
        !invocation_has(invocation, "rater") &&
        string_equal(invocation_flag(invocation, "format", "native"), "native"))
        console_note("warning: the corpus (%s) is not in this export; `assay corpus %s export` writes it",
                     string_counted(invocation->arena, corpus.passage_count, "passage"),
                     invocation->operands.items[0]);
    return true;
}

static bool run(Invocation *invocation, Error *error) {
    bool pseudonymises =
        invocation_has(invocation, "pseudonymise") || invocation_has(invocation, "pseudonymize");
    if (!options_check(option_table, &invocation->options, error))
        return false;
    const bool guards = option_flag(option_table, &invocation->options, "guard");
    option_parse_flag(option_text(option_table, &invocation->options, "pseudonymise"), &pseudonymises);
    const char *kept = options_get(&invocation->options, "keep", NULL);
    if (kept && !pseudonymises)
        return error_usage(error, "--option keep is for --pseudonymise; any other export keeps everything");
    if (pseudonymises)
        console_note("warning: the items' texts are written as they are, and notes may still name people in "
                     "ways that the study does not know");
    const ExportRequest request = {.pseudonymises = pseudonymises,
                                   .publishes = invocation_has(invocation, "publish"),
                                   .kept_keys = strings_split(invocation->arena, kept, ','),
                                   .corrector = options_get(&invocation->options, "corrections", NULL),
                                   .is_unguarded = !guards,
                                   .path = invocation_flag(invocation, "output", NULL),
                                   .format = invocation_flag(invocation, "format", NULL),
                                   .warnings = invocation->progress,
                                   .selection = invocation_selection(invocation),
                                   .raters = invocation_values(invocation, "rater")};
    /* Only a file has anything to clean up, and a bar would get among the lines on standard output. */
    if (request.path)
        interrupt_catch();
    return invocation_open(invocation, pseudonymises ? STORE_WRITE : STORE_READ, error) &&
           export_study(invocation->store, &request, request.path ? invocation->progress : NULL, error) &&
           mention_corpus(invocation, error);
}

const Command command_export = {
    .name = "export",
    .operands = "STUDY",
    .least_operands = 1,
    .most_operands = 1,
    .flags = "where view ref rater format output publish pseudonymise pseudonymize option",
    .summary = "write out items, verdicts and their history",
    .details = details,
    .options = list_options,
    .run = run,
};
