/* The test card: what the terminal does with each script, and the settings that mend it. */
#pragma once

#include "assay/base/buffer.h"

/* The screen, until the user leaves it. */
bool doctor_run(Error *error);
/* Appends all that can be said without a terminal. It may quote the environment, so sanitise it. */
void doctor_report(Buffer *text);
