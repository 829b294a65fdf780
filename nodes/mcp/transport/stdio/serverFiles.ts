// Files that pass between n8n and a local server by their path.
import { mkdir, realpath } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { withinAdminLimit } from '../../policy/access';
import type { ServerSettings } from '../../settings';
import { chooseConfinement } from './confinement';
import { Barred, isWithin, secretPaths, sentFilesFolder } from './hostPaths';
import { homeFor, listedFolders, ownFoldersOf } from './launchPlan';

/** Where the server can open a copy that is made after it has started. */
export async function folderForSentFiles(server: ServerSettings | undefined): Promise<string> {
	const confinement = server && (await chooseConfinement(withinAdminLimit(server.access)));
	if (!confinement?.abi) return await realpath(tmpdir());
	await mkdir(sentFilesFolder(), { recursive: true, mode: 0o700 });
	return sentFilesFolder();
}

/** n8n must not read for a server what Access bars it from. The path must hold no link. */
export function isWithinAccess(
	{ access: chosen, serverId }: ServerSettings,
	path: string,
): boolean {
	const access = withinAdminLimit(chosen);
	if (access.level === 'all') return true;
	const own = ownFoldersOf(access, homeFor(access, serverId));
	if (own.some((folder) => isWithin(path, folder))) return true;
	// Landlock bars n8n's process with no rule on a path.
	if (new Barred([...secretPaths(), '/proc']).covers(path)) return false;
	const listed = [
		...listedFolders(access, 'readFolders'),
		...listedFolders(access, 'writeFolders'),
	];
	return access.level === 'protected' || listed.some((folder) => isWithin(path, folder));
}
