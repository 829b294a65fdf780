// What a confined server is given: its rights, and a home in which it can make files.
//   protected   all but n8n's secrets, and n8n's code only to read. The home is a shared stand-in.
//   folders     the listed folders, the system, its own program, and a home of its own.
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';
import type { CommandAddress } from '../../../settings';
import { Fault } from '../../../util';
import type { Access } from '../../policy/access';
import { CERTIFICATE_VARIABLES, scriptOf } from './command';
import {
	Barred,
	SYSTEM,
	codePaths,
	foldersOn,
	installOf,
	isWithin,
	n8nFolder,
	namesIn,
	ownFolder,
	realPath,
	secretPaths,
	sentFilesFolder,
	upFrom,
} from './hostPaths';
import type { LaunchPlan } from './launcher';

const DEVICES = 'null zero full random urandom tty ptmx pts shm'.split(' ');

interface Layout extends Pick<LaunchPlan, 'standIns' | 'cwd'> {
	grants: Omit<LaunchPlan['grants'], 'edit'>;
	/** Where the system's temporary folder cannot serve. */
	temporary?: string;
}

export const launcherFile = (): string => require.resolve('./launcher');

const standInFor = (folder: string): string => ownFolder('shared', realPath(folder));

const folderOfServer = (kind: string, serverId: string): string =>
	ownFolder(kind, createHash('sha256').update(serverId).digest('hex').slice(0, 12));

/** The HOME of a confined server. The real one holds n8n's files, so nothing new can be made in it. */
export function homeFor({ level }: Access, serverId: string): string {
	return level === 'folders' ? folderOfServer('private', serverId) : standInFor(homedir());
}

/** The folders of this package that a confined server may change. */
export function ownFoldersOf({ level }: Access, home: string): string[] {
	return level === 'folders' ? [home] : [ownFolder('shared'), ownFolder('tmp')];
}

/** A folder with a link to each entry of the real one, so that a login kept there is still found. */
function standInsFor(folder: string, secrets: Barred, fixed: Barred): LaunchPlan['standIns'] {
	const paths = namesIn(folder)
		.map((name) => join(folder, name))
		.filter((path) => !secrets.covers(path));
	const linked = paths.filter((path) => !fixed.splits(path));
	const links = Object.fromEntries(linked.map((path) => [basename(path), path]));
	const below = paths.filter((path) => fixed.splits(path));
	return [
		{ folder: ownFolder('shared', folder), links },
		...below.flatMap((path) => standInsFor(path, secrets, fixed)),
	];
}

/** n8n's file nodes read only there by default, and a confined server could not make it. */
function makeExchangeFolder(): void {
	try {
		mkdirSync(join(homedir(), '.n8n-files'));
	} catch {
		// It exists, or n8n may not make it either.
	}
}

function protectedLayout(program: CommandAddress, secrets: Barred, fixed: Barred): Layout {
	makeExchangeFolder();
	const here = process.cwd();
	// These would mean another folder when seen from the stand-in.
	const needsHere = [program.command, ...program.args].some((word) =>
		/(?:^|=)(?:\.\/?$|\.\.(?:\/|$))/.test(word),
	);
	const cwd = program.cwd ?? (needsHere ? here : standInFor(here));
	const mirrored = new Set([realPath(homedir()), ...(program.cwd ? [] : [here])]);
	const standIns = [...mirrored].flatMap((folder) => standInsFor(folder, secrets, fixed));
	const temporary = fixed.splits(realPath(tmpdir())) ? ownFolder('tmp') : undefined;
	const change = fixed.around('/');
	return { grants: { list: ['/'], read: secrets.around('/'), change }, standIns, cwd, temporary };
}

/** The program's install, and the folder of the script that it runs, with that script's packages. */
function neededToRun(program: CommandAddress, changeable: string[]): string[] {
	const { env, cwd = '' } = program;
	const script = scriptOf(program);
	// What the server can replace with a link must not widen its rights.
	const named = [candidatesFor(program).find(existsSync), script && resolve(cwd, script)]
		.flatMap((path) => path ?? [])
		.filter((path) => !changeable.some((folder) => isWithin(path, folder)));
	const files = named.flatMap((path) => [path, realPath(path)]);
	const installs = [process.execPath, ...files].filter((one) => basename(dirname(one)) === 'bin');
	const tooWide = [...upFrom(realPath(homedir())), realPath(tmpdir()), realPath(n8nFolder())];
	return [
		...SYSTEM,
		...['/proc', '/etc/resolv.conf', process.execPath],
		...foldersOn(process.env.PATH),
		...CERTIFICATE_VARIABLES.flatMap((name) => foldersOn(env[name])),
		...installs.flatMap(installOf),
		...files.map((one) => (tooWide.includes(realPath(dirname(one))) ? one : dirname(one))),
		...files.flatMap((one) =>
			upFrom(dirname(one)).flatMap((up) => [join(up, 'node_modules'), join(up, 'package.json')]),
		),
	];
}

export function listedFolders(access: Access, kind: 'readFolders' | 'writeFolders'): string[] {
	// The server could put a link in place of a folder inside one that it may change.
	const isOutermost = (path: string): boolean =>
		!access.writeFolders.some((other) => other !== path && isWithin(path, other));
	return access[kind].filter(isOutermost).map((path) => {
		if (existsSync(path)) return realPath(path);
		const field = kind === 'readFolders' ? 'Folders to Read' : 'Folders to Change';
		throw new Fault(
			'invalid-settings',
			`The folder "${path}" does not exist where n8n runs (in Docker: inside the n8n container). Make it, or correct ${field}.`,
		);
	});
}

function candidatesFor({ command, env, cwd = '' }: CommandAddress): string[] {
	const folders = command.includes('/') ? [''] : (env.PATH ?? '/usr/bin:/bin').split(':');
	return folders.map((folder) => resolve(cwd, folder, command));
}

function foldersLayout(
	program: CommandAddress,
	access: Access,
	home: string,
	[secrets, fixed]: Barred[],
): Layout {
	const toChange = listedFolders(access, 'writeFolders');
	const needed = neededToRun(program, [home, ...access.writeFolders, ...toChange]);
	const toRead = [
		...new Set(needed.filter(existsSync).map((path) => realPath(path))),
		...listedFolders(access, 'readFolders'),
		...toChange,
	];
	const read = toRead.flatMap((path) => secrets.around(path));
	const devices = DEVICES.map((name) => `/dev/${name}`);
	const change = [...toChange.flatMap((path) => fixed.around(path)), ...devices];
	return {
		grants: { list: [...toRead, home], read, change },
		standIns: [{ folder: join(home, 'tmp'), links: {} }],
		cwd: program.cwd ?? home,
		temporary: join(home, 'tmp'),
	};
}

/** `program.env` is the whole environment. */
export function planLaunch(
	program: CommandAddress,
	{ access, serverId, abi }: { access: Access; serverId: string; abi: number },
): LaunchPlan {
	const isProtected = access.level === 'protected';
	const home = homeFor(access, serverId);
	// It wins back some of the launcher's time. Node runs what it finds there, so no two servers share one.
	const compileCache = folderOfServer('compiled', serverId);
	const own = [...ownFoldersOf(access, home), compileCache];
	for (const folder of [...own, sentFilesFolder()])
		mkdirSync(folder, { recursive: true, mode: 0o700 });
	const secretList = secretPaths();
	const secrets = new Barred(secretList);
	const fixed = new Barred([...secretList, ...codePaths(launcherFile())]);
	const { grants, temporary, ...layout } = isProtected
		? protectedLayout(program, secrets, fixed)
		: foldersLayout(program, access, home, [secrets, fixed]);
	// A TMPDIR that differs from n8n's is the credential's own choice.
	const isMoved = temporary && program.env.TMPDIR === process.env.TMPDIR;
	return {
		...layout,
		abi,
		grants: {
			list: grants.list,
			read: [...grants.read, ownFolder('uv')],
			edit: [sentFilesFolder()],
			change: [...grants.change, ...own],
		},
		network: access.network,
		proof: { unreadable: [join(n8nFolder(), 'config')], unchangeable: [launcherFile()] },
		candidates: candidatesFor(program),
		argv: [program.command, ...program.args],
		env: {
			NODE_COMPILE_CACHE: compileCache,
			...program.env,
			...(isMoved && { TMPDIR: temporary }),
		},
	};
}
