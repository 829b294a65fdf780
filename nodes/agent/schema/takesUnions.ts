import { modelsBehind } from '../../n8n/agentGraph';
import { valueAt } from '../../util';

const KNOWN = /\.lmChat(?:OpenAi|AzureOpenAi|Anthropic|Groq|Ollama)$/;
/** Reached through another provider's node and base URL, it is as strict as through its own. */
const STRICT_MODEL = /gemini/i;

/** A provider that refuses one schema fails the whole run, so only known ones get several types. */
export function takesUnions(context: object, nodeName: string): boolean {
	return modelsBehind(context, nodeName).every(
		(model) =>
			KNOWN.test(String(valueAt(model, 'type'))) &&
			!STRICT_MODEL.test(JSON.stringify(valueAt(model, 'parameters', 'model') ?? '')),
	);
}
