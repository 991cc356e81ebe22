/* Tests the error arithmetic on a fake bench whose counters are wrong by known amounts. */
#include "backend/calibrate/calibrate.h"

#include <errno.h>

#include "tests/support/test.h"

#define IDLE_READ 3e9
#define IDLE_WRITE 1e9

static const struct place sockets[] = { { .number = 0 }, { .number = 1 } };

struct stand_in {
	struct bench bench;
	enum load load; /* LOADS while idle */
	int measurements_left;
	bool open;
	struct thread_traffic threads[3];
};

static int open_socket(struct bench *bench, const struct place *socket, struct error *err)
{
	((struct stand_in *)bench)->open = socket->number == 0;
	return socket->number == 0 ? 0 : error_set(err, -ENODEV, "no CPU");
}

static void run(struct bench *bench, enum load load)
{
	((struct stand_in *)bench)->load = load;
}

/*
 * The threads touch 10, 20 and 20 GB/s. The controllers read 2% too much, and write a line for each
 * tenth that they read. MBM misses half of the writes, and the first core's is 10% low as well.
 */
static int measure(struct bench *bench, struct socket_traffic *traffic, struct error *err)
{
	struct stand_in *fake = (struct stand_in *)bench;
	double reads = fake->load == LOAD_READ || fake->load == LOAD_STORE;
	double writes = fake->load == LOAD_STORE || fake->load == LOAD_STREAM;
	double busy = fake->load != LOADS;
	double seen = reads + writes / 2;

	if (fake->measurements_left-- == 0)
		return error_set(err, -EIO, "the sampler stopped");
	fake->threads[0] = (struct thread_traffic){ busy * 10e9, value_of(1e8 + seen * 9e9) };
	fake->threads[1] = (struct thread_traffic){ busy * 20e9, value_of(seen * 20e9) };
	fake->threads[2] = (struct thread_traffic){ .touched = busy * 20e9 };
	*traffic = (struct socket_traffic){ .threads = fake->threads, .thread_count = 3 };
	traffic->metrics[CALIBRATE_CONTROLLER_READ] = value_of(IDLE_READ + reads * 51e9);
	traffic->metrics[CALIBRATE_CONTROLLER_WRITE] =
		value_of(IDLE_WRITE + writes * 50e9 + reads * 5e9);
	traffic->metrics[CALIBRATE_CORE_FETCHED] = value_none(VALUE_UNAVAILABLE, CAUSE_REFUSED);
	traffic->metrics[CALIBRATE_CORE_READ] =
		busy ? value_of(reads * 50e9) : value_none(VALUE_IDLE, CAUSE_NONE);
	traffic->metrics[CALIBRATE_MBM] = value_of(2e9 + seen * 50e9);
	return 0;
}

static void close_socket(struct bench *bench)
{
	((struct stand_in *)bench)->open = false;
}

static struct stand_in stand_in(int measurements)
{
	return (struct stand_in){ .bench = { open_socket, run, measure, NULL, close_socket },
				  .load = LOADS,
				  .measurements_left = measurements };
}

#define assert_error(value, metrics) \
	(assert_true(value_ok(value)), assert_near((value).number, metrics, 1e-9))

static void finds_each_error(void **state)
{
	struct stand_in fake = stand_in(4);
	struct calibration result;
	const struct load_result *read = &result.results[LOAD_READ];
	const struct load_result *store = &result.results[LOAD_STORE];
	const struct load_result *stream = &result.results[LOAD_STREAM];
	struct error err;

	(void)state;
	assert_int_equal(calibrate_socket(&fake.bench, &sockets[0], &result, &err), 0);
	assert_false(fake.open);
	assert_error(result.idle, IDLE_READ + IDLE_WRITE);
	assert_true(read->read == 50e9 && read->written == 0);
	assert_error(read->errors[CALIBRATE_CONTROLLER_READ], 0.02);
	assert_error(read->errors[CALIBRATE_CONTROLLER_WRITE], 0.1);
	assert_error(read->errors[CALIBRATE_CORE_READ], 0);
	assert_int_equal(read->errors[CALIBRATE_CORE_FETCHED].state, VALUE_UNAVAILABLE);
	assert_error(read->errors[CALIBRATE_MBM], 0);
	assert_error(read->least_core_error, -0.1);
	assert_error(read->most_core_error, 0);
	assert_true(store->read == 50e9 && store->written == 50e9);
	assert_error(store->errors[CALIBRATE_MBM], -0.25);
	assert_int_equal(stream->ran, load_info(LOAD_STREAM)->built);
	if (!stream->ran)
		return;
	assert_true(stream->read == 0 && stream->written == 50e9);
	assert_error(stream->errors[CALIBRATE_CONTROLLER_READ], 0);
	assert_error(stream->errors[CALIBRATE_MBM], -0.5);
}

static void a_failure_stops_the_loads(void **state)
{
	struct calibration result;
	struct error err;

	(void)state;
	for (int measurements = 0; measurements < 3; measurements++) {
		struct stand_in fake = stand_in(measurements);

		assert_int_equal(calibrate_socket(&fake.bench, &sockets[1], &result, &err),
				 -ENODEV);
		assert_int_equal(calibrate_socket(&fake.bench, &sockets[0], &result, &err), -EIO);
		assert_false(fake.open);
		assert_false(result.results[LOAD_STORE].ran);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(finds_each_error),
		cmocka_unit_test(a_failure_stops_the_loads),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
