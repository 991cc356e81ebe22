/* This wraps libiberty's demanglers, whose header clashes with backend/base/alloc.h. */
#pragma once

#include <stddef.h>

/* Writes a C++ or Rust name as perf shows it, without parameters. Other names are copied. */
void demangle(const char *symbol, char *name, size_t size);
