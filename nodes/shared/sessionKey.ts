import type { INodeProperties } from 'n8n-workflow';
import { Fault, isObject } from '../mcp';
import { mapParts } from './item/expressionText';

export const sessionKeyOption: INodeProperties = {
	displayName: 'Session Key',
	name: 'sessionKey',
	type: 'string',
	default: '={{ $json.sessionId }}',
	hint: "One server for each key. A chat's own ID is {{ $json.sessionId }}.",
	description:
		"Runs with the same credential and key share one server and what it remembers, such as a login, until the credential's Idle Timeout. Other keys never share it. In queue mode each worker has servers of its own, so a run on another worker starts afresh.",
};

/** What JavaScript writes for a missing value or an object. */
const NO_VALUE = /^(?:undefined|null|NaN)$|\[object Object\]/;

/** As `chat-{{ $json.id }}` is, for every caller, when the item has no `id`. */
function isOnlyTypedText(key: string, entered: unknown): boolean {
	if (typeof entered !== 'string' || !entered.startsWith('=')) return false;
	const typed = mapParts(entered.slice(1), () => '');
	return typed !== entered.slice(1) && typed.trim() === key;
}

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
	const key = String(value).trim();
	if (key === '' || isOnlyTypedText(key, options.sessionKey)) throw refusal('came out empty');
	if (NO_VALUE.test(key)) throw refusal('came out as a missing value or an object');
	return key;
}
