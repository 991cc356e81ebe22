#include "backend/report/calibration.h"

#include "tests/support/test.h"

static void each_error_stands_under_its_heading(void **state)
{
	struct calibration calibration = { 0 };
	struct text out = { 0 };

	(void)state;
	calibration.results[LOAD_READ] = (struct load_result){
		.ran = true,
		.read = 104.26e9,
		.errors = { [CALIBRATE_CONTROLLER_READ] = value_of(0.02),
			    [CALIBRATE_CONTROLLER_WRITE] = value_of(0.104),
			    [CALIBRATE_CORE_FETCHED] = value_of(-0.031),
			    [CALIBRATE_CORE_READ] = value_of(0),
			    [CALIBRATE_CORE_WRITE] = value_of(12),
			    [CALIBRATE_MBM] = value_of(-0.25) },
		.least_core_error = value_of(-0.5),
		.most_core_error = value_of(0.01),
	};
	calibration.results[LOAD_STORE] =
		(struct load_result){ .ran = true, .read = 5e9, .written = 5e9 };
	calibration_add_heading(&out);
	calibration_add_socket(&out, 1, &calibration);
	assert_string_equal(
		out.bytes,
		"                  moved, GB/s      controllers   cores   core estimate     MBM\n"
		"         load     read  write     read   write fetched    read   write   total\n"
		"socket1  read    104.3    0.0    +2.0%  +10.4%   -3.1%   +0.0%  +1200%  -25.0%\n"
		"                                     MBM core by core, from  -50.0% to   +1.0%\n"
		"socket1  store     5.0    5.0      n/a     n/a     n/a     n/a     n/a     n/a\n"
		"socket1  stream  not run: uncoretop has no such load for this architecture\n");
	text_clear(&out);
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(each_error_stands_under_its_heading) };

	return cmocka_run_group_tests(tests, NULL, NULL);
}
