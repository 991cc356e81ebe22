/* Runs the scanner on a thread of its own, and hands its tables to the caller's thread. */
#include "backend/procs/procs.h"

#include <poll.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <sys/param.h>
#include <unistd.h>

#include "backend/base/clock.h"
#include "backend/base/thread.h"
#include "backend/procs/scanner.h"

/* The kernel accounts CPU time in ticks, so scans closer together than this would show noise. */
#define MIN_PERIOD_NS (100 * NS_PER_MS)

/*
 * A sparing request waits this long per process between scans. Reading a process takes about 15 us,
 * so the scans then use at most 0.3% of a CPU, however many processes there are.
 */
#define SPARING_NS_PER_PROCESS (5 * NS_PER_MS)

/* A process that holds its memory lock can stall a scan, and that must not stall the caller. */
enum { WAIT_MS = 250 };

enum { JOB_PAUSE = 1, JOB_RELIST = 2, JOB_SCAN = 4, JOB_STOP = 8 };

/* The work that the scanning thread has yet to start. */
struct scan_work {
	unsigned int jobs;
	struct scan_request request;
	int64_t first_ns;	 /* time of the first snapshot */
	int64_t last_ns;	 /* time of the latest snapshot */
	struct machine *machine; /* a reference to the latest snapshot's machine */
};

struct procs {
	struct host host;
	const struct platform *platform;
	const struct scope *scope;
	struct machine *first_machine;
	int fd;
	pthread_t thread;
	bool started;
	bool requested;
	bool sparing;
	int64_t scanned_ns;
	struct process_table taken;

	/* Only the scanning thread uses these. */
	struct scanner *scanner;
	struct machine *machine;
	struct kernel *kernel; /* owned by the scanner */
	struct process_table draft;

	/* The lock protects the remaining fields. */
	pthread_mutex_t lock;
	pthread_cond_t wakeup;
	struct scan_work work;
	bool working;
	bool finished;
	struct process_table ready;
};

struct procs *procs_new(const struct host *host, const struct platform *platform,
			struct machine *machine, const struct scope *scope)
{
	struct procs *procs = xcalloc(1, sizeof(*procs));

	procs->host = *host;
	procs->platform = platform;
	procs->scope = scope;
	procs->first_machine = machine_ref(machine);
	procs->machine = machine_ref(machine);
	procs->work.machine = machine_ref(machine);
	procs->fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	pthread_mutex_init(&procs->lock, NULL);
	pthread_cond_init(&procs->wakeup, NULL);
	return procs;
}

static void swap(struct process_table *a, struct process_table *b)
{
	struct process_table kept = *a;

	*a = *b;
	*b = kept;
}

/* Returns true if the work produced a new table in `draft`. */
static bool do_work(struct procs *procs, const struct scan_work *work)
{
	const struct host *host = &procs->host;
	struct error ignored;

	if (!procs->scanner) {
		procs->kernel = host->new_kernel(host, NULL, &ignored);
		if (!procs->kernel)
			return false;
		host->sync_clock(procs->kernel, work->first_ns);
		procs->scanner = scanner_new(
			procs->kernel, host->new_proc_files(procs->kernel, procs->first_machine),
			procs->platform, procs->machine, procs->scope);
	}
	if (work->machine != procs->machine) {
		scanner_use_machine(procs->scanner, procs->platform, work->machine);
		machine_unref(procs->machine);
		procs->machine = machine_ref(work->machine);
	}
	host->sync_clock(procs->kernel, work->last_ns);
	if (work->jobs & JOB_PAUSE)
		scanner_pause(procs->scanner);
	if (work->jobs & JOB_SCAN)
		scanner_scan(procs->scanner, &work->request, &procs->draft);
	else if (work->jobs & JOB_RELIST)
		scanner_relist(procs->scanner, &work->request, &procs->draft);
	return work->jobs & (JOB_SCAN | JOB_RELIST);
}

static void *run(void *context)
{
	struct procs *procs = context;

	pthread_mutex_lock(&procs->lock);
	while (!(procs->work.jobs & JOB_STOP)) {
		struct scan_work work = procs->work;
		bool made;

		if (!work.jobs) {
			pthread_cond_wait(&procs->wakeup, &procs->lock);
			continue;
		}
		procs->work.jobs = 0;
		procs->working = true;
		machine_ref(work.machine);
		pthread_mutex_unlock(&procs->lock);
		made = do_work(procs, &work);
		machine_unref(work.machine);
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

/* Queues jobs for the thread and releases the lock. JOB_PAUSE cancels the jobs already queued. */
static void submit(struct procs *procs, unsigned int jobs)
{
	procs->work.jobs = jobs == JOB_PAUSE ? jobs : procs->work.jobs | jobs;
	if (jobs && !procs->started && jobs != JOB_STOP)
		procs->started = thread_start(&procs->thread, run, procs) == 0;
	pthread_mutex_unlock(&procs->lock);
	if (jobs)
		pthread_cond_signal(&procs->wakeup);
}

void procs_free(struct procs *procs)
{
	if (!procs)
		return;
	pthread_mutex_lock(&procs->lock);
	submit(procs, JOB_STOP);
	if (procs->started)
		pthread_join(procs->thread, NULL);
	scanner_free(procs->scanner);
	machine_unref(procs->first_machine);
	machine_unref(procs->machine);
	machine_unref(procs->work.machine);
	process_table_clear(&procs->taken);
	process_table_clear(&procs->ready);
	process_table_clear(&procs->draft);
	pthread_cond_destroy(&procs->wakeup);
	pthread_mutex_destroy(&procs->lock);
	if (procs->fd >= 0)
		close(procs->fd);
	free(procs);
}

void procs_request(struct procs *procs, const struct scan_request *request)
{
	struct scan_work *work;
	unsigned int jobs = 0;

	if (!procs || (!request && !procs->requested))
		return;
	pthread_mutex_lock(&procs->lock);
	work = &procs->work;
	if (!request)
		jobs = JOB_PAUSE;
	else if (!procs->requested)
		jobs = JOB_SCAN;
	else if (!scan_filter_equal(&request->subject, &work->request.subject) ||
		 request->busiest != work->request.busiest)
		jobs = JOB_RELIST;
	/* Scans use the snapshots' clock, so nothing starts before the first snapshot. */
	if (!work->first_ns)
		jobs = 0;
	procs->requested = request != NULL;
	procs->sparing = request && request->sparing;
	if (request)
		work->request = *request;
	if (jobs == JOB_SCAN)
		procs->scanned_ns = procs->host.now_ns(work->last_ns);
	submit(procs, jobs);
}

/* Returns the least time between two scans. The first rates are never put off. */
static int64_t scan_period_ns(const struct procs *procs)
{
	size_t count = procs->sparing && !procs->taken.pending ? procs->taken.process_count : 0;

	return MAX(MIN_PERIOD_NS, (int64_t)count * SPARING_NS_PER_PROCESS);
}

void procs_tick(struct procs *procs, const struct snapshot *snapshot)
{
	bool due;

	if (!procs)
		return;
	due = procs->requested &&
	      snapshot->monotonic_ns - procs->scanned_ns >= scan_period_ns(procs);
	if (due)
		procs->scanned_ns = snapshot->monotonic_ns;
	pthread_mutex_lock(&procs->lock);
	if (!procs->work.first_ns)
		procs->work.first_ns = snapshot->monotonic_ns;
	procs->work.last_ns = snapshot->monotonic_ns;
	if (snapshot->plan) {
		struct machine *latest = machine_ref(snapshot->plan->machine);

		machine_unref(procs->work.machine);
		procs->work.machine = latest;
	}
	submit(procs, due ? JOB_SCAN : 0);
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
	busy = procs->started && (procs->work.jobs || procs->working || procs->finished);
	pthread_mutex_unlock(&procs->lock);
	return busy;
}

void procs_wait(struct procs *procs)
{
	while (procs_busy(procs) && poll(&(struct pollfd){ procs->fd, POLLIN, 0 }, 1, WAIT_MS) > 0)
		procs_take(procs);
}

const struct process_table *procs_table(const struct procs *procs)
{
	return procs ? &procs->taken : NULL;
}
