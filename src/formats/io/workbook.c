/* A workbook's parts, and their XML events through libxml2's streaming reader. */
#include "workbook.h"

#include "assay/base/library.h"
#include "assay/base/strings.h"

#include <libxml/xmlreader.h>
#include <pthread.h>
#include <strings.h>

enum { CHUNK_BYTE = 64 * 1024, MEGABYTE = 1024 * 1024 };

/* clang-format off */
#define XML_FUNCTIONS(F)                                                                                     \
    F(xmlReaderForMemory) F(xmlFreeTextReader) F(xmlTextReaderRead) F(xmlTextReaderNodeType)                 \
    F(xmlTextReaderConstLocalName) F(xmlTextReaderConstValue) F(xmlTextReaderIsEmptyElement)                 \
    F(xmlTextReaderMoveToNextAttribute) F(xmlTextReaderMoveToElement) F(xmlTextReaderByteConsumed)                 \
    F(xmlSetGenericErrorFunc)
#define MEMBER(name) LIBRARY_FUNCTION(name);
#define SYMBOL(name) LIBRARY_SYMBOL(lib, name),

static struct { XML_FUNCTIONS(MEMBER) } lib;
static const LibrarySymbol xml_symbols[] = {XML_FUNCTIONS(SYMBOL)};
/* clang-format on */

static bool load_library(Error *error) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static bool is_loaded;
    pthread_mutex_lock(&lock);
    const bool ok = is_loaded = is_loaded || library_load("libxml2.so.2 libxml2.so.16", "libxml2",
                                                          xml_symbols, COUNT_OF(xml_symbols), error);
    pthread_mutex_unlock(&lock);
    return ok;
}

/* --- Zip --- */

static bool refuse_size(Error *error) {
    return error_set(error, "it unpacks to more than %d MB, the limit for a workbook; save it as CSV",
                     WORKBOOK_LIMIT_BYTE / MEGABYTE);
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

bool zip_read(const Buffer *bytes, const char *name, Buffer *part, Error *error) {
    const Source source = {.data = buffer_string(bytes), .size_byte = (int64_t)bytes->size};
    Zip zip;
    bool ok = zip_open(&zip, &source, error) && zip_next(&zip, error);
    while (ok && zip.name && strcasecmp(zip.name, name) != 0)
        ok = zip_next(&zip, error);
    if (ok && zip.name)
        ok = zip.size_byte > WORKBOOK_LIMIT_BYTE ? refuse_size(error) : zip_unpack(&zip, part, error);
    zip_close(&zip);
    return ok;
}

/* --- XML --- */

/* Whatever its options say, libxml2 prints a fault in the encoding. */
static void keep_quiet(void *context, const char *format, ...) {
    (void)context, (void)format;
}

bool xml_open(Xml *xml, const Buffer *part, Error *error) {
    *xml = (Xml){0};
    if (!load_library(error))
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
