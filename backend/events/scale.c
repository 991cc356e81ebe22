/* This file finds the scale and unit that sysfs gives an event. */
#include <stdio.h>
#include <string.h>

#include "backend/events/events.h"
#include "backend/events/syntax.h"

/* Reports use their own names for these units of the kernel's. */
static const struct {
	const char *names;
	double factor;
	const char *gauge_unit;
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

/* Returns false if an extra term, such as a umask, changed what the alias counts. */
static bool counts_alias(const struct event *event, const struct pmu_family *family,
			 const struct pmu_alias *alias)
{
	struct encoding plain = { 0 };
	struct error ignored;

	return encoding_add_terms(&plain, family, alias->name, &ignored) == 0 &&
	       plain.config[0] == event->encoding.config[0];
}

struct event_scale event_scale(const struct machine *machine, const char *spec,
			       const struct event *event)
{
	const struct pmu_family *family = machine_family(machine, event->encoding.family);
	const struct pmu_alias *alias = family ? named_alias(family, spec) : NULL;
	bool gauge = event->encoding.is_gauge;
	struct event_scale scale = { .factor = 1 };

	snprintf(scale.unit, sizeof(scale.unit), "%s", gauge ? "" : "1/s");
	/* A free-running counter counts one fixed thing, so its code is as good as its alias. */
	if (family && event->origin == EVENT_TYPED && strstr(family->name, "_free_running"))
		for (size_t i = 0; !alias && i < family->alias_count; i++)
			if (counts_alias(event, family, &family->aliases[i]))
				alias = &family->aliases[i];
	if (!alias || !counts_alias(event, family, alias))
		return scale;
	scale.factor = alias->scale;
	if (!alias->unit || !*alias->unit)
		return scale;
	snprintf(scale.unit, sizeof(scale.unit), "%.24s%s", alias->unit, gauge ? "" : "/s");
	for (size_t i = 0; i < ARRAY_SIZE(units); i++) {
		if (!has_word(units[i].names, alias->unit))
			continue;
		scale.factor *= units[i].factor;
		snprintf(scale.unit, sizeof(scale.unit), "%s",
			 gauge ? units[i].gauge_unit : units[i].rate_unit);
	}
	return scale;
}
