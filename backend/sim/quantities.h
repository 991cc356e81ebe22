/*
 * These are the things that really happen on the simulated server, as X(NAME, KIND of place). Each
 * has a rate per second and a running total. events.ini says which of them each event counts.
 */
#pragma once

#define QUANTITIES(X)                                                                      \
	X(SECONDS, SYSTEM)                                                                 \
	X(PACKAGE_JOULES, SOCKET)                                                          \
	X(DRAM_JOULES, SOCKET)                                                             \
	X(UNCORE_CLOCK, SOCKET)                                                            \
	X(HELD_BY_POWER, SOCKET) /* This and the next two count seconds. */                \
	X(HELD_BY_HEAT, SOCKET)                                                            \
	X(HELD_BY_BOARD, SOCKET)                                                           \
	X(PACKAGE_ASLEEP, SOCKET) /* TSC ticks */                                          \
	X(POWER_LIMIT, SOCKET)	  /* This and the next two are gauges, stored as rates. */ \
	X(DEGREES, SOCKET)                                                                 \
	X(DEGREES_LIMIT, SOCKET)                                                           \
	X(FAR_READS, SOCKET) /* This and the next count lines of HBM or CXL memory. */     \
	X(FAR_WRITES, SOCKET)                                                              \
	X(MEMORY_BYTES, NODE) /* This and the next are gauges, stored as rates. */         \
	X(FREE_BYTES, NODE)                                                                \
	X(CPU_SECONDS, CPU)                                                                \
	X(BUSY_SECONDS, CPU)                                                               \
	X(SOFTIRQ_SECONDS, CPU)                                                            \
	X(ALONE_SECONDS, CPU) /* busy while the sibling is not */                          \
	X(CORE_SECONDS, CPU)  /* time with either sibling busy */                          \
	X(SPLIT_SECONDS, CPU) /* that time, divided among the busy siblings */             \
	X(TSC, CPU)                                                                        \
	X(REF_CYCLES, CPU)                                                                 \
	X(CORE_REF_CYCLES, CPU)                                                            \
	X(CYCLES, CPU)                                                                     \
	X(CORE_CYCLES, CPU)                                                                \
	X(SPLIT_CYCLES, CPU)                                                               \
	X(INSTRUCTIONS, CPU)                                                               \
	X(SLOTS, CPU)                                                                      \
	X(RETIRING, CPU)                                                                   \
	X(FRONTEND, CPU)                                                                   \
	X(BAD_SPECULATION, CPU)                                                            \
	X(BACKEND, CPU)                                                                    \
	X(MEMORY_BOUND, CPU)                                                               \
	X(STARVED_CYCLES, CPU) /* cycles in which the front end delivers nothing */        \
	X(RECOVERY_CYCLES, CPU)                                                            \
	X(CORE_RECOVERY_CYCLES, CPU)                                                       \
	X(EXECUTION_STALLS, CPU)                                                           \
	X(CACHE_STALLS, CPU) /* stalls on stores, and on loads that hit a cache */         \
	X(DRAM_STALLS, CPU)                                                                \
	X(L3_HITS, CPU) /* This and the next four count cache lines. */                    \
	X(LOCAL_READS, CPU)                                                                \
	X(REMOTE_READS, CPU)                                                               \
	X(LOCAL_WRITES, CPU)                                                               \
	X(REMOTE_WRITES, CPU)                                                              \
	X(HITM_LOADS, CPU)                                                                 \
	X(CHA_CLOCK, CHA)                                                                  \
	X(HITS, CHA)                                                                       \
	X(LOCAL_MISSES, CHA)                                                               \
	X(REMOTE_MISSES, CHA)                                                              \
	X(LOCAL_WAIT, CHA) /* clocks that those misses spend in flight */                  \
	X(REMOTE_WAIT, CHA)                                                                \
	X(MISS_NS, CHA)                                                                    \
	X(SF_EVICTIONS, CHA)                                                               \
	X(VISITING_READS, CHA) /* another socket's reads of this socket's memory */        \
	X(HOME_WRITES, CHA)                                                                \
	X(VISITING_WRITES, CHA)                                                            \
	X(IO_READS, CHA)                                                                   \
	X(IO_READ_MISSES, CHA)                                                             \
	X(IO_WRITES, CHA)                                                                  \
	X(IO_REMOTE_READS, CHA)                                                            \
	X(IO_REMOTE_WRITES, CHA)                                                           \
	X(IO_WRITE_WAIT, CHA)                                                              \
	X(IO_READ_WAIT, CHA) /* clocks that devices' reads spend in flight */              \
	X(IO_WRITE_MISSES, CHA)                                                            \
	X(DRAM_CLOCK, IMC)                                                                 \
	X(CAS_READS, IMC)                                                                  \
	X(CAS_WRITES, IMC)                                                                 \
	X(ACTIVATES, IMC)                                                                  \
	X(QUEUE_WAIT, IMC)                                                                 \
	X(LINK_CLOCK, UPI)                                                                 \
	X(LINK_SLOTS, UPI) /* the link's capacity in slots, or in flits on QPI */          \
	X(LINES_SENT, UPI)                                                                 \
	X(LINES_RECEIVED, UPI)                                                             \
	X(DATA_SLOTS, UPI)                                                                 \
	X(PROTOCOL_SLOTS, UPI)                                                             \
	X(DIMM_ERRORS, BOX)                                                                \
	X(DIMM_ERRORS_SO_FAR, BOX) /* a gauge */                                           \
	X(DMA_READ, DEVICE)	   /* This and the next seven count bytes. */              \
	X(DMA_WRITE, DEVICE)                                                               \
	X(MMIO_READ, DEVICE)                                                               \
	X(MMIO_WRITE, DEVICE)                                                              \
	X(PEER_READ, DEVICE)                                                               \
	X(PEER_WRITE, DEVICE)                                                              \
	X(READ_BY_PEERS, DEVICE)                                                           \
	X(WRITTEN_BY_PEERS, DEVICE)                                                        \
	X(IOTLB_HITS, DEVICE)                                                              \
	X(INVALIDATIONS, DEVICE)                                                           \
	X(LINE_RATE, DEVICE) /* a gauge, in bytes per second */                            \
	X(DROPS, DEVICE)                                                                   \
	X(LINK_ERRORS, DEVICE)                                                             \
	X(IOTLB_MISSES, DEVICE)

/* The quantities of one kind of place must be next to each other. */
enum quantity {
#define AS_ENUM(name, kind) Q_##name,
	QUANTITIES(AS_ENUM)
#undef AS_ENUM
		QUANTITY_COUNT
};
