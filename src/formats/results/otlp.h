/* OpenTelemetry's JSON, as a collector's file exporter writes it. */
#pragma once

#include "assay/base/json.h"

/* The spans as Phoenix exports them; NULL for any other record. */
const cJSON *otlp_rows(Arena *arena, const cJSON *record);
