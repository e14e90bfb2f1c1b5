/* Draws a pair: the counts, both outputs with their highlights, the input, and what is said at the cursor. */
#include "assay/base/strings.h"
#include "assay/core/metric.h"
#include "assay/core/verdict_fields.h"
#include "assay/text/display.h"
#include "pairs.h"
#include "screens/tags/tag_prompt.h"

enum { THREE_ABREAST_COLS = 140, TALL_ROWS = 36, SHORT_ROWS = 14, LEAST_INPUT_ROWS = 6, MESSAGE_COLS = 64 };

static const struct {
    const char *name, *by_score, *by_metric;
    Style style;
} changes[PAIR_CHANGE_COUNT] = {
    [PAIR_WORSE] = {"worse", "worse", "worse", STYLE_ERROR},
    [PAIR_BETTER] = {"better", "better", "better", STYLE_SUCCESS},
    [PAIR_STILL_FAULTY] = {"still faulty", "", "still fail", STYLE_WARNING},
    [PAIR_SAME] = {"clean", "others", "pass", STYLE_PLAIN},
    [PAIR_UNJUDGED] = {"unjudged", "unjudged", "unjudged", STYLE_PLAIN},
};

static const char *name_change(const PairScreen *screen, PairChange change) {
    const SystemRater *rater = &screen->pairing.rater;
    return rater->goes_by_score ? changes[change].by_score
           : rater->is_metric   ? changes[change].by_metric
                                : changes[change].name;
}

/* --- Above the panes --- */

static void draw_header(App *app, const PairScreen *screen, Canvas *canvas) {
    Arena *arena = &canvas->arena;
    const PairChoice *choice = &screen->choice;
    const Browse *browse = screen->browse;
    const char *title =
        choice->values[1]
            ? arena_printf(arena, "%s → %s", text_fit_name(arena, choice->values[0], canvas->cols / 4),
                           text_fit_name(arena, choice->values[1], canvas->cols / 4))
            : "compare";
    const char *position = NULL;
    if (screen->has_pair) {
        const PairChange change = pairs_in_hand(screen)->change;
        position =
            arena_printf(arena, "%s %s of %s", name_change(screen, change),
                         string_count(arena, (int64_t)(screen->index - pairs_first_with(screen, change)) + 1),
                         string_count(arena, screen->pairing.paired.counts[change]));
    }
    app_header(app, arena_printf(arena, "%s · %s", browse->bench->name, title), browse->listed.label,
               position);
}

/* With a word on the other raters' regressions, as far as there is room. */
static const char *name_rater(Arena *arena, const Pairing *pairing, int cols) {
    const RaterTally *worst = NULL;
    for (size_t i = 0; i < pairing->tallies.count; i++) {
        const RaterTally *tally = &pairing->tallies.items[i];
        if (!string_equal(tally->name, pairing->rater.name) && !tally->goes_by_score &&
            tally->worse_count > (worst ? worst->worse_count : 0))
            worst = tally;
    }
    const char *plain = arena_printf(arena, "by %s", pairing->rater.name);
    if (pairing->raters.count < 2)
        return plain;
    const char *full = worst ? arena_printf(arena, "%s · c: %s finds %s worse", plain, worst->name,
                                            string_count(arena, worst->worse_count))
                             : NULL,
               *brief = arena_printf(arena, "%s · c: %zu more", plain, pairing->raters.count - 1);
    return full && text_width_col(full) <= cols ? full : text_width_col(brief) <= cols ? brief : plain;
}

/* The group in hand stands between brackets. */
static void draw_counts(const PairScreen *screen, Canvas *canvas, Rect line) {
    Arena *arena = &canvas->arena;
    const PairedSystems *paired = &screen->pairing.paired;
    const char *rater = screen->pairing.rater.name;
    for (PairChange change = 0; change < PAIR_CHANGE_COUNT; change++) {
        const bool is_in_hand = change == pairs_in_hand(screen)->change;
        if (paired->counts[change] || (rater && change <= PAIR_BETTER))
            canvas_put(canvas, &line,
                       arena_printf(arena, is_in_hand ? "[%s %s] " : " %s %s  ",
                                    string_count(arena, paired->counts[change]), name_change(screen, change)),
                       changes[change].style | (is_in_hand ? STYLE_BOLD : STYLE_PLAIN));
    }
    const int64_t lone_count = paired->lone_counts[0] + paired->lone_counts[1];
    if (lone_count)
        canvas_put(canvas, &line, arena_printf(arena, " %s unpaired  ", string_count(arena, lone_count)),
                   STYLE_DIM);
    rect_cut_right(&line, 1);
    canvas_text_right(canvas, line,
                      screen->awaits_scores ? "lexical is scoring…"
                      : rater               ? name_rater(arena, &screen->pairing, line.cols)
                                            : "no rater",
                      STYLE_ACCENT);
}

/* --- The panes --- */

static void draw_output(PairScreen *screen, size_t number, Canvas *canvas, Rect place) {
    enum { BESIDE_TITLE_COLS = 9 };
    Arena *arena = &canvas->arena;
    ShownSide *side = &screen->sides[number];
    Pane *pane = &side->panes.output;
    const bool has_focus = number == screen->side && !screen->input_has_focus;
    pane->cursor_style = has_focus ? STYLE_CURSOR : number == screen->side ? STYLE_CURSOR_IDLE : STYLE_PLAIN;
    pane_clear_highlights(pane);
    for (size_t i = 0; side->verdict && i < side->verdict->spans.count; i++)
        pane_highlight(pane, side->verdict->spans.items[i].range,
                       style_of_span(side->verdict->spans.items[i].label));
    if (number == screen->side && screen->tagged_span.end_char)
        pane_highlight(pane, screen->tagged_span, STYLE_SELECTION);
    const char *note = pair_describe_side(arena, &screen->pairing.rater, pairs_in_hand(screen), number);
    const char *title =
        text_fit_name(arena, screen->choice.values[number],
                      MAX(place.cols - text_width_col(note) - BESIDE_TITLE_COLS, place.cols / 3));
    const Rect inside = canvas_frame(canvas, place, title, has_focus);
    canvas_frame_note(canvas, inside, note,
                      pairs_in_hand(screen)->sides[number].faulty_count ? STYLE_ERROR : STYLE_DIM);
    pane_draw(pane, canvas, inside);
}

/* The rater's own, or else the first other verdict's, or else the live scorer's. */
static EvidenceList find_evidence(Arena *arena, const PairScreen *screen, const Verdict **whose) {
    const ShownSide *side = &screen->sides[screen->side];
    LIST(const Verdict *) sources = {0};
    LIST_PUSH(arena, &sources, side->verdict);
    for (size_t i = 0; i < side->verdicts.count; i++)
        if (verdict_counts(&side->verdicts.items[i]) && side->verdicts.items[i].words.count)
            LIST_PUSH(arena, &sources, &side->verdicts.items[i]);
    if (screen->scoring && screen->scored_side == screen->side && screen->scoring->state == SCORING_READY)
        LIST_PUSH(arena, &sources, &screen->scoring->verdict);
    EvidenceList evidence = {0};
    for (size_t i = 0; i < sources.count && !evidence.count; i++)
        if (sources.items[i]) {
            evidence = verdict_evidence(arena, sources.items[i], side->panes.output.cursor, EVIDENCE_MARKS);
            *whose = evidence.count ? sources.items[i] : NULL;
        }
    return evidence;
}

static const char *name_input(Arena *arena, const PairScreen *screen) {
    return screen->shares_source ? "Input"
                                 : arena_printf(arena, "Input of %s", screen->choice.values[screen->side]);
}

/* Evidence scrolls the question away, so the title repeats it. */
static const char *title_input(Arena *arena, PairScreen *screen, int cols) {
    const Item *item = &screen->sides[screen->side].item;
    const char *title = name_input(arena, screen);
    const bool repeats = item->question && pairs_input(screen)->input.top > 0;
    return text_fit(arena, repeats ? arena_printf(arena, "%s · %s", title, item->question) : title,
                    MAX(cols, 8));
}

static void draw_input(PairScreen *screen, Canvas *canvas, Rect place) {
    enum { BESIDE_TITLE_COLS = 9 };
    Arena *arena = &canvas->arena;
    ItemPanes *panes = pairs_input(screen);
    const Verdict *whose = NULL;
    const EvidenceList evidence = find_evidence(arena, screen, &whose);
    panes->input.cursor_style = screen->input_has_focus ? STYLE_CURSOR : STYLE_PLAIN;
    pane_clear_highlights(&panes->input);
    const size_t strong_count =
        item_panes_weigh_evidence(panes, whose, screen->sides[screen->side].panes.output.cursor, &evidence);
    /* Only a change scrolls, so that the wheel can still move the input. */
    if (evidence.count && !screen->input_has_focus &&
        !range_equal(evidence.items[0].range, screen->followed)) {
        screen->followed = evidence.items[0].range;
        pane_go_to(&panes->input, screen->followed.start_char);
        pane_show(&panes->input, screen->followed);
    }
    const char *note = !whose ? ""
                       : !screen->shares_source && place.cols < MESSAGE_COLS
                           ? strong_count ? "evidence" : "weak evidence"
                           : arena_printf(arena, "%sevidence: %s", strong_count ? "" : "weak ", whose->rater);
    ItemPanes *own = &screen->sides[screen->side].panes;
    if (!screen->input_has_focus)
        citing_follow(&own->citing, &own->output, &panes->input);
    pane_draw(&panes->input, canvas, canvas_frame(canvas, place, NULL, false));
    if (citing_draw(&own->citing, &own->output, &panes->input, canvas)) {
        canvas_frame(canvas, place, name_input(arena, screen), screen->input_has_focus);
        return;
    }
    const Rect inside = canvas_frame(
        canvas, place, title_input(arena, screen, place.cols - text_width_col(note) - BESIDE_TITLE_COLS),
        screen->input_has_focus);
    canvas_frame_note(canvas, inside, note, STYLE_EVIDENCE_INK);
}

/* Where the sources differ, each stands under its output. */
static void draw_inputs(PairScreen *screen, Canvas *canvas, Rect place) {
    if (screen->shares_source) {
        draw_input(screen, canvas, place);
        return;
    }
    const Rect left = rect_share_left(&place, place.cols / 2);
    Pane *other = &screen->sides[!screen->side].panes.input;
    other->cursor_style = STYLE_PLAIN;
    pane_clear_highlights(other);
    const char *title =
        arena_printf(&canvas->arena, "Input of %s",
                     text_fit_name(&canvas->arena, screen->choice.values[!screen->side], place.cols / 3));
    const Rect inside = canvas_frame(canvas, screen->side ? left : place, title, false);
    canvas_frame_note(canvas, inside, "sources differ", STYLE_WARNING);
    pane_draw(other, canvas, inside);
    draw_input(screen, canvas, screen->side ? place : left);
}

/* --- Below them --- */

/* A tool's overall result has no reason but those of the metrics that failed. */
static const char *find_reason(Arena *arena, const ShownSide *side) {
    const char *own = verdict_text(side->verdict, VERDICT_REASON);
    for (size_t i = 0; !own && side->verdict && metric_has_failed(side->verdict) && i < side->verdicts.count;
         i++) {
        const Verdict *other = &side->verdicts.items[i];
        if (verdict_counts(other) && metric_has_failed(other) && verdict_text(other, VERDICT_REASON))
            return arena_printf(arena, "%s: %s", other->rater, verdict_text(other, VERDICT_REASON));
    }
    return own;
}

/* The span at the cursor, or else the verdict's own words. */
static void draw_reason(const PairScreen *screen, Canvas *canvas, Rect place) {
    Arena *arena = &canvas->arena;
    const ShownSide *side = &screen->sides[screen->side];
    const Verdict *verdict = side->verdict;
    const Span *span = verdict ? verdict_mark_at(verdict, side->panes.output.cursor) : NULL;
    const char *const given[] = {span ? span->fine_label : NULL,
                                 span ? span->reason : find_reason(arena, side),
                                 span      ? span->note
                                 : verdict ? verdict->note
                                           : NULL};
    StringList parts = {0};
    for (size_t i = 0; i < COUNT_OF(given); i++)
        if (!string_empty(given[i]))
            LIST_PUSH(arena, &parts, text_sanitize_line(arena, given[i]));
    const char *lead = span                            ? string_or(span->label, "span")
                       : verdict && verdict->has_spans ? verdict_describe_findings(arena, verdict)
                                                       : verdict_text(verdict, VERDICT_LABEL);
    if (lead)
        rect_cut_left(
            &place, 2 + canvas_text(canvas, place, lead, span ? style_of_span_ink(span->label) : STYLE_DIM));
    if (place.rows == 1)
        canvas_text(canvas, place, strings_join(arena, &parts, " · "), STYLE_PLAIN);
    else
        canvas_paragraph(canvas, place, strings_join(arena, &parts, " · "), NULL, STYLE_PLAIN);
}

static void draw_pair(PairScreen *screen, Canvas *canvas, Rect area) {
    draw_counts(screen, canvas, rect_cut_top(&area, 1));
    const int detail_rows = area.rows >= TALL_ROWS ? 3 : area.rows >= SHORT_ROWS ? 2 : 1;
    const bool shows_others = *screen->other_calls && area.rows >= SHORT_ROWS;
    const Rect detail = rect_share_bottom(&area, detail_rows + shows_others + 2);
    Rect outputs;
    if (area.cols >= THREE_ABREAST_COLS && screen->shares_source) {
        outputs = rect_share_left(&area, area.cols * 2 / 3);
    } else {
        int needed_rows = 0;
        for (size_t side = 0; side < 2; side++)
            needed_rows =
                MAX(needed_rows, pane_measure(&screen->sides[side].panes.output, canvas, area.cols / 2 - 2));
        outputs = rect_share_top(
            &area, MIN(needed_rows + 2, MAX(area.rows - MAX(LEAST_INPUT_ROWS, area.rows / 3), 3)));
    }
    draw_output(screen, 0, canvas, rect_share_left(&outputs, outputs.cols / 2));
    draw_output(screen, 1, canvas, outputs);
    const Item *item = &screen->sides[screen->side].item;
    const char *title =
        arena_printf(&canvas->arena, "%s · %s", screen->choice.values[screen->side], item->id);
    Rect inside = rect_inset(canvas_frame(canvas, detail, title, false), 0, 1);
    draw_inputs(screen, canvas, area);
    if (shows_others)
        canvas_text(canvas, rect_cut_bottom(&inside, 1), screen->other_calls, STYLE_DIM);
    const char *tags = tag_line(screen->browse->bench->store, &canvas->arena, item->row);
    if (*tags)
        canvas_text(canvas, rect_cut_bottom(&inside, 1), tags, STYLE_ACCENT);
    draw_reason(screen, canvas, inside);
}

/* --- Without a pair --- */

static const char *explain_no_pair(Arena *arena, const PairScreen *screen) {
    const PairChoice *choice = &screen->choice;
    if (!choice->values[1])
        return "= chooses the two systems.";
    return arena_printf(
        arena, "No input has an output of both %s and %s. %s", choice->values[0], choice->values[1],
        screen->pairing.paired.ambiguous_count
            ? "They were given different sources; o pairs them by question alone."
        : screen->browse->listed.label ? "The list's filter must select both outputs of a pair."
                                       : "Outputs pair when their question and source are the same.");
}

void pairs_draw(App *app, void *state, Canvas *canvas, Rect area) {
    PairScreen *screen = state;
    draw_header(app, screen, canvas);
    if (screen->has_pair) {
        draw_pair(screen, canvas, area);
        return;
    }
    Rect rest = canvas_frame(canvas, area, NULL, false);
    const bool is_asking = screen->is_ready && !screen->choice.values[1];
    rect_cut_top(&rest, is_asking ? 0 : rest.rows / 3);
    rest = rect_inset(rest, 0, MAX((rest.cols - MESSAGE_COLS) / 2, 1));
    if (screen->failure)
        canvas_paragraph(canvas, rest, screen->failure, "en", STYLE_WARNING);
    else if (screen->is_ready)
        canvas_paragraph(canvas, rest, explain_no_pair(&canvas->arena, screen), "en", STYLE_PLAIN);
    else
        canvas_text_centre(canvas, rest, "Pairing the outputs…", STYLE_DIM);
}
