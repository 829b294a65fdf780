// The end-to-end tests cover today's n8n. This is one whose private fields have moved.
const { keepIdArgument } = require('../../../nodes/n8n/workarounds/idArgument');
const { keepHistoriesApart } = require('../../../nodes/n8n/workarounds/sharedHistory');

const AGENT = { name: 'Agent', type: 'langchain.agent', typeVersion: 3.1 };
const ONE_AT_A_TIME = /agent was stopped.*Loop Over Items/;

/** The agent's entry on the engine's stack, after a turn with one call. */
function entryAfter(turn) {
	const action = { input: { id: 'A-17' }, metadata: { itemIndex: 1 } };
	const subNodeExecutionData = {
		actions: [{ action, nodeName: 'Kit', runIndex: turn - 1 }],
		metadata: { iterationCount: turn, previousRequests: Array(turn - 1).fill('step') },
	};
	return { node: { ...AGENT }, metadata: { nodeWasResumed: true, subNodeExecutionData } };
}

function secondTurn(itemCount = 2) {
	const items = Array(itemCount).fill({ json: {} });
	return {
		executeData: entryAfter(1),
		connectionInputData: items,
		getInputData: () => items,
		runExecutionData: { resultData: { runData: {} }, executionData: { nodeExecutionStack: [] } },
		workflow: { nodes: {}, connectionsBySourceNode: {}, connectionsByDestinationNode: {} },
	};
}

function without(root, path) {
	const keys = path.split('.');
	delete keys.slice(0, -1).reduce((owner, key) => owner[key], root)[keys.at(-1)];
	return root;
}

/** Lets the engine queue the entry, and takes the third turn. */
function takeThirdTurn(context, entry) {
	const stack = context.runExecutionData.executionData.nodeExecutionStack;
	stack.unshift(entry);
	keepHistoriesApart({ ...context, executeData: stack.shift() });
}

const REQUEST = 'metadata.subNodeExecutionData';
const IN_ENTRY = [
	REQUEST,
	`${REQUEST}.actions`,
	`${REQUEST}.actions.0.action.metadata.itemIndex`,
	`${REQUEST}.metadata`,
	`${REQUEST}.metadata.previousRequests`,
];

test('the third turn holds the calls of both earlier ones, and no shared list', () => {
	const [context, entry] = [secondTurn(), entryAfter(2)];
	keepHistoriesApart(context);

	takeThirdTurn(context, entry);

	expect(entry.metadata.subNodeExecutionData).toMatchObject({
		actions: [{ runIndex: 0 }, { runIndex: 1 }],
		metadata: { previousRequests: [] },
	});
});

test.each([
	'executeData',
	'executeData.node',
	'connectionInputData',
	'workflow',
	'runExecutionData.executionData',
	`executeData.${REQUEST}.metadata.iterationCount`,
	...IN_ENTRY.map((path) => `executeData.${path}`),
])('without %s, several items are refused and one is served', (path) => {
	expect(() => keepHistoriesApart(without(secondTurn(), path))).toThrow(ONE_AT_A_TIME);
	expect(() => keepHistoriesApart(without(secondTurn(1), path))).not.toThrow();
});

test.each(IN_ENTRY)('a later request without %s is refused', (path) => {
	const context = secondTurn();
	keepHistoriesApart(context);

	expect(() => takeThirdTurn(context, without(entryAfter(2), path))).toThrow(ONE_AT_A_TIME);
});

test('a request that the engine queued in another way is refused', () => {
	const context = secondTurn();
	keepHistoriesApart(context);

	const unmended = { ...context, executeData: entryAfter(2) };
	expect(() => keepHistoriesApart(unmended)).toThrow(ONE_AT_A_TIME);
});

test('a sub-agent that cannot see its lead is refused', () => {
	const context = { getInputData: () => [{ json: { toolCallId: 'call_1' } }] };
	expect(() => keepHistoriesApart(context)).toThrow(ONE_AT_A_TIME);
});

test.each([{ executeOnce: true }, { typeVersion: 2.2 }])(
	'an agent with %j is left alone',
	(node) => {
		const context = without(secondTurn(), 'runExecutionData.executionData');
		Object.assign(context.executeData.node, node);
		expect(() => keepHistoriesApart(context)).not.toThrow();
	},
);

test.each([
	'runIndex',
	'runExecutionData.resultData',
	'runExecutionData.executionData',
	`runExecutionData.executionData.nodeExecutionStack.0.${REQUEST}`,
	`runExecutionData.executionData.nodeExecutionStack.0.${REQUEST}.actions.0.action.input`,
])('without %s, only the reminder of an `id` is lost', (path) => {
	const rememberedAfter = (change) => {
		const entry = entryAfter(1);
		const { input } = entry.metadata.subNodeExecutionData.actions[0].action;
		const run = { inputOverride: { ai_tool: [[{ json: { ...input } }]] } };
		const runExecutionData = {
			resultData: { runData: { Kit: [run] } },
			executionData: { nodeExecutionStack: [entry] },
		};
		keepIdArgument(change({ node: { name: 'Kit' }, runIndex: 0, runExecutionData }));
		return input;
	};

	expect(rememberedAfter((context) => context)).toEqual({ id: 'A-17', 'id (as sent)': 'A-17' });
	expect(rememberedAfter((context) => without(context, path))).toEqual({ id: 'A-17' });
});
