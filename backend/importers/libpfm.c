#include "backend/importers/libpfm.h"

#include <dlfcn.h>
#include <perfmon/pfmlib_perf_event.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define FORCE_PMU "LIBPFM_FORCE_PMU"

struct walk {
	__typeof__(pfm_initialize) *pfm_initialize;
	__typeof__(pfm_terminate) *pfm_terminate;
	__typeof__(pfm_get_pmu_info) *pfm_get_pmu_info;
	__typeof__(pfm_get_event_next) *pfm_get_event_next;
	__typeof__(pfm_get_event_info) *pfm_get_event_info;
	__typeof__(pfm_get_event_attr_info) *pfm_get_event_attr_info;
	__typeof__(pfm_get_os_event_encoding) *pfm_get_os_event_encoding;

	const char *pmu;
	void (*take)(void *context, struct event *event);
	void *context;
};

#define BIND(walk, library, function) ((walk)->function = dlsym(library, #function))

static bool bind_functions(struct walk *walk, void *library)
{
	return BIND(walk, library, pfm_initialize) && BIND(walk, library, pfm_terminate) &&
	       BIND(walk, library, pfm_get_pmu_info) && BIND(walk, library, pfm_get_event_next) &&
	       BIND(walk, library, pfm_get_event_info) &&
	       BIND(walk, library, pfm_get_event_attr_info) &&
	       BIND(walk, library, pfm_get_os_event_encoding);
}

/* Skips an event that libpfm4 cannot encode alone, such as one half of an offcore mask. */
static void import_event(const struct walk *walk, const char *name, const char *umask,
			 const char *meaning)
{
	struct perf_event_attr attr = { .size = sizeof(attr) };
	pfm_perf_encode_arg_t request = { .attr = &attr, .size = sizeof(request) };
	struct event event = { .origin = EVENT_LIBPFM, .encoding = encoding_of_family("cpu") };
	char spec[256];

	snprintf(spec, sizeof(spec), "%s::%s%s%s", walk->pmu, name, *umask ? ":" : "", umask);
	if (walk->pfm_get_os_event_encoding(spec, PFM_PLM0 | PFM_PLM3, PFM_OS_PERF_EVENT,
					    &request) != PFM_SUCCESS)
		return;
	event.encoding.config[0] = attr.config;
	event.encoding.config[1] = attr.config1;
	event.name = xasprintf("%s%s%s", name, *umask ? "." : "", umask);
	event.meaning = xstrdup(meaning ? meaning : "");
	walk->take(walk->context, &event);
}

static void walk_event(const struct walk *walk, int index)
{
	pfm_event_info_t event = { .size = sizeof(event) };
	bool has_umasks = false;

	if (walk->pfm_get_event_info(index, PFM_OS_NONE, &event) != PFM_SUCCESS)
		return;
	for (int i = 0; i < event.nattrs; i++) {
		pfm_event_attr_info_t umask = { .size = sizeof(umask) };

		if (walk->pfm_get_event_attr_info(index, i, PFM_OS_NONE, &umask) != PFM_SUCCESS ||
		    umask.type != PFM_ATTR_UMASK)
			continue;
		has_umasks = true;
		import_event(walk, event.name, umask.name, umask.desc);
	}
	if (!has_umasks)
		import_event(walk, event.name, "", event.desc);
}

static void walk_core_pmus(struct walk *walk)
{
	/* The installed library may be newer than this header, and so have more PMUs. */
	for (int id = 0; id < 4 * PFM_PMU_MAX; id++) {
		pfm_pmu_info_t pmu = { .size = sizeof(pmu) };

		if (walk->pfm_get_pmu_info(id, &pmu) != PFM_SUCCESS || !pmu.is_present ||
		    pmu.type != PFM_PMU_TYPE_CORE)
			continue;
		walk->pmu = pmu.name;
		for (int i = pmu.first_event; i >= 0; i = walk->pfm_get_event_next(i))
			walk_event(walk, i);
	}
}

void libpfm_each_event(const struct platform *platform, const struct machine *machine,
		       void (*take)(void *context, struct event *event), void *context)
{
	const char *pmu = ini_get(&platform->ini, "libpfm", platform->id);
	const struct pmu_family *cores = machine_family(machine, "cpu");
	struct walk walk = { .take = take, .context = context };
	bool started = false;
	void *library;

	if (!pmu)
		pmu = platform->id;
	else if (strcmp(pmu, "detect") == 0)
		pmu = NULL;
	/* On a hybrid CPU one encoding would mean different things on different cores. */
	if (!cores || cores->pmu_count != 1 || (!pmu && machine->origin != ORIGIN_HOST))
		return;
	library = dlopen("libpfm.so.4", RTLD_NOW | RTLD_LOCAL);
	if (!library)
		return;
	if (bind_functions(&walk, library)) {
		/* By default libpfm4 detects the current CPU, which is wrong for a replay. */
		if (pmu)
			setenv(FORCE_PMU, pmu, 1);
		started = walk.pfm_initialize() == PFM_SUCCESS;
		if (pmu)
			unsetenv(FORCE_PMU);
	}
	if (started) {
		walk_core_pmus(&walk);
		walk.pfm_terminate();
	}
	dlclose(library);
}
