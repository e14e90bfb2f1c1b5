/* Merges each part as a page's answer file. A part named "body" first gets its wrapping and its checksum. */
#include "assay/base/strings.h"
#include "assay/study/packs/merge.h"
#include "fuzz/fuzz.h"

#include <zlib.h>

static Part wrap(Arena *arena, Part part) {
    Buffer text = {0};
    buffer_printf(&text, "{\"assay_answers\":1,\"crc32\":\"%08lx\",\"body\":",
                  crc32_z(0, (const Bytef *)part.data, part.size));
    buffer_add(&text, part.data, part.size);
    buffer_add_byte(&text, '}');
    part.size = text.size;
    part.data = buffer_finish(&text, arena);
    return part;
}

bool fuzz_target(Arena *arena, const FuzzInput *input, Error *error) {
    static Store *study;
    study = study ? study : fuzz_study("sample-data/world.jsonl");
    StringList paths = {0};
    for (size_t i = 0; i < input->parts.count; i++) {
        const Part part = input->parts.items[i];
        const char *path = fuzz_write(arena, string_equal(part.name, "body") ? wrap(arena, part) : part);
        if (path)
            LIST_PUSH(arena, &paths, path);
    }
    return merge_files(study, arena, &paths, true, NULL, &(MergeSummary){0}, error);
}
