// The Files field: binary data of the item, sent as arguments.
import type { IBinaryData, INodeProperties } from 'n8n-workflow';
import { keysOf, withValueAt } from '../../data/fieldPath';
import { FILE_FORMS, type FileToSend, withFileArguments } from '../../data/fileArguments';
import { serverOfTool } from '../../mcp';
import { Fault, type JsonObject, objectsIn, shorten, valueAt } from '../../util';
import type { StepRequest } from '../operations/operation';
import { fieldsOf } from './autoMap';

export const filesField: INodeProperties = {
	displayName: 'Files to Send',
	name: 'files',
	type: 'fixedCollection',
	typeOptions: { multipleValues: true },
	placeholder: 'Add File',
	default: {},
	displayOptions: { show: { '@tool': [false] } },
	options: [
		{
			displayName: 'File',
			name: 'values',
			values: [
				{
					displayName: 'Tool Parameter',
					name: 'name',
					type: 'string',
					default: '',
					placeholder: 'e.g. content',
					description: "The name of the tool's parameter that takes the file",
				},
				{
					displayName: 'Input Binary Field',
					name: 'binaryProperty',
					type: 'string',
					default: 'data',
					description: 'The name of the file in the input item, as its Binary tab shows it',
				},
				{
					displayName: 'Send As',
					name: 'as',
					type: 'options',
					options: [
						{ name: 'Base64', value: 'base64', description: 'What most tools take' },
						{ name: 'Data URI', value: 'dataUri', description: 'Base64, with its type in front' },
						{
							name: 'File Path',
							value: 'path',
							description:
								'A temporary copy, deleted after the call. For a server that n8n starts itself.',
						},
						{ name: 'Text', value: 'text', description: 'The content of a text file' },
					],
					default: 'base64',
				},
			],
		},
	],
};

function binaryNamed({ context, item }: StepRequest, given: unknown): IBinaryData {
	const name = typeof given === 'string' ? given.trim() : given;
	try {
		// n8n knows where a workflow keeps its files, and also takes the file itself from an expression.
		return Reflect.apply(context.helpers.assertBinaryData, context.helpers, [item, name]);
	} catch {
		const names = Object.keys(context.getInputData()[item].binary ?? {});
		const advice =
			names.length > 0
				? `Set Input Binary Field to one of: ${names.join(', ')}.`
				: 'It has no files at all: check that the node before passes on binary data.';
		throw new Fault(
			'invalid-arguments',
			`The input item has no file named "${String(name)}", so nothing was sent. ${advice}`,
		);
	}
}

function chosenFiles(request: StepRequest): Array<FileToSend & { name: string }> {
	const entries = objectsIn(valueAt(request.parameter('files'), 'values'));
	const names = entries.map(({ name }) => String(name ?? '').trim());
	return entries.map(({ binaryProperty = 'data', as: given = 'base64' }, index) => {
		const name = names[index];
		const as = FILE_FORMS.find((form) => form === given);
		const refuse = (problem: string): Fault =>
			new Fault('invalid-settings', `File ${index + 1} under Files to Send ${problem}`);
		if (name === '')
			throw refuse("has no Tool Parameter. Give the name of the tool's parameter that takes it.");
		if (names.indexOf(name) < index)
			throw refuse(
				`would replace another in "${name}". For a list, write ${name}.0 and ${name}.1.`,
			);
		if (!as) throw refuse('needs a choice from the list in Send As.');
		return { name, as, binary: binaryNamed(request, binaryProperty) };
	});
}

/** Most tools ignore a parameter that they do not know, so the file would be lost unseen. */
async function warnOfUnlisted(request: StepRequest, tool: string, files: Array<{ name: string }>) {
	const fields = await fieldsOf(request, tool);
	const stray = files.find(({ name }) => !fields.has(name) && !fields.has(keysOf(name)[0]));
	if (!stray || fields.size === 0) return;
	request.reporter.hint(
		'unlisted parameter',
		`The tool lists no parameter "${stray.name}", so it may have ignored the file. Under Files to Send, set Tool Parameter to one of: ${shorten([...fields.keys()].join(', '), 500)}.`,
	);
}

/** Runs `call` with the item's files among the arguments. */
export async function withFiles<T>(
	request: StepRequest,
	tool: string,
	args: JsonObject,
	call: (args: JsonObject) => Promise<T>,
): Promise<T> {
	const files = chosenFiles(request);
	if (files.length === 0) return await call(args);
	const server = serverOfTool(request.client, tool);
	return await withFileArguments(request.context.helpers, files, server, async (values) => {
		await warnOfUnlisted(request, tool, files);
		return await call(files.reduce((all, { name }, i) => withValueAt(all, name, values[i]), args));
	});
}
