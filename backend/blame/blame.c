/* While the thread runs, it owns the host, the rings and the tally. It hands over only rankings. */
#include "backend/blame/blame.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <sys/param.h>
#include <unistd.h>

#include "backend/base/background.h"
#include "backend/base/clock.h"
#include "backend/blame/ranking.h"
#include "backend/blame/rings.h"

/* The rings are read this often, so that a short-lived process's files can still be opened. */
enum { READ_PERIOD_MS = 100 };

#define FIRST_RESULT_NS (300 * NS_PER_MS)

struct blame {
	struct sample_host *host;
	struct recipe recipe;
	struct rings *rings; /* NULL once sampling has stopped */
	struct tally tally;
	struct cha_hash *hash; /* from the request, or NULL */
	char *perf_command;
	size_t rows;
	bool live;
	bool narrowed;	      /* whether some CPUs are left out, and their records with them */
	struct idset allowed; /* the CPUs that the thread may run on */
	int64_t start_ns, end_ns;

	struct background thread;
	int stop_fd;
	int result_fd;
	atomic_bool stopping;
	_Atomic(struct ranking *) newest; /* a ranking that blame_result() has not yet taken */
	struct ranking *shown;
};

static int64_t now_ns(const struct blame *blame)
{
	struct kernel *kernel = blame->host->kernel;

	return kernel->ops->now_ns(kernel, CLOCK_MONOTONIC);
}

static struct ranking *rank(const struct blame *blame)
{
	struct ranking *ranking =
		ranking_new(&blame->tally, blame->rows,
			    blame->hash ? blame->hash : blame->host->hash, !blame->rings);

	ranking->result.what = blame->recipe.what;
	ranking->result.event = blame->recipe.name.bytes;
	ranking->result.perf_command = blame->perf_command;
	ranking->result.note = blame->recipe.note.bytes;
	ranking->result.seconds = (double)(blame->end_ns - blame->start_ns) / NS_PER_S;
	return ranking;
}

static void publish(struct blame *blame)
{
	ranking_free(atomic_exchange(&blame->newest, rank(blame)));
	eventfd_write(blame->result_fd, 1);
}

static void run_thread(void *context)
{
	struct blame *blame = context;
	struct sample_host *host = blame->host;
	int64_t due_ns = blame->start_ns + FIRST_RESULT_NS;

	host->kernel->ops->move_to(host->kernel, &blame->allowed);
	do {
		host->ops->wait(host, blame->stop_fd, READ_PERIOD_MS);
		blame->end_ns = now_ns(blame);
		rings_read(blame->rings, blame->end_ns, tally_record, &blame->tally);
		if (blame->end_ns < due_ns || blame->stopping)
			continue;
		if (blame->live) {
			publish(blame);
			symbols_expire(host->symbols);
		}
		/* A process may have changed its mappings on a CPU that is not sampled. */
		if (blame->narrowed)
			symbols_records_lost(host->symbols);
		due_ns = now_ns(blame) + NS_PER_S;
	} while (!blame->stopping);
}

static void describe_scope(struct blame *blame, const struct machine *machine,
			   const struct scope *scope)
{
	bool skips_isolated = false;

	for (const struct cpu *cpu = machine->cpus; cpu < machine->cpus + machine->cpu_count;
	     cpu++) {
		blame->narrowed |= !scope_has_cpu(scope, cpu);
		if (!cpu->isolated)
			idset_add(&blame->allowed, cpu->id);
		else if (idset_is_empty(&scope->cpus) && scope_has_socket(scope, cpu->socket))
			skips_isolated = true;
	}
	if (skips_isolated)
		text_add_item(&blame->recipe.note, "; ",
			      "isolated CPUs are not sampled unless -C names them");
	if (blame->recipe.user_only)
		text_add_item(&blame->recipe.note, "; ",
			      "only user mode is sampled, as kernel mode needs CAP_PERFMON");
}

static int start(struct blame *blame, struct monitor *monitor, const struct blame_request *request,
		 struct error *err)
{
	const struct host *host = &monitor->host;
	int status;

	if (!host->open_sample_host)
		return error_set(err, -ENODEV, "a recording holds no samples");
	blame->stop_fd = eventfd(0, EFD_CLOEXEC);
	blame->result_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	if (blame->stop_fd < 0 || blame->result_fd < 0)
		return error_set(err, -errno, "cannot start to sample: %m");
	if (request->hash) {
		blame->hash = xcalloc(1, sizeof(*blame->hash));
		if (cha_hash_load_pair(blame->hash, request->hash, err) < 0)
			return error_code(err);
		if (blame->hash->simulated && monitor->machine->origin != ORIGIN_SIMULATED)
			return error_set(err, ERROR_USAGE,
					 "the --hash tables come from the demo, not this machine");
	}
	blame->host = host->open_sample_host(
		host, monitor->snapshot.monotonic_ns - monitor->first_ns, err);
	if (!blame->host ||
	    recipe_init(&blame->recipe, monitor, request, blame->host->max_hz, err) < 0)
		return error_code(err);
	blame->rings = rings_open(blame->host, monitor, &blame->recipe, request, err);
	if (!blame->rings)
		return error_code(err);
	blame->start_ns = blame->end_ns = now_ns(blame);
	blame->perf_command = recipe_perf_command(&blame->recipe, monitor->machine, request);
	describe_scope(blame, monitor->machine, &request->scope);
	tally_init(&blame->tally, blame->host, monitor->machine, &blame->recipe, request->stacks);
	blame->shown = rank(blame);
	status = background_start(&blame->thread, run_thread, blame);
	return status < 0 ? error_set(err, status, "cannot start a thread: %s", strerror(-status))
			  : 0;
}

struct blame *blame_start(struct monitor *monitor, const struct blame_request *request,
			  struct error *err)
{
	struct blame *blame = xcalloc(1, sizeof(*blame));

	blame->rows = request->rows;
	blame->live = request->live;
	blame->stop_fd = blame->result_fd = -1;
	if (start(blame, monitor, request, err) == 0)
		return blame;
	blame_free(blame);
	return NULL;
}

int blame_fd(const struct blame *blame)
{
	return blame->result_fd;
}

const struct blame_result *blame_result(struct blame *blame)
{
	struct ranking *newest;
	eventfd_t ignored;

	eventfd_read(blame->result_fd, &ignored);
	newest = atomic_exchange(&blame->newest, NULL);
	if (newest) {
		ranking_free(blame->shown);
		blame->shown = newest;
	}
	return &blame->shown->result;
}

static void end_thread(struct blame *blame)
{
	blame->stopping = true;
	eventfd_write(blame->stop_fd, 1);
	background_clear(&blame->thread);
}

void blame_stop(struct blame *blame)
{
	uint64_t lost;

	if (!blame->rings)
		return;
	end_thread(blame);
	lost = rings_stop(blame->rings);
	blame->end_ns = now_ns(blame);
	rings_read(blame->rings, INT64_MAX, tally_record, &blame->tally);
	/* The kernel reports a loss with the next record, so the last one may not have been seen.
	 */
	blame->tally.lost = MAX(blame->tally.lost, lost);
	rings_close(blame->rings);
	blame->rings = NULL;
	publish(blame);
}

void blame_each_stack(struct blame *blame,
		      void (*visit)(void *context, const struct blame_stack *stack), void *context)
{
	ranking_each_stack(&blame->tally, visit, context);
}

void blame_free(struct blame *blame)
{
	if (!blame)
		return;
	end_thread(blame);
	rings_close(blame->rings);
	ranking_free(blame->newest);
	ranking_free(blame->shown);
	tally_clear(&blame->tally);
	recipe_clear(&blame->recipe);
	if (blame->host)
		blame->host->ops->free(blame->host);
	if (blame->stop_fd >= 0)
		close(blame->stop_fd);
	if (blame->result_fd >= 0)
		close(blame->result_fd);
	free(blame->perf_command);
	free(blame->hash);
	free(blame);
}
