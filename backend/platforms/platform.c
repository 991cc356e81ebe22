#include "backend/platforms/platform.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#include "backend/base/embedded.h"
#include "backend/base/text.h"

#define FOLDER "backend/platforms/"

enum { INCLUDE_DEPTH_LIMIT = 8, WORD_SIZE = 64 };

/* Adds a file after the files that it includes, so that its own keys override theirs. */
static void add_file(struct ini *ini, const char *name, int depth, struct warnings *warnings)
{
	char path[sizeof(FOLDER) + WORD_SIZE + 8];
	const struct embedded_file *file;
	const char *start, *end, *includes;
	char included[WORD_SIZE];
	struct ini header;
	char *text;

	snprintf(path, sizeof(path), FOLDER "%s.ini", name);
	file = embedded_find(path);
	if (!file || depth > INCLUDE_DEPTH_LIMIT) {
		warnings_add(warnings, "cannot include the platform file '%s'", name);
		return;
	}
	/* The [platform] section ends at its first blank line. Only that much is parsed twice. */
	start = strstr(file->text, "[platform]");
	end = start ? strstr(start, "\n\n") : NULL;
	text = end ? xstrndup(start, (size_t)(end - start)) : xstrdup(start ? start : "");
	header = ini_from_text(text);
	includes = ini_get(&header, "platform", "include");
	while (next_word(&includes, included, sizeof(included)))
		add_file(ini, included, depth + 1, warnings);
	ini_clear(&header);
	free(text);
	ini_add_text(ini, file->path, file->text, warnings);
}

static const struct pmu_limits *find_limits(const struct platform *platform, const char *family)
{
	for (size_t i = 0; i < platform->limits_count; i++)
		if (strcmp(platform->limits[i].family, family) == 0)
			return &platform->limits[i];
	return NULL;
}

/* Each word of `models` is a model such as "0x6a", or one with its steppings: "0x55:0-4". */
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

static struct platform *load(const char *file)
{
	struct platform *platform = xcalloc(1, sizeof(*platform));
	struct ini *ini = &platform->ini;

	add_file(ini, file, 0, &platform->warnings);
	platform->id = ini_get(ini, "platform", "id");
	platform->name = ini_get(ini, "platform", "name");
	for (size_t i = 0; i < ini->count; i++) {
		const char *family = after_prefix(ini->entries[i].section, "unit ");

		if (family && !find_limits(platform, family))
			pmu_limits_load(APPEND(platform->limits, platform->limits_count), ini,
					family, &platform->warnings);
	}
	return platform;
}

/* The files are built in and slow to parse, so each is loaded once. `file` must never be freed. */
static const struct platform *load_once(const char *file)
{
	static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
	static struct hashmap loaded;
	struct platform *platform;

	pthread_mutex_lock(&lock);
	platform = hashmap_get(&loaded, file);
	if (!platform) {
		platform = load(file);
		hashmap_put(&loaded, file, platform);
	}
	pthread_mutex_unlock(&lock);
	return platform;
}

const struct platform *platform_for(const struct machine *machine)
{
	const struct ini *index = &load_once("index")->ini;
	const char *file = "generic";
	char section[WORD_SIZE];

	snprintf(section, sizeof(section), "%s %d", machine->vendor, machine->family);
	for (size_t i = 0; i < index->count; i++) {
		const struct ini_entry *entry = &index->entries[i];

		if (strcmp(entry->section, section) == 0 && names_cpu(entry->value, machine))
			file = entry->key;
	}
	return load_once(file);
}

const struct pmu_limits *platform_pmu_limits(const struct platform *platform,
					     const struct pmu_family *family)
{
	static const struct pmu_limits unknown = { .family = "",
						   .counters = 4,
						   .counters_without_smt = 4 };
	static const struct pmu_limits free_running = { .family = "" };
	const struct pmu_limits *limits = find_limits(platform, family->name);

	if (limits)
		return limits;
	return strstr(family->name, "_free_running") ? &free_running : &unknown;
}
