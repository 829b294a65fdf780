// Takes six minutes: `npm run test:slow`.
const { call, said } = require('../engine/mcp/failures/support');
const { WIRES, startOddServer, timeoutOf } = require('../support/oddServers');

const MINUTE = 60_000;

test.concurrent.each(Object.entries(WIRES))(
	'over %s, a server may be silent for six minutes under a ten-minute time-out',
	async (_, wire) => {
		const { credential } = await startOddServer(wire, timeoutOf(10 * MINUTE));
		const output = await call(credential, 'wait', { ms: 6 * MINUTE, opensStream: true });
		expect(output).toEqual(said('finished'));
	},
	8 * MINUTE,
);
