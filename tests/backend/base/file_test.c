/* These tests open output files as root, where a user's symlink must not redirect the write. */
#include "backend/base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "tests/support/shell.h"
#include "tests/support/test.h"

#define USER "54321"

static int try_output(const struct tree *tree, const char *name, int flags, struct error *err)
{
	char *path = xasprintf("%s/%s", tree->root, name);
	int fd = file_open_output(path, O_WRONLY | flags, err);

	free(path);
	return fd < 0 ? fd : close(fd);
}

static void only_a_plain_name_is_opened(void **state)
{
	struct error err;

	free(shell_run(*state, "mkdir real; ln -s real own; echo kept >old; ln -s old link", 0));
	assert_int_equal(try_output(*state, "own//new", O_EXCL, &err), 0);
	assert_int_equal(try_output(*state, "real/new", O_EXCL, &err), -EEXIST);
	assert_int_equal(try_output(*state, "link", O_TRUNC, &err), -ELOOP);
	assert_int_equal(try_output(*state, "real/", O_TRUNC, &err), -EISDIR);
	assert_int_equal(try_output(*state, "old/new", O_TRUNC, &err), -ENOTDIR);
	assert_int_equal(try_output(*state, "none/new", O_TRUNC, &err), -ENOENT);
	assert_shell(*state, "cat old", 0, "kept");
}

static void a_users_symlink_leads_root_only_to_that_users_folder(void **state)
{
	struct error err;

	if (chown(((struct tree *)*state)->root, 54321, 54321) < 0)
		skip();
	free(shell_run(*state,
		       "mkdir etc data; ln -s etc trap; ln -s data fair; "
		       "chown -h " USER " trap fair data",
		       0));
	setenv("SUDO_UID", USER, 1);
	assert_int_equal(try_output(*state, "trap/new", O_EXCL, &err), -ELOOP);
	assert_contains(err.text, "/trap is a user's symlink");
	assert_int_equal(try_output(*state, "fair/new", O_EXCL, &err), 0);
	assert_int_equal(try_output(*state, "etc/roots", O_EXCL, &err), 0);
	assert_shell(*state, "stat -c '%n %u' data/* etc/*", 0, "data/new " USER "\netc/roots 0\n");
	assert_shell(*state, "test -e etc/new", 1, "");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		tree_test(only_a_plain_name_is_opened),
		tree_test(a_users_symlink_leads_root_only_to_that_users_folder),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
