// What `inspect` opens with: each type's share of a model, from its header alone.
#pragma once

#include "inputs/model.h"
#include "runs/table.h"

void print_model_shares(const Model *model, Style style, bool every_type);
json_t *model_shares_json(const Model *model);
