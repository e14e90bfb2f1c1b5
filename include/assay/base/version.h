/* The program's version. */
#pragma once

#define ASSAY_VERSION "0.1.0"
