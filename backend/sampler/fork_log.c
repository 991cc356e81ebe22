#include "backend/sampler/fork_log.h"

#include <arpa/inet.h>
#include <errno.h>
#include <linux/cn_proc.h>
#include <linux/connector.h>
#include <linux/filter.h>
#include <linux/netlink.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

/* Fork events carry the pids of the host's pid namespace, which has this inode number. */
#define PROC_PID_INIT_INO 0xEFFFFFFCU

#define PAYLOAD_AT (NLMSG_HDRLEN + sizeof(struct cn_msg))
#define EVENT_FIELD_AT(member) (PAYLOAD_AT + offsetof(struct proc_event, member))

enum { QUEUE_BYTES = 4 << 20 }; /* about 10,000 forks; memory is taken only as they queue */

/* The filter drops every event but a new process, so that new threads cannot fill the queue. */
static bool filter_forks(int fd)
{
	struct sock_filter steps[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, EVENT_FIELD_AT(what)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, htonl(PROC_EVENT_FORK), 0, 5),
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, EVENT_FIELD_AT(event_data.fork.child_pid)),
		BPF_STMT(BPF_MISC | BPF_TAX, 0),
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, EVENT_FIELD_AT(event_data.fork.child_tgid)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_X, 0, 0, 1),
		BPF_STMT(BPF_RET | BPF_K, UINT32_MAX),
		BPF_STMT(BPF_RET | BPF_K, 0),
	};
	struct sock_fprog program = { .len = ARRAY_SIZE(steps), .filter = steps };

	return setsockopt(fd, SOL_SOCKET, SO_ATTACH_FILTER, &program, sizeof(program)) == 0;
}

static bool send_operation(int fd, uint32_t operation)
{
	char bytes[PAYLOAD_AT + sizeof(operation)];
	struct nlmsghdr header = { .nlmsg_len = sizeof(bytes), .nlmsg_type = NLMSG_DONE };
	struct cn_msg message = { .id = { CN_IDX_PROC, CN_VAL_PROC }, .len = sizeof(operation) };

	memcpy(bytes, &header, sizeof(header));
	memcpy(bytes + NLMSG_HDRLEN, &message, sizeof(message));
	memcpy(bytes + PAYLOAD_AT, &operation, sizeof(operation));
	return send(fd, bytes, sizeof(bytes), 0) >= 0;
}

void fork_log_open(struct fork_log *log, int root)
{
	struct sockaddr_nl address = { .nl_family = AF_NETLINK, .nl_groups = CN_IDX_PROC };
	int size = QUEUE_BYTES;
	struct stat namespace;
	int fd;

	*log = (struct fork_log){ .socket = -1, .root = root };
	if (root <= 0 || stat("/proc/self/ns/pid", &namespace) < 0 ||
	    namespace.st_ino != PROC_PID_INIT_INO)
		return;
	fd = socket(AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, NETLINK_CONNECTOR);
	if (fd < 0)
		return;
	if (setsockopt(fd, SOL_SOCKET, SO_RCVBUFFORCE, &size, sizeof(size)) < 0)
		setsockopt(fd, SOL_SOCKET, SO_RCVBUF, &size, sizeof(size));
	if (!filter_forks(fd) || bind(fd, (struct sockaddr *)&address, sizeof(address)) < 0 ||
	    !send_operation(fd, PROC_CN_MCAST_LISTEN)) {
		close(fd);
		return;
	}
	log->socket = fd;
	*APPEND(log->processes.ids, log->processes.count) = root;
}

void fork_log_close(struct fork_log *log)
{
	if (log->socket >= 0) {
		send_operation(log->socket, PROC_CN_MCAST_IGNORE);
		close(log->socket);
	}
	free(log->processes.ids);
}

static void add_fork(struct thread_list *processes, int parent, int child)
{
	bool descendant = false;

	for (size_t i = 0; i < processes->count; i++) {
		descendant |= abs(processes->ids[i]) == parent;
		if (abs(processes->ids[i]) == child) /* The pid has been reused. */
			processes->ids[i] = 0;
	}
	if (descendant)
		*APPEND(processes->ids, processes->count) = child;
}

void fork_log_update(struct fork_log *log)
{
	struct thread_list *processes = &log->processes;
	char bytes[PAYLOAD_AT + sizeof(struct proc_event)] = { 0 };
	struct proc_event event;
	size_t kept = 0;

	if (log->socket < 0)
		return;
	/* A process that has ended may have forks in the queue, so it is only negated for now. */
	for (size_t i = 0; i < processes->count; i++)
		if (kill(processes->ids[i], 0) < 0 && errno == ESRCH)
			processes->ids[i] *= -1;
	for (ssize_t got; (got = recv(log->socket, bytes, sizeof(bytes), 0)) > 0 ||
			  (got < 0 && errno == ENOBUFS);) {
		memcpy(&event, bytes + PAYLOAD_AT, sizeof(event));
		if (got > 0 && event.event_data.fork.parent_tgid > 0)
			add_fork(processes, event.event_data.fork.parent_tgid,
				 event.event_data.fork.child_tgid);
	}
	for (size_t i = 0; i < processes->count; i++)
		if (processes->ids[i] > 0)
			processes->ids[kept++] = processes->ids[i];
	processes->count = kept;
}
