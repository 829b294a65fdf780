// A server for each wire form of tasks. Its tool `work` ends when `poll` gives nothing.
const { tool } = require('./plainServer');
const { rpcError, startScripted, text } = require('./scriptedServer');

const WORKING = { taskId: 't1', status: 'working' };
const TASK_FORMS = {
	'2025-11-25': ({ result = text('report'), poll, interval = 50 }) =>
		startScripted(
			{
				'tools/list': () => ({ tools: [tool('work', { execution: { taskSupport: 'required' } })] }),
				'tools/call': ({ task }) =>
					task ? { task: { ...WORKING, pollInterval: interval } } : rpcError(-32601),
				'tasks/get': (_, at) => poll(at) ?? { ...WORKING, status: 'completed' },
				'tasks/result': () => result,
				'tasks/cancel': () => ({}),
			},
			{ capabilities: { tools: {}, tasks: { requests: { tools: { call: {} } } } } },
		),
	'2026-07-28': ({ result = text('report'), poll, interval = 50 }) =>
		startScripted(
			{
				'tools/call': ({ _meta }) =>
					JSON.stringify(_meta).includes('io.modelcontextprotocol/tasks')
						? { resultType: 'task', ...WORKING, pollIntervalMs: interval }
						: rpcError(-32021),
				'tasks/get': (_, at) => poll(at) ?? { ...WORKING, status: 'completed', result },
				'tasks/update': () => ({}),
				'tasks/cancel': () => ({}),
			},
			{ modern: true },
		),
};

module.exports = { TASK_FORMS, WORKING };
