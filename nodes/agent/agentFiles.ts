// Files that a model knows by name: out of a tool's result, and back into a later call's arguments.
import { createHash } from 'node:crypto';
import type { IBinaryData, IBinaryKeyData } from 'n8n-workflow';
import { asFileBlock, storeFiles } from '../data/binary';
import { type FileForm, type FileToSend, withFileArguments } from '../data/fileArguments';
import { blocksOf } from '../data/resultData';
import { type ClientSettings, type Outcome, serverOfTool } from '../mcp';
import { isBehindReview } from '../n8n/agentGraph';
import { agentInput } from '../n8n/agentItems';
import { type Conversation, conversationOf, isOpenTo, isSameRun } from '../n8n/conversation';
import { type ExecutionContext, executionNotes, executionOf } from '../n8n/executionState';
import type { CallItem } from '../n8n/expressions/callItem';
import { unseenByReviewer } from '../n8n/review';
import { withoutPadding } from '../n8n/workarounds/tokenCount';
import {
	Fault,
	HIDDEN_MARK,
	type JsonObject,
	LIMITS,
	isObject,
	objectsIn,
	parseJson,
	shorten,
} from '../util';
import { holdsMark } from './hiddenValues';
import { newId } from './resultStore';
import { type Cut, FILE_PREFIX, type Keep, NOTE, sizeOf, unescaped } from './withoutBase64';

/** For one conversation. Past either, data is left out and gets no name. */
const KEPT = { files: 500, bytes: 512 * 2 ** 20 };
const LISTED_NAMES = 30;
const WHOLE_NAME = new RegExp(`^\\s*${FILE_PREFIX}(\\S.{0,200}?)\\s*$`);
/** A note, or a name where a data URI has its data. */
const IN_TEXT = new RegExp(`${NOTE.source}|(?<=base64,)${FILE_PREFIX}([\\w-]+)`, 'g');

/** A file that a tool returned in this execution. The bytes are in n8n's binary data store. */
export interface FileRecord {
	/** Its binary property in Get Agent Files, such as `f1`. */
	name: string;
	/** A model knows it by the name with this after it, which no other execution's file has. */
	tag?: string;
	owner: Conversation;
	binary: IBinaryData;
	/** Of the data as the server wrote it, so that the same data keeps its name. */
	hash: string;
	/** As the model was told. */
	size: number;
	/** It has the mark in place of a secret, so it must not be written back. */
	isMasked?: boolean;
	/** A script made it, so it holds the model's own words. */
	isScripted?: boolean;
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

function nameOf({ name, tag = '' }: FileRecord): string {
	return name + tag;
}

function hashOf(cut: Cut): string {
	const hash = createHash('sha256').update(cut.inText ? 'text' : `file ${cut.block.name}`);
	return hash.update(cut.inText?.spelling ?? cut.block.data).digest('base64url');
}

function lostData(): Fault {
	return new Fault(
		'invalid-arguments',
		'Nothing was run, because the arguments hold a note of "binary data left out" whose data is not kept, and the note would be written in its place. Read the source again, or use a tool that changes only a part of it.',
	);
}

function mapTexts(object: JsonObject, change: (text: string) => string): JsonObject {
	const within = (value: unknown): unknown => {
		if (typeof value === 'string') return change(value);
		if (Array.isArray(value)) return value.map(within);
		// A date from an expression, or a long number, writes its own JSON.
		return isObject(value) && typeof value.toJSON !== 'function' ? mapTexts(value, change) : value;
	};
	return Object.fromEntries(Object.entries(object).map(([key, value]) => [key, within(value)]));
}

/** As if the server had returned the file. */
async function asBlock(
	helpers: ExecutionContext['helpers'],
	binary: IBinaryData,
): Promise<JsonObject> {
	const { fileName: name, mimeType, bytes = 0 } = binary;
	if (bytes > LIMITS.filesInCallBytes)
		return {
			type: 'text',
			text: `The changed "${name}" is too large to keep, so the change is lost.`,
		};
	const blob = binary.id
		? (await helpers.getBinaryDataBuffer(0, binary)).toString('base64')
		: binary.data;
	return { type: 'resource', resource: { name, mimeType, blob } };
}

/** The files that a model can name: those of the agent's item, and those that tools returned. */
export class AgentFiles {
	/** The option Send Files As. */
	private readonly form: FileForm;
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
		this.conversation = conversationOf(context);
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
	private find(name: string): { binary: IBinaryData; record?: FileRecord } {
		const record = this.records().find((known) => nameOf(known) === name);
		if (record?.isMasked) throw holdsMark();
		if (record?.isScripted && isBehindReview(this.context))
			throw unseenByReviewer(FILE_PREFIX + name);
		if (record) return { binary: record.binary, record };
		const binary = this.namesOnItem().includes(name) && this.item.data().binary?.[name];
		if (binary) return { binary };
		// Where the call's item is not known, the files may be another item's.
		const returned = this.conversation?.item === undefined ? [] : this.records().map(nameOf);
		const known = [...this.namesOnItem(), ...returned].slice(-LISTED_NAMES);
		const list = known.map((one) => FILE_PREFIX + one).join(', ');
		const advice = `A file ends with the message in which a tool returned it, so make it again if it is from an earlier one.${list && ` The known files are: ${list}.`}`;
		throw new Fault(
			'invalid-arguments',
			`Nothing was run, because there is no file ${FILE_PREFIX}${shorten(name, 200)} in this run. ${advice}`,
		);
	}

	/** The text with the data put back where it names a file. `send` gives what stands for each. */
	private withData(given: string, send: (file: FileToSend) => string): string {
		const whole = WHOLE_NAME.exec(given)?.[1];
		if (whole !== undefined) return send({ binary: this.find(whole).binary, as: this.form });
		const text = withoutPadding(given);
		let isJson: boolean | undefined;
		return text.replace(IN_TEXT, (note: string, size?: string, noted?: string, bare?: string) => {
			const name = noted ?? bare;
			if (name === undefined) throw lostData();
			const { binary, record } = this.find(name);
			// A chat's memory can hold the notes of an earlier run, in which the name meant other data.
			if (size !== undefined && Number(size) !== record?.size) throw lostData();
			const { inText } = record ?? {};
			if (!inText?.spelling)
				return send({ binary, as: !inText && note === text ? this.form : 'base64' });
			const spelling = send({ binary: inText.spelling, as: 'text' });
			// The model may have taken the value out of the JSON that it stood in.
			const leftItsJson = inText.isJson && !(isJson ??= parseJson(text) !== undefined);
			return leftItsJson ? unescaped(spelling) : spelling;
		});
	}

	/** Runs `call` with the arguments as the server should get them. A copy that it changed joins the result. */
	async sending(
		client: ClientSettings,
		{ name, args }: { name: string; args: JsonObject },
		call: (args: JsonObject) => Promise<Outcome>,
	): Promise<Outcome> {
		const filled = (send: (file: FileToSend) => string): JsonObject =>
			mapTexts(args, (text) => this.withData(text, send));
		const named: FileToSend[] = [];
		const plain = filled((file) => String(named.push(file)));
		if (named.length === 0) return await call(plain);
		const server = serverOfTool(client, name);
		const { helpers } = this.context;
		return await withFileArguments(helpers, named, server, async (values, copies) => {
			let next = 0;
			const outcome = await call(filled(() => values[next++]));
			const edited = (await copies?.edited()) ?? [];
			if (edited.length === 0) return outcome;
			const added = await Promise.all(edited.map((binary) => asBlock(helpers, binary)));
			const content = [...blocksOf(outcome.result), ...added];
			return { ...outcome, result: { ...outcome.result, content } };
		});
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
			const facts = { isMasked: data?.includes(HIDDEN_MARK) };
			const name = data && (await this.keep({ block: { ...block, data } }, facts));
			content.push(name ? { file: FILE_PREFIX + name, ...block } : block);
		}
		return { ...result, content };
	}

	/** Gives the name of a script's file, unless this run keeps no more. */
	async save(name: string, text: string): Promise<string | undefined> {
		const block = { type: 'blob', name, data: Buffer.from(text).toString('base64') };
		return await this.keep({ block }, { isScripted: true, isMasked: text.includes(HIDDEN_MARK) });
	}

	private async keep(
		cut: Cut,
		facts?: Pick<FileRecord, 'isMasked' | 'isScripted'>,
	): Promise<string | undefined> {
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
			const name = this.freeName(owner);
			record = { name, tag: `_${newId()}`, owner, hash, size, ...stored, ...facts };
			fileRecords(this.context).push(record);
		}
		this.returned[record.name] = record.binary;
		return nameOf(record);
	}

	private async store(cut: Cut): Promise<Pick<FileRecord, 'binary' | 'inText'> | undefined> {
		const binary = (await storeFiles(this.context.helpers, [cut.block])).files.at(0)?.binary;
		if (!cut.inText) return binary && { binary };
		const { spelling, isJson } = cut.inText;
		if (binary && Buffer.from(spelling, 'base64').toString('base64') === spelling)
			return { binary, inText: { isJson } };
		const text = await this.context.helpers.prepareBinaryData(Buffer.from(spelling), 'data.txt');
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
