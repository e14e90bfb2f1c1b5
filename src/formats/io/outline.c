/* Writes a nested record as indented lines. */
#include "assay/formats/io/outline.h"

enum { INDENT = 2 };

/* The first line of the members continues the current one; the others are indented. */
static void write_value(Buffer *text, const cJSON *value, int indent) {
    if (!json_first(value)) {
        if (cJSON_IsString(value) && value->valuestring[0])
            buffer_add_string(text, value->valuestring);
        else
            json_write(text, value);
        return;
    }
    JSON_EACH(member, value) {
        if (member != json_first(value))
            buffer_printf(text, "\n%*s", indent, "");
        if (cJSON_IsArray(value))
            buffer_add_string(text, "- ");
        else if (json_first(member))
            buffer_printf(text, "%s:\n%*s", member->string, indent + INDENT, "");
        else
            buffer_printf(text, "%s: ", member->string);
        write_value(text, member, indent + INDENT);
    }
}

const char *outline_text(Arena *arena, const cJSON *value) {
    Buffer text = {0};
    write_value(&text, value, 0);
    return buffer_finish(&text, arena);
}
