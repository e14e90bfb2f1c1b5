/* A checkpoint's tensors, mapped from its safetensors files. Nothing is read until it is asked for. */
#pragma once

#include "assay/base/map.h"
#include "models/kernels/kernels.h"

enum { TENSOR_MOST_AXES = 8 };

typedef struct {
    const char *name;
    size_t size;    /* of one element, in bytes */
    bool is_weight; /* whether a weight may have it; if so, `number` is set */
    NumberType number;
} TensorType;

typedef struct {
    const char *name, *file;
    const TensorType *type;
    size_t axis_count, shape[TENSOR_MOST_AXES];
    size_t count;        /* of elements */
    unsigned char *data; /* read-only, at any alignment */
} Tensor;

typedef struct {
    const char *file; /* model.safetensors, or the index of the shards */
    LIST(Tensor) tensors;
    Map by_name;
} Checkpoint;

/* Maps the folder's weights for as long as the arena lasts, and checks that every tensor lies within its
 * file and has the size that its type and shape imply. */
bool checkpoint_open(Arena *arena, const char *folder, Checkpoint *checkpoint, Error *error);
/* NULL if there is none. */
const Tensor *checkpoint_find(const Checkpoint *checkpoint, const char *name);

/* Copies `count` elements from element `first` on, as floats. */
void tensor_read(const Tensor *tensor, size_t first, size_t count, float *values);
/* Takes its pages out of the process's memory. They can still be read again. */
void tensor_release(const Tensor *tensor);
/* As "[768, 3072]". */
const char *tensor_shape_text(Arena *arena, const size_t *shape, size_t axis_count);
