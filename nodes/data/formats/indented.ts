// YAML and TOON. Each gives undefined for text that holds no list or object, and throws for a broken one.
import { LIMITS, isLongNumber, lengthAsJson, tooManyValues } from '../../util';
import { type TextData, afterLead } from './frame';
import { toonLibrary, yamlLibrary } from './libraries';

const JSON_NUMBER = /^-?(?:0|[1-9]\d*)(?:\.\d+)?(?:e[-+]?\d+)?$/i;
/** A sentence, or a count such as "Found 2 rows:". */
const YAML_HEADING = /^(?![-?#%[{"'\s])(?:[^:]*|(?=.*\b\d+ )[^:]*:)$/;
/** A list's header with its length. A footnote such as `[1]: see there` is none. */
export const TOON_LIST =
	/\[\d+[\t|]?\]\{.{1,2000}\}:\r?\n +\S|\[\d+[\t|]?\]:\r?\n +- |\[0[\t|]?\](?:\{.{1,2000}\})?:\r?$|\w\[\d+[\t|]?\]: [^\s,|]+[,\t|]\S/m;

/** Neither library counts, and each value follows one of these signs. */
function refuseTooManyValues(text: string): void {
	const signs = /[\n,\t|[]/g;
	for (let count = 0; text.length > LIMITS.values && signs.test(text); count++)
		if (count === LIMITS.values) throw tooManyValues();
}

/** An alias stands for a copy. A few of them can spell more than any memory holds. */
function withAliasesCopied(root: unknown): unknown {
	let [values, characters] = [0, 0];
	const counted = (key: string, value: unknown): unknown => {
		characters += key.length + (typeof value === 'object' ? 0 : lengthAsJson(value, 0));
		if (++values > LIMITS.values || characters > LIMITS.messageBytes) throw tooManyValues();
		return value;
	};
	return JSON.parse(JSON.stringify(root, counted));
}

export function readYaml(text: string): TextData | undefined {
	refuseTooManyValues(text);
	const yaml = yamlLibrary();
	// A number that JSON spells otherwise, such as the postcode 01050, stays text.
	const numbers = [yaml.intCoreTag, yaml.floatCoreTag].map((tag) => ({
		...tag,
		resolve: (source: string, isExplicit: boolean, name: string) =>
			JSON_NUMBER.test(source) && !isLongNumber(source)
				? tag.resolve(source, isExplicit, name)
				: yaml.NOT_RESOLVED,
	}));
	const schema = yaml.CORE_SCHEMA.withTags(yaml.mergeTag, ...numbers);
	const { body, headings, skipped } = afterLead(text, (line) => YAML_HEADING.test(line));
	const options = { schema, maxDepth: LIMITS.nesting, maxTotalMergeKeys: LIMITS.values };
	const documents = yaml
		.loadAll('\n'.repeat(skipped) + body, options)
		.filter((one) => one !== null);
	if (documents.length === 0 || documents.some((one) => typeof one !== 'object')) return undefined;
	const value = documents.length === 1 ? documents[0] : documents.flat();
	return { value: body.includes('*') ? withAliasesCopied(value) : value, headings };
}

export function readToon(text: string): TextData | undefined {
	refuseTooManyValues(text);
	const { body, headings } = afterLead(text, (line) => !/^(?:[\w.-]*|".*")[[:]/.test(line));
	// The library would round a long whole number, so that gets quotes first.
	const gap = /\[\d+([\t|]?)\]/.exec(body)?.[1] || ',';
	const cell = new RegExp(
		`"(?:[^"\\\\\\n]|\\\\.)*"?|(?:^ +(?:- )?|: |[${gap}])(-?\\d{16,})(?=[${gap}]|$)`,
		'gm',
	);
	const quoted = body.replace(cell, (all, digits = '') =>
		isLongNumber(digits) ? all.replace(digits, '"$&"') : all,
	);
	const value = toonLibrary().decode(quoted);
	return typeof value === 'object' && value !== null ? { value, headings } : undefined;
}
