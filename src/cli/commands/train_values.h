/* `assay train STUDY values SURVEY`. */
#pragma once

#include "assay/cli/command.h"
#include "assay/study/values/values.h"

bool train_values(Invocation *invocation, Error *error);
