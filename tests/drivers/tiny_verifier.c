/* Assay with a test's weights in place of the verifier's shipped ones: those in the directory
 * $VERIFIER_WEIGHTS. The Makefile links this in place of src/base/assets.c, with Assay's own main. */
#include "assay/base/assets.h"
#include "assay/base/files.h"
#include "assay/base/strings.h"

#include <stdlib.h>
#include <string.h>

#define SHIPPED "assets/weights/verifier/"

static const Asset *read_weights(const char *name) {
    static Arena arena;
    Buffer bytes = {0};
    Asset *asset = NULL;
    const char *path = arena_printf(&arena, "%s/%s", string_or(getenv("VERIFIER_WEIGHTS"), "none"), name);
    if (file_read(path, &bytes, &(Error){0})) {
        asset = ARENA_NEW(&arena, Asset, 1);
        *asset = (Asset){path, arena_copy(&arena, bytes.data, bytes.size), bytes.size};
    }
    buffer_free(&bytes);
    return asset;
}

const Asset *asset_find(const char *path) {
    if (string_starts(path, SHIPPED))
        return read_weights(path + strlen(SHIPPED));
    for (const Asset *asset = asset_table; asset->path; asset++)
        if (string_equal(asset->path, path))
            return asset;
    return NULL;
}
