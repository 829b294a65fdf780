import {
	ProtocolError,
	ProtocolErrorCode,
	SdkError,
	SdkErrorCode,
} from '@modelcontextprotocol/client';
import {
	Fault,
	LIMITS,
	describeDuration,
	isObject,
	messageOf,
	nestsDeeperThan,
	shorten,
	valueAt,
} from '../../util';
import type { ServerSettings } from '../settings';
import type { Transport } from '../transport/transport';

export function rpcFault(
	error: { code: number; message: string; data?: unknown },
	{ mask }: ServerSettings,
	method?: string,
): Fault {
	if (error.data instanceof Fault) return error.data;
	const isQuotable = error.data && !nestsDeeperThan(error.data, LIMITS.nesting);
	const data = isQuotable ? ` ${JSON.stringify(error.data)}` : '';
	const words = shorten(mask(error.message + data), LIMITS.quotedCharacters);
	const code =
		error.code === ProtocolErrorCode.UnsupportedProtocolVersion
			? 'unsupported-revision'
			: 'server-error';
	// From a tool call, the code is about that tool.
	const lacks =
		method !== undefined &&
		method !== 'tools/call' &&
		error.code === ProtocolErrorCode.MethodNotFound;
	const lead = lacks ? `The server does not offer ${method}. It` : 'The server';
	return new Fault(code, `${lead} answered with error ${error.code}: ${words}`, error.code, {
		rpc: { code: error.code, data: error.data },
	});
}

export function unknownResultFault(method: string, type: unknown, { mask }: ServerSettings): Fault {
	return new Fault(
		'not-mcp',
		`The server answered ${method} with a result of the type ${shorten(mask(JSON.stringify(type)), 100)}, which this package cannot read. Look for an update of the package.`,
	);
}

/** The cause behind whatever the SDK threw. */
export function toFault(
	error: unknown,
	transport: Transport,
	settings: ServerSettings,
	method?: string,
): Fault {
	if (error instanceof Fault) return error;
	if (isObject(error) && error.cause instanceof Fault) return error.cause;
	if (error instanceof ProtocolError) return rpcFault(error, settings, method);
	if (method && error instanceof SdkError && error.code === SdkErrorCode.UnsupportedResultType)
		return unknownResultFault(method, valueAt(error.data, 'resultType'), settings);
	if (transport.failure) return transport.failure;
	if (error instanceof SdkError && error.code === SdkErrorCode.RequestTimeout) {
		return new Fault(
			'timeout',
			`The server did not answer within ${describeDuration(settings.time.request)}. If it needs longer, raise Timeout in the credential.${transport.lastOutput?.() ?? ''}`,
		);
	}
	const detail = shorten(settings.mask(messageOf(error)), LIMITS.quotedCharacters);
	return new Fault('not-mcp', `The server's answer does not follow the MCP protocol: ${detail}`);
}
