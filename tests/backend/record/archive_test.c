#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "backend/record/archive.h"
#include "backend/record/folder.h"
#include "backend/record/range.h"
#include "tests/support/recording.h"
#include "tests/support/test.h"
#include "tests/support/tree.h"

#define MINUTES(count) (NS_PER_S * 60 * (count))

/* Files last 50 s, and are thinned after 5, 40 and 140 minutes. */
static const struct retention brief = { MINUTES(5), 1000 * HOUR_NS, 1 << 30 };

/* Each run is a new boot, whose monotonic clock starts over. */
struct boot {
	struct sample_run run;
	int64_t offset_ns; /* added to the run's wall clock */
	struct archive *archive;
	struct warnings warnings;
};

static const struct snapshot *boot_next(struct boot *boot)
{
	sample_next(&boot->run);
	boot->run.snapshot.realtime_ns += boot->offset_ns;
	return &boot->run.snapshot;
}

static void boot_record(struct boot *boot, const struct tree *tree, struct retention retention,
			int count)
{
	struct error err;

	boot->run.cpus = 2;
	for (int i = 0; i < count; i++) {
		const struct snapshot *snapshot = boot_next(boot);

		if (!boot->archive)
			boot->archive = archive_open(tree->root, retention, snapshot->plan->machine,
						     NULL, &err);
		assert_non_null(boot->archive);
		assert_int_equal(archive_add(boot->archive, snapshot, NULL, NULL,
					     (struct snapshot_notes){ 0 }, &boot->warnings, &err),
				 0);
	}
}

static void boot_end(struct boot *boot)
{
	struct error err;

	if (boot->archive) {
		archive_settle(boot->archive);
		assert_int_equal(archive_close(boot->archive, &err), 0);
	}
	sample_clear(&boot->run);
	warnings_clear(&boot->warnings);
}

struct usage {
	int64_t bytes;
	int64_t span_ns;
	size_t files;
	size_t thinned;
};

static struct usage usage_of(const struct tree *tree)
{
	struct folder folder = { .fd = open(tree->root, O_RDONLY) };
	struct usage usage = { 0 };

	assert_int_equal(folder_refresh(&folder), 0);
	for (const struct folder_file *file = folder.files; usage.files < folder.count; file++) {
		usage.files++;
		usage.bytes += file->size;
		usage.thinned += file->step_ns > 0;
		usage.span_ns += file->extent.last.monotonic_ns - file->extent.first.monotonic_ns;
	}
	folder_clear(&folder);
	close(folder.fd);
	return usage;
}

/*
 * Checks that the folder holds each boot's snapshots unchanged: the first, the last that was
 * written, one a minute at least, and all of the last five minutes. Boots are a day apart.
 */
static void check_boots(const struct tree *tree, const int *written, int boots)
{
	struct snapshot got = { 0 };
	struct warnings faults = { 0 };
	struct error err;
	struct reader *reader = reader_open(tree->root, &err);
	int64_t number = 0;
	int status, later = 0;

	assert_non_null(reader);
	for (int i = 0; i < boots; i++)
		later += written[i];
	status = reader_next(reader, &got, &err);
	for (int i = 0; i < boots; i++) {
		struct boot boot = { .run.cpus = 2, .offset_ns = 24 * HOUR_NS * i };
		int dropped = 0;

		/* The kill may have come after one more write, but before that was counted. */
		for (int at = 0; at <= written[i]; at++, later--) {
			struct snapshot want = *boot_next(&boot);

			if (status != 1 || got.realtime_ns != want.realtime_ns) {
				assert_true(at == written[i] ||
					    (at > 0 && later > 300 && ++dropped < 60));
				continue;
			}
			assert_int_equal(reader_timestamp(reader).number, number++);
			want.monotonic_ns = got.monotonic_ns;
			assert_same_snapshot(&got, &want);
			status = reader_next(reader, &got, &err);
			dropped = 0;
		}
		later += 1;
		boot_end(&boot);
	}
	assert_int_equal(status, SOURCE_END);
	assert_false(reader_faults(reader, &faults));
	assert_int_equal(reader_extent(reader).last.number, number - 1);
	snapshot_clear(&got);
	reader_close(reader);
}

/* Files rotate every 50 snapshots and each is thinned in turn, so kills land in all three stages.
 */
static void a_kill_at_any_point_loses_nothing_that_was_written(void **state)
{
	enum { BOOTS = 40 };
	int *written = mmap(NULL, BOOTS * sizeof(int), PROT_READ | PROT_WRITE,
			    MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	unsigned int seed = 17;

	for (int i = 0; i < BOOTS; i++) {
		int least = 1 + rand_r(&seed) % 300, started[2];
		pid_t child;
		char byte;

		assert_int_equal(pipe(started), 0);
		if ((child = fork()) == 0) {
			struct boot boot = { .offset_ns = 24 * HOUR_NS * i };

			while (written[i] < 1000) {
				boot_record(&boot, *state, brief, 1);
				if (++written[i] == least)
					close(started[1]);
			}
			pause();
			_exit(1);
		}
		close(started[1]);
		assert_int_equal(read(started[0], &byte, 1), 0);
		usleep(rand_r(&seed) % 4000);
		kill(child, SIGKILL);
		waitpid(child, NULL, 0);
		close(started[0]);
		assert_true(written[i] >= least);
		if (i % 8 == 7)
			check_boots(*state, written, i + 1);
	}
	assert_true(usage_of(*state).thinned > 0);
	munmap(written, BOOTS * sizeof(int));
}

static void no_interval_is_lost_between_files(void **state)
{
	struct snapshot snapshot = { 0 };
	struct boot boot = { 0 };
	struct reader *reader;
	struct error err;
	int plans = 0;

	boot_record(&boot, *state, brief, 100);
	reader = reader_open(((struct tree *)*state)->root, &err);
	for (int i = 0; i < 250; i++) {
		struct plan *before = snapshot.plan ? plan_ref(snapshot.plan) : NULL;

		/* A reader that has caught up follows the recorder into its next files. */
		if (i == 100) {
			assert_int_equal(reader_next(reader, &snapshot, &err), SOURCE_END);
			boot_record(&boot, *state, brief, 150);
		}
		assert_int_equal(reader_next(reader, &snapshot, &err), 1);
		plans += snapshot.plan != before;
		plan_unref(before);
	}
	assert_int_equal(plans, 3);
	assert_true(usage_of(*state).files >= 5);
	for (int i = 249; i >= 0; i--) {
		reader_seek(reader, BY_NUMBER, i);
		assert_int_equal(reader_next(reader, &snapshot, &err), 1);
		assert_int_equal(snapshot.monotonic_ns / NS_PER_S, 5000 + i);
	}
	snapshot_clear(&snapshot);
	reader_close(reader);
	boot_end(&boot);
}

static void only_its_own_files_are_deleted(void **state)
{
	static const char *const others[] = { "history-00000001.ucr", "history-2.ucr",
					      "history-00000002.ucr.bak", "notes" };
	struct retention small = { HOUR_NS, 1000 * HOUR_NS, 20000 };
	const struct tree *tree = *state;
	int folder = open(tree->root, O_RDONLY);
	struct boot boot = { 0 };
	struct stat status;

	for (size_t i = 0; i < ARRAY_SIZE(others); i++)
		tree_text(tree, "mine", "/%s", others[i]);
	assert_int_equal(symlinkat("notes", folder, "history-00000002.ucr"), 0);
	boot_record(&boot, tree, small, 1000);
	boot_end(&boot);
	assert_in_range(usage_of(tree).bytes, 10000, 20000);
	assert_int_equal(faccessat(folder, "history-00000003.ucr", F_OK, 0), -1);
	assert_int_equal(faccessat(folder, "history-00000002.ucr", F_OK, 0), 0);
	for (size_t i = 0; i < ARRAY_SIZE(others); i++) {
		assert_int_equal(fstatat(folder, others[i], &status, 0), 0);
		assert_in_range(status.st_size, 4, 5);
	}
	close(folder);
}

static void a_wrong_clock_expires_nothing(void **state)
{
	struct retention ten_minutes = { HOUR_NS, MINUTES(10), 1 << 30 };
	const int64_t year_ns = HOUR_NS * 24 * 365;
	struct boot boot = { 0 };

	boot_record(&boot, *state, ten_minutes, 200);
	boot.offset_ns = year_ns;
	boot_record(&boot, *state, ten_minutes, 100);
	boot_end(&boot);
	for (int years = -20; years <= 20; years += 40) {
		boot = (struct boot){ .offset_ns = years * year_ns };
		boot_record(&boot, *state, ten_minutes, 101);
		boot_end(&boot);
	}
	assert_near((double)usage_of(*state).span_ns / NS_PER_S, 499, 0.1);
	boot = (struct boot){ 0 };
	boot_record(&boot, *state, ten_minutes, 400);
	boot_end(&boot);
	assert_in_range(usage_of(*state).span_ns / NS_PER_S, 600, 680);
}

/* A limit of 0 stands for a full disk, and one of 3000 bytes cuts a record short. */
static void recording_outlasts_failed_writes(void **state)
{
	struct snapshot snapshot = { 0 };
	struct rlimit limit, lower;
	struct boot boot = { 0 };
	struct reader *reader;
	struct error err;

	signal(SIGXFSZ, SIG_IGN);
	getrlimit(RLIMIT_FSIZE, &limit);
	lower = (struct rlimit){ 3000, limit.rlim_max };
	setrlimit(RLIMIT_FSIZE, &lower);
	boot_record(&boot, *state, DEFAULT_RETENTION, 200);
	lower.rlim_cur = 0;
	setrlimit(RLIMIT_FSIZE, &lower);
	boot_record(&boot, *state, DEFAULT_RETENTION, 30);
	setrlimit(RLIMIT_FSIZE, &limit);
	boot_record(&boot, *state, DEFAULT_RETENTION, 10);
	assert_int_equal(boot.warnings.count, 2);
	assert_contains(boot.warnings.texts[0], "File too large; counting continues");
	assert_contains(boot.warnings.texts[1], "writing works again");
	boot_end(&boot);

	reader = reader_open(((struct tree *)*state)->root, &err);
	for (int i = 0; i < 210; i++) {
		const struct plan *before = snapshot.plan;

		assert_int_equal(reader_next(reader, &snapshot, &err), 1);
		assert_int_equal(snapshot.monotonic_ns / NS_PER_S, 5000 + i + (i >= 200 ? 30 : 0));
		assert_true(i <= SAMPLE_HOTPLUG_AT || snapshot.plan == before);
	}
	assert_false(reader_faults(reader, &boot.warnings));
	snapshot_clear(&snapshot);
	reader_close(reader);
}

static void a_damaged_file_is_kept_and_reported(void **state)
{
	const struct tree *tree = *state;
	struct snapshot snapshot = { 0 };
	struct warnings faults = { 0 };
	struct boot boot = { 0 };
	struct reader *reader;
	struct error err;

	boot_record(&boot, tree, brief, 200);
	tree_bytes(tree, "/history-00000003.ucr", 2000, "oops", 4);
	boot_record(&boot, tree, brief, 1000);
	boot_end(&boot);
	reader = reader_open(tree->root, &err);
	while (reader_next(reader, &snapshot, &err) > 0)
		continue;
	assert_int_equal(snapshot.monotonic_ns / NS_PER_S, 5000 + 1199);
	assert_true(reader_faults(reader, &faults));
	assert_contains(faults.texts[0], "history-00000003.ucr is damaged at byte");
	warnings_clear(&faults);
	snapshot_clear(&snapshot);
	reader_close(reader);
}

/* Gives the seconds since 2027-01-15T07:00Z of the range's first and last snapshot, or the error.
 */
static void assert_range(const char *path, const char *from, const char *to, const char *expected)
{
	const int64_t base = 1800000000 - 3600;
	struct snapshot snapshot = { 0 };
	struct error err;
	struct reader *reader = reader_open(path, &err);

	if (range_apply(reader, from, to, &err) == 0) {
		long long first;

		assert_int_equal(reader_next(reader, &snapshot, &err), 1);
		first = snapshot.realtime_ns / NS_PER_S - base;
		while (reader_next(reader, &snapshot, &err) > 0)
			continue;
		assert_int_equal(reader_extent(reader).last.realtime_ns, snapshot.realtime_ns);
		error_fill(&err, 0, "[%lld %lld]", first,
			   (long long)(snapshot.realtime_ns / NS_PER_S - base));
	}
	assert_contains(err.text, expected);
	snapshot_clear(&snapshot);
	reader_close(reader);
}

/* The boots run from 08:23:25 and from 09:23:25 UTC, once their clocks have been set back. */
static void a_range_is_found_across_reboots(void **state)
{
	const char *path = ((struct tree *)*state)->root;
	char *file = xasprintf("%s/history-00000002.ucr", path);

	setenv("TZ", "UTC-1", 1);
	tzset();
	for (int i = 0; i < 2; i++) {
		struct boot boot = { .offset_ns = i * HOUR_NS };

		boot_record(&boot, *state, DEFAULT_RETENTION, 600);
		boot_end(&boot);
	}
	assert_range(path, "09:25", "09:26", "[5100 5160]");
	assert_range(file, "09:25", "09:26:30.4", "[5100 5190]");
	assert_range(file, "09:25:00.6", "09:26:30.6", "[5101 5191]");
	assert_range(path, "09:25:00.1", "09:25:00.2", "[5100 5101]");
	assert_range(path, "2027-01-15T09:30", "2027-01-15 10:30:01", "[5400 9001]");
	assert_range(path, "2027-01-15t08:30:00z", "2027-01-15T04:30-05:00", "[5400 9000]");
	assert_range(path, "10:00", NULL, "[5599 9199]");
	assert_range(path, "-90.6s", "-29.4s", "[9108 9170]");
	assert_range(path, "2027-01-15", "23:00", " 9199]");
	assert_range(path, NULL, "11:00", " 9199]");
	assert_range(path, "09:40", "09:50", "no interval ends in that range");
	assert_range(path, "2027-01-16", NULL, "to 2027-01-15 10:33:19");
	assert_range(path, "-1m", "-2m", "must be later than --from");
	assert_range(path, "2027-02-30", NULL, "--from takes a time such as");
	assert_range(path, NULL, "25:00", "--to takes a time such as");
	assert_range(path, "6h", NULL, "not '6h'");
	assert_range(path, "9999-01-01", NULL, "not '9999-01-01'");
	free(file);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		tree_test(a_kill_at_any_point_loses_nothing_that_was_written),
		tree_test(no_interval_is_lost_between_files),
		tree_test(only_its_own_files_are_deleted),
		tree_test(a_wrong_clock_expires_nothing),
		tree_test(recording_outlasts_failed_writes),
		tree_test(a_damaged_file_is_kept_and_reported),
		tree_test(a_range_is_found_across_reboots),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
