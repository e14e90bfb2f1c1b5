/* Writes an export under a temporary name, and renames it when it is whole. */
#include "assay/formats/io/output.h"

#include "assay/base/draft.h"
#include "assay/base/files.h"
#include "assay/base/strings.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

struct Output {
    Arena arena;
    const char *name;
    bool is_draft; /* else it is written straight to a stream */
    Draft draft;
    int descriptor;
    gzFile gzip; /* on a copy of the descriptor; or NULL */
};

static bool refuse(const Output *output, Error *error) {
    return error_set(error, "cannot write %s: %s", output->name, strerror(errno));
}

static int open_descriptor(Output *output, const char *path) {
    if (!path || string_equal(path, "-") || string_equal(path, "/dev/stdout")) {
        output->name = "the output";
        return fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
    }
    struct stat status;
    const bool exists = stat(path, &status) == 0;
    /* Renaming would put a file in the place of a device, or cut a descriptor off from its file. */
    if (exists &&
        (!S_ISREG(status.st_mode) || string_starts(path, "/dev/fd/") || string_equal(path, "/dev/stderr")))
        return open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
    output->is_draft = draft_open(&output->arena, path, DRAFT_DOCUMENT, 0666, &output->draft);
    return output->draft.descriptor;
}

Output *output_open(const char *path, Error *error) {
    Output *output = memory_new(1, sizeof *output);
    output->name = arena_string(&output->arena, path);
    output->descriptor = open_descriptor(output, path);
    const bool is_packed = path && string_ends(path, ".gz");
    if (output->descriptor >= 0 && is_packed)
        output->gzip = gzdopen(fcntl(output->descriptor, F_DUPFD_CLOEXEC, 0), "wb");
    if (output->descriptor >= 0 && (!is_packed || output->gzip))
        return output;
    output_close(output, refuse(output, error), error);
    return NULL;
}

bool output_write(Output *output, Buffer *text, Error *error) {
    if (text->size == 0)
        return true;
    const bool ok = output->gzip ? gzfwrite(text->data, 1, text->size, output->gzip) == text->size
                                 : file_write_all(output->descriptor, text->data, text->size);
    buffer_set_size(text, 0);
    return ok || refuse(output, error);
}

bool output_close(Output *output, bool ok, Error *error) {
    if (output->gzip && gzclose(output->gzip) != Z_OK && ok)
        ok = refuse(output, error);
    const bool is_whole = output->is_draft ? draft_close(&output->draft, ok)
                                           : output->descriptor >= 0 && close(output->descriptor) == 0;
    ok = ok && (is_whole || refuse(output, error));
    arena_free(&output->arena);
    free(output);
    return ok;
}
