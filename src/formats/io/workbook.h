/* The packaging of an xlsx file: XML parts in a zip. libxml2 is loaded at first use. */
#pragma once

#include "formats/io/containers/zip.h"

/* For the file, and for each part of it when unpacked. */
enum { WORKBOOK_LIMIT_BYTE = 256 * 1024 * 1024 };

/* Messages from here name no file. */
bool zip_load(const Source *source, Buffer *zip, Error *error);
/* Appends the member of that name, in any case. Without one, `part` stays as it is. */
bool zip_read(const Buffer *bytes, const char *name, Buffer *part, Error *error);

typedef enum { XML_OPEN, XML_CLOSE, XML_TEXT } XmlEvent;
typedef struct {
    void *reader;
    XmlEvent event;
    const char *name; /* of the element, without its prefix; or the text. Valid until the next step */
    bool is_broken, owes_close;
} Xml;

/* Borrows the part. Nothing outside it is ever read, and a document type counts as broken. */
bool xml_open(Xml *xml, const Buffer *part, Error *error);
/* False at the end, and where the XML is broken. An empty element opens and closes as any other. */
bool xml_step(Xml *xml);
bool xml_is(const Xml *xml, XmlEvent event, const char *name);
/* Of the element just opened, by its name without a prefix; or NULL. */
const char *xml_attribute(Xml *xml, Arena *arena, const char *name);
int64_t xml_offset_byte(const Xml *xml);
/* Also takes {0}. */
void xml_close(Xml *xml);
