const { once } = require('node:events');
const http = require('node:http');
const net = require('node:net');
const { pipeline } = require('node:stream');
const { onCleanup } = require('./cleanup');
const { listen } = require('./plainServer');

/** A forward proxy that reaches the given port of 127.0.0.1 and nothing else. */
async function startProxy(port) {
	const proxy = await listen(async ({ method, url, headers, body }, response) => {
		if (new URL(url).port !== String(port)) return response.writeHead(403).end();
		const { pathname, search } = new URL(url);
		const onward = http.request(`http://127.0.0.1:${port}${pathname}${search}`, {
			method,
			headers: { ...headers, via: 'test-proxy' },
			agent: false,
		});
		const [reply] = await once(onward.end(body), 'response').catch(() => []);
		if (!reply) return response.writeHead(502).end();
		response.writeHead(reply.statusCode, reply.headers).flushHeaders();
		pipeline(reply, response, () => {});
	});
	proxy.server.on('connect', ({ method, url, headers }, socket) => {
		proxy.requests.push({ method, url, headers });
		onCleanup(() => socket.destroy());
		if (!url.endsWith(`:${port}`)) return socket.end('HTTP/1.1 403 Forbidden\r\n\r\n');
		socket.write('HTTP/1.1 200 OK\r\n\r\n');
		pipeline(socket, net.connect(port, '127.0.0.1'), socket, () => {});
	});
	return proxy;
}

module.exports = { startProxy };
