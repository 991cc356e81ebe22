#include "backend/importers/sources.h"

#include <libgen.h>
#include <stdlib.h>
#include <unistd.h>

#include "backend/base/file.h"
#include "backend/base/unprivileged.h"
#include "backend/importers/libpfm.h"

#define INTEL_CLONE                                                  \
	"sudo git clone --depth 1 https://github.com/intel/perfmon " \
	"/usr/local/share/uncoretop/perfmon"

enum linux_family { DEBIAN, UBUNTU, FEDORA, DISTRIBUTIONS };

static const struct source_advice advice[EVENT_SOURCES][DISTRIBUTIONS] = {
	[SOURCE_PERF] = { { "perf", "sudo apt install linux-perf" },
			  { "perf", "sudo apt install linux-tools-$(uname -r)" },
			  { "perf", "sudo dnf install perf" } },
	[SOURCE_INTEL] = { { "Intel's files", INTEL_CLONE },
			   { "Intel's files", INTEL_CLONE },
			   { "Intel's files", INTEL_CLONE } },
	[SOURCE_LIBPFM] = { { "libpfm4", "sudo apt install libpfm4" },
			    { "libpfm4", "sudo apt install libpfm4" },
			    { "libpfm4", "sudo dnf install libpfm" } },
};

static enum linux_family distribution(void)
{
	if (access("/etc/debian_version", F_OK) < 0)
		return FEDORA;
	return access("/etc/dpkg/origins/ubuntu", F_OK) == 0 ? UBUNTU : DEBIAN;
}

const struct source_advice *source_missing(enum event_source source, const char *intel_dir)
{
	char *path = source == SOURCE_PERF    ? unprivileged_find("perf")
		     : source == SOURCE_INTEL ? source_intel_dir(intel_dir)
					      : NULL;
	bool installed =
		source == SOURCE_LIBPFM ? libpfm_is_installed() : path && access(path, F_OK) == 0;

	free(path);
	return installed ? NULL : &advice[source][distribution()];
}

char *source_intel_dir(const char *named)
{
	const char *shared = getenv("XDG_DATA_DIRS");
	char *program, *folders, *rest, *dir;

	/* The name may come from a config file, where no shell has expanded "~/". */
	if (named && *named)
		return after_prefix(named, "~/") ? file_in_home(named + 2) : xstrdup(named);
	program = realpath("/proc/self/exe", NULL);
	rest = folders = xasprintf("%s/share:%s", program ? dirname(dirname(program)) : "",
				   shared && *shared ? shared : "/usr/local/share:/usr/share");
	dir = file_in_xdg("XDG_DATA_HOME", ".local/share", "perfmon");
	while (dir && access(dir, F_OK) < 0) {
		const char *folder = strsep(&rest, ":");

		free(dir);
		dir = folder ? xasprintf("%s/uncoretop/perfmon", folder) : NULL;
	}
	free(folders);
	free(program);
	return dir;
}
