/*
 * Compares every built-in encoding with perf's event tables, from the kernel's source. The
 * simulator decodes events with the platform files, so it cannot notice a wrong encoding in them.
 */
#include <glob.h>
#include <inttypes.h>
#include <stdio.h>

#include "backend/blame/recipe.h"
#include "backend/events/registry.h"
#include "tests/support/encoding_check.h"
#include "tests/support/test.h"

struct oracle {
	const char *dir;
	struct ini settings;
	bool *used; /* for each entry of the settings */
};

/* perf's copy of Intel's files joins the two halves of a umask, and renames some units. */
static void convert_to_intel_format(json_t *entry)
{
	uint64_t umask = strtoull(perfmon_text(entry, "UMask"), NULL, 16);
	const char *unit = perfmon_text(entry, "Unit");

	if (umask > 0xff) {
		json_object_set_new(entry, "UMask", json_sprintf("%#" PRIx64, umask & 0xff));
		json_object_set_new(entry, "UMaskExt", json_sprintf("%#" PRIx64, umask >> 8));
	}
	if (strcmp(unit, "core") == 0)
		json_object_del(entry, "Unit");
}

static void add_table(struct perfmon *table, const char *dir, const char *name,
		      const struct machine *machine)
{
	char *pattern = xasprintf("%s/%s/*.json", dir, name);
	glob_t files;

	if (glob(pattern, 0, NULL, &files) != 0)
		fail_msg("no file matches %s", pattern);
	for (size_t i = 0; i < files.gl_pathc; i++) {
		json_t *entry, *entries;
		size_t index;

		if (strstr(strrchr(files.gl_pathv[i], '/'), "metric"))
			continue;
		entries = json_load_file(files.gl_pathv[i], 0, NULL);
		assert_non_null(entries);
		json_array_foreach(entries, index, entry)
		{
			struct event *event;
			struct error ignored;

			if (!*perfmon_text(entry, "EventName"))
				continue;
			convert_to_intel_format(entry);
			event = APPEND(table->events, table->event_count);
			*event = perfmon_event(entry, machine);
			if (*perfmon_text(entry, "Filter"))
				event_add_terms(event, machine, perfmon_text(entry, "Filter"),
						&ignored);
		}
		json_decref(entries);
	}
	globfree(&files);
	free(pattern);
}

/* Checks the event that blame samples for each top-down node. Returns how many are wrong. */
static size_t count_wrong_sampling(const struct generation *generation, const struct perfmon *table)
{
	const struct ini *ini = &generation->platform->ini;
	const struct monitor monitor = { .machine = generation->machine,
					 .platform = generation->platform,
					 .catalog = generation->catalog };
	size_t wrong = 0;

	for (const struct ini_entry *node = ini->entries; node < ini->entries + ini->count;
	     node++) {
		struct error err = { .text = "perf's tables do not confirm the event" };
		struct recipe recipe;

		if (strcmp(node->section, "sampling") != 0 || !after_prefix(node->key, "tma."))
			continue;
		if (recipe_init(&recipe, &monitor, &(struct blame_request){ .what = node->key }, 1,
				&err) < 0 ||
		    !table_has_event(table, recipe.name.bytes) ||
		    !encoding_confirm(generation, table,
				      &(struct event){ .name = recipe.name.bytes,
						       .encoding = recipe.events->encoding })) {
			print_error("%s: %s: %s\n", generation->platform->name, node->key,
				    err.text);
			wrong++;
		}
		recipe_clear(&recipe);
	}
	return wrong;
}

static size_t count_unconfirmed(const struct generation *generation, void *context)
{
	struct oracle *oracle = context;
	const char *platform = generation->platform->name;
	const char *names = ini_get(&oracle->settings, "tables", platform);
	struct phrase_counts verdicts = { 0 };
	struct perfmon own = { 0 }, siblings = { 0 };
	size_t unconfirmed = 0;
	char name[32];

	if (!next_word(&names, name, sizeof(name)))
		fail_msg("%s names no table for %s", ENCODING_SETTINGS, platform);
	add_table(&own, oracle->dir, name, generation->machine);
	while (next_word(&names, name, sizeof(name)))
		add_table(&siblings, oracle->dir, name, generation->machine);

	for (size_t i = 0; i < events_count(generation->events); i++) {
		const struct event *event = events_at(generation->events, i);
		struct text spec = { 0 };
		const struct ini_entry *exception;
		const char *verdict;

		if (event->origin != EVENT_BUILT_IN)
			continue;
		/* Emerald Rapids inherits HBM's events, but no model of it has HBM. */
		if (after_prefix(event->name, "UNC_MCHBM_") &&
		    strcmp(generation->platform->id, "emr") == 0)
			continue;
		if (event->unavailable) {
			print_error("%s: %s cannot be checked on the simulated machine: %s\n",
				    platform, event->name, event->unavailable);
			unconfirmed++;
			continue;
		}
		encoding_describe(generation->events, &event->encoding, NULL, &spec);
		verdict = encoding_confirm(generation, &own, event);
		if (!verdict && !table_has_event(&own, event->name) &&
		    encoding_confirm(generation, &siblings, event))
			verdict = "confirmed only by a sibling generation's table";
		exception =
			encoding_exception(&oracle->settings, generation, event->name, spec.bytes);
		if (!verdict && exception) {
			oracle->used[exception - oracle->settings.entries] = true;
			verdict = "not confirmed by perf, but listed in " ENCODING_SETTINGS;
		}
		if (!verdict) {
			print_error("%s: perf's tables %s %s = %s\n", platform,
				    table_has_event(&own, event->name) ? "contradict"
								       : "do not confirm",
				    event->name, spec.bytes);
			unconfirmed++;
		}
		phrase_counts_add(&verdicts, verdict ? verdict : "WRONG");
		text_clear(&spec);
	}
	unconfirmed += count_wrong_sampling(generation, &own);
	assert_true(verdicts.count > 0);
	phrase_counts_print(&verdicts, platform);
	perfmon_clear(&own);
	perfmon_clear(&siblings);
	return unconfirmed;
}

static void built_in_encodings_agree_with_perf(void **state)
{
	struct oracle oracle = { .dir = getenv("PERF_TABLES") };
	size_t faults;

	(void)state;
	assert_non_null(oracle.dir); /* encodings.mk sets it */
	if (!*oracle.dir)
		skip(); /* this distribution does not package the tables */
	oracle.settings = encoding_settings();
	oracle.used = xcalloc(oracle.settings.count, sizeof(*oracle.used));

	faults = check_each_platform(count_unconfirmed, &oracle);
	for (size_t i = 0; i < oracle.settings.count; i++) {
		const struct ini_entry *entry = &oracle.settings.entries[i];

		if (!oracle.used[i] && after_prefix(entry->section, "exceptions ")) {
			print_error("%s:%d: no event needs this exception\n", ENCODING_SETTINGS,
				    entry->line);
			faults++;
		}
	}
	free(oracle.used);
	ini_clear(&oracle.settings);
	if (faults)
		fail_msg("fix these %zu encodings, or read %s", faults, ENCODING_SETTINGS);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(built_in_encodings_agree_with_perf),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
