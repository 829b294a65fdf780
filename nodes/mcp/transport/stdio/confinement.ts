// Whether this machine can confine a server, starting one through the launcher, and the words for both.
import { type ChildProcess, execFile, spawn } from 'node:child_process';
import { Duplex } from 'node:stream';
import { text } from 'node:stream/consumers';
import { promisify } from 'node:util';
import { Fault, messageOf, processState } from '../../../util';
import { type Access, MAX_ACCESS } from '../../policy/access';
import { launcherFile } from './launchPlan';
import type { LaunchPlan } from './launcher';

/** Before the first, no file may move between folders, which npm and uv need. The second bars signals. */
const ABI = { least: 2, whole: 6 };
const FLAGS = ['--experimental-ffi', '--no-warnings'];
/** The system's refusal as Node, Python, Rust, Java, Go, shells, SQLite and sudo word it. Not a database's or an API's. */
const DENIED =
	/\bE(?:ACCES|PERM)\b|(?:Errno|os error) 13?\b|\(Permission denied\)|\/[^\s/]*: (?:permission denied|operation not permitted)|unable to open database|readonly database|no new privileges/i;

declare global {
	interface McpToolkitState {
		landlockAbi?: Promise<number>;
	}
}

/** What was found when the server started. */
export interface Confinement {
	access: Access;
	/** Landlock's version, where it confines the server. */
	abi?: number;
	/** Why this machine cannot enforce all of `access`. */
	lack?: string;
}

const launcherEnvironment = (): NodeJS.ProcessEnv => ({
	LD_LIBRARY_PATH: process.env.LD_LIBRARY_PATH,
});

export function refusal(reason: string, { widest }: Access): Fault {
	const advice = widest
		? `${MAX_ACCESS} lets no program run otherwise: ask the admin of this n8n.`
		: 'If you trust the server, change Access in the credential.';
	return new Fault(
		'not-allowed',
		`The server was not started, because it cannot be confined: ${reason}. ${advice}`,
	);
}

async function landlockAbi(access: Access): Promise<number> {
	const state = processState();
	const args = [...FLAGS, launcherFile(), 'probe'];
	state.landlockAbi ??= promisify(execFile)(process.execPath, args, {
		env: launcherEnvironment(),
	}).then(({ stdout }) => Number(stdout));
	return await state.landlockAbi.catch((error: unknown) => {
		// A launcher that fails says nothing about the kernel, and must not turn confinement off.
		state.landlockAbi = undefined;
		throw refusal(`the launcher failed (${messageOf(error).trim()})`, access);
	});
}

async function whatIsPossible(access: Access): Promise<Omit<Confinement, 'access'>> {
	if (process.platform !== 'linux' || !['x64', 'arm64'].includes(process.arch))
		return { lack: 'that needs Linux on x64 or arm64' };
	if (!process.allowedNodeEnvironmentFlags.has(FLAGS[0]))
		return { lack: `that needs Node.js 26 with node:ffi, and n8n runs on ${process.version}` };
	const abi = await landlockAbi(access);
	if (abi >= ABI.whole) return { abi };
	if (abi >= ABI.least) return { abi, lack: 'barring signals to n8n needs Linux 6.12' };
	return { lack: 'that needs Linux 5.19 or later with Landlock turned on, and node:ffi' };
}

/** Only the default may start with less than it asks for. */
export async function chooseConfinement(access: Access): Promise<Confinement> {
	if (access.level === 'all') return { access };
	const possible = await whatIsPossible(access);
	if (possible.lack && (access.level === 'folders' || access.widest))
		throw refusal(possible.lack, access);
	return { access, ...possible };
}

export function spawnLauncher(): ChildProcess {
	return spawn(process.execPath, [...FLAGS, launcherFile(), 'start'], {
		env: launcherEnvironment(),
		stdio: ['pipe', 'pipe', 'pipe', 'pipe'],
		detached: true,
	});
}

/** Resolves once the launcher has proved its confinement and become the server. Else rejects as `spawn` does. */
export async function launch(child: ChildProcess, plan: LaunchPlan, access: Access): Promise<void> {
	const channel = child.stdio[3];
	if (!(channel instanceof Duplex)) throw refusal('the launcher did not start', access);
	channel.end(JSON.stringify(plan));
	const report = (await text(channel).catch(() => '')).trim();
	if (report === 'confined') return;
	const [, code] = /^confined\nexec-failed (\w+)$/.exec(report) ?? [];
	if (code) throw Object.assign(new Error(code), { code });
	throw refusal(/^refused (.*)/m.exec(report)?.[1] ?? 'the launcher ended early', access);
}

/** For the credential's test and Inspect Server. */
export function describeConfinement({ access, abi, lack }: Confinement): string {
	const { level, network, widest } = access;
	if (level === 'all') return "Not confined, as Access is Everything: it can read n8n's secrets.";
	if (!abi) return `Not confined, so it can read n8n's secrets: ${lack}.`;
	if (lack) return `Partly confined: it cannot open n8n's own files, but ${lack}.`;
	const limit = widest === level ? ` ${MAX_ACCESS} allows no more.` : '';
	if (level === 'protected') return `Confined: n8n's own files and process are barred.${limit}`;
	return `Confined to the listed folders, ${network ? 'with' : 'without'} the network.${limit}`;
}

/** A sentence for a failure whose words suggest that the confinement caused it, or else nothing. */
export function accessAdvice(confinement: Confinement | undefined, words: string): string {
	if (!confinement?.abi) return '';
	const { level, network, widest } = confinement.access;
	const isOffline = /ENOTCACHED|network was disabled|fetch failed|\b(?:connect|listen) EACCES/i;
	if (!network && isOffline.test(words))
		return '\nThe credential bars the network. Turn on Allow Network there, at least while npx or uvx downloads the server.';
	// To Python, a folder that it may not list is empty.
	if (level === 'folders' && (DENIED.test(words) || words.includes('ModuleNotFoundError')))
		return '\nAccess in the credential may have barred this. Choose Only These Folders, and add the folder to Folders to Read or Folders to Change.';
	if (!DENIED.test(words)) return '';
	const wider = widest ? '' : ' If you trust the server, set Access to Everything.';
	return `\nAccess in the credential may have barred this. It bars n8n's own files, and new files directly in a folder above them, such as ${process.env.HOME ?? 'the home folder'} or .n8n. Make a folder for the server's files first, and use that.${wider}`;
}
