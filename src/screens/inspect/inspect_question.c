/* The inspector on a question: each rater's ranking in the strip, and its trail beside the candidates. */
#include "assay/base/strings.h"
#include "assay/core/verdict_fields.h"
#include "assay/scorers/trail.h"
#include "assay/text/display.h"
#include "inspect.h"
#include "screens/trail_pane.h"

static const char *describe_order(Arena *arena, const IntList *places) {
    Buffer text = {0};
    for (int64_t place = 1; place <= (int64_t)places->count; place++) {
        const char *joint = text.size ? " > " : "";
        for (size_t i = 0; i < places->count; i++) {
            if (places->items[i] != place)
                continue;
            buffer_printf(&text, "%s%zu", joint, i + 1);
            joint = " = ";
        }
    }
    return buffer_finish(&text, arena);
}

RaterLine inspect_ranking_line(Arena *arena, const Verdict *verdict) {
    const IntList places = verdict_places(arena, verdict);
    const char *summary = describe_order(arena, &places);
    const CandidateScores scores = verdict_scores(arena, verdict);
    for (size_t i = 0; i < scores.count; i++)
        summary = arena_printf(arena, "%s%s%.2f", summary, i ? ", " : "   scores ", scores.items[i]);
    const char *caveat = verdict_text(verdict, VERDICT_CAVEAT);
    if (caveat)
        summary = arena_printf(arena, "no grounds: %s", text_sanitize_line(arena, caveat));
    return (RaterLine){.ranking = verdict, .summary = summary};
}

bool inspect_has_question(const void *state) {
    return ((const Inspector *)state)->item.candidates.count > 0;
}

void inspect_toggle_trail(App *app, void *state) {
    Inspector *inspector = state;
    inspector->shows_trail = !inspector->shows_trail;
    inspector->is_trail_set = false;
    item_panes_set(&inspector->panes, &inspector->item);
    inspect_follow_trail(app_scratch(app), inspector);
}

const char *inspect_follow_trail(Arena *arena, Inspector *inspector) {
    if (!inspector->shows_trail || !inspect_has_question(inspector))
        return NULL;
    const ShownRaters lineup = inspect_line_up(arena, inspector);
    const RaterLine *line = lineup_chosen(&lineup);
    const Verdict *verdict = line ? line->ranking : NULL;
    ItemPanes *panes = &inspector->panes;
    if (!inspector->is_trail_set || verdict != inspector->explained) {
        const char *reason = verdict_text(verdict, VERDICT_REASON);
        if (trails_exist(verdict))
            trail_pane_set(&panes->input, &inspector->item, verdict, NULL);
        else
            pane_set_text(&panes->input,
                          string_or(reason, "No trail and no reasons. c chooses or starts a rater."), NULL);
    }
    inspector->explained = verdict;
    inspector->is_trail_set = panes->has_input = true;
    panes->input_title = "Trail";
    return line ? line->name : "";
}
