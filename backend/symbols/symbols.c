#include "backend/symbols/symbols.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "backend/symbols/address_space.h"
#include "backend/symbols/demangle.h"
#include "backend/symbols/lookup.h"

/* Processes that have ended are swept out after at least this many new ones. */
enum { SWEEP_SLACK = 256 };

struct symbols {
	struct object_store store;
	struct object *kernel, *unknown;
	struct address_space **spaces; /* sorted by pid */
	size_t count;
	size_t sweep_at; /* the count that causes the next sweep, and the room in `spaces` */
};

struct symbols *symbols_new(const char *proc)
{
	struct symbols *symbols = xcalloc(1, sizeof(*symbols));

	object_store_init(&symbols->store, proc);
	symbols->kernel = object_named(&symbols->store, OBJECT_KERNEL, "[kernel]");
	symbols->unknown = object_named(&symbols->store, OBJECT_UNKNOWN, "[unknown]");
	return symbols;
}

static void free_space(struct symbols *symbols, struct address_space *space)
{
	address_space_clear(space, &symbols->store);
	free(space);
}

void symbols_free(struct symbols *symbols)
{
	if (!symbols)
		return;
	for (size_t i = 0; i < symbols->count; i++)
		free_space(symbols, symbols->spaces[i]);
	free(symbols->spaces);
	object_store_clear(&symbols->store);
	free(symbols);
}

/*
 * An exit record cannot free a process, because its other threads may go on, and samples follow the
 * record. The record may also never come. So a process is freed one sweep after it has left /proc.
 */
static void sweep(struct symbols *symbols)
{
	const char *proc = symbols->store.proc;
	size_t count = 0;

	for (size_t i = 0; i < symbols->count; i++) {
		struct address_space *space = symbols->spaces[i];
		char path[PATH_MAX];
		bool gone = space->ended;

		if (proc) {
			snprintf(path, sizeof(path), "%s/%d", proc, space->pid);
			gone = access(path, F_OK) < 0;
		}
		if (gone && space->ended) {
			free_space(symbols, space);
			continue;
		}
		space->ended = space->ended || gone;
		symbols->spaces[count++] = space;
	}
	symbols->count = count;
	symbols->sweep_at = count + count / 4 + SWEEP_SLACK;
}

static size_t position_of(const struct symbols *symbols, int pid)
{
	size_t low = 0;
	size_t high = symbols->count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (symbols->spaces[middle]->pid < pid)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static struct address_space *known_space(const struct symbols *symbols, int pid)
{
	size_t at = position_of(symbols, pid);

	return at < symbols->count && symbols->spaces[at]->pid == pid ? symbols->spaces[at] : NULL;
}

/* Returns a process's address space, and adds it if need be. That may free ended ones. */
static struct address_space *space_of(struct symbols *symbols, int pid)
{
	struct address_space *space = known_space(symbols, pid);
	size_t at;

	if (space)
		return space;
	if (symbols->count >= symbols->sweep_at) {
		sweep(symbols);
		symbols->spaces = xreallocarray(symbols->spaces, symbols->sweep_at,
						sizeof(struct address_space *));
	}
	at = position_of(symbols, pid);
	memmove(symbols->spaces + at + 1, symbols->spaces + at,
		(symbols->count++ - at) * sizeof(struct address_space *));
	space = symbols->spaces[at] = xcalloc(1, sizeof(*space));
	space->pid = pid;
	if (pid == 0)
		snprintf(space->name, sizeof(space->name), "swapper");
	return space;
}

static void start_afresh(struct symbols *symbols, struct address_space *space)
{
	address_space_clear(space, &symbols->store);
	space->jit = NULL;
	space->ended = false;
	space->complete = true;
}

void symbols_mmap(struct symbols *symbols, int pid, const struct mapping_record *record)
{
	address_space_map_record(space_of(symbols, pid), &symbols->store, record);
}

void symbols_comm(struct symbols *symbols, int pid, const char *name, bool exec)
{
	struct address_space *space = space_of(symbols, pid);

	if (exec)
		start_afresh(symbols, space);
	snprintf(space->name, sizeof(space->name), "%s", name);
}

void symbols_fork(struct symbols *symbols, int pid, int parent_pid)
{
	struct address_space *parent;
	struct address_space *child;

	if (pid == parent_pid)
		return;
	/* Neither has ended, so the sweep that adding the child may cause keeps the parent. */
	parent = space_of(symbols, parent_pid);
	parent->ended = false;
	child = space_of(symbols, pid);
	address_space_complete(parent, &symbols->store);
	start_afresh(symbols, child);
	memcpy(child->name, parent->name, sizeof(child->name));
	child->complete = parent->count > 0;
	for (size_t i = 0; i < parent->count; i++)
		address_space_map(child, &symbols->store, parent->mappings[i]);
}

void symbols_exit(struct symbols *symbols, int pid, int tid)
{
	struct address_space *space = pid == tid ? known_space(symbols, pid) : NULL;

	if (space)
		space->ended = true;
}

void symbols_records_lost(struct symbols *symbols)
{
	for (size_t i = 0; i < symbols->count; i++)
		symbols->spaces[i]->complete = false;
}

void symbols_define(struct symbols *symbols, const char *path, const struct defined_symbol *list,
		    size_t count)
{
	struct object *object = strcmp(path, symbols->kernel->name) == 0
					? symbols->kernel
					: object_named(&symbols->store, OBJECT_ELF, path);

	free(object->defined);
	object->defined = xmemdup(list, count * sizeof(*list));
	object->defined_count = count;
	symbol_table_clear(&object->table);
	for (size_t i = 0; i < count; i++)
		symbol_table_add(&object->table, list[i].offset, list[i].size, list[i].name);
	symbol_table_finish(&object->table, KEEP_LATEST);
	object->table_read = true;
}

const char *symbols_process_name(struct symbols *symbols, int pid)
{
	struct address_space *space = space_of(symbols, pid);

	if (!space->name[0])
		address_space_complete(space, &symbols->store);
	return space->name;
}

struct location symbols_locate(struct symbols *symbols, int pid, uint64_t address)
{
	struct address_space *space;
	struct location location;

	if (address >> 56 == 0xff)
		return (struct location){ symbols->kernel, address };
	space = space_of(symbols, pid);
	address_space_complete(space, &symbols->store);
	location = address_space_locate(space, &symbols->store, address);
	if (!location.object)
		location.object = symbols->unknown;
	return location;
}

bool symbols_find(struct symbols *symbols, struct location location, struct location *start)
{
	struct defined_symbol symbol = lookup_symbol(&symbols->store, location);

	if (symbol.name)
		*start = (struct location){ location.object, symbol.offset };
	return symbol.name != NULL;
}

struct location symbols_start(struct symbols *symbols, struct location location)
{
	struct defined_symbol symbol = lookup_symbol(&symbols->store, location);

	return symbol.size ? (struct location){ location.object, symbol.offset } : location;
}

bool symbols_name(struct symbols *symbols, struct location location, char *name, size_t size)
{
	struct defined_symbol symbol = lookup_symbol(&symbols->store, location);

	if (symbol.name)
		demangle(symbol.name, name, size);
	else
		snprintf(name, size, "%s+0x%" PRIx64, basename(location.object->name),
			 location.offset);
	return symbol.name != NULL;
}

bool symbols_source(struct symbols *symbols, struct location location, char *source, size_t size)
{
	const char *found = lookup_source(&symbols->store, location);

	if (found)
		snprintf(source, size, "%s", found);
	return found != NULL;
}

void symbols_expire(struct symbols *symbols)
{
	lookup_expire(&symbols->store);
}

void symbols_trim(struct symbols *symbols)
{
	lookup_trim(&symbols->store);
}
