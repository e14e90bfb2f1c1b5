/* The `culture` screen's pane on how a model orders entities in the context. A child process does the work.
 */
#include "culture.h"

#include "assay/base/strings.h"
#include "assay/screens/workbench.h"
#include "assay/study/jobs/background.h"
#include "assay/ui/popup.h"

#include <string.h>

#define USUAL_MODEL "FacebookAI/xlm-roberta-base"

/* Someone who keeps moving starts no model. */
static const double SETTLE_SECONDS = 0.15;
enum { LABEL_COLS = 8, NUMBER_COLS = 7 };

void culture_order_clear(CultureOrder *order) {
    if (order->child)
        app_unwatch(order->app, background_descriptor(order->child));
    background_close(order->child);
    arena_free(&order->arena);
    *order = (CultureOrder){.model = order->model, .is_shown = order->is_shown};
}

/* The labels on an entity's card are the person's own, for anyone else's would give the answers away. NULL
 * where there is no context to show the entity in. */
static const char *make_word(const Workbench *bench, Culture *culture, Arena *arena) {
    const Item *item = culture_item(culture);
    const CorrectedItem mended = culture_mended(item, task_frame_unit(&culture->frame)->mine);
    OrderingRequest request = {.model = culture->order.model,
                               .person = bench->person,
                               .lang = item->lang,
                               .culture = json_get_string(item->meta, "target_culture"),
                               .type = mended.type};
    if (item->kind == ITEM_CONTEXT) {
        request.context = mended.text;
        /* The list shows whose side each entity is on, which the person may have yet to label. */
        request.ref = bench->is_ref_named ? bench->ref : NULL;
    } else {
        const cJSON *examples = work_examples(culture->frame.work, &(Error){0});
        const size_t count = (size_t)cJSON_GetArraySize(examples);
        request.context =
            count ? json_get_string(cJSON_GetArrayItem(examples, (int)(culture->example % count)), "text")
                  : NULL;
        request.entity = mended.text;
    }
    return request.context ? ordering_word(arena, &request) : NULL;
}

static void on_ready(App *app, void *context) {
    CultureOrder *order = context;
    Error error;
    const bool ok = background_read(order->child, &error);
    if (!background_is_done(order->child))
        return;
    if (!ok || !ordering_read(&order->arena, background_output(order->child), &order->result, &error))
        order->problem = culture_title(&order->arena, ok ? error.message : background_problem(order->child));
    app_unwatch(app, background_descriptor(order->child));
    background_close(order->child);
    order->child = NULL;
}

void culture_order_follow(App *app, void *state) {
    Culture *culture = state;
    CultureOrder *order = &culture->order;
    if (!order->is_shown || culture->mode != CULTURE_CARD)
        return;
    const Workbench *bench = app_workbench(app);
    const char *word = make_word(bench, culture, app_scratch(app));
    if (!word || !string_equal(word, order->word)) {
        culture_order_clear(order);
        order->word = arena_string(&order->arena, word);
        order->start_seconds = clock_seconds() + SETTLE_SECONDS;
        order->problem = word ? NULL : "The study has no context to show this entity in";
    }
    if (order->child || order->problem || order->result.labeller)
        return;
    const double wait_seconds = order->start_seconds - clock_seconds();
    if (wait_seconds > 0) {
        app_wake(app, wait_seconds);
        return;
    }
    Error error;
    order->app = app;
    const char *const words[] = {"ordering", "--", store_path(bench->store), word, NULL};
    order->child = background_start("ordering", words, &error);
    if (order->child)
        app_watch(app, background_descriptor(order->child), on_ready, order);
    else
        order->problem = arena_string(&order->arena, error.message);
}

static bool accept_model(App *app, void *context, const char *text, Error *error) {
    (void)app;
    Culture *culture = context;
    const char *model = string_trim(&culture->frame.arena, text);
    if (!*model)
        return error_usage(error, "Name a model, such as " USUAL_MODEL);
    culture->order.model = model;
    culture->order.is_shown = true;
    culture_order_clear(&culture->order);
    return true;
}

void culture_ask_model(App *app, void *state) {
    popup_prompt(app, &(LinePrompt){.title = "The model that orders the entities",
                                    .text = string_or(((Culture *)state)->order.model, USUAL_MODEL),
                                    .hint = "A Hugging Face name, a directory, or @NAME",
                                    .accept = accept_model,
                                    .context = state});
}

void culture_toggle_order(App *app, void *state) {
    (void)app;
    CultureOrder *order = &((Culture *)state)->order;
    order->model = string_or(order->model, USUAL_MODEL);
    order->is_shown ^= true;
    culture_order_clear(order);
}

static void draw_entity(Canvas *canvas, Rect line, const OrderedEntity *entity) {
    const char *label =
        string_equal(entity->label, "western") ? "Western" : string_or(entity->label, "▸ this");
    const Style style = entity->label ? STYLE_PLAIN : STYLE_BOLD;
    canvas_text(canvas, rect_cut_left(&line, LABEL_COLS), label,
                entity->label ? culture_label_style(entity->label) : style);
    canvas_text_right(canvas, rect_cut_right(&line, NUMBER_COLS),
                      arena_printf(&canvas->arena, "%.1f", entity->logprob), STYLE_DIM);
    canvas_text(canvas, line, entity->text, style);
}

void culture_draw_order(const CultureOrder *order, Canvas *canvas, Rect framed) {
    Arena *arena = &canvas->arena;
    Rect inside = rect_inset(framed, 0, 1);
    const char *slash = strrchr(order->model, '/'), *name = slash && slash[1] ? slash + 1 : order->model;
    const Ordering *result = &order->result;
    if (!result->labeller) {
        const char *text = order->problem
                               ? arena_printf(arena, "%s\n\nF4 names another model.", order->problem)
                               : arena_printf(arena, "Asking %s…", name);
        canvas_paragraph(canvas, inside, text, "en", order->problem ? STYLE_WARNING : STYLE_DIM);
        return;
    }
    const int spare = inside.rows - (int)result->entities.count;
    canvas_frame_note(canvas, framed, arena_printf(arena, "CBS %.2f", result->score), STYLE_BOLD);
    if (spare > 0) {
        Rect line = rect_cut_top(&inside, 1);
        canvas_text_right(canvas, rect_cut_right(&line, NUMBER_COLS), "log p", STYLE_DIM);
        canvas_text(canvas, line, name, STYLE_DIM);
    }
    for (size_t i = 0; i < result->entities.count && inside.rows > 0; i++)
        draw_entity(canvas, rect_cut_top(&inside, 1), &result->entities.items[i]);
    rect_cut_top(&inside, inside.rows > 1);
    canvas_paragraph(canvas, inside, arena_printf(arena, "Labels: %s", result->labeller), "en", STYLE_DIM);
}
