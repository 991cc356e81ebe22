#include <unistd.h>

#include "backend/record/writer.h"
#include "tests/support/recording.h"
#include "tests/support/test.h"

static void add_row(struct process_table *table, int pid, const char *name, double cpu)
{
	struct process_row *row = process_table_add(table, (uint64_t)pid + 1, 0);

	row->pid = pid;
	row->values[FIELD_CPU] = value_of(cpu);
	row->values[FIELD_RESIDENT] = value_of(8192);
	row->values[FIELD_FAULTS] = value_none(VALUE_PENDING, CAUSE_NONE);
	process_table_name(table, row, name, pid ? "db --password=secret" : "/a", "postgres", "/a",
			   "");
}

static void fill(struct process_table *table, int step)
{
	busiest_begin(table, &(struct process_table){ .number = 1, .process_count = 300 });
	add_row(table, 0, "a", 9);
	add_row(table, 42, step % 7 ? "db" : "renamed", 1.25);
	add_row(table, 100 + step, "brief", 3);
	busiest_trim(table, BUSIEST_ROWS);
}

/* The run is long enough to cross segments and to change its plan and machine. */
static void check_round_trip(bool command_lines)
{
	struct stream stream = stream_holding(NULL, 0);
	struct writer *writer = writer_new(&stream, NULL);
	struct sample_run run = { .cpus = 4 };
	struct process_table table = { 0 };
	struct snapshot snapshot = { 0 };
	struct reader *reader;
	struct error err;

	for (int step = 0; step < 300; step++) {
		struct snapshot_notes notes = { 0, &table, command_lines };

		fill(&table, step);
		assert_int_equal(writer_add_noted(writer, sample_next(&run), notes, &err), 0);
	}
	reader = reader_open_stream(&stream, &err);
	for (int step = 299; step >= 0; step -= 13) {
		const struct process_table *got = reader_processes(reader);
		const char *name = step % 7 ? "db" : "renamed";

		reader_seek(reader, BY_NUMBER, step);
		assert_int_equal(reader_next(reader, &snapshot, &err), 1);
		assert_int_equal(got->count, 3);
		assert_int_equal(got->process_count, 300);
		assert_int_equal(got->rows[0].pid, 100 + step);
		assert_string_equal(process_table_text(got, got->rows[1].name), name);
		assert_string_equal(process_table_text(got, got->rows[1].command),
				    command_lines ? "db --password=secret" : name);
		assert_float_equal(got->rows[1].values[FIELD_CPU].number, 1.25, 1e-6);
		assert_float_equal(got->rows[1].values[FIELD_RESIDENT].number, 8192, 0);
		assert_false(value_ok(got->rows[1].values[FIELD_FAULTS]));
		assert_string_equal(process_table_text(got, got->rows[2].command), "/a");
	}
	reader_close(reader);
	writer_free(writer);
	snapshot_clear(&snapshot);
	process_table_clear(&table);
	sample_clear(&run);
	close(stream.fd);
}

static void stores_command_lines_only_if_asked(void **state)
{
	(void)state;
	check_round_trip(false);
	check_round_trip(true);
}

static void weighs_a_mean_by_time_and_bounds_its_rows(void **state)
{
	struct process_table table = { 0 }, mean = { 0 };
	struct busiest_sum sum = { 0 };

	(void)state;
	for (int step = 0; step < 1400; step++) {
		fill(&table, step);
		busiest_add(&sum, &table, step % 7 ? 1 : 4);
	}
	assert_true(sum.table.count < 600);
	busiest_mean(&sum, &mean);
	assert_int_equal(mean.count, BUSIEST_ROWS + 1);
	assert_float_equal(mean.rows[0].values[FIELD_CPU].number, 1.25 * 0.6, 1e-6);
	assert_float_equal(mean.rows[1].values[FIELD_CPU].number, 1.25 * 0.4, 1e-6);
	assert_float_equal(mean.rows[BUSIEST_ROWS].values[FIELD_CPU].number, 9, 1e-6);
	process_table_clear(&table);
	process_table_clear(&mean);
	process_table_clear(&sum.table);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(stores_command_lines_only_if_asked),
		cmocka_unit_test(weighs_a_mean_by_time_and_bounds_its_rows),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
