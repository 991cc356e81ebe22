#include "backend/model/plan_scope.h"

#include <stdlib.h>

#include "backend/base/text.h"
#include "backend/kernel/target.h"

/* Marks the plan's events that `metric` uses. `seen` avoids visiting a shared operand twice. */
static void mark_events(const struct plan *plan, const struct metric *metric, struct hashmap *seen,
			bool *used)
{
	if (metric->unavailable || hashmap_get(seen, metric->name))
		return;
	hashmap_put(seen, metric->name, seen);
	for (size_t i = 0; i < metric->formula->input_count; i++) {
		const struct operand *operand = &metric->operands[i];

		if (operand->metric) {
			mark_events(plan, operand->metric, seen, used);
		} else if (operand->event) {
			struct encoding encoding = operand_encoding(operand);
			int event = plan_find_event(plan, &encoding);

			if (event >= 0)
				used[event] = true;
		}
	}
}

static void add_counter(struct plan_scope *scope, const struct place *place,
			const struct encoding *encoding)
{
	scope->on_tasks |= place->kind == PLACE_TARGET;
	if (place->kind == PLACE_CPU && encoding->box != BOX_ONE_PER_SOCKET)
		idset_add(&scope->cpus, place->number);
	if (place->socket)
		idset_add(&scope->sockets, place->socket->number);
}

struct plan_scope plan_scope_of(const struct plan *plan, const struct metric *metric)
{
	struct plan_scope scope = { .machine = plan->machine };
	bool *used = xcalloc(plan->event_count + 1, sizeof(*used));
	struct hashmap seen = { 0 };

	if (metric)
		mark_events(plan, metric, &seen, used);
	for (const struct plan_group *group = plan->groups;
	     group < plan->groups + plan->group_count; group++)
		for (size_t i = group->first; i < group->first + group->count; i++)
			if (!metric || used[plan->counters[i].event])
				add_counter(&scope, &plan->machine->places[group->place],
					    &plan->events[plan->counters[i].event].encoding);
	hashmap_clear(&seen);
	free(used);
	return scope;
}

static bool holds(const struct place *whole, const struct place *part)
{
	return part == whole || (part->node && part->node == whole) ||
	       (part->parent && holds(whole, part->parent));
}

/* Sets `inside` to the counted CPUs or sockets in `whole`. Returns whether any were left out. */
static bool is_narrowed(const struct plan_scope *scope, enum place_kind kind,
			const struct place *whole, struct idset *inside)
{
	const struct idset *counted = kind == PLACE_CPU ? &scope->cpus : &scope->sockets;
	bool narrowed = false;

	*inside = (struct idset){ 0 };
	if (idset_is_empty(counted))
		return false;
	FOR_EACH_PLACE(part, scope->machine->kinds[kind]) {
		if (!holds(whole, part))
			continue;
		if (idset_has(counted, part->number))
			idset_add(inside, part->number);
		else
			narrowed = true;
	}
	return narrowed;
}

static bool have_same_members(const struct plan_scope *a, const struct plan_scope *b,
			      enum place_kind kind, const char *place)
{
	struct idset in_a, in_b;
	bool a_narrowed = is_narrowed(a, kind, machine_place(a->machine, place), &in_a);
	bool b_narrowed = is_narrowed(b, kind, machine_place(b->machine, place), &in_b);

	return (!a_narrowed && !b_narrowed) || memcmp(&in_a, &in_b, sizeof(in_a)) == 0;
}

static size_t count_cgroups(const struct machine *machine)
{
	size_t count = 0;

	for (size_t i = 0; i < machine->target_count; i++)
		count += target_is_cgroup(machine->targets[i]);
	return count;
}

bool plan_scopes_are_alike(const struct plan_scope *a, const struct plan_scope *b,
			   const char *place)
{
	if (a->on_tasks != b->on_tasks)
		return false;
	if (a->on_tasks && strcmp(place, a->machine->places->name) == 0 &&
	    (a->machine->target_count != b->machine->target_count ||
	     count_cgroups(a->machine) != count_cgroups(b->machine)))
		return false;
	return have_same_members(a, b, PLACE_CPU, place) &&
	       have_same_members(a, b, PLACE_SOCKET, place);
}

static void add_list(struct text *text, const char *noun, const struct idset *set)
{
	char *list = idset_format(set);

	text_printf(text, "%s%s %s", noun, strpbrk(list, ",-") ? "s" : "", list);
	free(list);
}

char *plan_scope_describe(const struct plan *plan)
{
	const struct machine *machine = plan->machine;
	struct plan_scope scope = plan_scope_of(plan, NULL);
	struct text cores = { 0 }, text = { 0 };
	bool has_rest = false; /* Some counters are not narrowed by -C, -p or -G. */
	struct idset cpus, sockets;

	for (size_t i = 0; i < plan->group_count; i++) {
		enum place_kind kind = machine->places[plan->groups[i].place].kind;

		has_rest |= kind != PLACE_TARGET && (kind != PLACE_CPU || scope.on_tasks);
	}
	for (size_t i = 0; scope.on_tasks && i < machine->target_count; i++)
		text_add_item(&cores, ", ", machine->targets[i]);
	if (!scope.on_tasks && is_narrowed(&scope, PLACE_CPU, machine->places, &cpus))
		add_list(&cores, "CPU", &cpus);
	if (cores.length && !has_rest)
		return text_take(&cores);
	if (cores.length)
		text_printf(&text, "%s for core counters, and otherwise ", cores.bytes);
	if (is_narrowed(&scope, PLACE_SOCKET, machine->places, &sockets))
		add_list(&text, "socket", &sockets);
	else
		text_add(&text, "the whole machine");
	text_clear(&cores);
	return text_take(&text);
}
