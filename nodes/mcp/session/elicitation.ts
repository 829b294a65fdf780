// Elicitation: a server's questions in mid-call. A form is accepted only where the answers that the
// user set beforehand fill it. All else is declined, and reported with the call's outcome.
import {
	type DeclinedQuestion,
	Fault,
	type JsonObject,
	LIMITS,
	isObject,
	objectsIn,
	shorten,
	textOrNothing,
	valueAt,
} from '../../util';
import { repairArguments } from '../schema/arguments';
import { type ResolvedSchema, allows, readSchema } from '../schema/resolvedSchema';
import type { ElicitResult } from '@modelcontextprotocol/client';

/** What the user has set, ahead of time, for questions that a server asks in mid-call. */
export interface Answers {
	values: JsonObject;
	acceptDefaults: boolean;
}

/** One call's answers, and the questions that they did not cover. */
export interface Elicitation {
	answers?: Answers;
	declined: DeclinedQuestion[];
	restarted?: string;
}

export interface Progress {
	progress?: number;
	total?: number;
	message?: string;
}

/** Whoever makes a call: it can stop the call, answers its questions and is told of its progress. */
export interface Caller {
	signal: AbortSignal;
	elicitation: Elicitation;
	progress?: (report: Progress) => void;
}

type FormValue = string | number | boolean | string[];

/** A question without fields asks only for consent, which this answer gives. */
const CONSENT = 'confirm';
const MOST_REPORTED = 20;
const PAGE_REQUIRED = -32042;
const UNQUOTED_QUESTION = '(not shown, as it may be meant for another execution)';

function isFormValue(value: unknown): value is FormValue {
	return Array.isArray(value)
		? value.every((entry) => typeof entry === 'string')
		: ['string', 'number', 'boolean'].includes(typeof value);
}

/** A server may take any text for yes, and puts its own default where an answer is missing. */
function couldPassForYes(value: unknown, field: ResolvedSchema): boolean {
	if (!allows(field.cases, 'boolean') || allows(field.cases, 'string')) return false;
	return value === undefined ? field.keyword('default') === true : typeof value !== 'boolean';
}

function fieldsOf(schema: JsonObject): Array<[string, ResolvedSchema]> {
	const form = readSchema(schema);
	return [...form.properties.keys()].map((name) => [name, form.property(name)]);
}

function fillForm(schema: JsonObject, answers: Answers): ElicitResult['content'] {
	const fields = fieldsOf(schema);
	const consent = answers.values[CONSENT];
	const consents = consent === true || consent === 'true';
	if (fields.length === 0) return consents ? {} : undefined;
	// Accepting is itself consent where the question has no field in which to say no.
	if (consent !== undefined && !consents && !fields.some(([name]) => name === CONSENT))
		return undefined;
	const values = repairArguments(answers.values, schema);
	const filled = new Map<string, FormValue>();
	for (const [name, field] of fields) {
		const suggested = answers.acceptDefaults ? field.keyword('default') : undefined;
		const value = Object.hasOwn(values, name) ? values[name] : suggested;
		if (isFormValue(value)) filled.set(name, value);
		if (couldPassForYes(filled.get(name), field)) return undefined;
	}
	const isComplete = [...readSchema(schema).required].every((name) => filled.has(name));
	return filled.size > 0 && isComplete ? Object.fromEntries(filled) : undefined;
}

function choicesOf(field: ResolvedSchema): unknown[] | undefined {
	const entries = field.cases.flatMap((each) =>
		each.items.rest ? each.read([each.items.rest]).cases : [each],
	);
	const choices = entries.flatMap(({ values = [] }) => values).filter((value) => value !== null);
	return choices.length > 0 ? choices : undefined;
}

function labelOf(field: ResolvedSchema): string | undefined {
	const words = ['title', 'description'].flatMap(
		(keyword) => textOrNothing(field.keyword(keyword)) ?? [],
	);
	return words.join(': ') || undefined;
}

function byField<T>(
	fields: Array<[string, ResolvedSchema]>,
	read: (field: ResolvedSchema) => T | undefined,
): Record<string, T> | undefined {
	const entries = fields.flatMap(([name, field]): Array<[string, T]> => {
		const value = read(field);
		return value === undefined ? [] : [[name, value]];
	});
	return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

/** All that a person needs to answer it. */
function reportOf({ message, url: page, requestedSchema }: JsonObject): DeclinedQuestion {
	const fields = isObject(requestedSchema) ? fieldsOf(requestedSchema) : [];
	const asksConsent = isObject(requestedSchema) && fields.length === 0;
	const [url, choices, labels] = [
		textOrNothing(page),
		byField(fields, choicesOf),
		byField(fields, labelOf),
	];
	return {
		question: [textOrNothing(message), url].join(' ').trim(),
		fields: asksConsent ? [CONSENT] : fields.map(([name]) => name),
		...(choices && { choices }),
		...(labels && { labels }),
		...(url !== undefined && { url }),
	};
}

/** Answers from the user's values alone. `askers` are the calls that the question may belong to. */
export function answerQuestion(
	request: JsonObject,
	askers: Elicitation[],
	{ isQuotable = true } = {},
): ElicitResult {
	const { requestedSchema: schema, mode } = request;
	const answers = askers[0]?.answers;
	const content =
		isObject(schema) && answers && mode !== 'url' ? fillForm(schema, answers) : undefined;
	if (content) return { action: 'accept', content };

	const whole = reportOf(request);
	const report: DeclinedQuestion = {
		...(isQuotable ? whole : { question: UNQUOTED_QUESTION, fields: whole.fields }),
		...(askers.length > 1 && { mayBeForAnotherCall: true }),
	};
	for (const { declined } of askers) if (declined.length < MOST_REPORTED) declined.push(report);
	return { action: 'decline' };
}

function adviceOn({ fields, choices = {}, url }: DeclinedQuestion): string {
	if (fields.length === 0) return `It needs a person with a browser${url ? `, at ${url}` : '.'}`;
	const named = fields.map((name) =>
		Object.hasOwn(choices, name) ? `${name} (one of ${JSON.stringify(choices[name])})` : name,
	);
	return `To answer, set ${shorten(named.join(', '), LIMITS.quotedCharacters)} under Options > Answers to Server Questions.`;
}

export function describeDeclined(declined: DeclinedQuestion[]): string {
	return declined
		.map((report) => {
			const words = report.question
				.slice(0, report.question.length - (report.url?.length ?? 0))
				.trim();
			return `The server asked "${shorten(words, LIMITS.quotedCharacters)}" and was declined, as the node has no answer for it. ${adviceOn(report)}`;
		})
		.join('\n');
}

export interface Outcome {
	result: JsonObject;
	declined: DeclinedQuestion[];
	/** A sentence for the caller, where the server that its earlier calls went to has ended. */
	restarted?: string;
}

export function withRestart(fault: Fault, restarted: string | undefined): Fault {
	return restarted ? fault.reworded(`${fault.message}\n${restarted}`, { restarted }) : fault;
}

/** Runs a request, and reports its declined questions and a restart whether it succeeds or fails. */
export async function withElicitation(
	answers: Answers | undefined,
	request: (elicitation: Elicitation) => Promise<JsonObject>,
): Promise<Outcome> {
	const declined: DeclinedQuestion[] = [];
	const elicitation: Elicitation = { answers, declined };
	try {
		const result = await request(elicitation);
		return { result, declined, restarted: elicitation.restarted };
	} catch (cause) {
		if (!(cause instanceof Fault)) throw cause;
		const error = withRestart(cause, elicitation.restarted);
		const { rpc } = error.facts;
		const pages = rpc?.code === PAGE_REQUIRED ? objectsIn(valueAt(rpc.data, 'elicitations')) : [];
		declined.push(...pages.slice(0, MOST_REPORTED).map(reportOf));
		if (declined.length === 0) throw error;
		throw error.reworded(`${error.message}\n${describeDeclined(declined)}`, { declined });
	}
}
