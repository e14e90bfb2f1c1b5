/* What `assay FILE` takes over from `assay import`. */
#pragma once

#include "assay/cli/command.h"

#define IMPORT_FLAGS "format set as kind lang meta map replace skip-bad dry-run option"

extern const Command command_import;
