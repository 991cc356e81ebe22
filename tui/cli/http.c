#include "tui/cli/http.h"

#include <errno.h>
#include <event2/buffer.h>
#include <event2/bufferevent.h>
#include <event2/event.h>
#include <event2/http.h>
#include <event2/listener.h>
#include <netdb.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "backend/base/clock.h"

enum { TOO_MANY_REQUESTS = 429, BACKLOG = 128, ACCEPT_RETRY_MS = 100 };

/*
 * evhttp 2.1 does not count connections, and its timeout starts again with every byte. So each
 * connection's stream is made here, and a reference kept, by which it can be ended.
 */
struct connection {
	struct bufferevent *stream; /* NULL if the slot is free */
	struct event *deadline;
	int64_t opened_ns;
};

struct http {
	struct http_site site;
	struct event_base *base;
	struct evhttp *server;
	struct evconnlistener *listener; /* the server's */
	struct event *wakers[3];
	bool stopped;
	char *url;
	struct connection connections[HTTP_CONNECTION_LIMIT];
	int64_t second_ns; /* when the one that `requests` counts began */
	int requests;
};

/* evhttp takes its callbacks off a stream when it has finished with it. */
static bool is_open(const struct connection *connection)
{
	bufferevent_event_cb on_event = NULL;

	if (connection->stream)
		bufferevent_getcb(connection->stream, NULL, NULL, &on_event, NULL);
	return on_event != NULL;
}

static void end_connection(struct connection *connection)
{
	if (!connection->stream)
		return;
	if (is_open(connection))
		bufferevent_trigger_event(connection->stream, BEV_EVENT_TIMEOUT | BEV_EVENT_READING,
					  0);
	bufferevent_decref(connection->stream);
	event_del(connection->deadline);
	connection->stream = NULL;
	connection->opened_ns = 0;
}

static void on_deadline(evutil_socket_t fd, short what, void *connection)
{
	(void)fd;
	(void)what;
	end_connection(connection);
}

static struct bufferevent *on_connection(struct event_base *base, void *context)
{
	struct http *http = context;
	struct connection *oldest = http->connections;
	struct timeval deadline = { http->site.deadline_ms / 1000,
				    http->site.deadline_ms % 1000 * 1000L };

	/* One a step, so that a flood keeps neither other clients nor the snapshots waiting. */
	evconnlistener_disable(http->listener);
	for (size_t i = 0; i < HTTP_CONNECTION_LIMIT; i++)
		if (http->connections[i].opened_ns < oldest->opened_ns)
			oldest = &http->connections[i];
	end_connection(oldest);
	oldest->stream = bufferevent_socket_new(base, -1, BEV_OPT_CLOSE_ON_FREE);
	if (!oldest->stream)
		abort();
	oldest->opened_ns = clock_ns(CLOCK_MONOTONIC);
	bufferevent_incref(oldest->stream);
	/* Or evhttp would store all that a client sends while its reply is being written. */
	bufferevent_setwatermark(oldest->stream, EV_READ, 0, 2 * (size_t)HTTP_HEAD_LIMIT);
	event_add(oldest->deadline, &deadline);
	return oldest->stream;
}

/* With no descriptor to be had the listener stays readable, and would be tried without a pause. */
static void on_accept_error(struct evconnlistener *listener, void *context)
{
	(void)listener;
	(void)context;
	poll(NULL, 0, ACCEPT_RETRY_MS);
}

static bool is_over_rate(struct http *http)
{
	int64_t now_ns = clock_ns(CLOCK_MONOTONIC);

	if (now_ns - http->second_ns >= NS_PER_S) {
		http->second_ns = now_ns;
		http->requests = 0;
	}
	return ++http->requests > HTTP_RATE_LIMIT;
}

static void reply(struct evhttp_request *request, int code, const char *reason, const char *body)
{
	struct evkeyvalq *headers = evhttp_request_get_output_headers(request);

	evhttp_add_header(headers, "Content-Type",
			  code == HTTP_OK ? "text/plain; version=0.0.4; charset=utf-8"
					  : "text/plain");
	evhttp_add_header(headers, "Connection", "close");
	if (evhttp_request_get_command(request) == EVHTTP_REQ_GET)
		evbuffer_add(evhttp_request_get_output_buffer(request), body, strlen(body));
	evhttp_send_reply(request, code, reason, NULL);
}

static void on_request(struct evhttp_request *request, void *context)
{
	struct http *http = context;
	const char *path = evhttp_uri_get_path(evhttp_request_get_evhttp_uri(request));

	if (is_over_rate(http))
		reply(request, TOO_MANY_REQUESTS, "Too Many Requests", "too many requests\n");
	else if (!path || strcmp(path, "/metrics") != 0)
		reply(request, HTTP_NOTFOUND, "Not Found", "uncoretop serves /metrics\n");
	else
		reply(request, HTTP_OK, "OK", http->site.page(http->site.context)->bytes);
}

static int resolve(const char *listen, struct addrinfo **found, struct error *err)
{
	const struct addrinfo hints = { .ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV };
	const char *colon = strrchr(listen, ':');
	bool bracketed = colon && *listen == '[' && colon[-1] == ']';
	uint64_t port;
	char *host;
	int status;

	if (!colon || colon == listen || (!bracketed && strchr(listen, ':') != colon) ||
	    !parse_u64(colon + 1, &port) || port > UINT16_MAX)
		return error_set(err, ERROR_USAGE,
				 "--listen takes ADDR:PORT, such as 127.0.0.1:9747 or [::1]:9747, "
				 "or 0.0.0.0:9747 for every interface; not '%.80s'",
				 listen);
	host = xstrndup(listen + bracketed, (size_t)(colon - listen) - (bracketed ? 2 : 0));
	status = getaddrinfo(host, colon + 1, &hints, found);
	free(host);
	if (status != 0)
		return error_set(err, ERROR_USAGE, "cannot listen on %.80s: %s", listen,
				 gai_strerror(status));
	return 0;
}

static char *url_of(int fd)
{
	struct sockaddr_storage address = { 0 };
	socklen_t size = sizeof(address);
	char host[NI_MAXHOST] = "", port[NI_MAXSERV] = "";

	getsockname(fd, (struct sockaddr *)&address, &size);
	getnameinfo((struct sockaddr *)&address, size, host, sizeof(host), port, sizeof(port),
		    NI_NUMERICHOST | NI_NUMERICSERV);
	return xasprintf(strchr(host, ':') ? "http://[%s]:%s/metrics" : "http://%s:%s/metrics",
			 host, port);
}

static struct evconnlistener *listen_on(struct event_base *base, const char *listen,
					struct error *err)
{
	struct evconnlistener *listener;
	struct addrinfo *found;

	if (resolve(listen, &found, err) < 0)
		return NULL;
	listener = evconnlistener_new_bind(
		base, NULL, NULL, LEV_OPT_CLOSE_ON_FREE | LEV_OPT_CLOSE_ON_EXEC | LEV_OPT_REUSEABLE,
		BACKLOG, found->ai_addr, (int)found->ai_addrlen);
	if (!listener)
		error_fill(err, -EADDRNOTAVAIL, "cannot listen on %.80s: %s", listen,
			   strerror(errno));
	freeaddrinfo(found);
	return listener;
}

static void on_wake(evutil_socket_t fd, short what, void *http)
{
	(void)fd;
	((struct http *)http)->stopped |= (what & EV_SIGNAL) != 0;
}

static void add_events(struct http *http)
{
	struct event_base *base = http->base;

	http->wakers[0] = event_new(base, http->site.wake_fd, EV_READ | EV_PERSIST, on_wake, http);
	http->wakers[1] = evsignal_new(base, SIGINT, on_wake, http);
	http->wakers[2] = evsignal_new(base, SIGTERM, on_wake, http);
	for (size_t i = 0; i < ARRAY_SIZE(http->wakers); i++)
		event_add(http->wakers[i], NULL);
	for (size_t i = 0; i < HTTP_CONNECTION_LIMIT; i++)
		http->connections[i].deadline =
			evtimer_new(base, on_deadline, &http->connections[i]);
	signal(SIGPIPE, SIG_IGN);
}

struct http *http_open(struct http_site site, struct error *err)
{
	struct event_base *base = event_base_new();
	struct evconnlistener *listener;
	struct http *http;

	if (!base) {
		error_fill(err, -EIO, "cannot wait for requests: %s", strerror(errno));
		return NULL;
	}
	listener = listen_on(base, site.listen, err);
	if (!listener) {
		event_base_free(base);
		return NULL;
	}
	http = xcalloc(1, sizeof(*http));
	*http = (struct http){ .site = site,
			       .base = base,
			       .server = evhttp_new(base),
			       .listener = listener,
			       .url = url_of(evconnlistener_get_fd(listener)) };
	add_events(http);
	evhttp_set_allowed_methods(http->server, EVHTTP_REQ_GET | EVHTTP_REQ_HEAD);
	evhttp_set_max_headers_size(http->server, HTTP_HEAD_LIMIT);
	evhttp_set_max_body_size(http->server, 0);
	evhttp_set_bevcb(http->server, on_connection, http);
	evhttp_set_gencb(http->server, on_request, http);
	evhttp_bind_listener(http->server, listener);
	evconnlistener_set_error_cb(listener, on_accept_error);
	return http;
}

void http_close(struct http *http)
{
	for (size_t i = 0; i < HTTP_CONNECTION_LIMIT; i++) {
		end_connection(&http->connections[i]);
		event_free(http->connections[i].deadline);
	}
	for (size_t i = 0; i < ARRAY_SIZE(http->wakers); i++)
		event_free(http->wakers[i]);
	evhttp_free(http->server);
	event_base_free(http->base);
	free(http->url);
	free(http);
}

const char *http_url(const struct http *http)
{
	return http->url;
}

/*
 * evhttp drops a reply when it reads the end of the request stream, but a client such as `nc -N`
 * closes its side and still listens. So evhttp may not read once a reply is queued. Further bytes
 * are discarded here, because closing a socket with unread bytes resets the connection.
 */
static void protect_reply(struct bufferevent *stream)
{
	char unread[HTTP_HEAD_LIMIT];

	if (evbuffer_get_length(bufferevent_get_output(stream)) == 0)
		return;
	bufferevent_disable(stream, EV_READ);
	recv(bufferevent_getfd(stream), unread, sizeof(unread), MSG_DONTWAIT);
}

bool http_step(struct http *http)
{
	event_base_loop(http->base, EVLOOP_ONCE);
	for (size_t i = 0; i < HTTP_CONNECTION_LIMIT; i++)
		if (is_open(&http->connections[i]))
			protect_reply(http->connections[i].stream);
		else
			end_connection(&http->connections[i]);
	evconnlistener_enable(http->listener);
	return !http->stopped;
}
