/* What every scorer does to its result. */
#include "assay/scorers/scorer.h"

#include <math.h>

bool scoring_decline(Scoring *scoring, const char *reason) {
    *scoring = (Scoring){.state = SCORING_DECLINED, .reason = reason};
    return true;
}

Score score_rounded(double value) {
    return score_of(round(value * 1e4) / 1e4);
}
