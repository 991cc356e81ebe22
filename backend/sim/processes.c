/*
 * This is the demo's /proc. The simulator counts thread N as CPU N modulo the number of CPUs, so
 * each CPU is given one thread, and the processes add up to what the other screens show.
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "backend/base/clock.h"
#include "backend/procs/files.h"
#include "backend/sim/server.h"
#include "backend/sim/sim.h"

#define ID(digits) digits digits digits digits digits digits digits digits
#define DOCKER(digits) "/system.slice/docker-" ID(digits) ".scope"

/* Programs with a `share` divide their socket's CPUs among themselves. The others sleep. */
static const struct program {
	const char *name;
	const char *user;
	const char *command;
	const char *cgroup;
	const char *container;
	int parent; /* an index into this table */
	int socket; /* 0, or 1 for all the others */
	double share;
	double gigabytes;
	double remote; /* the share of its memory that is on another node */
} programs[] = {
	{ "systemd", "root", "/sbin/init", "/init.scope", NULL, -1, 0, 0, 0.013, 0.1 },
	{ "sshd", "root", "sshd: /usr/sbin/sshd -D", "/system.slice/ssh.service", NULL, 0, 1, 0,
	  0.008, 0.4 },
	{ "dockerd", "root", "/usr/bin/dockerd", "/system.slice/docker.service", NULL, 0, 0, 0,
	  0.11, 0.3 },
	{ "mysqld", "mysql", "/usr/sbin/mysqld", "/system.slice/mysql.service", NULL, 0, 0, 0.55,
	  96, 0.04 },
	{ "envoy", "envoy", "envoy -c /etc/envoy.yaml", DOCKER("5c1e07ab"), "edge-proxy", 2, 0,
	  0.25, 1.2, 0.02 },
	{ "memcached", "memcache", "memcached -m 3072", DOCKER("9f3b62d4"), "cache", 2, 0, 0.2, 3.1,
	  0.07 },
	{ "java", "search", "java -Xmx3g -jar search.jar", DOCKER("e47a10c8"), "search", 2, 1, 0.6,
	  3.6, 0.31 },
	{ "bash", "research", "-bash", "/user.slice/user-1000.slice", NULL, 1, 1, 0, 0.005, 0 },
	{ "python3", "research", "python3 train.py --epochs 40", "/user.slice/user-1000.slice",
	  NULL, 7, 1, 0.3, 2.4, 0.12 },
	{ "zstd", "backup", "zstd -T0 backup.tar", "/system.slice/backup.service", NULL, 0, 1, 0.1,
	  0.4, 0.5 },
};

enum { PROGRAMS = ARRAY_SIZE(programs) };

struct simulated_files {
	struct proc_files files;
	struct kernel *simulator;
	const struct machine *machine;
	int *owners; /* for each CPU, a position in programs[] */
	int pids[PROGRAMS];
};

static int side_of(const struct machine *machine, size_t cpu)
{
	return machine->cpus[cpu].socket != machine->cpus[0].socket;
}

static int thread_id(const struct simulated_files *demo, int program, size_t cpu)
{
	return (11 + 3 * program) * (int)demo->machine->cpu_count + (int)cpu;
}

static const struct cpu *cpu_of(const struct simulated_files *demo, int thread)
{
	return &demo->machine->cpus[(size_t)thread % MAX(demo->machine->cpu_count, 1)];
}

static int program_of(const struct simulated_files *demo, long pid)
{
	int program = PROGRAMS - 1;

	while (program >= 0 && demo->pids[program] != pid)
		program--;
	return program;
}

static void share_out(struct simulated_files *demo, int side)
{
	const struct machine *machine = demo->machine;
	double total = 0;
	double given = 0;
	double seen = 0;
	int program = -1;

	for (size_t cpu = 0; cpu < machine->cpu_count; cpu++)
		total += side_of(machine, cpu) == side;
	for (size_t cpu = 0; cpu < machine->cpu_count; cpu++) {
		if (side_of(machine, cpu) != side)
			continue;
		for (seen++; seen - 0.5 > given * total && program + 1 < PROGRAMS;)
			given += programs[++program].socket == side ? programs[program].share : 0;
		if (program < 0)
			continue;
		demo->owners[cpu] = program;
		if (!demo->pids[program])
			demo->pids[program] = thread_id(demo, program, cpu);
	}
}

/* They are memcached's first two, and it takes the last CPUs of the first socket. */
void contending_cpus(const struct machine *machine, int ids[2])
{
	double before = 0;
	double total = 0;
	double seen = 0;
	int found = 0;

	for (int i = 0; strcmp(programs[i].name, "memcached") != 0; i++)
		before += programs[i].socket == 0 ? programs[i].share : 0;
	for (size_t cpu = 0; cpu < machine->cpu_count; cpu++)
		total += side_of(machine, cpu) == 0;
	ids[0] = ids[1] = -1;
	for (size_t cpu = 0; cpu < machine->cpu_count && found < 2; cpu++)
		if (side_of(machine, cpu) == 0 && ++seen - 0.5 > before * total)
			ids[found++] = machine->cpus[cpu].id;
}

static double busy_seconds(const struct simulated_files *demo, size_t cpu)
{
	const struct workload *workload = &server_of(demo->simulator)->workload;
	struct flow_term term = { .weight = 1 };
	const struct place *place;
	char name[16];

	snprintf(name, sizeof(name), "cpu%d", demo->machine->cpus[cpu].id);
	place = machine_place(workload->machine, name);
	if (!place)
		return 0;
	term.flow = workload->rows[place->index] + Q_BUSY_SECONDS;
	return flow_sum_total(&(struct flow_sum){ &term, 1 }, workload);
}

/* Writes the stat file of one thread, or of the whole process if `thread` is 0. */
static void write_stat(const struct simulated_files *demo, int index, int thread, struct text *text)
{
	const struct program *program = &programs[index];
	const struct machine *machine = demo->machine;
	int id = thread ? thread : demo->pids[index];
	double seconds = 0;
	int threads = 0;

	for (size_t cpu = 0; cpu < machine->cpu_count; cpu++) {
		if (demo->owners[cpu] != index)
			continue;
		threads++;
		if (!thread || thread == thread_id(demo, index, cpu))
			seconds += busy_seconds(demo, cpu);
	}
	text_printf(text, "%d (%s) S %d 0 0 0 0 0 %.0f 0 0 0 %.0f 0 0 0 20 0 %d 0 %d 0 %.0f", id,
		    program->name, program->parent < 0 ? 0 : demo->pids[program->parent],
		    seconds * 900 * program->remote, seconds * (double)sysconf(_SC_CLK_TCK),
		    threads ? threads : 1, index, program->gigabytes * 1e9 / getpagesize());
	text_printf(text, " 0 0 0 0 0 0 0 0 0 0 0 0 0 0 %d 0\n", cpu_of(demo, id)->id);
}

/* Writes the format of memory.numa_stat, which the reader of numa_maps accepts too. */
static void write_nodes(const struct simulated_files *demo, int index, struct text *text)
{
	const struct machine *machine = demo->machine;
	int home = cpu_of(demo, demo->pids[index])->node;
	int away = machine->nodes[home == machine->nodes->id ? machine->node_count - 1 : 0].id;
	const struct server *server = server_of(demo->simulator);
	double remote = programs[index].remote;
	double knobs[KNOBS];

	/* A busy program has at least as much remote memory as its socket has remote reads. */
	scenario_knobs(&server->scenario, cpu_of(demo, demo->pids[index])->socket,
		       (double)server->workload.now_ns / NS_PER_S, knobs);
	if (programs[index].share > 0)
		remote = fmax(remote, knobs[KNOB_REMOTE]);
	text_printf(text, "anon N%d=%.0f N%d=%.0f\n", home, 1000 * (1 - remote), away,
		    1000 * remote);
}

static void write_process_file(const struct simulated_files *demo, const char *path,
			       struct text *text)
{
	char *file;
	int index = program_of(demo, strtol(path, &file, 10));
	const char *thread = after_prefix(file, "/task/");

	if (index < 0)
		return;
	if (strcmp(file, "/cmdline") == 0)
		text_add(text, programs[index].command);
	else if (strcmp(file, "/cgroup") == 0)
		text_printf(text, "0::%s\n", programs[index].cgroup);
	else if (strcmp(file, "/numa_maps") == 0)
		write_nodes(demo, index, text);
	else
		write_stat(demo, index, thread ? (int)strtol(thread, NULL, 10) : 0, text);
}

static bool read_file(struct proc_files *files, const char *path, size_t limit, struct text *text)
{
	const struct simulated_files *demo = (struct simulated_files *)files;
	const char *process = after_prefix(path, "/proc/");
	const char *container = after_prefix(path, "/var/lib/docker/containers/");

	(void)limit;
	server_catch_up(server_of(demo->simulator));
	text->length = 0;
	if (process)
		write_process_file(demo, process, text);
	for (int i = PROGRAMS - 1; i >= 0 && text->length == 0; i--) {
		const struct program *program = &programs[i];

		if (container && memmem(program->cgroup, strlen(program->cgroup), container, 8))
			text_printf(text, "{\"Name\":\"/%s\"}", program->container);
		else if (strstr(path, program->cgroup) && strstr(path, "numa_stat"))
			write_nodes(demo, i, text);
	}
	return text->length > 0;
}

static void list_folder(struct proc_files *files, const char *path, struct text *ids)
{
	const struct simulated_files *demo = (struct simulated_files *)files;
	const char *process = after_prefix(path, "/proc/");
	int index = process ? program_of(demo, strtol(process, NULL, 10)) : -1;

	ids->length = 0;
	for (int i = 0; !process && i < PROGRAMS; i++)
		if (demo->pids[i])
			text_add_bytes(ids, &demo->pids[i], sizeof(int));
	for (size_t cpu = 0; process && cpu < demo->machine->cpu_count; cpu++)
		if (demo->owners[cpu] == index)
			text_add_bytes(ids, &(int){ thread_id(demo, index, cpu) }, sizeof(int));
}

static const char *find_owner(struct proc_files *files, int pid)
{
	int index = program_of((struct simulated_files *)files, pid);

	return index < 0 ? "?" : programs[index].user;
}

static void free_files(struct proc_files *files)
{
	free(((struct simulated_files *)files)->owners);
	free(files);
}

struct proc_files *proc_files_simulated(struct kernel *simulator, const struct machine *machine)
{
	static const struct proc_files_ops ops = { read_file, list_folder, find_owner, free_files };
	struct simulated_files *demo = xcalloc(1, sizeof(*demo));

	*demo = (struct simulated_files){
		.files = { &ops },
		.simulator = simulator,
		.machine = machine,
		.owners = xcalloc(machine->cpu_count, sizeof(*demo->owners)),
	};
	share_out(demo, 0);
	share_out(demo, 1);
	for (int i = 0; i < PROGRAMS; i++)
		if (programs[i].share == 0)
			demo->pids[i] =
				i == 0 ? 1 : thread_id(demo, i, (size_t)i % machine->cpu_count);
	return &demo->files;
}
