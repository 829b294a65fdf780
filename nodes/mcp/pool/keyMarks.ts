// A small file for each Session Key, in n8n's folder. It outlasts a restart, and workers that share
// the folder see each other's. Where the folder cannot be written, only that is lost.
import { createHash } from 'node:crypto';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { readdir, rm, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { ownFolder } from '../transport/stdio/hostPaths';

const PRUNE_EVERY_WRITES = 1000;

export class KeyMarks {
	private readonly folder = ownFolder('session-keys');
	private writes = 0;

	constructor(private readonly most: number) {}

	get(name: string): string | undefined {
		try {
			return readFileSync(this.fileOf(name), 'utf8');
		} catch {
			return undefined;
		}
	}

	set(name: string, mark: string): void {
		try {
			mkdirSync(this.folder, { recursive: true });
			writeFileSync(this.fileOf(name), mark);
		} catch {
			return;
		}
		// Another worker may be pruning too.
		if (this.writes++ % PRUNE_EVERY_WRITES === 0) this.keepNewest().catch(() => {});
	}

	private fileOf(name: string): string {
		return join(this.folder, createHash('sha256').update(name).digest('hex'));
	}

	private async keepNewest(): Promise<void> {
		const files = (await readdir(this.folder)).map((name) => join(this.folder, name));
		if (files.length <= this.most) return;
		const dated: Array<{ file: string; at: number }> = [];
		for (const file of files) dated.push({ file, at: (await stat(file)).mtimeMs });
		for (const { file } of dated.sort((a, b) => b.at - a.at).slice(this.most)) await rm(file);
	}
}
