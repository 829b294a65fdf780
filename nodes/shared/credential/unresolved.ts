import { type INodeParameters, type INodeProperties, NodeHelpers } from 'n8n-workflow';
import { McpToolkitConfigApi } from '../../../credentials/McpToolkitConfigApi.credentials';
import { McpToolkitHttpApi } from '../../../credentials/McpToolkitHttpApi.credentials';
import { McpToolkitSseApi } from '../../../credentials/McpToolkitSseApi.credentials';
import { McpToolkitStdioApi } from '../../../credentials/McpToolkitStdioApi.credentials';
import { Fault, type JsonObject } from '../../mcp';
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
	test: 'So the credential cannot be tested here. It is saved: run the workflow to try it.',
	list: 'So the server was asked without it, or not at all. Switch this field from "From List" to typing, and enter the name.',
	run: 'This node reads its credential before there is any item. Enter a fixed value.',
};

/** n8n fills in every field that is shown, and leaves out only one whose expression has failed. */
function unresolvedFields({ credential }: ConnectionType, data: JsonObject): INodeProperties[] {
	const missing = (FIELDS.get(credential) ?? []).filter(({ name }) => !(name in data));
	const values: INodeParameters = {};
	for (const [name, value] of Object.entries(data)) {
		if (typeof value === 'string' || typeof value === 'boolean') values[name] = value;
	}
	return missing.filter((field) => NodeHelpers.displayParameter(values, field, null, null));
}

/** The fault of a credential that needs a running workflow, if it does. */
export function unresolvedFault(
	type: ConnectionType,
	data: JsonObject,
	where: keyof typeof ADVICE,
): Fault | undefined {
	const labels = new Set(unresolvedFields(type, data).map(({ displayName }) => displayName));
	if (labels.size === 0) return undefined;
	return new Fault(
		'invalid-settings',
		`In the credential, the expression in ${[...labels].join(' and ')} has no value outside a running workflow, or has a mistake. ${ADVICE[where]}`,
	);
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
