/*
 * Keeps one version of the catalogue for each kind of machine that has been seen. The first version
 * remembers all that was added to it, and the others repeat those additions in the same order.
 */
#include <string.h>

#include "backend/metrics/definition.h"

/* One call of catalog_load(), or of catalog_event_metric() if `event` is set. */
struct addition {
	struct ini ini;
	enum metric_origin origin;
	const struct metric *event;
};

static bool same_family(const struct pmu_family *a, const struct pmu_family *b)
{
	return b && a->pmu_count == b->pmu_count && a->format_count == b->format_count &&
	       a->alias_count == b->alias_count;
}

static bool has_os_counters_of(const struct machine *machine, const struct machine *other)
{
	struct hashmap names = { 0 };
	bool has = true;

	for (size_t i = 0; i < machine->os_counter_count; i++)
		hashmap_put(&names, machine->os_counters[i].name, &names);
	for (size_t i = 0; has && i < other->os_counter_count; i++)
		has = hashmap_get(&names, other->os_counters[i].name) != NULL;
	hashmap_clear(&names);
	return has;
}

static bool compile_alike(const struct machine *a, const struct machine *b)
{
	if (a == b)
		return true;
	if (!definition_same_constants(a, b) || a->family_count != b->family_count)
		return false;
	for (size_t i = 0; i < a->family_count; i++)
		if (!same_family(&a->families[i], machine_family(b, a->families[i].name)))
			return false;
	return has_os_counters_of(a, b) && has_os_counters_of(b, a);
}

static void repeat(struct catalog *version, const struct addition *addition)
{
	struct warnings already_reported = { 0 };

	events_import(version->events, version->first->events);
	if (addition->event)
		catalog_copy_event_metric(version, addition->event);
	else
		catalog_load_version(version, &addition->ini, addition->origin, &already_reported);
	warnings_clear(&already_reported);
}

static void remember(struct catalog *first, struct addition addition)
{
	*APPEND(first->additions, first->addition_count) = addition;
	for (struct catalog *version = first->next; version; version = version->next)
		repeat(version, &addition);
}

void catalog_load(struct catalog *catalog, const struct ini *ini, enum metric_origin origin,
		  struct warnings *warnings)
{
	catalog_load_version(catalog->first, ini, origin, warnings);
	remember(catalog->first, (struct addition){ .ini = ini_copy(ini), .origin = origin });
}

void catalog_share_event_metric(struct catalog *first, const struct metric *metric)
{
	remember(first, (struct addition){ .event = metric });
}

void catalog_share_events(struct catalog *catalog)
{
	for (struct catalog *version = catalog->first->next; version; version = version->next)
		events_import(version->events, catalog->first->events);
}

const struct catalog *catalog_for(const struct catalog *catalog, struct machine *machine)
{
	struct catalog *first = catalog->first;
	struct catalog *version;

	if (compile_alike(first->machine, machine))
		return first;
	for (version = first->next; version; version = version->next)
		if (compile_alike(version->machine, machine))
			return version;
	version = catalog_new(first->platform, machine);
	version->first = first;
	version->next = first->next;
	first->next = version;
	for (size_t i = 0; i < first->addition_count; i++)
		repeat(version, &first->additions[i]);
	events_import(version->events, first->events);
	return version;
}

void catalog_free_additions(struct catalog *catalog)
{
	for (size_t i = 0; i < catalog->addition_count; i++)
		ini_clear(&catalog->additions[i].ini);
	free(catalog->additions);
}
