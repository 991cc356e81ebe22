/* Tests only invalid calls, because a real run would saturate the machine's memory bandwidth. */
#include "tests/support/shell.h"
#include "tests/support/test.h"

static void wrong_calls_start_no_load(void **state)
{
	assert_shell(*state, "uncoretop calibrate -d 0.01", 2, "0.1 s or more");
	assert_shell(*state, "uncoretop calibrate -S 999", 2, "no socket 999");
	assert_shell(*state, "uncoretop calibrate --demo", 2, "--demo");
	assert_shell(*state, "uncoretop --demo --mbm-groups -n 1", 2, "not for --demo");
}

int main(void)
{
	const struct CMUnitTest tests[] = { tree_test(wrong_calls_start_no_load) };

	return cmocka_run_group_tests(tests, NULL, NULL);
}
