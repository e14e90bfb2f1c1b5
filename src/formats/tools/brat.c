/* brat's standoff format: a text in NAME.txt, and a line for each annotation in NAME.ann. */
#include "annotated.h"
#include "assay/base/files.h"
#include "assay/base/map.h"
#include "assay/base/strings.h"
#include "assay/base/utf8.h"
#include "assay/formats/io/input.h"

#include <string.h>

typedef struct {
    Reading *reading;
    const char *text;
    SpanList spans;
    bool has_lost;   /* a bad line was skipped */
    Map first_spans; /* a span's or an event's id to its place in `spans` */
} Document;

/* ID, tab, words, and perhaps a tab and a text. */
typedef struct {
    const char *id, *body, *tail;
    StringList words;
} Line;

/* The size of the name without that extension, in any case and perhaps before ".gz"; 0 if it has another. */
static size_t size_before(const char *name, const char *extension) {
    const size_t size = strlen(name) - (string_ends(name, ".gz") ? strlen(".gz") : 0),
                 tail = strlen(extension);
    return size > tail && strncasecmp(name + size - tail, extension, tail) == 0 ? size - tail : 0;
}

/* The other file of the pair, or NULL. */
static const char *partner(Arena *arena, const Source *source, bool is_text) {
    static const char *const endings[2][3] = {{".txt", ".TXT", ".txt.gz"}, {".ann", ".ANN", ".ann.gz"}};
    const size_t size = source->path ? size_before(source->path, endings[!is_text][0]) : 0;
    for (size_t i = 0; size && i < COUNT_OF(endings[0]); i++) {
        const char *path = arena_printf(arena, "%.*s%s", (int)size, source->path, endings[is_text][i]);
        if (file_exists(path))
            return path;
    }
    return NULL;
}

static FileRole detect(const Sample *sample) {
    Arena arena = {0};
    const bool is_text = partner(&arena, sample->source, true) != NULL;
    arena_free(&arena);
    return is_text                                                         ? FILE_COMPANION
           : size_before(sample->source->name, ".ann") && !sample->is_json ? FILE_ITEMS
                                                                           : FILE_UNCLAIMED;
}

/* NULL on failure. */
static char *read_whole(Reading *reading, const Source *source, Error *error) {
    Input *input =
        input_open(source, options_get(reading->options, "encoding", NULL), reading->progress, error);
    if (!input)
        return NULL;
    const InputWindow *window = input_window(input);
    bool ok = true;
    while (ok && !window->is_last)
        ok = input_more(input, error);
    if (ok && window->size &&
        (utf8_valid_size(window->data, window->size) < window->size ||
         memchr(window->data, '\0', window->size)))
        ok = error_set(error, "%s is not UTF-8 text; --option encoding=NAME names another encoding",
                       source->name);
    char *text = ok ? arena_copy(reading->arena, window->size ? window->data : "", window->size) : NULL;
    reading->encoding = input_describe(reading->arena, input);
    input_close(input);
    return text;
}

static bool read_offset(const char *word, int32_t *offset) {
    int64_t number = 0;
    const bool ok = string_to_integer(word, &number) && number >= 0 && number <= INT32_MAX;
    *offset = ok ? (int32_t)number : 0;
    return ok;
}

/* The quote has a discontinuous span's pieces with a space between. Each piece becomes a span. */
static bool read_span(Document *document, const Line *line, Error *error) {
    Arena *arena = document->reading->arena;
    const StringList pieces = strings_split(arena, line->body + strcspn(line->body, " "), ';');
    const size_t first = document->spans.count;
    const char *rest = line->tail;
    for (size_t i = 0; i < MAX(pieces.count, (size_t)1); i++) {
        const StringList ends = strings_split(arena, pieces.count ? pieces.items[i] : "", ' ');
        Mark mark = {.usual = COUNTING_CRLF_AS_ONE};
        Span span = {.label = line->words.items[0]};
        if (ends.count != 2 || !read_offset(ends.items[0], &mark.start) ||
            !read_offset(ends.items[1], &mark.end) || mark.end <= mark.start)
            return error_input(error, "%s needs a label, a start and a later end", line->id);
        mark.quote =
            i + 1 == pieces.count ? rest : text_slice(arena, rest, (Range){0, mark.end - mark.start});
        rest += strlen(mark.quote);
        rest += *rest == ' ';
        if (!mark_place(document->reading, arena, &mark, document->text, &span.range, error))
            return false;
        if (pieces.count > 1) {
            cJSON *extra = json_new_object(arena);
            json_set(extra, "group", cJSON_CreateString(line->id));
            span.extra = extra;
        }
        LIST_PUSH(arena, &document->spans, span);
    }
    if (pieces.count > 1)
        reading_note(document->reading,
                     "a discontinuous span becomes a span for each piece, with one \"group\"");
    *map_put_string(arena, &document->first_spans, line->id) = (int64_t)first;
    return true;
}

/* Takes "T1" or "Role:T1". NULL if there is none. */
static const int64_t *find_place(const Document *document, const char *word) {
    const char *colon = strrchr(word, ':');
    return map_find_string(&document->first_spans, colon ? colon + 1 : word);
}

static const char *role_of(Arena *arena, const char *word) {
    return arena_copy(arena, word, strcspn(word, ":"));
}

/* A relation, an event's arguments, an equivalence, an attribute, a normalisation or a note. */
static void read_remark(Document *document, const Line *line) {
    Arena *arena = document->reading->arena;
    const StringList *words = &line->words;
    const char kind = *line->id;
    const size_t subject = kind == 'E' ? 0 : 1;
    const int64_t *place = subject < words->count ? find_place(document, words->items[subject]) : NULL;
    if (!place) {
        reading_note(document->reading, "an annotation is about something that is no span, and is left out");
        return;
    }
    Span *span = &document->spans.items[*place];
    if (kind == '#') {
        span->note = string_trim(arena, line->tail);
    } else if (strchr("AMN", kind)) {
        annotated_append(arena, span, "attributes",
                         cJSON_CreateString(
                             words->count > 2 ? arena_printf(arena, "%s=%s", words->items[0], words->items[2])
                                              : words->items[0]));
    } else {
        for (size_t i = subject + 1; i < words->count; i++) {
            const int64_t *other = find_place(document, words->items[i]);
            if (other)
                annotated_relate(arena, span, document->spans.items[*other].range,
                                 role_of(arena, words->items[kind == 'E' ? i : 0]));
            else
                reading_note(document->reading,
                             "a relation leads to something that is no span, and is left out");
        }
    }
}

enum { PASS_SPANS, PASS_EVENTS, PASS_REMARKS, PASS_COUNT };

/* A line may refer to a later one, so the file is gone through once for each kind. */
static bool read_line(Document *document, char *text, int pass, Error *error) {
    Arena *arena = document->reading->arena;
    Line line = {.id = strsep(&text, "\t")};
    line.body = string_or(strsep(&text, "\t"), "");
    line.tail = string_or(text, "");
    line.words = strings_split(arena, line.body, ' ');
    if (!line.words.count || !*line.id || !strchr("TERAMN#*", *line.id))
        return pass != PASS_SPANS ||
               error_input(error, "a line must be an id such as T1, a tab and an annotation");
    if (*line.id == 'T')
        return pass != PASS_SPANS || read_span(document, &line, error);
    const int64_t *trigger =
        pass == PASS_EVENTS && *line.id == 'E' ? find_place(document, line.words.items[0]) : NULL;
    if (trigger) {
        const int64_t place = *trigger;
        *map_put_string(arena, &document->first_spans, line.id) = place;
    }
    if (pass == PASS_REMARKS)
        read_remark(document, &line);
    return true;
}

static bool read_lines(Document *document, const char *lines, int pass, Error *error) {
    Reading *reading = document->reading;
    char *rest = arena_string(reading->arena, string_replace(reading->arena, lines, "\r\n", "\n"));
    for (reading->line = 1; rest; reading->line++) {
        char *line = strsep(&rest, "\r\n");
        const size_t before = document->spans.count;
        const bool ok = !line[strspn(line, " \t")] || read_line(document, line, pass, error);
        document->has_lost |= !ok;
        document->spans.count = ok ? document->spans.count : before;
        if (!reading_settle(reading, reading->source, reading->line, ok, error) ||
            !reading->pace(reading, 0, error))
            return false;
    }
    return true;
}

static bool read_file(Reading *reading, Error *error) {
    Arena *arena = reading->arena;
    const char *path = partner(arena, reading->source, false);
    if (!path)
        return error_set(error, "%s needs its text beside it: brat's files are NAME.ann and NAME.txt",
                         reading->source->name);
    const Source *source = source_of_path(arena, path, NULL, error);
    Document document = {.reading = reading, .text = source ? read_whole(reading, source, error) : NULL};
    const char *lines = document.text ? read_whole(reading, reading->source, error) : NULL;
    bool ok = lines != NULL;
    for (int pass = 0; ok && pass < PASS_COUNT; pass++)
        ok = read_lines(&document, lines, pass, error);
    if (!ok)
        return false;
    reading->line = 1;
    if (!document.spans.count && !document.has_lost)
        reading_note(reading,
                     "a text without spans is taken as clean, though brat keeps an unread one the same way");
    ImportRow row = {.item = {.id = reading->stem, .output = document.text}};
    row_add_kept_spans(reading, arena, &row, NULL, document.spans, document.has_lost);
    return reading_settle(reading, reading->source, 1, reading->take(reading, arena, &row, error), error);
}

const Format format_brat = {
    .name = "brat",
    .summary = "brat's NAME.ann with NAME.txt beside it, or their directory",
    .set = "brat",
    .main_file = ".ann file",
    .detect = detect,
    .read = read_file,
};
