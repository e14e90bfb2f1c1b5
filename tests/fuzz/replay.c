/* Gives files to a fuzz target without libFuzzer, so that any compiler can replay the seeds and finds. */
#include "assay/base/files.h"
#include "fuzz/fuzz.h"

#include <stdio.h>

int main(int count, char **arguments) {
    for (int i = 1; i < count; i++) {
        Error error;
        Buffer file = {0};
        printf("%s: ", arguments[i]);
        fflush(stdout);
        assert_ok(file_read(arguments[i], &file, &error), &error);
        puts(fuzz_run(buffer_string(&file), file.size, true, &error) ? "taken" : error.message);
        buffer_free(&file);
    }
    return 0;
}
