/* This opens files that a sampled process controls. It may be hostile, and we may be root. */
#pragma once

/*
 * Opens a regular file for reading, as if the directory `root` were "/". No symlink or ".." leads
 * out of `root`. Returns a descriptor, or -1.
 */
int target_open(int root, const char *path);

/* Opens the regular file behind one of the kernel's own links, such as /proc/PID/exe. */
int target_open_link(const char *path);
