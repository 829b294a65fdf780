// The end-to-end tests cover today's n8n. This is one whose private fields have moved.
const { assertAsReviewed } = require('../../../nodes/n8n/review');

const item = (json) => ({ ai_tool: [[{ json }]] });

function approvedContext(consumer = 'Review') {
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
			nodes: { Run: node, Review: { type: 'chatHitlTool' }, Agent: { type: 'agent' } },
			connectionsBySourceNode: { Run: { ai_tool: [[{ node: consumer }]] } },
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
])('behind review, nothing runs without %s', (path) => {
	const context = approvedContext();
	assertAsReviewed(context);

	const keys = path.split('.');
	delete keys.slice(0, -1).reduce((owner, key) => owner[key], context)[keys.at(-1)];

	expect(() => assertAsReviewed(context)).toThrow('Nothing was run');
});

test('a node that is not behind review needs no run data', () => {
	const context = { ...approvedContext('Agent'), runExecutionData: undefined };
	expect(() => assertAsReviewed(context)).not.toThrow();
});
