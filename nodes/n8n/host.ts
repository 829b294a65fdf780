// What n8n's node API lacks, read from the private fields of a node's context. Their shape is
// checked here alone. A later n8n may move any of them, so each is present or `Unavailable`.
import type { INode, INodeExecutionData } from 'n8n-workflow';
import { Fault, type JsonObject, isObject, objectsIn, textOrNothing, valueAt } from '../util';

export class Unavailable {
	/** @param reason Follows "… cannot work:", and says what to do. */
	constructor(readonly reason: string) {}
}

export type Capability<T> = T | Unavailable;

export function notShown(what: string): Unavailable {
	return new Unavailable(
		`this version of n8n does not show the node ${what}. Update this package in Settings > Community Nodes.`,
	);
}

/** @param dependent The setting or feature that cannot do without it, as on the screen. */
export function refusal(dependent: string, { reason }: Unavailable): Fault {
	return new Fault('not-allowed', `Nothing was run, because ${dependent} cannot work: ${reason}`);
}

/** For whatever touches a limit or a result. */
export function need<T>(capability: Capability<T>, dependent: string): T {
	if (capability instanceof Unavailable) throw refusal(dependent, capability);
	return capability;
}

/** Only for what can be lost without harm to a limit or a result. */
export function ifPresent<T>(capability: Capability<T>): T | undefined {
	return capability instanceof Unavailable ? undefined : capability;
}

export type WorkflowNode = Readonly<INode>;

export interface WorkflowGraph {
	node(name: string): WorkflowNode | undefined;
	nodes(): WorkflowNode[];
	/** The nodes that this one's outputs lead to. `kind` is a connection type, such as `ai_tool`. */
	children(name: string, kind?: string): string[];
	parents(name: string, kind?: string): string[];
}

/** One run of one node. n8n records a tool's run when it begins, and a step's when it ends. */
export interface NodeRun {
	node: string;
	/** For a tool or a review node: the model's arguments alone. */
	input?: JsonObject;
	/** For a tool or a review node: the items of its answer. */
	output: JsonObject[];
	/** The node that it ran for, and that node's latest run at the time. */
	source?: { node: string; run: number };
	startTime: number;
	/** n8n's own record, which only the adapter may look into. */
	task: JsonObject;
}

export interface RunData {
	of(nodeName: string): NodeRun[];
	at(nodeName: string, runIndex: number): NodeRun | undefined;
	count(nodeName: string): number;
	all(): NodeRun[];
}

type Method = (...args: unknown[]) => unknown;

export const NO_EVALUATOR = notShown('how it evaluates expressions');

export function methodOf(owner: unknown, name: string): Method | undefined {
	const method = valueAt(owner, name);
	return typeof method === 'function' ? method.bind(owner) : undefined;
}

function isNode(value: unknown): value is WorkflowNode {
	return isObject(value) && typeof value.name === 'string' && typeof value.type === 'string';
}

export function isItemList(value: unknown): value is INodeExecutionData[] {
	return Array.isArray(value) && value.every((item) => isObject(item) && isObject(item.json));
}

function linked(connections: JsonObject, name: string, kind?: string): string[] {
	const kinds = connections[name];
	const ports = kind ? [valueAt(kinds, kind)] : Object.values(isObject(kinds) ? kinds : {});
	return objectsIn(ports.flat(2)).map(({ node }) => String(node));
}

function readRun(node: string, task: JsonObject): NodeRun {
	const input = valueAt(task, 'inputOverride', 'ai_tool', 0, 0, 'json');
	const source = valueAt(task, 'source', 0);
	const previousNode = textOrNothing(valueAt(source, 'previousNode'));
	const previousRun = Number(valueAt(source, 'previousNodeRun') ?? 0);
	return {
		node,
		input: isObject(input) ? input : undefined,
		output: objectsIn(objectsIn(valueAt(task, 'data', 'ai_tool', 0)).map(({ json }) => json)),
		source: previousNode === undefined ? undefined : { node: previousNode, run: previousRun },
		startTime: Number(task.startTime),
		task,
	};
}

/** Each member looks at the context when it is read, so a Host costs nothing and is never stale. */
export class Host {
	constructor(private readonly context: object) {}

	private at(...path: string[]): unknown {
		return valueAt(this.context, ...path);
	}

	get workflow(): Capability<WorkflowGraph> {
		const nodes = this.at('workflow', 'nodes');
		const outputs = this.at('workflow', 'connectionsBySourceNode');
		const inputs = this.at('workflow', 'connectionsByDestinationNode');
		if (!isObject(nodes) || !isObject(outputs) || !isObject(inputs))
			return notShown("the workflow's nodes and connections");
		return {
			node: (name) => [nodes[name]].find(isNode),
			nodes: () => Object.values(nodes).filter(isNode),
			children: (name, kind) => linked(outputs, name, kind),
			parents: (name, kind) => linked(inputs, name, kind),
		};
	}

	/** That of all the workflow's nodes, each under `node:` and its name. */
	get staticData(): Capability<JsonObject> {
		const data = this.at('workflow', 'staticData');
		return isObject(data) ? data : notShown("the workflow's static data");
	}

	get runs(): Capability<RunData> {
		const runData = this.at('runExecutionData', 'resultData', 'runData');
		if (!isObject(runData)) return notShown("the execution's run data");
		const tasksOf = (name: string): unknown[] =>
			Array.isArray(runData[name]) ? runData[name] : [];
		// A run keeps its index where n8n has left a gap before it.
		const of = (name: string): NodeRun[] =>
			Array.from(tasksOf(name), (task) => readRun(name, isObject(task) ? task : {}));
		return {
			of,
			at(name, runIndex) {
				const task = tasksOf(name)[runIndex];
				return isObject(task) ? readRun(name, task) : undefined;
			},
			count: (name) => tasksOf(name).length,
			all: () => Object.keys(runData).flatMap(of),
		};
	}

	/** The run of the tool node that this context belongs to. */
	get ownRun(): Capability<NodeRun & { index: number }> {
		const { runs } = this;
		if (runs instanceof Unavailable) return runs;
		const index = this.at('runIndex');
		const run = typeof index === 'number' && runs.at(String(this.at('node', 'name')), index);
		return run ? { ...run, index } : notShown('its own run');
	}

	/** The node's input item is no substitute, as it has the agent's own item mixed in. */
	get modelArguments(): Capability<JsonObject> {
		return ifPresent(this.ownRun)?.input ?? notShown('the arguments that the model gave');
	}

	/** The node that asks for tools. Only `supplyData` and the tools that it gave have one. */
	get parentNode(): Capability<WorkflowNode> {
		const node = this.at('parentNode');
		return isNode(node) ? node : notShown('which agent asks for its tools');
	}

	/** The engine's entry for the running node, with its items. For supplied tools, the agent's. */
	get running(): Capability<{ executeData: JsonObject; items: INodeExecutionData[] }> {
		const [executeData, items] = [this.at('executeData'), this.at('connectionInputData')];
		return isObject(executeData) && isItemList(items)
			? { executeData, items }
			: notShown("the agent's item");
	}

	/** The engine's entries for the nodes still to run. Agent 3 waits there while its tools run. */
	get stack(): Capability<JsonObject[]> {
		const stack = this.at('runExecutionData', 'executionData', 'nodeExecutionStack');
		return Array.isArray(stack) && stack.every(isObject)
			? stack
			: notShown('the agent that waits for it');
	}

	/** The nodes on the stack, and those that wait for another input. */
	get pendingNodes(): Capability<string[]> {
		const stack = ifPresent(this.stack);
		const merging = this.at('runExecutionData', 'executionData', 'waitingExecution');
		if (!stack || !isObject(merging)) return notShown('what is still to run');
		return [...stack.map(({ node }) => String(valueAt(node, 'name'))), ...Object.keys(merging)];
	}

	/** Shared by the execution's nodes, and saved with its data over a wait. */
	get flowData(): Capability<JsonObject> {
		try {
			// In `supplyData` this public method is there, though its type lacks it.
			const flow = methodOf(this.context, 'getContext')?.('flow');
			if (isObject(flow)) return flow;
		} catch {
			// It throws where the execution has no data.
		}
		return notShown("the execution's data");
	}

	/** n8n's own `onExecutionFinish` is missing from 1.x and is silent when an execution waits. */
	get addHook(): Capability<Method> {
		const add = methodOf(this.at('additionalData', 'hooks'), 'addHandler');
		return add ?? notShown('when the execution ends');
	}

	/** What n8n evaluates each parameter and each credential with. */
	get evaluator(): Capability<{ workflow: object; evaluate: Method }> {
		const workflow = this.at('workflow');
		const evaluate = methodOf(this.at('workflow', 'expression'), 'getParameterValue');
		return isObject(workflow) && evaluate ? { workflow, evaluate } : NO_EVALUATOR;
	}

	/** Reads the node's credential as it is stored, still encrypted. It keeps no execution in memory. */
	storedCredential(type: string): Capability<() => Promise<string | undefined>> {
		const read = methodOf(this.at('additionalData', 'credentialsHelper'), 'getCredentials');
		const reference = this.at('node', 'credentials', type);
		if (!read || !reference) return notShown('the stored credential');
		return async () => {
			try {
				return textOrNothing(valueAt(await read(reference, type), 'data')) ?? '';
			} catch {
				return undefined;
			}
		};
	}

	/** Whether the node's credential holds an expression. Its resolved values cannot tell. */
	async credentialHasExpression(type: string): Promise<Capability<boolean>> {
		const [data, reference] = [this.at('additionalData'), this.at('node', 'credentials', type)];
		const decrypt = methodOf(valueAt(data, 'credentialsHelper'), 'getDecrypted');
		const [mode, isRaw] = [methodOf(this.context, 'getMode')?.(), true];
		try {
			const entered = await decrypt?.(data, reference, type, mode, this.at('executeData'), isRaw);
			if (isObject(entered)) return JSON.stringify(entered).includes('{{');
		} catch {
			// It takes other arguments now.
		}
		return notShown("its credential's expressions");
	}

	/** The execution that runs this one as its sub-workflow. Most have none. */
	get parentExecutionId(): string | undefined {
		return textOrNothing(this.at('runExecutionData', 'parentExecution', 'executionId'));
	}
}

export function readHost(context: object): Host {
	return new Host(context);
}

/** Each `getNode` copies the whole node with its form, which a batch would do for every item. */
export function nodeOf(context: { getNode(): INode }): WorkflowNode {
	const node = valueAt(context, 'node');
	return isNode(node) ? node : context.getNode();
}
