/* Each struct has one table of fields, which drives both writing and reading. */
#include "backend/machine/json.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>

#include "backend/base/ini.h"
#include "backend/base/text.h"

enum field_type { END, BOOLEAN, INTEGER, UINT32, INDEX, BITS, REAL, STRING, LIST };

struct field {
	const char *name; /* the JSON key, or NULL if a list's items are bare values */
	enum field_type type;
	bool optional; /* older recordings lack the field, which then keeps its default */
	size_t offset;
	double least;
	double most;
	/* Only lists use the remaining members. */
	size_t count_offset;
	size_t item_size;
	const struct field *item;
};

#define NAMED(key, tag, member, kind) \
	.name = (key), .type = (kind), .offset = offsetof(struct tag, member)
#define FIELD(key, tag, member, kind)         \
	{                                     \
		NAMED(key, tag, member, kind) \
	}
#define RANGE(key, tag, member, kind, low, high)                              \
	{                                                                     \
		NAMED(key, tag, member, kind), .least = (low), .most = (high) \
	}
#define ITEMS(key, tag, member, count, fields)                                                  \
	{                                                                                       \
		NAMED(key, tag, member, LIST), .count_offset = offsetof(struct tag, count),     \
					       .item_size = sizeof(*((struct tag *)0)->member), \
					       .item = (fields)                                 \
	}

enum { LAST_ID = IDSET_LIMIT - 1, STRING_LIMIT = PATH_MAX, PORT_LIMIT = 1 << 13 };

static const struct field cpu_id_fields[] = { { .type = INTEGER, .most = LAST_ID }, { 0 } };
static const struct field string_fields[] = { { .type = STRING }, { 0 } };

static const struct field cpu_fields[] = {
	RANGE("id", cpu, id, INTEGER, 0, LAST_ID),
	RANGE("socket", cpu, socket, INTEGER, 0, INT_MAX),
	RANGE("die", cpu, die, INTEGER, 0, LAST_ID),
	RANGE("core", cpu, core, INTEGER, 0, INT_MAX),
	RANGE("node", cpu, node, INTEGER, -1, LAST_ID),
	FIELD("quiet", cpu, isolated, BOOLEAN),
	{ 0 },
};

static const struct field node_fields[] = {
	RANGE("id", node, id, INTEGER, 0, LAST_ID),
	RANGE("socket", node, socket, INTEGER, -1, INT_MAX),
	{ NAMED("memoryless", node, memoryless, BOOLEAN), .optional = true },
	{ NAMED("cpuless", node, cpuless, BOOLEAN), .optional = true },
	{ 0 },
};

static const struct field dimm_fields[] = {
	RANGE("socket", dimm, socket, INTEGER, -1, INT_MAX),
	FIELD("place", dimm, place, STRING),
	{ 0 },
};

static const struct field format_fields[] = {
	FIELD("name", pmu_format, name, STRING),
	RANGE("word", pmu_format, word, INTEGER, 0, 2),
	FIELD("mask", pmu_format, mask, BITS),
	{ 0 },
};

static const struct field alias_fields[] = {
	FIELD("name", pmu_alias, name, STRING),
	FIELD("terms", pmu_alias, terms, STRING),
	FIELD("unit", pmu_alias, unit, STRING),
	RANGE("scale", pmu_alias, scale, REAL, 0, 1e30),
	FIELD("level", pmu_alias, is_gauge, BOOLEAN),
	{ 0 },
};

static const struct field pmu_fields[] = {
	FIELD("name", pmu, name, STRING),
	RANGE("number", pmu, number, INTEGER, -1, INT_MAX),
	RANGE("type", pmu, type, UINT32, 0, UINT32_MAX),
	ITEMS("cpus", pmu, cpus, cpu_count, cpu_id_fields),
	{ NAMED("cluster", pmu, cluster, INTEGER), .most = LAST_ID, .optional = true },
	{ 0 },
};

static const struct field family_fields[] = {
	FIELD("name", pmu_family, name, STRING),
	{ NAMED("place", pmu_family, place, STRING), .optional = true },
	ITEMS("pmus", pmu_family, pmus, pmu_count, pmu_fields),
	ITEMS("formats", pmu_family, formats, format_count, format_fields),
	ITEMS("aliases", pmu_family, aliases, alias_count, alias_fields),
	FIELD("aliased", pmu_family, aliased, BOOLEAN),
	{ 0 },
};

static const struct field stack_fields[] = {
	RANGE("socket", stack, socket, INTEGER, -1, INT_MAX),
	RANGE("die", stack, die, INTEGER, 0, LAST_ID),
	FIELD("bus", stack, bus, STRING),
	RANGE("box", stack, box, INTEGER, -1, INT_MAX),
	RANGE("mapping", stack, mapping, INTEGER, 0, MAPPING_PAIRED),
	{ 0 },
};

static const struct field port_fields[] = {
	FIELD("address", port, address, STRING),
	RANGE("stack", port, stack, INDEX, 0, MACHINE_LIST_LIMIT),
	RANGE("part", port, part, INTEGER, -1, 31),
	RANGE("link.gts", port, link.gts, REAL, 0, 1024),
	RANGE("link.lanes", port, link.lanes, INTEGER, 0, 32),
	RANGE("best.gts", port, best.gts, REAL, 0, 1024),
	RANGE("best.lanes", port, best.lanes, INTEGER, 0, 32),
	{ 0 },
};

static const struct field device_fields[] = {
	FIELD("address", device, address, STRING),
	FIELD("vendor", device, vendor, STRING),
	FIELD("model", device, model, STRING),
	FIELD("label", device, label, STRING),
	FIELD("driver", device, driver, STRING),
	RANGE("class_code", device, class_code, UINT32, 0, 0xffffff),
	RANGE("stack", device, stack, INDEX, 0, MACHINE_LIST_LIMIT),
	RANGE("port", device, port, INTEGER, -1, MACHINE_LIST_LIMIT),
	RANGE("link.gts", device, link.gts, REAL, 0, 1024),
	RANGE("link.lanes", device, link.lanes, INTEGER, 0, 32),
	{ NAMED("switch_lanes", device, switch_lanes, INTEGER), .most = 32, .optional = true },
	{ NAMED("switch_best_lanes", device, switch_best_lanes, INTEGER), .most = 32,
	  .optional = true },
	RANGE("iommu_mode", device, iommu_mode, INTEGER, 0, IOMMU_UNMANAGED),
	RANGE("iommu", device, iommu, INTEGER, -1, INT_MAX),
	{ NAMED("physical", device, physical, STRING), .optional = true },
	{ NAMED("irq_cpus", device, irq_cpus, STRING), .optional = true },
	{ 0 },
};

static const struct field tile_fields[] = {
	RANGE("socket", tile, socket, INTEGER, 0, INT_MAX),
	RANGE("row", tile, row, INTEGER, 0, DIE_SIDE_LIMIT - 1),
	RANGE("column", tile, column, INTEGER, 0, DIE_SIDE_LIMIT - 1),
	RANGE("slice", tile, slice, INTEGER, TILE_MEMORY, INT_MAX),
	{ 0 },
};

static const struct field os_counter_fields[] = {
	FIELD("name", os_counter, name, STRING),
	FIELD("place", os_counter, place, STRING),
	FIELD("path", os_counter, path, STRING),
	FIELD("key", os_counter, key, STRING),
	RANGE("fields", os_counter, fields, UINT32, 0, UINT32_MAX),
	FIELD("scale", os_counter, scale, BITS),
	FIELD("wrap", os_counter, wrap, BITS),
	FIELD("level", os_counter, is_gauge, BOOLEAN),
	{ 0 },
};

static const struct field machine_fields[] = {
	RANGE("origin", machine, origin, INTEGER, 0, ORIGIN_SIMULATED),
	FIELD("host_name", machine, host_name, STRING),
	FIELD("kernel_release", machine, kernel_release, STRING),
	FIELD("vendor", machine, vendor, STRING),
	FIELD("model_name", machine, model_name, STRING),
	RANGE("family", machine, family, INTEGER, 0, INT_MAX),
	RANGE("model", machine, model, INTEGER, 0, INT_MAX),
	RANGE("stepping", machine, stepping, INTEGER, 0, INT_MAX),
	FIELD("guest", machine, guest, BOOLEAN),
	FIELD("nmi_watchdog", machine, nmi_watchdog, BOOLEAN),
	RANGE("dimm_mts", machine, dimm_mts, INTEGER, 0, UINT16_MAX),
	{ NAMED("dram_mhz", machine, dram_mhz, INTEGER), .most = UINT16_MAX, .optional = true },
	FIELD("dimm_type", machine, dimm_type, STRING),
	{ NAMED("non_ddr_memory", machine, non_ddr_memory, BOOLEAN), .optional = true },
	{ NAMED("has_hbm", machine, has_hbm, BOOLEAN), .optional = true },
	{ NAMED("has_pmem", machine, has_pmem, BOOLEAN), .optional = true },
	{ NAMED("has_cxl", machine, has_cxl, BOOLEAN), .optional = true },
	{ NAMED("has_memory_cache", machine, has_memory_cache, BOOLEAN), .optional = true },
	{ NAMED("lacks_peer_events", machine, lacks_peer_events, BOOLEAN), .optional = true },
	{ NAMED("merges_dies", machine, merges_dies, BOOLEAN), .optional = true },
	ITEMS("cpus", machine, cpus, cpu_count, cpu_fields),
	ITEMS("nodes", machine, nodes, node_count, node_fields),
	{ NAMED("dimms", machine, dimms, LIST), .optional = true,
	  .count_offset = offsetof(struct machine, dimm_count), .item_size = sizeof(struct dimm),
	  .item = dimm_fields },
	ITEMS("families", machine, families, family_count, family_fields),
	ITEMS("stacks", machine, stacks, stack_count, stack_fields),
	ITEMS("ports", machine, ports, port_count, port_fields),
	ITEMS("devices", machine, devices, device_count, device_fields),
	ITEMS("tiles", machine, tiles, tile_count, tile_fields),
	ITEMS("os_counters", machine, os_counters, os_counter_count, os_counter_fields),
	ITEMS("groups", machine, resctrl_groups, resctrl_group_count, string_fields),
	ITEMS("tasks", machine, targets, target_count, string_fields),
	{ NAMED("nested_tasks", machine, nested_targets, LIST), .optional = true,
	  .count_offset = offsetof(struct machine, nested_target_count),
	  .item_size = sizeof(char *), .item = string_fields },
	{ 0 },
};

/* This names the member at `offset` in the struct at `base`. */
#define MEMBER(type, base, offset) (*(type *)((char *)(base) + (offset)))

/* Interfaces and groups can be named with any bytes, and JSON holds only UTF-8. */
static json_t *write_string(const char *string)
{
	json_t *json = json_string(string ? string : "");
	char *plain;

	if (json || !string)
		return json;
	plain = xstrdup(string);
	for (char *byte = plain; *byte; byte++)
		if (*byte & 0x80)
			*byte = '?';
	json = json_string(plain);
	free(plain);
	return json;
}

static json_t *write_item(const void *base, const struct field *fields);

static json_t *write_field(const void *base, const struct field *field)
{
	const char *items;
	json_t *list;

	switch (field->type) {
	case BOOLEAN:
		return json_boolean(MEMBER(bool, base, field->offset));
	case INTEGER:
		return json_integer(MEMBER(int, base, field->offset));
	case UINT32:
		return json_integer(MEMBER(uint32_t, base, field->offset));
	case INDEX:
		return json_integer((json_int_t)MEMBER(size_t, base, field->offset));
	case BITS: /* as text, since jansson's integers are signed */
		return json_sprintf("%#" PRIx64, MEMBER(uint64_t, base, field->offset));
	case REAL:
		return json_real(MEMBER(double, base, field->offset));
	case STRING:
		return write_string(MEMBER(char *, base, field->offset));
	default:
		items = MEMBER(void *, base, field->offset);
		list = json_array();
		for (size_t i = 0; i < MEMBER(size_t, base, field->count_offset); i++)
			json_array_append_new(
				list, write_item(items + i * field->item_size, field->item));
		return list;
	}
}

static json_t *write_item(const void *base, const struct field *fields)
{
	json_t *object;

	if (!fields->name)
		return write_field(base, fields);
	object = json_object();
	for (const struct field *field = fields; field->type != END; field++)
		if (!field->optional || field->type != STRING ||
		    MEMBER(char *, base, field->offset))
			json_object_set_new(object, field->name, write_field(base, field));
	return object;
}

json_t *machine_to_json(const struct machine *machine)
{
	return write_item(machine, machine_fields);
}

static bool read_value(void *base, const struct field *field, const json_t *json)
{
	const char *string = json_string_value(json);
	double number = json_number_value(json);
	bool in_range = number >= field->least && number <= field->most;

	switch (field->type) {
	case BOOLEAN:
		MEMBER(bool, base, field->offset) = json_is_true(json);
		return json_is_boolean(json);
	case BITS:
		return string && parse_u64(string, &MEMBER(uint64_t, base, field->offset));
	case STRING:
		if (!string || strlen(string) > STRING_LIMIT)
			return false;
		MEMBER(char *, base, field->offset) = xstrdup(string);
		return true;
	case REAL:
		MEMBER(double, base, field->offset) = number;
		return json_is_number(json) && in_range;
	default:
		if (!json_is_integer(json) || !in_range)
			return false;
		if (field->type == INTEGER)
			MEMBER(int, base, field->offset) = (int)number;
		else if (field->type == UINT32)
			MEMBER(uint32_t, base, field->offset) = (uint32_t)number;
		else
			MEMBER(size_t, base, field->offset) = (size_t)number;
		return true;
	}
}

/* On failure, `where` holds the path to the bad field, such as ".cpus[3].id". */
static bool read_item(void *base, const struct field *fields, const json_t *json,
		      struct error *where);

static bool read_list(void *base, const struct field *field, const json_t *json,
		      struct error *where)
{
	size_t count = json_array_size(json);
	char *items;

	if (!json_is_array(json) || count > MACHINE_LIST_LIMIT)
		return false;
	/* The array grows by one item at a time, as APPEND() expects if more are added later. */
	for (size_t i = 0; i < count; i++) {
		items = array_grow(MEMBER(void *, base, field->offset), i, field->item_size);
		MEMBER(void *, base, field->offset) = items;
		MEMBER(size_t, base, field->count_offset) = i + 1;
		if (!read_item(items + i * field->item_size, field->item, json_array_get(json, i),
			       where)) {
			error_fill(where, -EBADMSG, "[%zu]%s", i, where->text);
			return false;
		}
	}
	return true;
}

static bool read_item(void *base, const struct field *fields, const json_t *json,
		      struct error *where)
{
	if (!fields->name)
		return read_value(base, fields, json);
	for (const struct field *field = fields; field->type != END; field++) {
		const json_t *member = json_object_get(json, field->name);

		if (!member && field->optional)
			continue;
		if (field->type == LIST ? read_list(base, field, member, where)
					: read_value(base, field, member))
			continue;
		error_fill(where, -EBADMSG, ".%s%s", field->name, where->text);
		return false;
	}
	return true;
}

/* Returns the first inconsistency between the machine's fields, or NULL if there is none. */
static const char *find_inconsistency(const struct machine *machine)
{
	if (machine->cpu_count == 0)
		return "it has no CPU";
	for (size_t i = 1; i < machine->cpu_count; i++)
		if (machine->cpus[i].id <= machine->cpus[i - 1].id)
			return "its CPUs are out of order";
	for (size_t i = 0; i < machine->family_count; i++)
		if (machine->families[i].pmu_count == 0)
			return "a family has no PMU";
	/* Indexing scans the ports for each device, so too many of them would take minutes. */
	if (machine->stack_count > PORT_LIMIT || machine->port_count > PORT_LIMIT)
		return "it has too many stacks or ports";
	for (size_t i = 0; i < machine->stack_count; i++)
		if (!*machine->stacks[i].bus && machine->stacks[i].box < 0)
			return "a stack has neither a bus nor a box";
	for (size_t i = 0; i < machine->port_count; i++)
		if (machine->ports[i].stack >= machine->stack_count)
			return "a port's stack is missing";
	for (size_t i = 0; i < machine->device_count; i++) {
		const struct device *device = &machine->devices[i];

		if (device->stack >= machine->stack_count)
			return "a device's stack is missing";
		if (device->port >= (int)machine->port_count ||
		    (device->port >= 0 && machine->ports[device->port].stack != device->stack))
			return "a device's port is missing";
	}
	return NULL;
}

/*
 * Older recordings do not store the place of each PMU family. This is the classification that they
 * were written with, and it must never change: the platform files hold the current one.
 */
static void classify_old_recording(struct machine *machine)
{
	static const char places[] = "[places]\n"
				     "cpu = cpu\ncstate_core = cpu\n"
				     "uncore_cha = cha\nuncore_cbox = cha\nuncore_type_0 = cha\n"
				     "uncore_imc = imc\nuncore_type_6 = imc\n"
				     "uncore_upi = upi\nuncore_qpi = upi\nuncore_type_8 = upi\n"
				     "uncore_iio = stack\nuncore_type_1 = stack\n";
	struct ini ini = ini_from_text(places);

	machine_classify_pmus(machine, &ini);
	ini_clear(&ini);
}

struct machine *machine_from_json(const json_t *json, struct error *err)
{
	struct machine *machine = machine_new();
	struct error where = { 0 };
	const char *cause;

	/* Recordings that are too old to have these two fields need them set. */
	machine->lacks_peer_events = machine->merges_dies = true;
	if (!read_item(machine, machine_fields, json, &where)) {
		error_fill(err, -EBADMSG, "the machine's description is damaged at %s",
			   where.text + 1);
	} else if ((cause = find_inconsistency(machine))) {
		error_fill(err, -EBADMSG, "the machine's description is damaged: %s", cause);
	} else {
		classify_old_recording(machine);
		return machine;
	}
	machine_unref(machine);
	return NULL;
}
