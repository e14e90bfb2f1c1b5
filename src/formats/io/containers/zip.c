/* Reads and writes the members of zip files. */
#include "zip.h"

#include "assay/base/library.h"
#include "assay/base/strings.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <locale.h>
#include <pthread.h>
#include <unistd.h>

enum { CHUNK_BYTE = 64 * 1024, ZSTD_BUFFER_BYTE = 128 * 1024 };

/* clang-format off */
#define FUNCTIONS(F)                                                                                         \
    F(archive_read_new) F(archive_read_support_format_zip_seekable) F(archive_read_open_memory)              \
    F(archive_read_open_fd) F(archive_read_next_header) F(archive_read_data) F(archive_read_free)            \
    F(archive_write_new) F(archive_write_set_format_zip) F(archive_write_set_bytes_in_last_block)            \
    F(archive_write_open) F(archive_write_header) F(archive_write_data) F(archive_write_close)               \
    F(archive_write_free) F(archive_entry_new) F(archive_entry_free) F(archive_entry_pathname)               \
    F(archive_entry_set_pathname) F(archive_entry_set_size) F(archive_entry_set_mode)                        \
    F(archive_entry_size) F(archive_errno) F(archive_error_string)
#define MEMBER(name) LIBRARY_FUNCTION(name);
#define SYMBOL(name) LIBRARY_SYMBOL(lib, name),

static struct { FUNCTIONS(MEMBER) } lib;
static const LibrarySymbol symbols[] = {FUNCTIONS(SYMBOL)};
/* clang-format on */

/* libarchive gives a name in the locale's encoding, or not at all. */
static locale_t utf8_locale;

static bool load_library(Error *error) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static bool is_loaded;
    pthread_mutex_lock(&lock);
    const bool ok = is_loaded =
        is_loaded || library_load("libarchive.so.13", "libarchive13", symbols, COUNT_OF(symbols), error);
    if (!utf8_locale)
        utf8_locale = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
    pthread_mutex_unlock(&lock);
    return ok;
}

static bool refuse_damage(const char *cause, Error *error) {
    return error_set(error, "it is a cut, damaged or locked zip file (%s); save or fetch it again", cause);
}

static bool refuse(const Zip *zip, Error *error) {
    if (lib.archive_errno(zip->archive) == ENOMEM)
        return error_set(error, "there is no memory to unpack it; allow more (see ulimit -v)");
    return refuse_damage(string_or(lib.archive_error_string(zip->archive), "no cause is given"), error);
}

bool zip_open(Zip *zip, const Source *source, Error *error) {
    *zip = (Zip){0};
    if (!source_open(source, &zip->cursor, error) || !load_library(error))
        return false;
    zip->archive = lib.archive_read_new();
    lib.archive_read_support_format_zip_seekable(zip->archive);
    if (!source->data)
        (void)lseek(zip->cursor.descriptor, 0, SEEK_SET);
    const int status =
        source->data ? lib.archive_read_open_memory(zip->archive, source->data, (size_t)source->size_byte)
                     : lib.archive_read_open_fd(zip->archive, zip->cursor.descriptor, CHUNK_BYTE);
    return status >= ARCHIVE_WARN || refuse(zip, error);
}

bool zip_next(Zip *zip, Error *error) {
    struct archive_entry *entry = NULL;
    const locale_t previous = uselocale(utf8_locale);
    const int status = lib.archive_read_next_header(zip->archive, &entry);
    const bool is_member = status == ARCHIVE_OK || status == ARCHIVE_WARN;
    zip->name = is_member ? string_or(lib.archive_entry_pathname(entry), "") : NULL;
    zip->size_byte = is_member ? MAX(lib.archive_entry_size(entry), 0) : 0;
    uselocale(previous);
    if (!is_member)
        return status == ARCHIVE_EOF || refuse(zip, error);
    return ++zip->count <= ZIP_MEMBER_LIMIT ||
           error_set(error, "it holds more than the limit of 250,000 files; split it up");
}

bool zip_unpack(Zip *zip, Buffer *data, Error *error) {
    for (int64_t left_byte = zip->size_byte; left_byte >= 0;) {
        const la_ssize_t size =
            lib.archive_read_data(zip->archive, buffer_reserve(data, CHUNK_BYTE), CHUNK_BYTE);
        buffer_set_size(data, data->size + (size > 0 ? (size_t)size : 0));
        if (size <= 0)
            return size == 0 || refuse(zip, error);
        left_byte -= size;
        /* libarchive 3.6 misses the end of a zstd member that fills its buffer exactly, and calls it cut. */
        if (left_byte == 0 && zip->size_byte % ZSTD_BUFFER_BYTE == 0)
            return true;
    }
    return refuse_damage("a file in it is larger than it claims", error);
}

void zip_close(Zip *zip) {
    if (zip->archive)
        lib.archive_read_free(zip->archive);
    zip->archive = NULL;
    source_close(&zip->cursor);
}

static la_ssize_t collect(struct archive *archive, void *zip, const void *data, size_t size) {
    (void)archive;
    buffer_add(zip, data, size);
    return (la_ssize_t)size;
}

bool zip_write(const ZipMember *members, size_t count, Buffer *zip, Error *error) {
    if (!load_library(error))
        return false;
    struct archive *archive = lib.archive_write_new();
    bool ok = lib.archive_write_set_format_zip(archive) == ARCHIVE_OK &&
              lib.archive_write_set_bytes_in_last_block(archive, 1) == ARCHIVE_OK &&
              lib.archive_write_open(archive, zip, NULL, collect, NULL) == ARCHIVE_OK;
    for (size_t i = 0; ok && i < count; i++) {
        const Buffer *data = &members[i].data;
        struct archive_entry *entry = lib.archive_entry_new();
        lib.archive_entry_set_pathname(entry, members[i].name);
        lib.archive_entry_set_size(entry, (la_int64_t)data->size);
        lib.archive_entry_set_mode(entry, AE_IFREG | 0644);
        ok = lib.archive_write_header(archive, entry) == ARCHIVE_OK &&
             lib.archive_write_data(archive, data->data, data->size) == (la_ssize_t)data->size;
        lib.archive_entry_free(entry);
    }
    ok = (ok && lib.archive_write_close(archive) == ARCHIVE_OK) ||
         error_set(error, "cannot pack the workbook: %s",
                   string_or(lib.archive_error_string(archive), "no cause is given"));
    lib.archive_write_free(archive);
    return ok;
}
