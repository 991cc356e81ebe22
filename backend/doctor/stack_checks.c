/* The doctor's check of which IIO box counts each root bus, and of how that is known. */
#include <stdlib.h>

#include "backend/base/clock.h"
#include "backend/doctor/checks.h"
#include "backend/kernel/iio_map_check.h"
#include "backend/machine/stacks.h"

/* This pairs one source's bus-to-box table with the check of that table against real traffic. */
struct checked_table {
	enum stack_mapping source;
	struct stack_table table;
	struct map_check *check;
};

static struct text buses_with(const struct checked_table *checked, enum map_result result)
{
	struct text buses = { 0 };

	for (size_t i = 0; i < checked->table.count; i++)
		if (map_check_result(checked->check, checked->table.items[i].bus) == result)
			text_add_item(&buses, ", ", checked->table.items[i].bus);
	return buses;
}

static void note_paired(struct doctor_ctx *ctx, const struct checked_table *checked)
{
	struct text pairs = { 0 };
	struct text confirmed = { 0 };

	FOR_EACH_PLACE(place, ctx->machine->kinds[PLACE_STACK]) {
		const struct stack *stack = &ctx->machine->stacks[place->item];
		char *pair;

		if (stack->mapping != MAPPING_PAIRED)
			continue;
		pair = xasprintf("%s is iio%d", stack->bus, stack->box);
		text_add_item(&pairs, ", ", pair);
		free(pair);
		if (map_check_result(checked->check, stack->bus) == MAP_CONFIRMED)
			text_add_item(&confirmed, ", ", stack->bus);
	}
	if (pairs.length > 0)
		doctor_note(
			ctx, VERDICT_OK, NULL,
			"by a table of free-running boxes, each paired with the box whose counts agree: "
			"%s; the devices' own byte counts confirm %s",
			pairs.bytes, confirmed.length > 0 ? confirmed.bytes : "none of them");
	text_clear(&pairs);
	text_clear(&confirmed);
}

static void note_table(struct doctor_ctx *ctx, const struct checked_table *checked)
{
	struct text refuted = buses_with(checked, MAP_REFUTED);
	struct text confirmed = buses_with(checked, MAP_CONFIRMED);
	enum stack_mapping source = checked->source;

	if (refuted.length > 0)
		doctor_note(
			ctx, VERDICT_LIMITED, NULL,
			"the traffic counted for %s is not what its devices sent, which refutes the "
			"mapping by %s; name the right box in the config's [stacks] section",
			refuted.bytes, stack_mapping_name(source));
	else if (source == MAPPING_REGISTERS && stacks_need_pairing(&ctx->platform->ini))
		note_paired(ctx, checked);
	else if (checked->table.count > 0)
		doctor_note(ctx, VERDICT_OK, NULL, "%zu mapped by %s%s%s", checked->table.count,
			    stack_mapping_name(source),
			    confirmed.length > 0 ? "; the devices' own byte counts confirm " : "",
			    confirmed.length > 0 ? confirmed.bytes : "");
	text_clear(&refuted);
	text_clear(&confirmed);
}

static void note_unmapped(struct doctor_ctx *ctx, const struct checked_table *registers)
{
	const struct ini *ini = &ctx->platform->ini;
	bool has_registers = ini_get(ini, "stack_map", "identity_device") ||
			     ini_get(ini, "stack_map", "bus_list_device");
	const char *as_root = has_registers ? privileges_root_remedy(&ctx->privileges) : NULL;
	bool trusted = map_check_result(registers->check, NULL) != MAP_REFUTED;
	struct text unpaired = { 0 };
	struct text unknown = { 0 };

	FOR_EACH_PLACE(place, ctx->machine->kinds[PLACE_STACK]) {
		const char *bus = ctx->machine->stacks[place->item].bus;
		bool listed = trusted && stack_table_find(&registers->table, bus);

		if (place->number < 0)
			text_add_item(listed ? &unpaired : &unknown, ", ", bus);
	}
	if (unpaired.length > 0)
		doctor_note(
			ctx, VERDICT_LIMITED, NULL,
			"no IIO box is paired with %s yet: a bus gets its box once its devices send "
			"1 MB/s, at a rate that no other bus has",
			unpaired.bytes);
	if (unknown.length > 0)
		doctor_note(
			ctx, VERDICT_LIMITED, as_root, "no IIO box is known to count %s: %s",
			unknown.bytes,
			as_root ? "the kernel does not say, and the processor's registers require CAP_SYS_ADMIN"
				: "name the box in the config's [stacks] section");
	text_clear(&unpaired);
	text_clear(&unknown);
}

static void start_check(struct doctor_ctx *ctx, struct checked_table *checked)
{
	const struct ini *ini = &ctx->platform->ini;
	const struct stack_table nothing = { 0 };
	bool needs_pairing = stacks_need_pairing(ini);
	bool from_registers = checked->source == MAPPING_REGISTERS;

	checked->table = needs_pairing && from_registers
				 ? stacks_read_table(ctx->machine, ctx->fs.root, ini)
				 : stacks_mapped_by(ctx->machine, checked->source);
	/* Where box numbers need pairing, only the registers' table can be checked directly. */
	checked->check =
		map_check_new(ctx->kernel, ctx->machine, ini,
			      needs_pairing && !from_registers ? &nothing : &checked->table, NULL);
}

void check_stacks(struct doctor_ctx *ctx)
{
	struct checked_table tables[] = {
		{ .source = MAPPING_KERNEL },
		{ .source = MAPPING_REGISTERS },
		{ .source = MAPPING_CONFIG },
	};
	size_t watched = 0;

	if (!check_counts_stacks(ctx))
		return;
	for (size_t i = 0; i < ARRAY_SIZE(tables); i++) {
		start_check(ctx, &tables[i]);
		watched += map_check_descriptors(tables[i].check);
	}
	if (watched > 0) {
		struct timespec wait = timespec_from_ns(ctx->watch_ns);

		nanosleep(&wait, NULL);
	}
	for (size_t i = 0; i < ARRAY_SIZE(tables); i++) {
		map_check_step(tables[i].check);
		note_table(ctx, &tables[i]);
	}
	note_unmapped(ctx, &tables[1]);
	for (size_t i = 0; i < ARRAY_SIZE(tables); i++) {
		map_check_free(tables[i].check);
		free(tables[i].table.items);
	}
}

bool check_counts_stacks(const struct doctor_ctx *ctx)
{
	return ctx->report->uncore && machine_family_of_kind(ctx->machine, PLACE_STACK);
}
