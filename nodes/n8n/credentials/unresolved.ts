import { type INodeParameters, type INodeProperties, NodeHelpers } from 'n8n-workflow';
import { McpToolkitConfigApi } from '../../../credentials/McpToolkitConfigApi.credentials';
import { McpToolkitHttpApi } from '../../../credentials/McpToolkitHttpApi.credentials';
import { McpToolkitSseApi } from '../../../credentials/McpToolkitSseApi.credentials';
import { McpToolkitStdioApi } from '../../../credentials/McpToolkitStdioApi.credentials';
import { Fault, type JsonObject, messageOf } from '../../util';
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

/** The fault of a credential that needs a running workflow, if it does. */
function unresolvedFault(
	type: ConnectionType,
	data: JsonObject,
	where: keyof typeof ADVICE,
): Fault | undefined {
	const labels = new Set(unresolvedFields(type, data).map(({ displayName }) => displayName));
	if (labels.size === 0) return undefined;
	return new Fault(
		'invalid-settings',
		`The expression in the credential's ${[...labels].join(' and ')} works only while a workflow runs, or has a mistake. ${ADVICE[where]}`,
	);
}

/** A list that was asked for without a field has most likely failed for that reason. */
export function explainListFailure(
	type: ConnectionType,
	data: JsonObject,
	error: unknown,
): unknown {
	const fault = unresolvedFault(type, data, 'list');
	return fault?.reworded(`${fault.message}\nWithout it: ${messageOf(error)}`) ?? error;
}

/** Only the editor's lists may go on without a field: for a call, a missing limit would be no limit. */
export function assertResolved(
	type: ConnectionType,
	data: JsonObject,
	where: keyof typeof ADVICE,
): void {
	const mayTry =
		where === 'list' &&
		!unresolvedFields(type, data).some(({ name }) => NAMES_THE_SERVER.test(name));
	const fault = mayTry ? undefined : unresolvedFault(type, data, where);
	if (fault) throw fault;
}
