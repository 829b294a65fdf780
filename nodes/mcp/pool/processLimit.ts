import { totalmem } from 'node:os';
import { Fault, describeDuration, shorten } from '../../util';

export const MAX_PROCESSES = 'N8N_NODES_MCP_MAX_PROCESSES';

/** A plain server takes under half of this, which leaves the rest to n8n. */
const BYTES_PER_PROCESS = 200 * 2 ** 20;
const DEFAULT_RANGE = { least: 5, most: 32 };

let fitting: number | undefined;

function fittingThisMachine(): number {
	const bytes = Math.min(totalmem(), process.constrainedMemory() || Infinity);
	const count = Math.floor(bytes / BYTES_PER_PROCESS);
	return Math.min(Math.max(count, DEFAULT_RANGE.least), DEFAULT_RANGE.most);
}

/** The most command-line servers that this n8n process runs at once. */
export function processLimit(): number {
	const text = process.env[MAX_PROCESSES]?.trim() ?? '';
	if (text === '') return (fitting ??= fittingThisMachine());
	if (/^\d+$/.test(text) && Number(text) > 0) return Number(text);
	throw new Fault(
		'invalid-settings',
		`No server was started, because n8n's environment variable ${MAX_PROCESSES} is "${shorten(text, 40)}". Set it to a whole number from 1 up, or remove it, and restart n8n.`,
	);
}

export function noRoomFault(limit: number, waitedMs: number): Fault {
	return new Fault(
		'limit',
		`The server was not started: n8n already runs its limit of ${limit} command-line ${limit === 1 ? 'server' : 'servers'}, and none came free within ${describeDuration(waitedMs)}. Try again later. To allow more at once, raise n8n's environment variable ${MAX_PROCESSES}; to wait longer, raise Start Timeout in the credential.`,
	);
}
