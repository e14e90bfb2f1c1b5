/* The table of flags, each with one meaning for all commands, and the parser that reads them. */
#include "flags.h"

#include "assay/base/strings.h"
#include "assay/base/utf8.h"

#include <string.h>

static const Flag flag_table[] = {
    {"adjudicate", 0, NULL, "settle the answers on which people disagree"},
    {"annotators", 0, "A,B,...", "the people who share the work"},
    {"as", 0, "NAME", "the rater whose verdicts these are"},
    {"by", 0, "FIELD", "add a row for each value of the field"},
    {"compare", 0, "FIELD=A,B", "show the outputs of two systems side by side, regressions first"},
    {"corpus", 0, "FILE", "the study whose corpus is searched"},
    {"count", 0, NULL, "print only how many items there are"},
    {"dry-run", 0, NULL, "say what would be done, and change nothing"},
    {"fail-if", 0, "CONDITION", "exit with 3 if a row meets it, as in 'faulty>0.1'; may be repeated"},
    {"folds", 0, "K", "how many folds to cross-validate with (default: 5)"},
    {"for", 0, "NAME", "the person whose work it is"},
    {"format", 0, "F", "the format, from those listed below"},
    {"jobs", 'j', "N", "how many worker processes to run"},
    {"join", 0, "PATH", "rows with the same value there are one item, and `joined` lists them"},
    {"kind", 0, "K", "the kind of the items, where the file does not say"},
    {"label", 0, "OLD", "the label to rename"},
    {"lang", 0, "L", "the language of the items, where the file does not say"},
    {"list", 0, NULL, "list the removals and renames"},
    {"map", 0, "FIELD=PATH", "where a field is in each row, as in source=docs[].text; may be repeated"},
    {"meta", 0, "KEY=VALUE", "metadata to give every item; may be repeated"},
    {"model", 0, "MODEL", "a model to ask, such as @NAME from your config; may be repeated"},
    {"note", 0, "TEXT", "a note to add to each item"},
    {"of", 0, "RATER",
     "the rater whose verdicts are graded or verified, or whose facts are judged; may be repeated"},
    {"option", 0, "KEY=VALUE", "a setting from those listed below; may be repeated"},
    {"output", 'o', "FILE", "the file to write"},
    {"overlap", 0, "N", "how many people judge each item"},
    {"passages", 0, "N", "how many passages the corpus had when the run began"},
    {"pseudonymise", 0, NULL, "call people p1, p2, ..., and leave out times"},
    {"pseudonymize", 0, NULL, "the same"},
    {"publish", 0, NULL, "leave out for good what was removed, and old names"},
    {"rater", 0, "R", "only this rater; may be repeated"},
    {"ref", 0, "RATER", "the reference (default: gold)"},
    {"remove", 0, "TAG", "a tag to take off the items and their spans; may be repeated"},
    {"replace", 0, NULL, "let the file's verdicts replace their raters' earlier ones"},
    {"rows", 0, "PATH", "where the rows are in a JSON file, as in results.items"},
    {"sample", 0, "N", "draw this many items"},
    {"scorer", 0, "SCORER", "what scores items in the inspector (default: lexical); may be repeated"},
    {"seed", 0, "N", "the seed for all that is random (default: 1)"},
    {"set", 0, "S", "the set that the items belong to"},
    {"shard", 0, "I/N", "do only the Ith of N parts, into the pack -o; see `assay help clusters`"},
    {"skip-bad", 0, NULL, "take the good rows, and list the others"},
    {"sort", 0, "FIELD", "a field, text, english, score:RATER or spans:RATER; a leading - reverses"},
    {"stratify", 0, "FIELD", "draw evenly from each value of the field"},
    {"synthetic", 0, NULL, "learn from the errors that `build corrupt` made, too"},
    {"tag", 0, "OLD", "the tag to rename"},
    {"task", 0, "TASK", "the task"},
    {"threads", 0, "N", "how many threads a model may use"},
    {"timeout", 0, "SECONDS", "how long one item may take"},
    {"to", 0, "NEW", "the new name"},
    {"top", 'k', "N", "how many passages to show (default: 10)"},
    {"unblind", 0, NULL, "let an annotator see the answers; it is recorded"},
    {"undo", 0, NULL, "take back the last such change"},
    {"verify", 0, "RATER", "accept or correct this rater's rankings"},
    {"view", 0, "NAME", "the filter, order and reference of this saved view"},
    {"views", 0, NULL, "list the saved views in place of the items"},
    {"weights", 0, "FILE", "weights from `assay train`, in place of the shipped ones"},
    {"where", 0, "QUERY", "only the items that match; see `assay help queries`"},
    {"words", 0, "N", "draw this many words from each item"},
};

const Flag *flag_find(const char *name) {
    for (size_t i = 0; i < COUNT_OF(flag_table); i++)
        if (string_equal(flag_table[i].name, name))
            return &flag_table[i];
    return NULL;
}

/* `spelling` has its dashes, and no value. */
static const Flag *find_allowed(const Invocation *invocation, const char *spelling, Error *error) {
    const StringList names = strings_split(invocation->arena, invocation->command->flags, ' ');
    StringList known = {0};
    for (size_t i = 0; i < names.count; i++) {
        const Flag *flag = flag_find(names.items[i]);
        const char short_form[] = {'-', flag->letter, '\0'};
        LIST_PUSH(invocation->arena, &known, arena_printf(invocation->arena, "--%s", flag->name));
        if (string_equal(spelling, known.items[i]) || string_equal(spelling, short_form))
            return flag;
    }
    strings_unknown(error, ERROR_USAGE, "flag", spelling, &known);
    return NULL;
}

/* Reads the flag at *index, and moves the index to its value if that is the next argument. */
static bool read_flag(Invocation *invocation, const StringList *arguments, size_t *index, Error *error) {
    const char *argument = arguments->items[*index], *equals = strchr(argument, '=');
    const char *spelling = arena_copy(invocation->arena, argument, strcspn(argument, "="));
    const Flag *flag = find_allowed(invocation, spelling, error);
    if (!flag)
        return false;
    if (!flag->value && equals)
        return error_usage(error, "%s takes no value", spelling);
    if (flag->value && !equals && *index + 1 == arguments->count)
        return error_usage(error, "%s needs a value: %s %s", spelling, spelling, flag->value);
    const char *value = !flag->value ? "" : equals ? equals + 1 : arguments->items[++*index];
    if (!string_equal(flag->value, "FILE") && utf8_valid_size(value, strlen(value)) < strlen(value))
        return error_usage(error, "the value of %s is not UTF-8 text", spelling);
    if (flag->value && !*value && !string_equal(flag->value, "QUERY"))
        return error_usage(error, "%s needs a value that is not empty", spelling);
    LIST_PUSH(invocation->arena, &invocation->flags, (Option){flag->name, value});
    return true;
}

bool flags_parse(Invocation *invocation, const StringList *arguments, Error *error) {
    bool flags_ended = false;
    for (size_t i = 0; i < arguments->count; i++) {
        const char *argument = arguments->items[i];
        if (flags_ended || argument[0] != '-' || !argument[1])
            LIST_PUSH(invocation->arena, &invocation->operands, argument);
        else if (string_equal(argument, "--"))
            flags_ended = true;
        else if (!read_flag(invocation, arguments, &i, error))
            return false;
    }
    const Command *command = invocation->command;
    if (invocation->operands.count < command->least_operands)
        return error_usage(error, "%s needs %s", command->name, command->operands);
    if (invocation->operands.count > command->most_operands)
        return error_usage(error, "\"%s\" is an argument too many: %s takes %s, and the rest by flags%s",
                           invocation->operands.items[command->most_operands], command->name,
                           *command->operands ? command->operands : "none",
                           strstr(command->flags, "output") ? " such as -o FILE" : "");
    return invocation_pairs(invocation, "option", &invocation->options, error);
}
