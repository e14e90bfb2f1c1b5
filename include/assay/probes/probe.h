/* What a probe must say about itself, and the table of probes. A probe puts items to a model through
 * subject.h and returns the raw figures; core/probing.h has their shape, and its report does the sums. */
#pragma once

#include "assay/base/options.h"
#include "assay/base/progress.h"
#include "assay/probes/answers/probing.h"

struct Subject;
typedef struct ProbeType ProbeType;

/* Another item of the study, with the reference's current verdict on it (or NULL). */
typedef struct {
    Item item;
    const Verdict *reference;
} KnownItem;
typedef LIST(KnownItem) KnownItems;

/* What a probe may read before it starts. */
typedef struct ProbeLibrary {
    const char *ref; /* from --ref, or gold */
    /* Every item of that kind in study order, whatever --where says, without sources, and with the
     * reference's verdict on the task (NULL for no task). */
    bool (*list)(const struct ProbeLibrary *library, Arena *arena, ItemKind kind, const char *task,
                 KnownItems *items, Error *error);
    void *context;
} ProbeLibrary;

/* A probe as the user asks for it, and then with everything settled that decides its verdicts. */
typedef struct {
    const ProbeType *type;
    const char *model; /* a Hugging Face name, a folder or @NAME */
    Options options;   /* as given; checked by probe_configure */
    uint64_t seed;     /* from --seed, or 1 */
    const Progress *progress;
    bool is_int8; /* from the option `precision`, which every probe takes */

    /* What `configure` and `prepare` fill in. A change to any but the state makes another run. */
    Options settings;    /* every option that bears on verdicts, defaults included: see probe_setting */
    const char *prompts; /* prompts_identify of those that it fills, or NULL */
    Uid inputs;          /* folds in all that it took from the library */
    void *state;
} Probe;

/* What became of one item: verdicts, or a reason for none. All of them are stored, or none. */
typedef struct {
    VerdictList verdicts; /* from probe_answer_add */
    const char *declined; /* a phrase such as "no entities of its type" */
} ProbeAnswer;

struct ProbeType {
    const char *name, *summary; /* the name is its task's and its report's too */
    const char *version;        /* must change whenever the same input would get another verdict */
    const OptionSpec *options;
    bool is_seeded; /* the seed bears on its verdicts */

    /* Whether the item is for it; the others are passed over in silence. NULL takes the items of kind `probe`
     * whose meta.probe is its name. */
    bool (*takes)(const Item *item);
    /* May be NULL. Reads the options, and sets the settings, prompts and state. It needs no study. */
    bool (*configure)(Arena *arena, Probe *probe, Error *error);
    /* May be NULL. Runs once after `configure`, before the model is loaded. */
    bool (*prepare)(Arena *arena, Probe *probe, const ProbeLibrary *library, Error *error);
    /* May be NULL. After `prepare`: why this model will not be asked the item, or NULL if it will. The item
     * may lack its source. A sample is drawn from the others, and `answer` gets only them. */
    const char *(*declines)(const Probe *probe, struct Subject *subject, Arena *arena, const Item *item);
    /* Answers one item, which is whole and has its metadata. The arena is cleared after each. Items may be
     * spread over processes in any order, so an answer must not depend on those before it. An ERROR_INPUT
     * fails only this item, and any other error ends the run. */
    bool (*answer)(const Probe *probe, struct Subject *subject, Arena *arena, const Item *item,
                   ProbeAnswer *answer, Error *error);
};

/* Ended by NULL. */
extern const ProbeType *const probe_types[];

/* What every probe takes besides its own options. */
extern const OptionSpec probe_common_options[];

/* Fills in the type and calls `configure`; the model, options and seed must be set. An unknown probe or a bad
 * option is a usage error. */
bool probe_configure(Arena *arena, const char *name, Probe *probe, Error *error);
bool probe_takes(const Probe *probe, const Item *item);
/* Calls `declines`, and then `answer`. */
bool probe_answer_item(const Probe *probe, struct Subject *subject, Arena *arena, const Item *item,
                       ProbeAnswer *answer, Error *error);

/* For `configure`: each reads an option, and adds it to the settings if it has a value. */
const char *probe_setting(Arena *arena, Probe *probe, const char *key);
size_t probe_setting_count(Arena *arena, Probe *probe, const char *key);
double probe_setting_number(Arena *arena, Probe *probe, const char *key);
bool probe_setting_flag(Arena *arena, Probe *probe, const char *key);

/* Up to `wanted` distinct indexes below `count`, in a random order that depends only on the seed and the key,
 * such as a list's name or an item's id. A larger sample starts with the smaller one. */
IntList probe_sample(Arena *arena, uint64_t seed, const char *key, size_t count, size_t wanted);

/* Appends a verdict with empty fields, for the whole item or (with a `part`) for one entity, language or
 * repeat of it. The pointer is valid until the next call. */
Verdict *probe_answer_add(const Probe *probe, Arena *arena, ProbeAnswer *answer, const char *part)
    __attribute__((returns_nonnull));
