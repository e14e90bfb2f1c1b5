/* Tells whether two quantities agree, perhaps rounded or in other units. */
#include "analysis.h"
#include "assay/base/strings.h"

#include <math.h>
#include <string.h>

#define ROUGH_SHARE 0.1 /* "about 40" may be this far off */

bool quantity_is_year(const Quantity *quantity) {
    return !quantity->unit && quantity->value >= 1000 && quantity->value <= 2100 &&
           strspn(quantity->first->form->spelling, "0123456789") == 4;
}

double quantity_in(const Quantity *theirs, const MeasureUnit *unit) {
    if (!unit || !theirs->unit || unit == theirs->unit)
        return theirs->value;
    if (string_equal(unit->measure, theirs->unit->measure))
        return theirs->value * theirs->unit->size / unit->size;
    if (string_equal(unit->name, "c") && string_equal(theirs->unit->name, "f"))
        return (theirs->value - 32) / 1.8;
    if (string_equal(unit->name, "f") && string_equal(theirs->unit->name, "c"))
        return theirs->value * 1.8 + 32;
    const bool are_pounds = string_equal(unit->name, "lb")
                                ? string_equal(theirs->unit->name, "£")
                                : string_equal(unit->name, "£") && string_equal(theirs->unit->name, "lb");
    return are_pounds ? theirs->value : NAN;
}

bool quantities_compare(const Quantity *a, const Quantity *b) {
    return a->kind == b->kind && quantity_is_year(a) == quantity_is_year(b) &&
           !isnan(quantity_in(a, b->unit));
}

/* "-4%" and "fell 4%" agree. */
static bool signs_clash(const Quantity *negative, const Quantity *other) {
    return negative->sign < 0 && (other->sign > 0 || (!other->sign && !other->is_down));
}

bool quantity_follows(const Quantity *ours, const Quantity *theirs) {
    if ((ours->is_day_or_month || theirs->is_day_or_month) && ours->value == theirs->value)
        return true;
    if (ours->kind != theirs->kind || signs_clash(theirs, ours) || (ours->sign < 0 && theirs->sign > 0))
        return false;
    if (ours->kind == VALUE_TIME && !(ours->has_meridiem && theirs->has_meridiem))
        return fmod(ours->value, HALF_DAY_MINUTES) == fmod(theirs->value, HALF_DAY_MINUTES);
    const double distance = fabs(quantity_in(theirs, ours->unit) - ours->value);
    if (distance <= 1e-12 * ours->value)
        return true;
    if (ours->kind != VALUE_NUMBER || !ours->unit != !theirs->unit ||
        (quantity_is_year(ours) && !ours->is_rough) || quantity_is_year(theirs))
        return false;
    const bool is_coarser = ours->step > theirs->step || ours->unit != theirs->unit;
    const double allowed = ours->is_rough ? MIN(ours->step, ours->value * ROUGH_SHARE)
                                          : MIN(ours->step / 2, ours->value * ROUGH_SHARE / 3);
    return is_coarser && distance <= allowed;
}
