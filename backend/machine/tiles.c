#include "backend/machine/tiles.h"

#include <stdlib.h>

#include "backend/machine/host.h"

#define SECTION "die"

enum { AT_CAPID6 = 0x9c };

void tiles_add(struct machine *machine, const struct ini *platform, int socket, uint32_t enabled)
{
	const struct pmu_family *family = machine_family_of_kind(machine, PLACE_CHA);
	const char *columns = ini_get(platform, SECTION, "columns");
	size_t before = machine->tile_count;
	char cells[DIE_SIDE_LIMIT + 1];
	bool one_die = socket >= 0;
	int slices = 0;

	for (size_t i = 0; i < machine->cpu_count; i++)
		one_die &= machine->cpus[i].socket != socket || machine->cpus[i].die == 0;
	/* The bits and the CHA numbers run down each column, starting with the leftmost. */
	for (int column = 0; next_word(&columns, cells, sizeof(cells)); column++) {
		for (int row = 0; cells[row]; row++) {
			int slice = TILE_MEMORY;

			if (cells[row] != 'M') {
				slice = enabled & 1 ? slices++ : TILE_DISABLED;
				enabled >>= 1;
			}
			*APPEND(machine->tiles, machine->tile_count) =
				(struct tile){ socket, row, column, slice };
		}
	}
	if (!family || (size_t)slices != family->pmu_count || !one_die ||
	    slices <= ini_get_number(platform, SECTION, "smaller_die", 0))
		machine->tile_count = before;
}

void tiles_read(struct machine *machine, const char *root, const struct ini *platform)
{
	int device_id = ini_get_number(platform, SECTION, "device", 0);
	struct sysfs fs = { .root = root };
	struct pci_address *functions;
	struct pci_access *pci;
	size_t count;

	if (!device_id)
		return;
	functions = host_intel_functions(&fs, device_id, &count);
	pci = pci_open(root);
	for (size_t i = 0; i < count; i++) {
		char bus[PCI_NAME_SIZE];
		uint32_t enabled;

		pci_format_bus(bus, functions[i]);
		if (pci_read_register(pci, functions[i], AT_CAPID6, &enabled))
			tiles_add(machine, platform, host_socket_of_bus(machine, &fs, bus),
				  enabled);
	}
	pci_close(pci);
	free(functions);
	sysfs_clear(&fs);
}
