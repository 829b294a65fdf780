// Preload (node -r) for third-party servers that would listen on every interface.
// Giving listen() a host would make it asynchronous, and some servers read their port at once.
const { Server } = require('node:net');

const listen = Server.prototype._listen2;

Server.prototype._listen2 = function (address, port, addressType, ...rest) {
	const isPipe = addressType === -1;
	if (isPipe) return listen.call(this, address, port, addressType, ...rest);
	return listen.call(this, '127.0.0.1', port, 4, ...rest);
};
