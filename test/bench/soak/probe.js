// Preload for the soak's n8n (node --expose-gc -r): reports on loopback what the process holds.
const { subscribe } = require('node:diagnostics_channel');
const http = require('node:http');
const { isMainThread } = require('node:worker_threads');
const { isAlive } = require('../../support/processes');

const sockets = new Set();
let socketsSeen = 0;

subscribe('net.client.socket', ({ socket }) => {
	socketsSeen++;
	sockets.add(socket);
	socket.once('close', () => sockets.delete(socket));
});

let servers = [];
let mostServers = 0;

subscribe('child_process', ({ process: child }) =>
	child.once('spawn', () => {
		if (!child.spawnargs.includes('--transport=stdio')) return;
		servers = [...servers, child.pid].filter(isAlive);
		mostServers = Math.max(mostServers, servers.length);
	}),
);

function report(_, response) {
	globalThis.gc();
	response.end(
		JSON.stringify({
			heap: process.memoryUsage().heapUsed,
			external: process.memoryUsage().external,
			socketsSeen,
			mostServers,
			remotePorts: [...sockets].map(({ remotePort }) => remotePort),
			runs: globalThis.mcpToolkitState3?.registry?.byId.size,
		}),
	);
}

if (isMainThread)
	http.createServer(report).listen(process.env.SOAK_PROBE_PORT, '127.0.0.1').unref();
