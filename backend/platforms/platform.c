#include "backend/platforms/platform.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "backend/base/embedded.h"
#include "backend/base/text.h"

#define FOLDER "backend/platforms/"
#define GENERIC "generic"

enum { INCLUDE_DEPTH_LIMIT = 8, WORD_SIZE = 64 };

static const struct embedded_file *find_file(const char *name)
{
	char path[sizeof(FOLDER) + WORD_SIZE + 8];

	snprintf(path, sizeof(path), FOLDER "%s.ini", name);
	return embedded_find(path);
}

/* What a file's first section, which ends at its first blank line, says to include. */
static char *includes_of(const struct embedded_file *file)
{
	const char *start = strstr(file->text, "[platform]");
	const char *end = start ? strstr(start, "\n\n") : NULL;
	char *head = end ? xstrndup(start, (size_t)(end - start)) : xstrdup(start ? start : "");
	struct warnings repeated_later = { 0 };
	struct ini ini = { 0 };
	const char *found;
	char *includes;

	ini_add_text(&ini, file->path, head, &repeated_later);
	found = ini_get(&ini, "platform", "include");
	includes = xstrdup(found ? found : "");
	warnings_clear(&repeated_later);
	ini_clear(&ini);
	free(head);
	return includes;
}

static void add_file(struct ini *ini, const char *name, int depth, struct warnings *warnings)
{
	const struct embedded_file *file = find_file(name);
	char included[WORD_SIZE];
	char *includes;

	if (!file || depth > INCLUDE_DEPTH_LIMIT) {
		warnings_add(warnings, "cannot include the platform file '%s'", name);
		return;
	}
	includes = includes_of(file);
	for (const char *rest = includes; next_word(&rest, included, sizeof(included));)
		add_file(ini, included, depth + 1, warnings);
	free(includes);
	ini_add_text(ini, file->path, file->text, warnings);
}

static bool has_unit(const struct platform *platform, const char *family)
{
	for (size_t i = 0; i < platform->unit_count; i++)
		if (strcmp(platform->units[i].family, family) == 0)
			return true;
	return false;
}

static struct platform *load(const char *id)
{
	struct platform *platform = xcalloc(1, sizeof(*platform));
	struct ini *ini = &platform->ini;

	add_file(ini, id, 0, &platform->warnings);
	platform->id = ini_get(ini, "platform", "id");
	platform->name = ini_get(ini, "platform", "name");
	for (size_t i = 0; i < ini->count; i++) {
		const char *family = after_prefix(ini->entries[i].section, "unit ");

		if (family && !has_unit(platform, family))
			pmu_limits_load(APPEND(platform->units, platform->unit_count), ini, family,
					&platform->warnings);
	}
	return platform;
}

/* Each entry is a platform's id and its models. */
static struct ini load_index(void)
{
	struct warnings warnings = { 0 };
	struct ini index = { 0 };

	add_file(&index, "index", 0, &warnings);
	warnings_clear(&warnings);
	return index;
}

/* A model is "0x6a", or with its steppings "0x55:0-4". */
static bool names_cpu(const char *models, const struct machine *machine)
{
	char model[WORD_SIZE];

	while (next_word(&models, model, sizeof(model))) {
		struct idset steppings;
		char *rest;

		if (strtol(model, &rest, 16) != machine->model)
			continue;
		if (!*rest || (idset_parse(&steppings, rest + 1) == 0 &&
			       idset_has(&steppings, machine->stepping)))
			return true;
	}
	return false;
}

struct platform *platform_for(const struct machine *machine)
{
	struct ini index = load_index();
	const char *id = GENERIC;
	struct platform *platform;
	char section[WORD_SIZE];

	snprintf(section, sizeof(section), "%s %d", machine->vendor, machine->family);
	for (size_t i = 0; i < index.count; i++) {
		const struct ini_entry *entry = &index.entries[i];

		if (strcmp(entry->section, section) == 0 && names_cpu(entry->value, machine))
			id = entry->key;
	}
	platform = load(id);
	ini_clear(&index);
	return platform;
}

void platform_free(struct platform *platform)
{
	if (!platform)
		return;
	for (size_t i = 0; i < platform->unit_count; i++)
		pmu_limits_clear(&platform->units[i]);
	free(platform->units);
	warnings_clear(&platform->warnings);
	ini_clear(&platform->ini);
	free(platform);
}

const struct pmu_limits *platform_pmu_limits(const struct platform *platform,
					     const struct pmu_family *family)
{
	static const struct pmu_limits unknown = { .family = "",
						   .counters = 4,
						   .counters_without_smt = 4 };
	static const struct pmu_limits free_running = { .family = "" };

	for (size_t i = 0; i < platform->unit_count; i++)
		if (strcmp(platform->units[i].family, family->name) == 0)
			return &platform->units[i];
	return strstr(family->name, "_free_running") ? &free_running : &unknown;
}
