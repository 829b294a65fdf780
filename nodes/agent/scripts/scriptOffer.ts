// The tool that runs a model's script. What it takes to run one is loaded by the first.
import { labelOf } from '../descriptions';
import { RESULT_PREFIX } from '../resultStore';
import { SCRIPT, offeredNames } from '../toolkit/toolNames';
import type { RunnableOffer, Toolkit } from '../toolkit/toolkit';
import type { FindTool } from './scriptCalls';

const PURPOSE = `Runs JavaScript to filter, join, sum or reshape whole results. result(name) gives a result's data. saveFile(fileName, text) saves a file for the user or a tool. What you return gets a name too. No network or modules.`;
const EXAMPLE = `Example: const sums = {}; for (const row of result("${RESULT_PREFIX}…").rows) sums[row.city] = (sums[row.city] ?? 0) + Number(row.total); return sums;`;

const SCHEMA = {
	type: 'object',
	properties: { code: { type: 'string', description: 'The body of an async function' } },
	required: ['code'],
};

/** One toolkit offers it for the agent. So does each whose scripts may call, as they reach only its tools. */
export function scriptOffers(toolkit: Toolkit, findTool: FindTool): RunnableOffer[] {
	const { results, reader, scriptCalls, nodeName, toolNodeNames } = toolkit;
	if (!results || !(reader || scriptCalls)) return [];
	const calling = `await call(tool, args) gives the data of a tool of ${labelOf(nodeName)}, or throws.`;
	return [
		{
			name: offeredNames(nodeName, [SCRIPT], toolNodeNames)[0],
			description: [PURPOSE, ...(scriptCalls ? [calling] : []), EXAMPLE].join(' '),
			inputSchema: SCHEMA,
			async answer(settings, args) {
				const { runScript } = await import('./runScript');
				return await runScript(settings, results, findTool, args);
			},
		},
	];
}
