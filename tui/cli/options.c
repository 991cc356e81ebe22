/* Parses the command line from one table of options, which also supplies the --help text. */
#include "tui/cli/options.h"

#include <getopt.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "backend/base/suggest.h"
#include "backend/base/text.h"
#include "tui/cli/commands.h"
#include "tui/cli/hosts.h"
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

static const char *set_per(void *field, const char *argument)
{
	static const char *const names[] = {
		[PER_SYSTEM] = "system", [PER_SOCKET] = "socket", [PER_ALL] = "all"
	};

	for (enum per per = PER_SYSTEM; per <= PER_ALL; per++) {
		*(enum per *)field = per;
		if (strcasecmp(argument, names[per]) == 0)
			return NULL;
	}
	return "system, socket or all";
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
			return "process ids";
		add_target(options, xasprintf("pid%d", (int)pid));
	}
	return pid ? NULL : "process ids";
}

static const char *add_cgroup(void *options, const char *argument)
{
	const char *below_mount = after_prefix(argument, "/sys/fs/cgroup/");
	const char *path = below_mount ? below_mount : argument;
	size_t length;

	path += strspn(path, "/");
	for (length = strlen(path); length > 0 && path[length - 1] == '/';)
		length--;
	add_target(options, xasprintf("cgroup/%.*s", (int)length, path));
	return NULL;
}

#define AT(field) offsetof(struct options, field)

/* This table lists every option. An argument name in brackets marks an optional argument. */
static const struct option_spec {
	const char *name;
	char letter;
	const char *argument;
	setter *set;
	size_t offset;
	const char *help;
} specs[] = {
	{ "interval", 'd', "SECONDS", parse_interval, AT(interval_ns),
	  "from 0.01 to 3600; default 1" },
	{ "count", 'n', "N", set_count, AT(count), "stop after N intervals" },
	{ "format", 'f', "FORMAT", set_string, AT(format),
	  "text, csv or json, in place of the screen" },
	{ "output", 'o', "FILE", set_string, AT(output), "write there, not to standard output" },
	{ "force", 0, NULL, set_flag, AT(force), "replace an output file that exists" },
	{ "metrics", 'm', "GLOB,...", add_to_list, AT(metrics), "only these metrics" },
	{ "event", 'e', "SPEC,...", add_to_list, AT(events),
	  "events, by Intel's name or in perf's syntax" },
	{ "per", 0, "PLACES", set_per, AT(per), "system, socket or all" },
	{ "cpu", 'C', "LIST", set_ids, AT(scope.cpus), "core counters on these CPUs only" },
	{ "socket", 'S', "LIST", set_ids, AT(scope.sockets), "these sockets only" },
	{ "pid", 'p', "PID,...", add_pids, 0, "core counters for these processes only" },
	{ "cgroup", 'G', "CGROUP", add_cgroup, 0, "core counters for this cgroup only" },
	{ "mbm-groups", 0, NULL, set_flag, AT(mbm_groups),
	  "give each core a resctrl group while this runs" },
	{ "view", 'v', "NAME", set_string, AT(view), "the first screen" },
	{ "demo", 0, "[=PLATFORM[:SCENARIO]]", set_string, AT(demo), "a simulated server" },
	{ "events-dir", 0, "DIR", set_string, AT(events_dir),
	  "a checkout of Intel's perfmon repository" },
	{ "theme", 0, "NAME", set_string, AT(theme), "the colours" },
	{ "ascii", 0, NULL, set_flag, AT(ascii), "draw with ASCII only" },
	{ "no-color", 0, NULL, set_flag, AT(no_color), "draw without colour" },
	{ "listen", 0, "ADDR:PORT", set_string, AT(listen), "serve: default 127.0.0.1:9747" },
	{ "size", 0, "BYTES", set_string, AT(size), "cha-map: how much memory to map" },
	{ "sparse", 0, NULL, set_flag, AT(sparse), "cha-map: measure only what --solve needs" },
	{ "solve", 0, "MAP", set_string, AT(solve), "cha-map: infer the hash from a map" },
	{ "hash", 0, "BASE,MASKS", set_string, AT(hash), "cha-map: predict from these tables" },
	{ "help", 'h', NULL, set_flag, AT(help), "print this" },
	{ "version", 'V', NULL, set_flag, AT(version), "print the version" },
};

static int code_of(const struct option_spec *spec)
{
	return spec->letter ? spec->letter : FIRST_LONG_CODE + (int)(spec - specs);
}

static const struct option_spec *spec_of(int code)
{
	for (size_t i = 0; i < ARRAY_SIZE(specs); i++)
		if (code_of(&specs[i]) == code)
			return &specs[i];
	return NULL;
}

/* Fills in the long and short option tables that getopt_long() takes. */
static void fill_tables(struct option *longs, char *shorts)
{
	/* '-' makes getopt return non-option words in order, and ':' reports a missing argument. */
	char *end = stpcpy(shorts, "-:");

	for (size_t i = 0; i < ARRAY_SIZE(specs); i++) {
		const struct option_spec *spec = &specs[i];
		int argument = !spec->argument		? no_argument
			       : *spec->argument == '[' ? optional_argument
							: required_argument;

		longs[i] = (struct option){ spec->name, argument, NULL, code_of(spec) };
		if (spec->letter)
			*end++ = spec->letter;
		if (spec->letter && spec->argument)
			*end++ = ':';
	}
}

static int option_error(int code, const char *word, struct error *err)
{
	const struct option_spec *spec = spec_of(optopt);
	char typed[64];
	struct suggestion suggestion = { .typed = typed };

	if (spec && code == ':')
		return error_set(err, ERROR_USAGE, "--%s needs %s", spec->name, spec->argument);
	if (spec)
		return error_set(err, ERROR_USAGE, "--%s takes no argument", spec->name);
	if (optopt)
		return error_set(err, ERROR_USAGE, "unknown option '-%c'; see 'uncoretop --help'",
				 optopt);
	snprintf(typed, sizeof(typed), "%.*s", (int)strcspn(word, "="), word);
	for (size_t i = 0; i < ARRAY_SIZE(specs); i++) {
		char name[32];

		snprintf(name, sizeof(name), "--%s", specs[i].name);
		suggest_add_candidate(&suggestion, name);
	}
	return suggest_error(&suggestion, "option", err);
}

static int choose_command(struct options *options, const char *name, struct error *err)
{
	struct suggestion suggestion = { .typed = name };
	struct host demo = host_named(name);
	struct kernel *kernel;

	for (const struct command *const *command = commands + 1; *command; command++) {
		if (strcmp((*command)->name, name) == 0) {
			options->command = *command;
			return 0;
		}
		suggest_add_candidate(&suggestion, (*command)->name);
	}
	/* An optional argument must follow '=', so in "--demo icx" the platform arrives here. */
	kernel = *name ? demo.new_kernel(&demo, NULL, err) : NULL;
	if (!kernel)
		return suggest_error(&suggestion, "command", err);
	kernel->ops->free(kernel);
	return error_set(err, ERROR_USAGE, "unknown command '%.80s'; did you mean '--demo=%.80s'?",
			 name, name);
}

static int check_usage(const struct options *options, const bool *given, struct error *err)
{
	const struct command *command = options->command;
	const char *space = *command->name ? " " : "";

	for (size_t i = 0; i < ARRAY_SIZE(specs); i++)
		if (given[i] && !has_word(command->options, specs[i].name))
			return error_set(err, ERROR_USAGE,
					 "--%s is not an option of 'uncoretop%s%s'", specs[i].name,
					 space, command->name);
	if (options->argument_count < command->least_arguments ||
	    options->argument_count > command->most_arguments ||
	    (options->run && (!command->runs_command || !options->run[0])))
		return error_set(err, ERROR_USAGE, "usage: uncoretop %s%s%s", command->name, space,
				 command->usage);
	return 0;
}

int options_parse(struct options *options, int argc, char **argv, struct error *err)
{
	struct option longs[ARRAY_SIZE(specs) + 1] = { 0 };
	char shorts[2 * ARRAY_SIZE(specs) + 3] = "";
	bool given[ARRAY_SIZE(specs)] = { 0 };
	int parsed = 1;
	int code;

	*options = (struct options){
		.command = commands[0],
		.arguments = xcalloc((size_t)argc + 1, sizeof(*options->arguments)),
	};
	fill_tables(longs, shorts);
	for (optind = 0; (code = getopt_long(argc, argv, shorts, longs, NULL)) != -1;
	     parsed = optind) {
		const struct option_spec *spec = spec_of(code);
		const char *expected;

		if (code == NOT_AN_OPTION) {
			if (options->command != commands[0])
				options->arguments[options->argument_count++] = optarg;
			else if (choose_command(options, optarg, err) < 0)
				return ERROR_USAGE;
			continue;
		}
		if (!spec)
			return option_error(code, argv[optind - 1], err);
		given[spec - specs] = true;
		expected = spec->set((char *)options + spec->offset, optarg);
		if (expected)
			return error_set(err, ERROR_USAGE, "--%s takes %s, not '%.80s'", spec->name,
					 expected, optarg);
	}
	if (optind > parsed)
		options->run = argv + optind;
	return options->help || options->version ? 0 : check_usage(options, given, err);
}

void options_clear(struct options *options)
{
	for (size_t i = 0; i < options->target_count; i++)
		free(options->targets[i]);
	free(options->targets);
	free(options->arguments);
	free(options->metrics);
	free(options->events);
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

		if (!all && !has_word(only->options, spec->name))
			continue;
		width = spec->letter ? printf("  -%c, ", spec->letter) : printf("      ");
		width += printf("--%s%s%s", spec->name, *argument && *argument != '[' ? " " : "",
				argument);
		printf("%*s%s\n", width < 28 ? 28 - width : 2, "", spec->help);
	}
}
