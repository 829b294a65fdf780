// Run both on the engine and in a real n8n: `host` is either.
const { environmentRows, headerRows } = require('../credentials');
const { waitUntilGone } = require('../processes');
const { startServer } = require('../servers');
const { chain, executeTool } = require('../workflows');

function describeCredentialsByItem(host) {
	async function whoami({ credential }, items) {
		const execution = await host.run(chain(executeTool('Call', credential, 'whoami')), { items });
		return execution.json('Call').map(({ result }) => JSON.parse(result.content[0].text));
	}

	describe('a credential with an expression', () => {
		const ITEMS = [{ n: 0 }, { n: 1, user: 'kim' }, { n: 2, user: 'lee' }, { n: 3 }];

		test.each([
			["$json.user ?? 'guest'", ['guest', 'kim', 'lee', 'guest']],
			["$input.all()[$itemIndex]?.json.user ?? 'guest'", ['guest', 'kim', 'lee', 'guest']],
			['$itemIndex % 2', ['0', '1', '0', '1']],
		])('gives each item its own value of %s', async (expression, expected) => {
			const fields = headerRows({ 'X-User': `={{ ${expression} }}` });

			const seen = await whoami(await startServer({ transport: 'http', fields }), ITEMS);

			expect(seen.map(({ headers }) => headers['x-user'])).toEqual(expected);
			expect(new Set(seen.map(({ session }) => session)).size).toBe(new Set(expected).size);
		});

		test('keeps one shared program for each value', async () => {
			const byTenant = environmentRows({ TENANT: '={{ $json.tenant }}' });
			const fields = { ...byTenant, reuse: 'shared', idleTimeout: 4000 };
			const server = await startServer({ fields });

			const seen = await whoami(
				server,
				[...'abab'].map((tenant) => ({ tenant })),
			);

			expect(seen.map(({ env }) => env.TENANT)).toEqual([...'abab']);
			expect(server.pids()).toHaveLength(2);
			await waitUntilGone(server.pids(), 20_000);
		});
	});
}

module.exports = { describeCredentialsByItem };
