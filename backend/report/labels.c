#include "backend/report/labels.h"

#include <string.h>

#include "backend/base/format.h"

/* A label names only a few devices, so that adding virtual functions does not rename the series. */
enum { NAMED_DEVICE_LIMIT = 4 };

void label_escape(struct text *out, const char *text, const char *special)
{
	size_t start = out->length;

	for (text_add(out, ""); *text; text++) {
		if (strchr(special, *text))
			text_add(out, "\\");
		text_add_bytes(out, text, 1);
	}
	make_printable(out->bytes + start);
}

void label_add(struct text *out, const char *name, const char *value)
{
	if (out->length > 0 && out->bytes[out->length - 1] != '{')
		text_add(out, ",");
	text_printf(out, "%s=\"", name);
	label_escape(out, value, "\\\"");
	text_add(out, "\"");
}

static void label_path(struct text *out, const struct place *place)
{
	const char *name = place_kind_name(place->kind);
	const char *value = place_short_name(place);
	const char *bare = after_prefix(value, place->kind == PLACE_STACK ? "pci" : name);

	if (place->kind == PLACE_SYSTEM)
		return;
	if (place->parent)
		label_path(out, place->parent);
	if (place->kind == PLACE_TARGET)
		label_add(out, name, place->name);
	else if (place->kind == PLACE_RESCTRL_GROUP)
		label_add(out, name, place->name + strlen("group/"));
	else
		label_add(out, place->kind == PLACE_DEVICE ? "address" : name, bare ? bare : value);
}

/* Returns "" for a function built into the stack, unless it is a network interface or a disk. */
static const char *device_name(const struct device *device, const struct place *place)
{
	if (*device->label || (device->port < 0 && place->kind != PLACE_DEVICE))
		return device->label;
	return *device->model ? device->model : device->address;
}

void label_add_device_names(struct text *names, const struct machine *machine,
			    const struct place *place)
{
	const char *last = "";
	int count = 0;

	if (!(KIND(place->kind) & (KIND(PLACE_STACK) | KIND(PLACE_PORT) | KIND(PLACE_DEVICE))))
		return;
	FOR_EACH_PLACE(each, places_in(machine, place, PLACE_DEVICE)) {
		const char *name = device_name(&machine->devices[each->item], place);

		if (!*name || strcmp(name, last) == 0 || count++ > NAMED_DEVICE_LIMIT)
			continue;
		text_printf(names, "%s%s", *last ? "," : "",
			    count > NAMED_DEVICE_LIMIT ? "..." : name);
		last = name;
	}
}

void label_place(struct text *out, const struct machine *machine, const struct place *place)
{
	struct text names = { 0 };

	label_path(out, place);
	label_add_device_names(&names, machine, place);
	if (names.bytes)
		label_add(out, "device", names.bytes);
	text_clear(&names);
}
