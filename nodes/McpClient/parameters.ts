import type { IExecuteFunctions } from 'n8n-workflow';
import type { ClientSettings } from '../mcp';
import { type CredentialSource, clientSettings } from '../shared/credential/clientSettings';
import { asText } from '../shared/credential/credentialAddresses';
import { credentialsByItem } from '../shared/credential/nodeCredential';

function hasExpression(value: unknown): boolean {
	if (typeof value === 'string') return value.startsWith('=');
	return typeof value === 'object' && value !== null && Object.values(value).some(hasExpression);
}

/** Reads parameters by item. One without an expression is the same for all, and is read once. */
export function parametersByItem(
	context: IExecuteFunctions,
): (name: string, itemIndex: number) => unknown {
	const { parameters } = context.getNode();
	const constants = new Map<string, unknown>();
	return (name, itemIndex) => {
		if (constants.has(name)) return constants.get(name);
		const value = context.getNodeParameter(name, itemIndex, null);
		if (!hasExpression(parameters[name])) constants.set(name, value);
		return value;
	};
}

/** Reads settings by item, and parses them again only where they differ from the item before. */
export function settingsByItem(
	context: IExecuteFunctions,
	itemCount: number,
	parameter: (name: string, itemIndex: number) => unknown,
): (itemIndex: number) => Promise<ClientSettings> {
	const credentialFor = credentialsByItem(context, itemCount);
	let last:
		{ source: CredentialSource; uri: string; headers: string; client: ClientSettings } | undefined;
	return async (itemIndex) => {
		const source = await credentialFor(itemIndex);
		const uri = asText(parameter('uriOverride', itemIndex));
		const headers = asText(parameter('headersOverride', itemIndex));
		if (last?.source !== source || last.uri !== uri || last.headers !== headers) {
			last = { source, uri, headers, client: clientSettings(source, { uri, headers }) };
		}
		return last.client;
	};
}
