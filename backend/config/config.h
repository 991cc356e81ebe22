/* The user's own files, in $XDG_CONFIG_HOME/uncoretop or ~/.config/uncoretop. */
#pragma once

#include <stdbool.h>

#include "backend/base/ini.h"

/* The one that holds the options and the named sets, and that Setup writes. */
#define CONFIG_FILE "config"

/* The path of `name` in that folder. The caller frees it. */
char *config_path(const char *name);

/* As ini_add_file(); but under sudo, a file of the user's is read with the user's rights. */
int config_read(struct ini *ini, const char *path, struct warnings *warnings, struct error *err);

/* Adds one file of the folder, which need not exist. */
void config_add_file(struct ini *ini, const char *name, struct warnings *warnings);

/* Whether a section defines metrics, terms or findings. */
bool config_holds_formulas(const char *section);

/* Adds "config", then "metrics" and each *.ini, and notes sections and keys that nothing reads. */
void config_load(struct ini *ini, struct warnings *warnings);
