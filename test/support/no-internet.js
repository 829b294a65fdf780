// Preload (node -r) for n8n, whose Agents look each model up on the internet. Any connection that
// would leave the machine fails before it begins, as if the host did not exist.
const { Socket } = require('node:net');

const LOOPBACK = /^(?:localhost|::1|127(?:\.\d+){3})$/;
const connect = Socket.prototype.connect;

Socket.prototype.connect = function (...args) {
	// The forms are (options), (port, host), (path), and Node's own ([options, listener]).
	const [first, second] = args.flat();
	const host = typeof first === 'object' ? first.host : second;
	if (typeof host !== 'string' || LOOPBACK.test(host)) return connect.apply(this, args);

	const error = new Error(`The tests' n8n stays on loopback, and does not connect to ${host}`);
	this.connecting = true;
	setImmediate(() => this.destroy(Object.assign(error, { code: 'ENOTFOUND', hostname: host })));
	return this;
};
