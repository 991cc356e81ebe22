/* Builds the anonymous JSON report that `uncoretop doctor -o FILE` writes. */
#include "backend/doctor/doctor.h"
#include "backend/machine/json.h"

enum { CLASS_STORAGE = 0x01 };

json_t *bug_report_new(const struct doctor_input *input, const struct doctor_report *report)
{
	const struct machine *machine = input->machine;
	json_t *json = machine_to_json(machine);
	json_t *checks = json_array();

	json_object_set_new(json, "host_name", json_string(""));
	json_array_clear(json_object_get(json, "tasks"));
	/* Interface names are replaced, because they can identify a site or hold a MAC address. */
	for (size_t i = 0; i < machine->device_count; i++)
		if (*machine->devices[i].label &&
		    machine->devices[i].class_code >> 16 != CLASS_STORAGE)
			json_object_set_new(json_array_get(json_object_get(json, "devices"), i),
					    "label", json_sprintf("net%zu", i));
	/* Group names become numbers, and so do the counters' paths, which contain those names. */
	for (size_t i = 0; i < machine->resctrl_group_count; i++)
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
	for (size_t i = 0; i < report->count; i++) {
		const struct check *check = &report->checks[i];

		json_array_append_new(checks, json_pack("{ssssss}", "subject", check->subject,
							"verdict", verdict_name(check->verdict),
							"detail", check->detail));
	}
	return json_pack("{sssssoso}", "uncoretop", VERSION, "platform", input->platform->id,
			 "checks", checks, "machine", json);
}
