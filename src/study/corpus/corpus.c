/* Moves passages into a study's corpus, as one batch, and out again. */
#include "assay/study/corpus/corpus.h"

#include "assay/base/files.h"
#include "assay/base/strings.h"

/* What --map takes. */
static const OptionSpec field_table[] = {
    {"text", TAKES_TEXT("FIELD"), NULL, "the passage"},
    {"title", TAKES_TEXT("FIELD"), NULL, "its title"},
    {"url", TAKES_TEXT("FIELD"), NULL, "its address"},
    {0},
};

typedef struct {
    CorpusWriter *writer;
    CorpusSummary *summary;
} Adding;

static bool take(void *context, const Hit *passage, Error *error) {
    const Adding *adding = context;
    bool added = false;
    if (!corpus_writer_add(adding->writer, passage, &added, error))
        return false;
    *(added ? &adding->summary->added : &adding->summary->known) += 1;
    return true;
}

static bool list_folder(Arena *arena, const char *folder, const Progress *progress, StringList *paths,
                        Error *error) {
    StringList all = {0}, others = {0};
    if (!folder_list(arena, folder, &all, error))
        return false;
    for (size_t i = 0; i < all.count; i++) {
        StringList *list = documents_format_of_path(all.items[i]) == DOCUMENTS_UNKNOWN ? &others : paths;
        LIST_PUSH(arena, list, all.items[i]);
    }
    if (others.count == all.count)
        return error_set(error, "%s has no .txt, .md or .jsonl file; name the files themselves", folder);
    if (others.count)
        progress_warn(progress, "%s: left out %s that %s not named as text, Markdown or JSON, such as %s",
                      folder, string_counted(arena, (int64_t)others.count, "file"),
                      others.count == 1 ? "is" : "are", others.items[0]);
    return true;
}

static bool is_other_format(const char *path) {
    static const char *const extensions[] = {".pdf", ".docx", ".xlsx", ".zip", ".html", ".htm", ".assay"};
    for (size_t i = 0; i < COUNT_OF(extensions); i++)
        if (string_ends(path, extensions[i]))
            return true;
    return false;
}

/* Pipes are read to their end here, before the study is locked. */
static bool list_sources(Arena *arena, const CorpusRequest *request, const Progress *progress,
                         SourceList *sources, Error *error) {
    StringList paths = {0};
    for (size_t i = 0; i < request->paths.count; i++) {
        const char *path = request->paths.items[i];
        if (!file_is_folder(path))
            LIST_PUSH(arena, &paths, path);
        else if (!list_folder(arena, path, progress, &paths, error))
            return false;
    }
    for (size_t i = 0; i < paths.count; i++) {
        if (!request->format && is_other_format(paths.items[i]))
            return error_set(error, "%s is not text, Markdown or JSON Lines; convert it to one of them first",
                             paths.items[i]);
        const Source *source = source_of_path(arena, paths.items[i], progress, error);
        if (!source)
            return false;
        LIST_PUSH(arena, sources, source);
    }
    return true;
}

bool corpus_add_files(Store *store, Arena *arena, const CorpusRequest *request, const Progress *progress,
                      CorpusSummary *summary, Error *error) {
    *summary = (CorpusSummary){0};
    Adding adding = {.summary = summary};
    DocumentReading reading = {.encoding = request->encoding,
                               .fields = request->fields,
                               .skips_bad = request->skips_bad,
                               .progress = progress,
                               .take = take,
                               .context = &adding};
    SourceList sources = {0};
    CorpusState before = {0};
    if ((request->format && !documents_format_find(arena, request->format, &reading.format, error)) ||
        !options_check(field_table, &request->fields, error) ||
        !list_sources(arena, request, progress, &sources, error) ||
        !store_begin_batch(store, progress, error))
        return false;
    bool ok = store_corpus_state(store, &before, error) &&
              (adding.writer = corpus_writer_open(store, arena, error)) != NULL;
    for (size_t i = 0; ok && i < sources.count; i++) {
        if (!request->format)
            reading.format = documents_format_of_path(sources.items[i]->name);
        ok = documents_read(sources.items[i], &reading, &summary->bad, error);
    }
    summary->files = (int64_t)sources.count;
    summary->total = before.passage_count + summary->added;
    ok =
        ok && (summary->added + summary->known > 0 || error_set(error, "there is no text in what was given"));
    if (ok && request->is_dry_run) {
        store_end_batch(store, false, &(Error){0});
        return true;
    }
    return store_end_batch(store, ok && corpus_writer_finish(adding.writer, error), error);
}

static bool each_passage(Store *store, bool (*visit)(void *, const Hit *, Error *), void *context,
                         const Progress *progress, Error *error) {
    Arena scratch = {0};
    CorpusState state;
    bool ok = store_corpus_state(store, &state, error);
    for (int64_t number = 1; ok && number <= state.passage_count; number++) {
        Hit passage;
        ok = progress_advance(progress, "Copying the corpus", number, state.passage_count, error) &&
             store_get_passage(store, &scratch, number, &passage, error) && visit(context, &passage, error);
        arena_clear(&scratch);
    }
    arena_free(&scratch);
    return ok;
}

bool corpus_copy(Store *store, Store *other, const Progress *progress, int64_t *added, Error *error) {
    CorpusState ours, theirs;
    if (!store_corpus_state(store, &ours, error) || !store_corpus_state(other, &theirs, error))
        return false;
    if (theirs.passage_count == 0 || uid_equal(ours.digest, theirs.digest))
        return true;
    Arena arena = {0};
    CorpusSummary summary = {0};
    Adding adding = {corpus_writer_open(store, &arena, error), &summary};
    const bool ok = adding.writer && each_passage(other, take, &adding, progress, error) &&
                    corpus_writer_finish(adding.writer, error);
    *added += summary.added;
    arena_free(&arena);
    return ok;
}

static bool write_line(void *output, const Hit *passage, Error *error) {
    Buffer line = {0};
    passage_write(&line, passage);
    const bool ok = output_write(output, &line, error);
    buffer_free(&line);
    return ok;
}

bool corpus_export(Store *store, Output *output, const Progress *progress, Error *error) {
    return each_passage(store, write_line, output, progress, error);
}
