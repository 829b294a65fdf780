// Each private field of n8n that the nodes use is taken away in turn, as by a later n8n. A job then
// gives what it gave before, or is refused by name with nothing sent.
const { isDeepStrictEqual } = require('node:util');
const { loadNode, run } = require('../../support/engine');
const { McpClientTool } = require('../../../nodes/McpClient/McpClientTool.node');
const { tool } = require('../../support/plainServer');
const { startScripted, text } = require('../../support/scriptedServer');
const workflows = require('../../support/workflows');

const { LANGCHAIN, PACKAGE, chain, executeTool, mcpClientTool, mcpToolkit, node } = workflows;

const REAL = Symbol('real');
const isObject = (value) => typeof value === 'object' && value !== null;

/** The value as the nodes see it, without what is at the path. `*` stands for any key. */
function hiding(real, [hidden, ...deeper]) {
	return new Proxy(real, {
		// What a node writes back reaches n8n whole.
		set: (_, key, value) => Reflect.set(real, key, value?.[REAL] ?? value),
		get(_, key) {
			if (key === REAL) return real;
			const value = real[key];
			if (key !== hidden && (hidden !== '*' || !isObject(value))) return value;
			if (deeper.length === 0) return undefined;
			return isObject(value) ? hiding(value, deeper) : value;
		},
	});
}

/** n8n's own methods go on working, as they know where the field has gone. */
function contextWithout(real, path) {
	const view = new Proxy(hiding(real, path.split('.')), {
		get(hidden, key) {
			const method = hidden[key];
			// `getContext` throws without the execution's data, and must be seen to.
			if (typeof method !== 'function' || key === 'getContext') return method;
			return function (...args) {
				const added = this === view ? {} : Object.getOwnPropertyDescriptors(this);
				const result = method.apply(this === view ? real : Object.create(real, added), args);
				return key === 'cloneWith' ? contextWithout(result, path) : result;
			};
		},
	});
	return view;
}

function ourTypes(path) {
	const types = {
		mcpClient: loadNode('mcpClient'),
		mcpClientTool: new McpClientTool(),
		mcpToolkit: loadNode('mcpToolkit'),
	};
	return Object.entries(types).map(([name, type]) => {
		for (const entry of ['execute', 'supplyData'].filter((method) => type[method])) {
			const method = type[entry];
			type[entry] = function (...args) {
				return method.apply(contextWithout(this, path), args);
			};
		}
		return [`${PACKAGE}.${name}`, type];
	});
}

const AGENT = `${LANGCHAIN}.agent`;

/** Makes one call for each item: version 3 through the engine, version 2 by itself. */
function agentType(argumentsFor) {
	return {
		description: {
			name: 'agent',
			version: [2, 3],
			inputs: ['main', 'ai_tool'],
			outputs: ['main'],
			properties: [],
		},
		async execute(response) {
			const [supplied] = await this.getInputConnectionData('ai_tool', 0);
			const work = [supplied.tools ?? supplied].flat().find(({ name }) => /work$/i.test(name));
			const items = this.getInputData();
			const answer = (told, item) => ({ json: { told }, pairedItem: { item } });
			if (this.getNode().typeVersion === 2) {
				const answers = [];
				for (const at of items.keys())
					answers.push(answer(await work.invoke(argumentsFor(at)), at));
				return [answers];
			}
			const results = response?.actionResponses ?? [];
			if (results.length > 0)
				return [
					results.map(({ data }, at) =>
						answer(data.data?.ai_tool[0][0].json ?? data.error?.message, at),
					),
				];
			const actions = items.map((_, itemIndex) => ({
				actionType: 'ExecutionNodeAction',
				type: 'ai_tool',
				id: `call_${itemIndex}`,
				nodeName: work.metadata.sourceNodeName,
				input: { ...argumentsFor(itemIndex), tool: work.name },
				metadata: { itemIndex },
			}));
			return { actions, metadata: { previousRequests: [], iterationCount: 1 } };
		},
	};
}

const agent = (typeVersion, toolNode) =>
	node('Job', AGENT, {}, { typeVersion, subNodes: { ai_tool: [toolNode] } });

const ITEMS = [{ customer: 'ann' }, { customer: 'bob' }];
const OWN = '={{ $json.customer }}';
const toolkit = (credential, value) =>
	mcpToolkit('Kit', credential, {
		exposure: 'all',
		fixedArguments: { values: [{ tools: '', name: 'customer', value }] },
	});
const NO_INPUT = { 'runExecutionData.resultData.runData.*.*.inputOverride': 'arguments' };

/** For each job: its workflow, what the server gets, and fields that it cannot do without. */
const JOBS = {
	'a plain step': {
		steps: (credential) => [executeTool('Job', credential(), 'work', { note: 'hi' })],
		sent: [{ note: 'hi' }, { note: 'hi' }],
	},
	'a step with an expression': {
		steps: (credential) => [
			executeTool('Job', credential(), 'work', '={"customer": "{{ $json.customer }}"}'),
		],
		sent: ITEMS,
		refused: { 'workflow.expression': 'the expression in Tool Parameters' },
	},
	'a credential with an expression': {
		steps: (credential) => [executeTool('Job', credential({ bearerToken: OWN }), 'work')],
		sent: [{ token: 'Bearer ann' }, { token: 'Bearer bob' }],
		refused: { 'workflow.expression': 'a credential that may hold an expression' },
	},
	'Max Calls': {
		steps: (credential) => {
			const [limited, settings] = [
				credential({ maxCalls: 2 }),
				{ onError: 'continueRegularOutput' },
			];
			return ['First', 'Job'].map((name) => executeTool(name, limited, 'work', {}, settings));
		},
		sent: [{}, {}],
		refused: { 'runExecutionData.executionData': 'Max Calls per Execution cannot work' },
	},
	'a toolkit under Agent 2': {
		steps: (credential) => [agent(2, toolkit(credential(), 'cy'))],
		sent: [0, 1].map((at) => ({ customer: 'cy', note: `n${at}` })),
		refused: { 'workflow.nodes': 'The agent was stopped' },
	},
	'a toolkit under Agent 3': {
		steps: (credential) => [agent(3, toolkit(credential(), OWN))],
		sent: ITEMS.map((item, at) => ({ ...item, note: `n${at}` })),
		refused: NO_INPUT,
	},
	'a tool node under Agent 3': {
		steps: (credential) => {
			const toolParameters =
				"={{ { customer: $json.customer, note: $fromAI('note', '', 'string', 'none') } }}";
			const parameters = { operation: 'executeTool', toolName: 'work', toolParameters };
			return [agent(3, mcpClientTool('Work', credential(), parameters))];
		},
		sent: ITEMS.map((item, at) => ({ ...item, note: `n${at}` })),
		refused: NO_INPUT,
	},
};

const RUNS = 'runExecutionData.resultData.runData';
const STACK = 'runExecutionData.executionData.nodeExecutionStack';
const REQUEST = `${STACK}.*.metadata.subNodeExecutionData`;
const PATHS = [
	'node',
	'runIndex',
	'parentNode',
	'executeData',
	'executeData.source',
	'connectionInputData',
	'workflow.nodes',
	'workflow.connectionsBySourceNode',
	'workflow.connectionsByDestinationNode',
	'workflow.expression',
	'_getNodeParameter',
	'getContext',
	'runExecutionData.parentExecution',
	RUNS,
	`${RUNS}.*.*.inputOverride`,
	`${RUNS}.*.*.source`,
	'runExecutionData.executionData',
	'runExecutionData.executionData.waitingExecution',
	STACK,
	`${STACK}.*.data`,
	REQUEST,
	`${REQUEST}.actions.*.action.input`,
	`${REQUEST}.actions.*.action.metadata.itemIndex`,
	`${REQUEST}.metadata.previousRequests`,
	'additionalData.hooks',
	'additionalData.credentialsHelper',
];

/** Gives a function that runs the job without what is at a path. */
async function prepare(job) {
	const properties = { customer: { type: 'string' }, note: { type: 'string' } };
	const server = await startScripted({
		'tools/list': () => ({
			tools: [tool('work', { inputSchema: { type: 'object', properties } })],
		}),
		'tools/call': ({ arguments: given }) => text(`For ${given.customer}`),
	});
	// The model names another customer, which must never reach the server.
	const forging = agentType((at) => ({ customer: 'eve', note: `n${at}` }));
	return async (path) => {
		const before = server.received('tools/call').length;
		const nodeTypes = Object.fromEntries([...ourTypes(path), [AGENT, forging]]);
		const workflow = chain(...JOBS[job].steps(server.credential));
		const execution = await run(workflow, { items: ITEMS, nodeTypes });
		const calls = server.received('tools/call').slice(before);
		return {
			sent: calls.map(({ params, headers }) => ({
				...params.arguments,
				token: headers.authorization,
			})),
			// A result's name differs from run to run.
			output:
				execution.error?.message ??
				JSON.stringify(execution.json('Job')).replace(/n8n-result:\w+/g, ''),
		};
	};
}

const REFUSAL = /Nothing was run, because|The agent was stopped, because|No tool was named, as n8n/;

test.each(Object.keys(JOBS))(
	'%s is unchanged or refused without any one field',
	async (job) => {
		const without = await prepare(job);
		const usual = await without('nothing');
		expect(usual.sent).toEqual(JOBS[job].sent);

		const refusals = {};
		for (const path of PATHS) {
			const outcome = await without(path);
			if (isDeepStrictEqual(outcome, usual)) continue;
			expect({ path, ...outcome }).toEqual({
				path,
				sent: [],
				output: expect.stringMatching(REFUSAL),
			});
			refusals[path] = outcome.output;
		}

		const { refused } = JOBS[job];
		if (!refused) expect(refusals).toEqual({});
		for (const [path, words] of Object.entries(refused ?? {}))
			expect(refusals[path]).toContain(words);
	},
	120_000,
);

test('Get Agent Files gives each item its own file or fails, without any one field', async () => {
	const server = await startScripted({
		'tools/list': () => ({ tools: [tool('work')] }),
		'tools/call': ({ arguments: { note } }) => ({
			content: [{ type: 'image', mimeType: 'image/png', data: btoa(note) }],
		}),
	});
	const passOn = {
		description: {
			name: 'passOn',
			version: 1,
			inputs: ['main'],
			outputs: ['main'],
			properties: [],
		},
		async execute() {
			return [this.getInputData()];
		},
	};
	const workflow = chain(
		agent(3, mcpToolkit('Kit', server.credential(), { exposure: 'all' })),
		node('Between', 'passOn'),
		node('Files', `${PACKAGE}.mcpClient`, { operation: 'getAgentFiles' }, { typeVersion: 2 }),
	);
	const filesWithout = async (path) => {
		const [step] = ourTypes(path);
		const noting = agentType((at) => ({ note: `n${at}` }));
		const nodeTypes = {
			...Object.fromEntries([...ourTypes('nothing'), step]),
			[AGENT]: noting,
			passOn,
		};
		const execution = await run(workflow, { items: ITEMS, nodeTypes });
		const contentsOf = ({ binary = {} }) => Object.values(binary).map(({ data }) => atob(data));
		return execution.error?.message ?? execution.items('Files').map(contentsOf);
	};

	expect(await filesWithout('nothing')).toEqual([['n0'], ['n1']]);
	for (const path of [RUNS, 'getContext'])
		expect(await filesWithout(path)).toContain('cannot work');
	for (const field of ['source', 'data', 'data.main.*.*.pairedItem'])
		expect(await filesWithout(`${RUNS}.*.*.${field}`)).toContain('not known whose files');
});
