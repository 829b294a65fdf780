import type { IPollFunctions, ITriggerFunctions } from 'n8n-workflow';
import type { ClientSettings } from '../mcp';
import { clientSettings } from '../n8n/credentials/clientSettings';
import { readCredential } from '../n8n/credentials/nodeCredential';
import type { NodeValues } from '../n8n/editor/pickers';

export type Context = IPollFunctions | ITriggerFunctions;

/** Expressions work only until `trigger()` or `poll()` has returned. */
export function valuesOf(context: Context): NodeValues {
	return {
		parameter: (name) => context.getNodeParameter(name, null),
		entered: context.getNode().parameters,
	};
}

export async function readClient(context: Context): Promise<ClientSettings> {
	return clientSettings(await readCredential(context));
}

/** Someone has just pressed Publish, and is there to see an error. At n8n's own start nobody is. */
export function isPublishedByHand(context: Context): boolean {
	return ['activate', 'create', 'update'].includes(context.getActivationMode());
}
