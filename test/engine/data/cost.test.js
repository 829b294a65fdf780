const { run } = require('../../support/engine');
const { text } = require('../../support/scriptedServer');
const { AUTO_MAP, startWorkTool } = require('../../support/workTool');
const { chain } = require('../../support/workflows');
const { ExecuteContext } = require('n8n-core');

/** Each copies the node or the workflow, evaluates expressions or asks the database. */
const COSTLY = ['getNode', 'getWorkflow', 'getNodeParameter', 'getCredentials', 'getContext'];

test('more items cost more calls of the tool, and no more of n8n', async () => {
	const spies = COSTLY.map((name) => jest.spyOn(ExecuteContext.prototype, name));
	const costOf = async (length) => {
		const server = await startWorkTool(text, { properties: { n: { type: 'integer' } } });
		const items = Array.from({ length }, (_, n) => ({ n }));
		jest.clearAllMocks();
		expect((await run(chain(server.step(AUTO_MAP)), { items })).json('Call')).toEqual(items);
		return [server.received('tools/list'), ...spies.map(({ mock }) => mock.calls)].map(
			(calls) => calls.length,
		);
	};

	const few = await costOf(2);

	expect(ExecuteContext.prototype.getCredentials).toHaveBeenCalledTimes(1);
	expect(await costOf(20)).toEqual(few);
});
