/* Applies, writes and reads a projection, and packs the examples that one is fitted on. */
#include "projection.h"
#include "assay/learn/vector.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { WEIGHT_ROWS = 1 + PROJECTION_RANK };

MaskedProjection projection_new(Arena *arena, size_t width) {
    return (MaskedProjection){width, ARENA_NEW(arena, float, 2 * width),
                              ARENA_NEW(arena, float, WEIGHT_ROWS *width)};
}

void projection_map(const MaskedProjection *projection, const float *state, bool is_mask, float *centred,
                    float *projected) {
    const size_t width = projection->width;
    const float *centre = projection->centres + is_mask * width;
    for (size_t i = 0; i < width; i++) {
        centred[i] = state[i] - centre[i];
        projected[i] = projection->weights[i] * centred[i];
    }
    for (size_t k = 0; k < PROJECTION_RANK; k++)
        projected[width + k] = vector_dot(projection->weights + (1 + k) * width, centred, width);
}

/* Four digits are more than the fit is sure of, and keep the file small. */
static cJSON *write_floats(const float *values, size_t count) {
    cJSON *array = cJSON_CreateArray();
    for (size_t i = 0; i < count; i++) {
        char digits[32];
        (void)snprintf(digits, sizeof digits, "%.4g", (double)values[i]);
        cJSON_AddItemToArray(array, cJSON_CreateNumber(strtod(digits, NULL)));
    }
    return array;
}

void projection_to_json(const MaskedProjection *projection, cJSON *fitted) {
    json_set(fitted, "centres", write_floats(projection->centres, 2 * projection->width));
    json_set(fitted, "weights", write_floats(projection->weights, WEIGHT_ROWS * projection->width));
}

static bool read_floats(const cJSON *array, size_t count, float *values) {
    size_t read = 0;
    JSON_EACH(number, array) {
        if (read == count || !cJSON_IsNumber(number) || fabs(number->valuedouble) > 1e9)
            return false;
        values[read++] = (float)number->valuedouble;
    }
    return read == count;
}

bool projection_from_json(Arena *arena, const cJSON *fitted, size_t width, MaskedProjection *projection,
                          Error *error) {
    *projection = projection_new(arena, width);
    return (read_floats(json_get(fitted, "centres"), 2 * width, projection->centres) &&
            read_floats(json_get(fitted, "weights"), WEIGHT_ROWS * width, projection->weights) &&
            cJSON_IsNumber(json_get(fitted, "threshold"))) ||
           error_set(error, "the weights are damaged, or not for states of width %zu; train them again",
                     width);
}

size_t example_size(const MaskedExample *example) {
    return sizeof *example + example->probe_count * sizeof(LabelledMask) +
           example->row_count * (sizeof(int32_t) + example->width * sizeof(uint16_t));
}

const int32_t *example_sentences(const MaskedExample *example) {
    return (const int32_t *)(example->probes + example->probe_count);
}

const MaskedExample *example_pack(Arena *arena, const MaskedExample *head, const LabelledMask *probes,
                                  const int32_t *sentences, const float *states) {
    MaskedExample *example = arena_alloc(arena, 1, example_size(head));
    *example = *head;
    for (size_t i = 0; i < head->probe_count; i++)
        example->probes[i] = probes[i];
    int32_t *numbers = (int32_t *)(example->probes + head->probe_count);
    for (size_t i = 0; i < head->row_count; i++)
        numbers[i] = sentences[i];
    uint16_t *halves = (uint16_t *)(numbers + head->row_count);
    for (size_t i = 0; i < (size_t)head->row_count * head->width; i++) {
        uint32_t bits = 0;
        memcpy(&bits, &states[i], sizeof bits);
        halves[i] = (uint16_t)((bits + 0x8000) >> 16);
    }
    return example;
}

void example_read_row(const MaskedExample *example, size_t row, float *state) {
    const uint16_t *halves =
        (const uint16_t *)(example_sentences(example) + example->row_count) + row * example->width;
    for (size_t i = 0; i < example->width; i++) {
        const uint32_t bits = (uint32_t)halves[i] << 16;
        memcpy(&state[i], &bits, sizeof bits);
    }
}
