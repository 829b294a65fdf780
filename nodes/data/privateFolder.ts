import { rmSync } from 'node:fs';
import { mkdir, mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const WHOLLY = { recursive: true, force: true, maxRetries: 3 };

const inUse = new Set<string>();

/** n8n ends by `process.exit`, which runs no `finally`. */
function removeAll(): void {
	for (const folder of inUse) rmSync(folder, WHOLLY);
}

/** A temporary folder that only n8n's user can open. It is made on first use. */
export class PrivateFolder {
	private root?: string;
	private count = 0;

	/** Each file has a folder of its own, so two may have one name. */
	async pathFor(name: string): Promise<string> {
		if (this.root === undefined) {
			this.root = await mkdtemp(join(tmpdir(), 'n8n-mcp-file-'));
			if (inUse.size === 0) process.on('exit', removeAll);
			inUse.add(this.root);
		}
		const folder = join(this.root, String(++this.count));
		await mkdir(folder, { mode: 0o700 });
		return join(folder, name);
	}

	/** Never fails, as that would hide what came of the call. What is left goes when n8n ends. */
	async remove(): Promise<void> {
		if (this.root === undefined) return;
		try {
			await rm(this.root, WHOLLY);
		} catch {
			return;
		}
		inUse.delete(this.root);
		if (inUse.size === 0) process.off('exit', removeAll);
	}
}
