// What a tool node's $fromAI expressions ask of the model.
import { type FromAIArgument, traverseNodeParameters } from 'n8n-workflow';
import { TOOL_INPUT } from '../../n8n/editor/argumentInput';
import { decodeText } from '../../n8n/editor/inertText';
import { dependsOnItem, expressionsIn, readsModel } from '../../n8n/expressions/expressionText';
import { Fault, type JsonObject, isObject, valueAt } from '../../util';

const KEY = /^[\w-]{1,64}$/;
const QUOTED = /"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|`(?:\\.|[^`\\])*`/gs;
/** The editor's button writes a comment before the call. */
const BARE_CALL = /^=\s*\{\{\s*(?:\/\*[^*]*\*\/\s*)?\$fromAI\s*\([^()]*\)\s*\}\}\s*$/i;

export function asksIn(value: unknown): FromAIArgument[] {
	const asks: FromAIArgument[] = [];
	traverseNodeParameters(value, asks);
	const odd = asks.find(({ key }) => !KEY.test(key));
	if (!odd) return asks;
	throw new Fault(
		'invalid-settings',
		`$fromAI cannot take the key "${odd.key}". Give it 1 to 64 letters, digits, underscores or hyphens.`,
	);
}

/** Where a field is the model's value and nothing else. */
function soleAsk(value: unknown): FromAIArgument | undefined {
	const isBare = typeof value === 'string' && BARE_CALL.test(value.replace(QUOTED, ''));
	return isBare ? asksIn(value)[0] : undefined;
}

/** Whether the node runs the same tool for every call. */
export function isFixedToOneTool({ operation, toolName }: JsonObject): boolean {
	const varies = expressionsIn(toolName).some(
		({ text }) => readsModel(text) || dependsOnItem(text),
	);
	return operation === 'executeTool' && !varies;
}

export interface LeftToModel {
	/** Where Tool Parameters as a whole is the model's. */
	all?: FromAIArgument;
	/** The fields of the form that are the model's, by the server's name for them. */
	fields: Map<string, FromAIArgument>;
	/** Every other ask, such as one inside a longer expression. */
	others: FromAIArgument[];
}

export function leftToModel(parameters: JsonObject): LeftToModel {
	const { [TOOL_INPUT.json]: json, [TOOL_INPUT.form]: form, ...rest } = parameters;
	const values = valueAt(form, 'value');
	const fields = new Map<string, FromAIArgument>();
	if (!isObject(values)) {
		const all = soleAsk(json);
		return { all, fields, others: asksIn([rest, all ? undefined : json]) };
	}
	const others = asksIn(rest);
	for (const [id, value] of Object.entries(values)) {
		const ask = soleAsk(value);
		if (ask) fields.set(decodeText(id), ask);
		else others.push(...asksIn(value));
	}
	return { fields, others };
}
