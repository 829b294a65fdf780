// A credential's expression may have no value outside a run, as in its test or the editor's lists.
import { type INodeParameters, type INodeProperties, NodeHelpers } from 'n8n-workflow';
import { McpToolkitConfigApi } from '../../../credentials/McpToolkitConfigApi.credentials';
import { McpToolkitHttpApi } from '../../../credentials/McpToolkitHttpApi.credentials';
import { McpToolkitSseApi } from '../../../credentials/McpToolkitSseApi.credentials';
import { McpToolkitStdioApi } from '../../../credentials/McpToolkitStdioApi.credentials';
import { invalid } from '../../settings';
import { type JsonObject, messageOf } from '../../util';
import type { CredentialSource } from './clientSettings';
import type { ConnectionType } from './connectionTypes';

const FIELDS = new Map(
	[McpToolkitConfigApi, McpToolkitHttpApi, McpToolkitSseApi, McpToolkitStdioApi].map((Type) => {
		const { name, properties } = new Type();
		return [name, properties.filter(({ type }) => type !== 'notice')];
	}),
);

/** Without one of these it would be another server. Many list their tools without a key. */
const NAMES_THE_SERVER = /^(?:command|args|cwd|config|httpStreamUrl|sseUrl|messagesPostEndpoint)$/;

const ADVICE = {
	test: 'The credential is saved, but cannot be tested here: run the workflow to try it.',
	list: 'Type the name here ("By Name"), or put a fixed value in the credential while you choose from the list.',
	run: 'This node reads its credential before there is any item, so enter a fixed value there.',
};
type Occasion = keyof typeof ADVICE;

/** n8n fills in every field that is shown, and leaves out only one whose expression has failed. */
function unresolvedFields({ credential }: ConnectionType, data: JsonObject): INodeProperties[] {
	// Without the defaults that n8n adds, a field that is missing says nothing.
	if (!('optionalNotice' in data)) return [];
	const missing = (FIELDS.get(credential) ?? []).filter(({ name }) => !(name in data));
	const values: INodeParameters = {};
	for (const [name, value] of Object.entries(data)) {
		if (typeof value === 'string' || typeof value === 'boolean') values[name] = value;
	}
	return missing.filter((field) => NodeHelpers.displayParameter(values, field, null, null));
}

function describeUnresolved(fields: INodeProperties[], where: Occasion): string {
	const labels = [...new Set(fields.map(({ displayName }) => displayName))].join(' and ');
	return `The expression in the credential's ${labels} works only while a workflow runs, or has a mistake. ${ADVICE[where]}`;
}

/** A list that was asked for without a field has most likely failed for that reason. */
export function explainListFailure({ type, data }: CredentialSource, error: unknown): unknown {
	const fields = unresolvedFields(type, data);
	if (fields.length === 0) return error;
	return invalid(`${describeUnresolved(fields, 'list')}\nWithout it: ${messageOf(error)}`);
}

/** Only the editor's lists may go on without a field: for a call, a missing limit would be no limit. */
export function assertResolved(type: ConnectionType, data: JsonObject, where: Occasion): void {
	const fields = unresolvedFields(type, data);
	const isNeeded = ({ name }: INodeProperties): boolean =>
		where !== 'list' || NAMES_THE_SERVER.test(name);
	if (fields.some(isNeeded)) throw invalid(describeUnresolved(fields, where));
}
