#include "tui/cli/habits.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "backend/base/suggest.h"
#include "backend/base/text.h"
#include "backend/base/units.h"
#include "tui/cli/commands.h"
#include "tui/cli/hosts.h"
#include "views/view.h"

const struct alias aliases[] = {
	{ "all-cpus", 'a', NULL, NULL, NULL },
	{ "no-aggr", 'A', NULL, "per", "all" },
	{ "per-socket", 0, NULL, "per", "socket" },
	{ "per-node", 0, NULL, "per", "node" },
	{ "per-core", 0, NULL, "per", "core" },
	{ "interval-print", 'I', "MILLISECONDS", "interval", "ms" },
	{ "interval-count", 0, "N", "count", NULL },
	{ "metric", 'M', "GLOB,...", "metrics", NULL },
	{ "events", 0, "SPEC,...", "event", NULL },
	{ "json", 'j', NULL, "format", "json" },
	{ "csv", 0, NULL, "format", "csv" },
	{ "batch", 'b', NULL, "format", "text" },
	{ "no-colour", 0, NULL, "no-color", NULL },
};

/* Returns the second string of the row whose first string lists `word`, or NULL. */
static const char *look_up(const char *const rows[][2], size_t count, const char *word)
{
	char listed[32];

	for (size_t i = 0; i < count; i++)
		for (const char *list = rows[i][0]; next_word(&list, listed, sizeof(listed));)
			if (strcmp(listed, word) == 0)
				return rows[i][1];
	return NULL;
}

const char *habit_command_name(const char *word)
{
	static const char *const names[][2] = { { "stat top", "" }, { "report", "replay" } };
	const char *name = look_up(names, ARRAY_SIZE(names), word);

	return name ? name : word;
}

const char *habit_advice(const char *option)
{
	static const char *const advice[][2] = {
		{ "-x --field-separator", "use -f csv" },
		{ "-r --repeat", "record each run, and compare two with 'uncoretop diff'" },
		{ "-t --tid --per-thread", "-p counts a whole process" },
		{ "-u --user --uid", "use -G with the user's cgroup, or -p" },
		{ "-i --input", "'uncoretop replay FILE' reads a recording, and -n N stops after N "
				"intervals" },
		{ "--delay", "-d sets the interval, in seconds" },
		{ "--timeout --duration", "use -n N, or '-- sleep SECONDS' for one summary" },
		{ "--per-die --per-cache --per-cluster", "use --per socket, node, core or cpu" },
		{ "--topdown", "use -m 'tma.*'" },
		{ "--iostat", "use -m 'pcie.*' --per stack" },
		{ "--append", "use the shell's >>" },
		{ "--port", "use 'uncoretop serve --listen PORT'" },
	};

	return look_up(advice, ARRAY_SIZE(advice), option);
}

static bool is_program(const char *path)
{
	struct stat status;

	return stat(path, &status) == 0 && S_ISREG(status.st_mode) && access(path, X_OK) == 0;
}

static bool is_in_path(const char *name)
{
	bool found = false;

	for (const char *rest = getenv("PATH"); rest && *rest && !found;) {
		size_t length = strcspn(rest, ":");
		char *path = xasprintf("%.*s/%s", (int)length, rest, name);

		found = is_program(path);
		free(path);
		rest += length + (rest[length] == ':');
	}
	return found;
}

/* An optional argument must follow '=', so the platform in "--demo icx" arrives as a word. */
static bool is_demo_platform(const char *word)
{
	struct host demo = host_named(word);
	struct error ignored;
	struct kernel *kernel = *word ? demo.new_kernel(&demo, NULL, &ignored) : NULL;

	if (kernel)
		kernel->ops->free(kernel);
	return kernel != NULL;
}

/* Guesses what the user left out before a word that is not a misspelled command, or NULL. */
static const char *missing_prefix(const char *word)
{
	const char *suffix = strrchr(word, '.');
	struct error ignored;
	int64_t ns;

	if (names_recording(word))
		return "replay ";
	if (parse_duration(word, &ns))
		return "-d ";
	if (has_word("metrics events", word))
		return "list ";
	if (view_find(word, &ignored) >= 0)
		return "-v ";
	if (is_demo_platform(word))
		return "--demo=";
	if (is_program(word))
		return strchr(word, '/') ? "-- " : "-- ./";
	if (is_in_path(word))
		return "-- ";
	if (access(word, F_OK) == 0)
		return "replay ";
	if (strchr(word, '/'))
		return word[strlen(word) - 1] == '/' ? "-e " : "-- ";
	if (strcmp(word, "demo") == 0)
		return "--";
	return suffix ? "-m " : NULL;
}

int habit_explain_word(const char *word, struct error *err)
{
	struct suggestion suggestion = { .typed = word };
	const char *prefix = missing_prefix(word);

	for (const struct command *const *command = commands + 1; *command; command++)
		suggest_add_candidate(&suggestion, (*command)->name);
	if (suggestion.nearest[0] && (!prefix || suggestion.distance == 1))
		return suggest_error(&suggestion, "command", err);
	if (!prefix)
		return error_set(err, ERROR_USAGE,
				 "unknown command '%.80s'; see 'uncoretop --help'", word);
	return error_set(err, ERROR_USAGE, "unknown command '%.80s'; did you mean '%s%.80s'?", word,
			 prefix, word);
}
