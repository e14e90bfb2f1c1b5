/* Draws the `align` screen: the item, the alignment to grade, and the rubric. */
#include "align.h"

#include "assay/base/strings.h"

enum { ALIGNMENT_ROWS = ALIGN_EVIDENCE_SHOWN + 2, BESIDE_COLS = 130, TWO_COLUMNS_COLS = 80, LEFT_COLS = 45 };

typedef struct {
    const char *key, *meaning;
} Choice;

static const Choice grades[] = {
    {"3", "one place is the exact evidence"},
    {"2", "one is in its sentence, or a relevant one"},
    {"1", "all places are irrelevant"},
    {"0", "the prediction is wrong"},
};

static const Choice types[] = {
    {"f", "faithful: the input supports it"},
    {"c", "conflict: the input says otherwise"},
    {"b", "baseless: the input does not say"},
};

static bool call_is_wrong(const Align *align) {
    const char *type = align_type(align);
    return type && align_call_is_wrong(task_frame_unit(&align->frame)->judged, align->word, type);
}

static void draw_rubric(const Align *align, Canvas *canvas, Rect place) {
    const bool grading = align_type(align) != NULL;
    const Choice *choices = grading ? grades : types;
    const int count = grading ? COUNT_OF(grades) : COUNT_OF(types);
    const Rect inside = rect_inset(canvas_frame(canvas, place, grading ? "Grade" : "Type", false), 0, 1);
    if (grading)
        canvas_frame_note(canvas, rect_inset(inside, 0, -1), "f c b: another type", STYLE_DIM);
    const Verdict *mine = task_frame_unit(&align->frame)->mine;
    const char *given = mine ? verdict_value(&canvas->arena, mine) : NULL;
    for (int i = 0; i < count && inside.rows > 0; i++) {
        Rect line = rect_row(inside, i % inside.rows);
        rect_cut_left(&line, i / inside.rows * (LEFT_COLS - (grading ? 0 : 6)));
        const bool is_suggested = string_equal(choices[i].key, "0") && call_is_wrong(align);
        const bool is_given = string_equal(choices[i].key, given);
        canvas_text(canvas, rect_cut_left(&line, 2), choices[i].key, STYLE_KEY);
        canvas_put(canvas, &line, choices[i].meaning,
                   is_given       ? STYLE_SUCCESS | STYLE_BOLD
                   : is_suggested ? STYLE_WARNING
                                  : STYLE_PLAIN);
        canvas_put(canvas, &line, is_given ? " ✓" : NULL, STYLE_SUCCESS);
    }
}

static const char *describe_position(Arena *arena, const Assignment *current) {
    const WorkUnit *units = current->units.items;
    size_t words = 0, word = 0, alignments = 0, alignment = 0;
    for (size_t i = 0; i < current->units.count; i++) {
        words += i == 0 || !string_equal(units[i].unit.part.name, units[i - 1].unit.part.name);
        alignments += string_equal(units[i].unit.part.name, units[current->unit].unit.part.name);
        if (i == current->unit) {
            word = words;
            alignment = alignments;
        }
    }
    return arena_printf(arena, "Word %zu of %zu%s", word, words,
                        alignments > 1 ? arena_printf(arena, " · alignment %zu of %zu", alignment, alignments)
                                       : "");
}

static void draw_call(const Align *align, Canvas *canvas, Rect line) {
    const WorkUnit *unit = task_frame_unit(&align->frame);
    const char *type = align_type(align);
    Rect room = line;
    room.cols = line.cols / 3;
    rect_cut_left(&line, 2 + canvas_text(canvas, room,
                                         text_slice(&canvas->arena, align->panes.output.text, align->word),
                                         STYLE_BOLD | STYLE_ACCENT));
    if (!type) {
        canvas_put(canvas, &line, "What type is this word?", STYLE_PLAIN);
        return;
    }
    const bool is_flagged = verdict_span_at(unit->judged, align->word) != NULL;
    canvas_put(canvas, &line, "predicted: ", STYLE_DIM);
    canvas_put(canvas, &line, is_flagged ? "hallucinated" : "faithful",
               STYLE_BOLD | (is_flagged ? STYLE_CONFLICT_INK : STYLE_SUCCESS));
    canvas_put(canvas, &line,
               string_equal(unit->unit.part.stratum, type) ? "  reference: " : "  your type: ", STYLE_DIM);
    canvas_put(canvas, &line, type,
               STYLE_BOLD | (string_equal(type, ALIGN_FAITHFUL) ? STYLE_SUCCESS : style_of_span_ink(type)));
    if (call_is_wrong(align))
        canvas_put(canvas, &line, "  → so press 0", STYLE_WARNING | STYLE_BOLD);
}

static void draw_places(Align *align, Canvas *canvas, const EvidenceList *evidence) {
    if (evidence->count == 0)
        canvas_text(canvas, align->quotes,
                    align_type(align) ? "The scorer points to no place in the input."
                                      : "The scorer's prediction and its places show once you have answered.",
                    STYLE_DIM);
    for (size_t i = 0; i < evidence->count; i++) {
        Rect line = rect_row(align->quotes, (int)i);
        canvas_text(canvas, rect_cut_left(&line, 1), i == align->place ? "▸" : NULL, STYLE_ACCENT);
        canvas_text(canvas, rect_cut_left(&line, 2), evidence_mark(i), STYLE_EVIDENCE_INK | STYLE_BOLD);
        item_panes_quote(&align->panes, canvas, line, evidence->items[i].range,
                         style_of_evidence((int)i + 1));
    }
}

static void draw_item(Align *align, Canvas *canvas, Rect area, const EvidenceList *evidence) {
    Pane *output = &align->panes.output;
    pane_clear_highlights(output);
    pane_clear_highlights(&align->panes.input);
    pane_highlight(output, align->word, STYLE_CURSOR | STYLE_BOLD | STYLE_ACCENT);
    pane_mark(output, align->word, "▸", STYLE_ACCENT | STYLE_BOLD);
    item_panes_mark_evidence(&align->panes, evidence);
    item_panes_draw(&align->panes, canvas, area, NULL);
}

void align_draw(void *state, Canvas *canvas, Rect area) {
    Align *align = state;
    Rect alignment, rubric;
    if (area.cols >= BESIDE_COLS) {
        rubric = rect_share_bottom(&area, ALIGNMENT_ROWS + 2);
        alignment = rect_share_left(&rubric, rubric.cols - LEFT_COLS - 4);
    } else {
        rubric = rect_share_bottom(&area, area.cols >= TWO_COLUMNS_COLS ? 4 : 6);
        alignment = rect_share_bottom(&area, ALIGNMENT_ROWS + 2);
    }
    const char *position = describe_position(&canvas->arena, work_current(align->frame.work));
    Rect inside = rect_inset(canvas_frame(canvas, alignment, position, false), 0, 1);
    const char *reference = task_frame_unit(&align->frame)->unit.part.stratum;
    if (reference && !string_equal(reference, align_type(align)))
        canvas_frame_note(canvas, rect_inset(inside, 0, -1),
                          arena_printf(&canvas->arena, "you dispute the reference: %s", reference),
                          STYLE_WARNING);
    const EvidenceList evidence = align_evidence(&canvas->arena, align);
    draw_rubric(align, canvas, rubric);
    draw_item(align, canvas, area, &evidence);
    draw_call(align, canvas, rect_cut_top(&inside, 1));
    align->quotes = rect_cut_top(&inside, ALIGN_EVIDENCE_SHOWN);
    draw_places(align, canvas, &evidence);
    task_frame_draw_mine(&align->frame, canvas, inside);
}
