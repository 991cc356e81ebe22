#pragma once

#include <jansson.h>

#include "backend/doctor/doctor.h"

/*
 * All that a maintainer needs to rebuild the machine: its "machine" is what machine_from_json()
 * reads. It holds no name that a site chose: none of a host, process, group or interface.
 */
json_t *bug_report_new(const struct doctor_input *input, const struct doctor_report *report);
