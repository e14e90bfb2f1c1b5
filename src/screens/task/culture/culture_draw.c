/* Draws the `culture` screen: the item in hand, a context for it, its duplicates and the choices. */
#include "culture.h"

#include "assay/base/strings.h"
#include "assay/core/additions.h"
#include "assay/text/display.h"
#include "assay/ui/pictures/typeset.h"

#include <string.h>

enum {
    LEAST_COLS_FOR_QUEUE = 70,
    LEAST_QUEUE_COLS = 30,
    LEAST_ORDER_COLS = 38,
    MOST_QUEUE_COLS = 56,
    MOST_DUPLICATES = 4,
    LEAST_CARD_ROWS = 7,
    PICTURE_ROWS = 3,
    MOST_TEXT_COLS = 90
};

static const Verdict *mine(const Culture *culture) {
    return task_frame_unit(&culture->frame)->mine;
}

const char *culture_name_subject(Arena *arena, const Item *item, const Verdict *verdict) {
    const char *target = culture_title(arena, json_get_string(item->meta, "target_culture"));
    const char *parts[] = {target ? arena_printf(arena, "%s culture", target) : NULL,
                           item->lang ? arena_printf(arena, "in %s", text_language_name(arena, item->lang))
                                      : NULL,
                           culture_mended(item, verdict).type};
    StringList known = {0};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        if (parts[i])
            LIST_PUSH(arena, &known, parts[i]);
    return known.count ? strings_join(arena, &known, " · ")
                       : culture_title(arena, item_kind_name(item->kind));
}

static const char *name_subject(Arena *arena, const Culture *culture) {
    return culture_name_subject(arena, culture_item(culture), mine(culture));
}

static void put_choice(Canvas *canvas, Rect *line, int key, const char *name, const char *gloss,
                       bool is_given) {
    canvas_put(canvas, line, arena_printf(&canvas->arena, "%d ", key), STYLE_KEY);
    canvas_put(canvas, line, string_equal(name, "western") ? "Western" : name,
               is_given ? STYLE_SUCCESS | STYLE_BOLD | STYLE_UNDERLINE : STYLE_BOLD);
    canvas_put(canvas, line, gloss ? arena_printf(&canvas->arena, " %s   ", gloss) : "   ", STYLE_DIM);
}

static void draw_choices(Culture *culture, Canvas *canvas, Rect *area) {
    Arena *arena = &canvas->arena;
    const Item *item = culture_item(culture);
    const bool is_context = item->kind == ITEM_CONTEXT;
    const char *target = culture_title(arena, json_get_string(item->meta, "target_culture"));
    const size_t count = culture_run(culture, arena).count;
    const char *title =
        count > 1 ? arena_printf(arena, "Label %s", string_counted(arena, (int64_t)count, "row")) : "Label";
    const Rect inside =
        rect_inset(canvas_frame(canvas, rect_share_bottom(area, is_context ? 5 : 4), title, false), 0, 1);
    if (culture_can_add(culture))
        canvas_frame_note(canvas, rect_inset(inside, 0, -1), "+ adds a missing one", STYLE_DIM);
    const char *glosses[][3] = {
        {target ? arena_printf(arena, "(%s)", target) : NULL, NULL, "(or another culture)"},
        {arena_printf(arena, "(only %s entities fit)", string_or(target, "native")), "(any entity fits)"}};
    Rect line = rect_row(inside, 0);
    const char *const *labels = culture_labels(item->kind);
    for (int i = 0; labels[i]; i++)
        put_choice(canvas, &line, i + 1, labels[i],
                   inside.cols >= LEAST_COLS_FOR_QUEUE ? glosses[is_context][i] : NULL,
                   count == 1 && string_equal(verdict_text(mine(culture), VERDICT_LABEL), labels[i]));
    line = rect_row(inside, 1);
    for (int i = 0; is_context && culture_sentiments[i]; i++)
        put_choice(canvas, &line, i + 4, culture_sentiments[i], NULL,
                   count == 1 &&
                       string_equal(verdict_text(mine(culture), VERDICT_SENTIMENT), culture_sentiments[i]));
    if (is_context)
        canvas_text(canvas, line, "the sentiment, which moves on",
                    verdict_text(mine(culture), VERDICT_LABEL) ? STYLE_ACCENT : STYLE_DIM);
    task_frame_draw_mine(&culture->frame, canvas, rect_row(inside, inside.rows - 1));
}

static void draw_duplicates(Culture *culture, Canvas *canvas, Rect *area) {
    Arena *arena = &canvas->arena;
    const IntList numbers = culture_duplicates(culture, arena);
    if (numbers.count == 0)
        return;
    const int rows = CLAMP(area->rows - 2 * LEAST_CARD_ROWS + 1, 1, (int)MIN(numbers.count, MOST_DUPLICATES));
    const Rect inside = canvas_frame(canvas, rect_share_bottom(area, rows + 2),
                                     string_counted(arena, (int64_t)numbers.count, "duplicate"), false);
    canvas_frame_note(canvas, inside, culture->joins_duplicates ? "✓ labelled together" : "= labels together",
                      culture->joins_duplicates ? STYLE_SUCCESS : STYLE_ACCENT);
    for (int i = 0; i < rows; i++) {
        WorkRow row;
        Error error;
        Rect line = rect_inset(rect_row(inside, i), 0, 1);
        if (!work_peek(culture->frame.work, arena, (size_t)numbers.items[i], &row, &error)) {
            canvas_text(canvas, line, error.message, STYLE_ERROR);
            continue;
        }
        const char *label = verdict_text(row.mine, VERDICT_LABEL);
        rect_cut_right(&line, canvas_text_right(canvas, line, label, culture_label_style(label)) + 1);
        canvas_put(canvas, &line, row.item.text, STYLE_PLAIN);
        rect_cut_left(&line, 2);
        canvas_put(canvas, &line, row.item.english, STYLE_DIM);
    }
}

/* Without a mask, the context as it is. */
static Typeset fill_mask(Arena *arena, const char *context, const char *entity, const char *lang) {
    const char *mask = entity ? strstr(context, CULTURE_MASK) : NULL;
    if (!mask)
        return (Typeset){.text = context, .lang = lang};
    const int32_t start_char = text_char_of_byte(context, (size_t)(mask - context));
    return (Typeset){.text = arena_printf(arena, "%.*s%s%s", (int)(mask - context), context, entity,
                                          mask + strlen(CULTURE_MASK)),
                     .lang = lang,
                     .highlight = {start_char, start_char + text_length_char(entity)},
                     .highlight_style = STYLE_ACCENT | STYLE_BOLD};
}

static int rows_for(Canvas *canvas, int cols, const Typeset *text, int picture_rows) {
    const int lines = typeset_draw(canvas, (Rect){.cols = cols}, text);
    return typeset_is_picture(canvas, text->text) ? lines * 2 + picture_rows - 2 : lines;
}

static Rect text_column(Rect inside) {
    return rect_inset(inside, 0, MAX(1, (inside.cols - MOST_TEXT_COLS) / 2));
}

/* Text that needs more than a line starts at the left. Returns its rows. */
static int draw_centred(Canvas *canvas, Rect rect, const char *text, Style style) {
    rect_cut_left(&rect, MAX(rect.cols - text_width_col(text), 0) / 2);
    return canvas_paragraph(canvas, rect, text, "en", style);
}

static void draw_example(Culture *culture, Canvas *canvas, Rect *area) {
    Arena *arena = &canvas->arena;
    Error error;
    const cJSON *examples = work_examples(culture->frame.work, &error);
    const size_t count = (size_t)cJSON_GetArraySize(examples);
    if (!examples)
        canvas_text(canvas, rect_cut_bottom(area, 1), error.message, STYLE_ERROR);
    if (count == 0 || area->rows < LEAST_CARD_ROWS + 2)
        return;
    const cJSON *example = cJSON_GetArrayItem(examples, (int)(culture->example % count));
    const CorrectedItem entity = culture_mended(culture_item(culture), mine(culture));
    Typeset native = fill_mask(arena, string_or(json_get_string(example, "text"), ""), entity.text,
                               culture_item(culture)->lang);
    const Typeset english = fill_mask(arena, string_or(json_get_string(example, "english"), ""),
                                      string_or(entity.english, entity.text), "en");
    /* A height that does not follow the entity keeps the screen still from key to key. */
    const Rect framed = canvas_frame(
        canvas, rect_share_bottom(area, MIN(area->rows * 2 / 5 + 1, area->rows - LEAST_CARD_ROWS + 1)),
        "In a context", false);
    if (count > 1)
        canvas_frame_note(canvas, framed,
                          arena_printf(arena, "Space: %zu of %zu", culture->example % count + 1, count),
                          STYLE_DIM);
    Rect inside = text_column(framed);
    const int rows = rows_for(canvas, inside.cols, &native, PICTURE_ROWS);
    const int english_rows =
        canvas_paragraph(canvas, (Rect){.cols = inside.cols}, english.text, "en", STYLE_DIM);
    const int spare = MAX(inside.rows - rows - english_rows, 0);
    native.centred = true;
    rect_cut_top(&inside, (spare - 1) / 2);
    typeset_draw(canvas, rect_cut_top(&inside, rows), &native);
    rect_cut_top(&inside, spare > 1);
    if (!string_equal(english.text, native.text))
        (void)draw_centred(canvas, inside, english.text, STYLE_DIM);
}

typedef struct {
    const char *text;
    Style style;
} Remark;
typedef LIST(Remark) Remarks;

/* The lines under the item, the most needed first. */
static Remarks list_remarks(Culture *culture, Arena *arena) {
    const Item *item = culture_item(culture);
    const CorrectedItem now = culture_mended(item, mine(culture)), given = culture_mended(item, NULL);
    const char *fault = item->kind == ITEM_CONTEXT ? culture_mask_fault(arena, now.text) : NULL;
    Remarks remarks = {0};
    if (fault)
        LIST_PUSH(arena, &remarks,
                  (Remark){arena_printf(arena, "%s: 3 fixes it", fault), STYLE_WARNING | STYLE_BOLD});
    const char *latin =
        culture->shows_latin ? text_romanize(&culture->romanizer, arena, now.text, item->lang) : NULL;
    if (latin)
        LIST_PUSH(arena, &remarks,
                  string_equal(latin, now.text) ? (Remark){"(no romanisation)", STYLE_DIM}
                                                : (Remark){latin, STYLE_ITALIC | STYLE_ACCENT});
    if (now.english)
        LIST_PUSH(arena, &remarks, (Remark){now.english, STYLE_PLAIN});
    const char *changes[][3] = {{"text", now.text, given.text},
                                {"English", now.english, given.english},
                                {"type", now.type, given.type}};
    for (size_t i = 0; i < COUNT_OF(changes); i++)
        if (!string_equal(changes[i][1], changes[i][2]) && !verdict_is_addition(mine(culture)))
            LIST_PUSH(arena, &remarks,
                      (Remark){arena_printf(arena, "* %s corrected from: %s", changes[i][0],
                                            string_or(changes[i][2], "none")),
                               STYLE_DIM});
    return remarks;
}

static Typeset headline(const Culture *culture, Arena *arena) {
    const Item *item = culture_item(culture);
    Typeset text = {.text = culture_mended(item, mine(culture)).text, .lang = item->lang};
    text.centred = item->kind == ITEM_ENTITY;
    text.style = text.centred ? STYLE_BOLD : STYLE_PLAIN;
    const RangeList masks = text.centred ? (RangeList){0} : culture_find_masks(arena, text.text);
    if (masks.count) {
        text.highlight = masks.items[0];
        text.highlight_style =
            STYLE_BOLD | (culture_mask_fault(arena, text.text) ? STYLE_WARNING : STYLE_ACCENT);
    }
    return text;
}

static void draw_card(Culture *culture, Canvas *canvas, Rect area) {
    const Rect framed = canvas_frame(canvas, area, name_subject(&canvas->arena, culture), true);
    Rect inside = text_column(framed);
    Typeset text = headline(culture, &canvas->arena);
    const Remarks remarks = list_remarks(culture, &canvas->arena);
    int remark_rows = 0;
    for (size_t i = 0; i < remarks.count; i++)
        remark_rows +=
            canvas_paragraph(canvas, (Rect){.cols = inside.cols}, remarks.items[i].text, "en", STYLE_PLAIN);
    const int least = typeset_draw(canvas, (Rect){.cols = inside.cols}, &text);
    const int wanted =
        rows_for(canvas, inside.cols, &text, CLAMP(inside.rows / 3, PICTURE_ROWS, 2 * PICTURE_ROWS));
    const int rows = MAX(least, MIN(wanted, inside.rows - remark_rows)),
              spare = MAX(inside.rows - rows - remark_rows, 0);
    if (least + remark_rows > inside.rows && !text.centred)
        canvas_frame_note(canvas, framed,
                          arena_printf(&canvas->arena, "%s: 3 shows it all",
                                       string_or(culture_mask_fault(&canvas->arena, text.text), "Long")),
                          STYLE_WARNING);
    /* A short sentence would stand far from its English if each began at its own side. */
    text.centred |= least == 1;
    /* The text keeps its place whatever stands under it, while there is room. */
    rect_cut_top(&inside,
                 MIN(MAX((inside.rows - rows - 2) / 2, 0), spare / (spare > 2 ? 1 : 2) - (spare > 2)));
    typeset_draw(canvas, rect_cut_top(&inside, rows), &text);
    rect_cut_top(&inside, spare > 0);
    for (size_t i = 0; i < remarks.count; i++) {
        const Remark *remark = &remarks.items[i];
        rect_cut_top(&inside, text.centred
                                  ? draw_centred(canvas, inside, remark->text, remark->style)
                                  : canvas_paragraph(canvas, inside, remark->text, "en", remark->style));
    }
}

static void draw_masking(Culture *culture, Canvas *canvas, Rect area) {
    Pane *pane = &culture->pane;
    const Rect result =
        canvas_frame(canvas, rect_share_bottom(&area, area.rows * 2 / 5), "Enter would give", false);
    const Rect inside =
        canvas_frame(canvas, area, "Select the words that the mask replaces, or the word beside it", true);
    pane_draw(pane, canvas, rect_inset(inside, inside.rows > LEAST_CARD_ROWS, 0));
    Typeset text = fill_mask(&canvas->arena,
                             culture_place_mask(&canvas->arena, pane->text, pane->lang, pane_selection(pane)),
                             CULTURE_MASK, pane->lang);
    Rect place = rect_inset(result, result.rows > PICTURE_ROWS + 2, 1);
    typeset_draw(canvas, rect_cut_top(&place, rows_for(canvas, place.cols, &text, PICTURE_ROWS)), &text);
}

void culture_draw(void *state, Canvas *canvas, Rect area) {
    Culture *culture = state;
    if (culture->mode == CULTURE_MASKING) {
        draw_masking(culture, canvas, area);
        return;
    }
    draw_choices(culture, canvas, &area);
    if (culture->mode == CULTURE_TABLE) {
        const Rect inside = canvas_frame(canvas, area, name_subject(&canvas->arena, culture), true);
        const size_t duplicates = culture_duplicates(culture, &canvas->arena).count;
        if (duplicates)
            canvas_frame_note(canvas, inside,
                              arena_printf(&canvas->arena, "%s%s",
                                           string_counted(&canvas->arena, (int64_t)duplicates, "duplicate"),
                                           culture->joins_duplicates ? ", labelled together" : ""),
                              STYLE_WARNING);
        culture_draw_rows(culture, canvas, inside);
        return;
    }
    const bool is_entity = culture_item(culture)->kind == ITEM_ENTITY;
    /* A sentence needs the width more than its neighbours do. */
    const bool has_queue =
        culture_has_queue(culture) && area.cols >= LEAST_COLS_FOR_QUEUE * (is_entity ? 2 : 3) / 2;
    const bool has_order = culture->order.is_shown;
    const int least_cols = has_order ? MIN(LEAST_ORDER_COLS, area.cols / 2) : LEAST_QUEUE_COLS;
    const Rect queue =
        has_queue || has_order
            ? canvas_frame(canvas, rect_share_left(&area, CLAMP(area.cols / 3, least_cols, MOST_QUEUE_COLS)),
                           has_order ? "Order" : "Queue", false)
            : (Rect){0};
    draw_duplicates(culture, canvas, &area);
    if (is_entity)
        draw_example(culture, canvas, &area);
    draw_card(culture, canvas, area);
    if (has_order)
        culture_draw_order(&culture->order, canvas, queue);
    else
        culture_draw_rows(culture, canvas, queue);
}
