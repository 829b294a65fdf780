// Where n8n keeps its secrets and its code, and how to allow everything around them. Landlock only
// allows, so "all but X" is each entry beside the path to X, and X's parents can get no new entry.
import { type Dirent, lstatSync, readdirSync, readlinkSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, delimiter, dirname, isAbsolute, join, resolve } from 'node:path';
import { CERTIFICATE_VARIABLES } from './command';

/** n8n's own entries of its folder. Any other is the user's. */
const N8N_ENTRIES =
	/^(?:(?:config|database\.sqlite|n8nEventLog|crash\.journal)(?:$|[.-])|(?:storage|binaryData|nodes|custom|node-definitions|n8n-sdk-templates|logs|git|promotions|ssh|ssh_private_key_temp)$)/;
/** n8n reads any setting from the file that `<NAME>_FILE` names. */
const NAMES_A_SECRET =
	/^(?:(?:N8N|DB|QUEUE|CREDENTIALS|EXECUTIONS)_\w+_FILE|N8N_(?:CONFIG_FILES|SSL_KEY|(?:BINARY_DATA_)?STORAGE_PATH|CUSTOM_EXTENSIONS)|DOTENV_CONFIG_PATH)$/;
/** n8n installs nodes through npm's cache, and pm2 saves n8n's environment. */
const SECRET_IN_HOME = ['.npm', '.pm2', '.env'];
const CODE_IN_HOME =
	'.cache/n8n .npmrc .node_modules .node_libraries .profile .bashrc .bash_profile .zshrc .zshenv .config/systemd .gitconfig .config/git .ssh'.split(
		' ',
	);
export const SYSTEM = '/usr /bin /sbin /lib /lib32 /lib64 /etc /sys /nix/store'.split(' ');
const INSTALL_ENTRIES = ['bin', 'lib', 'lib64', 'libexec', 'conf', 'etc', 'ssl', 'pyvenv.cfg'];
const NAMES_CODE = 'PATH NODE_PATH NODE_COMPILE_CACHE LD_LIBRARY_PATH LD_PRELOAD OPENSSL_CONF';
const MOST_LINKS = 40;

export const n8nFolder = (): string => resolve(process.env.N8N_USER_FOLDER ?? homedir(), '.n8n');

/** This package's own files lie in n8n's folder, which is the one volume that Docker users have. */
export const ownFolder = (...names: string[]): string =>
	join(realPath(n8nFolder()), 'mcp-toolkit', ...names);

/** For the copies of files that go by their path. No server can plant a link there for n8n to follow. */
export const sentFilesFolder = (): string => ownFolder('files');

export function isWithin(path: string, folder: string): boolean {
	return path === folder || path.startsWith(folder === '/' ? folder : `${folder}/`);
}

/** The path itself, then each folder above it. */
export function upFrom(path: string): string[] {
	return dirname(path) === path ? [path] : [path, ...upFrom(dirname(path))];
}

function entriesOf(folder: string): Dirent[] {
	try {
		return readdirSync(folder, { withFileTypes: true });
	} catch {
		return [];
	}
}

function linkAt(path: string): string | undefined {
	try {
		if (lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink()) return readlinkSync(path);
	} catch {
		// What n8n may not look at, a server may not either.
	}
	return undefined;
}

/** Unlike `realpath`, it takes a path that does not exist yet. Each link on the way goes into `links`. */
export function realPath(path: string, links: string[] = []): string {
	if (dirname(path) === path) return path;
	const own = join(realPath(dirname(path), links), basename(path));
	const target = links.length < MOST_LINKS ? linkAt(own) : undefined;
	if (target === undefined) return own;
	links.push(own);
	return realPath(resolve(dirname(own), target), links);
}

/** Paths that are barred, each with the links that lead to it, which could else be turned elsewhere. */
export class Barred {
	private readonly paths = new Set<string>();
	private readonly parents = new Set<string>();

	constructor(paths: string[]) {
		for (const path of new Set(paths)) {
			const links: string[] = [];
			const real = realPath(resolve(path), links);
			this.paths.add(real);
			for (const one of [real, ...links])
				for (const parent of upFrom(dirname(one))) this.parents.add(parent);
		}
	}

	covers(path: string): boolean {
		return upFrom(path).some((one) => this.paths.has(one));
	}

	/** Whether the folder gets no right as a whole, so that nothing new can be made directly in it. */
	splits(folder: string): boolean {
		return this.parents.has(folder) && !this.covers(folder);
	}

	/** The fewest real paths that hold all that exists under `path` and is not barred. */
	around(path: string): string[] {
		if (!this.splits(path)) return this.covers(path) ? [] : [path];
		return entriesOf(path).flatMap((entry) =>
			entry.isSymbolicLink() ? [] : this.around(join(path, entry.name)),
		);
	}
}

export const namesIn = (folder: string): string[] => entriesOf(folder).map(({ name }) => name);

function filesGivenToNode(option: string): string[] {
	const flags = [...process.execArgv, process.env.NODE_OPTIONS].join(' ');
	return flags.match(new RegExp(`(?<=(?:^|\\s)(?:${option})[ =])\\S+`, 'g')) ?? [];
}

/** Nodes that were installed from a folder, which stays where it was. */
function linkedNodes(): string[] {
	return ['nodes/node_modules', 'custom', 'custom/node_modules'].flatMap((name) => {
		const folder = join(n8nFolder(), name);
		const links = entriesOf(folder).filter((entry) => entry.isSymbolicLink());
		return links.map((link) => join(folder, link.name));
	});
}

/** What no server may read or change. */
export function secretPaths(): string[] {
	const { env } = process;
	const folder = n8nFolder();
	const database = resolve(folder, env.DB_SQLITE_DATABASE ?? 'database.sqlite');
	const log = resolve(folder, env.N8N_LOG_FILE_LOCATION ?? 'logs');
	const named = Object.keys(env).filter((name) => NAMES_A_SECRET.test(name));
	return [
		...['config', ...namesIn(folder).filter((name) => N8N_ENTRIES.test(name))].map((name) =>
			join(folder, name),
		),
		...['', '-wal', '-shm', '-journal'].map((end) => database + end),
		...named.flatMap((name) => env[name]?.match(/[^,;]+/g) ?? []),
		...SECRET_IN_HOME.map((name) => join(homedir(), name)),
		log,
		resolve('.env'),
		...filesGivenToNode('--env-file(?:-if-exists)?'),
		ownFolder(),
	];
}

/** The programs, libraries and settings of the install that holds `program`. */
export function installOf(program: string): string[] {
	return INSTALL_ENTRIES.map((name) => resolve(program, '../..', name));
}

export function foldersOn(list = ''): string[] {
	return list.split(delimiter).filter(isAbsolute);
}

/** What n8n or the launcher may run later, and so no server may change. */
export function codePaths(launcher: string): string[] {
	const { env, execPath, argv } = process;
	const scripts = [realPath(resolve(argv[1] ?? launcher)), launcher];
	return [
		...SYSTEM,
		execPath,
		...installOf(execPath),
		...scripts.map((script) => resolve(script, '../..')),
		...scripts.flatMap((script) => upFrom(dirname(script)).map((up) => join(up, 'node_modules'))),
		...[...NAMES_CODE.split(' '), ...CERTIFICATE_VARIABLES].flatMap((name) => foldersOn(env[name])),
		...linkedNodes(),
		...(env.EXTERNAL_HOOK_FILES?.split(env.EXTERNAL_HOOK_FILES_SEPARATOR ?? ':') ?? []),
		...filesGivenToNode('-r|--require|--import'),
		...CODE_IN_HOME.map((name) => join(homedir(), name)),
		resolve(n8nFolder(), '../.cache/n8n'),
	].filter(Boolean);
}
