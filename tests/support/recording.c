#include "tests/support/recording.h"

#include <sys/mman.h>
#include <unistd.h>

#include "backend/base/clock.h"
#include "backend/record/writer.h"
#include "tests/support/test.h"

static uint64_t noise(struct sample_run *run, uint64_t range)
{
	run->random = run->random * UINT64_C(6364136223846793005) + 1442695040888963407;
	return (run->random >> 24) % range;
}

static struct machine *sample_machine(int cpus)
{
	struct machine *machine = machine_new();

	machine->host_name = xstrdup("db07");
	for (int id = 0; id < cpus; id++)
		*APPEND(machine->cpus, machine->cpu_count) =
			(struct cpu){ .id = id, .socket = id % 2, .core = id / 2, .node = -1 };
	*APPEND(machine->stacks, machine->stack_count) =
		(struct stack){ .bus = xstrdup("0000:30"), .box = 1 };
	*APPEND(machine->ports, machine->port_count) =
		(struct port){ .address = xstrdup("0000:30:02.0") };
	machine_index_places(machine);
	return machine;
}

static struct plan *sample_plan(struct machine *machine)
{
	static const struct encoding encodings[] = {
		{ .family = "cpu", .box = -1, .config = { 0x3c }, .exclude = EXCLUDE_GUEST },
		{ .family = "cpu", .box = -1, .type = ENCODING_HARDWARE, .config = { 1 } },
		{ .family = "uncore_iio", .box = 1, .config = { UINT64_MAX, 2, 3 }, .counters = 3 },
		{ .family = "os.memory_free", .box = -1, .is_gauge = true },
	};
	const struct place *port = machine->kinds[PLACE_PORT].first;
	struct plan_group shared = { .place = port->parent->index, .box = 1000, .mux_slots = 3 };
	struct plan *plan = plan_new(machine);

	for (size_t i = 0; i < ARRAY_SIZE(encodings); i++)
		APPEND(plan->events, plan->event_count)->encoding = encodings[i];
	plan->events[2].open_error = xstrdup("the box is busy");
	FOR_EACH_PLACE(cpu, machine->kinds[PLACE_CPU])
		plan_add_group(plan,
			       (struct plan_group){ .place = cpu->index,
						    .box = cpu->index,
						    .mux_slots = 1,
						    .mux_mask = 1,
						    .per_task = cpu->number == 1 },
			       (struct plan_counter[]){ { 0, -1 }, { 1, -1 } }, 2);
	for (shared.mux_mask = 1; shared.mux_mask <= 6; shared.mux_mask += 5)
		plan_add_group(plan, shared, &(struct plan_counter){ 2, (int)port->index }, 1);
	plan_add_group(plan, (struct plan_group){ .mux_slots = 1, .mux_mask = 1 },
		       &(struct plan_counter){ 3, -1 }, 1);
	return plan;
}

static void replan(struct sample_run *run)
{
	struct machine *machine = run->count == SAMPLE_REPLAN_AT
					  ? machine_ref(run->snapshot.plan->machine)
					  : sample_machine(run->cpus + (run->count > 0));
	struct plan *plan = sample_plan(machine);

	snapshot_use_plan(&run->snapshot, plan);
	plan_unref(plan);
	machine_unref(machine);
}

/* Rates vary by a tenth. One group is refused, some reads fail, and a gauge falls. */
static void read_group(struct sample_run *run, const struct plan_group *group)
{
	uint64_t *words = run->snapshot.words + group->offset;
	uint64_t enabled_ns = NS_PER_S / group->mux_slots + noise(run, 20000);

	words[READING_COUNT] = noise(run, 500) == 0 ? 0 : group->count;
	if (group->mux_mask == 6) {
		words[READING_COUNT] = READING_OPEN_FAILED;
		return;
	}
	words[READING_ENABLED_NS] += enabled_ns;
	words[READING_RUNNING_NS] += group->per_task ? noise(run, enabled_ns) : enabled_ns;
	for (size_t i = 0; i < group->count; i++)
		words[READING_VALUES + i] += 2000000000 + noise(run, 200000000);
	if (group->place == 0)
		words[READING_VALUES] = noise(run, UINT64_C(1) << 38);
}

const struct snapshot *sample_next(struct sample_run *run)
{
	struct snapshot *snapshot = &run->snapshot;

	if (run->count == 0 || run->count == SAMPLE_REPLAN_AT || run->count == SAMPLE_HOTPLUG_AT)
		replan(run);
	snapshot->monotonic_ns = (5000 + run->count) * NS_PER_S + (int64_t)noise(run, 100000);
	/* The wall clock is set back an hour on the way. */
	snapshot->realtime_ns =
		snapshot->monotonic_ns + (1800000000 - 3600 * (run->count > 4)) * NS_PER_S;
	for (size_t i = 0; i < snapshot->plan->group_count; i++)
		read_group(run, &snapshot->plan->groups[i]);
	run->count++;
	return snapshot;
}

void sample_clear(struct sample_run *run)
{
	snapshot_clear(&run->snapshot);
}

void sample_record(struct stream *stream, int cpus, int count, int64_t *ends)
{
	struct writer *writer = writer_new(stream, NULL);
	struct sample_run run = { .cpus = cpus };
	struct error err;

	for (int i = 0; i < count; i++) {
		assert_int_equal(writer_add(writer, sample_next(&run), &err), 0);
		if (ends)
			ends[i] = stream_end(stream);
	}
	assert_int_equal(writer_finish(writer, &err), 0);
	writer_free(writer);
	sample_clear(&run);
}

struct stream stream_holding(const void *bytes, size_t size)
{
	struct stream stream =
		stream_of_descriptor(memfd_create("recording", MFD_CLOEXEC), "run.ucr");

	assert_int_equal(stream_write(&stream, bytes, size), 0);
	return stream;
}

void stream_load(const struct stream *stream, struct text *bytes)
{
	size_t size = stream_end(stream);

	bytes->length = 0;
	assert_int_equal(stream_read(stream, text_reserve(bytes, size), size, 0), size);
	bytes->length = size;
}

static const char *place_name(const struct plan *plan, ssize_t index)
{
	return index < 0 ? "" : plan->machine->places[index].name;
}

static void assert_same_plan(const struct plan *got, const struct plan *metrics)
{
	assert_int_equal(got->event_count, metrics->event_count);
	assert_int_equal(got->group_count, metrics->group_count);
	assert_int_equal(got->word_count, metrics->word_count);
	for (size_t i = 0; i < metrics->event_count; i++) {
		const struct plan_event *a = &got->events[i], *b = &metrics->events[i];

		assert_true(encoding_equal(&a->encoding, &b->encoding));
		assert_string_equal(a->open_error ? a->open_error : "-",
				    b->open_error ? b->open_error : "-");
	}
	for (size_t i = 0; i < metrics->group_count; i++) {
		const struct plan_group *a = &got->groups[i], *b = &metrics->groups[i];

		assert_string_equal(place_name(got, a->place), place_name(metrics, b->place));
		assert_true(a->count == b->count && a->mux_slots == b->mux_slots &&
			    a->mux_mask == b->mux_mask && a->per_task == b->per_task);
		assert_true(i == 0 || (a[-1].box == a->box) == (b[-1].box == b->box));
	}
	for (size_t i = 0; i < metrics->counter_count; i++) {
		assert_int_equal(got->counters[i].event, metrics->counters[i].event);
		assert_string_equal(place_name(got, got->counters[i].port),
				    place_name(metrics, metrics->counters[i].port));
	}
}

void assert_same_snapshot(const struct snapshot *got, const struct snapshot *metrics)
{
	assert_int_equal(got->monotonic_ns, metrics->monotonic_ns);
	assert_int_equal(got->realtime_ns, metrics->realtime_ns);
	assert_same_plan(got->plan, metrics->plan);
	assert_memory_equal(got->words, metrics->words,
			    metrics->plan->word_count * sizeof(uint64_t));
}
