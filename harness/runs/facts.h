// What run.json records. It is made to be posted, so it names no host, user or path.
#pragma once

#include "measure/group.h"
#include "sources/catalog.h"

json_t *gather_facts(const Catalog *catalog, const Conditions *conditions);

// What about this machine could bend a measurement, each with its remedy.
void add_machine_warnings(GPtrArray *warnings, const Conditions *conditions);

const char *build_commit(void);
