/* The input is split at form feeds into a process's files, in the order of `names`. */
#include <string.h>

#include "backend/base/clock.h"
#include "backend/procs/process_cache.h"
#include "tests/fuzz/fuzz.h"

#define ID "0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef"
#define STAT \
	"7 (a) b) S 1 7 7 0 -1 4 9 0 1 0 20 10 0 0 20 0 2 0 55 4096 3 1 1 1 1 0 0 0 0 0 0 0 0 0 17 1 0\n"

static const char *const names[] = { "/stat", "/cgroup", "/cmdline", "/cpu.stat", ".json" };

struct parts {
	struct proc_files files; /* This is first, so that it can be cast to the whole. */
	const char *texts[ARRAY_SIZE(names)];
};

static bool read_part(struct proc_files *files, const char *path, size_t limit, struct text *text)
{
	const char **texts = ((struct parts *)files)->texts;

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		if (texts[i] && strstr(path, names[i])) {
			text->length = 0;
			text_add_bytes(text, texts[i], strnlen(texts[i], limit));
			return true;
		}
	}
	return false;
}

static void list_two(struct proc_files *files, const char *path, struct text *ids)
{
	(void)files;
	(void)path;
	ids->length = 0;
	text_add_bytes(ids, (int[]){ 1, 7 }, 2 * sizeof(int));
}

static const char *name_owner(struct proc_files *files, int pid)
{
	(void)files;
	(void)pid;
	return "root";
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	static const struct proc_files_ops ops = { .read = read_part,
						   .list = list_two,
						   .owner = name_owner };
	struct parts parts = { .files.ops = &ops };
	struct process_cache cache = { .reader.files = &parts.files };
	char *text = fuzz_string(bytes, size);
	char *rest = text;

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		parts.texts[i] = strsep(&rest, "\f");
	for (int scan = 1; scan <= 2; scan++) {
		process_cache_scan(&cache, scan * NS_PER_S);
		for (size_t i = 0; i < cache.processes.count; i++)
			process_cache_threads(&cache, &cache.processes.items[i]);
		for (size_t i = 0; i < cache.cgroup_count; i++)
			cgroup_load(&cache, cache.cgroups[i]);
	}
	placement_parse(rest);
	process_cache_clear(&cache);
	free(text);
	return 0;
}

const int fuzz_short_runs = 3000;

bool fuzz_seed(size_t index, struct text *seed)
{
	static const char *const seeds[] = {
		STAT "\f0::/system.slice/docker-" ID ".scope\n\fdb -x\fusage_usec 12\n\f"
		     "{\"Name\":\"/web\"}\f7f00 default anon=3 N0=1 N1=2 kernelpagesize_kB=4\n",
		STAT "\f3:cpu,cpuacct:/a\n2:perf_event:/lxc.payload.b/" ID "\n\f\f\f"
		     "[{\"id\":\"" ID "\",\"names\":[\"c\"]}]\fanon N0=4096 N1=0\nfile N0=1 N1=2\n",
	};

	return FUZZ_SEED_FROM(seeds, index, seed);
}
