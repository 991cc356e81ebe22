/* This file reads and checks the config's [stacks] section, where users map IIO boxes to buses. */
#include <stdlib.h>

#include "backend/machine/stacks.h"
#include "backend/machine/sysfs.h"

/* A key is the place name that a box has while unmapped: "socket0/iio4" or "socket0/die1_iio4". */
static bool parse_box(const char *key, struct stack_entry *line)
{
	char *copy = xstrdup(key);
	char *box = copy;
	const char *socket = strsep(&box, "/");
	const char *die = box && strchr(box, '_') ? strsep(&box, "_") : "die0";

	line->socket = number_after(socket, "socket");
	line->die = number_after(die, "die");
	line->box = box ? number_after(box, "iio") : -1;
	free(copy);
	return line->socket >= 0 && line->die >= 0 && line->box >= 0;
}

static bool parse_bus(const char *value, struct stack_entry *line)
{
	struct pci_address address;

	*line->bus = '\0';
	if (!pci_parse_bus(value, &address))
		return strcasecmp(value, "none") == 0;
	pci_format_bus(line->bus, address);
	return true;
}

/* The lines are stored last first, because a later line must win and the first mapping holds. */
struct stack_table stack_overrides_from(const struct ini *config)
{
	struct stack_table overrides = { 0 };

	for (size_t i = config ? config->count : 0; i-- > 0;) {
		const struct ini_entry *entry = &config->entries[i];
		struct stack_entry line;

		if (strcasecmp(entry->section, "stacks") == 0 && parse_box(entry->key, &line) &&
		    parse_bus(ini_plain(entry), &line))
			*APPEND(overrides.items, overrides.count) = line;
	}
	return overrides;
}

static void check_effect(const struct ini_entry *entry, const struct stack_entry *line,
			 const struct machine *machine, struct warnings *warnings)
{
	const struct stack *box = machine_box_stack(machine, line->socket, line->die, line->box);
	const struct stack *bus = machine_stack(machine, line->bus);

	if (!box)
		ini_warn(entry, warnings, "this machine has no IIO box %s", entry->key);
	else if (strcmp(box->bus, line->bus) == 0)
		return;
	else if (box->mapping == MAPPING_CONFIG || !*line->bus ||
		 (bus && bus->mapping == MAPPING_CONFIG))
		ini_warn(entry, warnings,
			 "ignored: a later line maps box %s or bus %s to something else",
			 entry->key, entry->value);
	else
		ini_warn(entry, warnings, "socket%d has no root bus %s", line->socket, line->bus);
}

void stack_overrides_check(const struct ini *config, const struct machine *machine,
			   struct warnings *warnings)
{
	for (size_t i = 0; config && i < config->count; i++) {
		const struct ini_entry *entry = &config->entries[i];
		struct stack_entry line;

		if (strcasecmp(entry->section, "stacks") != 0)
			continue;
		if (!parse_box(entry->key, &line))
			ini_warn(entry, warnings,
				 "'%s' is not an IIO box; write a line like socket0/iio4 = 0000:26",
				 entry->key);
		else if (!parse_bus(ini_plain(entry), &line))
			ini_warn(entry, warnings,
				 "'%s' is neither a root bus, like 0000:26, nor none",
				 entry->value);
		else
			check_effect(entry, &line, machine, warnings);
	}
}
