#include "backend/config/config.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>

#include "backend/base/file.h"
#include "backend/base/owner.h"
#include "backend/base/suggest.h"

/* These are all the sections that a user's file may have. */
static const struct section_kind {
	const char *word;
	const char *keys; /* NULL where the module that reads the section checks them */
	bool named;	  /* a name follows the word */
	bool formulas;
	bool config_only;
} kinds[] = {
	{ "screen", "theme interval view mouse ascii set", .config_only = true },
	{ "set", "events metrics", .named = true, .config_only = true },
	{ "events", .keys = "dir" },
	{ "events", .named = true },
	{ "stacks", .named = false },
	{ "clusters", .named = false },
	{ "metric", .named = true, .formulas = true },
	{ "terms", .formulas = true },
	{ "finding", .named = true, .formulas = true },
};

char *config_path(const char *name)
{
	return file_in_xdg("XDG_CONFIG_HOME", ".config", name);
}

int config_read(struct ini *ini, const char *path, struct warnings *warnings, struct error *err)
{
	int status;

	if (getenv("SUDO_UID"))
		owner_enter(path);
	status = ini_add_file(ini, path, warnings, err);
	if (getenv("SUDO_UID"))
		owner_leave();
	return status;
}

void config_add_file(struct ini *ini, const char *name, struct warnings *warnings)
{
	char *path = config_path(name);
	struct error err;

	if (config_read(ini, path, warnings, &err) < 0 && err.code != -ENOENT &&
	    err.code != -ENOTDIR)
		warnings_add(warnings, "%s", err.text);
	free(path);
}

static const struct section_kind *kind_of(const char *section)
{
	for (const struct section_kind *kind = kinds; kind < kinds + ARRAY_SIZE(kinds); kind++) {
		const char *rest = after_prefix(section, kind->word);

		if (rest && *rest == (kind->named ? ' ' : '\0'))
			return kind;
	}
	return NULL;
}

bool config_holds_formulas(const char *section)
{
	return kind_of(section) && kind_of(section)->formulas;
}

static int reject_section(const char *section, struct error *err)
{
	const char *name = strchr(section, ' ');
	struct suggestion suggestion = { .typed = section };

	for (const struct section_kind *kind = kinds; kind < kinds + ARRAY_SIZE(kinds); kind++) {
		char *whole;

		if (kind->named && strcasecmp(section, kind->word) == 0)
			return error_set(err, ERROR_USAGE, "[%s] needs a name: [%s NAME]", section,
					 section);
		whole = xasprintf("%s%s", kind->word, kind->named && name ? name : "");
		suggest_add_candidate(&suggestion, whole);
		free(whole);
	}
	return suggest_error(&suggestion, "section", err);
}

static void check_key(const struct ini_entry *entry, const char *keys, struct warnings *warnings)
{
	struct suggestion suggestion = { .typed = entry->key };
	struct error err;
	char key[32];

	if (!keys || has_word(keys, entry->key))
		return;
	while (next_word(&keys, key, sizeof(key)))
		suggest_add_candidate(&suggestion, key);
	suggest_error(&suggestion, "key", &err);
	ini_warn(entry, warnings, "%s", err.text);
}

/* Adds a file and checks its entries. A bad section gets one warning, at its heading. */
static void add_checked(struct ini *ini, const char *name, struct warnings *warnings)
{
	size_t first = ini->count;

	config_add_file(ini, name, warnings);
	for (size_t i = first; i < ini->count; i++) {
		const struct ini_entry *entry = &ini->entries[i];
		const struct section_kind *kind = kind_of(entry->section);
		struct ini_entry heading = { .file = entry->file, .line = entry->section_line };
		bool is_first = i == first || entry[-1].section_line != entry->section_line;
		struct error err;

		if (!*entry->section)
			ini_warn(entry, warnings, "'%s' is in no [section]", entry->key);
		else if (kind && (!kind->config_only || strcmp(name, CONFIG_FILE) == 0))
			check_key(entry, kind->keys, warnings);
		else if (is_first && kind)
			ini_warn(&heading, warnings, "[%s] belongs in the file '" CONFIG_FILE "'",
				 entry->section);
		else if (is_first && reject_section(entry->section, &err) < 0)
			ini_warn(&heading, warnings, "%s", err.text);
	}
}

static int is_ini(const struct dirent *entry)
{
	return fnmatch("*.ini", entry->d_name, FNM_PERIOD | FNM_CASEFOLD) == 0;
}

void config_load(struct ini *ini, struct warnings *warnings)
{
	char *folder = config_path("");
	struct dirent **entries = NULL;
	int count = scandir(folder, &entries, is_ini, alphasort);

	add_checked(ini, CONFIG_FILE, warnings);
	add_checked(ini, "metrics", warnings);
	for (int i = 0; i < count; i++) {
		add_checked(ini, entries[i]->d_name, warnings);
		free(entries[i]);
	}
	free(entries);
	free(folder);
}
