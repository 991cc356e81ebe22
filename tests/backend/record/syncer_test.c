/* Tests the syncing of a recording, with a fake fdatasync() that the test controls. */
#include "backend/record/syncer.h"

#include <errno.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <unistd.h>

#include "backend/base/clock.h"
#include "backend/record/writer.h"
#include "tests/support/recording.h"
#include "tests/support/test.h"

static sem_t began, may_end;
static atomic_int disk_error;

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): glibc's is reserved. */
int fdatasync(int fd)
{
	(void)fd;
	sem_post(&began);
	sem_wait(&may_end);
	errno = atomic_exchange(&disk_error, 0);
	return errno ? -1 : 0;
}

static void expect_sync(void)
{
	struct timespec give_up = timespec_from_ns(clock_ns(CLOCK_REALTIME) + 30 * NS_PER_S);

	assert_int_equal(sem_timedwait(&began, &give_up), 0);
}

static void requests_do_not_wait_for_the_disk_and_share_a_sync(void **state)
{
	struct syncer *syncer = syncer_start(-1, NS_PER_MS);

	(void)state;
	assert_int_equal(syncer_request(syncer), 0);
	expect_sync();
	for (int i = 0; i < 100; i++)
		assert_int_equal(syncer_request(syncer), 0);
	sem_post(&may_end);
	expect_sync();
	sem_post(&may_end);
	assert_int_equal(syncer_stop(syncer), 0);
	assert_int_equal(sem_trywait(&began), -1);
}

static void a_failed_sync_is_not_forgotten(void **state)
{
	struct syncer *syncer = syncer_start(-1, NS_PER_MS);

	(void)state;
	disk_error = ENOSPC;
	syncer_request(syncer);
	expect_sync();
	syncer_request(syncer);
	sem_post(&may_end);
	expect_sync();
	sem_post(&may_end);
	assert_int_equal(syncer_stop(syncer), -ENOSPC);
}

static void a_recording_is_synced_before_its_end(void **state)
{
	struct stream stream = stream_holding("", 0);
	struct writer *writer = writer_new(&stream, NULL);
	struct sample_run run = { .cpus = 4 };
	struct error err;

	(void)state;
	assert_int_equal(writer_add(writer, sample_next(&run), &err), 0);
	disk_error = EIO;
	expect_sync();
	sem_post(&may_end);
	assert_int_equal(writer_finish(writer, &err), -EIO);
	assert_contains(err.text, "cannot write to run.ucr");
	writer_free(writer);
	sample_clear(&run);
	close(stream.fd);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(requests_do_not_wait_for_the_disk_and_share_a_sync),
		cmocka_unit_test(a_recording_is_synced_before_its_end),
		cmocka_unit_test(a_failed_sync_is_not_forgotten),
	};

	sem_init(&began, 0, 0);
	sem_init(&may_end, 0, 0);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
