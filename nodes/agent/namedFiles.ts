// A model's arguments, with the data put back where they name a file.
import { type FileToSend, withFileArguments } from '../data/fileArguments';
import { type ClientSettings, serverOfTool } from '../mcp';
import { Fault, type JsonObject, isObject, parseJson } from '../util';
import type { AgentFiles } from './agentFiles';
import { withoutPadding } from './fitResult';
import { FILE_PREFIX, NOTE, unescaped } from './withoutBase64';

const WHOLE_NAME = new RegExp(`^\\s*${FILE_PREFIX}(\\S.{0,200}?)\\s*$`);
/** A note, or a name where a data URI has its data. */
const IN_TEXT = new RegExp(`${NOTE.source}|(?<=base64,)${FILE_PREFIX}([\\w-]+)`, 'g');

function lostData(): Fault {
	return new Fault(
		'invalid-arguments',
		'Nothing was run, because the arguments hold a note of "binary data left out" whose data is not kept, and the note would be written in its place. Read the source again, or use a tool that changes only a part of it.',
	);
}

/** Gives the text that stands for a file, once that is known. */
type Send = (file: FileToSend) => string;

function withData(given: string, files: AgentFiles, send: Send): string {
	const { form } = files;
	const whole = WHOLE_NAME.exec(given)?.[1];
	if (whole !== undefined) return send({ binary: files.find(whole).binary, as: form });
	const text = withoutPadding(given);
	let isJson: boolean | undefined;
	return text.replace(IN_TEXT, (note: string, size?: string, noted?: string, bare?: string) => {
		const name = noted ?? bare;
		if (name === undefined) throw lostData();
		const { binary, record } = files.find(name);
		// A chat's memory can hold the notes of an earlier run, in which the name meant other data.
		if (size !== undefined && Number(size) !== record?.size) throw lostData();
		const { inText } = record ?? {};
		if (!inText?.spelling) return send({ binary, as: !inText && note === text ? form : 'base64' });
		const spelling = send({ binary: inText.spelling, as: 'text' });
		// The model may have taken the value out of the JSON that it stood in.
		const leftItsJson = inText.isJson && !(isJson ??= parseJson(text) !== undefined);
		return leftItsJson ? unescaped(spelling) : spelling;
	});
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

/** Runs `call` with the arguments as the server should get them. */
export async function withNamedFiles<T>(
	files: AgentFiles,
	client: ClientSettings,
	{ name, args }: { name: string; args: JsonObject },
	call: (args: JsonObject) => Promise<T>,
): Promise<T> {
	const named: FileToSend[] = [];
	const plain = mapTexts(args, (text) => withData(text, files, (file) => String(named.push(file))));
	if (named.length === 0) return await call(plain);
	return await withFileArguments(
		files.helpers,
		named,
		serverOfTool(client, name),
		async (values) => {
			let next = 0;
			return await call(mapTexts(args, (text) => withData(text, files, () => values[next++])));
		},
	);
}
