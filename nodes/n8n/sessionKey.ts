import type { INodeProperties } from 'n8n-workflow';
import { Fault, isObject } from '../util';

export const sessionKeyOption: INodeProperties = {
	displayName: 'Session Key',
	name: 'sessionKey',
	type: 'string',
	default: '={{ $json.sessionId }}',
	hint: "One server for each key. A chat's own ID is {{ $json.sessionId }}.",
	description:
		"Runs with the same credential and key share one server and what it remembers, such as a login, until the credential's Idle Timeout. Other keys never share it. In queue mode each worker has servers of its own, so a run on another worker starts afresh.",
};

/** What JavaScript writes for a missing value or an object, as in `{{ 'chat-' + $json.id }}`, and n8n for `$execution.id` outside an execution. */
const NO_VALUE = /undefined|__UNKNOWN__|(?<![A-Za-z\d])(?:null|NaN)$|\[object Object\]/;
/** Typed in a field that is set to Fixed, or without its braces, it is the same for every caller. */
const UNEVALUATED = /\{\{|\$json\b/;

function refusal(what: string): Fault {
	return new Fault(
		'invalid-settings',
		`Nothing was run, because Session Key ${what}, and different users would then share one server. Under Options, set it to text or a number that names the chat or the user, such as {{ $json.sessionId }} right after a Chat Trigger, or remove the option.`,
	);
}

/** @param options The node's Options as they were entered. */
export function readSessionKey(options: unknown, resolve: () => unknown): string | undefined {
	if (!isObject(options) || options.sessionKey === undefined) return undefined;
	const value = resolve() ?? '';
	if (typeof value !== 'string' && typeof value !== 'number')
		throw refusal('is neither text nor a number');
	if (typeof value === 'number' && Math.abs(value) > Number.MAX_SAFE_INTEGER)
		throw refusal('is a number too long to be exact, which must be given as text');
	const key = String(value).trim();
	if (key === '') throw refusal('came out empty, or a part of it did');
	if (UNEVALUATED.test(key)) throw refusal('holds an expression as fixed text');
	if (NO_VALUE.test(key)) throw refusal('came out as a missing value or an object');
	return key;
}
