import type { CatalogueEntry } from '../catalogue/catalogue';
import { nearestNames } from '../catalogue/nearestNames';
import type { Tool } from '../catalogue/tool';
import { type Effect, Fault, type FaultCode } from '../fault';
import { type JsonObject, isObject, objectsIn, textOrNothing } from '../json';
import type { Mask } from '../settings/settings';
import { shorten } from '../text';

const INVALID_PARAMS = -32602;
const BAD_REQUEST_STATUSES = [400, 422];
const NOT_RUN_STATUSES = [401, 403, 429];
const QUOTED_WORDS = 20_000;
const QUOTED_SCHEMA = 8000;
const OUTCOME_UNKNOWN: FaultCode[] = [
	'server-exited',
	'connection-lost',
	'timeout',
	'limit',
	'not-mcp',
];
const NEVER_ARRIVED: FaultCode[] = [
	'session-expired',
	'unreachable',
	'unauthorized',
	'not-allowed',
];

export function unknownToolFault(name: string, tools: readonly Tool[]): Fault {
	const nearest = nearestNames(
		name,
		tools.map((tool) => tool.name),
	);
	let advice =
		nearest.length > 0
			? `The nearest names are: ${nearest.join(', ')}.`
			: 'List the tools to see their names.';
	if (tools.length === 0) advice = 'No tool is available with this credential.';
	return new Fault('unknown-tool', `There is no tool named "${shorten(name, 200)}". ${advice}`);
}

function expectedSchema({ inputSchema }: Tool): string {
	return `\nThe tool expects arguments that match this schema: ${shorten(JSON.stringify(inputSchema), QUOTED_SCHEMA)}`;
}

/** Servers report bad arguments as ordinary tool errors, in words of their own. */
function blamesArguments(words: string, tool: Tool, args: JsonObject): boolean {
	const required = Array.isArray(tool.inputSchema.required) ? tool.inputSchema.required : [];
	const { properties } = tool.inputSchema;
	const said = new Set(words.toLowerCase().split(/[^\p{L}\p{N}_-]+/u));
	const names = Object.keys({ ...(isObject(properties) && properties), ...args });
	return (
		required.some((name) => typeof name === 'string' && !Object.hasOwn(args, name)) ||
		names.some((name) => name.length > 1 && said.has(name.toLowerCase())) ||
		/-32602|valid|argument|param|schema|required|expected|missing|must |should be/i.test(words)
	);
}

export function toolFailure(
	result: JsonObject,
	entry: CatalogueEntry,
	args: JsonObject,
	mask: Mask,
): Fault {
	const texts = objectsIn(result.content).flatMap(({ text }) => textOrNothing(text) ?? []);
	const said = texts.join('\n') || JSON.stringify(result.structuredContent) || 'It gave no reason.';
	const words = shorten(mask(said), QUOTED_WORDS);
	const schema = blamesArguments(words, entry.definition, args)
		? expectedSchema(entry.definition)
		: '';
	const message = `The tool "${entry.offered.name}" failed: ${words}${schema}`;
	return new Fault('tool-failed', message, undefined, { effect: 'failed' });
}

function effectOf({ code, status = 0, facts }: Fault): Effect {
	if (facts.effect) return facts.effect;
	if (code === 'cancelled' || OUTCOME_UNKNOWN.includes(code)) return 'unknown';
	if (NEVER_ARRIVED.includes(code)) return 'not-run';
	if (code !== 'http-status') return 'failed';
	if (NOT_RUN_STATUSES.includes(status)) return 'not-run';
	return status >= 500 ? 'unknown' : 'failed';
}

/** The fault of a call that was handed to the server, with what came of it. */
export function afterSending(fault: Fault, entry: CatalogueEntry, args: JsonObject): Fault {
	const effect = effectOf(fault);
	const isRejection =
		[INVALID_PARAMS, ...BAD_REQUEST_STATUSES].includes(fault.status ?? 0) ||
		(fault.code === 'server-error' && blamesArguments(fault.message, entry.definition, args));
	let advice = '';
	if (effect === 'failed' && isRejection) advice = expectedSchema(entry.definition);
	if (effect === 'unknown' && fault.code !== 'cancelled')
		advice = `\nThe tool "${entry.offered.name}" may have run. It was not sent again: check its effect before you retry.`;
	return fault.reworded(fault.message + advice, { effect });
}
