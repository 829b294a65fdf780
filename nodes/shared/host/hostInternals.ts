// Services that n8n keeps from nodes. Each function gives undefined on an n8n that has moved them.
import { isObject, valueAt } from '../../mcp';

export interface LifecycleHooks {
	addHandler(name: string, handler: (outcome: unknown) => Promise<void>): void;
}

function isHooks(value: unknown): value is LifecycleHooks {
	return isObject(value) && typeof value.addHandler === 'function';
}

/** n8n's own `onExecutionFinish` is missing from 1.x and is silent when an execution waits. */
export function lifecycleHooks(context: object): LifecycleHooks | undefined {
	const hooks = valueAt(context, 'additionalData', 'hooks');
	return isHooks(hooks) ? hooks : undefined;
}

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
