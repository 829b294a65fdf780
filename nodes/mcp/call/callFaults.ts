// The errors of a call: what they say, and whether the tool may have run.
import { isDeepStrictEqual } from 'node:util';
import {
	type Effect,
	Fault,
	type FaultCode,
	type JsonObject,
	isObject,
	objectsIn,
	parseJson,
	shorten,
	textOrNothing,
	withoutColours,
} from '../../util';
import { type Tool, suggestNames } from '../catalogue/tool';
import { findMismatches } from '../schema/arguments';
import type { Mask } from '../settings';

const INVALID_PARAMS = -32602;
const BLAMES_ARGUMENTS = [INVALID_PARAMS, 400, 422];
const NOT_RUN_STATUSES = [401, 403, 429];
const QUOTED_WORDS = 20_000;
/** Whether the tool ran, where the fault's code alone tells. */
const EFFECTS: Partial<Record<FaultCode, Effect>> = {
	cancelled: 'unknown',
	'server-exited': 'unknown',
	'connection-lost': 'unknown',
	timeout: 'unknown',
	limit: 'unknown',
	'not-mcp': 'unknown',
	'session-expired': 'not-run',
	unreachable: 'not-run',
	unauthorized: 'not-run',
	'not-allowed': 'not-run',
};

export function unknownToolFault(name: string, tools: readonly Tool[]): Fault {
	const names = tools.map((tool) => tool.name);
	let advice = suggestNames(name, names) || ' List the tools to see their names.';
	if (tools.length === 0) advice = ' No tool is available with this credential.';
	return new Fault('unknown-tool', `There is no tool named "${shorten(name, 200)}".${advice}`);
}

/** A failed result's text and structured content, each cut by itself so that both are kept. */
function wordsOf({ content, structuredContent }: JsonObject, mask: Mask): string {
	const texts = objectsIn(content).flatMap((block) => {
		const { text, uri, name, description } = isObject(block.resource) ? block.resource : block;
		const link = [name, uri, description].flatMap((part) => textOrNothing(part) ?? []).join(' ');
		return textOrNothing(text) ?? (link || []);
	});
	const details = JSON.stringify(structuredContent ?? {});
	const isSaid = (text: string): boolean =>
		isDeepStrictEqual(parseJson(text), structuredContent) ||
		isDeepStrictEqual({ result: text }, structuredContent);
	return [texts.join('\n'), details === '{}' || texts.some(isSaid) ? '' : details]
		.filter((part) => part.trim() !== '')
		.map((part) => shorten(mask(withoutColours(part)), QUOTED_WORDS))
		.join('\n');
}

export function toolFailure(result: JsonObject, name: string, mask: Mask): Fault {
	const words = wordsOf(result, mask) || 'It gave no reason.';
	// The official SDK turns its own refusal of the arguments into a result that starts with the code.
	const status = words.startsWith(`MCP error ${INVALID_PARAMS}:`) ? INVALID_PARAMS : undefined;
	const message = `The tool "${name}" failed: ${words}`;
	return new Fault('tool-failed', message, status, { effect: 'failed' });
}

/**
 * Where the arguments of a failed call break the schema, or the error's code blames them, says what
 * is wrong and attaches the schema for a model. Give both without what the caller must not see.
 */
export function withArgumentHint(fault: Fault, schema: JsonObject, args: JsonObject): Fault {
	if (fault.facts.effect !== 'failed') return fault;
	const mismatches = findMismatches(args, schema);
	const isBlamed = BLAMES_ARGUMENTS.includes(fault.facts.rpc?.code ?? fault.status ?? 0);
	if (mismatches.length === 0 && !isBlamed) return fault;
	return fault.reworded([fault.message, ...mismatches].join('\n'), { expectedSchema: schema });
}

function effectOf({ code, status = 0, facts }: Fault): Effect {
	if (facts.effect) return facts.effect;
	if (code !== 'http-status') return EFFECTS[code] ?? 'failed';
	if (NOT_RUN_STATUSES.includes(status)) return 'not-run';
	return status >= 500 ? 'unknown' : 'failed';
}

/** The fault of a call that was handed to the server, with what came of it. */
export function afterSending(fault: Fault, name: string): Fault {
	const effect = effectOf(fault);
	const advice =
		effect === 'unknown' && fault.code !== 'cancelled'
			? `\nThe tool "${name}" may have run. It was not sent again: check its effect before you retry.`
			: '';
	// Above any output of the server that the message quotes.
	return fault.reworded(
		fault.message.replace(/\n|$/, (rest) => advice + rest),
		{ effect },
	);
}
