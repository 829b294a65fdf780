// The files that tools returned in this execution. The bytes are in n8n's binary data store.
import type { IBinaryData } from 'n8n-workflow';
import { type Conversation, executionNotes } from '../n8n/conversation';
import { isObject } from '../util';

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
