/* The items of a person's work, for what takes that work elsewhere. */
#pragma once

#include "assay/study/select.h"
#include "assay/study/work/work.h"

/* As blind as the work's own filter. It lasts as long as the work. */
Selection work_selection(const Work *work);
