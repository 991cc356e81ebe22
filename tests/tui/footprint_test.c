#include "tests/support/test.h"

#include <sys/mman.h>
#include <unistd.h>

#include "backend/base/clock.h"
#include "tests/support/pty.h"
#include "tui/footprint.h"

static void cpu_time_is_a_share_of_the_window(void **state)
{
	int64_t start_ns = clock_ns(CLOCK_PROCESS_CPUTIME_ID);
	struct footprint footprint = { 0 };
	int64_t begun_ns;

	(void)state;
	footprint_update(&footprint, NS_PER_S);
	begun_ns = clock_ns(CLOCK_PROCESS_CPUTIME_ID);
	while (clock_ns(CLOCK_PROCESS_CPUTIME_ID) - begun_ns < 40 * NS_PER_MS)
		footprint_update(&footprint, 2 * NS_PER_S);
	assert_true(footprint.resident_bytes == 0);
	footprint_update(&footprint, 5 * NS_PER_S);
	assert_true(footprint.resident_bytes > 0);
	assert_true(footprint.cpu_share >= 0.01);
	assert_true(footprint.cpu_share * 4 * NS_PER_S <=
		    (double)(clock_ns(CLOCK_PROCESS_CPUTIME_ID) - start_ns));
}

static void interrupts_are_a_rate_over_the_window(void **state)
{
	struct footprint footprint = { 0 };

	(void)state;
	footprint_count_interrupts(&footprint, 5000, NS_PER_S);
	footprint_count_interrupts(&footprint, 5100, 2 * NS_PER_S);
	assert_near(footprint.interrupt_rate, 0, 0);
	footprint_count_interrupts(&footprint, 5400, 5 * NS_PER_S);
	assert_near(footprint.interrupt_rate, 100, 0);
	footprint_count_interrupts(&footprint, 10, 9 * NS_PER_S);
	assert_near(footprint.interrupt_rate, 100, 0);
}

static void only_touched_memory_is_resident(void **state)
{
	enum { SIZE = 256 << 20, TOUCHED = 16 << 20 };
	double before = resident_bytes_of(getpid());
	char *bytes = mmap(NULL, SIZE, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	(void)state;
	assert_ptr_not_equal(bytes, MAP_FAILED);
	memset(bytes, 1, TOUCHED);
	assert_in_range(resident_bytes_of(getpid()) - before, TOUCHED / 2, SIZE / 2);
	munmap(bytes, SIZE);
	assert_true(resident_bytes_of(-1) == 0);
}

static void a_narrow_screen_shows_the_footprint_in_the_help(void **state)
{
	struct pty *pty = pty_start("exec \"$UNCORETOP\" --demo -d 0.1");

	(void)state;
	pty_expect(pty, "Quit");
	pty_send(pty, "h");
	pty_expect_shown(pty, "% CPU, ");
	pty_free(pty);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(cpu_time_is_a_share_of_the_window),
		cmocka_unit_test(interrupts_are_a_rate_over_the_window),
		cmocka_unit_test(only_touched_memory_is_resident),
		cmocka_unit_test(a_narrow_screen_shows_the_footprint_in_the_help),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
