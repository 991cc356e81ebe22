/* One input serves as the config and as a theme, read from a user's folder. */
#include <string.h>

#include "backend/base/ini_edit.h"
#include "backend/config/config.h"
#include "backend/machine/clusters.h"
#include "backend/machine/stacks.h"
#include "tests/fuzz/fuzz.h"
#include "tests/fuzz/server.h"
#include "tests/support/tree.h"
#include "views/draw/theme.h"

static void load(void)
{
	struct warnings warnings = { 0 };
	struct themes themes = { 0 };
	struct ini config = { 0 };

	config_load(&config, &warnings);
	stack_overrides_check(&config, fuzz_server()->machine, &warnings);
	clusters_check(&config, fuzz_server()->machine, &warnings);
	themes_load(&themes, &warnings);
	fuzz_expect(themes.count > 0);
	themes_clear(&themes);
	ini_clear(&config);
	warnings_clear(&warnings);
}

/* Saving a setting must leave a file that gives it back, whatever the file held. */
static void edit(const uint8_t *bytes, size_t size)
{
	char *old = fuzz_string(bytes, size);
	struct warnings warnings = { 0 };
	struct text text = { 0 };
	struct ini ini = { 0 };
	struct error err;

	text_add(&text, old);
	if (ini_edit(&text, "screen", "theme", "light", &err) == 0) {
		ini_add_text(&ini, "config", text.bytes, &warnings);
		fuzz_expect(has_word(ini_get(&ini, "screen", "theme"), "light"));
	} else {
		fuzz_expect(strcmp(text.bytes, old) == 0);
	}
	ini_clear(&ini);
	text_clear(&text);
	warnings_clear(&warnings);
	free(old);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	void *tree;

	fuzz_expect(tree_setup(&tree) == 0);
	setenv("XDG_CONFIG_HOME", ((struct tree *)tree)->root, 1);
	tree_bytes(tree, "/uncoretop/config", 0, bytes, size);
	tree_bytes(tree, "/uncoretop/themes/mine.ini", 0, bytes, size);
	load();
	edit(bytes, size);
	return tree_teardown(&tree);
}

const int fuzz_short_runs = 100;

bool fuzz_seed(size_t index, struct text *seed)
{
	static const char *const seeds[] = {
		"\xef\xbb\xbf; mine\r\n[screen]\r\ntheme = mine\r\ninterval = 0.5\r\nview = io\r\n"
		"[set a b]\nevents = cycles,\n  faults\nmetrics = mem.*\n[events]\ndir = ~/p\n"
		"[stacks]\nsocket0/iio4 = 0000:26\nsocket1/die0/iio1 = none\n",
		"[clusters]\nuncore_imc/2 = 0-1, 4-5 2-3,6-7\nuncore_cha/2 = runs\n",
		"[full]\nread = #87d7ff\nalert = white on #af0000 bold\n"
		"[basic]\nread = cyan bold\n[none]\nalert = reverse underline\n",
	};

	return FUZZ_SEED_FROM(seeds, index, seed);
}
