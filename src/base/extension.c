/* Compares a file's name with what is about to be written to it. */
#include "assay/base/extension.h"

#include "assay/base/strings.h"

#include <string.h>
#include <strings.h>

static const char well_known[] = EXTENSIONS_OF_TEXT
    " " EXTENSIONS_OF_STUDY " .xlsx .xlsm .xls .ods .numbers .doc .docx .odt .rtf .pptx .pdf"
    " .png .jpg .jpeg .svg .xml .yaml .yml .parquet .arrow .feather .pkl .pickle .npy .npz .pt"
    " .safetensors .onnx .rds .sav .dta .zip .tar .tgz .gz .bz2 .xz .zst .7z";

bool extension_is(const char *path, const char *extension) {
    return path && strlen(path) > strlen(extension) &&
           strcasecmp(path + strlen(path) - strlen(extension), extension) == 0;
}

static const char *find_extension(const StringList *extensions, const char *path) {
    for (size_t i = 0; i < extensions->count; i++)
        if (extension_is(path, extensions->items[i]))
            return extensions->items[i];
    return NULL;
}

bool extension_check(const char *path, const char *fitting, const char *what, Error *error) {
    Arena arena = {0};
    const StringList known = strings_split(&arena, well_known, ' '),
                     fit = strings_split(&arena, fitting, ' ');
    const char *promised = find_extension(&known, path);
    const bool ok = !promised || find_extension(&fit, path) ||
                    error_usage(error, "%s would hold %s, which is no %s file; end the name in %s", path,
                                what, promised, fit.items[0]);
    arena_free(&arena);
    return ok;
}
