/* Cuts the manual's pages at their headings, and finds sections by a heading's words. */
#include "manual.h"

#include "assay/base/assets.h"
#include "assay/base/strings.h"

#include <ctype.h>
#include <string.h>

StringList manual_pages(Arena *arena) {
    static const char link[] = "](docs/";
    const StringList lines = strings_split(arena, asset_find("README.md")->data, '\n');
    StringList pages = {0};
    for (size_t i = 0; i < lines.count; i++) {
        const char *name = string_starts(lines.items[i], "| [") ? strstr(lines.items[i], link) : NULL;
        if (!name)
            continue;
        name += strlen(link);
        name = arena_printf(arena, "%.*s", (int)strcspn(name, "."), name);
        if (manual_page(arena, name))
            LIST_PUSH(arena, &pages, name);
    }
    return pages;
}

const char *manual_page(Arena *arena, const char *name) {
    const Asset *page = asset_find(arena_printf(arena, "docs/%s.md", name));
    return page ? page->data : NULL;
}

/* "## The `exec` scorer" gives "the-exec-scorer". Reads one line. */
static const char *topic_of(Arena *arena, const char *heading) {
    char *words = arena_printf(arena, "%.*s", (int)strcspn(heading, "\n"), heading);
    for (char *at = words; *at; at++)
        *at = isalnum((unsigned char)*at) ? (char)tolower((unsigned char)*at) : ' ';
    const StringList list = strings_split(arena, words, ' ');
    return strings_join(arena, &list, "-");
}

static const char *next_line(const char *line) {
    line += strcspn(line, "\n");
    return *line ? line + 1 : line;
}

/* The first heading from `line` on whose level is at most `deepest`, or else the page's end. */
static const char *next_heading(const char *line, size_t deepest) {
    for (bool is_code = false; *line; line = next_line(line)) {
        const size_t level = strspn(line, "#");
        if (string_starts(line, "```"))
            is_code = !is_code;
        else if (!is_code && level && level <= deepest)
            break;
    }
    return line;
}

static ManualSections all_sections(Arena *arena) {
    enum { DEEPEST_LEVEL = 6 };
    const StringList pages = manual_pages(arena);
    ManualSections sections = {0};
    for (size_t i = 0; i < pages.count; i++)
        for (const char *heading = next_heading(manual_page(arena, pages.items[i]), DEEPEST_LEVEL); *heading;
             heading = next_heading(next_line(heading), DEEPEST_LEVEL)) {
            const char *end = next_heading(next_line(heading), strspn(heading, "#"));
            LIST_PUSH(
                arena, &sections,
                (ManualSection){pages.items[i], topic_of(arena, heading), heading, (size_t)(end - heading)});
        }
    return sections;
}

StringList manual_topics(Arena *arena) {
    StringList topics = manual_pages(arena);
    const ManualSections sections = all_sections(arena);
    for (size_t i = 0; i < sections.count; i++)
        strings_add_unique(arena, &topics, sections.items[i].topic);
    return topics;
}

static bool lies_within(const ManualSection *inner, const ManualSection *outer) {
    return inner->page == outer->page && inner->text < outer->text + outer->size;
}

ManualSections manual_find(Arena *arena, const char *words) {
    const char *wanted = arena_printf(arena, "-%s-", topic_of(arena, words));
    const ManualSections sections = all_sections(arena);
    ManualSections found = {0};
    for (size_t i = 0; i < sections.count; i++) {
        const ManualSection *section = &sections.items[i];
        if (strstr(arena_printf(arena, "-%s-", section->topic), wanted) &&
            !(found.count && lies_within(section, &found.items[found.count - 1])))
            LIST_PUSH(arena, &found, *section);
    }
    return found;
}
