/* These tests read the host's tracefs if they can, and otherwise expect the reason why not. */
#include <errno.h>
#include <stdio.h>

#include "backend/events/registry.h"
#include "tests/support/test.h"
#include "tests/support/tree.h"

static void a_tracepoint_has_the_kernels_id_or_a_reason(void **state)
{
	FILE *file = fopen("/sys/kernel/tracing/events/sched/sched_switch/id", "re");
	struct event_specs specs = { 0 };
	const struct event *event;
	const struct platform *platform;
	struct machine *machine;
	struct events *events;
	struct error err;
	char id[32];

	tree_server(*state, 0x6a);
	tree_pmu(*state, "tracepoint", PERF_TYPE_TRACEPOINT, NULL);
	tree_pmu(*state, "gadget", 30, NULL);
	tree_text(*state, "event=0x12", "/sys/bus/event_source/devices/gadget/events/reads.far");
	machine = tree_machine(*state, NULL);
	platform = platform_for(machine);
	events = events_new(platform, machine);
	assert_int_equal(events_find(events, "reads.far", &err)->encoding.config[0], 0x12);
	assert_int_equal(events_find(events, "gadget/event=reads.far/", &err)->encoding.config[0],
			 0x12);
	assert_null(events_find(events, "no_such_event:u", &err));
	event = events_find(events, "sched:sched_switch:k", &err);
	assert_string_equal(event->encoding.family, "tracepoint");
	if (file) {
		assert_non_null(fgets(id, sizeof(id), file));
		assert_null(event->unavailable);
		assert_int_equal(event->encoding.config[0], strtoul(id, NULL, 10));
		assert_null(events_find(events, "sched:no_such_point", &err));
		assert_int_equal(err.code, -ENOENT);
		assert_int_equal(event_specs_add(&specs, "sched:sched_swi*:k", &err), 0);
		assert_string_equal(specs.items[0].text, "sched:sched_switch:k");
		events_add_tracepoints(events);
		assert_non_null(events_named(events, "sched:sched_wakeup"));
		fclose(file);
	} else if (event->unavailable) {
		assert_contains(event->unavailable, "/sys/kernel/tracing");
	}
	event_specs_clear(&specs);
	events_free(events);
	machine_unref(machine);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		tree_test(a_tracepoint_has_the_kernels_id_or_a_reason),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
