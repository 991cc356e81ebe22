/* This file changes one key in the text of an ini file, and leaves every other byte as it was. */
#pragma once

#include "backend/base/ini.h"
#include "backend/base/text.h"

/*
 * Sets the key, or removes it if `value` is NULL. Each newline in `value` starts a continued line.
 * Returns ERROR_USAGE, and changes nothing, if the value would not read back as it was given.
 */
int ini_edit(struct text *text, const char *section, const char *key, const char *value,
	     struct error *err);
