/* Reads the safetensors format: a length, a JSON header, then the tensors' bytes end to end. */
#include "checkpoint.h"

#include "assay/base/files.h"
#include "assay/base/json.h"
#include "assay/base/strings.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define GET_AGAIN "; get the model again"

enum { LENGTH_SIZE = 8, LONGEST_HEADER = 100 * 1000 * 1000 };

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "safetensors are little-endian");

typedef struct {
    const unsigned char *data;
    size_t size;
    bool is_mapped;
} Bytes;

static const TensorType types[] = {
    {"F32", 4, true, NUMBER_F32}, {"F16", 2, true, NUMBER_F16},   {"BF16", 2, true, NUMBER_BF16},
    {.name = "F64", .size = 8},   {.name = "F8_E4M3", .size = 1}, {.name = "F8_E5M2", .size = 1},
    {.name = "I64", .size = 8},   {.name = "I32", .size = 4},     {.name = "I16", .size = 2},
    {.name = "I8", .size = 1},    {.name = "U64", .size = 8},     {.name = "U32", .size = 4},
    {.name = "U16", .size = 2},   {.name = "U8", .size = 1},      {.name = "BOOL", .size = 1},
};

void tensor_read(const Tensor *tensor, size_t first, size_t count, float *values) {
    kernels_widen(tensor->data + first * tensor->type->size, tensor->type->number, count, values);
}

bool tensor_has_shape(const Tensor *tensor, const size_t *shape, size_t axis_count) {
    return tensor->axis_count == axis_count && memcmp(tensor->shape, shape, axis_count * sizeof *shape) == 0;
}

/* A few rows at a time, so that each cache line of the result is written once. */
void tensor_read_transposed(const Tensor *tensor, size_t stride, float *values) {
    enum { TOGETHER = 16 };
    const size_t in = tensor->shape[0], out = tensor->shape[1];
    float *rows = memory_new(TOGETHER * out, sizeof *rows);
    for (size_t first = 0; first < in; first += TOGETHER) {
        const size_t count = MIN((size_t)TOGETHER, in - first);
        tensor_read(tensor, first * out, count * out, rows);
        for (size_t column = 0; column < out; column++)
            for (size_t i = 0; i < count; i++)
                values[column * stride + first + i] = rows[i * out + column];
    }
    free(rows);
}

void tensor_release(const Tensor *tensor) {
    if (!tensor->is_mapped)
        return;
    const size_t into_page = (uintptr_t)tensor->data % (size_t)sysconf(_SC_PAGESIZE);
    madvise((void *)((uintptr_t)tensor->data - into_page), into_page + tensor->count * tensor->type->size,
            MADV_DONTNEED);
}

const char *tensor_shape_text(Arena *arena, const size_t *shape, size_t axis_count) {
    StringList parts = {0};
    for (size_t i = 0; i < axis_count; i++)
        LIST_PUSH(arena, &parts, arena_printf(arena, "%zu", shape[i]));
    return arena_printf(arena, "[%s]", strings_join(arena, &parts, ", "));
}

const Tensor *checkpoint_find(const Checkpoint *checkpoint, const char *name) {
    const int64_t *index = map_find_string(&checkpoint->by_name, name);
    return index ? &checkpoint->tensors.items[*index] : NULL;
}

static void unmap(void *object) {
    const Bytes *file = object;
    munmap((void *)(uintptr_t)file->data, file->size);
}

static bool map_descriptor(Arena *arena, int descriptor, Bytes *file, Error *error) {
    struct stat status;
    if (fstat(descriptor, &status) != 0 || !S_ISREG(status.st_mode))
        return error_set(error, "is not a regular file" GET_AGAIN);
    if (status.st_size < LENGTH_SIZE)
        return error_set(error, "is cut short before its header" GET_AGAIN);
    file->size = (size_t)status.st_size;
    file->is_mapped = true;
    file->data = mmap(NULL, file->size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    if (file->data == MAP_FAILED)
        return error_set(error, "cannot be mapped into memory: %s", strerror(errno));
    arena_defer(arena, unmap, arena_copy(arena, file, sizeof *file));
    return true;
}

static bool map_file(Arena *arena, const char *path, Bytes *file, Error *error) {
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return error_set(error, "%s%s", strerror(errno), errno == ENOENT ? GET_AGAIN : "");
    const bool ok = map_descriptor(arena, descriptor, file, error);
    close(descriptor);
    return ok;
}

/* Fails unless the value is an array of at most `most` whole numbers, none negative. */
static bool read_sizes(const cJSON *array, size_t most, size_t *sizes, size_t *count) {
    *count = 0;
    JSON_EACH(element, array) {
        const double number = cJSON_IsNumber(element) ? element->valuedouble : -1;
        if (*count == most || number < 0 || number > 0x1p53 || number != floor(number))
            return false;
        sizes[(*count)++] = (size_t)number;
    }
    return cJSON_IsArray(array);
}

static bool read_tensor(Arena *arena, const cJSON *entry, Bytes body, Tensor *tensor, Error *error) {
    const char *type = json_get_string(entry, "dtype");
    for (size_t i = 0; i < COUNT_OF(types); i++)
        if (string_equal(types[i].name, type))
            tensor->type = &types[i];
    if (!tensor->type)
        return error_set(error, "its dtype \"%s\" is unknown; weights must be F32, F16 or BF16",
                         string_or(type, ""));
    if (!read_sizes(json_get(entry, "shape"), TENSOR_MOST_AXES, tensor->shape, &tensor->axis_count))
        return error_set(error, "its shape is damaged" GET_AGAIN);
    size_t offsets[2], offset_count;
    if (!read_sizes(json_get(entry, "data_offsets"), 2, offsets, &offset_count) || offset_count != 2 ||
        offsets[0] > offsets[1])
        return error_set(error, "its data_offsets are damaged" GET_AGAIN);
    if (offsets[1] > body.size)
        return error_set(error, "it ends %zu bytes past the end of the file, which is cut short" GET_AGAIN,
                         offsets[1] - body.size);
    size_t size = tensor->type->size;
    bool overflows = false;
    for (size_t i = 0; i < tensor->axis_count; i++)
        overflows |= __builtin_mul_overflow(size, tensor->shape[i], &size);
    if (overflows || size != offsets[1] - offsets[0])
        return error_set(error, "its %zu bytes do not fit %s of shape %s" GET_AGAIN, offsets[1] - offsets[0],
                         type, tensor_shape_text(arena, tensor->shape, tensor->axis_count));
    tensor->count = size / tensor->type->size;
    tensor->is_mapped = body.is_mapped;
    tensor->data = body.data + offsets[0];
    return true;
}

static int compare_places(const void *left, const void *right) {
    const Tensor *a = left, *b = right;
    if (a->data != b->data)
        return a->data < b->data ? -1 : 1;
    return (a->count > b->count) - (a->count < b->count);
}

/* The format allows no gap, overlap or excess, so each is a sign of shifted bytes or a damaged offset. */
static bool check_places(Tensor *tensors, size_t count, Bytes body, Error *error) {
    list_sort(tensors, count, sizeof *tensors, compare_places);
    size_t end_byte = 0;
    for (size_t i = 0; i < count; i++) {
        if (tensors[i].data != body.data + end_byte)
            return error_set(error, "tensor %s: it does not start where the one before it ends" GET_AGAIN,
                             tensors[i].name);
        end_byte += tensors[i].count * tensors[i].type->size;
    }
    if (end_byte != body.size)
        return error_set(error, "has %zu bytes that belong to no tensor" GET_AGAIN, body.size - end_byte);
    return true;
}

/* NULL on failure. `body` is what follows the header. */
static const cJSON *read_header(Arena *arena, Bytes file, Bytes *body, Error *error) {
    static const char pointer[] = "version https://git-lfs";
    uint64_t size = 0;
    if (file.size >= LENGTH_SIZE)
        memcpy(&size, file.data, sizeof size);
    if (file.size >= strlen(pointer) && memcmp(file.data, pointer, strlen(pointer)) == 0) {
        (void)error_set(error, "is a Git LFS pointer in place of the weights; run `git lfs pull` there");
    } else if (size == 0 || size > LONGEST_HEADER) {
        (void)error_set(error, "is not a safetensors file" GET_AGAIN);
    } else if (size > file.size - LENGTH_SIZE) {
        (void)error_set(error, "is cut short inside its header" GET_AGAIN);
    } else {
        *body = (Bytes){file.data + LENGTH_SIZE + size, file.size - LENGTH_SIZE - size, file.is_mapped};
        const cJSON *header = json_parse(arena, (const char *)file.data + LENGTH_SIZE, size, NULL, error);
        if (cJSON_IsObject(header))
            return header;
        (void)error_set(error, "its header is damaged" GET_AGAIN);
    }
    return NULL;
}

static bool add_tensors(Arena *arena, const char *path, Bytes file, Checkpoint *checkpoint, Error *error) {
    Bytes body;
    const cJSON *header = read_header(arena, file, &body, error);
    if (!header)
        return false;
    JSON_EACH(entry, header) {
        if (string_equal(entry->string, "__metadata__"))
            continue;
        Tensor tensor = {.name = entry->string, .file = path};
        if (!read_tensor(arena, entry, body, &tensor, error))
            return error_prefix(error, "tensor %s", tensor.name);
        LIST_PUSH(arena, &checkpoint->tensors, tensor);
    }
    if (checkpoint->tensors.count == 0)
        return error_set(error, "has no tensors" GET_AGAIN);
    return check_places(checkpoint->tensors.items, checkpoint->tensors.count, body, error);
}

bool checkpoint_add(Arena *arena, Checkpoint *checkpoint, Tensor tensor, Error *error) {
    if (checkpoint_find(checkpoint, tensor.name))
        return error_set(error, "%s: tensor %s is given twice" GET_AGAIN, tensor.file, tensor.name);
    *map_put_string(arena, &checkpoint->by_name, tensor.name) = (int64_t)checkpoint->tensors.count;
    LIST_PUSH(arena, &checkpoint->tensors, tensor);
    return true;
}

static bool add_bytes(Arena *arena, const char *path, Bytes file, Checkpoint *checkpoint, Error *error) {
    Checkpoint found = {0};
    if (!add_tensors(arena, path, file, &found, error))
        return error_prefix(error, "%s", path);
    for (size_t i = 0; i < found.tensors.count; i++)
        if (!checkpoint_add(arena, checkpoint, found.tensors.items[i], error))
            return false;
    return true;
}

static bool add_file(Arena *arena, const char *path, Checkpoint *checkpoint, Error *error) {
    Bytes file;
    return map_file(arena, path, &file, error) ? add_bytes(arena, path, file, checkpoint, error)
                                               : error_prefix(error, "%s", path);
}

bool checkpoint_from_bytes(Arena *arena, const char *path, const void *data, size_t size,
                           Checkpoint *checkpoint, Error *error) {
    *checkpoint = (Checkpoint){.file = path};
    return add_bytes(arena, path, (Bytes){data, size, false}, checkpoint, error);
}

static bool add_shards(Arena *arena, const char *folder, Checkpoint *checkpoint, Error *error) {
    const cJSON *index = json_read_object(arena, checkpoint->file, error);
    if (!index)
        return false;
    const cJSON *shard_by_tensor = json_get(index, "weight_map");
    if (!cJSON_IsObject(shard_by_tensor))
        return error_set(error, "%s: has no weight_map" GET_AGAIN, checkpoint->file);
    StringList added = {0};
    JSON_EACH(entry, shard_by_tensor) {
        const char *shard = cJSON_GetStringValue(entry);
        if (string_empty(shard) || strchr(shard, '/'))
            return error_set(error, "%s: tensor %s is not placed in a file of this directory" GET_AGAIN,
                             checkpoint->file, entry->string);
        if (!strings_contain(&added, shard)) {
            LIST_PUSH(arena, &added, shard);
            if (!add_file(arena, arena_printf(arena, "%s/%s", folder, shard), checkpoint, error))
                return false;
        }
        if (!checkpoint_find(checkpoint, entry->string))
            return error_set(error, "%s/%s: lacks tensor %s, which the index places there" GET_AGAIN, folder,
                             shard, entry->string);
    }
    return true;
}

bool checkpoint_open(Arena *arena, const char *folder, Checkpoint *checkpoint, Error *error) {
    static const char *const pickles[] = {"pytorch_model.bin", "pytorch_model.bin.index.json", "model.pt"};
    *checkpoint = (Checkpoint){.file = arena_printf(arena, "%s/model.safetensors", folder)};
    if (file_exists(checkpoint->file))
        return add_file(arena, checkpoint->file, checkpoint, error);
    checkpoint->file = arena_printf(arena, "%s/model.safetensors.index.json", folder);
    if (file_exists(checkpoint->file))
        return add_shards(arena, folder, checkpoint, error);
    for (size_t i = 0; i < COUNT_OF(pickles); i++)
        if (file_exists(arena_printf(arena, "%s/%s", folder, pickles[i])))
            return error_set(error,
                             "%s: has its weights only as a pickle (%s), which can run code and is never "
                             "read; save the model as safetensors with transformers' save_pretrained",
                             folder, pickles[i]);
    return error_set(error, "%s: has no weights (model.safetensors)" GET_AGAIN, folder);
}
