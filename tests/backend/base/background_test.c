#include "tests/support/test.h"

#include <fcntl.h>
#include <poll.h>
#include <semaphore.h>

#include "backend/base/background.h"

static void wait_for_post(void *gate)
{
	sem_wait(gate);
}

static void the_descriptor_is_readable_only_after_the_job_returns(void **state)
{
	struct background job = { 0 };
	struct pollfd done = { .events = POLLIN };
	sem_t gate;

	(void)state;
	sem_init(&gate, 0, 0);
	background_join(&job); /* Joining a job that never started is harmless. */
	assert_int_equal(background_start(&job, wait_for_post, &gate), 0);
	done.fd = job.fd;
	assert_int_equal(poll(&done, 1, 0), 0);
	sem_post(&gate);
	assert_int_equal(poll(&done, 1, -1), 1);
	background_join(&job);
	assert_int_equal(poll(&done, 1, 0), 1);
	background_clear(&job);
	assert_int_equal(fcntl(done.fd, F_GETFD), -1);
	sem_destroy(&gate);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_descriptor_is_readable_only_after_the_job_returns),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
