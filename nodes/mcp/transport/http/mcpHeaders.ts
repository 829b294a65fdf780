import type { JSONRPCRequest } from '@modelcontextprotocol/client';
import { textOrNothing, valueAt } from '../../../util';

const REVISION_FIELD = 'io.modelcontextprotocol/protocolVersion';
const PLAIN_VALUE = /^(?!=\?base64\?.*\?=$)[!-~](?:[\t -~]*[!-~])?$/;

/** A value in the form that 2026-07-28 gives to one which a header cannot hold as it is. */
export function encodeHeaderValue(value: string): string {
	return PLAIN_VALUE.test(value) ? value : `=?base64?${Buffer.from(value).toString('base64')}?=`;
}

/** From 2026-07-28 on, each request names its revision. */
export function revisionOf({ params }: JSONRPCRequest): string | undefined {
	return textOrNothing(valueAt(params, '_meta', REVISION_FIELD));
}

/** What such a request repeats in headers, for the proxies on its way. */
export function mirroredHeaders(request: JSONRPCRequest): Record<string, string> {
	const revision = revisionOf(request);
	if (revision === undefined) return {};
	const { method, params } = request;
	const name = textOrNothing(params?.name ?? params?.uri ?? params?.taskId);
	return {
		'mcp-protocol-version': revision,
		'mcp-method': method,
		...(name !== undefined && { 'mcp-name': encodeHeaderValue(name) }),
	};
}
