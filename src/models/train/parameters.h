/* What is trained: named tensors end to end, with their gradients and AdamW's moments in the same layout. */
#pragma once

#include "assay/base/memory.h"

typedef struct {
    const char *name;     /* as in the adapter, without ADAPTER_PREFIX */
    size_t at;            /* of its first number, in each buffer */
    size_t rows, columns; /* columns is 0 for a vector */
    float bound;          /* it starts uniform within this of zero, */
    const float *start;   /* unless it starts as these */
} Parameter;

typedef struct {
    LIST(Parameter) tensors;
    StringList lora_modules, whole_modules; /* the modules that they belong to */
    size_t count;                           /* of numbers */
    float *values, *gradients;              /* [count] */
    float *means, *squares; /* [count]: running means of the gradients, and of their squares */
} Parameters;

static inline size_t parameter_count(const Parameter *parameter) {
    return parameter->rows * MAX(parameter->columns, 1);
}

/* Places it after the others, and returns its `at`. */
size_t parameters_add(Arena *arena, Parameters *parameters, Parameter parameter);
/* After the last has been added: makes the buffers, and gives each tensor its starting values. */
void parameters_start(Arena *arena, Parameters *parameters, uint64_t seed);

typedef struct {
    size_t number; /* from 1 */
    float rate, weight_decay, clip_norm;
} AdamStep;

/* Takes one step of AdamW, and zeroes the gradients. False, with nothing changed, if they are not finite. */
bool parameters_step(Parameters *parameters, AdamStep step);
