#include "backend/events/scale.h"

#include <stdio.h>
#include <string.h>

#include "backend/events/syntax.h"

/* The kernel's units that the reports know by another name. */
static const struct {
	const char *names;
	double factor;
	const char *level_unit;
	const char *rate_unit;
} units[] = {
	{ "Joules", 1, "J", "W" },
	{ "B Bytes", 1, "B", "B/s" },
	{ "KiB", 1 << 10, "B", "B/s" },
	{ "MiB", 1 << 20, "B", "B/s" },
};

static const struct pmu_alias *named_alias(const struct pmu_family *family, const char *spec)
{
	struct spec_parts parts;
	struct error ignored;
	struct term term;

	if (spec_split(&parts, spec, &ignored) < 0)
		return NULL;
	for (const char *terms = parts.terms; terms && term_next(&terms, &term, &ignored) > 0;)
		if (!term.value[0] && family_alias(family, term.name))
			return family_alias(family, term.name);
	return family_alias(family, parts.head);
}

/* A further term, such as another umask, makes it count something that the scale is not for. */
static bool counts_alias(const struct event *event, const struct pmu_family *family,
			 const struct pmu_alias *alias)
{
	struct encoding plain = { 0 };
	struct error ignored;

	return encoding_add_terms(&plain, family, alias->name, &ignored) == 0 &&
	       plain.config[0] == event->encoding.config[0];
}

/* A free-running counter has no event to select, so its code is only another name for its alias. */
static const struct pmu_alias *free_running_alias(const struct event *event,
						  const struct pmu_family *family)
{
	if (event->origin != EVENT_TYPED || !strstr(family->name, "_free_running"))
		return NULL;
	for (size_t i = 0; i < family->alias_count; i++)
		if (counts_alias(event, family, &family->aliases[i]))
			return &family->aliases[i];
	return NULL;
}

struct event_scale event_scale(const struct machine *machine, const char *spec,
			       const struct event *event)
{
	const struct pmu_family *family = machine_family(machine, event->encoding.family);
	const struct pmu_alias *alias = family ? named_alias(family, spec) : NULL;
	bool level = event->encoding.is_gauge;
	struct event_scale scale = { .factor = 1 };

	snprintf(scale.unit, sizeof(scale.unit), "%s", level ? "" : "1/s");
	if (family && !alias)
		alias = free_running_alias(event, family);
	if (!alias || !counts_alias(event, family, alias))
		return scale;
	scale.factor = alias->scale;
	if (!alias->unit || !*alias->unit)
		return scale;
	snprintf(scale.unit, sizeof(scale.unit), "%.24s%s", alias->unit, level ? "" : "/s");
	for (size_t i = 0; i < ARRAY_SIZE(units); i++) {
		if (!has_word(units[i].names, alias->unit))
			continue;
		scale.factor *= units[i].factor;
		snprintf(scale.unit, sizeof(scale.unit), "%s",
			 level ? units[i].level_unit : units[i].rate_unit);
	}
	return scale;
}
