import { Fault, canonicalJson, valueAt } from '../../util';
import type { AgentInput } from '../agentItems';
import { type Capability, ifPresent, need } from '../host';
import type { Evaluate } from './evaluator';
import { type Expression, dependsOnItem, expressionsIn, readsModel } from './expressionText';
import { ruleAt } from './fieldRules';
import { gaveNothing, markTemplates } from './templates';

/** The items that a call may belong to. */
export interface Candidates {
	nodeName: string;
	/** Empty where no item can be trusted. */
	indexes: number[];
	/** Absent for a step. */
	agent?: Capability<AgentInput>;
	/** The expressions already found to be the same for all of them. */
	agreed?: Set<string>;
}

function refuseModelInLimits(expressions: Expression[], prefix: string[]): void {
	for (const { path, text } of expressions) {
		const { label, isLimit } = ruleAt([...prefix, ...path]);
		if (!isLimit || !readsModel(text)) continue;
		throw new Fault(
			'invalid-settings',
			`Nothing was run, because ${label} is left to the model ($fromAI), and a limit never comes from the model. Remove that from ${label}, and choose the value yourself.`,
		);
	}
}

export function itemsDiffer(what: string, count: number): Fault {
	return new Fault(
		'not-allowed',
		`Nothing was run, because ${what} differs between the ${count} items that the agent was given, and n8n does not say which item this call is for. Put a Loop Over Items node with Batch Size 1 before the agent, so that it gets one item at a time.`,
	);
}

/**
 * The value of a parameter (named by `prefix`) or of a credential's fields for a call. Where the call
 * may belong to several items, all must give the same.
 */
export function resolveFields(
	entered: unknown,
	prefix: string[],
	evaluate: Evaluate,
	{ nodeName, indexes, agent: agentInput, agreed = new Set() }: Candidates,
): unknown {
	const expressions = expressionsIn(entered);
	refuseModelInLimits(expressions, prefix);
	const byItem = expressions.filter(({ text }) => dependsOnItem(text));
	for (const { path } of byItem)
		need(agentInput, `the expression in ${ruleAt([...prefix, ...path]).label}`);
	const agent = ifPresent(agentInput);

	const [index = 0, ...others] = indexes;
	const { marked, unmark } = markTemplates(entered, prefix, expressions);
	const value = evaluate(marked, { index, agent });
	if (agent && others.length > 0) {
		const keyOf = ({ path, text }: Expression): string =>
			JSON.stringify([agent.name, agent.run, nodeName, prefix, path, text]);
		const open = byItem.filter((expression) => !agreed.has(keyOf(expression)));
		for (const other of open.length > 0 ? others : []) {
			const theirs = evaluate(marked, { index: other, agent });
			const differing = open.find(
				({ path }) =>
					canonicalJson(valueAt(theirs, ...path)) !== canonicalJson(valueAt(value, ...path)),
			);
			if (differing)
				throw itemsDiffer(ruleAt([...prefix, ...differing.path]).label, indexes.length);
		}
		for (const expression of open) if (!readsModel(expression.text)) agreed.add(keyOf(expression));
	}
	for (const { path } of expressions) {
		const { label, isOffWhenEmpty } = ruleAt([...prefix, ...path]);
		if (isOffWhenEmpty && (valueAt(value, ...path) ?? null) === null) throw gaveNothing(label);
	}
	return unmark(value);
}
