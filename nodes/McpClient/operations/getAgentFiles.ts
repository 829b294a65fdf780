import type { IBinaryKeyData, IExecuteFunctions, INodeExecutionData } from 'n8n-workflow';
import { type FileRecord, fileRecords } from '../../agent/agentFiles';
import { isOnlyConversation, isSameRun, originsOf } from '../../n8n/conversation';
import { noticeField } from '../../n8n/editor/pickers';
import { describeFailure, toNodeError } from '../../n8n/errors';
import { Fault } from '../../util';
import type { Operation } from './operation';

const ONE_AT_A_TIME =
	'Put a Loop Over Items node with Batch Size 1 before the agent, and this node straight after the agent.';

/** Those of the conversations that the item stems from. Another item's files are never its own. */
function filesOf(context: IExecuteFunctions, itemIndex: number): FileRecord[] {
	const { origins, isWhole } = originsOf(context, itemIndex);
	const refusal = (cause: string): Fault => new Fault('not-allowed', `${cause} ${ONE_AT_A_TIME}`);
	return fileRecords(context).filter(({ owner }) => {
		const passed = origins.filter((origin) => isSameRun(origin, owner));
		if (passed.length > 0 && owner.item === undefined) {
			throw refusal(
				`"${owner.agent}" was given several items at once, and n8n does not say which of them a file belongs to.`,
			);
		}
		if (passed.length > 0 || isWhole) return passed.some(({ item }) => item === owner.item);
		if (isOnlyConversation(context, owner)) return true;
		throw refusal(
			`A node after "${owner.agent}" did not keep track of its items, so it is not known whose files these are.`,
		);
	});
}

/** Each under the name that the model knew it by, unless the item has that already. */
function withFiles(own: IBinaryKeyData, files: FileRecord[]): IBinaryKeyData {
	const binary = { ...own };
	for (const { name, binary: file } of files) {
		const isTaken = (key: string): boolean =>
			key in binary && (binary[key].id !== file.id || binary[key].data !== file.data);
		let key = name;
		for (let count = 2; isTaken(key); count++) key = `${name}_${count}`;
		binary[key] = { ...file };
	}
	return binary;
}

function withoutServer(context: IExecuteFunctions): INodeExecutionData[] {
	if (fileRecords(context).length === 0) {
		context.addExecutionHints({
			message:
				'No MCP tool gave an agent a file in this execution. Files of an earlier one are not kept, so run the whole workflow rather than this step alone.',
			type: 'info',
			location: 'outputPane',
		});
	}
	return context.getInputData().map(({ json, binary }, item) => {
		try {
			const files = filesOf(context, item);
			const all = files.length > 0 ? withFiles(binary ?? {}, files) : binary;
			return { json, ...(all && { binary: all }), pairedItem: { item } };
		} catch (error) {
			if (!context.continueOnFail()) throw toNodeError(context.getNode(), error, item);
			return { json: { error: describeFailure(error) }, pairedItem: { item } };
		}
	});
}

export const getAgentFiles: Operation = {
	option: {
		name: 'Get Agent Files',
		value: 'getAgentFiles',
		action: 'Get the files of an agent',
		description: "Add the files that an agent's MCP tools returned to the item, as binary data",
	},
	toolDescription: '',
	fields: [
		noticeField(
			'agentFilesNotice',
			'Put this node after an AI Agent. Each file that its MCP tools returned is added to the item as binary data, named f1, f2 and so on.',
		),
	],
	withoutServer,
};
