# Judges the output of ./guest against the rates of module/rate.c and module/core_rate.c, and the
# shapes of module/platforms.c. Prints a line starting "ok" for each case and fact that is right, and
# one starting "FAIL" for each metric or fact that is wrong.

# A counter's rate is its base times this.
function weight(socket, box) {
	return (50 + box) / (50 * (1 + 2 * socket))
}

function expect(metric, place, value) {
	if (metric_set == "all" || metric ~ default_set)
		want[metric "," place] = value
}

function expect_boxes(metric, kind, boxes, base,    count, box, i, socket, value, sum) {
	count = split(boxes, box, " ")
	for (socket = 0; socket < 2; socket++) {
		sum = 0
		for (i = 1; i <= count; i++) {
			value = base * weight(socket, box[i])
			expect(metric, "socket" socket "/" kind box[i], value)
			sum += value
		}
		expect(metric, "socket" socket, sum)
	}
}

# Part n of a stack carries (8 - n) / 8 of the base, in units of 4 bytes.
function expect_traffic(place, scale) {
	expect("pcie.in.write", place, 4 * 100e6 * scale)
	expect("pcie.in.read", place, 4 * 60e6 * scale)
	expect("pcie.out.write", place, 4 * 400e3 * scale)
	expect("pcie.out.read", place, 4 * 80e3 * scale)
}

# Skylake's IOMMU events carry port masks, for which the module has no round rates.
function expect_iommu(place, scale) {
	if (platform == "skx")
		return
	expect("iommu.lookups", place, 5e6 * scale)
	expect("iommu.iotlb_misses", place, 0.5e6 * scale)
	expect("iommu.iotlb_hits.4k", place, 3e6 * scale)
	expect("iommu.iotlb_hits.2m", place, 1.2e6 * scale)
	expect("iommu.iotlb_hits.1g", place, 0.3e6 * scale)
	expect("iommu.mem_reads", place, (platform == "icx" ? 900e3 : 940e3) * scale)
}

# Each root port is SOCKET:BUS:DEVICE:BOX:PART.
function expect_ports(list,    count, port, field, i, stack, scale) {
	count = split(list, port, " ")
	for (i = 1; i <= count; i++) {
		split(port[i], field, ":")
		stack = "socket" field[1] "/pci0000:" field[2]
		scale = weight(field[1], field[4])
		expect_traffic(stack "/0000:" field[2] ":" field[3] ".0", scale * (8 - field[5]) / 8)
		if (stack in seen)
			continue
		seen[stack]
		expect_traffic(stack, scale * (platform == "skx" ? 3.25 : 4.5))
		expect_iommu(stack, scale)
	}
}

function expect_uncore(    flit) {
	expect_boxes("mem.read", "imc", channels[platform], 64 * (platform == "gnr" ? 70e6 : 40e6))
	expect_boxes("mem.write", "imc", channels[platform], 64 * (platform == "gnr" ? 27e6 : 15e6))
	flit = platform == "ivb" ? 8 : 64 / 9
	if (platform in links) {
		expect_boxes("upi.tx", "upi", links[platform], flit * 300e6)
		expect_boxes("upi.rx", "upi", links[platform], flit * 270e6)
	}
	expect("uncore.freq", "system", 2.4e9)
	expect_ports(ports[platform])
}

# The figures of a place with `cpus` CPUs, whose shares of active time add up to `active`.
function expect_cpus(place, cpus, active) {
	expect("cpu.active", place, active / cpus)
	expect("cpu.freq", place, 2e9)
	expect("cpu.instructions", place, 0.75 * 2e9 * active)
	expect("cpu.ipc", place, 0.75)
	expect("stall.total", place, 0.50)
	expect("stall.mem_any", place, 0.40)
	expect("stall.l1d_miss", place, 0.30)
	expect("stall.l2_miss", place, 0.22)
	if (platform != "ivb")
		expect("stall.l3_miss", place, 0.16)
}

# Likewise for whole cores. A core is active while either of its CPUs is.
function expect_cores(place, cores, active) {
	expect("core.active", place, active / cores)
	expect("core.slots_used", place, active / cores * 85 / 255)
	expect("tma.retiring", place, 85 / 255)
	expect("tma.bad_speculation", place, 17 / 255)
	expect("tma.frontend", place, 51 / 255)
	expect("tma.backend", place, 102 / 255)
	if (platform != "spr" && platform != "gnr")
		return
	expect("tma.retiring.heavy", place, 15 / 255)
	expect("tma.bad_speculation.mispredicts", place, 12 / 255)
	expect("tma.frontend.latency", place, 34 / 255)
	expect("tma.backend.memory", place, 68 / 255)
}

# The guest has two sockets of two cores, and siblings are numbered 2n and 2n + 1.
function expect_processor(online,    cpus, cpu, i, core, active, halted, sum, socket, socket_sum) {
	cpus = split(online, cpu, " ")
	for (core = 0; core < 4; core++)
		halted[core] = 1
	for (i = 1; i <= cpus; i++) {
		active = 0.80 - 0.05 * cpu[i]
		core = machine ~ /-ht$/ ? int(cpu[i] / 2) : cpu[i]
		halted[core] *= 1 - active
		sum += active
		socket_sum[int(core / 2)] += active
		expect_cpus("cpu" cpu[i], 1, active)
	}
	expect_cpus("system", cpus, sum)
	expect_cores("system", 4, 4 - halted[0] - halted[1] - halted[2] - halted[3])
	for (socket = 0; socket < 2; socket++) {
		expect_cpus("socket" socket, cpus / 2, socket_sum[socket])
		expect_cores("socket" socket, 2, 2 - halted[2 * socket] - halted[2 * socket + 1])
		for (core = 0; core < 2; core++)
			expect_cores("socket" socket "/core" core, 1, 1 - halted[2 * socket + core])
	}
}

# A multiplexed counter reads up to 2% low, because it stops while the driver changes events.
# Before Ice Lake, bad speculation is issued minus retired slots, so it inherits the error of a count
# that is six times as large.
function tolerance(metric, coverage) {
	if (metric == "tma.bad_speculation" && platform ~ /ivb|skx/)
		return 6 * 0.02
	return metric ~ /^(cpu|core|stall|tma)\./ ? 0.03 : coverage < 0.1 ? 0.02 : 0.01
}

# Every value in a report must be right, and its last interval must have them all.
function judge_case(    key, part, metric, absent, failed) {
	for (key in want) {
		split(key, part, ",")
		if (seen_at[key] == last_time && last_time != "" || part[1] in fault)
			continue
		if (title ~ /pinned ref-cycles/ && part[1] ~ needs_ref_cycles)
			absent[part[1]]
		else
			fault[part[1]] = part[2] ": nothing, not " want[key]
	}
	for (metric in fault) {
		print "FAIL", title ":", metric, "at", fault[metric]
		failed = 1
	}
	if (failed) {
		printf "%s", messages
		return
	}
	printf "ok   %s: %d values within %.2f%%", title, values, 100 * worst
	for (metric in absent)
		printf ", no %s", metric
	print ""
}

BEGIN {
	default_set = "^(cpu.(freq|ipc)|tma.[a-z_]*|mem.(read|write)|pcie.in.*|upi.tx)$"
	# ref-cycles has one counter, so these may be absent while another program holds it.
	needs_ref_cycles = "^(cpu.(active|freq)|core.(active|slots_used))$"

	channels["ivb"] = "0 1 2 3"
	channels["skx"] = "0 1 2 3 4 5"
	channels["icx"] = "0 1 3 4 6 7 9 10"
	channels["spr"] = channels["gnr"] = "0 1 2 3 4 5 6 7"
	links["ivb"] = "0 1"
	links["skx"] = links["icx"] = "0 1 2"
	links["gnr"] = "0 1 2 3"
	ports["skx"] = "0:17:00:1:0 0:5d:00:3:0 0:5d:02:3:2 1:85:00:1:0 1:ae:02:2:2"
	ports["icx"] = "0:30:02:1:0 0:64:02:4:0 0:64:04:4:2 1:97:02:0:0 1:c9:04:3:2"
	ports["spr"] = "0:26:01:4:0 0:59:01:9:0 0:59:05:9:4 1:97:01:2:0 1:c7:05:7:4"
	ports["gnr"] = "0:26:02:3:0 0:59:02:11:0 0:59:06:11:4 1:97:02:2:0 1:c7:06:5:4"
}

$1 == "case" {
	if (title)
		judge_case()
	metric_set = $2
	title = machine ", " $3 ", " metric_set " metrics"
	last_time = messages = ""
	values = worst = 0
	delete want
	delete fault
	delete seen
	delete seen_at
	expect_uncore()
	expect_processor($4)
	next
}

$1 == "fact" {
	print ($3 == "yes" ? "ok  " : "FAIL"), machine ",", $2
	next
}

$1 == "end" { finished = 1 }

/^uncoretop: / { messages = messages "     " $0 "\n" }

/^[0-9]/ { last_time = $1 }

($2 "," $3) in want {
	key = $2 "," $3
	error = $4 / want[key] - 1
	error = error < 0 ? -error : error
	if (error > tolerance($2, $6))
		fault[$2] = $3 ": " $4 ", not " want[key]
	worst = error > worst ? error : worst
	seen_at[key] = $1
	values++
}

END {
	if (title)
		judge_case()
	if (!finished)
		print "FAIL", machine ": the guest did not finish"
}
