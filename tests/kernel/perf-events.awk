# Turns a trace of uncoretop into the -e options that make perf stat count the same groups.
# The first file has a line "/sys/.../PMU/type:NUMBER" per PMU. The second is strace's output.

function field(name) {
	return match($0, " " name "=[0-9a-fx]+") ? substr($0, RSTART + length(name) + 2, RLENGTH - length(name) - 2) : 0
}

NR == FNR {
	count = split($0, part, "[/:]")
	sub(/_[0-9]+$/, "", part[count - 2])
	family[part[count]] = family[sprintf("0x%x", part[count])] = part[count - 2]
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
		print "-e {" group[fd] "}"
}
