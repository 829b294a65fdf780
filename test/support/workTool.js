// A scripted server whose one tool is `work`, and the step that calls it.
const { tool } = require('./plainServer');
const { httpStatus, startScripted, text } = require('./scriptedServer');
const { mcpClient } = require('./workflows');

const AUTO_MAP = { inputMode: 'form', toolForm: { mappingMode: 'autoMapInputData', value: {} } };

/** A node named "Call", with the default Output. */
function callStep(credential, toolName, parameters, settings) {
	const all = { operation: 'executeTool', toolName, ...parameters };
	return mcpClient('Call', credential, all, settings);
}

/** `answer(args)` gives what a method of `startScripted` gives. `sent` has each call's arguments. */
async function startWorkTool(answer, { properties, required, methods = {} } = {}) {
	const sent = [];
	const tools = [tool('work', { inputSchema: { type: 'object', properties, required } })];
	const server = await startScripted({
		...methods,
		'tools/list': (...request) => methods['tools/list']?.(...request) ?? { tools },
		'tools/call': ({ arguments: args }) => {
			sent.push(args);
			return answer(args);
		},
	});
	const credential = server.credential();
	const step = (parameters, settings) => callStep(credential, 'work', parameters, settings);
	return { ...server, sent, step };
}

/** After each `allowance` calls, it refuses all that come within the second that it asks for. */
async function startRateLimited(allowance) {
	const ran = [];
	const refused = [];
	let opensAt = 0;
	let left = allowance;
	const answer = ({ n }) => {
		if (left === 0) [left, opensAt] = [allowance, Date.now() + 900];
		if (Date.now() < opensAt) {
			refused.push(n);
			return httpStatus(429, { 'retry-after': '1' });
		}
		left--;
		ran.push(n);
		return text({ n });
	};
	const server = await startWorkTool(answer, { properties: { n: { type: 'integer' } } });
	return { ...server, ran, refused };
}

const PAGED_ROWS = Array.from({ length: 11 }, (_, id) => ({ id }));
const PAGE_STARTS = [0, 3, 5, 8, 10, 11];

const PAGE_PARAMETERS = { cursor: {}, page: {}, offset: {} };

/** `PAGED_ROWS` in five pages, by `cursor`, `page` or `offset`. */
function fivePages({ cursor = 'c1', page = Number(cursor.slice(1)), offset }) {
	const index = offset === undefined ? page - 1 : PAGE_STARTS.indexOf(offset);
	const rows = index < 5 ? PAGED_ROWS.slice(PAGE_STARTS[index], PAGE_STARTS[index + 1]) : [];
	return text({ data: { rows }, nextCursor: index < 4 ? `c${index + 2}` : null });
}

const hintsOf = ({ runData }) => (runData.Call[0].hints ?? []).map(({ message }) => message);

module.exports = {
	AUTO_MAP,
	PAGED_ROWS,
	PAGE_PARAMETERS,
	callStep,
	fivePages,
	hintsOf,
	startRateLimited,
	startWorkTool,
};
