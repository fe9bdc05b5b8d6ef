// How much of the machine this process may use, under any container, batch job or ulimit.
#pragma once

#include <stddef.h>

size_t available_memory(void);
double cpu_quota(void); // in CPUs; INFINITY if there is none
