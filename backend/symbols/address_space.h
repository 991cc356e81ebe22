/* An address space holds one process's mappings, in order and without overlaps. */
#pragma once

#include "backend/symbols/object.h"

struct mapping {
	uint64_t start, end, file_offset;
	struct object *object;
	bool executable;
};

struct address_space {
	int pid;
	char name[16];
	bool complete; /* false until its mappings from before the first record have been read */
	bool ended;
	struct object *jit;
	struct mapping *mappings;
	size_t count, capacity;
};

/* Adds a mapping in place of whatever it overlaps, as mmap(2) does. perf reports no munmap(2). */
void address_space_map(struct address_space *space, struct object_store *store,
		       struct mapping mapping);
void address_space_map_record(struct address_space *space, struct object_store *store,
			      const struct mapping_record *record);
void address_space_clear(struct address_space *space, struct object_store *store);

/* Reads the process's name and mappings from /proc, unless it is complete. */
void address_space_complete(struct address_space *space, struct object_store *store);

/* The location's object is NULL if nothing is known to be mapped there. */
struct location address_space_locate(struct address_space *space, struct object_store *store,
				     uint64_t address);
