/* Loads a shared library and looks up its functions. */
#include "assay/base/library.h"

#include "assay/base/strings.h"

#include <dlfcn.h>
#include <string.h>

bool library_load(const char *files, const char *package, const LibrarySymbol *symbols, size_t count,
                  Error *error) {
    Arena arena = {0};
    const StringList names = strings_split(&arena, files, ' ');
    void *library = NULL;
    const char *cause = "";
    bool lacks_room = false;
    for (size_t i = 0; !library && !lacks_room && i < names.count; i++) {
        library = dlopen(names.items[i], RTLD_LAZY | RTLD_LOCAL);
        cause = library ? "" : string_or(dlerror(), "");
        lacks_room = strstr(cause, "failed to map") != NULL;
    }
    arena_free(&arena);
    if (lacks_room)
        return error_set(error, "cannot load %s, which may be for lack of memory; see ulimit -v (%s)",
                         package, cause);
    if (!library)
        return error_set(error, "this needs the package %s; install it and try again (%s)", package, cause);
    for (size_t i = 0; i < count; i++) {
        const void *address = dlsym(library, symbols[i].name);
        if (!address)
            return error_set(error, "the installed %s lacks %s; upgrade it", package, symbols[i].name);
        memcpy(symbols[i].pointer, &address, sizeof address);
    }
    return true;
}
