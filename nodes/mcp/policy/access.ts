// What a local server may reach: the credential's choice, within the widest that the admin allows.
// A list of folders has one full path on each line, bare or in quotes: /data, "/data/Team Docs", ~/notes
import { homedir } from 'node:os';
import { isAbsolute, resolve } from 'node:path';
import { invalid } from '../../settings';
import { Fault, type JsonObject, asText } from '../../util';

export const MAX_ACCESS = 'N8N_NODES_MCP_MAX_ACCESS';
/** From the narrowest. */
const LEVELS = ['folders', 'protected', 'all'] as const;

export interface Access {
	level: (typeof LEVELS)[number];
	readFolders: string[];
	writeFolders: string[];
	network: boolean;
	/** The admin's limit, unless that is `all`. */
	widest?: Access['level'];
}

function foldersIn(typed: unknown, field: string): string[] {
	const lines = asText(typed).split(/[\r\n]+/);
	return lines.flatMap((line) => {
		const text = line.trim().replace(/^["'“](.*)["'”],?$/, '$1');
		if (text === '' || text.startsWith('#')) return [];
		const path = text.replace(/^~(?=\/|$)/, homedir);
		if (isAbsolute(path) && !/[,;]\s*["']?[/~]/.test(path)) return resolve(path);
		throw invalid(`${field} holds "${text}". Write one full path on each line, such as /data.`);
	});
}

export function parseAccess(data: JsonObject): Access {
	const level = LEVELS.find((known) => known === (data.access ?? 'protected'));
	if (!level) throw invalid(`Access must be one of ${LEVELS.join(', ')}. Choose it again.`);
	if (level !== 'folders') return { level, readFolders: [], writeFolders: [], network: true };
	return {
		level,
		readFolders: foldersIn(data.readFolders, 'Folders to Read'),
		writeFolders: foldersIn(data.writeFolders, 'Folders to Change'),
		network: String(data.network ?? true) === 'true',
	};
}

export function withinAdminLimit(access: Access): Access {
	const setting = process.env[MAX_ACCESS]?.replace(/["'\s]/g, '').toLowerCase() ?? 'all';
	const widest = LEVELS.find((known) => known === setting);
	if (!widest) {
		throw new Fault(
			'not-allowed',
			`No command may start, because ${MAX_ACCESS} is none of ${LEVELS.join(', ')}. Ask the admin of this n8n to correct it.`,
		);
	}
	if (widest === 'all') return access;
	return { ...access, widest, level: access.level === 'folders' ? 'folders' : widest };
}
