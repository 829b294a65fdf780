// `uvx` and `uv` where they are not installed, as in n8n's image: Astral's release is fetched once.
import { execFile } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, rename, rm, writeFile } from 'node:fs/promises';
import { delimiter, dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { getProxyForUrl } from 'proxy-from-env';
import type { CommandAddress } from '../../../settings';
import { Fault, messageOf, processState } from '../../../util';
import { foldersOn, ownFolder } from './hostPaths';

const SOURCE = 'N8N_NODES_MCP_UV_SOURCE';
const RELEASES = 'https://github.com/astral-sh/uv/releases/download';
const VERSION = '0.12.5';
/** Each build with its SHA-256, from known-checksums.json of astral-sh/setup-uv. The musl builds are static. */
const BUILDS: Partial<Record<string, [target: string, sha256: string]>> = {
	'linux x64': [
		'x86_64-unknown-linux-musl',
		'a4742988791c9aeae68c78150d6cba762062ad2a47e53738c2779d2b596bfcdb',
	],
	'linux arm64': [
		'aarch64-unknown-linux-musl',
		'8767a0e77f2cd45436401b1b42bf7e9ed5a4a91a74a5305d6fe93249d0f6dbc5',
	],
	'darwin x64': [
		'x86_64-apple-darwin',
		'b3b2137477cf96c9686ebfb71524614cec780c673fd73e59bce099aef02e70e8',
	],
	'darwin arm64': [
		'aarch64-apple-darwin',
		'5bb0e5fe008a773c3dbcb97ff79cd89e1241464fe9d2f986d52ad8f1b037bd62',
	],
};
const MOST_BYTES = 100 * 1024 * 1024;
const LONGEST_DOWNLOAD_MS = 600_000;

declare global {
	interface McpToolkitState {
		uvInstall?: Promise<void>;
	}
}

async function download(url: string): Promise<Buffer> {
	const { Agent, ProxyAgent, fetch } = await import('undici');
	const proxy = getProxyForUrl(url);
	const dispatcher = proxy ? new ProxyAgent({ uri: proxy, proxyTunnel: false }) : new Agent();
	try {
		const signal = AbortSignal.timeout(LONGEST_DOWNLOAD_MS);
		const { ok, status, body } = await fetch(url, { dispatcher, signal });
		if (!ok || !body) throw new Error(`HTTP ${status}`);
		const chunks: Uint8Array[] = [];
		let bytes = 0;
		for await (const chunk of body) {
			bytes += chunk.length;
			if (bytes > MOST_BYTES) throw new Error('the file is too large to be uv');
			chunks.push(chunk);
		}
		return Buffer.concat(chunks);
	} finally {
		await dispatcher.destroy();
	}
}

/** The folder appears whole or not at all. Of workers that race, the first one's stays. */
async function install(url: string, sha256: string, folder: string): Promise<void> {
	const archive = await download(url);
	if (createHash('sha256').update(archive).digest('hex') !== sha256)
		throw new Error("the file's SHA-256 is not that of Astral's release, so it was thrown away");
	await mkdir(dirname(folder), { recursive: true });
	const work = await mkdtemp(`${folder}-`);
	try {
		await mkdir(join(work, 'bin'));
		await writeFile(join(work, 'uv.tar.gz'), archive);
		const unpack = ['-xzf', 'uv.tar.gz', '-C', 'bin', '--strip-components=1'];
		await promisify(execFile)('tar', unpack, { cwd: work });
		await rename(join(work, 'bin'), folder).catch((error: unknown) => {
			if (!existsSync(folder)) throw error;
		});
	} finally {
		await rm(work, { recursive: true, force: true });
	}
}

function failedDownload(error: unknown, url: string): Fault {
	const { host, username, password } = new URL(url);
	const cause = messageOf((error instanceof Error && error.cause) || error);
	const reason = username || password ? 'its address may hold no password' : cause;
	return new Fault(
		'start-failed',
		`uv is not installed where n8n runs, and could not be fetched from ${host}: ${reason}. Try again, or ask the admin of this n8n to install uv, or to set ${SOURCE} to a mirror of ${RELEASES}.`,
	);
}

/** `program.env` is the whole environment. uv's folder joins its PATH, as uvx runs uv. */
export async function withUv(program: CommandAddress): Promise<CommandAddress> {
	const { command, env } = program;
	if (command !== 'uvx' && command !== 'uv') return program;
	if (foldersOn(env.PATH).some((folder) => existsSync(join(folder, command)))) return program;
	const build = BUILDS[`${process.platform} ${process.arch}`];
	if (!build) return program;
	const [target, sha256] = build;
	const folder = ownFolder('uv', `${VERSION}-${target}`);
	if (!existsSync(folder)) {
		const source = process.env[SOURCE]?.trim().replace(/^["']|\/*["']?$/g, '') || RELEASES;
		if (/^none$/i.test(source)) return program;
		const url = `${source}/${VERSION}/uv-${target}.tar.gz`;
		if (!/^https?:/i.test(url) || !URL.canParse(url)) {
			const problem = `uv is not installed where n8n runs, and ${SOURCE} is neither a URL nor "none".`;
			throw new Fault('start-failed', `${problem} Ask the admin of this n8n to correct it.`);
		}
		const state = processState();
		state.uvInstall ??= install(url, sha256, folder).finally(() => delete state.uvInstall);
		await state.uvInstall.catch((error: unknown) => {
			throw failedDownload(error, url);
		});
	}
	return { ...program, env: { ...env, PATH: [env.PATH, folder].join(delimiter) } };
}
