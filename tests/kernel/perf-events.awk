# Turns a trace of uncoretop into the -e options that make perf stat count its groups on every box.
# The first file has a line "/sys/.../PMU/type:NUMBER" per PMU. The second is strace's output.

function field(name) {
	return match($0, " " name "=[0-9a-fx]+") ? substr($0, RSTART + length(name) + 2, RLENGTH - length(name) - 2) : 0
}

function print_for_every_box(events,  pmu, copy) {
	for (pmu in family_of_pmu) {
		copy = events
		if (index(events, family_of_pmu[pmu] "/") == 1 && gsub(family_of_pmu[pmu] "/", pmu "/", copy))
			print "-e {" copy "}"
	}
}

NR == FNR {
	count = split($0, part, "[/:]")
	name = part[count - 2]
	sub(/_[0-9]+$/, "", name)
	family[part[count]] = family[sprintf("0x%x", part[count])] = name
	family_of_pmu[part[count - 2]] = name
	next
}

/perf_event_open.* = [0-9]+$/ {
	sub(/{/, " ")
	event = family[field("type")] "/config=" field("config") ",config1=" field("config1") "/"
	leader = $(NF - 3) + 0
	if (leader < 0) {
		group[$NF] = event
		enabled[$NF] = reads[$NF] = 0
	} else {
		group[leader] = group[leader] "," event
	}
}

# Only the groups of the plan are both enabled with an ioctl and read in every interval.
match($0, /(ioctl|read)\([0-9]+/) {
	split(substr($0, RSTART, RLENGTH), call, "(")
	fd = call[2]
	enabled[fd] += call[1] == "ioctl"
	if (call[1] == "read" && enabled[fd] && ++reads[fd] == 3 && group[fd] && !seen[group[fd]]++)
		print_for_every_box(group[fd])
}
