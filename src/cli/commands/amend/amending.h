/* What `assay remove` and `assay rename` share. */
#pragma once

#include "assay/cli/command.h"
#include "assay/study/amend/amend.h"

/* From the flags. One that is given twice, or is blank, is a usage error. */
bool amending_read_request(const Invocation *invocation, AmendRequest *request, Error *error);
/* --list: all removals and renames. */
bool amending_list(Invocation *invocation, Error *error);
/* Makes the change, or with --undo takes it back, and says what happened. */
bool amending_run(Invocation *invocation, const AmendRequest *request, bool is_removal, Error *error);
