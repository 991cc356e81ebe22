/* A named set is a saved choice of events and metrics: a [set NAME] section of the config. */
#pragma once

#include "backend/base/error.h"

struct ui;

/* Returns the name of set number `index`, valid until the next save, or NULL past the last. */
const char *named_set_at(const struct ui *ui, size_t index);

/* Returns the text of a set's "events" or "metrics" key, or "" if the set lacks that key. */
const char *named_set_list(const struct ui *ui, const char *name, const char *key);

/* Makes a set the user's choice. An unknown event or metric adds a warning and is skipped. */
void named_set_choose(struct ui *ui, const char *name);

/* These rewrite the config file. Saving stores the current choice, replacing a set of that name. */
int named_set_save(struct ui *ui, const char *name, struct error *err);
int named_set_remove(struct ui *ui, const char *name, struct error *err);
