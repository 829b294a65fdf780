// Values that may be null, have no type or are free-form, through each of n8n's model nodes.
const { createRequire } = require('node:module');
const { startN8n } = require('../../support/n8n');
const { listen, sendJson } = require('../../support/plainServer');
const { startScripted } = require('../../support/scriptedServer');
const { agent, chain, mcpToolkit, node } = require('../../support/workflows');

const Ajv = createRequire(require.resolve('@modelcontextprotocol/conformance/package.json'))('ajv');

const orNull = (schema) => ({ anyOf: [schema, { type: 'null' }] });
const properties = {
	owner: orNull({ type: 'string' }),
	due: orNull({ type: 'integer' }),
	first: {},
	second: {},
	third: {},
	filter: { type: 'object' },
	rows: { type: 'array', items: { type: 'object', additionalProperties: true } },
	query: { type: ['string', 'object'] },
};
const TOOLS = [
	{ name: 'save', inputSchema: { type: 'object', properties, required: Object.keys(properties) } },
	{ name: 'open', inputSchema: { type: 'object', additionalProperties: true } },
];
const MEANT = {
	owner: null,
	due: null,
	first: { a: 1 },
	second: 12,
	third: '12',
	filter: { n: { $gt: 2 } },
	rows: [{ sku: 'A' }],
	query: { q: [1] },
};
const AS_VALUES = { save: MEANT, open: { a: 1 } };
const AS_TEXT = {
	save: {
		owner: 'null',
		first: '{"a":1}',
		second: '12',
		third: '"12"',
		filter: '{"n": {"$gt": 2}}',
		rows: ['{"sku":"A"}'],
		query: '{"q":[1]}',
	},
	open: { arguments: '{"a":1}' },
};

const usage = { prompt_tokens: 1, completion_tokens: 1, input_tokens: 1, output_tokens: 1 };
const chatCompletions = {
	offered: ({ tools }) => tools.map((tool) => tool.function),
	reply: (call) => ({
		id: 'scripted',
		usage,
		choices: [
			{
				index: 0,
				finish_reason: call ? 'tool_calls' : 'stop',
				message: {
					role: 'assistant',
					content: call ? null : 'Done',
					tool_calls: call && [
						{
							id: 'call_1',
							type: 'function',
							function: { name: call.name, arguments: JSON.stringify(call.args) },
						},
					],
				},
			},
		],
	}),
};
const located = { __rl: true, mode: 'id', value: 'scripted' };

const PROVIDERS = {
	OpenAI: { ...chatCompletions, node: ['lmChatOpenAi', 1.2, { model: located }, 'openAiApi'] },
	"OpenAI's Responses API": {
		node: ['lmChatOpenAi', 1.3, { model: located }, 'openAiApi'],
		// In strict mode, which is the default there, a free-form object would have to stay empty.
		offered: ({ tools }) => tools.filter(({ strict }) => strict === false),
		reply: (call) => ({
			id: 'resp_1',
			object: 'response',
			status: 'completed',
			usage,
			output: [
				call
					? {
							type: 'function_call',
							id: 'fc_1',
							call_id: 'call_1',
							name: call.name,
							arguments: JSON.stringify(call.args),
						}
					: {
							type: 'message',
							id: 'msg_1',
							role: 'assistant',
							content: [{ type: 'output_text', text: 'Done', annotations: [] }],
						},
			],
		}),
	},
	Groq: { ...chatCompletions, node: ['lmChatGroq', 1, { model: 'scripted' }, 'groqApi'] },
	Anthropic: {
		node: ['lmChatAnthropic', 1.3, { model: located }, 'anthropicApi'],
		offered: ({ tools }) =>
			tools.map(({ name, input_schema }) => ({ name, parameters: input_schema })),
		reply: (call) => ({
			id: 'msg_1',
			type: 'message',
			role: 'assistant',
			usage,
			stop_reason: call ? 'tool_use' : 'end_turn',
			content: [
				call
					? { type: 'tool_use', id: 'call_1', name: call.name, input: call.args }
					: { type: 'text', text: 'Done' },
			],
		}),
	},
	Ollama: {
		node: ['lmChatOllama', 1, { model: 'scripted' }, 'ollamaApi'],
		offered: chatCompletions.offered,
		reply: (call) => ({
			done: true,
			message: {
				role: 'assistant',
				content: call ? '' : 'Done',
				tool_calls: call && [{ function: { name: call.name, arguments: call.args } }],
			},
		}),
	},
	Gemini: {
		node: ['lmChatGoogleGemini', 1, { modelName: 'models/gemini-2.5-flash' }, 'googlePalmApi'],
		args: AS_TEXT,
		offered: ({ tools }) => tools[0].functionDeclarations,
		reply: (call) => ({
			candidates: [
				{
					finishReason: 'STOP',
					content: { role: 'model', parts: [call ? { functionCall: call } : { text: 'Done' }] },
				},
			],
		}),
	},
};

let n8n, origin, answer;
beforeAll(async () => {
	({ origin } = await listen(({ body }, response) =>
		sendJson(response, 200, answer(JSON.parse(body))),
	));
	// Groq's node has no field for its address.
	n8n = await startN8n({ env: { GROQ_BASE_URL: origin } });
}, 240_000);

test.each(Object.keys(PROVIDERS))('%s can say each value, and the server gets it', async (name) => {
	const {
		node: [type, typeVersion, parameters, credentialType],
		offered,
		reply,
		args = AS_VALUES,
	} = PROVIDERS[name];
	const calls = Object.entries(args).map(([tool, given]) => ({
		name: `Sheet_${tool}`,
		args: given,
	}));
	const misfits = [];
	answer = (body) => {
		const call = calls.shift();
		// A provider holds its model to the offered schema.
		const schema =
			call && (offered(body).find((tool) => tool.name === call.name)?.parameters ?? false);
		const ajv = new Ajv({ strict: false, validateSchema: false });
		if (call && !ajv.validate(schema, call.args)) misfits.push([call.name, ajv.errorsText()]);
		return reply(call);
	};
	const server = await startScripted({ 'tools/list': () => ({ tools: TOOLS }) });
	const data = { apiKey: 'scripted', url: origin, host: origin, baseUrl: origin };
	const step = agent('Agent', { model: {}, tools: [mcpToolkit('Sheet', server.credential())] });
	step.subNodes.ai_languageModel = [
		node('Model', `@n8n/n8n-nodes-langchain.${type}`, parameters, {
			typeVersion,
			credentials: { [credentialType]: { type: credentialType, data } },
		}),
	];

	const execution = await n8n.run(chain(step));

	expect([execution.error?.message, misfits]).toEqual([undefined, []]);
	expect(server.received('tools/call').map(({ params }) => params.arguments)).toEqual([
		MEANT,
		{ a: 1 },
	]);
});
