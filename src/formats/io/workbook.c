/* Zip members through libarchive, and XML events through libxml2's streaming reader. */
#include "workbook.h"

#include "assay/base/library.h"
#include "assay/base/strings.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <libxml/xmlreader.h>
#include <pthread.h>
#include <strings.h>

enum { CHUNK_BYTE = 64 * 1024, MEGABYTE = 1024 * 1024 };

/* clang-format off */
#define ZIP_FUNCTIONS(F)                                                                                     \
    F(archive_read_new) F(archive_read_support_format_zip_seekable) F(archive_read_open_memory)              \
    F(archive_read_next_header) F(archive_read_data) F(archive_read_free) F(archive_error_string)            \
    F(archive_write_new) F(archive_write_set_format_zip) F(archive_write_set_bytes_in_last_block)            \
    F(archive_write_open) F(archive_write_header) F(archive_write_data) F(archive_write_close)               \
    F(archive_write_free) F(archive_entry_new) F(archive_entry_free) F(archive_entry_pathname)               \
    F(archive_entry_set_pathname) F(archive_entry_set_size) F(archive_entry_set_mode)               \
    F(archive_entry_size) F(archive_errno)
#define XML_FUNCTIONS(F)                                                                                     \
    F(xmlReaderForMemory) F(xmlFreeTextReader) F(xmlTextReaderRead) F(xmlTextReaderNodeType)                 \
    F(xmlTextReaderConstLocalName) F(xmlTextReaderConstValue) F(xmlTextReaderIsEmptyElement)                 \
    F(xmlTextReaderMoveToNextAttribute) F(xmlTextReaderMoveToElement) F(xmlTextReaderByteConsumed)                 \
    F(xmlSetGenericErrorFunc)
#define MEMBER(name) LIBRARY_FUNCTION(name);
#define SYMBOL(name) LIBRARY_SYMBOL(lib, name),

static struct { ZIP_FUNCTIONS(MEMBER) XML_FUNCTIONS(MEMBER) } lib;
static const LibrarySymbol zip_symbols[] = {ZIP_FUNCTIONS(SYMBOL)};
static const LibrarySymbol xml_symbols[] = {XML_FUNCTIONS(SYMBOL)};
/* clang-format on */

static bool load_libraries(Error *error) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static bool is_loaded;
    pthread_mutex_lock(&lock);
    const bool ok = is_loaded =
        is_loaded ||
        (library_load("libarchive.so.13", "libarchive13", zip_symbols, COUNT_OF(zip_symbols), error) &&
         library_load("libxml2.so.2 libxml2.so.16", "libxml2", xml_symbols, COUNT_OF(xml_symbols), error));
    pthread_mutex_unlock(&lock);
    return ok;
}

/* --- Zip --- */

static bool refuse_size(Error *error) {
    return error_set(error, "it unpacks to more than %d MB, the limit for a workbook; save it as CSV",
                     WORKBOOK_LIMIT_BYTE / MEGABYTE);
}

static bool refuse_zip(struct archive *archive, Error *error) {
    if (lib.archive_errno(archive) == ENOMEM)
        return error_set(error, "there is no memory to unpack it; allow more (see ulimit -v)");
    return error_set(error, "it is a cut, damaged or locked zip file (%s); save or fetch it again",
                     string_or(lib.archive_error_string(archive), "no cause is given"));
}

bool zip_load(const Source *source, Buffer *zip, Error *error) {
    SourceCursor cursor;
    bool ok = source_open(source, &cursor, error) &&
              (source->size_byte <= WORKBOOK_LIMIT_BYTE || refuse_size(error));
    for (size_t size = 1; ok && size > 0;) {
        size = CHUNK_BYTE;
        ok = source_read(&cursor, buffer_reserve(zip, size), &size, error);
        buffer_set_size(zip, zip->size + (ok ? size : 0));
    }
    source_close(&cursor);
    return ok;
}

static bool unpack(struct archive *archive, Buffer *part, Error *error) {
    while (part->size <= WORKBOOK_LIMIT_BYTE) {
        const la_ssize_t size = lib.archive_read_data(archive, buffer_reserve(part, CHUNK_BYTE), CHUNK_BYTE);
        buffer_set_size(part, part->size + (size > 0 ? (size_t)size : 0));
        if (size <= 0)
            return size == 0 || refuse_zip(archive, error);
    }
    return refuse_size(error);
}

bool zip_read(const Buffer *zip, const char *name, Buffer *part, Error *error) {
    if (!load_libraries(error))
        return false;
    struct archive *archive = lib.archive_read_new();
    struct archive_entry *entry = NULL;
    lib.archive_read_support_format_zip_seekable(archive);
    int status = lib.archive_read_open_memory(archive, zip->data, zip->size);
    bool is_found = false;
    while (!is_found && (status == ARCHIVE_OK || status == ARCHIVE_WARN)) {
        status = lib.archive_read_next_header(archive, &entry);
        is_found =
            status == ARCHIVE_OK && strcasecmp(string_or(lib.archive_entry_pathname(entry), ""), name) == 0;
    }
    const bool ok = !is_found ? status == ARCHIVE_EOF || refuse_zip(archive, error)
                    : lib.archive_entry_size(entry) > WORKBOOK_LIMIT_BYTE ? refuse_size(error)
                                                                          : unpack(archive, part, error);
    lib.archive_read_free(archive);
    return ok;
}

static la_ssize_t collect(struct archive *archive, void *zip, const void *data, size_t size) {
    (void)archive;
    buffer_add(zip, data, size);
    return (la_ssize_t)size;
}

bool zip_write(const ZipMember *members, size_t count, Buffer *zip, Error *error) {
    if (!load_libraries(error))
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

/* --- XML --- */

/* Whatever its options say, libxml2 prints a fault in the encoding. */
static void keep_quiet(void *context, const char *format, ...) {
    (void)context, (void)format;
}

bool xml_open(Xml *xml, const Buffer *part, Error *error) {
    *xml = (Xml){0};
    if (!load_libraries(error))
        return false;
    lib.xmlSetGenericErrorFunc(NULL, keep_quiet);
    xml->reader = lib.xmlReaderForMemory(buffer_string(part), (int)part->size, NULL, NULL,
                                         XML_PARSE_NONET | XML_PARSE_NOERROR | XML_PARSE_NOWARNING);
    return xml->reader || error_set(error, "there is no memory to read its XML");
}

bool xml_step(Xml *xml) {
    if (xml->owes_close) {
        xml->owes_close = false;
        xml->event = XML_CLOSE;
        return true;
    }
    while (!xml->is_broken) {
        const int status = lib.xmlTextReaderRead(xml->reader), type = lib.xmlTextReaderNodeType(xml->reader);
        xml->is_broken = status < 0 || type == XML_READER_TYPE_DOCUMENT_TYPE;
        if (status <= 0)
            break;
        if (type == XML_READER_TYPE_ELEMENT || type == XML_READER_TYPE_END_ELEMENT) {
            xml->event = type == XML_READER_TYPE_ELEMENT ? XML_OPEN : XML_CLOSE;
            xml->name = (const char *)lib.xmlTextReaderConstLocalName(xml->reader);
            xml->owes_close = xml->event == XML_OPEN && lib.xmlTextReaderIsEmptyElement(xml->reader) == 1;
            return true;
        }
        if (type == XML_READER_TYPE_TEXT || type == XML_READER_TYPE_CDATA ||
            type == XML_READER_TYPE_WHITESPACE || type == XML_READER_TYPE_SIGNIFICANT_WHITESPACE) {
            xml->event = XML_TEXT;
            xml->name = string_or((const char *)lib.xmlTextReaderConstValue(xml->reader), "");
            return true;
        }
    }
    return false;
}

bool xml_is(const Xml *xml, XmlEvent event, const char *name) {
    return xml->event == event && string_equal(xml->name, name);
}

const char *xml_attribute(Xml *xml, Arena *arena, const char *name) {
    const char *value = NULL;
    while (!value && lib.xmlTextReaderMoveToNextAttribute(xml->reader) == 1)
        if (string_equal((const char *)lib.xmlTextReaderConstLocalName(xml->reader), name))
            value = arena_string(arena, (const char *)lib.xmlTextReaderConstValue(xml->reader));
    lib.xmlTextReaderMoveToElement(xml->reader);
    return value;
}

int64_t xml_offset_byte(const Xml *xml) {
    return lib.xmlTextReaderByteConsumed(xml->reader);
}

void xml_close(Xml *xml) {
    if (xml->reader)
        lib.xmlFreeTextReader(xml->reader);
    xml->reader = NULL;
}
