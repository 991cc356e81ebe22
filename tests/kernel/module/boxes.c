/* The registers of the counter boxes, whichever way they are reached. */
#include <linux/hashtable.h>
#include <linux/ktime.h>
#include <linux/math64.h>
#include <linux/proc_fs.h>
#include <linux/seq_file.h>
#include <linux/spinlock.h>

#include "model.h"

#define FIXED 4 /* follows the programmable counters */
#define CTL_ENABLE BIT_ULL(22)
#define HISTORY_MAX 32768

struct counter {
	u64 ctl, rate;
	u64 value, since; /* it held value at the time since */
	u64 latched;	  /* for a read in two halves */
};

/* One encoding that a box has been given, and the counters it was given to. */
struct use {
	struct use *next;
	u64 config, filter, rate;
	unsigned int counters;
};

struct box {
	struct list_head node;
	struct box_id id;
	u64 unit_ctl, filter;
	bool frozen;
	struct counter counter[FIXED + 1];
	struct use *uses;
};

enum role { CONSTANT, FREE, UNIT_CTL, CTL, CTL_HIGH, CTR, CTR_HIGH, FILTER_LOW, FILTER_HIGH };

struct reg {
	struct hlist_node node;
	u64 address;
	enum role role;
	struct box *box;
	u64 arg; /* the constant, the free-running rate, or the counter's number */
};

static DEFINE_HASHTABLE(regs, 13);
static LIST_HEAD(boxes);
static DEFINE_RAW_SPINLOCK(lock);
static struct use history[HISTORY_MAX];
static int history_used;

static struct reg *find_reg(u64 address)
{
	struct reg *r;

	hash_for_each_possible(regs, r, node, address) if (r->address == address) return r;
	return NULL;
}

static void add_reg(u64 address, enum role role, struct box *box, u64 arg)
{
	struct reg *r = must_alloc(sizeof(*r));

	WARN(find_reg(address), "two registers at %#llx\n", address);
	*r = (struct reg){ .address = address, .role = role, .box = box, .arg = arg };
	hash_add_rcu(regs, &r->node, address);
}

void add_constant(u64 address, u64 value)
{
	add_reg(address, CONSTANT, NULL, value);
}

void add_free_counter(u64 address, u64 rate)
{
	add_reg(address, FREE, NULL, rate);
}

static void add_counter(struct box *b, int n, u64 ctl, u64 ctr, bool wide_ctl)
{
	add_reg(ctl, CTL, b, n);
	add_reg(ctr, CTR, b, n);
	if (ctr & SPACE_PCI)
		add_reg(ctr + 4, CTR_HIGH, b, n);
	if (wide_ctl)
		add_reg(ctl + 4, CTL_HIGH, b, n);
}

void add_box(struct box_id id, u64 base, const struct layout *l)
{
	struct box *b = must_alloc(sizeof(*b));
	int ctr_step = base & SPACE_MSR ? 1 : 8;

	b->id = id;
	list_add_tail(&b->node, &boxes);
	add_reg(base + l->unit_ctl, UNIT_CTL, b, 0);
	for (int n = 0; n < l->counters; n++)
		add_counter(b, n, base + l->ctl + n * l->ctl_step, base + l->ctr + n * ctr_step,
			    l->ctl_step == 8);
	if (l->fixed_ctl)
		add_counter(b, FIXED, base + l->fixed_ctl, base + l->fixed_ctr, false);
	if (l->filter_low)
		add_reg(base + l->filter_low, FILTER_LOW, b, 0);
	if (l->filter_high)
		add_reg(base + l->filter_high, FILTER_HIGH, b, 0);
}

static u64 counts(u64 nanoseconds, u64 rate)
{
	return mul_u64_u64_div_u64(nanoseconds, rate, NSEC_PER_SEC);
}

static u64 value_at(const struct box *b, const struct counter *c, u64 now)
{
	return c->value + (b->frozen ? 0 : counts(now - c->since, c->rate));
}

static void remember(struct box *b, int n, u64 config, u64 filter)
{
	struct use **u = &b->uses;

	while (*u && ((*u)->config != config || (*u)->filter != filter))
		u = &(*u)->next;
	if (!*u) {
		if (history_used == HISTORY_MAX)
			return;
		history[history_used] = (struct use){ NULL, config, filter, b->counter[n].rate };
		smp_store_release(u, &history[history_used++]);
	}
	(*u)->counters |= BIT(n);
}

/* From Sapphire Rapids on there is no enable bit: any event but 0 counts. */
static void set_rate(struct box *b, int n)
{
	struct counter *c = &b->counter[n];
	u64 config = c->ctl & ~CTL_ENABLE, filter = filter_in_effect(config, b->filter);
	bool enabled = platform >= SPR && n != FIXED ? (u32)c->ctl : c->ctl & CTL_ENABLE;

	if (!enabled) {
		c->rate = 0;
	} else if (n == FIXED) {
		c->rate = clock_rate(b->id.type);
		remember(b, n, 0xff, 0);
	} else {
		c->rate = event_rate(b->id, config, filter);
		remember(b, n, config, filter);
	}
}

static void write_unit_ctl(struct box *b, u64 value)
{
	u64 freeze = platform >= SPR ? BIT(0) : BIT(8);
	u64 reset_ctls = platform >= SPR ? BIT(8) : BIT(0);
	u64 reset_ctrs = reset_ctls << 1;

	b->unit_ctl = value & ~(reset_ctls | reset_ctrs);
	b->frozen = value & freeze;
	for (struct counter *c = b->counter; c <= b->counter + FIXED; c++) {
		if (value & reset_ctls)
			c->ctl = c->rate = 0;
		if (value & reset_ctrs)
			c->value = 0;
	}
}

static u64 with_low(u64 old, u32 low)
{
	return (old & ~0xffffffffULL) | low;
}

static u64 with_high(u64 old, u64 high)
{
	return (u32)old | high << 32;
}

bool register_write(u64 address, u64 value)
{
	struct reg *r = find_reg(address);
	struct counter *c;
	unsigned long flags;
	struct box *b;
	u64 now;

	if (r)
		this_cpu_inc(uncore_writes);
	if (!r || !r->box)
		return r;
	b = r->box;

	raw_spin_lock_irqsave(&lock, flags);
	now = ktime_get_ns();
	for (c = b->counter; c <= b->counter + FIXED; c++) {
		c->value = value_at(b, c, now);
		c->since = now;
	}
	c = &b->counter[r->arg];
	switch (r->role) {
	case UNIT_CTL:
		write_unit_ctl(b, value);
		break;
	case CTL:
		c->ctl = address & SPACE_MSR ? value : with_low(c->ctl, value);
		set_rate(b, r->arg);
		break;
	case CTL_HIGH:
		c->ctl = with_high(c->ctl, value);
		set_rate(b, r->arg);
		break;
	case FILTER_LOW:
	case FILTER_HIGH:
		b->filter = r->role == FILTER_LOW ? with_low(b->filter, value)
						  : with_high(b->filter, value);
		for (int n = 0; n < FIXED; n++)
			set_rate(b, n);
		break;
	default: /* the driver never writes a count */
		break;
	}
	raw_spin_unlock_irqrestore(&lock, flags);
	return true;
}

bool register_read(u64 address, u64 *value)
{
	struct reg *r = find_reg(address);
	struct counter *c;
	unsigned long flags;

	if (!r)
		return false;
	this_cpu_inc(uncore_reads);
	if (!r->box) {
		*value = r->role == FREE ? counts(ktime_get_ns(), r->arg) : r->arg;
		return true;
	}
	c = &r->box->counter[r->arg];

	raw_spin_lock_irqsave(&lock, flags);
	switch (r->role) {
	case CTR:
		*value = c->latched = value_at(r->box, c, ktime_get_ns());
		break;
	case CTR_HIGH:
		*value = c->latched >> 32;
		break;
	case CTL:
		*value = c->ctl;
		break;
	case CTL_HIGH:
		*value = c->ctl >> 32;
		break;
	case FILTER_LOW:
		*value = (u32)r->box->filter;
		break;
	case FILTER_HIGH:
		*value = r->box->filter >> 32;
		break;
	default:
		*value = r->box->unit_ctl;
		break;
	}
	raw_spin_unlock_irqrestore(&lock, flags);
	return true;
}

static const char *type_name(enum box_type type)
{
	static const char *const ivb[BOX_TYPES] = {
		[CHA] = "cbox", [M2PCIE] = "r2pcie", [M2M] = "ha", [UPI] = "qpi", [M3UPI] = "r3qpi",
	};
	static const char *const later[BOX_TYPES] = {
		"cha",
		"iio",
		"irp",
		"m2pcie",
		"pcu",
		"ubox",
		"imc",
		"m2m",
		"upi",
		"m3upi",
		[B2CMI] = "b2cmi",
		[B2UPI] = "b2upi",
	};

	return platform == IVB && ivb[type] ? ivb[type] : later[type];
}

static int show_history(struct seq_file *f, void *unused)
{
	struct box *b;

	seq_puts(f, "socket\ttype\tindex\tconfig\tfilter\tcounters\trate\n");
	list_for_each_entry(b, &boxes, node) for (struct use *u = b->uses; u; u = u->next)
		seq_printf(f, "%d\t%s\t%d\t%#llx\t%#llx\t%#x\t%llu\n", b->id.socket,
			   type_name(b->id.type), b->id.index, u->config, u->filter, u->counters,
			   u->rate);
	return 0;
}

void publish_history(void)
{
	proc_create_single("uncore_model", 0444, NULL, show_history);
}
