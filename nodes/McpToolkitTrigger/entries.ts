// The entries that a trigger's tool lists, in one result or in pages.
import { outerPaths, pathsWhere } from '../data/fieldPath';
import {
	type Page,
	PageReader,
	type Reading,
	isErrorAlone,
	saysNothingLeft,
	wordsIn,
} from '../data/page';
import { Pager, type Paging, chosenPaging } from '../data/paging';
import { chosenReadAs } from '../data/readAsField';
import { dataOf } from '../data/resultData';
import { type Outcome, callTool, describeDeclined, toolNamed } from '../mcp';
import { readCallOptions } from '../n8n/callOptions';
import { chosenTool, enteredArguments, toolFormCheck } from '../n8n/editor/argumentInput';
import { textParameter } from '../n8n/editor/pickers';
import { Fault, type JsonObject, asText, isObject, objectsIn, shorten } from '../util';
import { idOf } from './memory';
import { type Poll, valuesOf } from './watching';

const CREATED = /^_?(?:date_?)?(?:creat|insert|receiv|sent_?at|timestamp$|ts$)/i;
const TIME = /date|time|modif|edited|[a-z]_at$/i;
const natural = new Intl.Collator('en', { numeric: true });

/** How often the field's value rises and falls from one entry to the next. */
function stepsOf(entries: JsonObject[], field: string): { rises: number; falls: number } {
	const values = entries.map((entry) => {
		const text = asText(idOf(entry, field)?.[0]);
		// As in "Mon, 5 Jan 2026".
		return /^\D.* \d{4}\b/.test(text) ? String(Date.parse(text)) : text;
	});
	// Digits inside a hexadecimal ID are no number.
	const compare = (one: string, other: string): number =>
		one.length === other.length ? one.localeCompare(other, 'en') : natural.compare(one, other);
	const steps = values.slice(1).map((value, at) => compare(value, values[at]));
	const [rises, falls] = [1, -1].map((way) => steps.filter((step) => step * way > 0).length);
	return { rises, falls };
}

/** Whether the list grows at its end, by its times of creation or else by its IDs. */
export function isOldestFirst(entries: JsonObject[], idField: string): boolean {
	const isTime = ([key, value]: [string, unknown]) =>
		CREATED.test(key) && /^\d/.test(asText(value));
	const [time] = Object.entries(entries[0] ?? {}).find(isTime) ?? [];
	const steps = [time ?? '', idField || 'id'].map((field) => stepsOf(entries, field));
	const { rises, falls } = steps.find((one) => one.rises + one.falls > 0) ?? steps[0];
	// A few may be pinned out of turn. Random IDs rise as often as they fall.
	return rises > 4 * falls;
}

/** Whether a time or the IDs clearly fall. In any other order, a new entry may be on any page. */
export function isNewestFirst(entries: JsonObject[], idField: string): boolean {
	const times = outerPaths(entries[0], (_value, path) => CREATED.test(path) || TIME.test(path));
	const steps = [...times, idField || 'id'].map((field) => stepsOf(entries, field));
	return steps.some(({ rises, falls }) => falls > 4 * rises + 3);
}

/** Reads all of the node's parameters at once, as expressions work only until `poll()` has returned. */
export class Listing {
	readonly tool: string;
	readonly idField: string;
	readonly paging?: Paging;
	readonly reading: Reading;
	private readonly args: JsonObject;
	private readonly call: (args: JsonObject) => Promise<Outcome>;

	constructor(readonly poll: Poll) {
		const { context, scope, client } = poll;
		const values = valuesOf(context);
		const name = (this.tool = chosenTool(values));
		this.idField = textParameter(values, 'idField');
		this.paging = chosenPaging(values);
		const readAs = chosenReadAs(values.parameter('readAs'));
		this.reading = { client, readAs, splitField: textParameter(values, 'splitField') };
		this.args = enteredArguments(values);
		const { answers } = readCallOptions(values.parameter('options'));
		const validateArguments = toolFormCheck(values);
		this.call = async (args) => {
			const outcome = await callTool(scope, client, { name, args, answers, validateArguments });
			// What a tool says after a refusal is no list of entries.
			if (outcome.declined.length === 0) return outcome;
			throw new Fault('not-allowed', describeDeclined(outcome.declined));
		};
	}

	/**
	 * @param wasList Whether the poll before gave a list, so that anything else is no entry.
	 * @param isEnough Whether to stop after these entries, the last of which are those of `page`.
	 */
	async read(wasList: boolean, isEnough: (entries: JsonObject[], page: Page) => boolean) {
		const { poll, paging } = this;
		if (!paging) {
			const page = this.checked(this.onlyPage(await this.call(this.args), wasList), wasList);
			return { pages: [page], entries: page.rows, isCut: false };
		}
		const schema = async () => (await toolNamed(poll.scope, poll.client, this.tool)).inputSchema;
		const pager = await Pager.open(this.reading, { call: this.call, schema }, this.args, paging);
		const pages: Page[] = [];
		const entries: JsonObject[] = [];
		for await (const page of pager.pages((first) => isEnough(first.rows, first))) {
			pages.push(this.checked(page, wasList));
			for (const row of page.rows) entries.push(row);
			if (isEnough(entries, page)) break;
		}
		return { pages, entries, isCut: pager.isCut };
	}

	/** A tool may also give one thing, such as a status, which then is the only entry. */
	private onlyPage(outcome: Outcome, wasList: boolean): Page {
		const { splitField, readAs } = this.reading;
		const data = dataOf(outcome.result, readAs);
		const { value } = data;
		if (!isObject(value) || splitField !== '') return new PageReader(this.reading).read(outcome);
		const values = Object.values(value);
		const words = values.filter(
			(one) => typeof one === 'string' || (typeof one === 'object' && one),
		);
		const isNothing = words.length === 1 && saysNothingLeft(words[0]) && !idOf(value, this.idField);
		if (values.length === 0 || isNothing) return { ...outcome, data, rows: [], isEmpty: true };
		const isText = wordsIn(value) !== undefined || (values.length === 1 && 'message' in value);
		if (isErrorAlone(value) || (isText && readAs !== 'text' && (wasList || readAs !== 'auto')))
			throw new Fault('tool-failed', `The tool gave no list of entries: ${this.quoted(value)}`);
		return { ...outcome, data, rows: [value], isEmpty: false };
	}

	private quoted(value: unknown): string {
		return shorten(this.poll.client.mask(wordsIn(value) ?? asText(value)), 500);
	}

	/** Compared whole, a list would bring all its old entries with each new one. */
	private checked(page: Page, wasList: boolean): Page {
		const { idField } = this;
		const { value } = page.data;
		// Where each entry is a text block, a list of one looks like an object.
		const isWhole =
			this.reading.splitField === '' && isObject(value) && !(wasList && idField === '');
		if (isWhole && !idOf(value, idField || 'id')) {
			const holdsIds = (list: unknown): boolean =>
				objectsIn(list).some((one) => idOf(one, idField));
			const lists = [pathsWhere(value, holdsIds), outerPaths(value, Array.isArray)];
			const paths = lists.find(({ length }) => length > 0);
			if (paths) {
				throw new Fault(
					'invalid-settings',
					`The entries are in a list inside the tool's result. Set Split Field to ${shorten(paths.join(' or '), 300)}. To watch the result as a whole, set Read As to Text.`,
				);
			}
		}
		const stray = idField === '' ? undefined : page.rows.find((row) => !idOf(row, idField));
		if (!stray) return page;
		const fields = pathsWhere(stray, (found) => !isObject(found) && !Array.isArray(found));
		const advice =
			wordsIn(stray) === undefined
				? `Set ID Field to one of their fields (${shorten(fields.join(', '), 500)}), or leave it empty to compare whole entries.`
				: 'If the text is a table, choose its format under Read As.';
		throw new Fault(
			'invalid-settings',
			`An entry has no value in "${idField}". ${advice} The tool gave: ${this.quoted(stray)}`,
		);
	}
}
