// AI Agent 3 (n8n 1.123 to 2.41) shows a model its earlier calls with the call's id in place of any
// argument named `id`. After delete_order({id: "A-17"}), the model cannot tell which order is gone.
// Retired when buildSteps, in n8n's LangChain nodes, keeps the call's id out of the arguments.
import { Fault, isObject, valueAt } from '../../util';
import { requestFor } from '../agentItems';
import { ifPresent, readHost } from '../host';

/** Unlike a parameter's name, so that a model does not take it for one. */
const KEPT_AS = 'id (as sent)';

/** Adds the value to n8n's memory of the running call, under a key that n8n leaves alone. */
export function keepIdArgument(context: object): void {
	const host = readHost(context);
	const run = ifPresent(host.ownRun);
	// A model that copies this key may also have copied a call's id as the value of `id`.
	if (run?.input?.[KEPT_AS] !== undefined) {
		const advice = `Give that value as "id", and leave "${KEPT_AS}" out.`;
		throw new Fault('invalid-arguments', `Nothing was run: "${KEPT_AS}" is no argument. ${advice}`);
	}
	if (run?.input?.id === undefined) return;
	const request = requestFor(ifPresent(host.stack) ?? [], run.node, run.index);
	const remembered = valueAt(request?.action, 'input');
	if (isObject(remembered)) remembered[KEPT_AS] = run.input.id;
}
