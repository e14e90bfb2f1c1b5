/* Imports the parts as files. Those called BOOK.xlsx/MEMBER or LOG.eval/MEMBER are zipped first, and
 * NAME.pack is gzipped into NAME.gz, so that no checksum stops the fuzzer. The settings are the flags of
 * `assay import`, with `map FIELD=PATH` and `option KEY=VALUE`; format=corpus and format=survey choose those
 * readers. */
#include "assay/base/files.h"
#include "assay/base/strings.h"
#include "assay/base/utf8.h"
#include "assay/formats/datasets/survey.h"
#include "assay/formats/generic/documents.h"
#include "assay/study/exchange/export.h"
#include "assay/study/exchange/import.h"
#include "formats/io/workbook.h"
#include "fuzz/fuzz.h"

#define ZLIB_CONST
#include <zlib.h>

static Part gzip(Arena *arena, Part part) {
    z_stream stream = {.next_in = (const Bytef *)part.data, .avail_in = (uInt)part.size};
    assert_int_equal(deflateInit2(&stream, 1, Z_DEFLATED, 16 + 9, 1, Z_DEFAULT_STRATEGY), Z_OK);
    stream.avail_out = (uInt)deflateBound(&stream, part.size);
    char *packed = arena_alloc(arena, stream.avail_out, 1);
    stream.next_out = (Bytef *)packed;
    assert_int_equal(deflate(&stream, Z_FINISH), Z_STREAM_END);
    deflateEnd(&stream);
    return (Part){string_replace(arena, part.name, ".pack", ".gz"), packed, stream.total_out};
}

static void add_file(Arena *arena, Part part, StringList *paths) {
    const char *path = fuzz_write(arena, part);
    if (path)
        LIST_PUSH(arena, paths, path);
}

static StringList write_files(Arena *arena, const PartList *parts) {
    StringList paths = {0};
    LIST(ZipMember) members = {0};
    const char *book = NULL;
    for (size_t i = 0; i < parts->count; i++) {
        const Part part = parts->items[i];
        const char *inside = strstr(part.name, ".xlsx/");
        inside = inside ? inside : strstr(part.name, ".eval/");
        if (inside) {
            inside = strchr(inside, '/');
            book = arena_copy(arena, part.name, (size_t)(inside - part.name));
            LIST_PUSH(arena, &members, (ZipMember){inside + 1, {(char *)part.data, part.size}});
        } else {
            add_file(arena, string_ends(part.name, ".pack") ? gzip(arena, part) : part, &paths);
        }
    }
    Buffer zip = {0};
    if (book && zip_write(members.items, members.count, &zip, &(Error){0}))
        add_file(arena, (Part){book, zip.data, zip.size}, &paths);
    buffer_free(&zip);
    return paths;
}

static Options settings_under(Arena *arena, const Options *settings, const char *prefix) {
    Options options = {0};
    for (size_t i = 0; i < settings->count; i++)
        if (string_starts(settings->items[i].key, prefix))
            LIST_PUSH(arena, &options,
                      (Option){settings->items[i].key + strlen(prefix), settings->items[i].value});
    return options;
}

static bool check_passage(void *context, const Hit *passage, Error *error) {
    (void)context, (void)error;
    fuzz_check_text(passage->text);
    fuzz_check_text(string_or(passage->title, ""));
    assert_in_range(text_length_char(passage->text), 1, PASSAGE_LIMIT_CHAR);
    return true;
}

static bool read_documents(Arena *arena, const ImportRequest *request, Error *error) {
    const Source *source = source_of_path(arena, request->paths.items[0], NULL, error);
    if (!source)
        return false;
    const DocumentReading reading = {.format = documents_format_of_path(source->path),
                                     .encoding = options_get(&request->options, "encoding", NULL),
                                     .fields = request->map,
                                     .skips_bad = request->skip_bad,
                                     .take = check_passage};
    return documents_read(source, &reading, &(int64_t){0}, error);
}

/* The codebook comes first, and the groups last. */
static bool read_survey(Arena *arena, const ImportRequest *request, Error *error) {
    const StringList *paths = &request->paths;
    Survey survey = {0};
    return survey_read_codebook(arena, paths->items[0], NULL, &survey.variables, error) &&
           survey_read(arena, paths->items[paths->count / 2], &request->options, NULL, &survey, error) &&
           survey_read_groups(arena, paths->items[paths->count - 1], NULL, &(CountryGroups){0}, error);
}

static const char *export_text(Store *store, Arena *arena, const char *path) {
    Error error;
    Buffer text = {0};
    assert_ok(export_study(store, &(ExportRequest){.path = path}, NULL, &error) &&
                  file_read(path, &text, &error),
              &error);
    assert_int_equal(utf8_valid_size(buffer_string(&text), text.size), text.size);
    return buffer_finish(&text, arena);
}

/* What was taken in passes every check again when it is exported and imported, and is unchanged by that. */
static void check_round_trip(Store *store, Arena *arena) {
    const char *path = fuzz_write(arena, (Part){"exported-again.jsonl", "", 0});
    if (!path)
        return;
    const char *exported = export_text(store, arena, path);
    Error error;
    Store *second = fuzz_study(NULL);
    const ImportRequest request = {.paths = {&path, 1}};
    assert_ok(import_files(second, arena, &request, NULL, &(ImportSummary){0}, &error), &error);
    assert_string_equal(export_text(second, arena, path), exported);
    store_close(second);
}

/* A dry run does all but publish, so one study serves every input. */
static bool import(Arena *arena, ImportRequest request, bool is_thorough, Error *error) {
    static Store *empty;
    empty = empty ? empty : fuzz_study(NULL);
    ImportSummary summary;
    request.dry_run = true;
    if (!import_files(empty, arena, &request, NULL, &summary, error))
        return false;
    if (is_thorough) {
        Store *store = fuzz_study(NULL);
        request.dry_run = false;
        assert_ok(import_files(store, arena, &request, NULL, &summary, error), error);
        check_round_trip(store, arena);
        store_close(store);
    }
    return true;
}

bool fuzz_target(Arena *arena, const FuzzInput *input, Error *error) {
    const Options *settings = &input->settings;
    ImportRequest request = {.paths = write_files(arena, &input->parts),
                             .format = options_get(settings, "format", NULL),
                             .set = options_get(settings, "set", NULL),
                             .rater = options_get(settings, "as", NULL),
                             .kind = options_get(settings, "kind", NULL),
                             .lang = options_get(settings, "lang", NULL),
                             .meta = settings_under(arena, settings, "meta "),
                             .map = settings_under(arena, settings, "map "),
                             .options = settings_under(arena, settings, "option "),
                             .skip_bad = options_get(settings, "skip-bad", NULL),
                             .replace = options_get(settings, "replace", NULL)};
    if (request.paths.count == 0)
        return error_set(error, "there is no file");
    if (options_get(settings, "folder", NULL))
        request.paths = strings_split(arena, fuzz_folder(), '\n');
    if (string_equal(request.format, "corpus"))
        return read_documents(arena, &request, error);
    if (string_equal(request.format, "survey"))
        return read_survey(arena, &request, error);
    return import(arena, request, input->is_thorough, error);
}
