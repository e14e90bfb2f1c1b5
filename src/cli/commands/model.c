/* `assay model`: gets, lists and removes the models in the Hugging Face cache. */
#include "assay/base/strings.h"
#include "assay/cli/console.h"
#include "assay/models/hub/hub.h"
#include "assay/models/transformer/transformer.h"
#include "cli/tables.h"

#include <math.h>

enum { SHORT_COMMIT = 10 };
#define MEGABYTE 1e6

static bool get(Invocation *invocation, const char *name, Error *error) {
    ModelFiles files;
    interrupt_catch();
    if (!hub_get(invocation->arena, name, invocation->progress, &files, error))
        return error->kind == ERROR_INTERRUPTED
                   ? error_set(error, "interrupted; run the same command again to resume")
                   : false;
    console_print("%s is ready (%s MB), in\n%s", name,
                  string_count(invocation->arena, (int64_t)ceil((double)files.size / MEGABYTE)),
                  files.folder);
    return true;
}

static const char *describe_head(Head head) {
    static const char *const names[] = {[HEAD_NONE] = "none",
                                        [HEAD_MASKED] = "masked",
                                        [HEAD_TOKEN] = "token",
                                        [HEAD_SEQUENCE] = "sequence",
                                        [HEAD_CAUSAL] = "causal"};
    return (size_t)head < COUNT_OF(names) ? names[head] : NULL;
}

static bool list(Invocation *invocation, const char *name, Error *error) {
    (void)name;
    static const Column columns[] = {{.key = "name", .heading = "Model"},
                                     {.key = "family", .heading = "Family"},
                                     {.key = "head", .heading = "Head"},
                                     {.key = "megabytes", .heading = "MB", .kind = COLUMN_COUNT},
                                     {.key = "short_revision", .heading = "Revision", .brief = ""},
                                     {.key = "revision"},
                                     {.key = "folder"}};
    Arena *arena = invocation->arena;
    const TableFormat *format = tables_choose_format(invocation, error);
    ModelList models = {0};
    if (!format || !hub_list(arena, &models, error))
        return false;
    Table table = {.name = "models"};
    for (size_t i = 0; i < COUNT_OF(columns); i++)
        table_add_column(arena, &table, columns[i]);
    for (size_t i = 0; i < models.count; i++) {
        const ModelFiles *model = &models.items[i];
        ModelShape shape;
        const bool is_supported = transformer_read_shape(arena, model->folder, &shape, &(Error){0});
        Cell *cells = table_add_row(arena, &table)->cells;
        cells[0].text = model->name;
        cells[1].text = is_supported ? shape.family : "not supported";
        cells[2].text = is_supported ? describe_head(shape.head) : NULL;
        cells[3].number = ceil((double)model->size / MEGABYTE);
        cells[4].text = arena_copy(arena, model->revision, SHORT_COMMIT);
        cells[5].text = model->revision;
        cells[6].text = model->folder;
    }
    if (models.count == 0)
        LIST_PUSH(arena, &table.notes, "No model is here yet; `assay model get NAME` gets one.");
    return tables_write(invocation, format, &table, error);
}

static bool discard(Invocation *invocation, const char *name, Error *error) {
    (void)invocation;
    if (!hub_remove(name, error))
        return false;
    console_print("%s is removed", name);
    return true;
}

static const struct {
    const char *name;
    bool takes_model;
    bool (*run)(Invocation *invocation, const char *name, Error *error);
} verbs[] = {{"get", true, get}, {"list", false, list}, {"remove", true, discard}};

static bool run(Invocation *invocation, Error *error) {
    const StringList *operands = &invocation->operands;
    StringList known = {0};
    for (size_t i = 0; i < COUNT_OF(verbs); i++) {
        LIST_PUSH(invocation->arena, &known, verbs[i].name);
        if (!string_equal(verbs[i].name, operands->items[0]))
            continue;
        if (verbs[i].takes_model != (operands->count == 2))
            return error_usage(error, "write it as: assay model %s%s", verbs[i].name,
                               verbs[i].takes_model ? " NAME" : "");
        return verbs[i].run(invocation, operands->items[operands->count - 1], error);
    }
    return strings_unknown(error, ERROR_USAGE, "action", operands->items[0], &known);
}

static void details(Buffer *text) {
    buffer_add_string(
        text, "NAME is a Hugging Face name: OWNER/MODEL, or OWNER/MODEL@REVISION. Models are kept in\n"
              "the cache that Python's transformers uses, so each finds what the other got.\n");
    tables_describe_formats(text);
}

const Command command_model = {
    .name = "model",
    .operands = "get NAME | list | remove NAME",
    .least_operands = 1,
    .most_operands = 2,
    .flags = "format",
    .summary = "get, list or remove models from Hugging Face",
    .details = details,
    .run = run,
};
