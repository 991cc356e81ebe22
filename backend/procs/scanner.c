#include "backend/procs/scanner.h"

#include <stdlib.h>
#include <sys/param.h>

#include "backend/base/clock.h"
#include "backend/procs/counting.h"
#include "backend/procs/placement.h"

/*
 * To write numa_maps the kernel walks the process's page tables, and meanwhile the process cannot
 * map memory. So it is read seldom, and a large process's only once the user has opened it.
 */
#define SURVEY_RESIDENT_LIMIT 4e9
#define SURVEY_PERIOD_NS (10 * NS_PER_S)
#define SURVEY_NS_A_SCAN (10 * NS_PER_MS)
enum { SURVEY_REST = 500 }; /* times as long as the last one took */
enum { NUMA_MAPS_LIMIT = 16 << 20 };

struct scanner {
	struct kernel *kernel;
	struct process_cache cache;
	struct rows rows;
	struct counting counting;
	uint64_t censuses;
	int64_t realtime_ns; /* of the last scan */
};

struct scanner *scanner_new(struct kernel *kernel, struct proc_files *files,
			    const struct platform *platform, const struct machine *machine,
			    const struct scope *scope)
{
	struct scanner *scanner = xcalloc(1, sizeof(*scanner));

	scanner->kernel = kernel;
	scanner->cache.reader.files = files;
	scanner->rows = (struct rows){ .cache = &scanner->cache, .machine = machine };
	scanner->counting.scope = scope;
	scanner->counting.seats = seats_new(kernel, platform, machine, scope);
	if (scanner->counting.seats)
		return scanner;
	scanner_free(scanner);
	return NULL;
}

void scanner_use_machine(struct scanner *scanner, const struct platform *platform,
			 const struct machine *machine)
{
	struct counting *counting = &scanner->counting;
	struct seats *seats = seats_new(scanner->kernel, platform, machine, counting->scope);

	scanner->rows.machine = machine;
	if (!seats)
		return;
	counting_stop(counting);
	seats_free(counting->seats);
	counting->seats = seats;
}

void scanner_free(struct scanner *scanner)
{
	struct proc_files *files;

	if (!scanner)
		return;
	files = scanner->cache.reader.files;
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

static struct survey *survey_of(struct origin origin)
{
	return origin.process ? &origin.process->survey : &origin.cgroup->survey;
}

static const char *placement_text(struct process_cache *cache, struct origin origin)
{
	const char *text;

	if (!origin.process)
		return cgroup_read(cache, origin.cgroup, "memory.numa_stat");
	text = proc_read(&cache->reader, NUMA_MAPS_LIMIT, "/proc/%d/numa_maps",
			 origin.process->pid);
	return cache->reader.text.length < NUMA_MAPS_LIMIT ? text : NULL;
}

/* Past `end_ns` it leaves the work to a later scan. */
static void survey_row(struct scanner *scanner, struct origin origin, uint64_t opened,
		       int64_t end_ns)
{
	struct survey *survey = survey_of(origin);
	int64_t start_ns = now_ns(scanner);

	if (origin.process && origin.process->resident_bytes > SURVEY_RESIDENT_LIMIT &&
	    origin.process->id != opened) {
		survey->placement.state =
			survey->due_ns > start_ns ? survey->placement.state : VALUE_OFF;
		return;
	}
	if (survey->placement.state == VALUE_ABSENT || survey->placement.state == VALUE_OFF)
		survey->placement.state = VALUE_PENDING;
	if (start_ns < survey->due_ns || start_ns > end_ns)
		return;
	survey->placement = placement_parse(placement_text(&scanner->cache, origin));
	survey->due_ns =
		start_ns + MAX(SURVEY_PERIOD_NS, SURVEY_REST * (now_ns(scanner) - start_ns));
}

static void place_memory(struct scanner *scanner, struct process_table *processes)
{
	const struct machine *machine = scanner->rows.machine;
	const struct counting *counting = &scanner->counting;
	int64_t end_ns = now_ns(scanner) + SURVEY_NS_A_SCAN;

	for (int seat = 0; seat < SEATS && machine->node_count > 1; seat++) {
		struct origin origin;

		if (!counting->seated[seat])
			continue;
		origin = scanner->rows.origins[counting->rows[seat]];
		survey_row(scanner, origin, processes->subject.within, end_ns);
		processes->rows[counting->rows[seat]].placement = survey_of(origin)->placement;
	}
}

static void list(struct scanner *scanner, const struct scan_request *order,
		 struct process_table *processes, bool measured)
{
	processes->number = ++scanner->censuses;
	processes->realtime_ns = scanner->realtime_ns;
	processes->subject = order->subject;
	rows_make(&scanner->rows, processes);
	counting_update(&scanner->counting, &scanner->rows, order, measured);
	seats_describe(scanner->counting.seats, processes);
	place_memory(scanner, processes);
}

void scanner_scan(struct scanner *scanner, const struct scan_request *order,
		  struct process_table *processes)
{
	scanner->realtime_ns = scanner->kernel->ops->now_ns(scanner->kernel, CLOCK_REALTIME);
	seats_read(scanner->counting.seats);
	process_cache_scan(&scanner->cache, now_ns(scanner));
	list(scanner, order, processes, true);
}

void scanner_relist(struct scanner *scanner, const struct scan_request *order,
		    struct process_table *processes)
{
	scanner->cache.now_ns = now_ns(scanner);
	list(scanner, order, processes, false);
}

void scanner_rest(struct scanner *scanner)
{
	counting_stop(&scanner->counting);
	scanner->cache.scan++;
}
