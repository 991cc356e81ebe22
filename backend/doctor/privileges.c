/* Reads this process's privileges, and explains why perf_event_open(2) was denied. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "backend/base/caps.h"
#include "backend/doctor/checks.h"

/* From this level up, Debian's and Ubuntu's kernels allow perf only with CAP_SYS_ADMIN. */
enum { PARANOID_ADMIN_ONLY = 3 };

#define OPEN_TO_ALL "sudo sysctl kernel.perf_event_paranoid=0"
#define OR_OPEN_TO_ALL "   # or " OPEN_TO_ALL
#define AS_ROOT "sudo uncoretop"
#define WITH_CAPABILITY(name) "docker run --cap-add " name " ..."

static uint64_t status_field(const char *status, const char *key, int base)
{
	const char *line = strstr(status, key);

	return line ? strtoull(line + strlen(key), NULL, base) : 0;
}

struct privileges privileges_read(struct sysfs *fs)
{
	struct privileges privileges = {
		.paranoid = (int)sysfs_number(fs, 2, "/proc/sys/kernel/perf_event_paranoid"),
	};
	const char *map = sysfs_text(fs, "/proc/self/uid_map");
	uint64_t capabilities;
	const char *status;

	/* The initial user namespace maps every user id to itself: "0 0 4294967295". */
	privileges.user_namespace = *map && !has_word(map, "4294967295");
	status = sysfs_text(fs, "/proc/self/status");
	capabilities = status_field(status, "\nCapEff:", 16);
	privileges.is_root = *status && status_field(status, "\nUid:", 10) == 0;
	privileges.sys_admin = capabilities >> BIT_SYS_ADMIN & 1;
	privileges.perfmon = capabilities >> BIT_PERFMON & 1;
	privileges.seccomp = status_field(status, "\nSeccomp:", 10) != 0;
	return privileges;
}

static struct denial explain_denial(const struct privileges *privileges)
{
	int paranoid = privileges->paranoid;
	bool strict = paranoid >= PARANOID_ADMIN_ONLY;

	if (paranoid > 0 && privileges->user_namespace)
		return (struct denial){
			xasprintf("perf_event_paranoid is %d, and capabilities in a user "
				  "namespace do not count",
				  paranoid),
			OPEN_TO_ALL "   # on the host",
		};
	if (paranoid <= 0 || privileges->sys_admin || (privileges->perfmon && !strict))
		return (struct denial){
			xstrdup("a security module such as SELinux denies perf_event_open"),
			"sudo journalctl -g 'avc|apparmor' -n 20   # shows the denial",
		};
	return (struct denial){
		xasprintf("perf_event_paranoid is %d, which requires %s%s", paranoid,
			  strict ? "CAP_SYS_ADMIN" : "CAP_PERFMON",
			  privileges->perfmon ? "; CAP_PERFMON is not enough" : ""),
		!privileges->is_root ? AS_ROOT OR_OPEN_TO_ALL
		: strict	     ? WITH_CAPABILITY("SYS_ADMIN") OR_OPEN_TO_ALL
				     : WITH_CAPABILITY("PERFMON") OR_OPEN_TO_ALL,
	};
}

struct denial privileges_explain(const struct privileges *privileges, int code)
{
	if ((code == -EPERM || code == -ENOSYS) && privileges->seccomp)
		return (struct denial){ xstrdup("a seccomp filter blocks perf_event_open"),
					WITH_CAPABILITY("PERFMON") };
	if (code == -EACCES || code == -EPERM)
		return explain_denial(privileges);
	if (code == -ENOSYS)
		return (struct denial){ xstrdup("this kernel has no perf_event_open"), NULL };
	if (code == -EMFILE)
		return (struct denial){ xstrdup("the limit on open files is used up"),
					"sudo prlimit --nofile=65536 uncoretop" };
	return (struct denial){ xasprintf("the kernel refuses them: %s", strerror(-code)), NULL };
}

const char *privileges_root_remedy(const struct privileges *privileges)
{
	if (privileges->user_namespace)
		return AS_ROOT "   # on the host";
	if (privileges->sys_admin)
		return NULL;
	return privileges->is_root ? WITH_CAPABILITY("SYS_ADMIN") : AS_ROOT;
}
