/*
 * A stripped program keeps its .eh_frame section for unwinding. That has a frame description entry
 * (FDE) with the range of each function, though not its name.
 */
#pragma once

#include <stdio.h>

#include "backend/symbols/symbol_table.h"

struct eh_frame {
	FILE *file; /* little-endian, and positioned at the section */
	size_t size;
	uint64_t address; /* of the first byte, as `nm` would print it */
	size_t pointer_size;
};

/* Adds a symbol with an empty name for each FDE that can be decoded, and finishes the table. */
void eh_frame_read(const struct eh_frame *section, struct symbol_table *table);
