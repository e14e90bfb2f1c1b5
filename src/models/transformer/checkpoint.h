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

typedef struct Tensor Tensor;

/* An adapter's change to one weight [out][in]: scale * up * down. */
typedef struct {
    const char *module;
    const Tensor *down, *up; /* [rank][in] and [out][rank] */
    float scale;
} LowRank;

struct Tensor {
    const char *name, *file;
    const TensorType *type;
    size_t axis_count, shape[TENSOR_MOST_AXES];
    size_t count;              /* of elements */
    const unsigned char *data; /* at any alignment */
    bool is_mapped;
    const LowRank *update; /* still to be added, or NULL */
};

typedef struct {
    const char *file; /* model.safetensors, or the index of the shards */
    LIST(Tensor) tensors;
    Map by_name;
} Checkpoint;

/* Maps the folder's weights for as long as the arena lasts, and checks that every tensor lies within its
 * file and has the size that its type and shape imply. */
bool checkpoint_open(Arena *arena, const char *folder, Checkpoint *checkpoint, Error *error);
/* The same for one file's contents, which it borrows. `path` is for messages. */
bool checkpoint_from_bytes(Arena *arena, const char *path, const void *data, size_t size,
                           Checkpoint *checkpoint, Error *error);
/* Fails if there is one of that name. The other tensors may move. */
bool checkpoint_add(Arena *arena, Checkpoint *checkpoint, Tensor tensor, Error *error);
/* NULL if there is none. */
const Tensor *checkpoint_find(const Checkpoint *checkpoint, const char *name);

/* Copies `count` elements from element `first` on, as floats. */
void tensor_read(const Tensor *tensor, size_t first, size_t count, float *values);
bool tensor_has_shape(const Tensor *tensor, const size_t *shape, size_t axis_count);
/* Copies each column of a matrix as a row, where the rows are `stride` numbers apart. */
void tensor_read_transposed(const Tensor *tensor, size_t stride, float *values);
/* Takes its pages out of the process's memory. They can still be read again. */
void tensor_release(const Tensor *tensor);
/* As "[768, 3072]". */
const char *tensor_shape_text(Arena *arena, const size_t *shape, size_t axis_count);
