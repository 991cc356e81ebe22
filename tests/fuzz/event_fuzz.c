/* Any list for -e gives events or a reason, and an event is the same when asked for again. */
#include <errno.h>

#include "backend/events/events.h"
#include "tests/fuzz/fuzz.h"
#include "tests/fuzz/server.h"

static void find(struct events *events, const char *spec)
{
	struct error err = { 0 };
	const struct event *event = events_find(events, spec, &err);

	fuzz_expect(event || err.code == ERROR_USAGE || err.code == -ENOENT);
	fuzz_expect(event == events_find(events, spec, &err));
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	struct events *events = events_new(fuzz_server()->platform, fuzz_server()->machine);
	char *list = fuzz_string(bytes, size);
	struct event_specs specs = { 0 };
	struct error err = { 0 };

	if (event_specs_add(&specs, list, &err) < 0)
		fuzz_expect(err.code == ERROR_USAGE && err.text[0]);
	for (size_t i = 0; i < specs.count; i++)
		find(events, specs.items[i].text);
	find(events, list);
	event_specs_clear(&specs);
	events_free(events);
	free(list);
	return 0;
}

const int fuzz_short_runs = 1000;

bool fuzz_seed(size_t index, struct text *seed)
{
	static const char *const seeds[] = {
		"cpu/event=0xc0,umask=0x11,edge,name='a,b'/u,{cycles,r1a8:k}:pp,os.memory_free",
		"cha/event=0x35,config1=0xff/,imc_1/cas_count_read/,uncore_iio_*/event=0x83/",
		"UNC_CHA_TOR_INSERTS.IA_MISS:opc=0x202:one_unit,INST_RETIRED.ANY:c1:e1:SUP",
	};

	return FUZZ_SEED_FROM(seeds, index, seed);
}
