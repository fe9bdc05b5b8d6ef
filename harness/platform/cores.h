// The names by which people know CPU cores.
#pragma once

// What to call the CPU that machine_cpu_name() names so: "Zen 5 (AMD EPYC)", or "Neoverse V2". One
// that is not known keeps its name. Stored runs hold the plain name, so they gain from a new entry.
char *cpu_title(const char *name);
