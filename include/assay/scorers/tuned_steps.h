/* What the scorers that fine-tune a model share: the split of the labelled outputs, and the adapter's files.
 */
#pragma once

#include "assay/models/train/tuning.h"
#include "assay/scorers/encoder.h"
#include "assay/scorers/tuned.h"

/* The key, in what is fitted, of the revision of the adapter that it was fitted for. */
#define FITTED_ADAPTER "adapter"

typedef LIST(TunedItem *) TunedItems;
typedef LIST(TuningExample) TuningExamples;

typedef struct {
    const char *name;
    double share;                    /* the shares add up to 1 */
    TunedItems training, validation; /* each in a seeded order */
} TrainingSet;
typedef LIST(TrainingSet) TrainingSets;

/* Sorts the job's items into their sets, by the scorer's options `validation` and `balance`. No cluster is in
 * both parts, and the split does not depend on any scorer's verdicts. */
bool tuned_split(Arena *arena, const Scorer *scorer, const TuningJob *job, TrainingSets *sets, Error *error);

/* tuning_defaults with the job's seed and checkpoint and the option `epochs`; it keeps the last weights. */
TuningSettings tuned_settings(Arena *arena, const Scorer *scorer, const TuningJob *job,
                              const Encoder *encoder);

/* Replaces the file whole, or not at all. */
bool tuned_write_file(Arena *arena, const char *folder, const char *name, const void *data, size_t size,
                      Error *error);
/* An adapter's two files in a folder, which must exist. The arena owns what is read. */
bool tuned_read_adapter(Arena *arena, const char *folder, AdapterBytes *bytes, Error *error);
bool tuned_write_adapter(Arena *arena, const char *folder, AdapterBytes bytes, Error *error);
/* That of --weights, or else the shipped one. Fails if `scorer->fitted` was fitted for another. */
const Adapter *tuned_open_adapter(Arena *arena, const Scorer *scorer, Error *error);
