// Services that n8n keeps from nodes. Each function gives undefined on an n8n that has moved them.
import { createRequire } from 'node:module';
import type { NodeEgressFilter } from 'n8n-workflow';
import type { SavedVersion } from '../mcp';
import { textOrNothing, valueAt } from '../util';
import { ifPresent, readHost } from './host';

export type EgressFilter = Pick<NodeEgressFilter, 'validateUrl' | 'createSecureLookup'>;

/** Whether the node's saved credential holds an expression. Its resolved values cannot tell. */
export async function savedWithExpression(
	context: object,
	type: string,
	reference: unknown,
): Promise<boolean | undefined> {
	const read = ifPresent(readHost(context).enteredCredential);
	try {
		return read && JSON.stringify(await read(reference, type)).includes('{{');
	} catch {
		return undefined;
	}
}

export function savedVersionOf(
	context: object,
	type: string,
	reference: unknown,
): SavedVersion | undefined {
	const read = ifPresent(readHost(context).storedCredential);
	if (!read) return undefined;
	return async () => {
		try {
			return textOrNothing(valueAt(await read(reference, type), 'data')) ?? '';
		} catch {
			return undefined;
		}
	};
}

/** n8n gives a credential test no egress filter, so it is taken from where n8n's own helper gets it. */
export function hostEgressFilter(): EgressFilter | undefined {
	try {
		const requireFromHost = createRequire(require.main?.filename ?? __filename);
		const { Container } = requireFromHost('@n8n/di');
		const { OutboundHttp } = requireFromHost('@n8n/backend-network');
		return Container.get(OutboundHttp).egressFilter();
	} catch {
		return undefined;
	}
}
