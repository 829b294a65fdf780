// The tool calls of one script. Each takes the path of a model's own call, and is accounted for.
import { asFileBlock } from '../../data/binary';
import { blocksOf } from '../../data/resultData';
import { type CallRecord, outcomeOf, readArguments } from '../../mcp';
import { CallAttempt } from '../../n8n/callRecorder';
import { failureForModel } from '../../n8n/errors';
import { Fault, type JsonObject, asText, objectsIn, shorten } from '../../util';
import { type ResultStore, dataIn, storedFormOf } from '../resultStore';
import { withNotes } from '../runtime';
import { offerSchema } from '../schema/offerSchema';
import { type Toolkit, callChosen, eachTool, listChosen } from '../toolkit/toolkit';
import { type Keep, withoutBase64 } from '../withoutBase64';

/** For one script, unless the credential's Max Calls per Execution allows more. */
const MOST_CALLS = 500;
const SHOWN = { groups: 12, notes: 10, characters: 200 };
/** Of a call's arguments, in the list of all calls. */
const KEPT_CHARACTERS = 2000;

const CALLS_ARE_OFF =
	"Scripts cannot call tools here. Call the tool yourself, and give its result's name to result().";

const OUTCOMES: Record<CallRecord['outcome'], string> = {
	ok: 'ran',
	failed: 'failed',
	refused: 'not run',
	unknown: 'may have run',
};

interface MadeCall {
	tool: string;
	/** As the script gave them, so without what the workflow has fixed. */
	args: unknown;
	outcome: string;
	error?: string;
}

/** Calls in a row of one tool with one outcome, each group as a line. */
function describeGroups(calls: MadeCall[]): string[] {
	const lines: string[] = [];
	const argsOf = (at: number): string => shorten(asText(calls[at].args), SHOWN.characters);
	let first = 0;
	for (const [at, { tool, outcome, error }] of calls.entries()) {
		if (calls[at + 1]?.tool === tool && calls[at + 1].outcome === outcome) continue;
		const which =
			at === first
				? `Call ${at + 1}, ${tool} with ${argsOf(at)}`
				: `Calls ${first + 1} to ${at + 1}, ${tool} from ${argsOf(first)} to ${argsOf(at)}`;
		lines.push(`${which}: ${outcome}.${error ? ` ${error}` : ''}`);
		first = at + 1;
	}
	return lines.length > SHOWN.groups ? [...lines.slice(0, SHOWN.groups), '…'] : lines;
}

function contentOf(result: JsonObject, keep: Keep): { data: unknown; files: unknown[] } {
	const blocks = blocksOf(result).filter((block) => asFileBlock(block)?.isText === false);
	return { data: dataIn(storedFormOf(result, '')), files: objectsIn(withoutBase64(blocks, keep)) };
}

/** A script may name a tool as the model is offered it, or as the server does. */
async function findCall(
	toolkit: Toolkit,
	name: string,
	args: JsonObject,
): Promise<{ name: string; args: JsonObject }> {
	const { tools } = await listChosen(toolkit);
	const offer = eachTool(toolkit, tools).find((one) => one.name === name);
	if (!offer?.tool) return { name, args };
	if (offer.tool !== name && tools.some((tool) => tool.name === name))
		throw new Fault('unknown-tool', `Nothing was run, because "${name}" could mean two tools.`);
	const { restore } = offerSchema(offer.inputSchema, toolkit.takesUnions);
	return { name: offer.tool, args: restore(args) };
}

export class ScriptCalls {
	/** Ends the script: with the execution, or past the cap, which a script must not catch. */
	readonly signal: AbortSignal;
	private readonly capped = new AbortController();
	private readonly made: MadeCall[] = [];
	/** What a direct call would have told the model beside the data. */
	private readonly notes = new Set<string>();
	/** The files beside the data. Many of them must not push out a note of lost state. */
	private readonly fileLists = new Set<string>();

	constructor(
		private readonly toolkit: Toolkit,
		private readonly results: ResultStore,
	) {
		this.signal = AbortSignal.any([toolkit.scope.signal, this.capped.signal]);
	}

	/** The tool's data or, where it gives files alone, the list of those. */
	async make(name: unknown, args: unknown = {}): Promise<unknown> {
		const { context, client } = this.toolkit;
		const most = Math.max(MOST_CALLS, client.recorder?.maxCalls ?? 0);
		if (this.made.length >= most) {
			const words = `The script was stopped at the limit of ${most} tool calls for one script.`;
			return this.capped.abort(new Fault('limit', words));
		}
		const json = JSON.stringify(args);
		const made: MadeCall = {
			tool: shorten(asText(name), SHOWN.characters),
			args: json.length > KEPT_CHARACTERS ? shorten(json, KEPT_CHARACTERS) : args,
			outcome: OUTCOMES.ok,
		};
		this.made.push(made);
		const attempt = new CallAttempt(context, () => made.tool);
		let recorded: CallRecord | undefined;
		const { recorder } = attempt.watch(client);
		const record = (call: CallRecord): void =>
			recorder?.record((recorded = { ...call, isScripted: true }));
		const watched = { ...client, recorder: recorder && { ...recorder, record } };
		const toolkit = { ...this.toolkit, client: watched };
		try {
			if (!toolkit.scriptCalls) throw new Fault('not-allowed', CALLS_ARE_OFF);
			const call = await findCall(toolkit, asText(name).trim(), readArguments(args));
			const { outcome, rendered } = await callChosen(toolkit, call, contentOf);
			const { data, files } = rendered;
			if (data !== undefined && files.length > 0)
				this.fileLists.add(`${made.tool}: ${JSON.stringify(files)}`);
			const note = withNotes('', outcome).trim();
			if (note) this.notes.add(`${made.tool}: ${note}`);
			return data ?? (files.length > 0 ? files : null);
		} catch (error) {
			attempt.recordRefusal(error);
			const words = failureForModel(error, client.mask);
			made.outcome = OUTCOMES[(recorded ?? outcomeOf(error)).outcome];
			made.error = shorten(words, SHOWN.characters);
			throw new Fault('tool-failed', words);
		}
	}

	/** A script may catch a failure, or never await it, so the model is told of each. */
	report({ hasFailed }: { hasFailed: boolean }): string[] {
		const { made } = this;
		if (made.length === 0) return [];
		const notes = [...this.notes, ...this.fileLists].slice(0, SHOWN.notes);
		const ran = made.filter(({ outcome }) => outcome === OUTCOMES.ok).length;
		const count = `Of the script's tool calls, ${ran} of ${made.length} ran.`;
		if (!hasFailed && made.every(({ error }) => !error)) return [`[${count}]`, ...notes];
		const json = JSON.stringify(made);
		const name = this.results.add({ shown: json, texts: [], json });
		const list = name ? ` All are listed in ${name}.` : '';
		return [`[${count} Do not repeat those.${list}]`, ...describeGroups(made), ...notes];
	}
}
