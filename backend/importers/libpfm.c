#include "backend/importers/libpfm.h"

#include <dlfcn.h>
#include <perfmon/pfmlib_perf_event.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define LIBRARY "libpfm.so.4"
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
	const struct pmu_family *family;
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

static bool encode_core(const struct walk *walk, const char *spec, struct encoding *encoding)
{
	struct perf_event_attr attr = { .size = sizeof(attr) };
	pfm_perf_encode_arg_t request = { .attr = &attr, .size = sizeof(request) };
	int status = walk->pfm_get_os_event_encoding(spec, PFM_PLM0 | PFM_PLM3, PFM_OS_PERF_EVENT,
						     &request);

	encoding->config[0] = attr.config;
	encoding->config[1] = attr.config1;
	return status == PFM_SUCCESS;
}

/*
 * libpfm4 gives the values of the box's registers: the control register, and then any filters.
 * Events with filters are left out, as are bits that the kernel would silently drop.
 */
static bool encode_uncore(const struct walk *walk, const char *spec, struct encoding *encoding)
{
	uint64_t codes[8] = { 0 }, known = 0;
	pfm_pmu_encode_arg_t request = { .codes = codes,
					 .count = ARRAY_SIZE(codes),
					 .size = sizeof(request) };

	if (walk->pfm_get_os_event_encoding(spec, PFM_PLM0 | PFM_PLM3, PFM_OS_NONE, &request) !=
	    PFM_SUCCESS)
		return false;
	for (size_t i = 0; i < walk->family->format_count; i++)
		if (walk->family->formats[i].word == 0)
			known |= walk->family->formats[i].mask;
	encoding->config[0] = codes[0];
	return !(codes[0] & ~known) && !codes[1] && !codes[2];
}

/* Skips an event that libpfm4 cannot encode alone, such as one half of an offcore mask. */
static void import_event(const struct walk *walk, const char *name, const char *umask,
			 const char *meaning)
{
	struct event event = { .origin = EVENT_LIBPFM,
			       .encoding = encoding_of_family(walk->family->name) };
	bool is_core = strcmp(walk->family->name, "cpu") == 0;
	char spec[256];

	snprintf(spec, sizeof(spec), "%s::%s%s%s", walk->pmu, name, *umask ? ":" : "", umask);
	if (!(is_core ? encode_core : encode_uncore)(walk, spec, &event.encoding))
		return;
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

/* The installed library may be newer than this header, and so have more PMUs. */
enum { PMU_IDS = 4 * PFM_PMU_MAX };

/* Imports the events of one of libpfm4's PMUs, or of this CPU's core PMU if `name` is NULL. */
static void walk_pmu(struct walk *walk, const char *name, const struct pmu_family *family)
{
	bool started;

	/* By default libpfm4 detects the current CPU, which is wrong for a replay. */
	if (name)
		setenv(FORCE_PMU, name, 1);
	started = walk->pfm_initialize() == PFM_SUCCESS;
	if (name)
		unsetenv(FORCE_PMU);
	for (int id = 0; started && id < PMU_IDS; id++) {
		pfm_pmu_info_t pmu = { .size = sizeof(pmu) };

		if (walk->pfm_get_pmu_info(id, &pmu) != PFM_SUCCESS || !pmu.is_present ||
		    (name ? strcmp(pmu.name, name) != 0 : pmu.type != PFM_PMU_TYPE_CORE))
			continue;
		walk->pmu = pmu.name;
		walk->family = family;
		for (int i = pmu.first_event; i >= 0; i = walk->pfm_get_event_next(i))
			walk_event(walk, i);
	}
	if (started)
		walk->pfm_terminate();
}

/* libpfm4 has a PMU per box, such as skx_unc_cha0, or one with no number, such as skx_unc_pcu. */
static void walk_uncore(struct walk *walk, const char *prefix, const struct pmu_family *family)
{
	const char *unit = after_prefix(family->name, "uncore_");
	char name[80];

	if (!unit)
		return;
	if (has_word("cbox sbox", unit))
		unit = *unit == 'c' ? "cbo" : "sbo";
	else if (strcmp(unit, "ubox") == 0)
		unit = "ubo";
	for (int numbered = 0; numbered < 2; numbered++) {
		snprintf(name, sizeof(name), "%s_unc_%s%s", prefix, unit, numbered ? "0" : "");
		walk_pmu(walk, name, family);
	}
}

bool libpfm_is_installed(void)
{
	void *library = dlopen(LIBRARY, RTLD_LAZY | RTLD_LOCAL);

	if (library)
		dlclose(library);
	return library;
}

void libpfm_each_event(const struct platform *platform, const struct machine *machine,
		       void (*take)(void *context, struct event *event), void *context)
{
	const char *core = ini_get(&platform->ini, "libpfm", platform->id);
	const char *uncore = ini_get(&platform->ini, "libpfm uncore", platform->id);
	const struct pmu_family *cores = machine_family(machine, "cpu");
	bool detects = core && strcmp(core, "detect") == 0;
	struct walk walk = { .take = take, .context = context };
	void *library = dlopen(LIBRARY, RTLD_NOW | RTLD_LOCAL);

	if (!library)
		return;
	if (bind_functions(&walk, library)) {
		/* On a hybrid CPU one encoding would mean different things on different cores. */
		if (cores && cores->pmu_count == 1 && (!detects || machine->origin == ORIGIN_HOST))
			walk_pmu(&walk, detects ? NULL : core ? core : platform->id, cores);
		for (size_t i = 0; i < machine->family_count; i++)
			walk_uncore(&walk, uncore ? uncore : platform->id, &machine->families[i]);
	}
	dlclose(library);
}
