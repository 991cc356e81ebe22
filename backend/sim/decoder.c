#include "backend/sim/decoder.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "backend/base/text.h"

enum { UNKNOWN_RATE = 20000 };

struct decoded_event {
	struct encoding encoding;
	struct quantity_sum sum;
};

void decoder_init(struct decoder *decoder, const struct platform *platform, struct machine *machine)
{
	*decoder =
		(struct decoder){ .platform = platform, .events = events_new(platform, machine) };
	shape_add_file(&decoder->ini, "events");
}

void decoder_clear(struct decoder *decoder)
{
	ini_clear(&decoder->ini);
	events_free(decoder->events);
	free(decoder->known);
}

static bool matches(const char *glob, const char *name)
{
	if (strncasecmp(glob, name, strcspn(glob, "*?[")) != 0)
		return false;
	return fnmatch(glob, name, FNM_CASEFOLD) == 0;
}

bool decoder_find(const struct decoder *decoder, const char *name, struct quantity_sum *sum)
{
	const struct ini *ini = &decoder->ini;

	for (const struct ini_entry *at = ini->entries; at < ini->entries + ini->count; at++)
		if (matches(at->key, name) &&
		    (has_word(at->section, "all") || has_word(at->section, decoder->platform->id)))
			return quantity_sum_parse(sum, at->value);
	sum->count = 0;
	return false;
}

static bool same_bits(const struct encoding *a, const struct encoding *b, uint64_t ignored)
{
	return ((a->config[0] ^ b->config[0]) & ~ignored) == 0 && a->config[1] == b->config[1] &&
	       a->type == b->type && strcmp(a->family, b->family) == 0;
}

static bool find_event(const struct decoder *decoder, const struct encoding *encoding,
		       uint64_t ignored, struct quantity_sum *sum)
{
	for (size_t i = 0; i < events_count(decoder->events); i++) {
		const struct event *event = events_at(decoder->events, i);

		if (!event->unavailable && same_bits(&event->encoding, encoding, ignored) &&
		    decoder_find(decoder, event->name, sum))
			return true;
	}
	return false;
}

static const struct quantity_sum *decode(struct decoder *decoder, const struct pmu_family *family,
					 const struct encoding *encoding)
{
	const struct pmu_format *ports = family_format(family, "ch_mask");
	struct decoded_event *decoded;

	for (size_t i = 0; i < decoder->known_count; i++)
		if (same_bits(&decoder->known[i].encoding, encoding, 0))
			return &decoder->known[i].sum;
	decoded = APPEND(decoder->known, decoder->known_count);
	decoded->encoding = *encoding;
	if (!find_event(decoder, encoding, 0, &decoded->sum) &&
	    !(ports && find_event(decoder, encoding, ports->mask, &decoded->sum)))
		decoded->sum = (struct quantity_sum){ { { Q_SECONDS, UNKNOWN_RATE } }, 1 };
	return &decoded->sum;
}

static void add_parts(struct flow_sum *flows, const struct workload *workload,
		      const struct quantity_sum *sum, const struct place *socket, int box,
		      uint64_t parts)
{
	const struct machine *machine = workload->machine;

	FOR_EACH_PLACE(place, places_in(machine, socket, PLACE_PORT)) {
		const struct port *port = &machine->ports[place->item];

		if (machine->stacks[port->stack].box == box && parts >> port->part & 1)
			flow_sum_add(flows, workload, sum, place, 1);
	}
}

/* Umask 0x20 + N counts all that the devices of part N send, in units of 32 bytes. */
static void add_free_running(struct flow_sum *flows, const struct workload *workload,
			     const struct place *box, uint64_t config)
{
	static const struct quantity_sum inbound = { { { Q_DMA_WRITE, 1.0 / 32 },
						       { Q_MMIO_READ, 1.0 / 32 },
						       { Q_PEER_WRITE, 1.0 / 32 },
						       { Q_READ_BY_PEERS, 1.0 / 32 } },
						     4 };
	static const struct quantity_sum clock = { { { Q_SECONDS, 1e9 } }, 1 };
	int programmable = workload->hardware.iio_of_free_running[box->number];
	uint64_t part = (config >> 8) - 0x20;

	if (programmable >= 0 && config >> 8 == 0x10)
		flow_sum_add(flows, workload, &clock, workload->machine->places, 1);
	else if (programmable >= 0 && part < 8)
		add_parts(flows, workload, &inbound, box->socket, programmable, 1U << part);
}

void decoder_add_flows(struct decoder *decoder, const struct workload *workload,
		       const struct pmu_family *family, const struct encoding *encoding,
		       const struct place *place, struct flow_sum *flows)
{
	const struct quantity_sum *sum = decode(decoder, family, encoding);
	const struct pmu_format *ports = family_format(family, "ch_mask");
	enum quantity first = sum->terms[0].quantity;
	bool by_port = first >= Q_DMA_READ && first <= Q_WRITTEN_BY_PEERS;

	if (place->kind == PLACE_IMC && !idset_has(&workload->hardware.channels, place->number))
		return;
	if (strcmp(family->name, "uncore_iio_free_running") == 0)
		add_free_running(flows, workload, place, encoding->config[0]);
	else if (by_port)
		add_parts(flows, workload, sum, place->socket, place->number,
			  ports ? encoding_get(encoding, ports) : UINT64_MAX);
	else if (place->kind == PLACE_BOX && quantity_kind(first) != PLACE_SYSTEM)
		flow_sum_add(flows, workload, sum, place->socket, 1.0 / (double)family->pmu_count);
	else
		flow_sum_add(flows, workload, sum, place, 1);
}
