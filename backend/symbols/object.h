/* An object store holds each thing that processes map, once. Symbols are read on first use. */
#pragma once

#include <sys/stat.h>

#include "backend/symbols/elf_file.h"
#include "backend/symbols/symbols.h"

struct object {
	/* These four identify it. For a program or a JIT, `inode` is a serial number. */
	enum object_kind kind;
	dev_t device;
	uint64_t inode;
	char *name;

	size_t mappings; /* It is freed with its last mapping, unless it is `located`. */
	bool located;	 /* whether a caller may hold a pointer to it */

	/* These are for an OBJECT_FILE. */
	struct object *program; /* the same file as an OBJECT_ELF, once it has been opened */
	int tried_pid;		/* the last process through which it could not be opened */

	/* These are for an OBJECT_ELF or an OBJECT_JIT. A descriptor is -1 if it is not held. */
	int fd, root;
	struct stat status; /* of the file, when it was opened */
	struct elf_segment *segments;
	size_t segment_count;
	int inner_pid; /* the JIT's pid in its own namespace */
	uid_t owner;   /* the JIT's user */

	struct symbol_table table;
	bool table_read;
	bool unnamed_read; /* whether the table has the functions that only .eh_frame lists */
	void *found; /* a tsearch() tree of the symbols found so far, which outlives the table */
	unsigned int table_used, found_used; /* the store's `age` when each was last needed */
	int64_t checked_ns;		     /* when the JIT's map was last checked for growth */
	struct defined_symbol *defined;
	size_t defined_count;

	struct line_reader *lines;
	bool has_no_lines;
	void *sources; /* a tsearch() tree of the source lines found so far */
};

struct object_store {
	char *proc; /* NULL if no file may be read */
	int root;   /* our own root directory */
	void *tree; /* a tsearch() tree of all objects */
	uint64_t serial;
	size_t held_fds;
	struct object **with_lines;
	size_t with_lines_count;
	unsigned int age;	 /* how often lookup_expire() has been called */
	unsigned int lines_used; /* the `age` when DWARF was last needed */
};

void object_store_init(struct object_store *store, const char *proc);
void object_store_clear(struct object_store *store);

/* Returns the object of that kind and name with no device or inode, and adds it if need be. */
struct object *object_named(struct object_store *store, enum object_kind kind, const char *name);

/* Returns the object that a record maps, and adds it if need be. */
struct object *object_mapped(struct object_store *store, const struct mapping_record *record);

/* Counts one mapping fewer, which may free the object. */
void object_unmap(struct object_store *store, struct object *object);

/* Returns a thread whose folder in /proc shows a process's memory and root. It is usually `pid`. */
int live_thread(const struct object_store *store, int pid);

/* Returns a file as a program, or NULL if it is none. `pid` maps it from `start` to `end`. */
struct object *object_program(struct object_store *store, struct object *file, int pid,
			      uint64_t start, uint64_t end);

/* Returns a new object for the code that a process generates. */
struct object *object_new_jit(struct object_store *store, int pid);

/* Opens the file of an OBJECT_ELF again. Returns -1 if it is gone, or has been rewritten. */
int object_open(const struct object_store *store, const struct object *program);
