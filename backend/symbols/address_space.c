#include "backend/symbols/address_space.h"

#include <limits.h>
#include <stdlib.h>

#include "backend/symbols/text_tables.h"

enum {
	MAPPING_LIMIT = 1 << 17, /* This is twice the default of vm.max_map_count. */
	PROGRAM_MAPPINGS = 8,	 /* A program's data lies within this many mappings of its code. */
};

/* Returns the index of the first mapping that ends after `address`, or the count if none does. */
static size_t first_after(const struct address_space *space, uint64_t address)
{
	size_t low = 0;
	size_t high = space->count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (space->mappings[middle].end <= address)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

void address_space_map(struct address_space *space, struct object_store *store,
		       struct mapping mapping)
{
	size_t first = first_after(space, mapping.start);
	size_t last = first;
	struct mapping pieces[3];
	size_t count = 0;

	while (last < space->count && space->mappings[last].start < mapping.end)
		last++;
	if (first < last && space->mappings[first].start < mapping.start) {
		pieces[count] = space->mappings[first];
		pieces[count++].end = mapping.start;
	}
	pieces[count++] = mapping;
	if (first < last && space->mappings[last - 1].end > mapping.end) {
		pieces[count] = space->mappings[last - 1];
		pieces[count].file_offset += mapping.end - pieces[count].start;
		pieces[count++].start = mapping.end;
	}
	for (size_t i = 0; i < count; i++)
		pieces[i].object->mappings++;
	for (size_t i = first; i < last; i++)
		object_unmap(store, space->mappings[i].object);

	if (space->count + count > space->capacity) {
		space->capacity = space->count + space->count / 2 + 16;
		space->mappings = xreallocarray(space->mappings, space->capacity, sizeof(mapping));
	}
	memmove(space->mappings + first + count, space->mappings + last,
		(space->count - last) * sizeof(mapping));
	memcpy(space->mappings + first, pieces, count * sizeof(mapping));
	space->count = space->count + count - (last - first);
}

void address_space_map_record(struct address_space *space, struct object_store *store,
			      const struct mapping_record *record)
{
	if (record->start + record->length <= record->start)
		return;
	/* Unmapped ranges pile up in a process that keeps mapping new ones, so it is read afresh.
	 */
	if (space->count >= MAPPING_LIMIT) {
		address_space_clear(space, store);
		space->complete = false;
	}
	address_space_map(space, store,
			  (struct mapping){ .start = record->start,
					    .end = record->start + record->length,
					    .file_offset = record->file_offset,
					    .object = object_mapped(store, record),
					    .executable = record->executable });
}

void address_space_clear(struct address_space *space, struct object_store *store)
{
	for (size_t i = 0; i < space->count; i++)
		object_unmap(store, space->mappings[i].object);
	free(space->mappings);
	space->mappings = NULL;
	space->count = space->capacity = 0;
}

static FILE *open_proc(const struct object_store *store, int pid, const char *name)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "%s/%d/%s", store->proc, pid, name);
	return store->proc ? fopen(path, "re") : NULL;
}

void address_space_complete(struct address_space *space, struct object_store *store)
{
	struct address_space current = { 0 };
	struct mapping_record record;
	struct text line = { 0 };
	FILE *file;

	if (space->complete)
		return;
	space->complete = true;
	file = open_proc(store, space->pid, "comm");
	if (file) {
		size_t length = fread(space->name, 1, sizeof(space->name), file);

		if (length > 0)
			space->name[length - 1] = '\0';
		fclose(file);
	}
	file = open_proc(store, live_thread(store, space->pid), "maps");
	if (!file)
		return;
	while (current.count < MAPPING_LIMIT / 2 && maps_next(file, &line, &record))
		address_space_map_record(&current, store, &record);
	fclose(file);
	text_clear(&line);

	/* The current mappings replace those from perf's records wherever they overlap. */
	for (size_t i = 0; i < current.count; i++)
		address_space_map(space, store, current.mappings[i]);
	address_space_clear(&current, store);
}

/* Locates an address in any segment of the program whose code `code` maps, if it lies in one. */
static bool locate_in_program(struct address_space *space, struct object_store *store,
			      const struct mapping *code, uint64_t address,
			      struct location *location)
{
	struct object *program =
		object_program(store, code->object, space->pid, code->start, code->end);
	const struct elf_segment *text = NULL;
	uint64_t offset;

	for (size_t i = 0; program && i < program->segment_count && !text; i++) {
		const struct elf_segment *segment = &program->segments[i];

		if (segment->executable &&
		    segment->file_offset < code->file_offset + (code->end - code->start) &&
		    segment->file_offset + segment->file_size > code->file_offset)
			text = segment;
	}
	if (!text)
		return false;
	offset = address - code->start + code->file_offset - text->file_offset + text->address;
	for (size_t i = 0; i < program->segment_count; i++) {
		if (offset - program->segments[i].address < program->segments[i].memory_size) {
			*location = (struct location){ program, offset };
			return true;
		}
	}
	return false;
}

struct location address_space_locate(struct address_space *space, struct object_store *store,
				     uint64_t address)
{
	size_t at = first_after(space, address);
	const struct mapping *own = at < space->count && space->mappings[at].start <= address
					    ? &space->mappings[at]
					    : NULL;
	bool anonymous = !own || own->object->kind == OBJECT_ANONYMOUS;
	struct location location = { .offset = address };

	if (own && own->executable && locate_in_program(space, store, own, address, &location))
		return location;
	/*
	 * File offsets cannot place data: two segments may share a page of the file, and .bss is
	 * anonymous. The program's code shows where it was loaded, so this looks for that nearby.
	 */
	for (size_t i = at; i-- > 0 && at - i <= PROGRAM_MAPPINGS;) {
		const struct mapping *code = &space->mappings[i];

		if (!code->executable || (!anonymous && code->object != own->object))
			continue;
		if (locate_in_program(space, store, code, address, &location))
			return location;
		break;
	}
	if (!own)
		return location;
	/* lld puts read-only data before the code. */
	if (!anonymous && at + 1 < space->count && own[1].executable &&
	    own[1].object == own->object &&
	    locate_in_program(space, store, own + 1, address, &location))
		return location;

	if (own->executable && (strcmp(own->object->name, "[anon]") == 0 ||
				after_prefix(own->object->name, "[anon:") ||
				after_prefix(own->object->name, "/memfd:"))) {
		if (!space->jit)
			space->jit = object_new_jit(store, space->pid);
		return (struct location){ space->jit, address };
	}
	own->object->located = true;
	return (struct location){ own->object,
				  anonymous ? address : address - own->start + own->file_offset };
}
