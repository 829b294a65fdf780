// n8n 1.123 and 2.41 keep a node's static data under its name, so a rename loses it. Each execution and
// each trigger also saves its own copy of the whole, so a slow one puts back an old state of the others.
// Retired when n8n stores each node's state by the node's id, as its optional durable cursors do.
import { createHash } from 'node:crypto';
import { mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { IDataObject, IPollFunctions } from 'n8n-workflow';
import { n8nFolder } from '../../mcp';
import { type JsonObject, isObject, objectsIn, parseJson } from '../../util';
import { ifPresent, readHost } from '../host';

type Context = Pick<IPollFunctions, 'getNode' | 'getWorkflow'>;

/** A second copy of a node's static data, in the folder that n8n sets aside for its node type. */
export class MemoryCopy {
	private readonly file: string;
	private readonly nodeId: string;

	constructor(private readonly context: Context) {
		const { id, name, type } = context.getNode();
		this.nodeId = id;
		const hash = createHash('sha256').update(`${context.getWorkflow().id} ${id ?? name}`);
		const folder = join(n8nFolder(), 'storage', type);
		this.file = join(folder, `${hash.digest('hex').slice(0, 32)}.json`);
	}

	/** The file, and what the static data holds under a former name of the node. */
	read(): JsonObject[] {
		const host = readHost(this.context);
		const workflow = ifPresent(host.workflow);
		const former = Object.entries(ifPresent(host.staticData) ?? {}).flatMap(([key, data]) => {
			if (!key.startsWith('node:') || !isObject(data)) return [];
			const isOrphan = workflow && !workflow.node(key.slice('node:'.length));
			return (data.nodeId ? data.nodeId === this.nodeId : isOrphan) ? [data] : [];
		});
		try {
			return objectsIn([parseJson(readFileSync(this.file, 'utf8')), ...former]);
		} catch {
			return former;
		}
	}

	write(data: IDataObject): void {
		data.nodeId = this.nodeId;
		try {
			mkdirSync(dirname(this.file), { recursive: true });
			writeFileSync(`${this.file}.new`, JSON.stringify(data));
			renameSync(`${this.file}.new`, this.file);
		} catch {
			// On a full or read-only disk, the static data is still there.
		}
	}
}
