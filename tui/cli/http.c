/* Runs libevent's HTTP server from our event loop, and limits its connections and requests. */
#include "tui/cli/http.h"

#include <errno.h>
#include <event2/buffer.h>
#include <event2/bufferevent.h>
#include <event2/event.h>
#include <event2/http.h>
#include <event2/listener.h>
#include <netdb.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "backend/base/clock.h"

enum { TOO_MANY_REQUESTS = 429, BACKLOG = 128, ACCEPT_RETRY_MS = 100 };

/*
 * evhttp 2.1 does not limit connections, and its timeout restarts with every byte. We therefore
 * create each connection's bufferevent ourselves and keep a reference, so that we can close it.
 */
struct connection {
	struct bufferevent *stream; /* NULL if the slot is free */
	int64_t opened_ns;
};

struct http {
	struct http_site site;
	struct event_base *base;
	struct evhttp *server;
	struct evconnlistener *listener; /* owned by `server` */
	struct event *signals[2];
	bool stopped;
	char *url;
	struct connection connections[HTTP_CONNECTION_LIMIT];
	int64_t second_ns; /* start of the second that `requests` counts */
	int requests;
};

/* evhttp removes its callbacks from a stream when it has finished with the connection. */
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
	*connection = (struct connection){ 0 };
}

static int64_t deadline_ns(const struct http *http, const struct connection *connection)
{
	return connection->opened_ns + http->site.deadline_ms * NS_PER_MS;
}

static struct bufferevent *on_connection(struct event_base *base, void *context)
{
	struct http *http = context;
	struct connection *oldest = http->connections;

	/* We accept one connection per step, so that a flood cannot delay other work. */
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
	/* Without a limit, evhttp would buffer all that a client sends during the reply. */
	bufferevent_setwatermark(oldest->stream, EV_READ, 0, 2 * (size_t)HTTP_HEAD_LIMIT);
	return oldest->stream;
}

/* When descriptors run out the listener stays readable, so we pause to avoid a busy loop. */
static void on_accept_error(struct evconnlistener *listener, void *context)
{
	(void)listener, (void)context;
	poll(NULL, 0, ACCEPT_RETRY_MS);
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
	int64_t now_ns = clock_ns(CLOCK_MONOTONIC);

	if (now_ns - http->second_ns >= NS_PER_S) {
		http->second_ns = now_ns;
		http->requests = 0;
	}
	if (++http->requests > HTTP_RATE_LIMIT)
		reply(request, TOO_MANY_REQUESTS, "Too Many Requests", "too many requests\n");
	else if (!path || strcmp(path, "/metrics") != 0)
		reply(request, HTTP_NOTFOUND, "Not Found", "uncoretop serves /metrics\n");
	else
		reply(request, HTTP_OK, "OK", http->site.page(http->site.context)->bytes);
}

static int listen_on(struct http *http, struct error *err)
{
	const struct addrinfo hints = { .ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV };
	const char *listen = http->site.listen;
	const char *colon = strrchr(listen, ':');
	bool bracketed = colon && *listen == '[' && colon[-1] == ']';
	const char *service = colon ? colon + 1 : listen;
	struct addrinfo *found;
	uint64_t port;
	char *host;
	int status;

	if (colon == listen || (!bracketed && strchr(listen, ':') != colon) ||
	    !parse_u64(service, &port) || port > UINT16_MAX)
		return error_set(
			err, ERROR_USAGE,
			"--listen takes ADDR:PORT, such as [::1]:9747, a port on 127.0.0.1, "
			"or 0.0.0.0:9747 for every interface; not '%.80s'",
			listen);
	host = colon ? xstrndup(listen + bracketed, (size_t)(colon - listen) - (bracketed ? 2 : 0))
		     : xstrdup("127.0.0.1");
	status = getaddrinfo(host, service, &hints, &found);
	free(host);
	if (status != 0)
		return error_set(err, ERROR_USAGE, "cannot listen on %.80s: %s", listen,
				 gai_strerror(status));
	http->listener = evconnlistener_new_bind(http->base, NULL, NULL,
						 LEV_OPT_CLOSE_ON_FREE | LEV_OPT_CLOSE_ON_EXEC |
							 LEV_OPT_REUSEABLE,
						 BACKLOG, found->ai_addr, (int)found->ai_addrlen);
	if (!http->listener)
		status = error_set(err, -EADDRNOTAVAIL, "cannot listen on %.80s: %m", listen);
	freeaddrinfo(found);
	return status;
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

static void on_signal(evutil_socket_t number, short what, void *http)
{
	(void)number, (void)what;
	((struct http *)http)->stopped = true;
}

struct http *http_open(struct http_site site, struct error *err)
{
	struct http *http = xcalloc(1, sizeof(*http));

	*http = (struct http){ .site = site, .base = event_base_new() };
	if (!http->base)
		error_fill(err, -EIO, "cannot wait for requests: %m");
	else if (listen_on(http, err) < 0)
		event_base_free(http->base);
	if (!http->listener) {
		free(http);
		return NULL;
	}
	http->server = evhttp_new(http->base);
	http->url = url_of(evconnlistener_get_fd(http->listener));
	for (size_t i = 0; i < ARRAY_SIZE(http->signals); i++) {
		http->signals[i] =
			evsignal_new(http->base, i == 0 ? SIGINT : SIGTERM, on_signal, http);
		event_add(http->signals[i], NULL);
	}
	signal(SIGPIPE, SIG_IGN);
	evhttp_set_allowed_methods(http->server, EVHTTP_REQ_GET | EVHTTP_REQ_HEAD);
	evhttp_set_max_headers_size(http->server, HTTP_HEAD_LIMIT);
	evhttp_set_max_body_size(http->server, 0);
	evhttp_set_bevcb(http->server, on_connection, http);
	evhttp_set_gencb(http->server, on_request, http);
	evhttp_bind_listener(http->server, http->listener);
	evconnlistener_set_error_cb(http->listener, on_accept_error);
	return http;
}

void http_close(struct http *http)
{
	for (size_t i = 0; i < HTTP_CONNECTION_LIMIT; i++)
		end_connection(&http->connections[i]);
	for (size_t i = 0; i < ARRAY_SIZE(http->signals); i++)
		event_free(http->signals[i]);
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

static int wait_on_event(const struct event_base *base, const struct event *event, void *wait)
{
	int pending = event_pending(event, EV_READ | EV_WRITE, NULL);

	(void)base;
	if (pending)
		loop_wait_on(wait, event_get_fd(event),
			     (short)((pending & EV_READ ? POLLIN : 0) |
				     (pending & EV_WRITE ? POLLOUT : 0)));
	return 0;
}

void http_prepare(struct http *http, struct loop_wait *wait)
{
	event_base_foreach_event(http->base, wait_on_event, wait);
	if (event_base_get_num_events(http->base, EVENT_BASE_COUNT_ACTIVE) > 0)
		wait->deadline_ns = 0;
	for (size_t i = 0; i < HTTP_CONNECTION_LIMIT; i++)
		if (http->connections[i].stream)
			wait->deadline_ns =
				MIN(wait->deadline_ns, deadline_ns(http, &http->connections[i]));
}

bool http_step(struct http *http)
{
	int64_t now_ns = clock_ns(CLOCK_MONOTONIC);

	event_base_loop(http->base, EVLOOP_ONCE | EVLOOP_NONBLOCK);
	for (size_t i = 0; i < HTTP_CONNECTION_LIMIT; i++) {
		struct connection *connection = &http->connections[i];

		if (is_open(connection) && now_ns < deadline_ns(http, connection))
			protect_reply(connection->stream);
		else
			end_connection(connection);
	}
	evconnlistener_enable(http->listener);
	return !http->stopped;
}
