// The field Files to Send: an item's binary data among the arguments of its call.
import type { IBinaryData } from 'n8n-workflow';
import { withValueAt } from '../../data/fieldPath';
import {
	type Copies,
	FILE_FORMS,
	type FileToSend,
	bytesInCall,
	withFileArguments,
} from '../../data/fileArguments';
import { serverOfTool } from '../../mcp';
import { textParameter } from '../../n8n/editor/pickers';
import { Fault, type JsonObject, objectsIn, valueAt } from '../../util';
import type { StepRequest } from './operation';
import { placeFor, toolSchema } from './stepArguments';

type NamedFile = FileToSend & { name: string };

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

export function chosenFiles(request: StepRequest): NamedFile[] {
	const entries = objectsIn(valueAt(request.parameter('files'), 'values'));
	const names = entries.map((entry) => textParameter({ parameter: (key) => entry[key] }, 'name'));
	return entries.map(({ binaryProperty = 'data', as: given = 'base64' }, index) => {
		const name = names[index];
		const as = FILE_FORMS.find((form) => form === given);
		const refuse = (problem: string): Fault =>
			new Fault('invalid-settings', `File ${index + 1} under Files to Send ${problem}`);
		if (name === '')
			throw refuse(
				"has no Tool Parameter. Choose the tool's parameter that takes it, or remove the file.",
			);
		if (names.indexOf(name) < index)
			throw refuse(
				`would replace another in "${name}". For a list, write ${name}.0 and ${name}.1.`,
			);
		if (!as) throw refuse('needs a choice from the list in Send As.');
		return { name, as, binary: binaryNamed(request, binaryProperty) };
	});
}

/** Runs `call` with the item's files among the arguments. */
export async function withFiles<T>(
	request: StepRequest,
	{ tool, args, files }: { tool: string; args: JsonObject; files: NamedFile[] },
	call: (args: JsonObject, copies?: Copies) => Promise<T>,
): Promise<T> {
	if (files.length === 0) return await call(args);
	const { helpers } = request.context;
	const send = async (values: string[], copies?: Copies): Promise<T> => {
		const schema = await toolSchema(request, tool);
		for (const { name } of files)
			placeFor({ schema, args }, { name, type: 'string', setting: 'Files to Send' });
		const all = files.reduce((filled, { name }, at) => withValueAt(filled, name, values[at]), args);
		return await call(all, copies);
	};
	return await request.batch.holding(await bytesInCall(helpers, files), () =>
		withFileArguments(helpers, files, serverOfTool(request.client, tool), send),
	);
}
