/* Finds a compiled-in file. The table itself is written by embed.sh. */
#include "assay/base/assets.h"

#include <string.h>

const Asset *asset_find(const char *path) {
    for (const Asset *asset = asset_table; asset->path; asset++)
        if (strcmp(asset->path, path) == 0)
            return asset;
    return NULL;
}
