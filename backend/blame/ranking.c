#include "backend/blame/ranking.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

#include "backend/blame/sample.h"

enum { NAME_SIZE = 512, MOST_CALLERS = 16, MOST_ACCESSES = 16 };

/* Reading one library's DWARF can cost more than all the sampling, so minor ones get no lines. */
#define LEAST_SHARE_FOR_SOURCE 0.05

struct ranker {
	struct ranking *ranking;
	const struct tally *tally;
	struct symbols *symbols;
	const struct cha_hash *hash;
	bool last;
	struct tally_table objects; /* the weight of each object's code, sorted */
	size_t listed_objects;	    /* Only this many are heavy enough to have a function listed. */
};

/* A grouping returns the key that an entry is merged under. */
typedef struct tally_key grouping(const struct ranker *ranker, const struct tally_key *key);

static struct tally_key by_symbol(const struct ranker *ranker, const struct tally_key *key)
{
	struct tally_key folded = *key;

	tally_key_fold(&folded, ranker->symbols);
	return folded;
}

static struct tally_key by_process_name(const struct ranker *ranker, const struct tally_key *key)
{
	struct tally_key name = { 0 };

	(void)ranker;
	memcpy(name.process, key->process, sizeof(name.process));
	return name;
}

static struct tally_key by_object(const struct ranker *ranker, const struct tally_key *key)
{
	(void)ranker;
	return (struct tally_key){ .code.object = key->code.object };
}

/* An object with too few samples to be listed is left unmerged, so its symbols are not read. */
static struct tally_key by_function(const struct ranker *ranker, const struct tally_key *key)
{
	struct tally_key object = by_object(ranker, key);
	const struct tally_entry *entry = tally_table_find(&ranker->objects, &object);
	bool listed = entry && entry < ranker->objects.entries + ranker->listed_objects;

	return listed ? by_symbol(ranker, key) : *key;
}

/* Data that is in no variable is listed by mapping, and its key has a `number` of 1. */
static struct tally_key by_variable(const struct ranker *ranker, const struct tally_key *key)
{
	struct tally_key variable = by_symbol(ranker, key);
	struct location start;
	enum object_kind kind = object_kind(key->other.object);

	if ((kind != OBJECT_ELF && kind != OBJECT_KERNEL) ||
	    !symbols_find(ranker->symbols, variable.other, &start)) {
		variable.other.offset = 0;
		variable.number = 1;
	}
	return variable;
}

static struct tally_key by_line(const struct ranker *ranker, const struct tally_key *key)
{
	(void)ranker;
	return tally_line_key(key);
}

static struct tally_key by_access(const struct ranker *ranker, const struct tally_key *key)
{
	return by_symbol(ranker, &(struct tally_key){ .code = key->code,
						      .number = key->number,
						      .write = key->write });
}

/*
 * Returns true if `entry` should replace `best` as the address that stands for a merged entry. An
 * exact address beats one that was folded into its symbol, and otherwise the heavier wins.
 */
static bool is_better_example(const struct tally_entry *entry, const struct tally_entry *best)
{
	return entry->key.folded == best->key.folded ? entry->weight > best->weight
						     : best->key.folded;
}

/* Returns the heaviest `rows` groups of entries, sorted. The caller clears the table. */
static struct tally_table merge(const struct ranker *ranker, const struct tally_entry *entries,
				size_t count, grouping *group, size_t rows)
{
	struct tally_table merged;

	tally_table_init(&merged, MAX(count, 1));
	for (const struct tally_entry *entry = entries; entry < entries + count; entry++) {
		struct tally_entry part = *entry;
		struct tally_entry *sum;

		part.key = group(ranker, &entry->key);
		part.heaviest = entry;
		sum = tally_table_add(&merged, &part);
		if (is_better_example(entry, sum->heaviest))
			sum->heaviest = entry;
	}
	tally_table_sort(&merged, rows);
	return merged;
}

/* Makes the ranking own a block of memory, and returns the block. */
static void *own(const struct ranker *ranker, void *block)
{
	*APPEND(ranker->ranking->blocks, ranker->ranking->block_count) = block;
	return block;
}

static const char *process_name(const struct ranker *ranker, const struct tally_key *key)
{
	return *key->process ? own(ranker, xstrdup(key->process)) : NULL;
}

static const char *function_name(const struct ranker *ranker, struct location code)
{
	char name[NAME_SIZE];

	symbols_name(ranker->symbols, symbols_start(ranker->symbols, code), name, sizeof(name));
	return own(ranker, xstrdup(name));
}

static const char *source_line(const struct ranker *ranker, struct location code)
{
	char source[NAME_SIZE];

	if (!symbols_source(ranker->symbols, code, source, sizeof(source)))
		return NULL;
	return own(ranker, xstrdup(source));
}

/* Returns a name such as "counters+0x48". Memory with no variable gets that of its mapping. */
static const char *data_name(const struct ranker *ranker, struct location data)
{
	enum object_kind kind = object_kind(data.object);
	struct location start;
	char name[NAME_SIZE];

	if (kind != OBJECT_ELF && kind != OBJECT_KERNEL && kind != OBJECT_FILE)
		return own(ranker, xstrdup(object_name(data.object)));
	symbols_name(ranker->symbols, data, name, sizeof(name));
	if (!symbols_find(ranker->symbols, data, &start) || start.offset == data.offset)
		return own(ranker, xstrdup(name));
	return own(ranker, xasprintf("%s+0x%" PRIx64, name, data.offset - start.offset));
}

static double mean_latency(const struct tally_entry *entry)
{
	return entry->load_weight > 0 ? entry->latency / entry->load_weight : 0;
}

static struct blame_function function_row(const struct ranker *ranker,
					  const struct tally_entry *entry, struct location code)
{
	return (struct blame_function){
		.name = function_name(ranker, code),
		.object = own(ranker, xstrdup(object_name(code.object))),
		.process = process_name(ranker, &entry->key),
		.pid = entry->key.pid,
		.share = entry->weight / ranker->tally->weight,
		.latency = mean_latency(entry),
		.node = vote_winner(entry->thread_node),
	};
}

/* The final ranking holds one object's DWARF at a time, which halves the peak memory. */
static void add_sources(const struct ranker *ranker, const struct tally_table *functions)
{
	for (size_t at = 0; at < ranker->objects.count; at++) {
		const struct tally_entry *object = &ranker->objects.entries[at];

		if (object->weight < LEAST_SHARE_FOR_SOURCE * ranker->tally->weight)
			break;
		if (ranker->last)
			symbols_trim(ranker->symbols);
		for (size_t i = 0; i < functions->count; i++) {
			struct location code = functions->entries[i].heaviest->key.code;

			if (code.object == object->key.code.object)
				ranker->ranking->result.functions[i].source =
					source_line(ranker, code);
		}
	}
}

static void rank_processes(const struct ranker *ranker, size_t rows)
{
	const struct tally_table *all = &ranker->tally->processes;
	struct blame_result *result = &ranker->ranking->result;
	struct tally_table names = merge(ranker, all->entries, all->count, by_process_name, rows);

	for (const struct tally_entry *name = names.entries; name < names.entries + names.count;
	     name++) {
		int count = 0;

		for (size_t i = 0; i < all->count; i++)
			count += strcmp(all->entries[i].key.process, name->key.process) == 0;
		*APPEND(result->processes, result->process_count) = (struct blame_process){
			.name = process_name(ranker, &name->key),
			.count = count,
			.pid = count == 1 ? name->heaviest->key.pid : -1,
			.share = name->weight / ranker->tally->weight,
		};
	}
	own(ranker, result->processes);
	tally_table_clear(&names);
}

/*
 * Returns how many objects, heaviest first, could have a function in the top `rows`. The symbols of
 * the others need not be read.
 */
static size_t count_listed_objects(const struct ranker *ranker, size_t rows)
{
	const struct tally_table *code = &ranker->tally->code;
	struct tally_table functions;
	size_t count;

	tally_table_init(&functions, MAX(code->count, 1));
	for (count = 0; count < ranker->objects.count; count++) {
		const struct tally_entry *object = &ranker->objects.entries[count];
		size_t heavier = 0;

		for (size_t i = 0; i < functions.count; i++)
			heavier += functions.entries[i].weight >= object->weight;
		if (heavier >= rows)
			break;
		for (size_t i = 0; i < code->count; i++) {
			struct tally_entry part;

			if (code->entries[i].key.code.object != object->key.code.object)
				continue;
			part = code->entries[i];
			tally_key_fold(&part.key, ranker->symbols);
			tally_table_add(&functions, &part);
		}
	}
	tally_table_clear(&functions);
	return count;
}

static void rank_functions(const struct ranker *ranker, size_t rows)
{
	const struct tally *tally = ranker->tally;
	struct blame_result *result = &ranker->ranking->result;
	struct tally_table functions =
		merge(ranker, tally->code.entries, tally->code.count, by_function, rows);
	struct tally_table calls =
		merge(ranker, tally->calls.entries, tally->calls.count, by_function, SIZE_MAX);

	result->functions = own(ranker, xcalloc(functions.count, sizeof(*result->functions)));
	result->function_count = functions.count;
	for (size_t i = 0; i < functions.count; i++)
		result->functions[i] =
			function_row(ranker, &functions.entries[i], functions.entries[i].key.code);
	for (size_t i = 0; i < calls.count; i++) {
		struct tally_key key = calls.entries[i].key;
		const struct tally_entry *callee;
		struct blame_function *row;

		key.other = (struct location){ 0 };
		callee = tally_table_find(&functions, &key);
		row = callee ? &result->functions[callee - functions.entries] : NULL;
		if (row && row->caller_count < MOST_CALLERS)
			*APPEND(row->callers, row->caller_count) =
				function_row(ranker, &calls.entries[i], calls.entries[i].key.other);
	}
	for (size_t i = 0; i < result->function_count; i++)
		own(ranker, result->functions[i].callers);
	add_sources(ranker, &functions);
	tally_table_clear(&functions);
	tally_table_clear(&calls);
}

static void rank_data(const struct ranker *ranker, size_t rows)
{
	const struct tally *tally = ranker->tally;
	struct blame_result *result = &ranker->ranking->result;
	struct tally_table data =
		merge(ranker, tally->data.entries, tally->data.count, by_variable, rows);

	for (const struct tally_entry *entry = data.entries; entry < data.entries + data.count;
	     entry++) {
		struct location where = entry->key.other;

		*APPEND(result->data, result->data_count) = (struct blame_data){
			.name = entry->key.number ? own(ranker, xstrdup(object_name(where.object)))
						  : data_name(ranker, where),
			.process = process_name(ranker, &entry->key),
			.pid = entry->key.pid,
			.share = entry->weight / tally->weight,
			.latency = mean_latency(entry),
			.node = vote_winner(entry->data_node),
			.thread_node = vote_winner(entry->thread_node),
		};
	}
	own(ranker, result->data);
	tally_table_clear(&data);
}

/* This records which threads did something: none, one (and which), or several. */
struct thread_set {
	unsigned int tid;
	int count; /* 0, 1, or 2 for several */
};

static void thread_set_add(struct thread_set *set, unsigned int tid)
{
	if (set->count == 0)
		*set = (struct thread_set){ tid, 1 };
	else if (set->tid != tid)
		set->count = 2;
}

static bool has_other_thread(struct thread_set set, unsigned int tid)
{
	return set.count > 1 || (set.count == 1 && set.tid != tid);
}

/*
 * A load that found the line modified is true sharing if another thread writes its offset, and
 * false sharing if other threads write only elsewhere in the line. The majority decides. Samples do
 * not give the size of an access, so accesses that overlap from different offsets count as false.
 */
static enum sharing judge_sharing(const struct tally_entry *accesses, size_t count)
{
	struct thread_set writers[LINE_BYTES] = { 0 }, line_writers = { 0 };
	double same = 0, elsewhere = 0;

	for (const struct tally_entry *access = accesses; access < accesses + count; access++) {
		if (!access->key.write)
			continue;
		thread_set_add(&writers[access->key.number % LINE_BYTES], access->key.tid);
		thread_set_add(&line_writers, access->key.tid);
	}
	for (const struct tally_entry *access = accesses; access < accesses + count; access++) {
		if (has_other_thread(writers[access->key.number % LINE_BYTES], access->key.tid))
			same += access->load_weight;
		else if (has_other_thread(line_writers, access->key.tid))
			elsewhere += access->load_weight;
	}
	if (same + elsewhere == 0)
		return SHARING_UNKNOWN;
	return same >= elsewhere ? SHARING_TRUE : SHARING_FALSE;
}

/* Counts the threads that made the accesses which by_access() merges under `key`. */
static int count_threads(const struct ranker *ranker, const struct tally_entry *accesses,
			 size_t count, const struct tally_key *key)
{
	struct tally_table threads;
	int found;

	tally_table_init(&threads, count);
	for (const struct tally_entry *access = accesses; access < accesses + count; access++)
		if (access->key.number == key->number && access->key.write == key->write &&
		    by_access(ranker, &access->key).code.offset == key->code.offset)
			tally_table_add(&threads,
					&(struct tally_entry){ .key.tid = access->key.tid });
	found = (int)threads.count;
	tally_table_clear(&threads);
	return found;
}

static void rank_accesses(const struct ranker *ranker, const struct tally_key *line,
			  struct blame_line *row)
{
	const struct tally_table *all = &ranker->tally->accesses;
	struct tally_entry *accesses = NULL;
	struct tally_table merged;
	size_t count = 0;

	for (size_t i = 0; i < all->count; i++) {
		struct tally_key key = tally_line_key(&all->entries[i].key);

		if (key.number == line->number && key.pid == line->pid)
			*APPEND(accesses, count) = all->entries[i];
	}
	if (ranker->tally->recipe->keep == ACCESS_HITM)
		row->sharing = judge_sharing(accesses, count);
	merged = merge(ranker, accesses, count, by_access, MOST_ACCESSES);
	for (const struct tally_entry *entry = merged.entries;
	     entry < merged.entries + merged.count; entry++) {
		int threads = count_threads(ranker, accesses, count, &entry->key);

		*APPEND(row->accesses, row->access_count) = (struct blame_access){
			.offset = (int)(entry->key.number % LINE_BYTES),
			.write = entry->key.write,
			.variable = data_name(ranker, entry->heaviest->key.other),
			.function = function_name(ranker, entry->key.code),
			.source = source_line(ranker, entry->heaviest->key.code),
			.threads = threads,
			.tid = threads == 1 ? (int)entry->heaviest->key.tid : -1,
			.share = entry->weight / ranker->tally->weight,
		};
	}
	own(ranker, row->accesses);
	tally_table_clear(&merged);
	free(accesses);
}

/* A line is homed in the socket whose memory holds it, and the hash gives the slice there. */
static const char *slice_name(const struct ranker *ranker, const struct tally_key *line, int node)
{
	const struct machine *machine = ranker->tally->machine;
	int slice =
		ranker->hash && line->physical ? cha_hash_slice(ranker->hash, line->number) : -1;

	for (size_t i = 0; slice >= 0 && i < machine->node_count; i++)
		if (machine->nodes[i].id == node && machine->nodes[i].socket >= 0)
			return own(ranker,
				   xasprintf("socket%d/cha%d", machine->nodes[i].socket, slice));
	return NULL;
}

/* A line is named after its most used variable, with the line's offset if it starts inside that. */
static const char *line_name(const struct ranker *ranker, const struct tally_entry *access)
{
	struct location line = access->key.other, variable;

	line.offset -= MIN(line.offset, access->address % LINE_BYTES);
	if (symbols_find(ranker->symbols, access->key.other, &variable))
		line.offset = MAX(line.offset, variable.offset);
	return data_name(ranker, line);
}

static void rank_lines(const struct ranker *ranker, size_t rows)
{
	const struct tally *tally = ranker->tally;
	struct blame_result *result = &ranker->ranking->result;
	struct tally_table lines =
		merge(ranker, tally->accesses.entries, tally->accesses.count, by_line, rows);

	for (const struct tally_entry *line = lines.entries; line < lines.entries + lines.count;
	     line++) {
		struct blame_line *row = APPEND(result->lines, result->line_count);

		*row = (struct blame_line){
			.address = line->heaviest->address & ~(uint64_t)(LINE_BYTES - 1),
			.name = line_name(ranker, line->heaviest),
			.process = process_name(ranker, &line->heaviest->key),
			.pid = line->heaviest->key.pid,
			.share = line->weight / tally->weight,
			.node = vote_winner(line->data_node),
			.cha = slice_name(ranker, &line->key, vote_winner(line->data_node)),
		};
		/* Only load and store samples say whether an access reads or writes. */
		if (tally->recipe->keep)
			rank_accesses(ranker, &line->key, row);
	}
	own(ranker, result->lines);
	tally_table_clear(&lines);
}

static double total_weight(const struct tally_table *table)
{
	double weight = 0;

	for (size_t i = 0; i < table->count; i++)
		weight += table->entries[i].weight;
	return weight;
}

struct ranking *ranking_new(const struct tally *tally, size_t rows, const struct cha_hash *hash,
			    bool last)
{
	struct ranking *ranking = xcalloc(1, sizeof(*ranking));
	struct ranker ranker = { .ranking = ranking,
				 .tally = tally,
				 .symbols = tally->host->symbols,
				 .hash = hash,
				 .last = last };

	ranking->result.samples = tally->samples;
	ranking->result.lost = tally->lost;
	ranking->result.has_addresses = tally->recipe->sample_type & PERF_SAMPLE_ADDR;
	if (tally->weight == 0)
		return ranking;
	ranking->result.unlisted = MAX(0, 1 - total_weight(&tally->code) / tally->weight);
	if (rows == 0)
		return ranking;
	ranker.objects =
		merge(&ranker, tally->code.entries, tally->code.count, by_object, SIZE_MAX);
	ranker.listed_objects = count_listed_objects(&ranker, rows);
	rank_processes(&ranker, rows);
	rank_data(&ranker, rows);
	rank_lines(&ranker, rows);
	rank_functions(&ranker, rows);
	tally_table_clear(&ranker.objects);
	return ranking;
}

void ranking_free(struct ranking *ranking)
{
	if (!ranking)
		return;
	for (size_t i = 0; i < ranking->block_count; i++)
		free(ranking->blocks[i]);
	free(ranking->blocks);
	free(ranking);
}

void ranking_each_stack(const struct tally *tally,
			void (*visit)(void *context, const struct blame_stack *stack),
			void *context)
{
	char(*names)[NAME_SIZE] = xcalloc(STACK_FRAMES, NAME_SIZE);
	const char *frames[STACK_FRAMES];
	uint64_t dropped = tally->samples - (uint64_t)total_weight(&tally->stacks);

	for (size_t i = 0; i < tally->stacks.count; i++) {
		const struct tally_entry *entry = &tally->stacks.entries[i];
		struct blame_stack stack = {
			.process = *entry->key.process ? entry->key.process : NULL,
			.pid = entry->key.pid,
			.frames = frames,
			.samples = (uint64_t)entry->weight,
		};

		for (; entry->frames[stack.depth].object; stack.depth++) {
			symbols_name(tally->host->symbols, entry->frames[stack.depth],
				     names[stack.depth], NAME_SIZE);
			frames[stack.depth] = names[stack.depth];
		}
		visit(context, &stack);
	}
	if (dropped > 0)
		visit(context, &(struct blame_stack){
				       .process = "[rare stacks]", .pid = -1, .samples = dropped });
	free(names);
}
