/* These functions parse the text files that describe addresses. They skip lines that are wrong. */
#pragma once

#include <stdio.h>

#include "backend/symbols/symbol_table.h"
#include "backend/symbols/symbols.h"

/* Fills an empty table from /proc/kallsyms. It stays empty if the kernel hides the addresses. */
void kallsyms_read(FILE *file, struct symbol_table *table);

/* Fills an empty table from a JIT's perf-PID.map, whose lines are "START SIZE name". */
void perf_map_read(FILE *file, struct symbol_table *table);

/* Parses the next line of /proc/PID/maps. The record's path points into `line`. */
bool maps_next(FILE *file, struct text *line, struct mapping_record *record);
