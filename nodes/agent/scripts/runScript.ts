// A model's script: what it can reach, and what the model is told of its run.
import { plainFileName } from '../../data/binary';
import { Fault, type JsonObject, asText, capText, messageOf, unfence } from '../../util';
import { present } from '../firstLook';
import { wholeText } from '../fitResult';
import { type ResultStore, dataIn } from '../resultStore';
import type { Toolkit } from '../toolkit/toolkit';
import { FILE_PREFIX } from '../withoutBase64';
import { type ScriptHost, runInSandbox } from './sandbox';
import { ScriptCalls } from './scriptCalls';

function resultData(results: ResultStore, name: unknown): unknown {
	const stored = results.get(asText(name).trim());
	if (!stored.link) return dataIn(stored);
	throw new Fault('invalid-arguments', 'This link has not been read. Read it with read_result.');
}

async function saveFile({ files }: Toolkit, given: unknown, text: unknown): Promise<string> {
	const name = typeof given === 'string' ? plainFileName(given) : undefined;
	if (name === undefined || typeof text !== 'string') {
		throw new Fault(
			'invalid-arguments',
			'saveFile takes a file name and a text, as in saveFile("rows.json", JSON.stringify(rows)).',
		);
	}
	const id = await files.save(name, text);
	if (id !== undefined) return FILE_PREFIX + id;
	throw new Fault('limit', 'The file was not saved, as this run keeps no more files.');
}

/** What a script returns is a result like a tool's, with a name of its own. */
async function replyFor(toolkit: Toolkit, results: ResultStore, value: unknown): Promise<string> {
	if (value === undefined) return 'The script returned nothing. To see a value, end with return.';
	const { files, reader, maxResultTokens } = toolkit;
	const text = typeof value === 'string' ? value : JSON.stringify(value);
	const shown = await files.naming((keep) => wholeText({ content: text }, keep));
	if (!reader) return capText(shown, maxResultTokens);
	const stored = text === value ? { shown, texts: [text] } : { shown, texts: [], json: text };
	return present(results, stored, { reader: reader.name, maxResultTokens });
}

export async function runScript(
	toolkit: Toolkit,
	results: ResultStore,
	{ code }: JsonObject,
): Promise<string> {
	if (typeof code !== 'string' || code.trim() === '')
		throw new Fault('invalid-arguments', 'Give code: the body of an async JavaScript function.');
	const calls = new ScriptCalls(toolkit, results);
	const saved = new Set<string>();
	const printed: string[] = [];
	const host: ScriptHost = {
		result: (name) => resultData(results, name),
		async saveFile(fileName, text) {
			const name = await saveFile(toolkit, fileName, text);
			saved.add(name);
			return name;
		},
		call: async (tool, args) => await calls.make(tool, args),
		print: (line) => void printed.push(String(line)),
	};
	const notes = (): string[] => [
		...(saved.size > 0 ? [`[Saved: ${[...saved].join(', ')}]`] : []),
		...(printed.length > 0 ? [`[Printed]\n${printed.join('\n')}`] : []),
	];
	try {
		// Blank lines at the start count in an error's line, and only a fence is taken off.
		const body = /^\s*```/.test(code) ? unfence(code) : code;
		const reply = await replyFor(toolkit, results, await runInSandbox(body, host, calls.signal));
		return [reply, ...calls.report({ hasFailed: false }), ...notes()].join('\n');
	} catch (error) {
		// The calls come first, so that no cut to Max Result Size takes them.
		const words = [...calls.report({ hasFailed: true }), messageOf(error), ...notes()].join('\n');
		throw error instanceof Fault ? error.reworded(words) : new Fault('unexpected', words);
	}
}
