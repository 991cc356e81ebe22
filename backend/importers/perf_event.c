/* This file encodes an entry of perf's tables, and corrects the mistakes that they have. */
#include <inttypes.h>
#include <stdio.h>

#include "backend/events/registry.h"
#include "backend/events/syntax.h"
#include "backend/importers/perf_list.h"
#include "backend/importers/perfmon.h"

/* perf names either a family, one of its boxes, or "default_core". */
static const char *family_of(const struct machine *machine, const char *pmu)
{
	for (size_t i = 0; i < machine->family_count; i++)
		for (size_t j = 0; j < machine->families[i].pmu_count; j++)
			if (strcmp(machine->families[i].pmus[j].name, pmu) == 0)
				return machine->families[i].name;
	return strcmp(pmu, "default_core") == 0 ? "cpu" : pmu;
}

/* Returns the value of one of the entry's terms, or 0. */
static uint64_t term_value(const struct perf_entry *entry, const char *name)
{
	struct error ignored;
	struct term term;
	uint64_t value;

	for (const char *rest = entry->terms; term_next(&rest, &term, &ignored) > 0;)
		if (strcmp(term.name, name) == 0 && parse_u64(term.value, &value))
			return value;
	return 0;
}

/* Copies the entry's terms with their corrections. Returns why they are unusable, or NULL. */
static const char *correct_terms(const struct perf_entry *entry, const struct pmu_family *family,
				 struct text *terms)
{
	uint64_t code = term_value(entry, "event");
	struct error ignored;
	struct term term;

	for (const char *rest = entry->terms; term_next(&rest, &term, &ignored) > 0;) {
		const struct pmu_format *format = family_format(family, term.name);
		bool is_wide = format ? __builtin_popcountll(format->mask) > 32
				      : after_prefix(term.name, "config") != NULL;
		uint64_t value;

		if (term_is_inert(&term))
			continue;
		if (term_number(&term, &value, &ignored) < 0)
			return "perf's table has no number for one of its fields";
		if (is_wide && !entry->exact)
			return "this perf lists only part of its encoding; Intel's files have it";
		/* Skylake's opcode filter is the upper half of config1, but perf sets the lower. */
		if (strcmp(term.name, "config1") == 0 && family_format(family, "filter_opc0") &&
		    (code == 0x35 || code == 0x36) && value <= UINT32_MAX)
			value <<= 32;
		/* On IIO boxes the bits above the umask only repeat the port and class masks. */
		if (strcmp(term.name, "umask") == 0 && term_value(entry, "ch_mask"))
			value &= 0xff;
		text_printf(terms, "%s=%#" PRIx64 ",", term.name, value);
	}
	if (family_format(family, "offcore_rsp") && after_prefix(entry->name, "offcore_response") &&
	    !term_value(entry, "offcore_rsp"))
		return NEEDS_OFFCORE_MASK;
	return NULL;
}

struct event perf_entry_event(const struct perf_entry *entry, const struct machine *machine)
{
	const char *name = family_of(machine, entry->pmu);
	/* perf 6.1 gives free-running counters code 0 on the programmable box. */
	bool misplaced = strstr(entry->name, "_freerun") && !strstr(name, "_free_running");
	const struct pmu_family *family;
	struct text terms = { 0 };
	const char *flaw = NULL;
	struct error ignored;
	struct event event;
	char full_name[48];

	snprintf(full_name, sizeof(full_name), "%s%s", name, misplaced ? "_free_running" : "");
	event = event_of_family(machine, full_name);
	family = machine_family(machine, event.encoding.family);
	text_add(&terms, "");
	if (misplaced)
		perfmon_free_running_terms(entry->name, &terms);
	else if (family && strcmp(family->name, "cpu") == 0 && family->pmu_count > 1)
		flaw = "each type of core encodes it differently";
	else if (family)
		flaw = correct_terms(entry, family, &terms);
	if (flaw)
		event.unavailable = xstrdup(flaw);
	event_add_terms(&event, machine, terms.bytes, &ignored);
	text_clear(&terms);
	event.origin = EVENT_PERF;
	event.name = xstrdup(entry->name);
	event.meaning = xstrdup(entry->meaning);
	return event;
}
