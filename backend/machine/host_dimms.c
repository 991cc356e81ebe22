/*
 * This file reads the DIMMs' type and speed from SMBIOS (DMTF DSP0134). Only root may read the
 * table itself, so other users get the copy that udev keeps.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "backend/base/file.h"
#include "backend/machine/host.h"

enum { TABLE_LIMIT = 1 << 20, HEADER_SIZE = 4, MEMORY_DEVICE = 17, SLOT_LIMIT = 256 };

/* These are offsets in a Memory Device record. Its rated speed, at 0x15, may not be in use. */
enum { AT_SIZE = 0x0c, AT_TYPE = 0x12, AT_CONFIGURED_MTS = 0x20 };

/* Persistent memory and HBM are not listed, because they say nothing about the DDR channels. */
static const char *const type_names[] = {
	[0x18] = "DDR3", [0x1a] = "DDR4",   [0x1d] = "LPDDR3", [0x1e] = "LPDDR4",
	[0x22] = "DDR5", [0x23] = "LPDDR5", [0x25] = "MRDIMM",
};

static int word_at(const uint8_t *record, size_t offset)
{
	return offset + 2 <= record[1] ? record[offset] | record[offset + 1] << 8 : 0;
}

/* Returns the text of a property of udev's memory device number `device`, or NULL. */
static const char *udev_property(const char *properties, int device, const char *name)
{
	char key[64];
	int length = snprintf(key, sizeof(key), "E:MEMORY_DEVICE_%d_%s=", device, name);
	const char *line = strstr(properties, key);

	return line ? line + length : NULL;
}

/* Sets the speed from udev's first DIMM that has one, and returns its type, or else NULL. */
static const char *read_from_udev(struct machine *machine, struct sysfs *fs)
{
	char *path = sysfs_path(fs, "/run/udev/data/+dmi:id");
	struct error ignored;
	int status = file_load(path, TABLE_LIMIT, &fs->text, &ignored);

	free(path);
	for (int device = 0; status >= 0 && fs->text.length > 0 && device < SLOT_LIMIT; device++) {
		const char *type = udev_property(fs->text.bytes, device, "TYPE");
		const char *speed = udev_property(fs->text.bytes, device, "CONFIGURED_SPEED_MTS");
		long mts = speed ? strtol(speed, NULL, 10) : 0;

		if (!type || mts <= 0 || mts >= UINT16_MAX)
			continue;
		for (size_t i = 0; i < ARRAY_SIZE(type_names); i++) {
			if (type_names[i] && after_prefix(type, type_names[i])) {
				machine->dimm_mts = (int)mts;
				return type_names[i];
			}
		}
	}
	return NULL;
}

void host_add_dimms(struct machine *machine, struct sysfs *fs)
{
	char *path = sysfs_path(fs, "/sys/firmware/dmi/tables/DMI");
	const char *type = NULL;
	struct error ignored;
	size_t size = file_load(path, TABLE_LIMIT, &fs->text, &ignored) < 0 ? 0 : fs->text.length;

	for (size_t at = 0; !type && at + HEADER_SIZE <= size;) {
		const uint8_t *record = (const uint8_t *)fs->text.bytes + at;
		const uint8_t *end; /* the end of the strings that follow the record's fields */

		if (record[1] < HEADER_SIZE || at + record[1] > size)
			break;
		/* An empty slot has a record too, with a size of 0. */
		if (record[0] == MEMORY_DEVICE && word_at(record, AT_SIZE) != 0 &&
		    (size_t)(word_at(record, AT_TYPE) & 0xff) < ARRAY_SIZE(type_names))
			type = type_names[word_at(record, AT_TYPE) & 0xff];
		if (type && word_at(record, AT_CONFIGURED_MTS) != UINT16_MAX)
			machine->dimm_mts = word_at(record, AT_CONFIGURED_MTS);
		end = memmem(record + record[1], size - at - record[1], "\0", 2);
		at = end ? at + (size_t)(end - record) + 2 : size;
	}
	if (size == 0)
		type = read_from_udev(machine, fs);
	machine->dimm_type = xstrdup(type ? type : "");
	free(path);
}
