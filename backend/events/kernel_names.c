/* This file lists perf's generic events, and the aliases that the kernel publishes in sysfs. */
#include <stdio.h>

#include "backend/events/registry.h"

struct generic_event {
	uint64_t config;
	const char *name;
	const char *synonym;
	const char *meaning;
};

static const struct generic_event software[] = {
	{ PERF_COUNT_SW_CPU_CLOCK, "cpu-clock", NULL, "Nanoseconds of each CPU's clock" },
	{ PERF_COUNT_SW_TASK_CLOCK, "task-clock", NULL, "Nanoseconds on a CPU" },
	{ PERF_COUNT_SW_PAGE_FAULTS, "page-faults", "faults", "Page faults" },
	{ PERF_COUNT_SW_CONTEXT_SWITCHES, "context-switches", "cs", "Switches between tasks" },
	{ PERF_COUNT_SW_CPU_MIGRATIONS, "cpu-migrations", "migrations", "Tasks that changed CPU" },
	{ PERF_COUNT_SW_PAGE_FAULTS_MIN, "minor-faults", NULL, "Page faults that needed no I/O" },
	{ PERF_COUNT_SW_PAGE_FAULTS_MAJ, "major-faults", NULL, "Page faults that needed I/O" },
	{ PERF_COUNT_SW_ALIGNMENT_FAULTS, "alignment-faults", NULL, "Unaligned accesses fixed up" },
	{ PERF_COUNT_SW_EMULATION_FAULTS, "emulation-faults", NULL, "Instructions emulated" },
	{ PERF_COUNT_SW_CGROUP_SWITCHES, "cgroup-switches", NULL, "Switches between cgroups" },
};

static const struct generic_event hardware[] = {
	{ PERF_COUNT_HW_CPU_CYCLES, "cpu-cycles", "cycles", "Unhalted core cycles" },
	{ PERF_COUNT_HW_INSTRUCTIONS, "instructions", NULL, "Instructions retired" },
	{ PERF_COUNT_HW_CACHE_REFERENCES, "cache-references", NULL, "Last-level cache requests" },
	{ PERF_COUNT_HW_CACHE_MISSES, "cache-misses", NULL, "Last-level cache misses" },
	{ PERF_COUNT_HW_BRANCH_INSTRUCTIONS, "branch-instructions", "branches",
	  "Branches retired" },
	{ PERF_COUNT_HW_BRANCH_MISSES, "branch-misses", NULL, "Mispredicted branches" },
	{ PERF_COUNT_HW_BUS_CYCLES, "bus-cycles", NULL, "Unhalted cycles of the bus clock" },
	{ PERF_COUNT_HW_STALLED_CYCLES_FRONTEND, "stalled-cycles-frontend", "idle-cycles-frontend",
	  "Cycles in which the front end delivered nothing" },
	{ PERF_COUNT_HW_STALLED_CYCLES_BACKEND, "stalled-cycles-backend", "idle-cycles-backend",
	  "Cycles in which the back end accepted no micro-ops" },
	{ PERF_COUNT_HW_REF_CPU_CYCLES, "ref-cycles", NULL, "Unhalted cycles at the TSC's rate" },
};

enum { LOADS = 1, STORES = 2, PREFETCHES = 4 };

/* The rows follow enum perf_hw_cache_id. perf also calls the LLC "L2", which would mislead. */
static const struct {
	const char *name;
	const char *meaning;
	unsigned int operations;
	const char *spellings; /* perf's other names for the cache */
} caches[] = {
	{ "L1-dcache", "the L1 data cache", LOADS | STORES | PREFETCHES, "l1-d l1d L1-data" },
	{ "L1-icache", "the L1 instruction cache", LOADS | PREFETCHES, "l1-i l1i L1-instruction" },
	{ "LLC", "the last-level cache", LOADS | STORES | PREFETCHES, "" },
	{ "dTLB", "the data TLB", LOADS | STORES | PREFETCHES, "d-tlb Data-TLB" },
	{ "iTLB", "the instruction TLB", LOADS, "i-tlb Instruction-TLB" },
	{ "branch", "the branch predictor", LOADS, "bpu btb bpc" },
	{ "node", "the local node's memory", LOADS | STORES | PREFETCHES, "" },
};

/* The indexes are enum perf_hw_cache_op_id and enum perf_hw_cache_op_result_id. */
static const struct {
	const char *name;
	const char *meaning;
} accesses[3][2] = {
	{ { "loads", "Reads of" }, { "load-misses", "Reads that miss" } },
	{ { "stores", "Writes to" }, { "store-misses", "Writes that miss" } },
	{ { "prefetches", "Prefetches into" }, { "prefetch-misses", "Prefetches that miss" } },
};

static void add_generic(struct events *events, const struct generic_event *generic,
			const char *family_name, enum encoding_type type)
{
	const struct machine *machine = events_machine(events);
	const struct pmu_family *family = machine_family(machine, family_name);
	struct event event = event_of_family(machine, family_name);
	struct event *added;
	struct error ignored;

	/* Raw bits are preferred, so the planner can apply constraints and merge duplicates. */
	if (family && family->pmu_count == 1 && family_alias(family, generic->name)) {
		event_add_terms(&event, machine, generic->name, &ignored);
	} else {
		event.encoding.type = type;
		event.encoding.config[0] = generic->config;
	}
	added = events_add(events, &event, generic->name, generic->meaning, EVENT_KERNEL);
	if (generic->synonym)
		events_add_synonym(events, added, generic->synonym);
}

static void add_cache(struct events *events, size_t cache, size_t operation, size_t result)
{
	char name[48], meaning[80];
	const struct generic_event generic = {
		.config = cache | operation << 8 | result << 16,
		.name = name,
		.meaning = meaning,
	};

	snprintf(name, sizeof(name), "%s-%s", caches[cache].name, accesses[operation][result].name);
	snprintf(meaning, sizeof(meaning), "%s %s", accesses[operation][result].meaning,
		 caches[cache].meaning);
	add_generic(events, &generic, "cpu", ENCODING_CACHE);
}

/* If `*name` starts with one of `words`, this moves it past that word and any hyphen after it. */
static bool take_word(const char **name, const char *words)
{
	char word[32];

	while (next_word(&words, word, sizeof(word))) {
		const char *rest = after_prefix(*name, word);

		if (rest && (*rest == '-' || !*rest)) {
			*name = rest + (*rest == '-');
			return true;
		}
	}
	return false;
}

const struct event *events_cache_spelling(const struct events *events, const char *name)
{
	static const char *const operations[] = {
		"load loads read",
		"store stores write",
		"prefetch prefetches speculative-read speculative-load",
	};
	size_t cache = 0, operation = 0;
	char usual[48];
	bool misses;

	while (!take_word(&name, caches[cache].name) && !take_word(&name, caches[cache].spellings))
		if (++cache == ARRAY_SIZE(caches))
			return NULL;
	/* The operation and the result may come in either order, and default to all loads. */
	misses = take_word(&name, "misses miss");
	for (size_t i = 0; i < ARRAY_SIZE(operations) && !operation; i++)
		if (take_word(&name, operations[i]))
			operation = i + 1;
	if (!misses && !take_word(&name, "refs reference ops access"))
		misses = take_word(&name, "misses miss");
	snprintf(usual, sizeof(usual), "%s-%s", caches[cache].name,
		 accesses[operation ? operation - 1 : 0][misses].name);
	return *name ? NULL : events_named(events, usual);
}

static void add_alias(struct events *events, const struct pmu_family *family,
		      const struct pmu_alias *alias)
{
	struct event event = { .encoding = encoding_of_family(family->name) };
	char name[160], meaning[200];
	struct error ignored;

	event_add_terms(&event, events_machine(events), alias->name, &ignored);
	snprintf(name, sizeof(name), "%s/%s/", family->name, alias->name);
	if (alias->unit && alias->unit[0])
		snprintf(meaning, sizeof(meaning), "The kernel's name for %s; a count is %g %s",
			 alias->terms, alias->scale, alias->unit);
	else
		snprintf(meaning, sizeof(meaning), "The kernel's name for %s", alias->terms);
	events_add(events, &event, name, meaning, EVENT_KERNEL);
}

void events_add_kernel_names(struct events *events)
{
	const struct machine *machine = events_machine(events);

	for (size_t i = 0; i < ARRAY_SIZE(software); i++)
		add_generic(events, &software[i], "software", ENCODING_RAW);
	for (size_t i = 0; i < ARRAY_SIZE(hardware); i++)
		add_generic(events, &hardware[i], "cpu", ENCODING_HARDWARE);
	for (size_t cache = 0; cache < ARRAY_SIZE(caches); cache++)
		for (size_t i = 0; i < 2 * ARRAY_SIZE(accesses); i++)
			if (caches[cache].operations & 1U << i / 2)
				add_cache(events, cache, i / 2, i % 2);
	for (size_t i = 0; i < machine->family_count; i++)
		for (size_t j = 0; j < machine->families[i].alias_count; j++)
			add_alias(events, &machine->families[i], &machine->families[i].aliases[j]);
}
