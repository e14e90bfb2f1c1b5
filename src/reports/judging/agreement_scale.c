/* Puts the labels of an agreement report on a nominal, ordinal or interval scale. */
#include "agreement.h"
#include "assay/base/strings.h"

#include <string.h>

static const char *level_names[] = {
    [LEVEL_NOMINAL] = "nominal", [LEVEL_ORDINAL] = "ordinal", [LEVEL_INTERVAL] = "interval"};

typedef struct {
    const char *label;
    double place;
    bool is_number;
} Placed;

const char *scale_level_name(Level level) {
    return level_names[level];
}

bool scale_choose_level(const ReportRun *run, const Plan *plan, AnswerShape shape, RatingScale *scale,
                        Error *error) {
    const bool is_graded = shape == SHAPE_RANKING || plan->type->judges_verdicts;
    const char *usual = level_names[is_graded ? LEVEL_ORDINAL : LEVEL_NOMINAL];
    const char *name = options_get(&run->request->options, "level", string_or(plan->level, usual));
    size_t level = 0;
    while (level < COUNT_OF(level_names) && !string_equal(level_names[level], name))
        level++;
    if (level == COUNT_OF(level_names))
        return strings_unknown(error, ERROR_USAGE, "level", name,
                               &(StringList){.items = level_names, .count = COUNT_OF(level_names)});
    scale->level = (Level)level;
    return shape != SHAPE_SPANS || scale->level == LEVEL_NOMINAL ||
           error_input(error,
                       "spans and their labels have no order, so they are not %s; use --option level=nominal",
                       name);
}

static bool place_label(Arena *arena, const Plan *plan, Level level, Placed *placed, Error *error) {
    const char *label = placed->label;
    if (level == LEVEL_ORDINAL && plan->labels.count > 0) {
        for (size_t i = 0; i < plan->labels.count; i++)
            if (string_equal(plan->labels.items[i], label)) {
                placed->place = (double)i;
                return true;
            }
        return error_input(error,
                           "the label \"%s\" has no place in the plan's order (%s); add it with `assay plan "
                           "STUDY %s --option labels=...`",
                           label, strings_join(arena, &plan->labels, ", "), plan->task);
    }
    placed->is_number = string_to_number(label, &placed->place);
    if (placed->is_number)
        return true;
    if (level == LEVEL_INTERVAL)
        return error_input(error,
                           "the interval level needs numbers, and the label \"%s\" is none; use --option "
                           "level=ordinal or level=nominal",
                           label);
    const size_t sign = label[0] == '-' || label[0] == '+';
    return string_to_number(arena_copy(arena, label, sign + strspn(label + sign, "0123456789.")),
                            &placed->place) ||
           error_input(error,
                       "the ordinal level needs an order, and the label \"%s\" starts with no number; give "
                       "one with `assay plan STUDY %s --option labels=LOWEST,...,HIGHEST`",
                       label, plan->task);
}

static int compare_places(const void *a, const void *b) {
    const Placed *first = a, *second = b;
    const int order = (first->place > second->place) - (first->place < second->place);
    return order ? order : strcmp(first->label, second->label);
}

bool scale_settle(ReportRun *run, const Plan *plan, AnswerShape shape, const StringList *labels,
                  RatingScale *scale, Error *error) {
    /* Marked or not; worse, tied or better. */
    const size_t least = shape == SHAPE_RANKING ? 3 : 2;
    Placed *placed = ARENA_NEW(run->arena, Placed, labels->count);
    scale->places = ARENA_NEW(run->arena, double, labels->count + least);
    for (size_t i = 0; i < labels->count; i++) {
        placed[i] = (Placed){.label = labels->items[i], .place = (double)i};
        if (scale->level != LEVEL_NOMINAL && !place_label(run->arena, plan, scale->level, &placed[i], error))
            return false;
    }
    list_sort(placed, labels->count, sizeof *placed, compare_places);
    for (size_t i = 0; i < labels->count; i++) {
        if (i == 0 || placed[i].place > placed[i - 1].place)
            scale->places[scale->count++] = placed[i].place;
        else if (!placed[i].is_number || !placed[i - 1].is_number)
            return error_input(error,
                               "the labels \"%s\" and \"%s\" start with the same number; give their order "
                               "with `assay plan STUDY %s --option labels=LOWEST,...,HIGHEST`",
                               placed[i - 1].label, placed[i].label, plan->task);
        *map_put_string(run->arena, &scale->values, placed[i].label) = (int64_t)scale->count - 1;
    }
    for (; shape != SHAPE_LABEL && scale->count < least; scale->count++)
        scale->places[scale->count] = (double)scale->count;
    return true;
}
