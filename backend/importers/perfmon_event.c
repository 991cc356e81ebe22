/* This file converts an entry of Intel's event files to the encoding that Linux expects. */
#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "backend/events/registry.h"
#include "backend/importers/perfmon.h"

/* Linux has other names for these Units of Intel's. The first family that exists is used. */
static const struct {
	const char *unit;
	const char *families;
} renamed_units[] = {
	{ "CBO", "uncore_cbox" },   { "SBO", "uncore_sbox" },
	{ "QPI LL", "uncore_qpi" }, { "UPI LL", "uncore_upi" },
	{ "MCHBM", "uncore_hbm" },  { "MDF", "uncore_mdf_sbo uncore_mdf" },
};

/* These JSON members are copied unchanged into a format field. */
static const struct {
	const char *key;
	const char *field;
} plain_fields[] = {
	{ "CounterMask", "cmask" }, { "EdgeDetect", "edge" },  { "Invert", "inv" },
	{ "AnyThread", "any" },	    { "Equal", "eq" },	       { "PortMask", "ch_mask" },
	{ "FCMask", "fc_mask" },    { "MSRValue", "config1" },
};

/* Parses a numeric member. For "0xB7, 0xBB" it takes the first, as the kernel tries both itself. */
static uint64_t number(const json_t *entry, const char *key)
{
	const char *text = perfmon_text(entry, key);

	return strtoull(text, NULL, after_prefix(text, "0x") ? 16 : 10);
}

static bool is_free_running(const json_t *entry)
{
	return strcasecmp(perfmon_text(entry, "CounterType"), "FREERUN") == 0;
}

static void name_family(const json_t *entry, const struct machine *machine, char *name, size_t size)
{
	const char *unit = perfmon_text(entry, "Unit");

	snprintf(name, size, "%s%s%s", *unit ? "uncore_" : "cpu", unit,
		 is_free_running(entry) ? "_free_running" : "");
	for (char *letter = name; *letter; letter++)
		*letter = (char)tolower((unsigned char)*letter);
	for (size_t i = 0; i < ARRAY_SIZE(renamed_units); i++) {
		const char *families = renamed_units[i].families;

		if (strcasecmp(unit, renamed_units[i].unit) != 0)
			continue;
		while (next_word(&families, name, size) && *families)
			if (machine_family(machine, name))
				break;
	}
}

/* Linux numbers free-running counters by kind (clock, bytes in, bytes out) and then by port. */
void perfmon_free_running_terms(const char *name, struct text *terms)
{
	const char *part = strcasestr(name, ".PART");
	int kind = !part ? 0x10 : strcasestr(name, "_OUT.") ? 0x30 : 0x20;

	text_printf(terms, "event=0xff,umask=%#x", kind + (part ? part[strlen(".PART")] & 7 : 0));
}

/* Intel's codes for fixed counters are placeholders. This adds Linux's, or returns false. */
static bool add_fixed_terms(const json_t *entry, struct text *terms)
{
	const char *name = perfmon_text(entry, "EventName");
	bool fixed = strcasestr(perfmon_text(entry, "Counter"), "fixed") ||
		     strcasestr(perfmon_text(entry, "CounterType"), "fixed");

	if (is_free_running(entry))
		perfmon_free_running_terms(name, terms);
	else if (fixed && *perfmon_text(entry, "Unit"))
		text_add(terms, "config=0xff");
	else if (fixed && strcmp(name, "INST_RETIRED.ANY") == 0)
		text_add(terms, "event=0xc0");
	else if (fixed && number(entry, "UMask") == 2)
		text_add(terms, "event=0x3c");
	return terms->length > 0;
}

static void add_terms(const json_t *entry, const struct pmu_family *family, struct text *terms)
{
	/* On IIO boxes the extended umask only repeats the port and class masks. */
	bool is_iio = strcasecmp(perfmon_text(entry, "Unit"), "IIO") == 0;
	uint64_t extension = number(entry, "UMaskExt");
	uint64_t umask = number(entry, "UMask") | (is_iio ? 0 : extension << 8);

	if (!add_fixed_terms(entry, terms)) {
		text_printf(terms, "event=%#" PRIx64,
			    number(entry, "EventCode") | number(entry, "ExtSel") << 8);
		/* The PCU of ring-bus Xeons has no umask. Its top two bits select a C-state. */
		if (family && !family_format(family, "umask") && family_format(family, "occ_sel") &&
		    !(umask & 0x3f))
			text_printf(terms, ",occ_sel=%#" PRIx64, umask >> 6);
		else if (umask)
			text_printf(terms, ",umask=%#" PRIx64, umask);
	}
	if (is_free_running(entry))
		return;
	if (is_iio && extension && !number(entry, "PortMask") && !number(entry, "FCMask"))
		text_printf(terms, ",config=%#" PRIx64, extension << 32);
	for (size_t i = 0; i < ARRAY_SIZE(plain_fields); i++)
		if (number(entry, plain_fields[i].key))
			text_printf(terms, ",%s=%#" PRIx64, plain_fields[i].field,
				    number(entry, plain_fields[i].key));
	if (number(entry, "FILTER_VALUE"))
		text_printf(terms, ",config1=%#" PRIx64, number(entry, "FILTER_VALUE") << 32);
}

static uint32_t counters_of(const json_t *entry, const struct machine *machine)
{
	const char *list = perfmon_text(entry, "CounterHTOff");
	uint32_t counters = 0;
	uint64_t counter;
	char word[16];

	if (!*list || machine_has_smt(machine))
		list = perfmon_text(entry, "Counter");
	while (next_word(&list, word, sizeof(word)) && parse_u64(word, &counter) && counter < 32)
		counters |= 1U << counter;
	return counters;
}

static char *note_of(const json_t *entry)
{
	const char *errata = perfmon_text(entry, "Errata");
	bool has_errata = *errata && !has_word("0 null", errata);
	bool deprecated = number(entry, "Deprecated");

	if (!has_errata)
		return deprecated ? xstrdup("Intel has deprecated this event.") : NULL;
	return xasprintf("Errata in Intel's specification update: %s.%s", errata,
			 deprecated ? " Intel has deprecated this event." : "");
}

struct event perfmon_event(const json_t *entry, const struct machine *machine)
{
	const char *brief = perfmon_text(entry, "BriefDescription");
	const char *full = perfmon_text(entry, "PublicDescription");
	struct text terms = { 0 };
	struct error ignored;
	struct event event;
	char family[48];

	name_family(entry, machine, family, sizeof(family));
	event = event_of_family(machine, family);
	add_terms(entry, machine_family(machine, family), &terms);
	event_add_terms(&event, machine, terms.bytes, &ignored);
	text_clear(&terms);
	/* The bare offcore event, with two codes and no mask, would count nothing. */
	if (!event.unavailable && strchr(perfmon_text(entry, "EventCode"), ',') &&
	    !number(entry, "MSRValue"))
		event.unavailable = xstrdup(NEEDS_OFFCORE_MASK);
	event.encoding.counters = counters_of(entry, machine);
	event.origin = EVENT_INTEL;
	event.name = xstrdup(perfmon_text(entry, "EventName"));
	event.meaning = xstrdup(brief);
	event.about = *full && strcmp(full, brief) != 0 ? xstrdup(full) : NULL;
	event.note = note_of(entry);
	return event;
}
