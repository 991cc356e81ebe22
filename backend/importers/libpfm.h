/* This file imports libpfm4's events. The library is optional, and is loaded with dlopen(). */
#pragma once

#include "backend/events/events.h"

bool libpfm_is_installed(void);

/*
 * Calls `take` with each event that libpfm4 has for the platform's core and uncore PMUs, named
 * EVENT.UMASK as Intel does. `take` owns the event's strings. This briefly sets an environment
 * variable, so no other thread may be reading the environment.
 */
void libpfm_each_event(const struct platform *platform, const struct machine *machine,
		       void (*take)(void *context, struct event *event), void *context);
