// `npx -y package arguments` without npx, once npx has installed the package. npx itself takes twice
// as long to start as most servers, and stays in memory beside them. Any other form is left to npx.
import { createHash } from 'node:crypto';
import { existsSync, readFileSync, statSync } from 'node:fs';
import { delimiter, join, resolve } from 'node:path';
import { LRUCache } from 'lru-cache';
import type { CommandAddress } from '../../../settings';
import { isObject, parseJson, processState } from '../../../util';
import { foldersOn, upFrom } from './hostPaths';

const RESOLVE_AGAIN_MS = 3_600_000;
const HARMLESS_FLAG = /^(?:-y|--yes|-q|--quiet|--silent)$/;
const PACKAGE = /^((?:@[\w.-]+\/)?\w[\w.-]*)(?:@([\w.^~*+-]+))?$/;
const EXACT_VERSION = /^\d+\.\d+\.\d+(?:-[\w.-]+)?$/;
const MOST_MANIFEST_BYTES = 1_000_000;

declare global {
	interface McpToolkitState {
		/** When npx last brought each install up to date. */
		resolvedPackages?: LRUCache<string, number>;
	}
}

const resolvedPackages = (): LRUCache<string, number> =>
	(processState().resolvedPackages ??= new LRUCache({ max: 500 }));

/** A server can write here, so the file may be anything. */
function manifestIn(folder: string): Record<string, unknown> {
	try {
		const file = join(folder, 'package.json');
		const stats = statSync(file);
		const isPlain = stats.isFile() && stats.size < MOST_MANIFEST_BYTES;
		const manifest = isPlain && parseJson(readFileSync(file, 'utf8'));
		return isObject(manifest) ? manifest : {};
	} catch {
		return {};
	}
}

/** npm's rule: the only program of the package, or else the one that has its name. */
function programName(name: string, bin: unknown): string | undefined {
	const short = name.replace(/^@.*\//, '');
	if (!isObject(bin)) return typeof bin === 'string' ? short : undefined;
	const chosen = new Set(Object.values(bin)).size === 1 ? Object.keys(bin)[0] : short;
	return chosen in bin && /^\w[\w.-]*$/.test(chosen) ? chosen : undefined;
}

/** npx prefers a package of the project in which it runs, and a program that is installed for all. */
function isInstalledElsewhere(name: string, { cwd = '', env }: CommandAddress): boolean {
	const folders = upFrom(resolve(cwd)).map((folder) => join(folder, 'node_modules'));
	return [...folders, ...foldersOn(env.PATH)].some((folder) => existsSync(join(folder, name)));
}

/** `program.env` is the whole environment. Call `onAnswer` when the server has first answered. */
export function withoutNpx(program: CommandAddress): {
	program: CommandAddress;
	onAnswer?: () => void;
} {
	const { command, args, env, cwd = '' } = program;
	const at = args.findIndex((word) => !HARMLESS_FLAG.test(word));
	const [spec, name, version = ''] = PACKAGE.exec(args[at] ?? '') ?? [];
	const isPlain = command === 'npx' && process.platform !== 'win32' && !args.includes('--');
	if (!isPlain || !spec || !env.HOME || isInstalledElsewhere(name, program)) return { program };

	const settings = Object.entries(env).filter(([key]) => /^npm_config_/i.test(key));
	const cache = settings.find(([key]) => /^npm_config_cache$/i.test(key))?.[1];
	const hash = createHash('sha512').update(spec).digest('hex').slice(0, 16);
	const modules = resolve(cwd, cache ?? join(env.HOME, '.npm'), '_npx', hash, 'node_modules');
	const key = JSON.stringify([modules, settings]);
	const manifest = manifestIn(join(modules, name));
	const bin = programName(name, manifest.bin);
	const isCurrent = EXACT_VERSION.test(version)
		? manifest.version === version
		: Date.now() - (resolvedPackages().get(key) ?? 0) < RESOLVE_AGAIN_MS;
	// npm writes its own lock file last.
	const isWhole = ['.package-lock.json', `.bin/${bin}`].every((one) =>
		existsSync(join(modules, one)),
	);
	if (!bin || !isCurrent || !isWhole)
		return { program, onAnswer: () => resolvedPackages().set(key, Date.now()) };
	const programs = join(modules, '.bin');
	return {
		program: {
			...program,
			command: join(programs, bin),
			args: args.slice(at + 1),
			env: { ...env, PATH: [programs, env.PATH].join(delimiter) },
		},
	};
}
