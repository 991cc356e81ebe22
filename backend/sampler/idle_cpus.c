#include "backend/sampler/idle_cpus.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "backend/base/clock.h"

/* The counts that are put off may be this share of their socket's counts in one interval. */
#define DEFERRED_SHARE 0.005

#define LONGEST_DEFERRAL_NS (10 * NS_PER_S)

/* /proc/stat counts in these units. */
#define TICK_NS (10 * NS_PER_MS)

/* In /proc/schedstat, this field of a CPU's line counts the time slices that tasks began on it. */
enum { SCHEDSTAT_TIMESLICES = 8, SCHEDSTAT_CHUNK = 4096 };

struct cpu_activity {
	uint64_t busy_ticks;
	uint64_t ticks;
	uint64_t timeslices; /* 0 if it was not looked up */
};

/* A core group that is not multiplexed, and so would wake its CPU only to be read. */
struct idle_group {
	size_t index;
	size_t socket;
	size_t busy_offset; /* of the readings of the CPU's OS counters */
	size_t time_offset;
	int reads; /* consecutive real reads that were valid, up to 2 */
	int64_t read_ns;
	struct cpu_activity at_read;
	struct cpu_activity now;
};

static void forget_plan(struct idle_cpus *idle)
{
	free(idle->groups);
	free(idle->readings);
	free(idle->rates);
	free(idle->sums);
	free(idle->cpus);
	idle->groups = NULL;
	idle->count = 0;
}

void idle_cpus_use_plan(struct idle_cpus *idle)
{
	const struct plan *plan = idle->counters->plan;
	const struct plan_group *end = plan->groups + plan->group_count;
	struct place_range sockets = plan->machine->kinds[PLACE_SOCKET];
	struct idle_group *by_place = xcalloc(plan->machine->place_count, sizeof(*by_place));

	forget_plan(idle);
	idle->socket_count = sockets.count;
	idle->readings = xcalloc(plan->word_count, sizeof(*idle->readings));
	idle->rates = xcalloc(plan->word_count, sizeof(*idle->rates));
	idle->sums = xcalloc(sockets.count * plan->event_count, sizeof(*idle->sums));
	idle->cpus = xcalloc(sockets.count, sizeof(*idle->cpus));
	for (const struct plan_group *group = plan->groups; group < end; group++) {
		if (group->os && strcmp(group->os->name, "os.cpu_busy") == 0)
			by_place[group->place].busy_offset = group->offset;
		if (group->os && strcmp(group->os->name, "os.cpu_time") == 0)
			by_place[group->place].time_offset = group->offset;
	}
	for (const struct plan_group *group = plan->groups; group < end; group++) {
		struct idle_group found = by_place[group->place];

		if (!is_core_group(group) || group->per_task || group->mux_slots > 1 ||
		    !found.busy_offset || !found.time_offset)
			continue;
		found.index = (size_t)(group - plan->groups);
		found.socket = (size_t)(plan->machine->places[group->place].socket - sockets.first);
		idle->cpus[found.socket]++;
		*APPEND(idle->groups, idle->count) = found;
	}
	free(by_place);
}

/* Returns the text of /proc/schedstat, or "" if the kernel was built without it. */
static const char *load_schedstat(struct idle_cpus *idle)
{
	struct kernel *kernel = idle->counters->kernel;
	struct text *text = &idle->schedstat;
	ssize_t got;

	if (!idle->opened)
		idle->schedstat_fd = kernel->ops->open_file(kernel, "/proc/schedstat");
	idle->opened = true;
	if (idle->schedstat_fd < 0)
		return "";
	text->length = 0;
	while ((got = kernel->ops->read_file(kernel, idle->schedstat_fd,
					     text_reserve(text, SCHEDSTAT_CHUNK), SCHEDSTAT_CHUNK,
					     (off_t)text->length)) > 0)
		text->length += (size_t)got;
	text->bytes[text->length] = '\0';
	return text->bytes;
}

/*
 * Marks the groups whose CPU has run no task since their last read. /proc/stat misses anything
 * shorter than a tick, and /proc/schedstat misses a task that was already running, so both must
 * agree. The second file is long, and is read only if the first shows an idle CPU.
 */
static void mark_idle(struct idle_cpus *idle, const uint64_t *words, int64_t now_ns)
{
	const char *cursor = NULL;

	for (struct idle_group *one = idle->groups; one < idle->groups + idle->count; one++) {
		const uint64_t *busy = words + one->busy_offset, *time = words + one->time_offset;
		int64_t unread_ns = now_ns - one->read_ns;
		char key[24];
		struct os_counter line = { .key = key, .fields = 1U << SCHEDSTAT_TIMESLICES };
		const char *found;

		one->now = (struct cpu_activity){ busy[READING_VALUES], time[READING_VALUES], 0 };
		if (one->reads == 0 || busy[READING_COUNT] != 1 || time[READING_COUNT] != 1 ||
		    one->now.busy_ticks != one->at_read.busy_ticks ||
		    (int64_t)(one->now.ticks - one->at_read.ticks + 2) * TICK_NS <= unread_ns)
			continue;
		cursor = cursor ? cursor : load_schedstat(idle);
		snprintf(key, sizeof(key), "\ncpu%d ",
			 idle->counters->plan->groups[one->index].cpu);
		found = os_counter_parse(&line, cursor, &one->now.timeslices);
		cursor = found ? found : cursor;
		idle->counters->groups[one->index].deferred =
			found && one->now.timeslices > 0 && one->reads == 2 &&
			one->now.timeslices == one->at_read.timeslices &&
			unread_ns < LONGEST_DEFERRAL_NS;
	}
}

static double *sum_of(const struct idle_cpus *idle, const struct idle_group *one, size_t member)
{
	const struct plan *plan = idle->counters->plan;
	size_t event = plan->counters[plan->groups[one->index].first + member].event;

	return &idle->sums[one->socket * plan->event_count + event];
}

static void keep_reading(struct idle_cpus *idle, struct idle_group *one, const uint64_t *words,
			 int64_t now_ns)
{
	const struct plan_group *group = &idle->counters->plan->groups[one->index];
	const uint64_t *reading = words + group->offset;
	uint64_t *last = idle->readings + group->offset;
	uint64_t running_ns = reading[READING_RUNNING_NS] - last[READING_RUNNING_NS];
	uint64_t enabled_ns = reading[READING_ENABLED_NS] - last[READING_ENABLED_NS];

	/* A group that shares its counters with another program has no steady rate to go by. */
	if (reading[READING_COUNT] != group->count)
		one->reads = 0;
	else
		one->reads = one->reads > 0 && running_ns > 0 && running_ns == enabled_ns ? 2 : 1;
	for (size_t i = 0; one->reads == 2 && i < group->count; i++) {
		size_t word = READING_VALUES + i;
		double rate = (double)(reading[word] - last[word]) / (double)running_ns;

		idle->rates[group->offset + word] = rate;
		*sum_of(idle, one, i) += rate;
	}
	memcpy(last, reading, (READING_VALUES + group->count) * sizeof(*last));
	one->at_read = one->now;
	one->read_ns = now_ns;
}

/* Returns true if, at its last rates, the CPU has counted too little to move any socket sum. */
static bool is_negligible(const struct idle_cpus *idle, const struct idle_group *one,
			  int64_t now_ns)
{
	const struct plan_group *group = &idle->counters->plan->groups[one->index];
	double allowed_ns =
		DEFERRED_SHARE * (double)(now_ns - idle->last_ns) / (double)idle->cpus[one->socket];

	for (size_t i = 0; i < group->count; i++)
		if (idle->rates[group->offset + READING_VALUES + i] *
			    (double)(now_ns - one->read_ns) >
		    *sum_of(idle, one, i) * allowed_ns)
			return false;
	return true;
}

void idle_cpus_read(struct idle_cpus *idle, uint64_t *words, const uint8_t *slots, bool read_all)
{
	struct counters *counters = idle->counters;
	const struct plan *plan = counters->plan;
	struct idle_group *end = idle->groups + idle->count;
	int64_t now_ns = counters->kernel->ops->now_ns(counters->kernel, CLOCK_MONOTONIC);

	mark_idle(idle, words, now_ns);
	counters_read_and_multiplex(counters, words, slots);
	memset(idle->sums, 0, idle->socket_count * plan->event_count * sizeof(*idle->sums));
	for (struct idle_group *one = idle->groups; one < end; one++)
		if (!counters->groups[one->index].deferred)
			keep_reading(idle, one, words, now_ns);
	for (struct idle_group *one = idle->groups; one < end; one++) {
		const struct plan_group *group = &plan->groups[one->index];
		uint64_t *reading = words + group->offset;

		if (!counters->groups[one->index].deferred)
			continue;
		counters->groups[one->index].deferred = false;
		if (read_all || !is_negligible(idle, one, now_ns)) {
			counters_read_group(counters, one->index, words);
			keep_reading(idle, one, words, now_ns);
			continue;
		}
		memcpy(reading, idle->readings + group->offset,
		       (READING_VALUES + group->count) * sizeof(*reading));
		reading[READING_ENABLED_NS] += (uint64_t)(now_ns - one->read_ns);
		reading[READING_RUNNING_NS] += (uint64_t)(now_ns - one->read_ns);
	}
	idle->last_ns = now_ns;
}

void idle_cpus_close(struct idle_cpus *idle)
{
	forget_plan(idle);
	if (idle->opened && idle->schedstat_fd >= 0)
		idle->counters->kernel->ops->close(idle->counters->kernel, idle->schedstat_fd);
	text_clear(&idle->schedstat);
}
