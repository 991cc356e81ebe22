#include "tests/support/generation.h"

#include <stdlib.h>
#include <string.h>

#include "backend/base/embedded.h"
#include "backend/base/text.h"
#include "backend/sim/sim.h"

char *generation_ids(void)
{
	const struct embedded_file *file = embedded_find("backend/platforms/index.ini");
	struct warnings warnings = { 0 };
	struct ini index = { 0 };
	struct text ids = { 0 };

	if (!file)
		abort();
	ini_add_text(&index, file->path, file->text, &warnings);
	for (size_t i = 0; i < index.count; i++)
		if (!after_prefix(index.entries[i].key, "variants/"))
			text_add_item(&ids, " ", index.entries[i].key);
	warnings_clear(&warnings);
	ini_clear(&index);
	return text_take(&ids);
}

static struct machine *simulated(const char *id)
{
	struct error err;
	struct kernel *kernel = sim_kernel_new(id, &err);
	struct machine *machine = kernel ? kernel->ops->describe(kernel, &err) : NULL;

	if (!machine)
		abort();
	kernel->ops->free(kernel);
	return machine;
}

static struct generation open_on(struct machine *machine)
{
	struct generation generation = { .machine = machine, .platform = platform_for(machine) };

	machine_index_places(machine);
	generation.catalog = catalog_new(generation.platform, machine);
	generation.events = catalog_events(generation.catalog);
	return generation;
}

struct generation generation_open(const char *id)
{
	return open_on(simulated(id));
}

struct generation generation_open_model(const char *id, int model)
{
	struct machine *machine = simulated(id);

	machine->model = model;
	return open_on(machine);
}

int generation_next_model(const char *id, int from)
{
	struct machine *machine = simulated(id);
	int found = -1;

	for (machine->model = from; found < 0 && machine->model <= 0xff; machine->model++) {
		const struct platform *platform = platform_for(machine);

		found = strcmp(platform->id, id) == 0 ? machine->model : -1;
	}
	machine_unref(machine);
	return found;
}

void generation_close(struct generation *generation)
{
	catalog_free(generation->catalog);
	machine_unref(generation->machine);
}
