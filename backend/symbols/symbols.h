/*
 * This folder turns sampled addresses into names, in two steps. symbols_locate() is cheap, and is
 * called as each sample arrives, while the process still has the mapping. It gives an object and an
 * offset, which stay valid after the process has ended. symbols_find() and the calls after it read
 * symbol tables and DWARF, and can wait until a row is shown.
 *
 * symbols.c keeps an address_space for each process, and object.c the objects that they map.
 * lookup.c finds an object's names, in files that target_file.c opens safely. elf_file.c reads
 * those with elfutils, text_tables.c reads kallsyms and perf-PID.map, and both fill a symbol_table.
 * eh_frame.c adds the functions whose names were stripped.
 *
 * Only one thread at a time may use a `struct symbols` and its objects. Every name comes from
 * outside, and may hold any bytes.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

struct symbols;
struct object; /* A file, the kernel or a kind of anonymous memory. It lasts until symbols_free().
		*/

enum object_kind {
	OBJECT_UNKNOWN,	  /* No mapping is known. The offset is the address. */
	OBJECT_ANONYMOUS, /* [heap], [stack] or [anon]. The offset is the address. */
	OBJECT_FILE,	  /* A mapped file that is not a program. The offset is in the file. */
	OBJECT_ELF,    /* A program or library, with its .bss. The offset is as `nm` prints it. */
	OBJECT_JIT,    /* A process's executable anonymous memory. The offset is the address. */
	OBJECT_KERNEL, /* The kernel and its modules. The offset is the address. */
};

struct location {
	struct object *object; /* never NULL */
	uint64_t offset;
};

/* These are the fields of a PERF_RECORD_MMAP2, or of a line of /proc/PID/maps. */
struct mapping_record {
	uint64_t start, length, file_offset;
	dev_t device; /* makedev(maj, min) */
	uint64_t inode;
	bool executable;
	const char *path; /* as the kernel gives it, such as "//anon" or "/bin/x (deleted)" */
};

/* A function or a variable covers `size` bytes of its object, from `offset`. */
struct defined_symbol {
	uint64_t offset, size;
	const char *name;
	const char *source; /* only for symbols_define(): "file.c:88", or NULL */
};

/*
 * `proc` is normally "/proc". A process that no record has described is read from there when it is
 * first needed. With NULL no file is ever read, and only symbols_define() supplies names.
 */
struct symbols *symbols_new(const char *proc);
void symbols_free(struct symbols *symbols);

/*
 * Pass on perf's records in time order with the samples. `pid` is always a process, never a thread.
 * Code needs only executable mappings. With attr.mmap_data, data files and the heap get names too.
 */
void symbols_mmap(struct symbols *symbols, int pid, const struct mapping_record *record);
/* Call this for a PERF_RECORD_COMM with tid == pid. `exec` is PERF_RECORD_MISC_COMM_EXEC. */
void symbols_comm(struct symbols *symbols, int pid, const char *name, bool exec);
/* Call these for every PERF_RECORD_FORK and PERF_RECORD_EXIT, those of threads too. */
void symbols_fork(struct symbols *symbols, int pid, int parent_pid);
void symbols_exit(struct symbols *symbols, int pid, int tid);
/* Call this after a PERF_RECORD_LOST. Processes that still run are then read again. */
void symbols_records_lost(struct symbols *symbols);

/* Gives the names in the file at `path`, or in "[kernel]". Copies the array but not its strings. */
void symbols_define(struct symbols *symbols, const char *path, const struct defined_symbol *list,
		    size_t count);

/* Returns the process's name, or "" if it is not known. The next call may invalidate it. */
const char *symbols_process_name(struct symbols *symbols, int pid);

/* Locates a code or data address. One whose top byte is 0xff is the kernel's. */
struct location symbols_locate(struct symbols *symbols, int pid, uint64_t address);

enum object_kind object_kind(const struct object *object);
/* Returns a path, or a name such as "[kernel]", "[heap]", "[anon]", "[jit]" or "[unknown]". */
const char *object_name(const struct object *object);

/*
 * Finds the function or variable that covers a location, and gives its first byte as `*start`.
 * The first call reads the object's symbols, and later ones are a binary
 * search. Returns false if no symbol covers it.
 */
bool symbols_find(struct symbols *symbols, struct location location, struct location *start);

/*
 * Returns the first byte of the function or variable that covers a location, which suits a table's
 * key. It also knows the functions of a stripped program. Any other location is returned as it is.
 */
struct location symbols_start(struct symbols *symbols, struct location location);

/*
 * Writes the demangled name of the symbol that covers a location, and returns true. If there is
 * none, it writes the object and offset, such as "libc.so.6+0x9a3f0", and returns false.
 */
bool symbols_name(struct symbols *symbols, struct location location, char *name, size_t size);

/* Writes a source line such as "app.c:88", or returns false. It reads DWARF, which is slow. */
bool symbols_source(struct symbols *symbols, struct location location, char *source, size_t size);

/*
 * Frees the symbol tables and the DWARF that the last few rankings did not need, such as those of
 * programs that have ended. Call it after each ranking of a long run.
 */
void symbols_expire(struct symbols *symbols);

/* Frees the symbol tables and the DWARF. They are read again if they are needed. */
void symbols_trim(struct symbols *symbols);
