#include "backend/symbols/lookup.h"

#include <elf.h>
#include <limits.h>
#include <malloc.h>
#include <search.h>
#include <stdlib.h>
#include <unistd.h>

#include "backend/base/clock.h"
#include "backend/symbols/target_file.h"
#include "backend/symbols/text_tables.h"

/* Once open line readers hold more than this, the next one replaces them all. */
enum { DWARF_BUDGET = 16 << 20 };

/* What this many calls of lookup_expire() have not seen in use is freed. */
enum { IDLE_LIMIT = 8 };

struct found_symbol {
	uint64_t first, last; /* the offsets that it covers */
	bool is_gap;	      /* true if those lie between symbols */
	char name[];	      /* empty if it has none */
};

struct found_source {
	uint64_t offset;
	char text[]; /* empty if the offset has no line */
};

/* Looks where gdb does, in the process's root and then in ours. The build ids must match. */
static int open_debug_file(const struct object_store *store, const struct object *program, int fd)
{
	const int roots[] = { program->root, store->root };
	int folder = (int)(basename(program->name) - program->name);
	struct debug_identity wanted;
	char *paths[4];
	int debug = -1;

	elf_read_identity(fd, &wanted);
	if (!wanted.build_id[0])
		return -1;
	paths[0] = xasprintf("/usr/lib/debug/.build-id/%.2s/%s.debug", wanted.build_id,
			     wanted.build_id + 2);
	paths[1] = xasprintf("%.*s.debug/%s", folder, program->name, wanted.link);
	paths[2] = xasprintf("/usr/lib/debug%.*s%s", folder, program->name, wanted.link);
	paths[3] = xasprintf("%.*s%s", folder, program->name, wanted.link);
	for (size_t i = 0; i < ARRAY_SIZE(paths); i++) {
		for (size_t j = 0; j < ARRAY_SIZE(roots) && debug < 0; j++) {
			struct debug_identity found;

			debug = target_open(roots[j], paths[i]);
			if (debug < 0)
				continue;
			elf_read_identity(debug, &found);
			if (strcmp(found.build_id, wanted.build_id) != 0) {
				close(debug);
				debug = -1;
			}
		}
		free(paths[i]);
	}
	return debug;
}

static void read_program(const struct object_store *store, struct object *program)
{
	int fd = object_open(store, program);

	program->unnamed_read = false;
	if (fd < 0)
		return;
	if (!elf_read_symbols(fd, SHT_SYMTAB, &program->table)) {
		int debug = open_debug_file(store, program, fd);

		if (debug < 0 || !elf_read_symbols(debug, SHT_SYMTAB, &program->table))
			elf_read_symbols(fd, SHT_DYNSYM, &program->table);
		if (debug >= 0)
			close(debug);
	}
	close(fd);
}

/* This runs only when an address has no symbol, so it is rare for an unstripped program. */
static void read_unnamed_functions(const struct object_store *store, struct object *program)
{
	int fd = object_open(store, program);
	FILE *file = fd >= 0 ? fdopen(fd, "r") : NULL;

	program->unnamed_read = true;
	if (file) {
		elf_read_unnamed_functions(file, &program->table);
		fclose(file);
	} else if (fd >= 0) {
		close(fd);
	}
}

static void read_kernel(const struct object_store *store, struct object *kernel)
{
	char path[PATH_MAX];
	char buffer[16 << 10];
	FILE *file;

	snprintf(path, sizeof(path), "%s/kallsyms", store->proc);
	file = fopen(path, "re");
	if (!file)
		return;
	/* stdio would read this file 1 kB at a time, and each read makes the kernel find its place.
	 */
	setvbuf(file, buffer, _IOFBF, sizeof(buffer));
	kallsyms_read(file, &kernel->table);
	fclose(file);
}

/* Reads a JIT's map if it has changed. It looks at most twice per second. */
static void refresh_jit(const struct object_store *store, struct object *jit)
{
	int64_t now = clock_ns(CLOCK_MONOTONIC);
	struct stat status;
	FILE *file = NULL;
	char path[32];
	int fd;

	if (jit->checked_ns && now - jit->checked_ns < NS_PER_S / 2)
		return;
	snprintf(path, sizeof(path), "/tmp/perf-%d.map", jit->inner_pid);
	fd = target_open(jit->root >= 0 ? jit->root : store->root, path);
	/* Anyone can write to /tmp, so the file must belong to the process's user, or to root. */
	if (fd >= 0 && fstat(fd, &status) == 0 && status.st_size != jit->status.st_size &&
	    status.st_size <= SYMBOL_NAMES_LIMIT &&
	    (status.st_uid == jit->owner || status.st_uid == 0))
		file = fdopen(fd, "r");
	if (file) {
		jit->status = status;
		symbol_table_clear(&jit->table);
		perf_map_read(file, &jit->table);
		fclose(file);
	} else if (fd >= 0) {
		close(fd);
	}
	jit->checked_ns = clock_ns(CLOCK_MONOTONIC);
}

static struct defined_symbol search_table(struct object_store *store, struct location location)
{
	struct object *object = location.object;
	const struct symbol_entry *entry;
	const char *name;

	if (store->proc && object->kind == OBJECT_JIT)
		refresh_jit(store, object);
	else if (store->proc && !object->table_read && object->kind == OBJECT_ELF)
		read_program(store, object);
	else if (store->proc && !object->table_read && object->kind == OBJECT_KERNEL)
		read_kernel(store, object);
	object->table_read = true;
	object->table_used = store->age;
	entry = symbol_table_find(&object->table, location.offset);
	if (!entry && object->segments && !object->unnamed_read) {
		read_unnamed_functions(store, object);
		entry = symbol_table_find(&object->table, location.offset);
	}
	if (!entry)
		return (struct defined_symbol){ 0 };
	name = symbol_table_name(&object->table, entry);
	return (struct defined_symbol){ .offset = entry->offset,
					.size = entry->size,
					.name = *name ? name : NULL };
}

/* Two ranges that overlap are equal. */
static int compare_ranges(const void *left, const void *right)
{
	const struct found_symbol *a = left;
	const struct found_symbol *b = right;

	return (a->first > b->last) - (a->last < b->first);
}

/* Keeps a copy of a symbol, or of the gap around a location that has none. */
static void remember(struct location location, struct defined_symbol symbol)
{
	const char *name = symbol.name ? symbol.name : "";
	struct found_symbol *found = xcalloc(1, sizeof(*found) + strlen(name) + 1);
	struct found_symbol **kept;

	memcpy(found->name, name, strlen(name) + 1);
	found->first = symbol.offset;
	found->last = symbol.offset + symbol.size - 1;
	found->is_gap = symbol.size == 0;
	if (found->is_gap)
		symbol_table_gap(&location.object->table, location.offset, &found->first,
				 &found->last);
	kept = tsearch(found, &location.object->found, compare_ranges);
	if (!kept || *kept != found)
		free(found);
}

/* Samples hit few of a program's symbols. Those are kept apart, so that its table can be freed. */
struct defined_symbol lookup_symbol(struct object_store *store, struct location location)
{
	struct found_symbol key = { .first = location.offset, .last = location.offset };
	struct object *object = location.object;
	struct found_symbol **known = tfind(&key, &object->found, compare_ranges);
	struct defined_symbol symbol;

	object->found_used = store->age;
	if (known && (*known)->is_gap)
		return (struct defined_symbol){ 0 };
	if (known)
		return (struct defined_symbol){ .offset = (*known)->first,
						.size = (*known)->last - (*known)->first + 1,
						.name = (*known)->name[0] ? (*known)->name : NULL };
	symbol = search_table(store, location);
	if (object->segments && object->table.count > 0)
		remember(location, symbol);
	return symbol;
}

static void close_lines(struct object_store *store)
{
	while (store->with_lines_count > 0) {
		struct object *object = store->with_lines[--store->with_lines_count];

		line_reader_close(object->lines);
		object->lines = NULL;
	}
}

static void drop_table(const void *node, VISIT visit, int depth)
{
	struct object *object = *(struct object *const *)node;

	(void)visit, (void)depth;
	if (object->kind == OBJECT_ELF || object->kind == OBJECT_KERNEL) {
		symbol_table_clear(&object->table);
		object->table_read = false;
	}
}

void lookup_trim(struct object_store *store)
{
	close_lines(store);
	if (store->proc)
		twalk(store->tree, drop_table);
	malloc_trim(0);
}

/* The kernel's table stays because it is slow to read, and a JIT's because its map may be gone. */
static void expire_object(const void *node, VISIT visit, void *context)
{
	struct object *object = *(struct object *const *)node;
	const struct object_store *store = context;

	(void)visit;
	if (object->segments && object->table.count > 0 &&
	    store->age - object->table_used >= IDLE_LIMIT) {
		symbol_table_clear(&object->table);
		object->table_read = false;
	}
	if (store->age - object->found_used == IDLE_LIMIT) {
		tdestroy(object->found, free);
		tdestroy(object->sources, free);
		object->found = object->sources = NULL;
	}
}

void lookup_expire(struct object_store *store)
{
	if (!store->proc)
		return;
	store->age++;
	twalk_r(store->tree, expire_object, store);
	if (store->age - store->lines_used >= IDLE_LIMIT)
		close_lines(store);
	/* A ranking leaves megabytes free in the middle of the heap, which malloc would keep. */
	malloc_trim(0);
}

static void open_lines(struct object_store *store, struct object *program)
{
	int fd = object_open(store, program);
	size_t total = 0;

	for (size_t i = 0; i < store->with_lines_count; i++)
		total += line_reader_size(store->with_lines[i]->lines);
	if (total > DWARF_BUDGET)
		close_lines(store);
	if (fd >= 0) {
		int debug;

		program->lines = line_reader_open(fd);
		debug = program->lines ? -1 : open_debug_file(store, program, fd);
		if (debug >= 0) {
			program->lines = line_reader_open(debug);
			close(debug);
		}
		close(fd);
	}
	if (program->lines)
		*APPEND(store->with_lines, store->with_lines_count) = program;
	program->has_no_lines = !program->lines;
}

static int compare_sources(const void *left, const void *right)
{
	const struct found_source *a = left;
	const struct found_source *b = right;

	return (a->offset > b->offset) - (a->offset < b->offset);
}

const char *lookup_source(struct object_store *store, struct location location)
{
	struct found_source key = { .offset = location.offset };
	struct object *object = location.object;
	struct found_source **known;

	for (size_t i = 0; i < object->defined_count; i++)
		if (location.offset - object->defined[i].offset < object->defined[i].size)
			return object->defined[i].source;
	if (!object->segments || object->has_no_lines)
		return NULL;
	known = tfind(&key, &object->sources, compare_sources);
	if (!known) {
		struct found_source *found;
		char *text;

		store->lines_used = store->age;
		if (!object->lines)
			open_lines(store, object);
		text = object->lines ? line_reader_find(object->lines, location.offset) : NULL;
		found = xcalloc(1, sizeof(*found) + (text ? strlen(text) : 0) + 1);
		found->offset = location.offset;
		if (text)
			memcpy(found->text, text, strlen(text) + 1);
		free(text);
		known = tsearch(found, &object->sources, compare_sources);
		if (!known)
			abort();
	}
	return (*known)->text[0] ? (*known)->text : NULL;
}
