/* `assay show`: an item's texts with one rater's spans and evidence marked, then every verdict. */
#include "show.h"

#include "assay/base/strings.h"
#include "assay/base/utf8.h"
#include "assay/cli/command.h"
#include "assay/cli/console.h"
#include "assay/core/metric.h"
#include "assay/core/verdict_fields.h"
#include "assay/study/present/card.h"
#include "assay/study/tags/tags.h"
#include "assay/study/work/validity.h"
#include "assay/tasks/tasks.h"
#include "assay/text/display.h"
#include "assay/text/layout.h"
#include "assay/text/slicer.h"

#include <stdio.h>
#include <string.h>

/* The terminal's own first sixteen colours, which suit its background. */
#define SGR_HEADING "1"
#define SGR_CONFLICT "1;4;31"
#define SGR_BASELESS "4;35"
#define SGR_CITATION "1;3;4;34"
#define SGR_EVIDENCE "4;36"
enum { WIDEST_COL = 100, QUOTE_COL = 60 };

typedef struct {
    Range range;
    const char *sgr;
    size_t number; /* of the span that it is or backs, or 0 */
} Mark;
typedef LIST(Mark) Marks;

/* A text with brackets put in, and a colour for each of its characters. */
typedef struct {
    Buffer text;
    StringList sgrs;
} Marked;

static void add_marked(Arena *arena, Marked *marked, const char *text, size_t size, const char *sgr) {
    buffer_add(&marked->text, text, size);
    for (int32_t count = text_char_of_byte(text, size); count > 0; count--)
        LIST_PUSH(arena, &marked->sgrs, sgr);
}

static const char *superscript(Arena *arena, size_t number) {
    static const char *const digits[] = {"⁰", "¹", "²", "³", "⁴", "⁵", "⁶", "⁷", "⁸", "⁹"};
    return arena_printf(arena, "%s%s", number < 10 ? "" : superscript(arena, number / 10),
                        digits[number % 10]);
}

typedef LIST(const Mark *) MarkPointers;

/* `near` has at least the marks that touch the character, in their given order. */
static void add_character(Arena *arena, Marked *marked, const char *start, size_t size, int32_t offset_char,
                          const MarkPointers *near) {
    const char *sgr = NULL;
    for (size_t i = 0; i < near->count; i++) {
        if (near->items[i]->range.start_char == offset_char)
            add_marked(arena, marked, "[", 1, NULL);
        sgr = range_holds(near->items[i]->range, offset_char) ? near->items[i]->sgr : sgr;
    }
    add_marked(arena, marked, start, size, sgr);
    for (size_t i = near->count; i > 0; i--)
        if (near->items[i - 1]->range.end_char == offset_char + 1) {
            const size_t number = near->items[i - 1]->number;
            const char *closing = arena_printf(arena, "]%s", number ? superscript(arena, number) : "");
            add_marked(arena, marked, closing, strlen(closing), NULL);
        }
}

static int compare_starts(const void *a, const void *b) {
    const int32_t first = (*(const Mark *const *)a)->range.start_char,
                  second = (*(const Mark *const *)b)->range.start_char;
    return (first > second) - (first < second);
}

static Marked mark_text(Arena *arena, const char *text, const Marks *marks) {
    Marked marked = {0};
    MarkPointers coming = {0}, near = {0};
    for (size_t i = 0; i < marks->count; i++)
        LIST_PUSH(arena, &coming, &marks->items[i]);
    LIST_SORT(&coming, compare_starts);
    size_t next = 0;
    for (int32_t offset_char = 0; *text; offset_char++) {
        size_t kept = 0;
        for (size_t i = 0; i < near.count; i++)
            if (near.items[i]->range.end_char >= offset_char)
                near.items[kept++] = near.items[i];
        near.count = kept;
        for (; next < coming.count && coming.items[next]->range.start_char <= offset_char + 1; next++) {
            const Mark *mark = coming.items[next];
            LIST_PUSH(arena, &near, mark);
            for (size_t i = near.count - 1; i > 0 && near.items[i - 1] > mark; i--) {
                near.items[i] = near.items[i - 1];
                near.items[i - 1] = mark;
            }
        }
        const char *start = text;
        utf8_next(&text);
        add_character(arena, &marked, start, (size_t)(text - start), offset_char, &near);
    }
    return marked;
}

static void set_color(const char **now, const char *sgr) {
    if (*now != sgr && console_has_color())
        (void)printf("\033[0%s%sm", sgr ? ";" : "", string_or(sgr, ""));
    *now = sgr;
}

/* Right-to-left text stays in logical order, as other programs print it. A pipe gets no wrapping. */
static void print_labelled(Arena *arena, const char *label, const char *text, const char *lang,
                           const Marks *marks, int32_t indent_col) {
    Marked marked = mark_text(arena, text, marks);
    const int32_t width_col =
        console_width_col() ? MAX(MIN(console_width_col(), WIDEST_COL) - indent_col - 1, 10) : INT32_MAX / 2;
    const Layout layout = text_layout(arena, buffer_finish(&marked.text, arena), lang, width_col,
                                      (LayoutOptions){.bidi = BIDI_BY_TERMINAL});
    for (size_t i = 0; i < layout.count; i++) {
        const LayoutLine *line = &layout.items[i];
        const char *sgr = NULL;
        const char *margin = i == 0 ? string_or(label, "") : "";
        (void)printf("%s%*s", margin, line->width_col ? MAX(indent_col - text_width_col(margin), 0) : 0, "");
        for (size_t j = 0; j < line->count && marked.sgrs.count; j++) {
            set_color(&sgr, marked.sgrs.items[line->clusters[j].range.start_char]);
            (void)fputs(line->clusters[j].display, stdout);
        }
        set_color(&sgr, NULL);
        (void)putchar('\n');
    }
}

static void print_marked(Arena *arena, const char *text, const char *lang, const Marks *marks,
                         int32_t indent_col) {
    print_labelled(arena, NULL, text, lang, marks, indent_col);
}

static void print_plain(Arena *arena, const char *text, int32_t indent_col) {
    print_marked(arena, text, NULL, &(Marks){0}, indent_col);
}

static void print_heading(Arena *arena, const char *heading) {
    const char *sgr = NULL;
    set_color(&sgr, SGR_HEADING);
    (void)fputs(text_sanitize_line(arena, heading), stdout);
    set_color(&sgr, NULL);
    (void)putchar('\n');
}

static void print_section(Arena *arena, const char *heading, const char *text, const char *lang,
                          const Marks *marks) {
    if (!text)
        return;
    (void)putchar('\n');
    print_heading(arena, heading);
    print_marked(arena, text, lang, marks ? marks : &(Marks){0}, 2);
}

static void print_meta(Arena *arena, const char *lead, const cJSON *meta) {
    StringList pairs = {0};
    if (lead)
        LIST_PUSH(arena, &pairs, lead);
    JSON_EACH(member, meta) {
        const char *value = string_or(json_scalar(arena, member), json_text(arena, member));
        if (!cJSON_IsNull(member))
            LIST_PUSH(arena, &pairs,
                      arena_printf(arena, "%s: %s", member->string, text_fit(arena, value, QUOTE_COL)));
    }
    if (pairs.count)
        print_plain(arena, strings_join(arena, &pairs, " · "), 0);
}

static void print_title(Arena *arena, const Item *item) {
    print_heading(arena,
                  arena_printf(arena, "%s · %s · %s%s%s", item->id, item->set, item_kind_name(item->kind),
                               item->lang ? " · " : "", string_or(item->lang, "")));
    print_meta(arena, NULL, item->meta);
    for (size_t i = 0; i < item->others.count; i++)
        print_meta(arena, arena_printf(arena, "also in %s", item->others.items[i].set),
                   item->others.items[i].meta);
}

static void print_texts(Arena *arena, const Item *item, const Verdict *shown) {
    Marks spans = {0}, evidence = {0};
    for (size_t i = 0; shown && i < shown->spans.count; i++) {
        const Span *span = &shown->spans.items[i];
        const char *sgr = string_equal(span->label, LABEL_CONFLICT) ? SGR_CONFLICT
                          : span_is_citation(span)                  ? SGR_CITATION
                                                                    : SGR_BASELESS;
        LIST_PUSH(arena, &spans, (Mark){span->range, sgr, i + 1});
        const EvidenceList best = verdict_span_evidence(arena, shown, span);
        for (size_t j = 0; j < best.count; j++)
            LIST_PUSH(arena, &evidence, (Mark){best.items[j].range, SGR_EVIDENCE, i + 1});
    }
    const char *whose = spans.count ? arena_printf(arena, ", with %s's spans", shown->rater) : "";
    for (size_t i = 0; i < item->earlier_turns.count; i++) {
        const EarlierTurn *turn = &item->earlier_turns.items[i];
        print_section(arena, arena_printf(arena, "Earlier, the %s", turn->role), turn->text, item->lang,
                      NULL);
    }
    print_section(arena, "Question", item->question, item->lang, NULL);
    print_section(arena, arena_printf(arena, "Output%s", whose), item->output, item->lang, &spans);
    print_section(arena, "Text", item->text, item->lang, item->output ? NULL : &spans);
    print_section(arena, "English", item->english, "en", NULL);
    for (size_t i = 0; i < item->candidates.count; i++) {
        const char *model = json_get_string(item->candidates.items[i].meta, "model");
        print_section(arena,
                      arena_printf(arena, "Answer %zu%s%s", i + 1, model ? " · " : "", string_or(model, "")),
                      item->candidates.items[i].text, item->lang, NULL);
    }
    print_section(arena, "References",
                  item->references.count ? strings_join(arena, &item->references, "\n") : NULL, item->lang,
                  NULL);
    print_section(arena, evidence.count ? "Source, with their evidence" : "Source", item->source, item->lang,
                  &evidence);
}

static void print_verdict(Arena *arena, const Item *item, const Verdict *verdict, bool is_shown) {
    Buffer line = {0};
    Range word;
    buffer_printf(&line, "%s · %s", verdict->rater, verdict_is_metric(verdict) ? "metric" : verdict->task);
    if (verdict->of_rater)
        buffer_printf(&line, " of %s", verdict->of_rater);
    if (verdict->part)
        buffer_printf(&line, " \"%s\"",
                      part_to_range(verdict->part, &word) ? text_slice(arena, item_target(item), word)
                                                          : verdict->part);
    buffer_printf(&line, ": %s%s%s%s", task_describe(arena, verdict), verdict->repeat ? " (repeat)" : "",
                  verdict->flagged ? " (flagged)" : "",
                  verdict->standing == STANDING_CONFLICT ? " (one of two rival answers)" : "");
    if (verdict->note)
        buffer_printf(&line, " — %s", verdict->note);
    if (verdict_is_metric(verdict) && verdict_text(verdict, VERDICT_REASON))
        buffer_printf(&line, " — %s", verdict_text(verdict, VERDICT_REASON));
    print_plain(arena, buffer_finish(&line, arena), 2);
    Slicer target = {.text = item_target(item)};
    for (size_t i = 0; i < verdict->spans.count; i++) {
        const Span *span = &verdict->spans.items[i];
        const char *why = string_or(span->reason, span->note);
        buffer_printf(&line, "%s %s %d-%d \"%s\"", is_shown ? superscript(arena, i + 1) : "·",
                      string_or(span->label, "span"), span->range.start_char, span->range.end_char,
                      text_fit(arena, slicer_cut(&target, arena, span->range), QUOTE_COL));
        if (why)
            buffer_printf(&line, " — %s", text_sanitize_line(arena, why));
        print_plain(arena, buffer_finish(&line, arena), 4);
    }
}

static void print_bar(Arena *arena, const Card *card, const CardLine *line) {
    enum { LABEL_COL = 28, BAR_COL = 20 };
    const int32_t label_col = MIN(card->label_col, LABEL_COL);
    const char *label = text_fit(arena, string_or(line->label, ""), label_col),
               *figure = string_or(line->figure, "");
    (void)printf("%*s%s%*s", CARD_MARGIN_COL, "", label, label_col - text_width_col(label), "");
    for (long i = 0; !isnan(line->share) && i < BAR_COL; i++)
        (void)printf("%*s%s", i ? 0 : CARD_GAP_COL, "", i < lround(line->share * BAR_COL) ? "━" : "┄");
    if (line->figure)
        (void)printf("%*s%s", CARD_GAP_COL + card->figure_col - text_width_col(figure), "", figure);
    if (line->text)
        (void)printf("%*s%s", CARD_GAP_COL, "", text_sanitize_line(arena, line->text));
    (void)putchar('\n');
}

static void print_card(Arena *arena, const Card *card) {
    (void)putchar('\n');
    for (size_t i = 0; i < card->lines.count; i++) {
        const CardLine *line = &card->lines.items[i];
        Marks marks = {0};
        for (size_t j = 0; j < line->picked.count; j++)
            LIST_PUSH(arena, &marks, (Mark){line->picked.items[j], SGR_EVIDENCE, 0});
        if (line->kind == CARD_BAR)
            print_bar(arena, card, line);
        else if (line->kind == CARD_BLANK)
            (void)putchar('\n');
        else if (line->kind == CARD_HEADING)
            print_heading(arena, line->text);
        else
            print_labelled(arena, line->label, line->text, line->kind == CARD_TEXT ? card->lang : NULL,
                           &marks, CARD_MARGIN_COL);
    }
}

static void give_notice(void) {
    bool is_wanted = true;
    Error error;
    if (!offence_notice_is_wanted(&is_wanted, &error))
        console_note("ignored: %s", error.message);
    if (is_wanted)
        console_note("%s", OFFENCE_NOTICE);
}

/* A probe's card holds the models' answers and the marks, so only the other verdicts are listed. */
static void print_item(Arena *arena, const Item *item, const VerdictList *verdicts, const Verdict *shown) {
    const bool has_card = card_suits(item, verdicts);
    if (item->kind == ITEM_PROBE)
        give_notice();
    console_clear();
    print_title(arena, item);
    if (has_card) {
        const Card card = card_make(arena, item, verdicts);
        print_card(arena, &card);
    } else {
        print_texts(arena, item, shown);
    }
    size_t count = 0;
    for (size_t i = 0; i < verdicts->count; i++) {
        const Verdict *verdict = &verdicts->items[i];
        if (has_card && card_holds(verdict))
            continue;
        if (count++ == 0) {
            (void)putchar('\n');
            print_heading(arena, "Verdicts");
        }
        print_verdict(arena, item, verdict, verdict == shown);
    }
    if (verdicts->count == 0 && !has_card) {
        (void)putchar('\n');
        print_heading(arena, "No verdicts");
    }
}

static void print_tags(Arena *arena, const Item *item, const Taggings *taggings) {
    if (taggings->count == 0)
        return;
    (void)putchar('\n');
    print_heading(arena, "Tags");
    for (size_t i = 0; i < taggings->count; i++) {
        const char *person = text_sanitize_line(arena, taggings->items[i].person);
        print_labelled(arena, arena_printf(arena, "  %s", person),
                       tagging_describe_in(arena, item, &taggings->items[i]), NULL, &(Marks){0},
                       text_width_col(person) + 4);
    }
}

bool show_item(Store *store, int64_t row, const char *rater, Error *error) {
    Arena arena = {0};
    Item item;
    VerdictList verdicts = {0};
    Taggings taggings;
    const bool ok =
        taggings_load(store, &arena, row, &taggings, error) &&
        store_get_item(store, &arena, row, ITEM_WHOLE, &item, error) &&
        store_get_verdicts(store, &arena, row, (VerdictRequest){.with_words = true}, &verdicts, error);
    const Verdict *shown = NULL;
    for (size_t i = 0; ok && i < verdicts.count; i++)
        if (verdicts.items[i].has_spans && verdict_counts(&verdicts.items[i]) && !verdicts.items[i].part &&
            (!shown || string_equal(verdicts.items[i].rater, rater)))
            shown = &verdicts.items[i];
    if (ok) {
        print_item(&arena, &item, &verdicts, shown);
        print_tags(&arena, &item, &taggings);
    }
    arena_free(&arena);
    return ok;
}

static bool run(Invocation *invocation, Error *error) {
    const char *rater = invocation_flag(invocation, "rater", invocation_flag(invocation, "ref", NULL));
    int64_t row = 0;
    return invocation_open(invocation, STORE_READ, error) &&
           (!rater || store_check_rater(invocation->store, rater, error)) &&
           store_resolve_item(invocation->store, invocation->operands.items[1], &row, error) &&
           show_item(invocation->store, row, string_or(rater, RATER_GOLD), error);
}

static void details(Buffer *text) {
    buffer_add_string(
        text, "The reference's spans are marked in the text, or those of --rater; everyone's are listed.\n"
              "Where several sets have the id, write SET/ID.\n");
}

const Command command_show = {
    .name = "show",
    .operands = "STUDY ID",
    .least_operands = 2,
    .most_operands = 2,
    .flags = "rater ref",
    .summary = "print one item with its highlights",
    .details = details,
    .run = run,
};
