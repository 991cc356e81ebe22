/* This simulates /proc and /sys. Each file is generated from the os_counters that name it. */
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "backend/sim/server.h"

struct file_number {
	const struct os_counter *counter;
	struct flow_sum flows;
	uint64_t value;			 /* as it was last written */
	uint64_t gain;			 /* how much `value` rose then */
	const struct file_number *whole; /* for a kind of CPU time, all of that CPU's time */
};

/* Points each number of a line of /proc/stat to the line's total, which is its second number. */
static void find_wholes(struct sim_file *file)
{
	for (size_t i = 1; i < file->count; i++) {
		const struct file_number *whole = &file->numbers[i];

		if (strcmp(whole->counter->name, "os.cpu_time") != 0)
			continue;
		for (size_t j = i - 1; j < file->count && strcmp(file->numbers[j].counter->key,
								 whole->counter->key) == 0;
		     j++)
			file->numbers[j].whole = j == i ? NULL : whole;
	}
}

struct sim_file *sim_file_open(const struct server *server, const char *path)
{
	const struct machine *machine = server->machine;
	struct sim_file file = { 0 };
	struct quantity_sum sum;

	if (server->tsx_force_abort &&
	    strcmp(path, "/sys/bus/event_source/devices/cpu/allow_tsx_force_abort") == 0)
		return xmemdup(&file, sizeof(file));
	for (size_t i = 0; i < machine->os_counter_count; i++) {
		const struct os_counter *counter = &machine->os_counters[i];
		struct file_number *number;

		if (strcmp(counter->path, path) != 0)
			continue;
		number = APPEND(file.numbers, file.count);
		number->counter = counter;
		decoder_find(&server->decoder, counter->name, &sum);
		flow_sum_add(&number->flows, &server->workload, &sum,
			     machine_place(machine, counter->place), 1 / (double)counter->scale);
	}
	find_wholes(&file);
	return file.count ? xmemdup(&file, sizeof(file)) : NULL;
}

static void add_number(struct text *text, uint64_t number)
{
	char digits[24];
	char *start = digits + sizeof(digits);

	*--start = ' ';
	do
		*--start = (char)('0' + number % 10);
	while ((number /= 10) > 0);
	text_add_bytes(text, start, (size_t)(digits + sizeof(digits) - start));
}

static uint64_t value_of_number(const struct file_number *number, const struct workload *workload)
{
	const struct os_counter *counter = number->counter;
	uint64_t value =
		(uint64_t)(counter->is_gauge ? flow_sum_over(&number->flows, workload->rates)
					     : flow_sum_total(&number->flows, workload));

	return counter->wrap ? value % counter->wrap : value;
}

/*
 * Linux gives each tick to one kind of time, so no kind gains more ticks than the CPU does.
 * Rounding each kind by itself would break that, so a tick that comes too early waits for the next
 * read.
 */
static void update_numbers(struct sim_file *file, const struct workload *workload)
{
	for (int parts = 0; parts <= 1; parts++) {
		for (struct file_number *at = file->numbers; at < file->numbers + file->count;
		     at++) {
			uint64_t value;

			if ((at->whole != NULL) != parts)
				continue;
			value = value_of_number(at, workload);
			if (at->whole)
				value = MIN(value, at->value + at->whole->gain);
			at->gain = value - at->value;
			at->value = value;
		}
	}
}

/* Counters with the same key share a line. The last field of each is set to give the right sum. */
void sim_file_write(struct sim_file *file, const struct workload *workload)
{
	const char *key = NULL;
	uint64_t first_field = 0;
	int field = 0;

	update_numbers(file, workload);
	file->text.length = 0;
	for (const struct file_number *at = file->numbers; at < file->numbers + file->count; at++) {
		const struct os_counter *counter = at->counter;
		uint64_t value = at->value;

		if (!key || strcmp(key, counter->key) != 0) {
			key = counter->key;
			text_add(&file->text, key);
			first_field = value;
			field = 0;
		}
		for (; counter->fields >> field > 1; field++)
			add_number(&file->text, 0);
		if (field++ > 0 && counter->fields & 1)
			value = value > first_field ? value - first_field : 0;
		add_number(&file->text, value);
	}
	text_add(&file->text, "\n");
}

void sim_file_close(struct sim_file *file)
{
	for (size_t i = 0; i < file->count; i++)
		free(file->numbers[i].flows.terms);
	free(file->numbers);
	text_clear(&file->text);
	free(file);
}
