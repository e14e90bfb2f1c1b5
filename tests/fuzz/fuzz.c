/* Takes a fuzzer's input apart, and gives the targets files and studies. */
#include "fuzz/fuzz.h"

#include "assay/base/files.h"
#include "assay/base/strings.h"
#include "assay/base/utf8.h"
#include "assay/study/exchange/import.h"
#include "store/file/scratch.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define STUDY_NAME "the fuzzed study"

const char *fuzz_text(Arena *arena, const char *data, size_t size) {
    Buffer text = {0};
    for (const char *at = arena_copy(arena, data, size), *end = at + size; at < end;)
        utf8_add(&text, *at ? utf8_next(&at) : (uint32_t)*at++);
    return buffer_finish(&text, arena);
}

void fuzz_check_text(const char *text) {
    for (size_t size = strlen(text), valid = 0; (valid = utf8_valid_size(text, size)) < size;) {
        assert_true(string_starts(text + valid, "\xC0\x80"));
        text += valid + 2;
        size -= valid + 2;
    }
}

bool fuzz_run(const char *data, size_t size, bool is_thorough, Error *error) {
    setenv("CMOCKA_TEST_ABORT", "1", false);
    Arena arena = {0};
    FuzzInput input = {.is_thorough = is_thorough};
    char *all = arena_alloc(&arena, size + 2, 1), *end = all + size + 1;
    all[0] = '\n';
    memcpy(all + 1, data, size);
    char *mark = memmem(all, size + 1, PART_OPENING, strlen(PART_OPENING));
    const StringList lines =
        strings_split(&arena, fuzz_text(&arena, all, (size_t)((mark ? mark : end) - all)), '\n');
    for (size_t i = 0; i < lines.count; i++)
        (void)options_add(&arena, &input.settings, lines.items[i], &(Error){0});
    while (mark) {
        const char *name = mark + strlen(PART_OPENING), *name_end = strstr(name, PART_CLOSING);
        if (!name_end)
            break;
        const char *start = name_end + strlen(PART_CLOSING);
        mark = memmem(start, (size_t)(end - start), PART_OPENING, strlen(PART_OPENING));
        const size_t part_size = (size_t)((mark ? mark : end) - start);
        LIST_PUSH(&arena, &input.parts,
                  (Part){arena_copy(&arena, name, (size_t)(name_end - name)),
                         arena_copy(&arena, start, part_size), part_size});
    }
    *error = (Error){0};
    const bool ok = fuzz_target(&arena, &input, error);
    /* A message may quote the input, which the fuzzer soon fills with the study's name. */
    if (!ok && (!*error->message || (string_starts(error->message, STUDY_NAME) &&
                                     !memmem(all, size + 1, STUDY_NAME, strlen(STUDY_NAME)))))
        fail_msg("refused with \"%s\"", error->message);
    arena_free(&arena);
    return ok;
}

static char folder[sizeof "/dev/shm/assay-fuzz-XXXXXX"];

static void remove_folder(void) {
    rmdir(folder);
}

const char *fuzz_folder(void) {
    if (!*folder) {
        snprintf(folder, sizeof folder, "%s/assay-fuzz-XXXXXX",
                 access("/dev/shm", W_OK) ? "/tmp" : "/dev/shm");
        assert_non_null(mkdtemp(folder));
        atexit(remove_folder);
    }
    return folder;
}

static void remove_path(void *path) {
    remove(path);
}

const char *fuzz_write(Arena *arena, Part part) {
    static const char allowed[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_./";
    if (part.name[strspn(part.name, allowed)] || strstr(part.name, ".."))
        return NULL;
    char *path = arena_printf(arena, "%s/%s", fuzz_folder(), part.name);
    for (const char *slash = path + strlen(folder); (slash = strchr(slash + 1, '/'));) {
        char *parent = arena_copy(arena, path, (size_t)(slash - path));
        if (mkdir(parent, 0700) == 0)
            arena_defer(arena, remove_path, parent);
    }
    const int descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL, 0600);
    if (descriptor < 0)
        return NULL;
    arena_defer(arena, remove_path, path);
    assert_true(file_write_all(descriptor, part.data, part.size));
    close(descriptor);
    return path;
}

Store *fuzz_study(const char *assets) {
    Error error;
    Arena arena = {0};
    Store *store = store_open_scratch(STUDY_NAME, &error);
    const ImportRequest request = {.paths = {&assets, 1}, .from_assets = true};
    assert_ok(store && (!assets || import_files(store, &arena, &request, NULL, &(ImportSummary){0}, &error)),
              &error);
    arena_free(&arena);
    return store;
}
