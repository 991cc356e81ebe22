#include "backend/sim/signals.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "backend/base/text.h"

enum { UNKNOWN_RATE = 20000 };

struct meaning {
	struct encoding encoding;
	struct signal signal;
};

void signals_init(struct signals *signals, const struct platform *platform, struct machine *machine)
{
	*signals =
		(struct signals){ .platform = platform, .events = events_new(platform, machine) };
	shape_add_file(&signals->ini, "signals");
}

void signals_clear(struct signals *signals)
{
	ini_clear(&signals->ini);
	events_free(signals->events);
	free(signals->known);
}

static bool matches(const char *glob, const char *name)
{
	if (strncasecmp(glob, name, strcspn(glob, "*?[")) != 0)
		return false;
	return fnmatch(glob, name, FNM_CASEFOLD) == 0;
}

bool signals_named(const struct signals *signals, const char *name, struct signal *signal)
{
	const struct ini *ini = &signals->ini;

	for (const struct ini_entry *at = ini->entries; at < ini->entries + ini->count; at++)
		if (matches(at->key, name) &&
		    (has_word(at->section, "all") || has_word(at->section, signals->platform->id)))
			return signal_parse(signal, at->value);
	signal->count = 0;
	return false;
}

static bool same_bits(const struct encoding *a, const struct encoding *b, uint64_t ignored)
{
	return ((a->config[0] ^ b->config[0]) & ~ignored) == 0 && a->config[1] == b->config[1] &&
	       a->type == b->type && strcmp(a->family, b->family) == 0;
}

static bool find_event(const struct signals *signals, const struct encoding *encoding,
		       uint64_t ignored, struct signal *signal)
{
	for (size_t i = 0; i < events_count(signals->events); i++) {
		const struct event *event = events_at(signals->events, i);

		if (!event->unavailable && same_bits(&event->encoding, encoding, ignored) &&
		    signals_named(signals, event->name, signal))
			return true;
	}
	return false;
}

static const struct signal *decode(struct signals *signals, const struct pmu_family *family,
				   const struct encoding *encoding)
{
	const struct pmu_format *ports = family_format(family, "ch_mask");
	struct meaning *meaning;

	for (size_t i = 0; i < signals->known_count; i++)
		if (same_bits(&signals->known[i].encoding, encoding, 0))
			return &signals->known[i].signal;
	meaning = APPEND(signals->known, signals->known_count);
	meaning->encoding = *encoding;
	if (!find_event(signals, encoding, 0, &meaning->signal) &&
	    !(ports && find_event(signals, encoding, ports->mask, &meaning->signal)))
		meaning->signal = (struct signal){ { { Q_SECONDS, UNKNOWN_RATE } }, 1 };
	return &meaning->signal;
}

static void probe_parts(struct probe *probe, const struct workload *workload,
			const struct signal *signal, const struct place *socket, int box,
			uint64_t parts)
{
	const struct machine *machine = workload->machine;

	FOR_EACH_PLACE(place, places_in(machine, socket, PLACE_PORT)) {
		const struct port *port = &machine->ports[place->item];

		if (machine->stacks[port->stack].box == box && parts >> port->part & 1)
			probe_add(probe, workload, signal, place, 1);
	}
}

/* Umask 0x20 + N counts all that the devices of part N send, in units of 32 bytes. */
static void probe_free_running(struct probe *probe, const struct workload *workload,
			       const struct place *box, uint64_t config)
{
	static const struct signal inbound = { { { Q_DMA_WRITE, 1.0 / 32 },
						 { Q_MMIO_READ, 1.0 / 32 },
						 { Q_PEER_WRITE, 1.0 / 32 },
						 { Q_READ_BY_PEERS, 1.0 / 32 } },
					       4 };
	static const struct signal clock = { { { Q_SECONDS, 1e9 } }, 1 };
	int programmable = workload->hardware.iio_of_free_running[box->number];
	uint64_t part = (config >> 8) - 0x20;

	if (programmable >= 0 && config >> 8 == 0x10)
		probe_add(probe, workload, &clock, workload->machine->places, 1);
	else if (programmable >= 0 && part < 8)
		probe_parts(probe, workload, &inbound, box->socket, programmable, 1U << part);
}

void signals_probe(struct signals *signals, const struct workload *workload,
		   const struct pmu_family *family, const struct encoding *encoding,
		   const struct place *place, struct probe *probe)
{
	const struct signal *signal = decode(signals, family, encoding);
	const struct pmu_format *ports = family_format(family, "ch_mask");
	enum quantity first = signal->terms[0].quantity;
	bool by_port = first >= Q_DMA_READ && first <= Q_WRITTEN_BY_PEERS;

	if (place->kind == PLACE_IMC && !idset_has(&workload->hardware.channels, place->number))
		return;
	if (strcmp(family->name, "uncore_iio_free_running") == 0)
		probe_free_running(probe, workload, place, encoding->config[0]);
	else if (by_port && ports)
		probe_parts(probe, workload, signal, place->socket, place->number,
			    encoding_get(encoding, ports));
	else if (place->kind == PLACE_BOX && quantity_kind(first) != PLACE_SYSTEM)
		probe_add(probe, workload, signal, place->socket, 1.0 / (double)family->pmu_count);
	else
		probe_add(probe, workload, signal, place, 1);
}
