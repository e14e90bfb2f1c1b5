/* Draws several answers side by side, each in the terms of its task, under the item that they are about. */
#include "answers.h"

#include "assay/base/random.h"
#include "assay/base/strings.h"
#include "assay/tasks/align.h"
#include "assay/tasks/tasks.h"
#include "screens/task/culture/culture.h"

enum { LEAST_CARD_COLS = 24, ITEM_TEXTS = 2 };

static bool has_spans(const AnswerCards *cards) {
    for (size_t i = 0; i < cards->count; i++)
        if (cards->items[i].verdict->has_spans)
            return true;
    return false;
}

/* The first span that some other card has not marked alike, which is where the reader must look. */
static Range first_difference(const AnswerCards *cards) {
    Range first = {0};
    for (size_t i = 0; i < cards->count; i++)
        for (size_t j = 0; j < cards->items[i].verdict->spans.count; j++) {
            const Span *span = &cards->items[i].verdict->spans.items[j];
            for (size_t k = 0; k < cards->count; k++) {
                const Span *other = verdict_mark_at(cards->items[k].verdict, span->range);
                const bool is_alike = other && range_equal(other->range, span->range) &&
                                      string_equal(other->label, span->label);
                if (!is_alike && (!first.end_char || span->range.start_char < first.start_char))
                    first = span->range;
            }
        }
    return first;
}

/* Feedback keeps the candidates in the order in which the person has just seen them. */
static void set_item(Answers *answers, const TaskType *type, const Assignment *current) {
    Item item = current->item;
    const Verdict *mine = current->units.items[current->unit].mine;
    const bool is_as_shown = current->is_practice && verdict_has_shown(mine);
    answers->order = ARENA_NEW(&answers->arena, size_t, item.candidates.count + 1);
    const IntList shown =
        is_as_shown ? verdict_shown(&answers->arena, mine, item.candidates.count) : (IntList){0};
    for (size_t i = 0; i < item.candidates.count; i++)
        answers->order[i] = is_as_shown ? (size_t)shown.items[i] : i;
    if (!is_as_shown)
        random_shuffle(&(Random){current->seed}, answers->order, item.candidates.count, sizeof(size_t));
    item.candidates = (CandidateList){0};
    for (size_t i = 0; i < current->item.candidates.count; i++)
        LIST_PUSH(&answers->arena, &item.candidates, current->item.candidates.items[answers->order[i]]);
    answers->panes.letters_candidates = answers->panes.shows_meta = true;
    if (!type->uses_lexicon) {
        item_panes_set(&answers->panes, &item);
        return;
    }
    /* As on the task's own screen, the title says what these two keys hold. */
    item.meta = json_copy(&answers->arena, item.meta);
    cJSON_DeleteItemFromObjectCaseSensitive(item.meta, "type");
    cJSON_DeleteItemFromObjectCaseSensitive(item.meta, "target_culture");
    item_panes_set(&answers->panes, &item);
    answers->panes.title = culture_name_subject(&answers->arena, &current->item, NULL);
}

void answers_set(Answers *answers, const Work *work, const AnswerCards *cards) {
    const Assignment *current = work_current(work);
    const WorkUnit *unit = &current->units.items[current->unit];
    answers_free(answers);
    set_item(answers, work_type(work), current);
    answers->count = cards->count;
    answers->texts = ARENA_NEW(&answers->arena, Pane, cards->count + 1);
    const bool has_facts = work_type(work)->shape == SHAPE_CLAIMS;
    for (size_t i = 0; has_facts && i < cards->count; i++)
        answers_set_claims(&answers->texts[i], cards, i, current->item.lang);
    for (size_t i = 0; !has_facts && has_spans(cards) && i < cards->count; i++) {
        pane_set_text(&answers->texts[i], item_target(&current->item), current->item.lang);
        pane_read_as(&answers->texts[i], item_panes_form(&current->item));
        pane_show(&answers->texts[i], first_difference(cards));
    }
    answers->focus = has_facts || has_spans(cards) ? 0 : cards->count;
    Range word;
    if (!unit->judged || !part_to_range(unit->unit.part.name, &word))
        return;
    const EvidenceList places = verdict_evidence(&answers->arena, unit->judged, word, ALIGN_EVIDENCE_SHOWN);
    pane_highlight(&answers->panes.output, word, STYLE_CURSOR | STYLE_BOLD | STYLE_ACCENT);
    pane_mark(&answers->panes.output, word, "▸", STYLE_ACCENT | STYLE_BOLD);
    pane_show(&answers->panes.output, word);
    answers->alignment_rows = (int)MAX(places.count, 1) + 2;
    item_panes_mark_evidence(&answers->panes, &places);
    if (places.count)
        pane_show(&answers->panes.input, places.items[0].range);
}

void answers_free(Answers *answers) {
    for (size_t i = 0; i < answers->count; i++)
        pane_free(&answers->texts[i]);
    item_panes_free(&answers->panes);
    arena_free(&answers->arena);
    *answers = (Answers){0};
}

/* --- Cards --- */

static void draw_ranking(const Answers *answers, const Item *item, const IntList *places, Canvas *canvas,
                         Rect *inside) {
    for (int64_t place = 1; place <= (int64_t)places->count; place++) {
        size_t tied = 0;
        for (size_t i = 0; i < places->count; i++)
            tied += places->items[i] == place;
        for (size_t i = 0; i < MIN(item->candidates.count, places->count); i++) {
            if (places->items[answers->order[i]] != place)
                continue;
            Rect line = rect_cut_top(inside, 1);
            canvas_put(canvas, &line, arena_printf(&canvas->arena, "%d%s ", (int)place, tied > 1 ? "=" : "."),
                       STYLE_DIM);
            canvas_text(canvas, rect_cut_left(&line, 2),
                        item_panes_candidate_name(&answers->panes, &canvas->arena, i),
                        STYLE_ACCENT | STYLE_BOLD);
            canvas_text(canvas, line, item->candidates.items[answers->order[i]].text, STYLE_PLAIN);
        }
    }
}

static void draw_spans(Pane *text, const Verdict *verdict, Canvas *canvas, Rect place) {
    pane_clear_highlights(text);
    for (size_t i = 0; !task_type_has_shape(verdict->type, SHAPE_CLAIMS) && i < verdict->spans.count; i++)
        pane_highlight(text, verdict->spans.items[i].range, style_of_span(verdict->spans.items[i].label));
    pane_draw(text, canvas, place);
}

static int measure_notes(const AnswerCard *card, Canvas *canvas, int cols) {
    return card->notes ? canvas_paragraph(canvas, (Rect){.cols = cols}, card->notes, NULL, STYLE_PLAIN) : 0;
}

/* The last card may be a little wider, but its text must wrap as its neighbours' does. */
static void draw_card(Answers *answers, const Item *item, const AnswerCard *card, Pane *text, Canvas *canvas,
                      Rect framed, int text_cols) {
    Rect inside = rect_inset(framed, 0, 1);
    const IntList places = verdict_places(&canvas->arena, card->verdict);
    if (card->remark)
        canvas_frame_note(canvas, framed, card->remark, STYLE_SUCCESS | STYLE_BOLD);
    if (places.count)
        draw_ranking(answers, item, &places, canvas, &inside);
    else
        canvas_text(canvas, rect_cut_top(&inside, 1), task_describe(&canvas->arena, card->verdict),
                    STYLE_BOLD);
    const int note_rows = MIN(measure_notes(card, canvas, inside.cols), inside.rows / 2);
    const int text_rows = text->text ? pane_measure(text, canvas, text_cols) + 1 : 0;
    const Rect place = rect_cut_top(&inside, MIN(text_rows, inside.rows - note_rows));
    if (card->notes)
        canvas_paragraph(canvas, inside, card->notes, NULL, STYLE_ITALIC);
    if (text->text)
        draw_spans(text, card->verdict, canvas, (Rect){place.row, framed.col, place.rows, text_cols});
}

static bool shows_input_alone(const Answers *answers) {
    return answers->texts[0].text && answers->panes.has_input;
}

/* With its frame and a row to spare. Stacked panes take all that they can get. */
static int measure_item(Answers *answers, Canvas *canvas, int cols) {
    ItemPanes *panes = &answers->panes;
    if (!panes->has_input || shows_input_alone(answers))
        return pane_measure(panes->has_input ? &panes->input : &panes->output, canvas, cols - 2) + 3;
    if (cols < ITEM_PANES_BESIDE_COLS)
        return canvas->rows;
    const int output_rows = pane_measure(&panes->output, canvas, cols / 2 - 2);
    const int input_rows = pane_measure(&panes->input, canvas, cols - cols / 2 - 1);
    return MAX(output_rows, input_rows) + 3;
}

static int measure_cards(Answers *answers, const AnswerCards *cards, Canvas *canvas, Rect area, int cols) {
    int rows = 0;
    for (size_t i = 0; i < cards->count; i++) {
        const int places = (int)verdict_places(&canvas->arena, cards->items[i].verdict).count;
        const int text = answers->texts[i].text ? pane_measure(&answers->texts[i], canvas, cols) : 0;
        rows = MAX(rows, MAX(places, 1) + text + measure_notes(&cards->items[i], canvas, cols - 2));
    }
    /* On a tall screen the cards take the spare rows, and so stay next to what they are about. */
    const int spare_rows = area.rows - measure_item(answers, canvas, area.cols) - answers->alignment_rows + 1;
    return MAX(MIN(rows + 2, area.rows * 3 / 5), spare_rows);
}

static void draw_cards(Answers *answers, const Item *item, const AnswerCards *cards, Canvas *canvas,
                       Rect *area) {
    const size_t shown = MIN(cards->count, (size_t)MAX(area->cols / LEAST_CARD_COLS, 1));
    if (answers->focus < cards->count)
        answers->first = CLAMP(answers->first, MAX(answers->focus + 1, shown) - shown, answers->focus);
    const int cols = (area->cols - 1) / (int)shown + 1;
    Rect band = rect_share_bottom(area, measure_cards(answers, cards, canvas, *area, cols - 2));
    for (size_t i = 0; i < cards->count; i++)
        if (i < answers->first || i >= answers->first + shown)
            answers->texts[i].rect = (Rect){0};
    for (size_t i = answers->first; i < answers->first + shown; i++) {
        const bool is_last = i + 1 == answers->first + shown;
        const Rect place = is_last ? band : rect_share_left(&band, cols);
        draw_card(answers, item, &cards->items[i], &answers->texts[i], canvas,
                  canvas_frame(canvas, place, cards->items[i].title, i == answers->focus), cols - 2);
        if (is_last && shown < cards->count)
            canvas_text_right(canvas, rect_inset(rect_row(place, place.rows - 1), 0, 2),
                              arena_printf(&canvas->arena, " %zu more: Tab ", cards->count - shown),
                              STYLE_WARNING);
    }
}

/* --- The item --- */

static void draw_alignment(Answers *answers, const WorkUnit *unit, Range word, Canvas *canvas, Rect *area) {
    const EvidenceList places = verdict_evidence(&canvas->arena, unit->judged, word, ALIGN_EVIDENCE_SHOWN);
    const Rect place = rect_share_bottom(area, answers->alignment_rows + 1);
    Rect inside = rect_inset(canvas_frame(canvas, place, "Alignment", false), 0, 1);
    Rect line = rect_cut_top(&inside, 1);
    const bool is_flagged = verdict_span_at(unit->judged, word) != NULL;
    canvas_put(canvas, &line, text_slice(&canvas->arena, answers->panes.output.text, word),
               STYLE_BOLD | STYLE_ACCENT);
    canvas_put(canvas, &line, "  predicted: ", STYLE_DIM);
    canvas_put(canvas, &line, is_flagged ? "hallucinated" : "faithful",
               STYLE_BOLD | (is_flagged ? STYLE_CONFLICT_INK : STYLE_SUCCESS));
    if (places.count == 0)
        canvas_text(canvas, inside, "The scorer points to no place in the input.", STYLE_DIM);
    for (size_t i = 0; i < places.count; i++) {
        line = rect_row(inside, (int)i);
        canvas_text(canvas, rect_cut_left(&line, 2), evidence_mark(i), STYLE_EVIDENCE_INK | STYLE_BOLD);
        item_panes_quote(&answers->panes, canvas, line, places.items[i].range, style_of_evidence((int)i + 1));
    }
}

/* The cards hold the output, so the input has the width to itself, with the evidence of the card in focus. */
static void draw_input(Answers *answers, const AnswerCards *cards, Canvas *canvas, Rect area) {
    Pane *input = &answers->panes.input;
    if (answers->focus < cards->count) {
        const SpanList spans = cards->items[answers->focus].verdict->spans;
        pane_clear_highlights(input);
        for (size_t i = 0; i < spans.count; i++)
            for (size_t j = 0; j < spans.items[i].evidence.count; j++)
                pane_highlight(input, spans.items[i].evidence.items[j].range, STYLE_EVIDENCE_1);
    }
    Citing *citing = &answers->panes.citing;
    if (answers->focus < cards->count)
        citing_follow(citing, &answers->texts[answers->citer], input);
    pane_draw(input, canvas, canvas_frame(canvas, area, "Input", answers->focus >= cards->count));
    citing_draw(citing, &answers->texts[answers->citer], input, canvas);
}

void answers_draw(Answers *answers, const Work *work, const AnswerCards *cards, Canvas *canvas, Rect area) {
    const Assignment *current = work_current(work);
    const WorkUnit *unit = &current->units.items[current->unit];
    if (cards->count != answers->count)
        answers_set(answers, work, cards);
    if (cards->count)
        draw_cards(answers, &current->item, cards, canvas, &area);
    Range word;
    if (unit->judged && part_to_range(unit->unit.part.name, &word))
        draw_alignment(answers, unit, word, canvas, &area);
    answers->panes.lacks_focus = answers->focus < answers->count;
    if (shows_input_alone(answers))
        draw_input(answers, cards, canvas, area);
    else
        item_panes_draw(&answers->panes, canvas, area, NULL);
}

/* --- Moving --- */

static void set_focus(Answers *answers, size_t focus) {
    answers->focus = focus;
    answers->panes.input_has_focus = focus > answers->count || shows_input_alone(answers);
}

void answers_switch(Answers *answers) {
    const size_t panes = answers->panes.has_input && !shows_input_alone(answers) ? 2 : 1;
    set_focus(answers, (answers->focus + 1) % (answers->count + panes));
}

/* The cards' texts are one text, and move together so that they can be compared line by line. */
void answers_scroll(Answers *answers, Motion motion) {
    if (answers->focus >= answers->count || !answers->texts[0].text)
        pane_move(item_panes_focused(&answers->panes), motion);
    else
        for (size_t i = 0; i < answers->count; i++)
            pane_move(&answers->texts[i], motion);
}

/* The ids are the item's two panes, and then the cards. */
static void focus_text(void *context, size_t id, Range match) {
    (void)match;
    Answers *answers = context;
    set_focus(answers,
              id >= ITEM_TEXTS ? id - ITEM_TEXTS : answers->count + (id && !shows_input_alone(answers)));
}

static bool next_citation(void *context) {
    Answers *answers = context;
    const bool is_on_card = shows_input_alone(answers);
    answers->citer = answers->focus < answers->count ? answers->focus : answers->citer;
    Pane *output = is_on_card ? &answers->texts[answers->citer] : &answers->panes.output;
    if (!string_equal(output->text, answers->panes.output.text) ||
        !citing_step(&answers->panes.citing, output))
        return false;
    set_focus(answers, is_on_card ? answers->citer : answers->count);
    return true;
}

void answers_list_texts(Answers *answers, FindScope *scope) {
    scope->focus = focus_text;
    scope->next_citation = next_citation;
    scope->context = answers;
    find_keep(scope, &answers->focus, sizeof answers->focus);
    find_keep(scope, &answers->first, sizeof answers->first);
    if (answers->texts && shows_input_alone(answers)) {
        find_keep(scope, &answers->panes.input_has_focus, sizeof answers->panes.input_has_focus);
        find_add(scope, (FindText){"Input", &answers->panes.input, .id = 1,
                                   .has_focus = answers->focus >= answers->count});
    } else {
        find_add_item(scope, &answers->panes);
    }
    for (size_t i = 0; answers->texts && i < answers->count; i++)
        if (answers->texts[i].text)
            find_add(scope, (FindText){arena_printf(scope->arena, "Answer %zu", i + 1), &answers->texts[i],
                                       .id = ITEM_TEXTS + i, .has_focus = answers->focus == i});
}

bool answers_mouse(Answers *answers, const Event *event) {
    for (size_t i = 0; i < answers->count; i++)
        if (pane_mouse(&answers->texts[i], event)) {
            set_focus(answers, i);
            if (event->kind == EVENT_CLICK &&
                string_equal(answers->texts[i].text, answers->panes.output.text)) {
                answers->citer = i;
                citing_aim(&answers->panes.citing);
            }
            return true;
        }
    if (!item_panes_mouse(&answers->panes, event))
        return false;
    if (event->kind == EVENT_CLICK)
        set_focus(answers, answers->count + (answers->panes.input_has_focus && !shows_input_alone(answers)));
    return true;
}
