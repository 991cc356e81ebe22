#include "backend/base/caps.h"

#include <linux/capability.h>
#include <stdint.h>
#include <sys/auxv.h>
#include <sys/syscall.h>
#include <unistd.h>

bool caps_come_from_file(void)
{
	/* AT_SECURE is also set for root when a security module changes the process's domain. */
	return getauxval(AT_SECURE) && getuid() != 0;
}

bool caps_keep(enum caps_mode mode)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3] = { 0 };
	uint64_t kept = UINT64_C(1) << BIT_SYS_ADMIN | UINT64_C(1) << BIT_PERFMON;

	if (!caps_come_from_file())
		return true;
	if ((getegid() != getgid() && setregid(getgid(), getgid()) < 0) ||
	    (geteuid() != getuid() && setreuid(getuid(), getuid()) < 0) ||
	    syscall(SYS_capget, &header, sets) < 0)
		return false;
	for (int i = 0; i < _LINUX_CAPABILITY_U32S_3; i++, kept >>= 32) {
		sets[i].permitted &= mode == CAPS_NONE ? 0 : (uint32_t)kept;
		sets[i].effective = mode == CAPS_PERF_ONLY ? sets[i].permitted : 0;
		sets[i].inheritable = 0;
	}
	return syscall(SYS_capset, &header, sets) == 0;
}
