import { createHash } from 'node:crypto';
import { type JsonObject, isObject } from '../nodes/util';
import { type Note, keepArguments, keepHeaders, keepVariables } from './oldSettings';

export interface MoveOptions {
	/** Whether an import is to replace the old credentials, and not add to them. */
	keepIds: boolean;
}

interface CredentialMove {
	type: string;
	/** n8n does not save a value that is at its default, so the old defaults are written out. */
	moveData(data: JsonObject, note: Note): JsonObject;
	/** What to check by hand where the data is encrypted. */
	advice: string;
}

const OLD_COMMAND_TIMEOUT_MS = 600_000;
const ID_LENGTH = 16;

function remoteMove(type: string, urlField: string, defaultUrl: string): CredentialMove {
	return {
		type,
		moveData({ messagesPostEndpoint, ...data }, note) {
			if (messagesPostEndpoint) note('Messages Post Endpoint had no effect, and was left out.');
			return {
				...data,
				[urlField]: data[urlField] ?? defaultUrl,
				headers: keepHeaders(data.headers, 'Headers', note),
			};
		},
		advice: `If the URL is empty, enter the old default, ${defaultUrl}. Empty Messages URL if it is set. Headers may be read differently.`,
	};
}

const MOVES = new Map<unknown, CredentialMove>([
	[
		'mcpClientApi',
		{
			type: 'mcpToolkitStdioApi',
			moveData: (data, note) => ({
				...data,
				args: keepArguments(data.args, note),
				environments: keepVariables(data.environments, note),
				timeout: OLD_COMMAND_TIMEOUT_MS,
			}),
			advice: `Set Timeout to ${OLD_COMMAND_TIMEOUT_MS} to keep the old one. Arguments and Environment Variables may be read differently.`,
		},
	],
	[
		'mcpClientHttpApi',
		remoteMove('mcpToolkitHttpApi', 'httpStreamUrl', 'http://localhost:3001/stream'),
	],
	['mcpClientSseApi', remoteMove('mcpToolkitSseApi', 'sseUrl', 'http://localhost:3001/sse')],
]);

export function movedCredentialType(oldType: string): string | undefined {
	return MOVES.get(oldType)?.type;
}

/**
 * n8n's import replaces the credential of the same ID, which would break every workflow that has
 * not moved yet. The new ID follows from the old, so files that are rewritten apart still agree.
 */
export function movedId(id: unknown, { keepIds }: MoveOptions): unknown {
	if (keepIds || (typeof id !== 'string' && typeof id !== 'number') || id === '') return id;
	return createHash('sha256').update(`mcp-toolkit:${id}`).digest('hex').slice(0, ID_LENGTH);
}

/** The credential for this package, or nothing if it is not one of the old package's. */
export function moveCredential(
	credential: JsonObject,
	options: MoveOptions,
	note: Note,
): JsonObject | undefined {
	const move = MOVES.get(credential.type);
	if (!move) return undefined;
	const { data } = credential;
	if (!isObject(data)) {
		note(
			`Its data is encrypted or missing, so only its type was changed. Export it with --decrypted to carry everything, or check it after the import. ${move.advice}`,
		);
	}
	return {
		...credential,
		id: movedId(credential.id, options),
		type: move.type,
		data: isObject(data) ? move.moveData(data, note) : data,
		// It ties the old ID to its projects.
		shared: options.keepIds ? credential.shared : undefined,
	};
}
