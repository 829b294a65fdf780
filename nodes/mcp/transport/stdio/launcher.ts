// A program of its own: it confines itself with Landlock, checks that, and becomes the server.
//   launcher probe   prints the kernel's Landlock ABI, or a negative number if there is none
//   launcher start   reads a LaunchPlan from descriptor 3, and writes a LaunchReport back
// It starts without the credential's variables, which could load code before the rules hold.
// It imports nothing, as each start of a server waits for it.

export interface LaunchPlan {
	abi: number;
	/** Real paths. A right on a folder holds for all below it, and only `list` lists. */
	grants: Record<'list' | 'read' | 'edit' | 'change', string[]>;
	network: boolean;
	/** What must fail once the rules hold. */
	proof: { unreadable: string[]; unchangeable: string[] };
	/** Folders to make, parents first, each with its links by name. */
	standIns: Array<{ folder: string; links: Record<string, string> }>;
	cwd: string;
	/** The files that the command may mean, in the order of PATH. */
	candidates: string[];
	argv: string[];
	env: Record<string, string>;
}

/** `confined` is followed by `exec-failed` if the program then cannot be run. */
export type LaunchReport = `confined` | `refused ${string}` | `exec-failed ${string}`;

type Call = (...values: bigint[]) => number;
interface Ffi {
	dlopen(path: null, symbols: object): { functions: Record<string, Call> };
	getRawPointer(buffer: Buffer): bigint;
}
declare const process: NodeJS.Process & {
	getBuiltinModule(name: 'node:ffi'): Ffi;
	execve(file: string, argv: string[], env: Record<string, string>): never;
};

const fs = process.getBuiltinModule('node:fs');
const CHANNEL = 3;
// From linux/landlock.h, prctl.h and capability.h. The numbers are the same on x64 and arm64.
const [CREATE_RULESET, ADD_RULE, RESTRICT_SELF] = [444, 445, 446];
const [EXECUTE, WRITE_FILE, READ_FILE, READ_DIR, TRUNCATE] = [1, 2, 4, 8, 1 << 14];
const FILE_RIGHTS = READ_FILE | EXECUTE | WRITE_FILE | TRUNCATE;
const MAKE_AND_REMOVE = 0b1_1011_0000;
/** To make sockets, pipes and symbolic links, and to move or link from one folder to another. */
const LINK_AND_MOVE = 0b11_0110_0000_0000;
const RIGHTS = {
	list: READ_DIR,
	read: READ_FILE | EXECUTE,
	edit: FILE_RIGHTS | MAKE_AND_REMOVE,
	change: FILE_RIGHTS | MAKE_AND_REMOVE | LINK_AND_MOVE,
};
const [BIND_AND_CONNECT_TCP, SCOPE_SIGNAL] = [3, 2];
const RULE_PATH_BENEATH = 1;
const PR_SET_NO_NEW_PRIVS = 38;
const O_PATH = 0o10000000;
const CAPABILITY_VERSION = 0x20080522;
/** Docker's set, without MKNOD. Root's others, such as loading a module, reach past Landlock. */
const KEPT_CAPABILITIES = 0xa00425fb;
const [SIGPIPE, SIGXFSZ] = [13, 25];

/** A function of the C library that takes so many numbers or pointers. */
function fromLibc(name: string, count: number): (...values: Array<number | Buffer>) => number {
	const { dlopen, getRawPointer } = process.getBuiltinModule('node:ffi');
	const signature = { arguments: Array(count).fill('i64'), return: 'i32' };
	const call = dlopen(null, { [name]: signature }).functions[name];
	return (...values) =>
		call(...values.map((one) => (typeof one === 'number' ? BigInt(one) : getRawPointer(one))));
}

function libc(name: string, ...values: Array<number | Buffer>): number {
	return fromLibc(name, values.length)(...values);
}

function must(step: string, result: number): number {
	if (result < 0) throw new Error(`the system refused to ${step}`);
	return result;
}

function succeeds(action: () => unknown): boolean {
	try {
		action();
		return true;
	} catch {
		return false;
	}
}

function struct(...fields: number[]): Buffer {
	return Buffer.from(BigUint64Array.from(fields, BigInt).buffer);
}

/** A path that has gone, or has become a link, gets no right. */
function allow(ruleset: number, paths: string[], rights: number): void {
	const syscall = fromLibc('syscall', 5);
	const [forFolder, forFile] = [struct(rights, 0), struct(rights & FILE_RIGHTS, 0)];
	const add = (rule: Buffer, file: number): boolean => {
		rule.writeInt32LE(file, 8);
		return syscall(ADD_RULE, ruleset, RULE_PATH_BENEATH, rule, 0) === 0;
	};
	for (const path of paths) {
		succeeds(() => {
			const file = fs.openSync(path, O_PATH | fs.constants.O_NOFOLLOW);
			// The kernel refuses a folder's rights for a file.
			if (!add(forFolder, file)) add(forFile, file);
			fs.closeSync(file);
		});
	}
}

function dropCapabilities(): void {
	const [header, sets] = [struct(CAPABILITY_VERSION), new Uint32Array(6)];
	must('read the capabilities', libc('capget', header, Buffer.from(sets.buffer)));
	const kept = sets.map((set, at) => (at < 3 ? set & KEPT_CAPABILITIES : 0));
	must('drop capabilities', libc('capset', header, Buffer.from(kept.buffer)));
}

function confine({ abi, grants, network }: LaunchPlan): void {
	const handled = abi >= 3 ? 2 * TRUNCATE - 1 : TRUNCATE - 1;
	const barred = struct(handled, network ? 0 : BIND_AND_CONNECT_TCP, abi >= 6 ? SCOPE_SIGNAL : 0);
	const ruleset = must('make rules', libc('syscall', CREATE_RULESET, barred, barred.length, 0));
	for (const kind of ['list', 'read', 'edit', 'change'] as const)
		allow(ruleset, grants[kind], RIGHTS[kind] & handled);
	if (process.geteuid?.() === 0) dropCapabilities();
	must('give up new privileges', libc('prctl', PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0));
	must('apply the rules', libc('syscall', RESTRICT_SELF, ruleset, 0));
}

function canBindTcp(): boolean {
	const socket = must('make a socket', libc('socket', 2, 1, 0));
	const anyLoopbackPort = Buffer.from([2, 0, 0, 0, 127, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0, 0]);
	const isBound = libc('bind', socket, anyLoopbackPort, anyLoopbackPort.length) === 0;
	libc('close', socket);
	return isBound;
}

function prove({ abi, proof, network }: LaunchPlan): void {
	const opens = (flags: string) => (path: string) => succeeds(() => fs.openSync(path, flags));
	const reached = [
		...[...proof.unreadable, `/proc/${process.ppid}/environ`].filter(opens('r')),
		...proof.unchangeable.filter(opens('r+')),
		...(abi >= 6 && succeeds(() => process.kill(process.ppid, 0)) ? ["n8n's process"] : []),
		...(!network && canBindTcp() ? ['the network'] : []),
	];
	if (reached.length > 0) throw new Error(`it could still reach ${reached.join(', ')}`);
}

/** Servers can plant links in these folders, so only a confined process may write there. */
function makeStandIn({ folder, links }: LaunchPlan['standIns'][number]): void {
	// Each step may lose a race against another launcher, which does the same.
	succeeds(() => fs.lstatSync(folder).isSymbolicLink() && fs.unlinkSync(folder));
	fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
	const missing = new Map(Object.entries(links));
	for (const entry of fs.readdirSync(folder, { withFileTypes: true })) {
		const path = `${folder}/${entry.name}`;
		if (!missing.delete(entry.name) && entry.isSymbolicLink() && !fs.existsSync(path))
			succeeds(() => fs.unlinkSync(path));
	}
	for (const [name, target] of missing) succeeds(() => fs.symlinkSync(target, `${folder}/${name}`));
}

/** As `execvp` does: the first that can be run. Comes back only with the reason why none could. */
function become({ candidates, argv, env }: LaunchPlan): string {
	// Node ignores these, which the server would inherit.
	for (const signal of [SIGPIPE, SIGXFSZ]) libc('signal', signal, 0);
	let reason = 'ENOENT';
	for (const file of candidates.filter(fs.existsSync)) {
		try {
			process.execve(file, argv, env);
		} catch (error) {
			reason = String(Reflect.get(Object(error), 'code'));
			if (reason === 'ENOEXEC') process.execve('/bin/sh', ['sh', file, ...argv.slice(1)], env);
		}
	}
	return reason;
}

function start(): void {
	const report = (line: LaunchReport): number => fs.writeSync(CHANNEL, `${line}\n`);
	try {
		const plan: LaunchPlan = JSON.parse(fs.readFileSync(CHANNEL, 'utf8'));
		confine(plan);
		prove(plan);
		plan.standIns.forEach(makeStandIn);
		process.chdir(plan.cwd);
		report('confined');
		// Node has marked the channel to close on exec, so the server cannot write to it.
		report(`exec-failed ${become(plan)}`);
	} catch (error) {
		report(`refused ${error instanceof Error ? error.message : String(error)}`);
	}
}

/** A build of Node may lack node:ffi, and a later one may change it. */
function probe(): void {
	const printAbi = (): void => console.log(String(libc('syscall', CREATE_RULESET, 0, 0, 1)));
	if (!succeeds(printAbi)) console.log('-1');
}

if (process.argv[2] === 'probe') probe();
if (process.argv[2] === 'start') start();
