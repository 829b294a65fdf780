// The end-to-end tests cover today's n8n. This is one whose private fields have moved.
const { assertAsReviewed } = require('../../../nodes/n8n/review');
const { letChatCatchUp } = require('../../../nodes/n8n/workarounds/chatPoll');
const { lostCalls } = require('../../../nodes/n8n/workarounds/reviewedTurn');

const item = (json) => ({ ai_tool: [[{ json }]] });
const link = (kind, node) => ({ [kind]: [[{ node }]] });

function approvedContext(consumer = 'Review', reviewType = 'chatHitlTool') {
	const node = { name: 'Run', type: 'mcpClientTool' };
	const review = {
		inputOverride: item({ tool: 'Run', toolParameters: { id: 7 } }),
		data: item({ approved: true }),
	};
	const run = {
		inputOverride: item({ tool: 'Run', id: 7 }),
		source: [{ previousNode: consumer, previousNodeRun: 0 }],
	};
	return {
		node,
		getNode: () => node,
		runIndex: 0,
		runExecutionData: { resultData: { runData: { Review: [review], Run: [run] } } },
		workflow: {
			nodes: { Run: node, Review: { name: 'Review', type: reviewType } },
			connectionsBySourceNode: {
				Run: link('ai_tool', consumer),
				Review: link('ai_tool', 'Agent'),
				SubAgent: link('ai_tool', 'Agent'),
			},
			connectionsByDestinationNode: { SubAgent: link('ai_languageModel', 'Model') },
		},
	};
}

test.each([
	'node',
	'runIndex',
	'runExecutionData',
	'runExecutionData.resultData.runData.Run.0.source',
	'runExecutionData.resultData.runData.Run.0.inputOverride',
	'runExecutionData.resultData.runData.Review.0.inputOverride',
	'runExecutionData.resultData.runData.Review.0.data',
	'workflow',
	'workflow.nodes',
	'workflow.connectionsBySourceNode',
	'workflow.connectionsByDestinationNode',
])('behind review, nothing runs without %s', async (path) => {
	const context = approvedContext();
	assertAsReviewed(context);

	const keys = path.split('.');
	delete keys.slice(0, -1).reduce((owner, key) => owner[key], context)[keys.at(-1)];

	expect(() => assertAsReviewed(context)).toThrow('Nothing was run');
	expect(lostCalls(context)).toEqual([]);
	await expect(letChatCatchUp(context)).resolves.toBeUndefined();
});

test('behind a review node of an unknown type, nothing runs', () => {
	const context = approvedContext('Review', 'chatApproval');
	expect(() => assertAsReviewed(context)).toThrow(/Nothing was run.*whether a reviewer approved/);
});

test("a node that only passes our tools on is no review, as it runs them in the agent's place", () => {
	const context = approvedContext('Review', 'toolRouter');
	context.parentNode = context.workflow.nodes.Review;
	expect(() => assertAsReviewed(context)).not.toThrow();
});

test.each(['Agent', 'SubAgent'])('directly under %s, the check needs no run data', (consumer) => {
	const context = { ...approvedContext(consumer), runExecutionData: undefined };
	expect(() => assertAsReviewed(context)).not.toThrow();
});
