#include "backend/record/records.h"

#include <stdlib.h>
#include <string.h>

#include "backend/machine/json.h"
#include "backend/plan/request.h"

_Static_assert(ENCODING_RAW == 0 && ENCODING_HARDWARE == 1 && ENCODING_CACHE == 2 &&
		       BOX_ONE_PER_SOCKET == 32767,
	       "recordings hold these numbers");
_Static_assert(EXCLUDE_USER == 1 && EXCLUDE_KERNEL == 2 && EXCLUDE_HYPERVISOR == 4 &&
		       EXCLUDE_IDLE == 8 && EXCLUDE_HOST == 16 && EXCLUDE_GUEST == 32,
	       "recordings hold these bits");
_Static_assert(ORIGIN_SIMULATED == 1 && IOMMU_PASS_THROUGH == 1 && IOMMU_LAZY == 2 &&
		       IOMMU_STRICT == 3 && IOMMU_UNMANAGED == 4 && MAPPING_KERNEL == 1 &&
		       MAPPING_REGISTERS == 2 && MAPPING_CONFIG == 3 && MAPPING_PAIRED == 4,
	       "the machines in recordings hold these numbers");
_Static_assert(READING_COUNT == 0 && READING_ENABLED_NS == 1 && READING_RUNNING_NS == 2 &&
		       READING_VALUES == 3,
	       "recordings hold readings in this order");

int record_get_type(struct wire *wire)
{
	const uint8_t *type = wire_get_bytes(wire, 1);

	return type ? *type : 0;
}

void record_put_timestamp(struct text *out, struct timestamp timestamp, struct timestamp base)
{
	int64_t elapsed_ns = timestamp.monotonic_ns - base.monotonic_ns;

	wire_put(out, timestamp.number - base.number);
	wire_put(out, elapsed_ns);
	wire_put_signed(out, timestamp.realtime_ns - base.realtime_ns - elapsed_ns);
}

struct timestamp record_get_timestamp(struct wire *wire, struct timestamp base)
{
	uint64_t steps = wire_get(wire, TIMESTAMP_LIMIT - base.number);
	uint64_t elapsed_ns = wire_get(wire, TIMESTAMP_LIMIT - base.monotonic_ns);
	uint64_t realtime_ns = base.realtime_ns + elapsed_ns + wire_get_signed(wire);

	wire->bad |= realtime_ns > TIMESTAMP_LIMIT;
	if (wire->bad)
		return base;
	return (struct timestamp){
		.number = base.number + steps,
		.monotonic_ns = base.monotonic_ns + elapsed_ns,
		.realtime_ns = realtime_ns,
	};
}

void record_put_key(struct text *out, const struct segment_key *key)
{
	wire_put(out, key->recording);
	record_put_timestamp(out, key->first, (struct timestamp){ 0 });
	/* The version lets a later reader work around a bug in this writer. */
	wire_put_string(out, VERSION);
}

struct segment_key record_get_key(struct wire *wire)
{
	struct segment_key key = { .recording = wire_get(wire, UINT64_MAX) };

	key.first = record_get_timestamp(wire, (struct timestamp){ 0 });
	return key;
}

void record_put_encoding(struct text *out, const struct encoding *encoding)
{
	wire_put_string(out, encoding->family);
	wire_put_signed(out, encoding->box);
	wire_put(out, encoding->type);
	for (size_t i = 0; i < 3; i++)
		wire_put(out, encoding->config[i]);
	wire_put(out, encoding->exclude);
	wire_put(out, encoding->counters);
	wire_put(out, encoding->is_gauge);
}

struct encoding record_get_encoding(struct wire *wire)
{
	const char *family = wire_get_string(wire);
	struct encoding encoding = encoding_of_family(family);

	wire->bad |= strlen(family) >= sizeof(encoding.family);
	encoding.box = (int)unzigzag(wire_get(wire, UINT32_MAX));
	encoding.type = wire_get(wire, ENCODING_CACHE);
	for (size_t i = 0; i < 3; i++)
		encoding.config[i] = wire_get(wire, UINT64_MAX);
	encoding.exclude = wire_get(wire, UINT32_MAX);
	encoding.counters = wire_get(wire, UINT32_MAX);
	encoding.is_gauge = wire_get(wire, 1);
	return encoding;
}

static bool json_fits(const char *json, size_t size)
{
	size_t brackets = 0;

	for (size_t i = 0; i < size; i++)
		brackets += json[i] == '{' || json[i] == '[';
	return size <= MACHINE_SIZE_LIMIT && brackets <= MACHINE_BRACKET_LIMIT;
}

static int add_json(const char *bytes, size_t size, void *out)
{
	text_add_bytes(out, bytes, size);
	return 0;
}

bool record_put_machine(struct text *out, const struct machine *machine)
{
	json_t *json = machine_to_json(machine);
	size_t start = out->length;
	bool fits = json_dump_callback(json, add_json, out, JSON_COMPACT) == 0 &&
		    json_fits(out->bytes + start, out->length - start);

	wire_put_string(out, ""); /* This terminates the JSON string. */
	json_decref(json);
	return fits;
}

struct machine *record_get_machine(struct wire *wire)
{
	const char *text = wire_get_string(wire);
	json_t *json = json_fits(text, strlen(text)) ? json_loads(text, 0, NULL) : NULL;
	struct error ignored;
	struct machine *machine = json ? machine_from_json(json, &ignored) : NULL;

	json_decref(json);
	if (machine)
		machine_index_places(machine);
	return machine;
}

static void put_group(struct text *out, const struct plan *plan, const struct plan_group *group)
{
	const struct place *places = plan->machine->places;

	wire_put_string(out, places[group->place].name);
	wire_put(out, group > plan->groups && group[-1].box == group->box);
	wire_put(out, group->mux_slots);
	wire_put(out, group->mux_mask);
	wire_put(out, group->per_task);
	wire_put(out, group->count);
	for (size_t i = 0; i < group->count; i++) {
		const struct plan_counter *counter = &plan->counters[group->first + i];

		wire_put(out, counter->event);
		wire_put_string(out, counter->port < 0 ? "" : places[counter->port].name);
	}
}

bool record_put_plan(struct text *out, const struct plan *plan, uint64_t serial)
{
	wire_put(out, serial);
	wire_put(out, plan->event_count);
	for (size_t i = 0; i < plan->event_count; i++) {
		record_put_encoding(out, &plan->events[i].encoding);
		wire_put_string(out, plan->events[i].open_error);
	}
	wire_put(out, plan->group_count);
	for (size_t i = 0; i < plan->group_count; i++)
		put_group(out, plan, &plan->groups[i]);
	FOR_EACH_ID(cpu, &plan->skipped_cpus)
		wire_put(out, cpu);
	return plan->event_count <= RECORDED_EVENT_LIMIT && plan->word_count <= RECORDED_WORD_LIMIT;
}

static void get_event(struct wire *wire, struct plan *plan)
{
	struct plan_event *event = APPEND(plan->events, plan->event_count);
	const char *open_error;

	event->encoding = record_get_encoding(wire);
	open_error = wire_get_string(wire);
	event->open_error = *open_error ? xstrdup(open_error) : NULL;
}

/* Finds a place by name. In the machine's JSON, a name that is not UTF-8 has '?' for high bytes. */
static const struct place *find_place(const struct machine *machine, const char *name)
{
	const struct place *place = machine_place(machine, name);
	char *plain;

	if (place)
		return place;
	plain = xstrdup(name);
	for (char *byte = plain; *byte; byte++)
		*byte = *byte & 0x80 ? '?' : *byte;
	place = machine_place(machine, plain);
	free(plain);
	return place;
}

static struct plan_counter get_counter(struct wire *wire, const struct plan *plan)
{
	size_t event = wire_get(wire, RECORDED_EVENT_LIMIT);
	const char *name = wire_get_string(wire);
	const struct place *port = *name ? machine_place(plan->machine, name) : NULL;

	wire->bad |= event >= plan->event_count;
	wire->bad |= *name && !(port && (port->kind == PLACE_PORT || port->kind == PLACE_DEVICE));
	return (struct plan_counter){ .event = event, .port = port ? (int)port->index : -1 };
}

static void get_group(struct wire *wire, struct plan *plan)
{
	const struct place *place = find_place(plan->machine, wire_get_string(wire));
	bool same_box = wire_get(wire, 1);
	struct plan_group group = { .cpu = -1, .thread = -1 };
	struct plan_counter *counters;
	size_t count;

	group.mux_slots = wire_get(wire, MUX_SLOT_LIMIT);
	group.mux_mask = wire_get(wire, UINT64_MAX);
	group.per_task = wire_get(wire, 1);
	count = wire_get_count(wire, RECORDED_EVENT_LIMIT);
	wire->bad |= group.mux_slots == 0 || (group.mux_mask >> (group.mux_slots - 1)) > 1;
	wire->bad |= count == 0 || plan->word_count + READING_VALUES + count > RECORDED_WORD_LIMIT;
	wire->bad |= !place;
	if (!place || wire->bad)
		return;
	group.place = place->index;
	if (plan->group_count > 0)
		group.box = plan->groups[plan->group_count - 1].box + !same_box;
	counters = xcalloc(count, sizeof(*counters));
	for (size_t i = 0; i < count; i++)
		counters[i] = get_counter(wire, plan);
	plan_add_group(plan, group, counters, count);
	free(counters);
}

struct plan *record_get_plan(struct wire *wire, struct machine *machine)
{
	struct plan *plan = plan_new(machine);

	wire_get(wire, UINT64_MAX); /* The serial only serves to make the record's bytes differ. */
	for (size_t n = wire_get_count(wire, RECORDED_EVENT_LIMIT); n > 0 && !wire->bad; n--)
		get_event(wire, plan);
	for (size_t n = wire_get_count(wire, RECORDED_WORD_LIMIT); n > 0 && !wire->bad; n--)
		get_group(wire, plan);
	while (wire->left > 0 && !wire->bad)
		idset_add(&plan->skipped_cpus, (int)wire_get(wire, IDSET_LIMIT - 1));
	if (!wire->bad)
		return plan;
	plan_unref(plan);
	return NULL;
}
