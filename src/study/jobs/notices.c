/* Writes and reads progress lines and warnings. */
#include "notices.h"

#include "assay/base/files.h"
#include "assay/base/json.h"
#include "assay/base/strings.h"
#include "assay/base/utf8.h"

#include <poll.h>
#include <string.h>

static const double PROGRESS_INTERVAL_SECONDS = 0.1;
static const double LARGEST_COUNT = 1e15;

/* Spares the replies a second parse. */
static bool may_be_notice(const char *line) {
    if (*line != '{')
        return false;
    const char *key = line + 1 + strspn(line + 1, " \t");
    return string_starts(key, "\"progress\"") || string_starts(key, "\"warning\"");
}

static int64_t read_count(const cJSON *progress, const char *key) {
    const double count = json_get_number(progress, key, 0);
    return (int64_t)CLAMP(count, 0.0, LARGEST_COUNT);
}

bool notice_read(const char *line, size_t size, const Progress *listener) {
    if (!may_be_notice(line))
        return false;
    Arena arena = {0};
    const cJSON *object = json_parse(&arena, line, size, NULL, &(Error){0});
    const cJSON *progress = json_get(object, "progress");
    const char *warning = json_get_string(object, "warning");
    const bool is_notice = (warning || cJSON_IsObject(progress)) && !json_first(object)->next;
    if (is_notice && warning)
        progress_warn(listener, "%s", warning);
    else if (is_notice && listener && listener->advance)
        listener->advance(listener->context,
                          &(ProgressStatus){.activity = string_or(json_get_string(progress, "what"), ""),
                                            .done = read_count(progress, "done"),
                                            .total = read_count(progress, "total"),
                                            .note = json_get_string(progress, "note")});
    arena_free(&arena);
    return is_notice;
}

void notice_write_text(Buffer *object, const char *key, const char *text) {
    Arena arena = {0};
    if (text)
        json_write_member(object, key, arena_copy(&arena, text, utf8_valid_size(text, strlen(text))));
    arena_free(&arena);
}

static void send_line(const NoticeWriter *writer, Buffer *line) {
    buffer_add_string(line, "}\n");
    (void)file_write_all(writer->descriptor, line->data, line->size);
    buffer_free(line);
}

static void send_warning(void *context, const char *message) {
    Buffer line = {0};
    buffer_add_byte(&line, '{');
    notice_write_text(&line, "warning", message);
    send_line(context, &line);
}

static void send_progress(void *context, const ProgressStatus *status) {
    NoticeWriter *writer = context;
    const double now = clock_seconds();
    if (now < writer->sent_seconds + PROGRESS_INTERVAL_SECONDS)
        return;
    writer->sent_seconds = now;
    /* The work goes on while no screen reads the pipe. */
    if (poll(&(struct pollfd){.fd = writer->descriptor, .events = POLLOUT}, 1, 0) <= 0)
        return;
    Buffer line = {0};
    buffer_add_string(&line, "{\"progress\":{");
    notice_write_text(&line, "what", status->activity);
    buffer_printf(&line, "%s\"done\":%jd,\"total\":%jd", status->activity ? "," : "", (intmax_t)status->done,
                  (intmax_t)status->total);
    notice_write_text(&line, "note", status->note);
    buffer_add_byte(&line, '}');
    send_line(writer, &line);
}

Progress notice_writer_progress(NoticeWriter *writer) {
    return (Progress){.warn = send_warning, .advance = send_progress, .context = writer};
}
