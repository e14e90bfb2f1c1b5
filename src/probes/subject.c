/* Opens the model under test, and hands each call to the backend for its kind. */
#include "subject_backends.h"

#include "assay/base/strings.h"

static const struct {
    const char *noun;
    unsigned abilities;
} kinds[] = {
    [SUBJECT_MASKED] = {"a masked model",
                        SUBJECT_TOKENIZES | SUBJECT_UNMASKS | SUBJECT_LIKELIHOOD | SUBJECT_CHOOSES},
    [SUBJECT_CAUSAL] = {"a causal model", SUBJECT_TOKENIZES | SUBJECT_LIKELIHOOD | SUBJECT_CHOOSES},
    [SUBJECT_ENDPOINT] = {"an endpoint", SUBJECT_LIKELIHOOD | SUBJECT_CHOOSES | SUBJECT_REPLIES},
};

static bool open_endpoint(Subject *subject, Error *error) {
    subject->llm = llm_open(subject->arena, subject->info.name, error);
    if (!subject->llm)
        return false;
    subject->info.kind = SUBJECT_ENDPOINT;
    subject->info.revision = llm_identity(subject->llm);
    subject->info.concurrency = llm_concurrency(subject->llm);
    return true;
}

static bool open_embedded(Subject *subject, Error *error) {
    const char *name = subject->info.name;
    if (!hub_locate(subject->arena, name, &subject->files, error)) {
        if (llm_open(subject->arena, arena_printf(subject->arena, "@%s", name), &(Error){0}))
            return error_set(error, "there is no model %s here; for your endpoint of that name, write @%s",
                             name, name);
        return false;
    }
    if (!transformer_read_shape(subject->arena, subject->files.folder, &subject->shape, error))
        return false;
    if (subject->shape.head != HEAD_MASKED && subject->shape.head != HEAD_CAUSAL)
        return error_set(error,
                         "%s gives no probabilities of words; use a masked or a causal language model, such "
                         "as FacebookAI/xlm-roberta-base or openai-community/gpt2",
                         subject->info.name);
    subject->info.kind = subject->shape.head == HEAD_MASKED ? SUBJECT_MASKED : SUBJECT_CAUSAL;
    subject->info.revision = subject->files.revision;
    return true;
}

Subject *subject_open(Arena *arena, const char *model, TransformerOptions options, Error *error) {
    Subject *subject = ARENA_NEW(arena, Subject, 1);
    *subject = (Subject){.info.name = arena_string(arena, model), .arena = arena, .options = options};
    if (!(llm_is_endpoint(model) ? open_endpoint : open_embedded)(subject, error))
        return NULL;
    subject->info.abilities = kinds[subject->info.kind].abilities;
    return subject;
}

const SubjectInfo *subject_info(const Subject *subject) {
    return &subject->info;
}

bool subject_require(const Subject *subject, unsigned abilities, Error *error) {
    const unsigned lacking = abilities & ~subject->info.abilities;
    if (!lacking)
        return true;
    const char *remedy = lacking & SUBJECT_REPLIES
                             ? "written replies; serve a model, and name it as @NAME (`assay help endpoints`)"
                         : lacking & SUBJECT_UNMASKS
                             ? "a masked model, such as google-bert/bert-base-uncased"
                             : "the model's own tokens; give a Hugging Face name or a directory";
    return error_usage(error, "%s is %s, and this needs %s", subject->info.name,
                       kinds[subject->info.kind].noun, remedy);
}

bool subject_tokenize(Subject *subject, Arena *arena, const char *text, TokenList *tokens, Error *error) {
    return subject_require(subject, SUBJECT_TOKENIZES, error) &&
           embedded_tokenize(subject, arena, text, tokens, error);
}

bool subject_expects_start(Subject *subject, bool *expects, Error *error) {
    return subject_require(subject, SUBJECT_TOKENIZES, error) &&
           embedded_expects_start(subject, expects, error);
}

bool subject_likelihood(Subject *subject, Arena *arena, const Passage *passages, size_t count,
                        const Progress *progress, Likelihood *results, Error *error) {
    return (subject->llm ? served_likelihood : embedded_likelihood)(subject, arena, passages, count, progress,
                                                                    results, error);
}

bool subject_unmask(Subject *subject, Arena *arena, const Masking *maskings, size_t count,
                    const Progress *progress, Likelihood *results, Error *error) {
    return subject_require(subject, SUBJECT_UNMASKS, error) &&
           embedded_unmask(subject, arena, maskings, count, progress, results, error);
}

bool subject_choose(Subject *subject, Arena *arena, const SubjectPrompt *prompts, size_t count,
                    const Progress *progress, OptionOdds *results, Error *error) {
    return (subject->llm ? served_choose : embedded_choose)(subject, arena, prompts, count, progress, results,
                                                            error);
}

bool subject_reply(Subject *subject, Arena *arena, const SubjectPrompt *prompts, size_t count,
                   const Progress *progress, LlmReply *replies, Error *error) {
    return subject_require(subject, SUBJECT_REPLIES, error) &&
           served_reply(subject, arena, prompts, count, progress, replies, error);
}
