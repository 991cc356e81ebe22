/*
 * This folder reads the user's files in $XDG_CONFIG_HOME/uncoretop or ~/.config/uncoretop, and
 * warns about unknown sections. The module that uses a section parses its values.
 */
#pragma once

#include <stdbool.h>

#include "backend/base/ini.h"

/* This file holds the options and the named sets. The Setup screen writes it. */
#define CONFIG_FILE "config"

/* Returns the path of `name` in the config folder. The caller frees it. */
char *config_path(const char *name);

/* Calls ini_add_file(). Under sudo, it reads a user's file with that user's privileges. */
int config_read(struct ini *ini, const char *path, struct warnings *warnings, struct error *err);

/* Adds one file from the config folder. A missing file is not an error. */
void config_add_file(struct ini *ini, const char *name, struct warnings *warnings);

/* Returns whether a section defines metrics, terms or findings. */
bool config_holds_formulas(const char *section);

/* Adds "config", "metrics" and each *.ini in that order, and warns about unknown names in them. */
void config_load(struct ini *ini, struct warnings *warnings);
