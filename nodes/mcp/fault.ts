export type FaultCode =
	| 'invalid-settings'
	| 'invalid-arguments'
	| 'not-allowed'
	| 'start-failed'
	| 'server-exited'
	| 'unreachable'
	| 'http-status'
	| 'unauthorized'
	| 'session-expired'
	| 'not-mcp'
	| 'connection-lost'
	| 'timeout'
	| 'cancelled'
	| 'limit'
	| 'unknown-tool'
	| 'tool-withheld'
	| 'tool-failed'
	| 'server-error'
	| 'input-required'
	| 'unexpected';

/**
 * A failure with a known cause. The message holds both what happened and what to do next,
 * because an agent passes nothing else on to its model.
 */
export class Fault extends Error {
	override readonly name = 'Fault';

	constructor(
		readonly code: FaultCode,
		message: string,
	) {
		super(message);
	}
}
