// What the stand-in model says. It picks tools of the sample server by a few words in the message.

/** @typedef {{ name: string, parameters?: { properties?: Record<string, unknown> } }} Tool */
/** @typedef {{ name: string, args: Record<string, unknown> }} Call */
/** @typedef {{ message: string, tools: Tool[], results: string[], isOneAtATime: boolean }} Turn */

const INTRODUCTION = 'I am a stand-in that follows a short script, not an AI model.';

/**
 * The calls to make, by the server's own names.
 * @param {string} message
 * @param {(name: string) => boolean} has
 * @returns {Call[]}
 */
function wantedCalls(message, has) {
	const url = /https?:\/\/\S+/.exec(message)?.[0];
	if (url && has('browser_navigate')) return [{ name: 'browser_navigate', args: { url } }];
	if (/\bbook\b/i.test(message) && has('book_flat')) {
		const ids = message.match(/\d+/g)?.slice(0, 3) ?? ['2'];
		return ids.map((id) => ({ name: 'book_flat', args: { flatId: Number(id), guest: 'Ana' } }));
	}
	if (/revenue/i.test(message) && has('list_payments'))
		return [{ name: 'list_payments', args: {} }];
	const city = /lisbon/i.test(message) ? 'Lisbon' : 'Bangkok';
	const customerId = /\bC\d\b/.exec(message)?.[0] ?? 'C1';
	const [search, bookings, look] = [
		{ name: 'search_flats', args: { city } },
		{ name: 'list_bookings', args: { customerId } },
		{ name: 'browser_snapshot', args: {} },
	];
	const inOrder = [search, bookings, look];
	if (/\b(see|page)\b/i.test(message) && !/flat/i.test(message)) inOrder.unshift(look);
	if (/booking/i.test(message)) inOrder.unshift(bookings);
	return inOrder.filter(({ name }) => has(name)).slice(0, 1);
}

/** @type {(tool: Tool, parameter: string) => boolean} */
const takes = (tool, parameter) => parameter in (tool.parameters?.properties ?? {});

/**
 * The calls as the agent offers the tools: each by itself, behind review, or to list and call.
 * @param {string} message
 * @param {Tool[]} tools
 * @returns {{ calls: Call[], lookUp?: Call }}
 */
function plan(message, tools) {
	const caller = tools.find((tool) => takes(tool, 'tool_name'));
	const lister = tools.find((tool) => takes(tool, 'query'));
	if (caller && lister) {
		const wanted = wantedCalls(message, () => true);
		return {
			lookUp: { name: lister.name, args: { query: wanted[0].name } },
			calls: wanted.map(({ name, args }) => ({
				name: caller.name,
				args: { tool_name: name, tool_parameters: JSON.stringify(args) },
			})),
		};
	}
	/** @param {string} name */
	const offered = (name) => tools.filter((tool) => tool.name.endsWith(name)).slice(0, 1);
	const calls = wantedCalls(message, (name) => offered(name).length > 0).flatMap(({ name, args }) =>
		offered(name).map((tool) => ({
			name: tool.name,
			args: takes(tool, 'toolParameters')
				? { toolParameters: args, hitlParameters: {} }
				: Object.fromEntries(Object.entries(args).filter(([key]) => takes(tool, key))),
		})),
	);
	return { calls };
}

/**
 * A tool's words, without the item that n8n wraps them in.
 * @param {string} result
 */
function unwrap(result) {
	try {
		const [item] = JSON.parse(result);
		const words = item.response ?? item.result?.content?.[0]?.text ?? item;
		return typeof words === 'string' ? words : JSON.stringify(words);
	} catch {
		return result;
	}
}

/**
 * The script that sums the payments, which are too many to read.
 * @param {Omit<Turn, 'isOneAtATime'>} turn
 * @returns {Call[]}
 */
function summing({ message, tools, results }) {
	const runner = tools.find((tool) => tool.name.endsWith('run_script'));
	const name = /n8n-result:\w+/.exec(results.join())?.[0];
	if (!runner || !name || !/revenue/i.test(message)) return [];
	const code = `const sums = {};
for (const row of result("${name}").payments) {
	const group = row.${/flat/i.test(message) ? 'flat' : 'city'};
	sums[group] = (sums[group] ?? 0) + row.amount;
}
return sums;`;
	return [{ name: runner.name, args: { code } }];
}

/**
 * The next calls, or the answer. As real models do, it makes calls together unless it may not.
 * @param {Turn} turn
 * @returns {Call[] | string}
 */
function nextTurn({ message, tools, results, isOneAtATime }) {
	const { calls, lookUp } = plan(message, tools);
	if (calls.length === 0) {
		return `${INTRODUCTION} I know only the sample server's tools. For others, put in a real model.`;
	}
	if (lookUp && results.length === 0) return [lookUp];
	const answers = results.slice(lookUp ? 1 : 0);
	calls.push(...summing({ message, tools, results: answers }));
	const left = calls.slice(answers.length);
	if (left.length > 0) return isOneAtATime ? left.slice(0, 1) : left;
	const reports = calls.map(
		({ name }, at) =>
			`\`${name}\` gave me:\n\n${unwrap(answers[at]).replace(/\n\[This result: .*\]/, '')}`,
	);
	const isSummed = calls.at(-1)?.name.endsWith('run_script');
	return [INTRODUCTION, ...reports.slice(isSummed ? -1 : 0)].join('\n\n');
}

module.exports = { nextTurn };
