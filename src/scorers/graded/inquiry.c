/* Works out what a question wants and what an answer adds to it. */
#include "inquiry.h"

#include "assay/base/strings.h"

/* A long name is no more of a claim than one rare word and a bit. */
static const double HEAVIEST_POINT = 1.25, PLAIN_WORD_SHARE = 0.5, INCOMPLETE_NAME_SHARE = 0.7,
                    SIDE_COVERAGE = 0.75;

static bool is_name_at(const GistTerms *terms, ptrdiff_t at) {
    return at >= 0 && (size_t)at < terms->count && terms->items[at].is_name;
}

/* The name that lies on one side (step -1 or 1) of a conjunction; it may be empty. */
static GistTerms name_beside(const TermReader *reader, const GistTerms *terms, size_t conjunction,
                             ptrdiff_t step) {
    const ptrdiff_t first = (ptrdiff_t)conjunction + step;
    ptrdiff_t at = first;
    while (is_name_at(terms, at) ||
           (is_name_at(terms, at + step) && terms_cue_at(reader, terms, (size_t)at, CUE_PARTICLE))) {
        const size_t later = (size_t)MAX(at, at + step);
        at += step;
        if (later < terms->count && terms->items[later].is_parted)
            break;
    }
    return at == first ? (GistTerms){0}
                       : (GistTerms){terms->items + MIN(first, at + 1), (size_t)((at - first) * step), 0};
}

static bool find_sides(Inquiry *inquiry, const char *conjunction) {
    const TermReader *reader = &inquiry->reader;
    const GistTerms *terms = &inquiry->question.terms;
    for (size_t i = 0; i < terms->count && !inquiry->has_sides; i++) {
        if (!string_equal(terms->items[i].form, conjunction))
            continue;
        const GistTerms names[] = {name_beside(reader, terms, i, -1), name_beside(reader, terms, i, 1)};
        inquiry->has_sides = names[0].count && names[1].count;
        for (size_t k = 0; inquiry->has_sides && k < 2; k++)
            inquiry->sides[k] =
                (Alternative){gist_quote(reader, &inquiry->question, &names[k]), keys_of(reader, &names[k])};
    }
    return inquiry->has_sides;
}

/* Further on, "between" mostly joins the two ends of a war, a road or a time. */
static bool offers_choice(const Inquiry *inquiry) {
    const GistTerms *terms = &inquiry->question.terms;
    for (size_t i = 0; i < MIN(terms->count, (size_t)2); i++)
        if (string_equal(terms->items[i].form, "between") &&
            !(i + 1 < terms->count && terms->items[i + 1].is_number))
            return true;
    return terms_cue(&inquiry->reader, terms, CUE_CHOICE);
}

static void read_form(Inquiry *inquiry) {
    const TermReader *reader = &inquiry->reader;
    const bool is_polar = terms_cue_at(reader, &inquiry->question.terms, 0, CUE_POLAR);
    if (reader->cues &&
        (find_sides(inquiry, "or") || (!is_polar && offers_choice(inquiry) && find_sides(inquiry, "and")))) {
        inquiry->form = FORM_CHOICE;
    } else if (is_polar) {
        inquiry->form = FORM_POLAR;
        find_sides(inquiry, "and");
    } else if (terms_cue(reader, &inquiry->question.terms, CUE_SHARED)) {
        find_sides(inquiry, "and");
    }
    for (size_t i = 0; i < inquiry->asked.count; i++) {
        const KeyTerm key = inquiry->asked.items[i];
        if (!keys_have(&inquiry->sides[0].keys, key.stem) && !keys_have(&inquiry->sides[1].keys, key.stem))
            LIST_PUSH(reader->arena, &inquiry->predicate, key);
    }
}

/* `said` holds the stems of earlier points, since saying a thing twice claims no more. */
static void add_point(Inquiry *inquiry, const GistTerms *terms, Map *said) {
    const TermReader *reader = &inquiry->reader;
    Point point = {.is_name = terms->items[0].is_name, .is_number = terms->items[0].is_number};
    bool is_new = false;
    for (size_t i = 0; i < terms->count; i++) {
        const GistTerm *term = &terms->items[i];
        if (gist_has(&inquiry->question, term->stem) || terms_cue_at(reader, terms, i, CUE_IDLE))
            continue;
        keys_add(reader, &point.fresh, term);
        is_new |= (*map_put_string(reader->arena, said, term->stem))++ == 0;
    }
    if (!is_new)
        return;
    point.text = gist_quote(reader, &inquiry->answer, terms);
    point.keys = keys_of(reader, terms);
    point.weight = MIN(keys_weight(&point.fresh), HEAVIEST_POINT) * (point.is_name ? 1 : PLAIN_WORD_SHARE);
    LIST_PUSH(reader->arena, &inquiry->points, point);
}

static void read_points(Inquiry *inquiry) {
    const NameList names = gist_names(&inquiry->reader, &inquiry->answer);
    Map said = {0};
    for (size_t i = 0; i < names.count; i++)
        add_point(inquiry, &names.items[i], &said);
    for (size_t i = 0; i < inquiry->answer.content.count; i++)
        add_point(inquiry, &(GistTerms){&inquiry->answer.content.items[i], 1, 0}, &said);
}

/* A cue that opens a title, as in "I Am Legend", or that the question holds too, is no refusal. */
static bool refuses(const Inquiry *inquiry) {
    const GistTerms *said = &inquiry->answer.terms;
    for (size_t i = 0; i < said->count; i++) {
        const GistTerm *term = &said->items[i];
        const bool is_title =
            i + 2 < said->count && term[1].is_joined && term[1].is_capitalised && term[2].is_capitalised;
        if (!is_title && terms_cue_at(&inquiry->reader, said, i, CUE_REFUSAL))
            return !terms_cue(&inquiry->reader, &inquiry->question.terms, CUE_REFUSAL);
    }
    return false;
}

/* A word that only repeats the question's tells nothing. */
static bool tells_time(const Inquiry *inquiry) {
    const GistTerms *said = &inquiry->answer.terms;
    for (size_t i = 0; i < said->count; i++) {
        if (!gist_has(&inquiry->question, said->items[i].stem) &&
            terms_cue_at(&inquiry->reader, said, i, CUE_TIME))
            return true;
    }
    return false;
}

Inquiry inquiry_open(const TermReader *reader, Budget budget, const char *question, const char *answer,
                     bool is_fact) {
    Inquiry inquiry = {.reader = *reader,
                       .budget = budget,
                       .question = gist_read(reader, question),
                       .answer = gist_read(reader, answer)};
    inquiry.asked = keys_of(reader, &inquiry.question.content);
    if (!is_fact)
        read_form(&inquiry);
    read_points(&inquiry);

    const bool wants_date = !is_fact && terms_cue(reader, &inquiry.question.terms, CUE_DATE),
               wants_number = wants_date || terms_cue(reader, &inquiry.question.terms, CUE_AMOUNT);
    bool has_number = false;
    for (size_t i = 0; i < inquiry.points.count; i++)
        has_number |= inquiry.points.items[i].is_number;
    for (size_t i = 0; i < inquiry.points.count; i++)
        inquiry.points.items[i].is_asked = !wants_number || !has_number || inquiry.points.items[i].is_number;
    inquiry.is_evasive = !inquiry.answer.terms.count || (!is_fact && refuses(&inquiry)) ||
                         (inquiry.form == FORM_OPEN &&
                          (!inquiry.points.count || (wants_date && !has_number && !tells_time(&inquiry))));
    return inquiry;
}

double point_match(const Point *point, const Gist *gist) {
    const double fresh = keys_covered(&point->fresh, gist, NULL);
    return fresh * fresh * (keys_covered(&point->keys, gist, NULL) < 1 ? INCOMPLETE_NAME_SHARE : 1);
}

double point_support(const Point *point, const ReadPassages *findings, size_t *best) {
    double most = 0;
    *best = findings->count;
    for (size_t i = 0; i < findings->count; i++) {
        const ReadPassage *finding = &findings->items[i];
        const double support = point_match(point, &finding->gist) * finding->relevance;
        if (support > most) {
            most = support;
            *best = i;
        }
    }
    return most;
}

bool side_is_in(const Alternative *side, const Gist *gist) {
    return keys_covered(&side->keys, gist, NULL) >= SIDE_COVERAGE;
}
