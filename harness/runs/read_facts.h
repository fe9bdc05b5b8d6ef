#pragma once

#include <jansson.h>

// A folder's run.json, of a version that this release knows, with every fact of its proper type.
json_t *read_facts(const char *folder);
