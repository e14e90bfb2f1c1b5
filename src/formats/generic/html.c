/* A page to read in a browser, which shapes the scripts that a grid of cells cannot. */
#include "assay/base/assets.h"
#include "assay/base/strings.h"
#include "assay/core/tags.h"
#include "assay/core/verdict_fields.h"
#include "assay/formats/format.h"
#include "assay/formats/generic/html_pair.h"
#include "assay/formats/io/html_text.h"
#include "assay/text/slicer.h"

/* One item's part of the page. */
typedef struct {
    Buffer *page;
    Arena *arena;
    const Item *item;
    Highlights evidence;
    size_t spans; /* numbered so far, over all raters */
} Card;

static void add_words(const Card *card, const char *before, const char *words) {
    if (!words)
        return;
    buffer_add_string(card->page, before);
    html_add_phrase(card->page, words, NULL);
}

static void add_heading(const Card *card, const char *heading, const char *whose) {
    buffer_printf(card->page, "<h3>%s", heading);
    add_words(card, " · ", whose);
    buffer_add_string(card->page, "</h3>\n");
}

static void add_section(const Card *card, const char *heading, const char *text, const char *lang,
                        const Highlights *highlights) {
    if (!text)
        return;
    add_heading(card, heading, NULL);
    html_add_text(card->page, card->arena, text, lang, highlights);
}

static const char *value_text(Arena *arena, const cJSON *value) {
    const char *scalar = json_scalar(arena, value);
    return scalar ? scalar : json_text(arena, value);
}

static void add_meta(const Card *card, const char *other_set, const cJSON *meta) {
    buffer_add_string(card->page, "<p class=\"meta\">");
    add_words(card, "also in ", other_set);
    JSON_EACH(member, meta) {
        add_words(card, member == json_first(meta) && !other_set ? "" : " · ", member->string);
        buffer_add_string(card->page, ": ");
        html_add_phrase(card->page, value_text(card->arena, member),
                        string_equal(member->string, "example") ? card->item->lang : NULL);
    }
    buffer_add_string(card->page, "</p>\n");
}

static void add_title(const Card *card) {
    const Item *item = card->item;
    buffer_printf(card->page, "<article class=\"%s\">\n", item_kind_name(item->kind));
    add_words(card, "<h2><b>", item->id);
    add_words(card, "</b> · ", item->set);
    add_words(card, " · ", item->lang);
    buffer_add_string(card->page, "</h2>\n");
    add_meta(card, NULL, item->meta);
    for (size_t i = 0; i < item->others.count; i++)
        add_meta(card, item->others.items[i].set, item->others.items[i].meta);
}

static bool is_shown(const Verdict *verdict) {
    return !verdict_is_tags(verdict) &&
           (verdict->standing == STANDING_CURRENT || verdict->standing == STANDING_CONFLICT);
}

/* The judged text with one rater's spans, and a list of them. */
static void add_spans(Card *card, const Verdict *verdict) {
    const Item *item = card->item;
    Highlights spans = {0};
    for (size_t i = 0; i < verdict->spans.count; i++) {
        const Span *span = &verdict->spans.items[i];
        const HighlightKind kind =
            string_equal(span->label, LABEL_CONFLICT) ? HIGHLIGHT_CONFLICT : HIGHLIGHT_OTHER;
        LIST_PUSH(card->arena, &spans, (Highlight){span->range, kind, ++card->spans});
        const EvidenceList best = verdict_span_evidence(card->arena, verdict, span);
        for (size_t j = 0; j < best.count; j++)
            LIST_PUSH(card->arena, &card->evidence,
                      (Highlight){best.items[j].range, HIGHLIGHT_EVIDENCE, card->spans});
    }
    (item->output ? html_add_answer : html_add_text)(card->page, card->arena, item_target(item), item->lang,
                                                     &spans);
    buffer_add_string(card->page, "<ol>\n");
    Slicer target = {.text = item_target(item)};
    for (size_t i = 0; i < spans.count; i++) {
        const Span *span = &verdict->spans.items[i];
        buffer_printf(card->page, "<li value=\"%zu\">", spans.items[i].number);
        add_words(card, "", string_or(span->label, "span"));
        buffer_add_string(card->page, ": ");
        html_add_phrase(card->page, slicer_cut(&target, card->arena, span->range), item->lang);
        add_words(card, " — ", span->reason);
        add_words(card, " — ", span->note);
        buffer_add_string(card->page, "</li>\n");
    }
    buffer_add_string(card->page, "</ol>\n");
}

static void add_target(Card *card, const VerdictList *verdicts) {
    const Item *item = card->item;
    const char *heading = item->output ? "Output" : "Text";
    for (size_t i = 0; i < verdicts->count; i++)
        if (is_shown(&verdicts->items[i]) && verdicts->items[i].spans.count) {
            add_heading(card, heading, verdicts->items[i].rater);
            add_spans(card, &verdicts->items[i]);
        }
    if (card->spans == 0 && item->output) {
        add_heading(card, heading, NULL);
        html_add_answer(card->page, card->arena, item->output, item->lang, NULL);
    } else if (card->spans == 0) {
        add_section(card, heading, item->text, item->lang, NULL);
    }
    if (item->output)
        add_section(card, "Text", item->text, item->lang, NULL);
}

/* The answer's own fields, without those that say how it was given. */
static void add_fields(const Card *card, const Verdict *verdict) {
    const StringList unsaid = strings_split(card->arena, "seconds time shown visible", ' ');
    JSON_EACH(member, verdict->fields) {
        if (strings_contain(&unsaid, member->string))
            continue;
        add_words(card, " · ", member->string);
        buffer_add_string(card->page, " <b>");
        html_add_phrase(card->page, value_text(card->arena, member),
                        string_equal(member->string, "correction") ? card->item->lang : NULL);
        buffer_add_string(card->page, "</b>");
    }
}

static void add_verdict(const Card *card, const Verdict *verdict) {
    Range word;
    add_words(card, "<li>", verdict->rater);
    add_words(card, " · ", verdict->task);
    add_words(card, " of ", verdict->of_rater);
    if (verdict->part) {
        buffer_add_string(card->page, " · ");
        html_add_phrase(card->page,
                        part_to_range(verdict->part, &word)
                            ? text_slice(card->arena, item_target(card->item), word)
                            : verdict->part,
                        card->item->lang);
    }
    if (verdict->has_spans)
        buffer_printf(card->page, " · <b>%s</b>", verdict_describe_findings(card->arena, verdict));
    if (verdict->score.is_set)
        buffer_printf(card->page, " · score <b>%.3g</b>", verdict->score.value);
    add_fields(card, verdict);
    buffer_printf(card->page, "%s%s%s%s%s", verdict->status == STATUS_SKIPPED ? " (skipped)" : "",
                  verdict->status == STATUS_UNJUDGED ? " (not judged)" : "",
                  verdict->repeat ? " (repeat)" : "", verdict->flagged ? " (flagged)" : "",
                  verdict->standing == STANDING_CONFLICT ? " (one of two rival answers)" : "");
    add_words(card, " — ", verdict->note);
    buffer_add_string(card->page, "</li>\n");
}

static void add_tags(const Card *card, const VerdictList *verdicts) {
    size_t listed = 0;
    for (size_t i = 0; i < verdicts->count; i++) {
        const Verdict *verdict = &verdicts->items[i];
        if (!verdict_is_tags(verdict))
            continue;
        buffer_add_string(card->page, listed++ ? "" : "<h3>Tags</h3>\n<ul>\n");
        add_words(card, "<li>", verdict->rater);
        Range span;
        if (part_to_range(verdict->part, &span)) {
            buffer_add_string(card->page, " · “");
            html_add_phrase(card->page, text_slice(card->arena, item_target(card->item), span),
                            card->item->lang);
            buffer_add_string(card->page, "”");
        }
        const WrittenNames tags = verdict_tags(card->arena, verdict);
        for (size_t j = 0; j < tags.count; j++) {
            add_words(card, " · <b>#", tags.items[j].text);
            buffer_add_string(card->page, "</b>");
        }
        add_words(card, " — ", verdict->note);
        buffer_add_string(card->page, "</li>\n");
    }
    buffer_add_string(card->page, listed ? "</ul>\n" : "");
}

static void write_item(Buffer *page, const Item *item, const VerdictList *verdicts) {
    Arena arena = {0};
    Card card = {.page = page, .arena = &arena, .item = item};
    add_title(&card);
    buffer_add_string(page, "<div class=\"side\">\n");
    add_section(&card, "Question", item->question, item->lang, NULL);
    add_target(&card, verdicts);
    add_section(&card, "English", item->english, "en", NULL);
    for (size_t i = 0; i < item->candidates.count; i++) {
        add_heading(&card, arena_printf(&arena, "Answer %zu", i + 1),
                    json_get_string(item->candidates.items[i].meta, "model"));
        html_add_text(page, &arena, item->candidates.items[i].text, item->lang, NULL);
    }
    for (size_t i = 0; i < item->references.count; i++)
        add_section(&card, "Reference", item->references.items[i], item->lang, NULL);
    buffer_add_string(page, item->source ? "</div>\n<div class=\"side\">\n" : "");
    if (item->source) {
        add_heading(&card, "Source", NULL);
        html_add_source(page, &arena, item, &card.evidence);
    }
    buffer_add_string(page, "</div>\n");
    add_tags(&card, verdicts);
    size_t listed = 0;
    for (size_t i = 0; i < verdicts->count; i++) {
        if (!is_shown(&verdicts->items[i]))
            continue;
        buffer_add_string(page, listed++ ? "" : "<h3>Verdicts</h3>\n<ul>\n");
        add_verdict(&card, &verdicts->items[i]);
    }
    buffer_add_string(page, listed ? "</ul>\n</article>\n" : "</article>\n");
    arena_free(&arena);
}

static void add_side(Card *card, const HtmlSide *side) {
    card->item = &side->item;
    add_words(card, "<div class=\"side\">\n<h3>", side->name);
    add_words(card, " · ", side->summary);
    add_words(card, " · ", side->item.id);
    buffer_add_string(card->page, "</h3>\n");
    add_spans(card, side->verdict ? side->verdict : &(Verdict){0});
    const char *reason = verdict_text(side->verdict, VERDICT_REASON);
    add_words(card, "<p class=\"meta\">", reason);
    buffer_add_string(card->page, reason ? "</p>\n" : "");
    for (size_t i = 0; i < side->reasons.count; i++) {
        add_words(card, "<p class=\"meta\">", side->reasons.items[i]);
        buffer_add_string(card->page, "</p>\n");
    }
    for (size_t i = 0; i < side->remarks.count; i++) {
        add_words(card, "<p class=\"tags\">", side->remarks.items[i]);
        buffer_add_string(card->page, "</p>\n");
    }
    buffer_add_string(card->page, "</div>\n");
}

void html_add_pair(Buffer *page, Arena *arena, const HtmlSide sides[2]) {
    const Item *first = &sides[0].item;
    const bool is_shared = string_equal(first->source, sides[1].item.source);
    Card card = {.page = page, .arena = arena};
    buffer_add_string(page, "<div class=\"case\">\n<article class=\"pair\">\n");
    for (size_t i = 0; i < first->earlier_turns.count; i++)
        add_section(&card, string_equal(first->earlier_turns.items[i].role, "user") ? "User" : "Assistant",
                    first->earlier_turns.items[i].text, first->lang, NULL);
    add_section(&card, "Question", first->question, first->lang, NULL);
    Highlights evidence[2];
    for (size_t i = 0; i < 2; i++) {
        card.evidence = is_shared ? card.evidence : (Highlights){0};
        add_side(&card, &sides[i]);
        evidence[i] = card.evidence;
    }
    for (size_t i = is_shared; i < 2; i++) {
        if (!sides[i].item.source)
            continue;
        buffer_add_string(page, "<details><summary>Source");
        add_words(&card, " · ", is_shared ? NULL : sides[i].name);
        buffer_add_string(page, "</summary>\n");
        html_add_source(page, arena, &sides[i].item, &evidence[i]);
        buffer_add_string(page, "</details>\n");
    }
    buffer_add_string(page, "</article>\n</div>\n");
}

/* HTML lets the body's end go unsaid. */
static void write_opening(Buffer *page) {
    html_open_page(page, "Assay");
    buffer_printf(page, "<body>\n%s", asset_find("assets/html/legend.html")->data);
}

const Format format_html = {
    .name = "html",
    .summary = "a page to read in a browser, with highlights and every script properly shaped",
    .write_opening = write_opening,
    .write_item = write_item,
};
