#include "backend/importers/corrections.h"

#include <stdlib.h>

#include "backend/base/embedded.h"
#include "backend/events/registry.h"

void corrections_load(struct corrections *corrections, const struct platform *platform,
		      const struct machine *machine)
{
	*corrections = (struct corrections){
		.machine = machine,
		.ini = ini_from_text(embedded_find("backend/importers/corrections.ini")->text),
	};
	for (size_t i = 0; i < corrections->ini.count; i++) {
		const struct ini_entry *line = &corrections->ini.entries[i];

		if (has_word(line->section, platform->id))
			hashmap_put(&corrections->terms, line->key, line->value);
	}
}

void corrections_clear(struct corrections *corrections)
{
	hashmap_clear(&corrections->terms);
	ini_clear(&corrections->ini);
}

void corrections_apply(const struct corrections *corrections, struct event *event)
{
	char *stem = xstrndup(event->name, strcspn(event->name, "."));
	const char *const names[] = { stem, event->name };
	struct error ignored;

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		const char *terms = hashmap_get(&corrections->terms, names[i]);

		if (terms)
			event_add_terms(event, corrections->machine, terms, &ignored);
	}
	free(stem);
}
