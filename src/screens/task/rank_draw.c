/* Draws the `rank` screen: the question, the answers, reasons and evidence beside them, and the ranking. */
#include "assay/base/strings.h"
#include "assay/text/display.h"
#include "rank.h"

enum {
    BESIDE_COLS = 120,
    NUMBER_COLS = 9, /* "▸=1st  2 " */
    PLACE_COLS = 4,
    RANKING_ROWS = 2,
    ROOMY_ROWS = 30,
    EVIDENCE_ROWS = 8 /* of the 18 that 80x24 has for texts */
};

const char *const rank_panel_titles[RANK_PANEL_COUNT] = {"Answers", "Evidence", "Reasons given", "Evidence",
                                                         "Question"};

bool rank_has_panel(const Rank *rank, RankPanel panel) {
    if (panel == RANK_TRAIL)
        return rank->lookup.is_open && rank->showing.count;
    return panel == RANK_ANSWERS || !string_empty(rank->panels[panel].text);
}

bool rank_is_citing(const Rank *rank) {
    return rank->citer == &rank->answers[rank->cursor] && rank->citing.at.is_aimed &&
           rank_has_panel(rank, RANK_EVIDENCE);
}

static void set_question(Pane *pane, Arena *arena, const Item *item) {
    const char *question = string_or(item->question, "");
    const char *label = item->references.count > 1 ? "References: " : "Reference: ";
    const char *references = strings_join(arena, &item->references, " · ");
    const char *text = *references ? arena_printf(arena, "%s\n%s%s", question, label, references) : question;
    const int32_t label_char = text_length_char(question),
                  references_char = label_char + 1 + text_length_char(label);
    pane_set_text(pane, text, item->lang);
    pane_highlight(pane, (Range){0, label_char}, STYLE_BOLD);
    if (*references) {
        pane_highlight(pane, (Range){label_char, references_char}, STYLE_DIM);
        pane_highlight(pane, (Range){references_char, text_length_char(text)}, STYLE_SUCCESS);
    }
}

void rank_set_texts(Rank *rank) {
    Arena *arena = &rank->arena;
    const Item *item = &work_current(rank->frame.work)->item;
    set_question(&rank->panels[RANK_QUESTION], arena, item);

    const Verdict *judged = task_frame_unit(&rank->frame)->judged;
    const char *reason = rank_is_verifying(rank) ? verdict_text(judged, VERDICT_REASON) : NULL;
    pane_set_text(&rank->panels[RANK_REASONS], showing_renumber(arena, &rank->showing, string_or(reason, "")),
                  NULL);

    Pane *evidence = &rank->panels[RANK_EVIDENCE];
    pane_set_text(evidence, item->source, item->lang);
    for (size_t i = 0; i < item->passages.count; i++)
        if (item->passages.items[i].title)
            pane_add_heading(evidence, item->passages.items[i].range.start_char,
                             item->passages.items[i].title, STYLE_BOLD);
    pane_read_as(evidence, PANE_SOURCE);

    const RangeList *differences = rank->showing.count ? ranking_differences(arena, item) : NULL;
    for (int i = 0; i < rank->showing.count; i++) {
        const int candidate = rank->showing.candidate[i];
        pane_set_text(&rank->answers[i], item->candidates.items[candidate].text, item->lang);
        pane_read_as(&rank->answers[i], PANE_ANSWER);
        for (size_t j = 0; j < differences[candidate].count; j++)
            pane_highlight(&rank->answers[i], differences[candidate].items[j], RANK_DIFFERENCE);
    }
}

/* Deals rows out in turn, so that short texts are whole and long ones share the rest. Returns what is left.
 */
static int deal_rows(const int *needs, int *shares, int count, int rows) {
    for (int before = -1; before != rows;) {
        before = rows;
        for (int i = 0; i < count && rows > 0; i++)
            if (shares[i] < needs[i]) {
                shares[i]++;
                rows--;
            }
    }
    return rows;
}

static int measure_answers(Rank *rank, const Canvas *canvas, int cols, int *needs) {
    int total = 0;
    for (int i = 0; i < rank->showing.count; i++) {
        needs[i] = MAX(pane_measure(&rank->answers[i], canvas, cols - NUMBER_COLS), 1);
        total += needs[i];
    }
    return total;
}

static const char *name_place(Arena *arena, const Ranking *ranking, int position) {
    static const char *const endings[] = {"st", "nd", "rd", "th"};
    const int place = ranking_place(ranking, position);
    int sharing = 0;
    for (int i = 0; i < ranking->count; i++)
        sharing += ranking_place(ranking, i) == place;
    return place ? arena_printf(arena, "%s%d%s", sharing > 1 ? "=" : "", place, endings[MIN(place, 4) - 1])
                 : "·";
}

static void draw_answer(Rank *rank, Canvas *canvas, Rect place, int position) {
    const int given = ranking_place(&rank->ranking, position);
    rank->answer_rects[position] = place;
    Rect margin = rect_cut_left(&place, NUMBER_COLS);
    const Style place_style = given == 1 ? STYLE_SUCCESS | STYLE_BOLD : given ? STYLE_WARNING : STYLE_DIM;
    canvas_text(canvas, rect_cut_left(&margin, 1), position == rank->cursor ? "▸" : NULL,
                rank->focus == RANK_ANSWERS ? STYLE_ACCENT : STYLE_DIM);
    canvas_text_right(canvas, rect_cut_left(&margin, PLACE_COLS),
                      name_place(&canvas->arena, &rank->ranking, position), place_style);
    rect_cut_left(&margin, 2);
    canvas_text(canvas, margin, arena_printf(&canvas->arena, "%d", position + 1), STYLE_KEY);
    pane_draw(&rank->answers[position], canvas, place);
    if (string_empty(rank->answers[position].text))
        canvas_text(canvas, rect_inset(place, 0, 1), "(empty)", STYLE_DIM | STYLE_ITALIC);
}

static void draw_answers(Rank *rank, Canvas *canvas, Rect inside) {
    const int count = rank->showing.count;
    if (count == 0) {
        canvas_text(canvas, rect_inset(inside, 0, 1),
                    arena_printf(&canvas->arena, "Ranking takes %d to %d answers, and this question has %zu.",
                                 RANKING_LEAST, RANKING_MOST,
                                 work_current(rank->frame.work)->item.candidates.count),
                    STYLE_WARNING);
        return;
    }
    int needs[RANKING_MOST] = {0}, shares[RANKING_MOST] = {0};
    const int total = measure_answers(rank, canvas, inside.cols, needs);
    const int gap = inside.rows >= (rank->lookup.is_open ? total : MIN(total, 2 * count)) + count - 1;
    /* With fewer rows than answers, those around the cursor get them. */
    const int first = CLAMP(rank->cursor - inside.rows + 1, 0, count - 1);
    if (deal_rows(needs + first, shares + first, count - first, inside.rows - gap * (count - 1)) >= 2)
        rect_cut_top(&inside, 1);
    for (int i = 0; i < count; i++) {
        draw_answer(rank, canvas, rect_cut_top(&inside, shares[i]), i);
        rect_cut_top(&inside, gap);
    }
}

static void draw_panel(Rank *rank, Canvas *canvas, Rect inside, RankPanel panel) {
    if (panel == RANK_ANSWERS) {
        draw_answers(rank, canvas, inside);
        return;
    }
    Pane *pane = &rank->panels[panel];
    const bool is_cited = panel == RANK_EVIDENCE && rank_is_citing(rank);
    if (is_cited)
        citing_follow(&rank->citing, rank->citer, pane);
    pane_draw(pane, canvas, inside);
    if (is_cited && citing_draw(&rank->citing, rank->citer, pane, canvas))
        return;
    if (panel == RANK_TRAIL && string_empty(pane->text))
        canvas_paragraph(canvas, rect_inset(inside, 0, 1), rank->lookup.remark, "en", STYLE_DIM);
    else if (rank->focus != panel && pane_measure(pane, canvas, inside.cols) > inside.rows)
        canvas_frame_note(canvas, inside,
                          panel == RANK_TRAIL && rank->focus == RANK_ANSWERS ? "PgDn to scroll"
                                                                             : "Tab to scroll",
                          STYLE_DIM);
}

static const char *advise(const Rank *rank) {
    const Ranking *ranking = &rank->ranking;
    if (ranking->count == 0)
        return "s skips this question.";
    if (rank_is_verifying(rank) && ranking_equal(ranking, &rank->proposed))
        return "Enter accepts. To correct it, press the numbers, best first.";
    if (ranking_is_complete(ranking))
        return "Enter saves. Backspace takes back; ← → move the answer at ▸.";
    if (ranking->chosen == 0)
        return "Press the best answer's number, then the second's, then Enter.";
    return ranking->is_tied[ranking->chosen] ? "Press the number that ties with it."
                                             : "Press the next best's number, or = for a tie.";
}

static void draw_order(const Rank *rank, Canvas *canvas, Rect line) {
    Arena *arena = &canvas->arena;
    const bool is_verifying = rank_is_verifying(rank);
    if (is_verifying) {
        const bool is_kept = ranking_equal(&rank->ranking, &rank->proposed);
        canvas_put(canvas, &line, "Proposed: ", STYLE_DIM);
        canvas_put(canvas, &line, ranking_describe(arena, &rank->proposed),
                   is_kept ? RANK_DIFFERENCE : STYLE_PLAIN);
        if (is_kept)
            return;
        rect_cut_left(&line, 4);
    }
    canvas_put(canvas, &line, is_verifying ? "Yours: " : "Best first: ", STYLE_DIM);
    canvas_put(canvas, &line, rank->ranking.chosen ? ranking_describe(arena, &rank->ranking) : "…",
               RANK_DIFFERENCE);
}

/* The answers once more, in the order given, to check it at a glance. */
static void draw_standings(const Rank *rank, Canvas *canvas, Rect place) {
    const Ranking *ranking = &rank->ranking;
    for (int i = 0; i < ranking->count && ranking_place(ranking, ranking->order[i]); i++) {
        const int position = ranking->order[i];
        Rect line = rect_row(place, i);
        canvas_text_right(canvas, rect_cut_left(&line, PLACE_COLS),
                          name_place(&canvas->arena, ranking, position), STYLE_DIM);
        canvas_text_centre(canvas, rect_cut_left(&line, 5), arena_printf(&canvas->arena, "%d", position + 1),
                           STYLE_KEY);
        canvas_text(canvas, line, rank->answers[position].text, STYLE_PLAIN);
    }
}

static void draw_ranking(Rank *rank, Canvas *canvas, Rect inside) {
    const Verdict *mine = task_frame_unit(&rank->frame)->mine;
    const char *problem = verdict_text(mine, VERDICT_PROBLEM);
    if (problem)
        canvas_frame_note(canvas, inside,
                          string_equal(problem, PROBLEM_WRONG_REFERENCE) ? "the reference is wrong"
                                                                         : "cannot be ranked",
                          STYLE_WARNING);
    Rect rest = rect_inset(inside, 0, 1);
    draw_order(rank, canvas, rect_cut_top(&rest, 1));
    const Rect line = rect_cut_top(&rest, 1);
    if (mine && rank->earlier.count == 0 && (mine->status != STATUS_UNJUDGED || mine->flagged || mine->note))
        task_frame_draw_mine(&rank->frame, canvas, line);
    else
        canvas_text(canvas, line, advise(rank), STYLE_DIM);
    rect_cut_top(&rest, 1);
    if (rest.rows >= rank->ranking.count)
        draw_standings(rank, canvas, rest);
}

static Rect frame_panel(const Rank *rank, Canvas *canvas, Rect place, RankPanel panel) {
    const Lookup *lookup = &rank->lookup;
    const char *title = rank_panel_titles[panel];
    if (panel == RANK_TRAIL && lookup->shows_trail)
        title = "Trail";
    else if (panel == RANK_TRAIL && lookup->query)
        title = arena_printf(&canvas->arena, "%s: %s", title,
                             text_fit_name(&canvas->arena, lookup->query, MAX(place.cols - 36, 8)));
    else if (panel == RANK_TRAIL && !string_empty(rank->panels[panel].text))
        title = "Evidence · ² marks answer 2's words";
    return canvas_frame(canvas, place, title, rank->focus == panel);
}

static int measure_panel(Rank *rank, const Canvas *canvas, RankPanel panel, int cols) {
    if (panel != RANK_ANSWERS)
        return pane_measure(&rank->panels[panel], canvas, cols);
    int needs[RANKING_MOST] = {0};
    const int padding = canvas->rows >= ROOMY_ROWS ? 2 : 0;
    return MAX(measure_answers(rank, canvas, cols, needs) + rank->showing.count - 1, 1) + padding;
}

/* Stacks those of the panels that the item has. The ranking, or else the last of them, gets the spare rows.
 */
static void draw_column(Rank *rank, Canvas *canvas, Rect area, const RankPanel *panels, int count,
                        bool with_ranking) {
    RankPanel present[RANK_PANEL_COUNT];
    int needs[RANK_PANEL_COUNT] = {0}, shares[RANK_PANEL_COUNT] = {0}, used = 0;
    int rows = area.rows - 1 - (with_ranking ? RANKING_ROWS + 1 : 0);
    for (int i = 0; i < count; i++)
        if (rank_has_panel(rank, panels[i])) {
            needs[used] = measure_panel(rank, canvas, panels[i], area.cols - 2);
            present[used++] = panels[i];
            rows--;
        }
    /* The answers have a row each before the others have a second. */
    for (int i = 0; i < used; i++)
        if (present[i] == RANK_ANSWERS) {
            shares[i] = CLAMP(rank->showing.count, 0, MAX(rows - used + 1, 0));
            rows -= shares[i];
        }
    deal_rows(needs, shares, used, rows);
    Rect insides[RANK_PANEL_COUNT];
    for (int i = 0; i < used; i++) {
        const Rect place = with_ranking || i + 1 < used ? rect_share_top(&area, shares[i] + 2) : area;
        insides[i] = frame_panel(rank, canvas, place, present[i]);
    }
    if (with_ranking)
        draw_ranking(rank, canvas, canvas_frame(canvas, area, "Ranking", false));
    for (int i = 0; i < used; i++)
        draw_panel(rank, canvas, insides[i], present[i]);
}

/* The reasons and the item's own source take the place of what was found while they are being read. */
static RankPanel choose_lower(const Rank *rank) {
    if (rank->focus == RANK_REASONS || rank->focus == RANK_EVIDENCE)
        return rank->focus;
    return rank->focus == RANK_ANSWERS && rank_is_citing(rank) ? RANK_EVIDENCE : RANK_TRAIL;
}

/* With the evidence open on a narrow screen, the ranking moves into the answers' border. */
static void draw_stacked(Rank *rank, Canvas *canvas, Rect area) {
    const RankPanel panels[] = {RANK_QUESTION, RANK_ANSWERS, choose_lower(rank)};
    const Verdict *mine = task_frame_unit(&rank->frame)->mine;
    if (mine && (mine->status != STATUS_UNJUDGED || mine->flagged || mine->note))
        task_frame_draw_mine(&rank->frame, canvas, rect_inset(rect_cut_bottom(&area, 1), 0, 1));
    const int rows = area.rows - (int)COUNT_OF(panels) - 1;
    /* The question and then each answer, so that a long question gets no more than a long answer. */
    int needs[1 + RANKING_MOST] = {measure_panel(rank, canvas, RANK_QUESTION, area.cols - 2)};
    int shares[1 + RANKING_MOST] = {0};
    measure_answers(rank, canvas, area.cols - 2, needs + 1);
    const int upper = MIN(MAX(rows - MAX(EVIDENCE_ROWS, rows / 3), rank->showing.count + 2), rows - 1);
    shares[0] = CLAMP(upper - rank->showing.count - 1, 0, MIN(needs[0], 2));
    const int spare = deal_rows(needs, shares, 1 + rank->showing.count, upper - shares[0]);
    const int heights[] = {shares[0], upper - spare - shares[0]};
    Rect insides[COUNT_OF(panels)];
    for (size_t i = 0; i < COUNT_OF(panels); i++)
        insides[i] = frame_panel(
            rank, canvas, i < COUNT_OF(heights) ? rect_share_top(&area, heights[i] + 2) : area, panels[i]);
    for (size_t i = 0; i < COUNT_OF(panels); i++)
        draw_panel(rank, canvas, insides[i], panels[i]);
    const bool is_proposed = rank_is_verifying(rank) && ranking_equal(&rank->ranking, &rank->proposed);
    canvas_frame_note(
        canvas, insides[1],
        arena_printf(&canvas->arena, "%s: %s", is_proposed ? "Proposed" : "Best first",
                     rank->ranking.chosen ? ranking_describe(&canvas->arena, &rank->ranking) : "…"),
        RANK_DIFFERENCE);
}

void rank_draw(void *state, Canvas *canvas, Rect area) {
    static const RankPanel panels[] = {RANK_QUESTION, RANK_ANSWERS, RANK_TRAIL, RANK_REASONS, RANK_EVIDENCE};
    Rank *rank = state;
    const bool has_more = rank_has_panel(rank, RANK_REASONS) || rank_has_panel(rank, RANK_EVIDENCE);
    if (rank_has_panel(rank, RANK_TRAIL) && area.cols < BESIDE_COLS) {
        draw_stacked(rank, canvas, area);
    } else if ((has_more || rank_has_panel(rank, RANK_TRAIL)) && area.cols >= BESIDE_COLS) {
        const Rect left = rect_share_left(&area, area.cols * 11 / 20);
        draw_column(rank, canvas, area, panels + 2, COUNT_OF(panels) - 2, false);
        draw_column(rank, canvas, left, panels, 2, true);
    } else {
        draw_column(rank, canvas, area, panels, COUNT_OF(panels), true);
    }
}
