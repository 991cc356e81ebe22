#include "backend/procs/procs.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "backend/base/clock.h"
#include "backend/base/thread.h"
#include "backend/procs/scanner.h"
#include "backend/sim/sim.h"

/* The kernel accounts CPU time too coarsely for scans to come any closer. */
#define LEAST_PERIOD_NS (100 * NS_PER_MS)

enum { JOB_REST = 1, JOB_RELIST = 2, JOB_SCAN = 4, JOB_STOP = 8 };

struct job_sheet {
	unsigned int jobs;
	struct scan_request order;
	int64_t first_ns; /* of the monitor's snapshots */
	int64_t last_ns;
	struct machine *machine; /* the monitor's latest; the sheet holds a reference */
};

struct procs {
	const struct monitor *monitor;
	const char *demo;
	bool simulated; /* and so on the clock of the snapshots */
	int fd;
	pthread_t thread;
	bool started;
	bool wanted;
	int64_t scanned_ns;
	struct process_table taken;

	/* The thread's own. */
	struct scanner *scanner;
	struct machine *machine; /* the one that the scanner uses */
	struct kernel *simulator;
	struct process_table draft;

	pthread_mutex_t lock; /* over the rest */
	pthread_cond_t work;
	struct job_sheet sheet;
	bool working;
	bool finished;
	struct process_table ready;
};

struct procs *procs_new(const struct monitor *monitor, const char *demo)
{
	struct procs *procs;

	if (monitor->source->recorded)
		return NULL;
	procs = xcalloc(1, sizeof(*procs));
	procs->monitor = monitor;
	procs->machine = machine_ref(monitor->machine);
	procs->sheet.machine = machine_ref(monitor->machine);
	procs->demo = demo ? demo : "";
	procs->simulated = monitor->machine->origin == ORIGIN_SIMULATED;
	procs->fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	pthread_mutex_init(&procs->lock, NULL);
	pthread_cond_init(&procs->work, NULL);
	return procs;
}

/* A kernel serves one thread, so the demo's is a twin of the sampler's, kept to the same clock. */
static void open_scanner(struct procs *procs, int64_t first_ns)
{
	const struct monitor *monitor = procs->monitor;
	bool simulated = procs->simulated;
	struct error ignored;
	struct kernel *kernel =
		simulated ? sim_kernel_new(procs->demo, &ignored) : host_kernel_new(NULL);

	if (!kernel)
		return;
	if (simulated)
		sim_set_time(kernel, first_ns);
	procs->scanner = scanner_new(kernel,
				     simulated ? proc_files_simulated(kernel, monitor->machine)
					       : proc_files_below(""),
				     monitor->platform, monitor->machine, &monitor->scope);
	procs->simulator = simulated && procs->scanner ? kernel : NULL;
}

static void swap(struct process_table *a, struct process_table *b)
{
	struct process_table kept = *a;

	*a = *b;
	*b = kept;
}

/* True if that made a census. */
static bool carry_out(struct procs *procs, const struct job_sheet *sheet)
{
	if (!procs->scanner)
		open_scanner(procs, sheet->first_ns);
	if (!procs->scanner)
		return false;
	if (sheet->machine != procs->machine) {
		scanner_use_machine(procs->scanner, procs->monitor->platform, sheet->machine);
		machine_unref(procs->machine);
		procs->machine = machine_ref(sheet->machine);
	}
	if (procs->simulator)
		sim_set_time(procs->simulator, sheet->last_ns);
	if (sheet->jobs & JOB_REST)
		scanner_rest(procs->scanner);
	if (sheet->jobs & JOB_SCAN)
		scanner_scan(procs->scanner, &sheet->order, &procs->draft);
	else if (sheet->jobs & JOB_RELIST)
		scanner_relist(procs->scanner, &sheet->order, &procs->draft);
	return sheet->jobs & (JOB_SCAN | JOB_RELIST);
}

static void *run(void *context)
{
	struct procs *procs = context;

	pthread_mutex_lock(&procs->lock);
	while (!(procs->sheet.jobs & JOB_STOP)) {
		struct job_sheet sheet = procs->sheet;
		bool made;

		if (!sheet.jobs) {
			pthread_cond_wait(&procs->work, &procs->lock);
			continue;
		}
		procs->sheet.jobs = 0;
		procs->working = true;
		machine_ref(sheet.machine);
		pthread_mutex_unlock(&procs->lock);
		made = carry_out(procs, &sheet);
		machine_unref(sheet.machine);
		pthread_mutex_lock(&procs->lock);
		if (made)
			swap(&procs->draft, &procs->ready);
		procs->finished |= made;
		procs->working = false;
		eventfd_write(procs->fd, 1);
	}
	pthread_mutex_unlock(&procs->lock);
	return NULL;
}

/* Adds jobs, and frees the lock. Resting cancels the others. */
static void hand_over(struct procs *procs, unsigned int jobs)
{
	procs->sheet.jobs = jobs == JOB_REST ? jobs : procs->sheet.jobs | jobs;
	if (jobs && !procs->started && jobs != JOB_STOP)
		procs->started = thread_start(&procs->thread, run, procs) == 0;
	pthread_mutex_unlock(&procs->lock);
	if (jobs)
		pthread_cond_signal(&procs->work);
}

void procs_free(struct procs *procs)
{
	if (!procs)
		return;
	pthread_mutex_lock(&procs->lock);
	hand_over(procs, JOB_STOP);
	if (procs->started)
		pthread_join(procs->thread, NULL);
	scanner_free(procs->scanner);
	machine_unref(procs->machine);
	machine_unref(procs->sheet.machine);
	process_table_clear(&procs->taken);
	process_table_clear(&procs->ready);
	process_table_clear(&procs->draft);
	pthread_cond_destroy(&procs->work);
	pthread_mutex_destroy(&procs->lock);
	if (procs->fd >= 0)
		close(procs->fd);
	free(procs);
}

/* Before the monitor's first snapshot there is no clock to scan by, and that will come soon. */
static unsigned int jobs_for(const struct procs *procs, const struct scan_request *order)
{
	if (!procs->sheet.first_ns)
		return 0;
	if (!order)
		return JOB_REST;
	if (!procs->wanted)
		return JOB_SCAN;
	return scan_filter_equal(&order->subject, &procs->sheet.order.subject) ? 0 : JOB_RELIST;
}

void procs_request(struct procs *procs, const struct scan_request *order)
{
	unsigned int jobs;

	if (!procs || (!order && !procs->wanted))
		return;
	pthread_mutex_lock(&procs->lock);
	jobs = jobs_for(procs, order);
	procs->wanted = order != NULL;
	if (order)
		procs->sheet.order = *order;
	if (jobs == JOB_SCAN)
		procs->scanned_ns =
			procs->simulated ? procs->sheet.last_ns : clock_ns(CLOCK_MONOTONIC);
	hand_over(procs, jobs);
}

void procs_tick(struct procs *procs, int64_t monotonic_ns)
{
	bool due;

	if (!procs)
		return;
	due = procs->wanted && monotonic_ns - procs->scanned_ns >= LEAST_PERIOD_NS;
	if (due)
		procs->scanned_ns = monotonic_ns;
	pthread_mutex_lock(&procs->lock);
	if (!procs->sheet.first_ns)
		procs->sheet.first_ns = monotonic_ns;
	procs->sheet.last_ns = monotonic_ns;
	if (procs->monitor->snapshot.plan) {
		struct machine *latest = machine_ref(procs->monitor->snapshot.plan->machine);

		machine_unref(procs->sheet.machine);
		procs->sheet.machine = latest;
	}
	hand_over(procs, due ? JOB_SCAN : 0);
}

int procs_fd(const struct procs *procs)
{
	return procs ? procs->fd : -1;
}

bool procs_take(struct procs *procs)
{
	eventfd_t count;
	bool finished;

	if (!procs)
		return false;
	pthread_mutex_lock(&procs->lock);
	eventfd_read(procs->fd, &count);
	finished = procs->finished;
	if (finished)
		swap(&procs->ready, &procs->taken);
	procs->finished = false;
	pthread_mutex_unlock(&procs->lock);
	return finished;
}

bool procs_busy(struct procs *procs)
{
	bool busy;

	if (!procs)
		return false;
	pthread_mutex_lock(&procs->lock);
	busy = procs->started && (procs->sheet.jobs || procs->working || procs->finished);
	pthread_mutex_unlock(&procs->lock);
	return busy;
}

const struct process_table *procs_table(const struct procs *procs)
{
	return procs ? &procs->taken : NULL;
}
