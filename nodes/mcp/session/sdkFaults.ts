import {
	ProtocolError,
	ProtocolErrorCode,
	SdkError,
	SdkErrorCode,
	SdkHttpError,
} from '@modelcontextprotocol/client';
import type { ServerSettings } from '../settings/settings';
import { Fault, messageOf } from '../fault';
import { isObject, nestsDeeperThan } from '../json';
import { LIMITS } from '../limits';
import { describeDuration, shorten } from '../text';
import type { Link } from '../transport/link';
import { statusFault } from '../transport/http/httpFaults';

function protocolFault(error: ProtocolError, { mask }: ServerSettings): Fault {
	if (error.data instanceof Fault) return error.data;
	const isQuotable = error.data && !nestsDeeperThan(error.data, LIMITS.nesting);
	const data = isQuotable ? ` ${JSON.stringify(error.data)}` : '';
	const words = shorten(mask(error.message + data), LIMITS.quotedCharacters);
	const code =
		error.code === ProtocolErrorCode.UnsupportedProtocolVersion
			? 'unsupported-revision'
			: 'server-error';
	return new Fault(code, `The server answered with error ${error.code}: ${words}`, error.code, {
		rpc: { code: error.code, data: error.data },
	});
}

/** The cause behind whatever the SDK threw. */
export function toFault(error: unknown, link: Link, settings: ServerSettings): Fault {
	if (error instanceof Fault) return error;
	if (isObject(error) && error.cause instanceof Fault) return error.cause;
	if (error instanceof ProtocolError) return protocolFault(error, settings);
	if (error instanceof SdkHttpError) {
		const reply = new Response(null, { status: error.status });
		return statusFault(reply, String(error.data.text ?? ''), settings);
	}
	if (link.failure) return link.failure;
	if (error instanceof SdkError && error.code === SdkErrorCode.RequestTimeout) {
		return new Fault(
			'timeout',
			`The server did not answer within ${describeDuration(settings.time.request)}. If it needs longer, raise Timeout in the credential.${link.lastOutput?.() ?? ''}`,
		);
	}
	const detail = shorten(settings.mask(messageOf(error)), LIMITS.quotedCharacters);
	return new Fault('not-mcp', `The server's answer does not follow the MCP protocol: ${detail}`);
}
