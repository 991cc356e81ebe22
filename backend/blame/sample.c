/* The layout of each record is given in the kernel's include/uapi/linux/perf_event.h. */
#include "backend/blame/sample.h"

#include <string.h>
#include <sys/mman.h>
#include <sys/sysmacros.h>

/* The words of a record that have not been decoded yet. */
struct record_cursor {
	const uint64_t *at, *end;
	bool overrun;
};

struct mmap2_record {
	struct perf_event_header header;
	uint32_t pid, tid;
	uint64_t start, length, file_offset;
	uint32_t major, minor;
	uint64_t inode, inode_generation;
	uint32_t protection, flags;
	char path[];
};

struct comm_record {
	struct perf_event_header header;
	uint32_t pid, tid;
	char name[];
};

struct task_record {
	struct perf_event_header header;
	uint32_t pid, parent_pid, tid, parent_tid;
};

static struct record_cursor cursor_of(const struct perf_event_header *record)
{
	const uint64_t *words = (const uint64_t *)(const void *)record;

	return (struct record_cursor){ .at = words + 1, .end = words + record->size / 8 };
}

/* Returns the next word if the record has this field, or else 0. */
static uint64_t take(struct record_cursor *cursor, bool present)
{
	if (!present)
		return 0;
	if (cursor->at < cursor->end)
		return *cursor->at++;
	cursor->overrun = true;
	return 0;
}

int64_t record_time_ns(const struct perf_event_header *record)
{
	struct record_cursor cursor = cursor_of(record);

	if (cursor.end - cursor.at < 3)
		return 0;
	return (int64_t)(record->type == PERF_RECORD_SAMPLE ? cursor.at[2] : cursor.end[-1]);
}

bool sample_decode(struct perf_sample *sample, const struct perf_event_header *record,
		   uint64_t sample_type)
{
	struct record_cursor cursor = cursor_of(record);
	unsigned int mode = record->misc & PERF_RECORD_MISC_CPUMODE_MASK;
	uint64_t ids;

	sample->ip = take(&cursor, true);
	ids = take(&cursor, true);
	sample->pid = (int)(uint32_t)ids;
	sample->tid = (int)(ids >> 32);
	take(&cursor, true); /* the time */
	sample->address = take(&cursor, sample_type & PERF_SAMPLE_ADDR);
	sample->period = sample_type & PERF_SAMPLE_PERIOD ? take(&cursor, true) : 1;
	sample->chain_length = take(&cursor, sample_type & PERF_SAMPLE_CALLCHAIN);
	sample->chain = cursor.at;
	if (cursor.overrun || sample->chain_length > (size_t)(cursor.end - cursor.at))
		return false;
	cursor.at += sample->chain_length;
	sample->latency = take(&cursor, sample_type & PERF_SAMPLE_WEIGHT);
	sample->source = take(&cursor, sample_type & PERF_SAMPLE_DATA_SRC);
	sample->physical = take(&cursor, sample_type & PERF_SAMPLE_PHYS_ADDR);
	/* A virtual machine's addresses would otherwise be given the names of the host's. */
	if (mode == PERF_RECORD_MISC_GUEST_KERNEL || mode == PERF_RECORD_MISC_GUEST_USER)
		sample->ip = sample->address = sample->chain_length = 0;
	return !cursor.overrun;
}

/* Returns true if a string starts `offset` bytes into the record, and ends within it. */
static bool has_string(const struct perf_event_header *record, size_t offset)
{
	return record->size > offset &&
	       memchr((const char *)record + offset, 0, record->size - offset);
}

uint64_t record_apply(const struct perf_event_header *record, struct symbols *symbols)
{
	const struct mmap2_record *map = (const void *)record;
	const struct comm_record *comm = (const void *)record;
	const struct task_record *task = (const void *)record;
	struct record_cursor cursor = cursor_of(record);

	switch (record->type) {
	case PERF_RECORD_MMAP2:
		if (has_string(record, sizeof(*map)))
			symbols_mmap(symbols, (int)map->pid,
				     &(struct mapping_record){
					     .start = map->start,
					     .length = map->length,
					     .file_offset = map->file_offset,
					     .device = makedev(map->major, map->minor),
					     .inode = map->inode,
					     .executable = map->protection & PROT_EXEC,
					     .path = map->path,
				     });
		return 0;
	case PERF_RECORD_COMM:
		if (has_string(record, sizeof(*comm)) && comm->pid == comm->tid)
			symbols_comm(symbols, (int)comm->pid, comm->name,
				     record->misc & PERF_RECORD_MISC_COMM_EXEC);
		return 0;
	case PERF_RECORD_FORK:
		if (record->size >= sizeof(*task))
			symbols_fork(symbols, (int)task->pid, (int)task->parent_pid);
		return 0;
	case PERF_RECORD_EXIT:
		if (record->size >= sizeof(*task))
			symbols_exit(symbols, (int)task->pid, (int)task->tid);
		return 0;
	case PERF_RECORD_LOST:
		symbols_records_lost(symbols);
		take(&cursor, true); /* the event's id */
		return take(&cursor, true);
	case PERF_RECORD_LOST_SAMPLES:
		return take(&cursor, true);
	default:
		return 0;
	}
}

/*
 * The kernel's tables of sources are in arch/x86/events/intel/ds.c. From Skylake on, they describe
 * remote sources and Optane only in mem_remote and mem_lvl_num, and not in mem_lvl.
 */
unsigned int sample_access(uint64_t source)
{
	const union perf_mem_data_src fields = { .val = source };
	bool remote = fields.mem_remote ||
		      fields.mem_lvl & (PERF_MEM_LVL_REM_RAM1 | PERF_MEM_LVL_REM_RAM2 |
					PERF_MEM_LVL_REM_CCE1 | PERF_MEM_LVL_REM_CCE2);
	bool memory = fields.mem_lvl & PERF_MEM_LVL_LOC_RAM ||
		      fields.mem_lvl_num == PERF_MEM_LVLNUM_RAM ||
		      fields.mem_lvl_num == PERF_MEM_LVLNUM_PMEM ||
		      fields.mem_lvl_num == PERF_MEM_LVLNUM_L4;
	bool unknown_miss =
		fields.mem_lvl & PERF_MEM_LVL_MISS &&
		(fields.mem_lvl & PERF_MEM_LVL_L3 || fields.mem_lvl_num == PERF_MEM_LVLNUM_L3);

	if (fields.mem_op & PERF_MEM_OP_STORE)
		return ACCESS_STORE;
	if (!(fields.mem_op & PERF_MEM_OP_LOAD))
		return 0;
	return ACCESS_LOAD | (fields.mem_lock & PERF_MEM_LOCK_LOCKED ? ACCESS_LOCKED : 0) |
	       (remote || memory || unknown_miss ? ACCESS_LLC_MISS : 0) |
	       (remote ? ACCESS_REMOTE : 0) |
	       (fields.mem_snoop & PERF_MEM_SNOOP_HITM ? ACCESS_HITM : 0);
}
