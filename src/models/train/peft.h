/* The trained parameters as a PEFT adapter: starting from one, and writing one. */
#pragma once

#include "assay/models/train/tuning.h"
#include "models/transformer/model_config.h"
#include "parameters.h"

/* The name under which the adapter holds the tensor, with or without the encoder's prefix. NULL if it does
 * not, or if `adapter` is NULL. */
const char *peft_find(Arena *arena, const Adapter *adapter, const Family *family, const char *name);
/* Takes the rank, the scale and any lower first layer from settings->start. */
void peft_adopt_settings(Arena *arena, const ModelConfig *config, TuningSettings *settings);
/* Makes each parameter that the adapter holds start from it. Fails if it holds anything else. */
bool peft_start(Arena *arena, const Adapter *adapter, const Family *family, Parameters *parameters,
                Error *error);
/* `values` has the parameters' layout. */
AdapterBytes peft_write(Arena *arena, const Parameters *parameters, const float *values,
                        const TuningSettings *settings, bool has_own_head);
