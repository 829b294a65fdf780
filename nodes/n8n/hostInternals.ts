// Services that n8n keeps from nodes. Each function gives undefined on an n8n that has moved them.
import { createRequire } from 'node:module';
import type { NodeEgressFilter } from 'n8n-workflow';
import type { SavedVersion } from '../mcp';
import { isObject, textOrNothing, valueAt } from '../util';

export type EgressFilter = Pick<NodeEgressFilter, 'validateUrl' | 'createSecureLookup'>;

/** Whether the node's saved credential holds an expression. Its resolved values cannot tell. */
export async function savedWithExpression(
	context: { getMode?(): string },
	type: string,
	reference: unknown,
): Promise<boolean | undefined> {
	const additionalData = valueAt(context, 'additionalData');
	const helper = valueAt(additionalData, 'credentialsHelper');
	if (!isObject(helper) || typeof helper.getDecrypted !== 'function') return undefined;
	const executeData = valueAt(context, 'executeData');
	const unresolved = true;
	try {
		const args = [additionalData, reference, type, context.getMode?.(), executeData, unresolved];
		return JSON.stringify(await helper.getDecrypted(...args)).includes('{{');
	} catch {
		return undefined;
	}
}

/** The credential as it is stored, still encrypted. The function keeps no execution in memory. */
export function savedVersionOf(
	context: object,
	type: string,
	reference: unknown,
): SavedVersion | undefined {
	const helper = valueAt(context, 'additionalData', 'credentialsHelper');
	const read = valueAt(helper, 'getCredentials');
	if (typeof read !== 'function') return undefined;
	return async () => {
		try {
			return textOrNothing(valueAt(await read.call(helper, reference, type), 'data')) ?? '';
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
