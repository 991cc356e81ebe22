#include "backend/procs/scanner.h"

#include <stdlib.h>
#include <sys/param.h>

#include "backend/base/clock.h"
#include "backend/procs/counting.h"

/*
 * To produce numa_maps the kernel walks the process's page tables, and meanwhile the process cannot
 * map memory. So the file is read seldom, and for a large process only once the user opens its row.
 */
#define NUMA_RESIDENT_LIMIT 4e9
#define NUMA_PERIOD_NS (10 * NS_PER_S)
#define NUMA_NS_PER_SCAN (10 * NS_PER_MS)
enum { NUMA_PAUSE_FACTOR = 500 }; /* The pause after a read is this many times its duration. */
enum { NUMA_MAPS_LIMIT = 16 << 20 };

struct scanner {
	struct kernel *kernel;
	const struct platform *platform;
	struct machine *machine;
	struct process_cache cache;
	struct rows rows;
	struct counting counting;
	uint64_t table_count;
	int64_t realtime_ns; /* time of the last scan */
};

struct scanner *scanner_new(struct kernel *kernel, struct proc_files *files,
			    const struct platform *platform, struct machine *machine,
			    const struct scope *scope)
{
	struct scanner *scanner = xcalloc(1, sizeof(*scanner));

	scanner->kernel = kernel;
	scanner->cache.reader.files = files;
	scanner->rows = (struct rows){ .cache = &scanner->cache, .machine = machine };
	scanner->counting.scope = scope;
	scanner->platform = platform;
	scanner->machine = machine;
	return scanner;
}

/* The counters have a catalogue and a model of their own, so they exist only while in use. */
static void drop_counters(struct counting *counting)
{
	if (!counting->counters)
		return;
	counting_stop(counting);
	task_counters_free(counting->counters);
	counting->counters = NULL;
}

void scanner_use_machine(struct scanner *scanner, const struct platform *platform,
			 struct machine *machine)
{
	scanner->platform = platform;
	scanner->rows.machine = scanner->machine = machine;
	drop_counters(&scanner->counting);
}

void scanner_free(struct scanner *scanner)
{
	struct proc_files *files;

	if (!scanner)
		return;
	files = scanner->cache.reader.files;
	drop_counters(&scanner->counting);
	counting_clear(&scanner->counting);
	free(scanner->rows.origins);
	process_cache_clear(&scanner->cache);
	files->ops->free(files);
	scanner->kernel->ops->free(scanner->kernel);
	free(scanner);
}

static int64_t now_ns(const struct scanner *scanner)
{
	return scanner->kernel->ops->now_ns(scanner->kernel, CLOCK_MONOTONIC);
}

/* Returns a row's NUMA placement, and rereads it if it is due and `end_ns` has not passed. */
static struct placement placement_of(struct scanner *scanner, struct row_origin origin,
				     uint64_t opened, int64_t end_ns)
{
	struct cached_placement *numa =
		origin.process ? &origin.process->numa : &origin.cgroup->numa;
	struct proc_reader *reader = &scanner->cache.reader;
	int64_t start_ns = now_ns(scanner);
	const char *text;

	if (origin.process && origin.process->resident_bytes > NUMA_RESIDENT_LIMIT &&
	    origin.process->id != opened) {
		if (numa->due_ns <= start_ns)
			numa->placement.state = VALUE_OFF;
		return numa->placement;
	}
	if (numa->placement.state == VALUE_ABSENT || numa->placement.state == VALUE_OFF)
		numa->placement.state = VALUE_PENDING;
	if (start_ns < numa->due_ns || start_ns > end_ns)
		return numa->placement;
	text = origin.process ? proc_read(reader, NUMA_MAPS_LIMIT, "/proc/%d/numa_maps",
					  origin.process->pid)
			      : cgroup_read(&scanner->cache, origin.cgroup, "memory.numa_stat");
	numa->placement = placement_parse(reader->text.length < NUMA_MAPS_LIMIT ? text : NULL);
	numa->due_ns =
		start_ns + MAX(NUMA_PERIOD_NS, NUMA_PAUSE_FACTOR * (now_ns(scanner) - start_ns));
	return numa->placement;
}

static void fill_table(struct scanner *scanner, const struct scan_request *request,
		       struct process_table *processes, bool measured)
{
	struct counting *counting = &scanner->counting;
	int64_t end_ns;

	processes->number = ++scanner->table_count;
	processes->realtime_ns = scanner->realtime_ns;
	processes->monotonic_ns = now_ns(scanner);
	if (request->busiest) {
		drop_counters(counting);
		rows_make_busiest(&scanner->rows, processes);
		return;
	}
	if (!counting->counters)
		counting->counters = task_counters_new(scanner->kernel, scanner->platform,
						       scanner->machine, counting->scope);
	processes->busiest = processes->pending = false;
	processes->subject = request->subject;
	rows_make(&scanner->rows, processes);
	counting_update(counting, &scanner->rows, request, measured);
	task_counters_describe(counting->counters, processes);
	end_ns = now_ns(scanner) + NUMA_NS_PER_SCAN;
	for (int i = 0; i < COUNTED_ROWS && scanner->rows.machine->node_count > 1; i++)
		if (counting->row_ids[i])
			processes->rows[counting->rows[i]].placement =
				placement_of(scanner, scanner->rows.origins[counting->rows[i]],
					     request->subject.within, end_ns);
}

void scanner_scan(struct scanner *scanner, const struct scan_request *request,
		  struct process_table *processes)
{
	scanner->realtime_ns = scanner->kernel->ops->now_ns(scanner->kernel, CLOCK_REALTIME);
	if (scanner->counting.counters)
		task_counters_read(scanner->counting.counters);
	process_cache_scan(&scanner->cache, now_ns(scanner));
	fill_table(scanner, request, processes, true);
}

void scanner_relist(struct scanner *scanner, const struct scan_request *request,
		    struct process_table *processes)
{
	scanner->cache.now_ns = now_ns(scanner);
	fill_table(scanner, request, processes, false);
}

void scanner_pause(struct scanner *scanner)
{
	if (scanner->counting.counters)
		counting_stop(&scanner->counting);
	scanner->cache.scan++;
}
