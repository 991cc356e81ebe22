/* The threads that read, store to or stream to memory during calibration. */
#include "backend/calibrate/loads.h"

#include <errno.h>
#include <numa.h>
#include <sched.h>
#include <semaphore.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "backend/base/region.h"
#include "backend/base/thread.h"

#ifdef __x86_64__
#include <emmintrin.h>
#endif

/* A thread publishes its count after each chunk, which takes it well under a millisecond. */
enum { CHUNK_BYTES = 256 * 1024 };

/* A thread's mode is a value of enum load, or one of these. */
enum { MODE_WAIT = LOADS, MODE_END };

struct load_worker {
	struct loads *loads;
	const struct cpu *cpu;
	size_t bytes;
	pthread_t thread;
	int status;
	struct error err;
	atomic_uint_fast64_t touched;
};

struct loads {
	struct load_worker *workers;
	size_t count;
	size_t started;
	atomic_int mode;
	sem_t ready;
	sem_t go;
};

static void read_chunk(char *chunk)
{
	for (volatile char *line = chunk; line < chunk + CHUNK_BYTES; line += LINE_BYTES)
		(void)*line;
}

/* This stores one byte per line, because Ice Lake and later may not read a fully written line. */
static void store_chunk(char *chunk)
{
	for (volatile char *line = chunk; line < chunk + CHUNK_BYTES; line += LINE_BYTES)
		*line = 1;
}

#ifdef __x86_64__
#define CAN_STREAM true

static void stream_chunk(char *chunk)
{
	for (size_t i = 0; i < CHUNK_BYTES / sizeof(__m128i); i++)
		_mm_stream_si128((__m128i *)chunk + i, _mm_set1_epi8(1));
	_mm_sfence();
}
#else
#define CAN_STREAM false
#define stream_chunk NULL
#endif

static const struct {
	struct load_info info;
	void (*touch)(char *chunk);
} kinds[LOADS] = {
	[LOAD_READ] = { { "read", true, false, true }, read_chunk },
	[LOAD_STORE] = { { "store", true, true, true }, store_chunk },
	[LOAD_STREAM] = { { "stream", false, true, CAN_STREAM }, stream_chunk },
};

const struct load_info *load_info(enum load load)
{
	return &kinds[load].info;
}

/* The thread allocates its memory after moving to its CPU, so that the memory is local. */
static void *work(void *context)
{
	struct load_worker *worker = context;
	struct region region = { .pagemap_fd = -1 };
	cpu_set_t only[IDSET_LIMIT / CPU_SETSIZE] = { 0 };
	int mode;

	CPU_SET_S(worker->cpu->id, sizeof(only), only);
	if (sched_setaffinity(0, sizeof(only), only) < 0)
		worker->status = error_set(&worker->err, -EPERM, "cannot run on CPU %d: %m",
					   worker->cpu->id);
	else
		worker->status =
			region_open(&region, worker->bytes, worker->cpu->node, &worker->err);
	sem_post(&worker->loads->ready);
	TEMP_FAILURE_RETRY(sem_wait(&worker->loads->go));
	for (size_t at = 0; (mode = worker->loads->mode) < LOADS;) {
		kinds[mode].touch(region.start + at);
		worker->touched += CHUNK_BYTES;
		at = (at + CHUNK_BYTES) % worker->bytes;
	}
	region_close(&region);
	return NULL;
}

static void choose_cpus(struct loads *loads, const struct machine *machine,
			const struct place *where)
{
	cpu_set_t allowed[IDSET_LIMIT / CPU_SETSIZE] = { 0 };
	const struct place *last_core = NULL;

	sched_getaffinity(0, sizeof(allowed), allowed);
	FOR_EACH_PLACE(place, machine->kinds[PLACE_CPU]) {
		const struct cpu *cpu = &machine->cpus[place->item];

		if ((place->socket != where && place->node != where) || cpu->isolated ||
		    place->parent == last_core || !CPU_ISSET_S(cpu->id, sizeof(allowed), allowed))
			continue;
		APPEND(loads->workers, loads->count)->cpu = cpu;
		last_core = place->parent;
	}
}

static int share_memory(struct loads *loads, struct load_worker *worker, size_t bytes,
			struct error *err)
{
	size_t share = bytes / loads->count;
	size_t neighbours = 1;
	long long free_bytes = 0;

	for (size_t i = 0; i < loads->count; i++)
		neighbours += &loads->workers[i] != worker &&
			      loads->workers[i].cpu->node == worker->cpu->node;
	worker->bytes = share;
	if (numa_available() >= 0 && numa_node_size64(worker->cpu->node, &free_bytes) > 0)
		worker->bytes = MIN(share, (size_t)free_bytes / 2 / neighbours);
	if (worker->bytes < share / 4)
		return error_set(
			err, -ENOMEM,
			"node %d has %lld MiB free, and needs %zu for loads that miss the caches",
			worker->cpu->node, free_bytes >> 20, share / 2 * neighbours >> 20);
	worker->bytes = (worker->bytes / CHUNK_BYTES + 1) * CHUNK_BYTES;
	return 0;
}

static int start_workers(struct loads *loads, struct error *err)
{
	int failure = 0;

	while (loads->started < loads->count && !failure) {
		struct load_worker *worker = &loads->workers[loads->started];

		worker->loads = loads;
		failure = thread_start(&worker->thread, work, worker);
		loads->started += !failure;
	}
	for (size_t ready = 0; ready < loads->started;)
		ready += sem_wait(&loads->ready) == 0;
	if (failure)
		return error_set(err, -EAGAIN, "cannot start a thread: %s", strerror(-failure));
	for (size_t i = 0; i < loads->count; i++) {
		if (loads->workers[i].status < 0) {
			*err = loads->workers[i].err;
			return error_code(err);
		}
	}
	return 0;
}

struct loads *loads_open(const struct machine *machine, const struct place *where, size_t bytes,
			 struct error *err)
{
	struct loads *loads = xcalloc(1, sizeof(*loads));
	int status = 0;

	loads->mode = MODE_WAIT;
	sem_init(&loads->ready, 0, 0);
	sem_init(&loads->go, 0, 0);
	choose_cpus(loads, machine, where);
	if (loads->count == 0)
		status = error_set(err, -ENODEV,
				   "each of its CPUs is isolated or outside the affinity mask");
	for (size_t i = 0; i < loads->count && status == 0; i++)
		status = share_memory(loads, &loads->workers[i], bytes, err);
	if (status == 0 && start_workers(loads, err) == 0)
		return loads;
	loads_close(loads);
	return NULL;
}

static void set_mode(struct loads *loads, int mode)
{
	if (atomic_exchange(&loads->mode, mode) != MODE_WAIT)
		return;
	for (size_t i = 0; i < loads->started; i++)
		sem_post(&loads->go);
}

void loads_close(struct loads *loads)
{
	if (!loads)
		return;
	set_mode(loads, MODE_END);
	for (size_t i = 0; i < loads->started; i++)
		pthread_join(loads->workers[i].thread, NULL);
	sem_destroy(&loads->ready);
	sem_destroy(&loads->go);
	free(loads->workers);
	free(loads);
}

void loads_run(struct loads *loads, enum load load)
{
	if (kinds[load].info.built)
		set_mode(loads, (int)load);
}

size_t loads_thread_count(const struct loads *loads)
{
	return loads->count;
}

const struct cpu *loads_cpu(const struct loads *loads, size_t thread)
{
	return loads->workers[thread].cpu;
}

uint64_t loads_touched(const struct loads *loads, size_t thread)
{
	return loads->workers[thread].touched;
}
