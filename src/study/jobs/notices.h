/* The lines that a child process may write before a reply, from both ends:
 *     {"progress": {"what": "Training", "done": 3, "total": 10, "note": "loss 0.31"}}
 *     {"warning": "..."}
 * Each has that key and no other, since a reply may have keys of any name. */
#pragma once

#include "assay/base/buffer.h"
#include "assay/base/progress.h"

/* False if the line is anything else. The listener, which may be NULL, must copy what it keeps. */
bool notice_read(const char *line, size_t size, const Progress *listener);

typedef struct {
    int descriptor;
    double sent_seconds; /* of the last progress line */
} NoticeWriter;

/* Writes each warning, and progress a few times a second. Borrows the writer. */
Progress notice_writer_progress(NoticeWriter *writer);

/* json_write_member, for a message that was cut to fit or quotes a file's name: it ends with its UTF-8. */
void notice_write_text(Buffer *object, const char *key, const char *text);
