/* The trained numbers, and AdamW with PyTorch's constants. */
#include "parameters.h"

#include "assay/base/hash.h"
#include "assay/base/random.h"

#include <math.h>

static const double MEAN_DECAY = 0.9, SQUARE_DECAY = 0.999, EPSILON = 1e-8, CLIP_EPSILON = 1e-6;

size_t parameters_add(Arena *arena, Parameters *parameters, Parameter parameter) {
    parameter.at = parameters->count;
    parameters->count += parameter_count(&parameter);
    LIST_PUSH(arena, &parameters->tensors, parameter);
    return parameter.at;
}

void parameters_start(Arena *arena, Parameters *parameters, uint64_t seed) {
    parameters->values = ARENA_NEW(arena, float, parameters->count);
    parameters->gradients = ARENA_NEW(arena, float, parameters->count);
    parameters->means = ARENA_NEW(arena, float, parameters->count);
    parameters->squares = ARENA_NEW(arena, float, parameters->count);
    for (size_t t = 0; t < parameters->tensors.count; t++) {
        const Parameter *tensor = &parameters->tensors.items[t];
        Random random = {hash_string(tensor->name, seed)};
        for (size_t i = 0; i < parameter_count(tensor); i++)
            parameters->values[tensor->at + i] =
                tensor->start ? tensor->start[i] : tensor->bound * (float)(2 * random_unit(&random) - 1);
    }
}

bool parameters_step(Parameters *parameters, AdamStep step) {
    double total = 0;
    for (size_t i = 0; i < parameters->count; i++)
        total += (double)parameters->gradients[i] * parameters->gradients[i];
    if (!isfinite(total))
        return false;
    const double clip = step.clip_norm > 0 ? MIN(step.clip_norm / (sqrt(total) + CLIP_EPSILON), 1) : 1;
    const double rate = step.rate / (1 - pow(MEAN_DECAY, (double)step.number));
    const double unbias = 1 / (1 - pow(SQUARE_DECAY, (double)step.number));
    const double kept = 1 - (double)step.rate * step.weight_decay;
    for (size_t i = 0; i < parameters->count; i++) {
        const double gradient = parameters->gradients[i] * clip;
        const double mean = MEAN_DECAY * parameters->means[i] + (1 - MEAN_DECAY) * gradient;
        const double square =
            SQUARE_DECAY * parameters->squares[i] + (1 - SQUARE_DECAY) * gradient * gradient;
        parameters->values[i] =
            (float)(parameters->values[i] * kept - rate * mean / (sqrt(square * unbias) + EPSILON));
        parameters->means[i] = (float)mean;
        parameters->squares[i] = (float)square;
        parameters->gradients[i] = 0;
    }
    return true;
}
