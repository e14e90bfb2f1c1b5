/* Makes a page from an ordinary, temporary pack, so that it can hold nothing that a pack would not. */
#include "assay/study/page_packs/page_pack.h"

#include "assay/base/assets.h"
#include "assay/base/draft.h"
#include "assay/base/extension.h"
#include "assay/base/strings.h"
#include "assay/store/file/safety.h"
#include "assay/store/file/scratch_study.h"
#include "page_parts.h"

#include <errno.h>
#include <string.h>

#define PAGE_ASSETS "assets/page/"
/* It starts the page, and so comes after all that it uses. */
#define LAST_SCRIPT PAGE_ASSETS "start.js"

bool page_pack_is_named(const char *path) {
    return extension_is(path, ".html") || extension_is(path, ".htm");
}

/* Why the page cannot serve the task, or NULL. */
static const char *find_obstacle(Arena *arena, const Work *work) {
    const char *task = work_request(work)->task;
    if (!page_serves(work_type(work)))
        return arena_printf(arena,
                            "a page cannot serve %s, which is of the type %s; pack it for the terminal, with "
                            "--task %s -o NAME.assay",
                            task, work_type(work)->name, task);
    if (work_type(work)->takes_labels && work_labels(work)->count == 0)
        return arena_printf(
            arena,
            "the task %s has no labels; give them with `assay plan STUDY %s --option labels=good,poor`", task,
            task);
    return NULL;
}

/* Leaves in the summary only what the page got. */
static bool add_tasks(PageData *data, const char *person, cJSON *page, PackSummary *summary, Error *error) {
    StringList served = {0}, obstacles = {0};
    Record record;
    cJSON *plans = cJSON_AddObjectToObject(page, "plans"), *tasks = cJSON_AddArrayToObject(page, "tasks");
    bool ok = store_get_record(data->pack, data->arena, RECORD_PACK, person, &record, error);
    for (size_t i = 0; ok && i < summary->tasks.count; i++) {
        const char *task = summary->tasks.items[i];
        Work *work = work_open(data->pack, &(WorkRequest){.person = person, .task = task}, error);
        const char *obstacle = work ? find_obstacle(data->arena, work) : NULL;
        StringList *list = obstacle ? &obstacles : &served;
        LIST_PUSH(data->arena, list, string_or(obstacle, task));
        ok = work && (obstacle || page_add_task(data, work, json_append_object(tasks), error));
        if (!obstacle)
            json_set_copy(plans, task, json_get(json_get(record.body, "plans"), task));
        work_close(work);
    }
    if (ok && json_get(record.body, "after"))
        json_set_copy(page, "after", json_get(record.body, "after"));
    if (ok && served.count == 0)
        return error_set(error, "%s", strings_join(data->arena, &obstacles, "; "));
    for (size_t i = 0; ok && i < obstacles.count; i++)
        progress_warn(data->progress, "left out: %s", obstacles.items[i]);
    summary->tasks = served;
    summary->items = (int64_t)data->rows.count;
    return ok;
}

static void add_assets(Buffer *html, const char *ending) {
    for (const Asset *asset = asset_table; asset->path; asset++)
        if (string_starts(asset->path, PAGE_ASSETS) && string_ends(asset->path, ending) &&
            !string_equal(asset->path, LAST_SCRIPT))
            buffer_add(html, asset->data, asset->size);
}

/* The data's hash names the page in the browser's storage. No text in the data can foresee it, so it is also
 * the nonce without which nothing runs. */
static const char *write_html(Arena *arena, const cJSON *page) {
    const char *json = string_replace(arena, json_text(arena, page), "<", "\\u003c");
    const UidText id = uid_text(uid_add_string((Uid){0}, json));
    Buffer html = {0};
    buffer_add_string(&html,
                      string_replace(arena, asset_find(PAGE_ASSETS "page.html")->data, "PAGE_ID", id.text));
    buffer_printf(&html, "<style nonce=\"%s\">\n", id.text);
    add_assets(&html, ".css");
    buffer_printf(&html, "</style>\n<script type=\"application/json\" id=\"data\" data-page=\"%s\">",
                  id.text);
    buffer_add_string(&html, json);
    buffer_printf(&html, "</script>\n<script nonce=\"%s\">\n\"use strict\";\n", id.text);
    add_assets(&html, ".js");
    buffer_printf(&html, "%s</script>\n", asset_find(LAST_SCRIPT)->data);
    return buffer_finish(&html, arena);
}

bool page_pack_make(Store *store, Arena *arena, const PackRequest *request, const Progress *progress,
                    PackSummary *summary, Error *error) {
    const char *draft = store_name_draft(arena, request->path, "pack", error);
    if (!draft)
        return false;
    cJSON *page = json_new_object(arena);
    json_set_string(page, "person", request->person);
    PageData data = {.arena = arena,
                     .pack = store_open_scratch(request->path, error),
                     .progress = progress,
                     .texts = cJSON_AddArrayToObject(page, "texts")};
    const bool ok = data.pack && pack_fill(store, data.pack, arena, request, progress, summary, error) &&
                    add_tasks(&data, request->person, page, summary, error) &&
                    (draft_write(draft, DRAFT_DOCUMENT, 0666, write_html(arena, page)) ||
                     error_set(error, "cannot write %s: %s", request->path, strerror(errno)));
    store_close(data.pack);
    romanizer_free(&data.romanizer);
    return store_end_draft(draft, request->path, "pack", ok, error);
}
