/* Builds the anonymous JSON report that `uncoretop doctor -o FILE` writes. */
#include "backend/doctor/doctor.h"
#include "backend/machine/json.h"

/* Interface names are replaced, because they can identify a site or contain a MAC address. */
static void hide_interfaces(json_t *json, const struct machine *machine)
{
	enum { CLASS_STORAGE = 0x01 };

	for (size_t i = 0; i < machine->device_count; i++)
		if (*machine->devices[i].label &&
		    machine->devices[i].class_code >> 16 != CLASS_STORAGE)
			json_object_set_new(json_array_get(json_object_get(json, "devices"), i),
					    "label", json_sprintf("net%zu", i));
}

/* Group names are replaced by numbers, and so are the counters' paths, which contain the names. */
static void hide_groups(json_t *json, const struct machine *machine)
{
	for (size_t i = 0; i < machine->group_count; i++)
		json_array_set_new(json_object_get(json, "groups"), i,
				   json_sprintf("group/%zu", i));
	for (size_t i = 0; i < machine->os_counter_count; i++) {
		const struct place *place = machine_place(machine, machine->os_counters[i].place);
		json_t *counter = json_array_get(json_object_get(json, "os_counters"), i);

		json_object_set_new(counter, "path", json_sprintf("file%zu", i));
		if (place && place->kind == PLACE_RESCTRL_GROUP)
			json_object_set_new(counter, "place",
					    json_sprintf("group/%zu", place->item));
	}
}

json_t *bug_report_new(const struct doctor_input *input, const struct doctor_report *report)
{
	json_t *machine = machine_to_json(input->machine);
	json_t *checks = json_array();

	json_object_set_new(machine, "host_name", json_string(""));
	json_array_clear(json_object_get(machine, "tasks"));
	hide_interfaces(machine, input->machine);
	hide_groups(machine, input->machine);
	for (size_t i = 0; i < report->count; i++) {
		const struct check *check = &report->checks[i];

		json_array_append_new(checks, json_pack("{ssssss}", "subject", check->subject,
							"verdict", verdict_name(check->verdict),
							"detail", check->detail));
	}
	return json_pack("{sssssoso}", "uncoretop", VERSION, "platform", input->platform->id,
			 "checks", checks, "machine", machine);
}
