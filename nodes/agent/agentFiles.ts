import { createHash } from 'node:crypto';
import type { IBinaryData, IBinaryKeyData } from 'n8n-workflow';
import { storeFiles } from '../data/binary';
import type { FileForm } from '../data/fileArguments';
import { asFileBlock } from '../data/fileBlocks';
import { agentInput } from '../n8n/agentItems';
import { type Conversation, conversationOf, isOpenTo, isSameRun } from '../n8n/conversation';
import { type ExecutionContext, executionNotes, executionOf } from '../n8n/executionState';
import type { CallItem } from '../n8n/expressions/callItem';
import { Fault, type JsonObject, isObject, objectsIn, shorten } from '../util';
import { type Cut, FILE_PREFIX, type Keep, sizeOf } from './withoutBase64';

/** For one conversation. Past either, data is left out and gets no name. */
const KEPT = { files: 500, bytes: 512 * 2 ** 20 };
const LISTED_NAMES = 30;

/** A file that a tool returned in this execution. The bytes are in n8n's binary data store. */
export interface FileRecord {
	name: string;
	owner: Conversation;
	binary: IBinaryData;
	/** Of the data as the server wrote it, so that the same data keeps its name. */
	hash: string;
	/** As the model was told. */
	size: number;
	/** Where it was cut out of a text. `spelling` is absent where that was plain base64. */
	inText?: { spelling?: IBinaryData; isJson: boolean };
}

function isRecords(value: unknown): value is FileRecord[] {
	return Array.isArray(value) && value.every((entry) => isObject(entry) && isObject(entry.binary));
}

/** The list itself, to be added to. */
export function fileRecords(context: object): FileRecord[] {
	const notes = executionNotes(context, 'files');
	return isRecords(notes.list) ? notes.list : (notes.list = new Array<FileRecord>());
}

function hashOf(cut: Cut): string {
	const hash = createHash('sha256').update(cut.inText ? 'text' : 'file');
	return hash.update(cut.inText?.spelling ?? cut.block.data).digest('base64url');
}

/** The files that a model can name: those of the agent's item, and those that tools returned. */
export class AgentFiles {
	readonly helpers: ExecutionContext['helpers'];
	/** The option Send Files As. */
	readonly form: FileForm;
	private readonly returned: IBinaryKeyData = {};
	/** Absent under the MCP Server Trigger and n8n's Agents, where nothing outlasts a call. */
	private readonly conversation?: Conversation;

	constructor(
		private readonly context: ExecutionContext,
		private readonly item: Pick<CallItem, 'data' | 'possible'>,
		options: unknown,
	) {
		const form = isObject(options) ? options.sendFilesAs : undefined;
		this.form = form === 'dataUri' || form === 'path' ? form : 'base64';
		this.helpers = context.helpers;
		this.conversation = executionOf(context) && conversationOf(context);
	}

	/** The files that were named here, for the tool's item in the execution's log. */
	forLog(): { binary?: IBinaryKeyData } {
		return Object.keys(this.returned).length > 0 ? { binary: { ...this.returned } } : {};
	}

	private records(): FileRecord[] {
		const { conversation } = this;
		if (!conversation) return [];
		return fileRecords(this.context).filter(({ owner }) => isOpenTo(owner, conversation));
	}

	private namesOnItem(): string[] {
		return [...new Set(this.item.possible().flatMap(({ binary }) => Object.keys(binary ?? {})))];
	}

	/** A returned file's record, or a binary property of the agent's item. */
	find(name: string): { binary: IBinaryData; record?: FileRecord } {
		const record = this.records().find((known) => known.name === name);
		if (record) return { binary: record.binary, record };
		const binary = this.namesOnItem().includes(name) && this.item.data().binary?.[name];
		if (binary) return { binary };
		throw this.unknown(name);
	}

	private unknown(name: string): Fault {
		const names = [...this.namesOnItem(), ...this.records().map((record) => record.name)];
		const known = names.slice(-LISTED_NAMES).map((one) => FILE_PREFIX + one);
		const advice =
			known.length > 0
				? `The known files are: ${known.join(', ')}.`
				: 'No tool has returned a file in this run, and the input holds none.';
		return new Fault(
			'invalid-arguments',
			`Nothing was run, because there is no file ${FILE_PREFIX}${shorten(name, 200)} in this run. ${advice}`,
		);
	}

	/** What `render` gives, with each piece of data that it leaves out stored and named. */
	async naming<T>(render: (keep: Keep) => T): Promise<T> {
		const cuts: Cut[] = [];
		const unnamed = render((cut) => void cuts.push(cut));
		if (cuts.length === 0 || !this.conversation) return unnamed;
		const names: Array<string | undefined> = [];
		for (const cut of cuts.slice(0, KEPT.files * 2)) names.push(await this.keep(cut));
		let next = 0;
		return render(() => names[next++]);
	}

	/** An embedded text is a file too. The model reads it, and gets its name beside it. */
	async namingTexts(result: JsonObject): Promise<JsonObject> {
		const isText = (block: JsonObject): boolean => asFileBlock(block)?.isText === true;
		if (!objectsIn(result.content).some(isText)) return result;
		const content: unknown[] = [];
		for (const block of objectsIn(result.content)) {
			const data = isText(block) ? asFileBlock(block)?.data : undefined;
			const name = data && (await this.keep({ block: { ...block, data } }));
			content.push(name ? { file: FILE_PREFIX + name, ...block } : block);
		}
		return { ...result, content };
	}

	private async keep(cut: Cut): Promise<string | undefined> {
		const { conversation: owner } = this;
		if (!owner) return undefined;
		const hash = hashOf(cut);
		const size = sizeOf(cut);
		const known = this.records();
		let record = known.find((one) => one.hash === hash);
		if (!record) {
			const bytes = known.reduce((sum, one) => sum + one.size, size);
			const stored = known.length < KEPT.files && bytes <= KEPT.bytes && (await this.store(cut));
			if (!stored) return undefined;
			record = { name: this.freeName(owner), owner, hash, size, ...stored };
			fileRecords(this.context).push(record);
		}
		this.returned[record.name] = record.binary;
		return record.name;
	}

	private async store(cut: Cut): Promise<Pick<FileRecord, 'binary' | 'inText'> | undefined> {
		const binary = (await storeFiles(this.helpers, [cut.block])).files.at(0)?.binary;
		if (!cut.inText) return binary && { binary };
		const { spelling, isJson } = cut.inText;
		if (binary && Buffer.from(spelling, 'base64').toString('base64') === spelling)
			return { binary, inText: { isJson } };
		const text = await this.helpers.prepareBinaryData(Buffer.from(spelling), 'data.txt');
		return { binary: binary ?? text, inText: { spelling: text, isJson } };
	}

	private freeName(owner: Conversation): string {
		const taken = new Set(this.namesOnItem());
		for (const { name, owner: other } of fileRecords(this.context)) {
			const isApart = ![other.item, owner.item].includes(undefined) && other.item !== owner.item;
			if (isSameRun(other, owner) && !isApart) taken.add(name);
		}
		let number = 1;
		while (taken.has(`f${number}`)) number++;
		return `f${number}`;
	}
}

/** What a model is told of the files of the agent's input, if it has any. */
export function describeInputFiles(context: ExecutionContext): string | undefined {
	const items = executionOf(context) ? (agentInput(context)?.items ?? []) : [];
	const files = new Map(items.flatMap(({ binary }) => Object.entries(binary ?? {})));
	if (files.size === 0) return undefined;
	const names = [...files].slice(0, 10).map(([name, { fileName, mimeType }]) => {
		// All items are offered the same tools, and one's file name is not for another's model.
		const label = items.length === 1 ? shorten(fileName || mimeType, 60) : '';
		return FILE_PREFIX + shorten(name, 60) + (label && ` (${JSON.stringify(label)})`);
	});
	return `The input holds files: ${names.join(', ')}. To send one to a tool, give its ${FILE_PREFIX} name as the whole value of an argument.`;
}
