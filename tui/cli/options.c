/* Parses the command line from one table of options, which also supplies the --help text. */
#include "tui/cli/options.h"

#include <fnmatch.h>
#include <getopt.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "backend/base/suggest.h"
#include "backend/base/text.h"
#include "backend/base/units.h"
#include "backend/kernel/target.h"
#include "backend/record/folder.h"
#include "tui/cli/commands.h"
#include "tui/cli/habits.h"
#include "tui/screen.h"

enum { FIRST_LONG_CODE = 256, NOT_AN_OPTION = 1 };

/* A setter stores an argument in `field`. It returns NULL, or a description of valid input. */
typedef const char *setter(void *field, const char *argument);

static const char *set_flag(void *field, const char *argument)
{
	(void)argument;
	*(bool *)field = true;
	return NULL;
}

static const char *set_string(void *field, const char *argument)
{
	*(const char **)field = argument ? argument : "";
	return NULL;
}

static const char *add_to_list(void *field, const char *argument)
{
	char **list = field;
	char *longer = xasprintf("%s%s%s", *list ? *list : "", *list ? "," : "", argument);

	free(*list);
	*list = longer;
	return argument[strspn(argument, ", \t")] ? NULL : "one or more names";
}

static const char *set_count(void *field, const char *argument)
{
	return parse_u64(argument, field) && *(uint64_t *)field > 0 ? NULL
								    : "a whole number above 0";
}

/* Returns the kinds of place that a word of --per names, or 0. The word may be a plural. */
static unsigned int kinds_named(char *word)
{
	static const char *const other_names[PLACE_KINDS] = {
		[PLACE_SOCKET] = "package", [PLACE_NODE] = "numa", [PLACE_CHA] = "slice",
		[PLACE_IMC] = "channel",    [PLACE_UPI] = "link",  [PLACE_STACK] = "iio",
	};
	char *last = word + strlen(word) - 1;

	if (*last == 's')
		*last = '\0';
	for (enum place_kind kind = 0; kind < PLACE_KINDS; kind++)
		if (has_word(place_kind_name(kind), word) || has_word(other_names[kind], word))
			return KIND(kind);
	return has_word("all", word) ? KINDS_ALL : 0;
}

static const char *add_kinds(void *field, const char *argument)
{
	unsigned int kinds = 0;
	char word[32];

	while (next_word(&argument, word, sizeof(word)) && (kinds = kinds_named(word)))
		*(unsigned int *)field |= kinds | KIND(PLACE_SYSTEM) | KIND(PLACE_TARGET);
	return kinds ? NULL
		     : "system, socket, node, core, cpu, cha, imc, upi, stack, port, device or all";
}

static const char *set_size(void *field, const char *argument)
{
	return parse_size(argument, field) && *(uint64_t *)field > 0 ? NULL
								     : "a size such as 2M or 1G";
}

static const char *set_duration(void *field, const char *argument)
{
	/* A bare number would mean seconds, and "--keep 30" would then delete a month of history.
	 */
	bool has_unit = argument[strspn(argument, "0123456789.+ ")];

	return has_unit && parse_duration(argument, field) && *(int64_t *)field > 0
		       ? NULL
		       : "a time with a unit, such as 12h or 30d";
}

static const char *set_ids(void *field, const char *argument)
{
	if (idset_parse(field, argument) < 0 || idset_is_empty(field))
		return "a list such as 0,2-5, of numbers below 8192";
	return NULL;
}

static void add_target(struct options *options, char *place)
{
	for (size_t i = 0; i < options->target_count; i++) {
		if (strcmp(options->targets[i], place) == 0) {
			free(place);
			return;
		}
	}
	options->targets =
		xreallocarray(options->targets, options->target_count + 2, sizeof(char *));
	options->targets[options->target_count++] = place;
	options->targets[options->target_count] = NULL;
}

static const char *add_pids(void *options, const char *argument)
{
	char word[32];
	uint64_t pid = 0;

	while (next_word(&argument, word, sizeof(word))) {
		if (!parse_u64(word, &pid) || pid == 0 || pid > INT_MAX)
			return "process ids, such as \"$(pidof NAME)\"";
		add_target(options, xasprintf("pid%d", (int)pid));
	}
	return pid ? NULL : "process ids";
}

/* Returns the part of a path below the mount point of its hierarchy, such as "cpu,cpuacct". */
static const char *below_cgroup_mount(const char *path)
{
	const char *below = after_prefix(path, "/sys/fs/cgroup");
	char *folder;
	bool is_mount;

	if (!below || *below != '/')
		return below && (!*below || *below == ',') ? below : path;
	/* Only a pure v2 hierarchy is mounted at the top. Otherwise each has a folder there. */
	folder = xstrndup(path, (size_t)(strchrnul(below + 1, '/') - path));
	is_mount =
		access("/sys/fs/cgroup/cgroup.controllers", F_OK) < 0 && access(folder, F_OK) == 0;
	free(folder);
	return is_mount ? strchrnul(below + 1, '/') : below;
}

/* Returns the place name of the cgroup at `*list`, and moves `*list` to one of `ends`. */
static char *next_cgroup(const char **list, const char *ends)
{
	const char *path = below_cgroup_mount(*list);
	size_t length;

	path += strspn(path, "/");
	length = strcspn(path, ends);
	*list = path + length;
	while (length > 0 && path[length - 1] == '/')
		length--;
	return xasprintf("cgroup/%.*s", (int)length, path);
}

/* Commas separate cgroups, unless the whole argument is the name of one. */
static const char *add_cgroups(void *options, const char *argument)
{
	char *whole = next_cgroup(&(const char *){ argument }, "");
	struct error ignored;
	const char *ends = target_check(whole, &ignored) == 0 ? "" : ",";

	free(whole);
	if (!argument[strspn(argument, ",")])
		return "one or more cgroups";
	while (*(argument += strspn(argument, ends)))
		add_target(options, next_cgroup(&argument, ends));
	return NULL;
}

#define AT(field) offsetof(struct options, field)

/* This table lists every option. An argument name that starts with "[=" is optional. */
static const struct option_spec {
	const char *name;
	char letter;
	const char *argument;
	setter *set;
	size_t offset;
	const char *help;
} specs[] = {
	{ "interval", 'd', "TIME", parse_interval, AT(interval_ns),
	  "such as 2 or 500ms, from 10ms to 1h; default 1s" },
	{ "count", 'n', "N", set_count, AT(count), "stop after N intervals" },
	{ "format", 'f', "FORMAT", set_string, AT(format),
	  "text, csv, json or html, in place of the screen" },
	{ "summary", 0, NULL, set_flag, AT(summary), "one report for the whole run or recording" },
	{ "fail-on", 0, "CONDITION", add_to_list, AT(fail_on),
	  "exit with 3 on a finding, or on 'mem.util > 0.7'" },
	{ "output", 'o', "FILE", set_string, AT(output), "write there, not to standard output" },
	{ "force", 0, NULL, set_flag, AT(force), "replace an output file that has contents" },
	{ "metrics", 'm', "GLOB,...", add_to_list, AT(metrics), "only these metrics" },
	{ "event", 'e', "SPEC,...", add_to_list, AT(events),
	  "events, by Intel's name or in perf's syntax" },
	{ "per", 0, "PLACES", add_kinds, AT(per),
	  "system, socket, core, cpu, imc, stack... or all" },
	{ "cpu", 'C', "LIST", set_ids, AT(scope.cpus), "core counters on these CPUs only" },
	{ "socket", 'S', "LIST", set_ids, AT(scope.sockets), "these sockets only" },
	{ "pid", 'p', "PID,...", add_pids, 0, "core counters for these processes only" },
	{ "cgroup", 'G', "CGROUP,...", add_cgroups, 0, "core counters for these cgroups only" },
	{ "mbm-groups", 0, NULL, set_flag, AT(mbm_groups),
	  "give each core a resctrl group while this runs" },
	{ "view", 'v', "NAME", set_string, AT(view),
	  "the first screen; procs adds processes to reports" },
	{ "demo", 0, "[=PLATFORM[:SCENARIO]]", set_string, AT(demo), "a simulated server" },
	{ "events-dir", 0, "DIR", set_string, AT(events_dir),
	  "a checkout of Intel's perfmon repository" },
	{ "theme", 0, "NAME", set_string, AT(theme), "the colours" },
	{ "ascii", 0, NULL, set_flag, AT(ascii), "draw with ASCII only" },
	{ "no-color", 0, NULL, set_flag, AT(no_color), "draw without colour" },
	{ "listen", 0, "[ADDR:]PORT", set_string, AT(listen),
	  "serve /metrics there; default 127.0.0.1:9747" },
	{ "keep", 0, "TIME", set_duration, AT(keep_ns),
	  "record DIR/: how much history; default 30d" },
	{ "max-size", 0, "BYTES", set_size, AT(max_size),
	  "record DIR/: how much space; default 1G" },
	{ "command-lines", 0, NULL, set_flag, AT(command_lines),
	  "record: store processes' arguments too" },
	{ "from", 0, "TIME", set_string, AT(from),
	  "replay: start at 03:00, 2027-01-02T03:00 or -6h" },
	{ "to", 0, "TIME", set_string, AT(to), "replay: end there" },
	{ "size", 0, "BYTES", set_size, AT(size), "cha-map: how much memory to map" },
	{ "sparse", 0, NULL, set_flag, AT(sparse), "cha-map: measure only what --solve needs" },
	{ "solve", 0, "MAP", set_string, AT(solve), "cha-map: infer the hash from a map" },
	{ "hash", 0, "BASE,MASKS", set_string, AT(hash),
	  "cha-map, blame: find slices with these tables" },
	{ "help", 'h', NULL, set_flag, AT(help), "print this" },
	{ "version", 'V', NULL, set_flag, AT(version), "print the version" },
};

enum { OPTION_COUNT = ARRAY_SIZE(specs) + ALIAS_COUNT };

/* Returns an option as an alias of itself. The aliases of habits.c are numbered after `specs`. */
static struct alias option_at(size_t index)
{
	if (index >= ARRAY_SIZE(specs))
		return aliases[index - ARRAY_SIZE(specs)];
	return (struct alias){ specs[index].name, specs[index].letter, specs[index].argument,
			       specs[index].name, NULL };
}

static int code_at(size_t index)
{
	return option_at(index).letter ? option_at(index).letter : FIRST_LONG_CODE + (int)index;
}

/* Returns the option that getopt_long() reports as `code`. Its name is NULL if there is none. */
static struct alias option_with_code(int code)
{
	for (size_t i = 0; i < OPTION_COUNT; i++)
		if (code_at(i) == code)
			return option_at(i);
	return (struct alias){ 0 };
}

/* Fills in the long and short option tables that getopt_long() takes. */
static void fill_tables(struct option *longs, char *shorts)
{
	/* '-' makes getopt return non-option words in order, and ':' reports a missing argument. */
	char *end = stpcpy(shorts, "-:");

	for (size_t i = 0; i < OPTION_COUNT; i++) {
		struct alias option = option_at(i);
		int argument = !option.argument			     ? no_argument
			       : after_prefix(option.argument, "[=") ? optional_argument
								     : required_argument;

		longs[i] = (struct option){ option.name, argument, NULL, code_at(i) };
		if (option.letter)
			*end++ = option.letter;
		if (option.letter && option.argument)
			*end++ = ':';
	}
}

static int option_error(int code, const char *word, struct error *err)
{
	struct alias option = option_with_code(optopt);
	char typed[64];
	struct suggestion suggestion = { .typed = typed };
	const char *advice;

	if (option.name && code == ':')
		return error_set(err, ERROR_USAGE, "--%s needs %s", option.name, option.argument);
	if (option.name)
		return error_set(err, ERROR_USAGE, "--%s takes no argument", option.name);
	snprintf(typed, sizeof(typed), "%.*s", (int)strcspn(word, "="), word);
	for (size_t i = 0; i < OPTION_COUNT; i++) {
		char name[32];

		snprintf(name, sizeof(name), "--%s", option_at(i).name);
		if (!optopt || strcmp(name + 1, typed) == 0)
			suggest_add_candidate(&suggestion, name);
	}
	if (optopt && !suggestion.nearest[0])
		snprintf(typed, sizeof(typed), "-%c", optopt);
	advice = habit_advice(typed);
	if (!advice && suggestion.nearest[0])
		return suggest_error(&suggestion, "option", err);
	return error_set(err, ERROR_USAGE, "unknown option '%s'; %s", typed,
			 advice ? advice : "see 'uncoretop --help'");
}

/* Stores an option's value, and marks in `given` the option that it stands for. */
static int set_option(struct options *options, struct alias option, const char *argument,
		      bool *given, struct error *err)
{
	const char *value = option.argument ? argument : option.value;
	const char *expected = NULL;
	char with_unit[64];
	double number;

	if (option.argument && option.value && parse_double(argument, &number)) {
		snprintf(with_unit, sizeof(with_unit), "%s%s", argument, option.value);
		value = with_unit;
	}
	for (size_t i = 0; option.option && i < ARRAY_SIZE(specs); i++) {
		if (strcmp(specs[i].name, option.option) == 0) {
			given[i] = true;
			expected = specs[i].set((char *)options + specs[i].offset, value);
		}
	}
	return expected ? error_set(err, ERROR_USAGE, "--%s takes %s, not '%.80s'", option.name,
				    expected, argument)
			: 0;
}

static int choose_command(struct options *options, const char *word, struct error *err)
{
	options->help |= strcmp(word, "help") == 0;
	options->version |= strcmp(word, "version") == 0;
	for (const struct command *const *command = commands; *command; command++) {
		if (*word && strcmp((*command)->name, habit_command_name(word)) == 0) {
			options->command = *command;
			return 0;
		}
	}
	return options->help || options->version ? 0 : habit_explain_word(word, err);
}

/* Every command that writes anything takes -o. `serve` only answers requests. */
static bool takes_option(const struct command *command, const char *name)
{
	return has_word(command->options, name) ||
	       (has_word("output force", name) && !has_word(command->options, "listen"));
}

bool names_recording(const char *path)
{
	return path && fnmatch("*.ucr", path, FNM_CASEFOLD) == 0;
}

/* Only replay writes a recording to -o, and the options that shape a report do not apply to it. */
static int check_recording_output(const struct options *options, const bool *given,
				  struct error *err)
{
	const char *command = options->command->name;

	if (strcmp(command, "replay") != 0)
		return error_set(err, ERROR_USAGE,
				 "-o writes a report, and .ucr names a recording; give the report "
				 "another name%s",
				 *command ? "" : ", or use 'uncoretop record FILE'");
	/* A replay of that folder would go on to read the copy as it grows. */
	if (folder_reserves_name(options->output))
		return error_set(err, ERROR_USAGE,
				 "%.80s is a name that 'record DIR/' keeps for its own files; give "
				 "the copy another name",
				 options->output);
	for (size_t i = 0; i < ARRAY_SIZE(specs); i++)
		if (given[i] && !has_word("from to output force", specs[i].name))
			return error_set(err, ERROR_USAGE,
					 "%.80s would be a recording, which takes --from and --to "
					 "but not --%s; give a report another name",
					 options->output, specs[i].name);
	return 0;
}

static int check_usage(const struct options *options, const bool *given, struct error *err)
{
	const struct command *command = options->command;
	const char *space = *command->name ? " " : "";

	for (size_t i = 0; i < ARRAY_SIZE(specs); i++)
		if (given[i] && !takes_option(command, specs[i].name))
			return error_set(err, ERROR_USAGE,
					 "--%s is not an option of 'uncoretop%s%s'", specs[i].name,
					 space, command->name);
	if (names_recording(options->output) && check_recording_output(options, given, err) < 0)
		return ERROR_USAGE;
	if (options->output && !*options->output)
		return error_set(err, ERROR_USAGE, "--output needs FILE");
	if (command->runs_command && !options->run &&
	    options->argument_count > command->most_arguments)
		return error_set(err, ERROR_USAGE,
				 "unexpected '%.80s'; put '--' before a command to run",
				 options->arguments[command->most_arguments]);
	if (options->argument_count < command->least_arguments ||
	    options->argument_count > command->most_arguments ||
	    (options->run && (!command->runs_command || !options->run[0])))
		return error_set(err, ERROR_USAGE, "usage: uncoretop %s%s%s", command->name, space,
				 command->usage);
	return 0;
}

int options_parse(struct options *options, int argc, char **argv, struct error *err)
{
	struct option longs[OPTION_COUNT + 1] = { 0 };
	char shorts[2 * OPTION_COUNT + 3] = "";
	bool given[ARRAY_SIZE(specs)] = { 0 };
	bool as_perf_stat = false;
	bool prints_intervals = false;
	int parsed = 1;
	int code;

	*options = (struct options){
		.command = commands[0],
		.arguments = xcalloc((size_t)argc + 1, sizeof(*options->arguments)),
	};
	fill_tables(longs, shorts);
	for (optind = 0; (code = getopt_long(argc, argv, shorts, longs, NULL)) != -1;
	     parsed = optind) {
		struct alias option = option_with_code(code);

		/* After `stat`, as in perf, the command to run needs no "--". */
		if (code == NOT_AN_OPTION && as_perf_stat) {
			parsed = --optind - 1;
			break;
		}
		if (code == NOT_AN_OPTION) {
			as_perf_stat =
				options->command == commands[0] && strcmp(optarg, "stat") == 0;
			if (options->command != commands[0])
				options->arguments[options->argument_count++] = optarg;
			else if (choose_command(options, optarg, err) < 0)
				return ERROR_USAGE;
			continue;
		}
		if (!option.name)
			return option_error(code, argv[parsed], err);
		prints_intervals |= code == 'I';
		if (set_option(options, option, optarg, given, err) < 0)
			return ERROR_USAGE;
	}
	if (optind > parsed)
		options->run = argv + optind;
	/* perf's -I prints every interval of a command, and not only a summary. */
	if (prints_intervals && options->run && options->command == commands[0] &&
	    !options->format && !options->output)
		options->format = "text";
	/* As with perf, `record -o FILE` names the recording. */
	if (strcmp(options->command->name, "record") == 0 && options->output) {
		if (options->argument_count > 0)
			return error_set(err, ERROR_USAGE,
					 "record writes one file, not both '%.80s' and '%.80s'",
					 options->arguments[0], options->output);
		options->arguments[options->argument_count++] = (char *)options->output;
		options->output = NULL;
	}
	return options->help || options->version ? 0 : check_usage(options, given, err);
}

void options_clear(struct options *options)
{
	for (size_t i = 0; i < options->target_count; i++)
		free(options->targets[i]);
	free(options->targets);
	free(options->arguments);
	free(options->fail_on);
	free(options->metrics);
	free(options->events);
}

/* Returns an option's line of help. A few have a meaning of their own for blame or replay. */
static const char *help_of(const struct option_spec *spec, const struct command *command)
{
	bool blames = strcmp(command->name, "blame") == 0;

	if (strcmp(command->name, "replay") == 0 && spec->letter == 'o')
		return "write to FILE; a .ucr name saves the range as a recording";
	if (blames && spec->letter == 'd')
		return "how long to sample; default 3s, or all of COMMAND";
	return blames && spec->letter == 'f' ? "text, json or folded" : spec->help;
}

void options_print_help(const struct command *only)
{
	bool all = only == commands[0];

	if (all)
		puts("uncoretop: htop for the inside of an Intel Xeon server\n");
	for (const struct command *const *command = commands; *command; command++)
		if (all || *command == only)
			printf("uncoretop %s%s%s\n    %s\n", (*command)->name,
			       *(*command)->name ? " " : "", (*command)->usage,
			       (*command)->summary);
	putchar('\n');
	for (const struct option_spec *spec = specs; spec < specs + ARRAY_SIZE(specs); spec++) {
		const char *argument = spec->argument ? spec->argument : "";
		int width;

		if (!all && !takes_option(only, spec->name))
			continue;
		width = spec->letter ? printf("  -%c, ", spec->letter) : printf("      ");
		width += printf("--%s%s%s", spec->name,
				*argument && !after_prefix(argument, "[=") ? " " : "", argument);
		printf("%*s%s\n", width < 28 ? 28 - width : 2, "", help_of(spec, only));
	}
}
