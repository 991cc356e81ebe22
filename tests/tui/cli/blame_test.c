/* These tests sample this kernel. With an argument, this program is also their workload. */
#include <jansson.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

#include "backend/base/clock.h"
#include "backend/base/text.h"
#include "tests/support/shell.h"
#include "tests/support/test.h"

enum { PAGE = 4096, TENTH_PAGES = 400, TENTH_MS = 60 };

/* A sanitizer's own work and memory would change the splits. */
#define WORK __attribute__((noinline, no_sanitize("address", "thread", "undefined"))) static void

static _Alignas(PAGE) volatile char large_table[6 * TENTH_PAGES * PAGE];
static _Alignas(PAGE) volatile char middle_table[3 * TENTH_PAGES * PAGE];
static _Alignas(PAGE) volatile char small_table[TENTH_PAGES * PAGE];

/* Each function takes a fault on every page of its table, or uses `tenths` of the CPU time. */
#define DEFINE_WORK(name, table, tenths)                                                     \
	WORK name(bool spins)                                                                \
	{                                                                                    \
		int64_t end_ns =                                                             \
			clock_ns(CLOCK_THREAD_CPUTIME_ID) + NS_PER_MS * TENTH_MS * (tenths); \
                                                                                             \
		madvise((void *)(table), sizeof(table), MADV_NOHUGEPAGE);                    \
		for (size_t at = 0; !spins && at < sizeof(table); at += PAGE)                \
			(table)[at] = 1;                                                     \
		while (spins && clock_ns(CLOCK_THREAD_CPUTIME_ID) < end_ns)                  \
			for (int i = 0; i < 200000; i++)                                     \
				(table)[0]++;                                                \
	}

DEFINE_WORK(large_work, large_table, 6)
DEFINE_WORK(middle_work, middle_table, 3)
DEFINE_WORK(small_work, small_table, 1)

/* Takes many faults while uncoretop, which is the parent, cannot empty its ring buffers. */
static void flood(void)
{
	cpu_set_t one_cpu;

	CPU_ZERO(&one_cpu);
	CPU_SET(sched_getcpu(), &one_cpu);
	sched_setaffinity(0, sizeof(one_cpu), &one_cpu);
	kill(getppid(), SIGSTOP);
	for (int i = 0; i < 120; i++) {
		large_work(false);
		madvise((void *)large_table, sizeof(large_table), MADV_DONTNEED);
	}
	kill(getppid(), SIGCONT);
}

static void *spin_until_killed(void *unused)
{
	for (int i = 0; i < 100; i++)
		large_work(true);
	return unused;
}

static int work(const char *kind)
{
	pthread_t thread;

	if (strcmp(kind, "orphan") == 0 &&
	    pthread_create(&thread, NULL, spin_until_killed, NULL) == 0)
		pthread_exit(NULL);
	if (strcmp(kind, "flood") == 0)
		flood();
	large_work(strcmp(kind, "spin") == 0);
	middle_work(strcmp(kind, "spin") == 0);
	small_work(strcmp(kind, "spin") == 0);
	return 0;
}

/* Runs a script that writes out.json, in which $W is the workload. It skips if sampling is denied.
 */
static json_t *run_json(const struct tree *tree, const char *script)
{
	char *self = realpath("/proc/self/exe", NULL);
	char *line = xasprintf("W='%s'; uncoretop blame -- true 2>&1 | grep 'permission denied' || "
			       "{ { %s; } >log 2>&1 && cat out.json || cat log; }",
			       self, script);
	char *output = shell_run(tree, line, 0);
	bool denied = strstr(output, "permission denied") != NULL;
	json_t *root = json_loads(output, 0, NULL);

	if (!root && !denied)
		fail_msg("%s", output);
	free(output);
	free(line);
	free(self);
	if (denied)
		skip();
	return root;
}

static double share_of(const json_t *root, const char *list, const char *size, const char *suffix)
{
	const char *key = strcmp(list, "data") == 0 ? "name" : "function";
	const json_t *row;
	size_t index;

	json_array_foreach(json_object_get(root, list), index, row)
	{
		const char *rest = after_prefix(json_string_value(json_object_get(row, key)), size);

		if (rest && after_prefix(rest, suffix))
			return json_number_value(json_object_get(row, "share"));
	}
	return 0;
}

/* The program's start takes some samples too, so the three are compared with their sum. */
static void assert_split(const json_t *root, const char *list, const char *suffix)
{
	double large = share_of(root, list, "large", suffix);
	double middle = share_of(root, list, "middle", suffix);
	double small = share_of(root, list, "small", suffix);
	double sum = large + middle + small;

	assert_true(sum > 0.3);
	assert_near(large / sum, 0.6, 0.03);
	assert_near(middle / sum, 0.3, 0.03);
	assert_near(small / sum, 0.1, 0.03);
}

static void a_known_split_of_time_is_recovered(void **state)
{
	json_t *root =
		run_json(*state, "uncoretop blame cpu-clock -o out.json -- sh -c \"$W spin; :\"");

	assert_split(root, "functions", "_work");
	assert_null(json_object_get(root, "data"));
	json_decref(root);
}

/* The shell renames each function that `nm` lists in the original, from its address to its name. */
#define STRIPPED(options)                                                                       \
	"strip -o bare $W && uncoretop blame cpu-clock " options " -- ./bare spin && "          \
	"nm $W | sed -n 's/^0*\\([0-9a-f]*\\) t \\([a-z]*_work\\).*/s,bare+0x\\1\\\\b,\\2,/p' " \
	">names && "

static void a_stripped_program_is_split_by_function(void **state)
{
	json_t *root = run_json(*state, STRIPPED("-o raw.json") "sed -f names raw.json >out.json");
	const json_t *process = json_array_get(json_object_get(root, "processes"), 0);

	assert_split(root, "functions", "_work");
	assert_string_equal(json_string_value(json_object_get(process, "process")), "bare");
	assert_near(json_number_value(json_object_get(process, "share")), 1, 0.01);
	json_decref(root);
}

static void a_stripped_programs_stacks_end_in_the_same_functions(void **state)
{
	json_t *root = run_json(
		*state,
		STRIPPED(
			"-o raw.folded") "sed -f names raw.folded | awk -F '[; ]' '"
					 "{ all += $NF; own[$(NF - 1)] += $NF } "
					 "END { print \"[\" own[\"large_work\"] / all \"]\" }' >out.json");

	assert_near(json_number_value(json_array_get(root, 0)), 0.6, 0.1);
	json_decref(root);
}

/* LeakSanitizer would start one more process of that name at each exit. */
static void processes_of_one_name_are_added_up(void **state)
{
	json_t *root = run_json(*state, "cp $W many && uncoretop blame faults -o out.json -- "
					"env ASAN_OPTIONS=detect_leaks=0 "
					"sh -c './many touch; ./many touch; ./many touch; :'");
	const json_t *process = json_array_get(json_object_get(root, "processes"), 0);

	assert_string_equal(json_string_value(json_object_get(process, "process")), "many");
	assert_int_equal(json_integer_value(json_object_get(process, "count")), 3);
	assert_null(json_object_get(process, "pid"));
	assert_true(json_number_value(json_object_get(process, "share")) > 0.9);
	json_decref(root);
}

static void a_known_split_of_faults_is_recovered(void **state)
{
	json_t *root = run_json(*state, "uncoretop blame faults -o out.json -- $W touch");

	assert_split(root, "functions", "_work");
	assert_split(root, "data", "_table");
	json_decref(root);
}

static void a_running_process_is_sampled_until_it_ends(void **state)
{
	json_t *root =
		run_json(*state, "mkfifo go; { read -r _ <go; exec $W spin; } & pid=$!\n"
				 "uncoretop blame -p $pid -d 1h -o out.json & blame=$!\n"
				 "until grep -q perf_event /proc/$blame/maps; do\n"
				 "  kill -0 $blame || break; sleep 0.05; done; echo >go; wait");

	assert_true(share_of(root, "functions", "middle", "_work") > 0.1);
	json_decref(root);
}

static void a_process_whose_main_thread_has_exited_has_names(void **state)
{
	json_t *root = run_json(
		*state, "$W orphan & pid=$!\n"
			"while grep -q '^State:.[^Z]' /proc/$pid/status; do sleep 0.05; done\n"
			"uncoretop blame -p $pid -d 1 -o out.json; kill $pid");

	assert_true(share_of(root, "functions", "large", "_work") > 0.3);
	json_decref(root);
}

static void lost_samples_are_counted(void **state)
{
	json_t *root = run_json(*state, "uncoretop blame faults -o out.json -- $W flood");
	double lost = json_number_value(json_object_get(root, "lost"));
	double samples = json_number_value(json_object_get(root, "samples"));
	double expected = 121.0 * 6 * TENTH_PAGES / 11;

	assert_true(lost > 0);
	assert_near(samples + lost, expected, expected / 5);
	json_decref(root);
}

static void the_command_keeps_its_status_and_output(void **state)
{
	assert_shell(*state, "uncoretop blame --demo -- sh -c 'echo mine; exit 7' 2>/dev/null", 7,
		     "mine\n");
	assert_shell(*state, "uncoretop blame --demo -- ./absent", 127, "cannot run ./absent");
}

static void every_format_labels_the_demo(void **state)
{
	assert_shell(*state, "uncoretop blame contention --demo=icx:cha-hot-slice -d 0.01", 0,
		     "false sharing  socket0/cha17   cache_stats+0x40\n");
	assert_shell(*state, "uncoretop blame contention --demo=icx:cha-hot-slice -d 0.01 -f json",
		     0, "\"sharing\":\"false\"");
	assert_shell(*state, "uncoretop blame --demo -d 0.01", 0, "DEMO (simulated): cycles");
	assert_shell(*state, "uncoretop blame contention --demo=spr:cha-hot-slice -d 1", 0,
		     "\nBy process: memcached (5970) ");
	assert_shell(*state, "uncoretop blame --demo -d 0.01 -f JSON", 0, "\"source\":\"demo\"");
	assert_shell(*state, "uncoretop blame --demo -d 0.01 -f folded", 0,
		     "DEMO;mysqld;run_query;scan_rows ");
}

static void the_help_and_the_perf_command_are_blames_own(void **state)
{
	assert_shell(*state, "uncoretop blame --help", 0, "text, json or folded\n");
	assert_shell(*state, "uncoretop blame --help", 0, "default 3s");
	assert_shell(*state, "uncoretop blame --demo -d 0.01", 0, " -- sleep 0.01\n");
}

static void mistakes_are_named(void **state)
{
	assert_shell(*state, "uncoretop blame --demo -o b.HTML || ls b.HTML", 2, "not 'html'");
	assert_shell(*state, "uncoretop --demo=icx -n 1 -f csv -e LLC_MISSES.MEM_READ", 2,
		     "lists it for Ice Lake; use -m mem.read");
	assert_shell(*state, "uncoretop blame contension --demo", 2, "did you mean 'contention'");
	assert_shell(*state, "uncoretop blame -f csv", 2, "text, json or folded");
	assert_shell(*state, "uncoretop blame UNC_M_CAS_COUNT.RD --demo", 2, "but not sampled");
	assert_shell(*state, "uncoretop blame --hash one --demo", 2, "two files");
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		tree_test(a_known_split_of_time_is_recovered),
		tree_test(a_stripped_program_is_split_by_function),
		tree_test(a_stripped_programs_stacks_end_in_the_same_functions),
		tree_test(processes_of_one_name_are_added_up),
		tree_test(a_known_split_of_faults_is_recovered),
		tree_test(a_running_process_is_sampled_until_it_ends),
		tree_test(a_process_whose_main_thread_has_exited_has_names),
		tree_test(lost_samples_are_counted),
		tree_test(the_command_keeps_its_status_and_output),
		tree_test(every_format_labels_the_demo),
		tree_test(the_help_and_the_perf_command_are_blames_own),
		tree_test(mistakes_are_named),
	};

	return argc > 1 ? work(argv[1]) : cmocka_run_group_tests(tests, NULL, NULL);
}
