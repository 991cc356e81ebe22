#include "backend/importers/perf_tables.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "backend/base/file.h"
#include "backend/base/owner.h"
#include "backend/base/unprivileged.h"
#include "backend/machine/host.h"

enum { LIST_LIMIT = 32 << 20, EXECUTABLE_LIMIT = 128 << 20 }; /* bytes */

/* Returns the cache's path, or NULL. Root neither reads nor writes a cache in a user's home. */
static char *cache_path(void)
{
	char *path = file_in_xdg("XDG_CACHE_HOME", ".cache", "perf-events");

	if (path_is_trusted(path) && (getenv("HOME") || getenv("XDG_CACHE_HOME")))
		return path;
	free(path);
	return NULL;
}

/*
 * Returns the cache's first line, which names everything that perf's answer depends on. The
 * kernel's release is among them because Ubuntu's perf is a script that picks an executable by it.
 */
static char *cache_key(const char *perf, const char *cpuid, const struct machine *machine)
{
	struct sysfs fs = { .root = "" };
	struct listing pmus = sysfs_list(&fs, SYSFS_PMUS);
	struct stat file = { 0 };
	struct text key = { 0 };

	stat(perf, &file);
	text_printf(&key, "uncoretop %s %s %jd %jd %s %s", VERSION, perf, (intmax_t)file.st_size,
		    (intmax_t)file.st_ctime, cpuid, machine->kernel_release);
	for (size_t i = 0; i < pmus.count; i++)
		text_printf(&key, " %s", listing_name(&pmus, i));
	text_add(&key, "\n");
	listing_clear(&pmus);
	sysfs_clear(&fs);
	return text_take(&key);
}

static int run_perf(struct perf_list *list, const char *perf, const char *cpuid, struct error *err)
{
	const char *const settings[] = { "LC_ALL=C", "PERF_CONFIG=/dev/null", *cpuid ? cpuid : NULL,
					 NULL };
	const char *const whole[] = { perf, "list", "--details", "--deprecated", "pmu", NULL };
	const char *const before_5_5[] = { perf, "list", "--details", "pmu", NULL };
	struct text text = { 0 };
	struct error ignored;
	int status = unprivileged_run(whole, settings, LIST_LIMIT, &text, err);

	if (status == -EIO)
		status = unprivileged_run(before_5_5, settings, LIST_LIMIT, &text, err);
	if (status == 0 && !perf_list_parse(list, text.bytes) && list->count > 0 &&
	    file_load(perf, EXECUTABLE_LIMIT, &text, &ignored) == 0)
		perf_list_restore(list, text.bytes, text.length);
	text_clear(&text);
	if (status == 0 && list->count == 0)
		return error_set(err, -ENODATA, "%s has no tables for this CPU", perf);
	return status;
}

static int replace_text(void *replacement, struct text *text, struct error *err)
{
	(void)err;
	text->length = 0;
	text_add(text, replacement);
	return 0;
}

int perf_tables_read(struct perf_list *list, const struct machine *machine, struct error *err)
{
	char *perf = unprivileged_find("perf");
	char *cpuid, *key, *path;
	struct text cache = { 0 };
	struct error ignored;
	int status = 0;

	if (!perf)
		return error_set(err, -ENOENT, "perf is not installed");
	/* perf is told the CPU, because a recording may come from another model than this host. */
	cpuid = *machine->vendor ? xasprintf("PERF_CPUID=%s-%d-%X-%X", machine->vendor,
					     machine->family, machine->model, machine->stepping)
				 : xstrdup("");
	key = cache_key(perf, cpuid, machine);
	path = cache_path();
	if (path && file_load(path, LIST_LIMIT, &cache, &ignored) == 0 &&
	    after_prefix(cache.bytes, key)) {
		perf_list_load(list, cache.bytes + strlen(key));
	} else if ((status = run_perf(list, perf, cpuid, err)) == 0 && path) {
		cache.length = 0;
		text_add(&cache, key);
		perf_list_save(list, &cache);
		/* If the cache cannot be written, perf merely runs again next time. */
		owner_rewrite(path, LIST_LIMIT, replace_text, cache.bytes, &ignored);
	}
	text_clear(&cache);
	free(path);
	free(key);
	free(cpuid);
	free(perf);
	return status;
}
