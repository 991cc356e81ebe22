#include "backend/base/owner.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tests/support/shell.h"
#include "tests/support/test.h"

enum { USER = 54321, LIMIT = 16 };

static int append(void *more, struct text *text, struct error *err)
{
	text_add(text, more);
	return *(char *)more ? 0 : error_set(err, ERROR_USAGE, "nothing to add");
}

static int rewrite(const struct tree *tree, const char *name, const char *more)
{
	char *path = xasprintf("%s/%s", tree->root, name);
	struct error err;
	int status = owner_rewrite(path, LIMIT, append, (void *)more, &err);

	free(path);
	return status;
}

static void a_file_is_replaced_whole_or_not_at_all(void **state)
{
	assert_int_equal(rewrite(*state, "a/b/f", "one"), 0);
	assert_shell(*state, "chmod 600 a/b/f; ln a/b/f old; ln -s a/b/f link", 0, "");
	assert_int_equal(rewrite(*state, "link", " two"), 0);
	assert_int_equal(rewrite(*state, "a/b/f", ""), ERROR_USAGE);
	assert_int_equal(rewrite(*state, "a/b/f", " and far too much"), -EFBIG);
	assert_int_equal(rewrite(*state, "a/b", "one"), ERROR_USAGE);
	assert_int_equal(rewrite(*state, "old/f", "one"), -ENOTDIR);
	assert_shell(*state,
		     "test -L link && echo $(cat old)/$(cat a/b/f)/$(stat -c '%a %n' a/b/*).", 0,
		     "one/one two/600 a/b/f.");
	assert_shell(*state, "chmod 400 old", 0, "");
	assert_int_equal(rewrite(*state, "old", "two"), -EACCES);
}

/* This test needs a folder that the user can reach, so it avoids the usual temporary one. */
static void root_acts_as_the_user_whose_home_it_is(void **state)
{
	char root[] = "/tmp/uncoretop-owner.XXXXXX";
	const struct tree tree = { mkdtemp(root) };
	int statuses[4];
	char *listing;

	(void)state;
	assert_non_null(tree.root);
	if (geteuid() != 0 || chown(root, USER, USER) < 0) {
		rmdir(root);
		skip();
	}
	free(shell_run(&tree,
		       "mkdir -m 755 etc; echo kept >etc/f; ln -s etc dir; ln -s etc/f file;"
		       "chown -h 54321 dir file",
		       0));
	statuses[0] = rewrite(&tree, "new/f", "one");
	statuses[1] = rewrite(&tree, "dir/f", "one");
	statuses[2] = rewrite(&tree, "file", "one");
	statuses[3] = rewrite(&tree, "etc/f", "one");
	tree_text(&tree, "", "/afterwards");
	listing = shell_run(
		&tree, "echo $(stat -c %u:%g new new/f afterwards; cat etc/*); rm -r \"$PWD\"", 0);
	assert_memory_equal(statuses, ((int[]){ 0, -ELOOP, -ELOOP, -EACCES }), sizeof(statuses));
	assert_string_equal(listing, "54321:54321 54321:54321 0:0 kept\n");
	free(listing);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		tree_test(a_file_is_replaced_whole_or_not_at_all),
		cmocka_unit_test(root_acts_as_the_user_whose_home_it_is),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
