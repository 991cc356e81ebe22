#include "backend/blame/tally.h"

#include <stdlib.h>

#include "backend/blame/sample.h"

/* A full table takes under 2 MB. Stacks are kept only for the length of one command. */
enum { TABLE_LIMIT = 1 << 14, STACK_LIMIT = 1 << 16 };

void tally_init(struct tally *tally, struct sample_host *host, const struct machine *machine,
		const struct recipe *recipe, bool keeps_stacks)
{
	*tally = (struct tally){
		.host = host, .machine = machine, .recipe = recipe, .keeps_stacks = keeps_stacks
	};
	tally_table_init(&tally->processes, TABLE_LIMIT);
	tally_table_init(&tally->code, TABLE_LIMIT);
	tally_table_init(&tally->calls, TABLE_LIMIT);
	tally_table_init(&tally->data, TABLE_LIMIT);
	tally_table_init(&tally->accesses, TABLE_LIMIT);
	tally_table_init(&tally->contended, TABLE_LIMIT);
	tally_table_init(&tally->stacks, keeps_stacks ? STACK_LIMIT : 1);
}

void tally_clear(struct tally *tally)
{
	for (size_t i = 0; i < tally->stacks.count; i++)
		free(tally->stacks.entries[i].frames);
	tally_table_clear(&tally->processes);
	tally_table_clear(&tally->code);
	tally_table_clear(&tally->calls);
	tally_table_clear(&tally->data);
	tally_table_clear(&tally->accesses);
	tally_table_clear(&tally->contended);
	tally_table_clear(&tally->stacks);
}

/* Adds an entry. If the table is full, its lighter half is dropped first. */
static struct tally_entry *add_or_drop(struct tally_table *table, const struct tally_entry *entry)
{
	if (table->count == table->limit)
		tally_table_sort(table, table->limit / 2);
	return tally_table_add(table, entry);
}

/*
 * Adds an entry. If the table is full, all but its heaviest addresses are first merged into their
 * functions or variables, which changes no share. Entries are dropped only if that frees too few.
 */
static void add_or_fold(struct tally *tally, struct tally_table *table,
			const struct tally_entry *entry)
{
	if (table->count == table->limit) {
		tally_table_sort(table, table->limit);
		tally_table_fold(table, table->limit / 8, tally->host->symbols);
		if (table->count > table->limit * 3 / 4)
			tally_table_sort(table, table->limit * 3 / 4);
	}
	tally_table_add(table, entry);
}

static bool is_kernel_address(uint64_t address)
{
	return address >> 63;
}

/* Processes that share memory share its physical addresses, and all of them share the kernel. */
struct tally_key tally_line_key(const struct tally_key *access)
{
	return (struct tally_key){
		.number = access->number & ~(uint64_t)(LINE_BYTES - 1),
		.physical = access->physical,
		.pid = access->physical || is_kernel_address(access->number) ? 0 : access->pid,
	};
}

static bool is_code(struct location location)
{
	enum object_kind kind = object_kind(location.object);

	return kind == OBJECT_ELF || kind == OBJECT_JIT || kind == OBJECT_KERNEL;
}

/* Locates up to `limit` frames of a sample, starting with its own. Returns their number. */
static size_t locate_frames(struct symbols *symbols, const struct perf_sample *sample,
			    struct location *frames, size_t limit)
{
	bool returns = false; /* The first address after a marker is not a return address. */
	bool in_user_mode = false;
	size_t depth = 0;

	for (size_t i = 0; i < sample->chain_length && depth < limit; i++) {
		uint64_t address = sample->chain[i];

		if (address >= (uint64_t)PERF_CONTEXT_MAX) {
			in_user_mode = address == (uint64_t)PERF_CONTEXT_USER;
			returns = false;
			continue;
		}
		/* A stack may end with 0, and user code never returns into the kernel. */
		if (address == 0 || (in_user_mode && is_kernel_address(address)))
			break;
		/* A return address is past its call, and so may be past the end of the caller. */
		frames[depth] = symbols_locate(symbols, sample->pid, address - returns);
		/* Code without frame pointers leads the kernel to data, and the rest is garbage. */
		if (depth > 0 && !is_code(frames[depth]))
			break;
		depth++;
		returns = true;
	}
	frames[0] = symbols_locate(symbols, sample->pid, sample->ip);
	return depth ? depth : 1;
}

/* A stack is kept by its functions, because there are far more stacks of addresses. */
static void add_stack(struct tally *tally, struct tally_key key, struct location *frames,
		      size_t depth)
{
	struct tally_table *stacks = &tally->stacks;
	struct tally_entry *entry;

	for (size_t i = 0; i < depth; i++) {
		frames[i] = symbols_start(tally->host->symbols, frames[i]);
		key.number = tally_hash(key.number, (uintptr_t)frames[i].object);
		key.number = tally_hash(key.number, frames[i].offset);
	}
	frames[depth].object = NULL;
	if (stacks->count == stacks->limit) {
		tally_table_sort(stacks, stacks->limit);
		while (stacks->count > stacks->limit / 2)
			free(stacks->entries[--stacks->count].frames);
		tally_table_sort(stacks, stacks->count);
	}
	entry = tally_table_add(stacks, &(struct tally_entry){ .key = key, .weight = 1 });
	if (!entry->frames)
		entry->frames = xmemdup(frames, (depth + 1) * sizeof(*frames));
}

static void add_data(struct tally *tally, struct tally_entry entry, struct tally_key access)
{
	enum object_kind kind;

	entry.key.other = symbols_locate(tally->host->symbols, entry.key.pid, entry.address);
	access.other = entry.key.other;
	kind = object_kind(entry.key.other.object);
	/* Memory that has no variables is listed by mapping. */
	if (kind != OBJECT_ELF && kind != OBJECT_KERNEL)
		entry.key.other.offset = 0;
	add_or_fold(tally, &tally->data, &entry);
	entry.key = access;
	add_or_drop(&tally->accesses, &entry);
}

/* Returns true if the recipe wants a sample. A store is wanted only if its line is contended. */
static bool keeps(struct tally *tally, unsigned int flags, const struct tally_key *access)
{
	struct tally_entry line = { .key = tally_line_key(access), .weight = 1 };
	unsigned int wanted = tally->recipe->keep;

	if (wanted == ACCESS_HITM && flags & ACCESS_HITM)
		add_or_drop(&tally->contended, &line);
	if (wanted == ACCESS_HITM && flags & ACCESS_STORE)
		return tally_table_find(&tally->contended, &line.key) != NULL;
	return (flags & wanted) == wanted;
}

static int data_node(struct tally *tally, const struct perf_sample *sample)
{
	if (tally->machine->node_count == 1)
		return tally->machine->nodes->id;
	return sample->physical ? tally->host->ops->node_of(tally->host, sample->physical) : -1;
}

static void add_sample(struct tally *tally, const struct perf_sample *sample, const struct cpu *cpu)
{
	struct symbols *symbols = tally->host->symbols;
	unsigned int flags = sample_access(sample->source);
	/* Loads and stores have unrelated periods, so for contention each sample weighs the same.
	 */
	double weight = tally->recipe->keep == ACCESS_HITM ? 1 : (double)sample->period;
	struct location frames[STACK_FRAMES + 1];
	struct tally_key process = { .pid = sample->pid };
	struct tally_key access = {
		.number = sample->physical ? sample->physical : sample->address,
		.physical = sample->physical != 0,
		.pid = sample->pid,
		.tid = (unsigned int)sample->tid,
		.write = !!(flags & (ACCESS_STORE | ACCESS_LOCKED)),
	};
	struct tally_entry entry;
	size_t depth;
	int node;

	if (!keeps(tally, flags, &access))
		return;
	tally->samples++;
	tally->weight += weight;
	node = data_node(tally, sample);
	depth = locate_frames(symbols, sample, frames, tally->keeps_stacks ? STACK_FRAMES : 2);
	strncpy(process.process, symbols_process_name(symbols, sample->pid),
		sizeof(process.process) - 1);
	entry = (struct tally_entry){
		.key = process,
		.weight = weight,
		.load_weight = flags & ACCESS_LOAD ? weight : 0,
		.latency = flags & ACCESS_LOAD ? weight * (double)sample->latency : 0,
		.thread_node = { cpu->node, (float)weight },
		.data_node = { node, node < 0 ? 0 : (float)weight },
		.address = sample->address,
	};
	add_or_drop(&tally->processes, &entry);
	if (sample->address) {
		access.code = frames[0];
		memcpy(access.process, process.process, sizeof(access.process));
		add_data(tally, entry, access);
	}
	entry.key.code = frames[0];
	add_or_fold(tally, &tally->code, &entry);
	if (tally->keeps_stacks) {
		add_stack(tally, process, frames, depth);
	} else if (depth > 1) {
		entry.key.other = frames[1];
		add_or_fold(tally, &tally->calls, &entry);
	}
}

void tally_record(void *context, const struct perf_event_header *record, const struct cpu *cpu)
{
	struct tally *tally = context;
	struct perf_sample sample;

	if (record->type != PERF_RECORD_SAMPLE)
		tally->lost += record_apply(record, tally->host->symbols);
	else if (sample_decode(&sample, record, tally->recipe->sample_type))
		add_sample(tally, &sample, cpu);
}
