// Elicitation: a server's questions in mid-call. A form is accepted only where the answers that the
// user set beforehand fill it. All else is declined, and reported with the call's outcome.
import { randomUUID } from 'node:crypto';
import type { ElicitResult, Progress as Report } from '@modelcontextprotocol/client';
import {
	type DeclinedQuestion,
	Fault,
	type JsonObject,
	LIMITS,
	canonicalJson,
	describeDuration,
	isObject,
	objectsIn,
	shorten,
	textOrNothing,
	valueAt,
	waitAtMost,
	withResolvers,
} from '../../util';
import { repairArguments } from '../schema/arguments';
import { type ResolvedSchema, allows, readSchema } from '../schema/resolvedSchema';
import { ASKED_DURING } from '../transport/transport';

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

/** A task reports a message alone. */
export type Progress = Partial<Report>;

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
const RELATED_TASK = 'io.modelcontextprotocol/related-task';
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

function labelOf(field: ResolvedSchema): string {
	const words = [field.keyword('title'), field.keyword('description')];
	return words.filter((one) => typeof one === 'string').join(': ');
}

/** All that a person needs to answer it. */
function reportOf({ message, url, requestedSchema }: JsonObject): DeclinedQuestion {
	const fields = isObject(requestedSchema) ? fieldsOf(requestedSchema) : [];
	const asksConsent = isObject(requestedSchema) && fields.length === 0;
	const report: DeclinedQuestion = {
		question: [textOrNothing(message), textOrNothing(url)].join(' ').trim(),
		fields: asksConsent ? [CONSENT] : fields.map(([name]) => name),
	};
	const choices = fields.map(([name, field]) => [name, choicesOf(field)]).filter(([, all]) => all);
	const labels = fields.map(([name, field]) => [name, labelOf(field)]).filter(([, label]) => label);
	if (choices.length > 0) report.choices = Object.fromEntries(choices);
	if (labels.length > 0) report.labels = Object.fromEntries(labels);
	if (typeof url === 'string') report.url = url;
	return report;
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
	const report = isQuotable ? whole : { question: UNQUOTED_QUESTION, fields: whole.fields };
	if (askers.length > 1) report.mayBeForAnotherCall = true;
	for (const { declined } of askers) if (declined.length < MOST_REPORTED) declined.push(report);
	return { action: 'decline' };
}

/** This text is masked later, when half a key could not be recognised, so the cut splits no word. */
function startOf(words: string): string {
	const start = shorten(words, LIMITS.quotedCharacters);
	return start === words ? words : start.replace(/[!-~]+…$/, '…');
}

function describeQuestion({ question, fields, choices = {}, url = '' }: DeclinedQuestion): string {
	const words = question.slice(0, question.length - url.length).trim();
	const asked = `The server asked "${startOf(words)}" and was declined, as the node has no answer for it.`;
	if (fields.length === 0)
		return `${asked} It needs a person with a browser${url ? `, at ${url}` : '.'}`;
	const named = fields.map((name) =>
		Object.hasOwn(choices, name) ? `${name} (one of ${JSON.stringify(choices[name])})` : name,
	);
	return `${asked} To answer, set ${shorten(named.join(', '), LIMITS.quotedCharacters)} under Options > Answers to Server Questions.`;
}

export function describeDeclined(declined: DeclinedQuestion[]): string {
	return declined.map(describeQuestion).join('\n');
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

/** Calls with equal answers, which may run together. */
interface Group {
	answers: string;
	members: number;
	turn: ReturnType<typeof withResolvers<void>>;
}

/**
 * Before 2026-07-28, `elicitation/create` does not say which call it belongs to, unless it comes on
 * that call's HTTP stream. So calls on one connection overlap only if they would give the same
 * answers, and the others wait their turn.
 */
export class OpenCalls {
	private readonly callers = new Map<unknown, Caller>();
	/** The last call that was given up. The server may still be at it, and ask. */
	private abandoned?: { answers: string; until: number };
	private readonly tasks = new Map<unknown, Caller>();
	/** In order of arrival. The first one runs. */
	private readonly groups: Group[] = [];

	constructor(private readonly timeoutMs: number) {}

	async inTurn<T>(caller: Caller, call: (callId: string) => Promise<T>): Promise<T> {
		const callId = randomUUID();
		const answers = canonicalJson(caller.elicitation.answers);
		if (this.groups.at(-1)?.answers !== answers)
			this.groups.push({ answers, members: 0, turn: withResolvers() });
		const group = this.groups[this.groups.length - 1];
		group.members++;
		try {
			while (group !== this.groups[0]) await this.waitForTurn(group, caller);
			this.callers.set(callId, caller);
			return await call(callId);
		} catch (error) {
			const isGivenUp = error instanceof Fault && ['timeout', 'cancelled'].includes(error.code);
			if (isGivenUp && this.callers.has(callId))
				this.abandoned = { answers, until: performance.now() + this.timeoutMs };
			throw error;
		} finally {
			this.callers.delete(callId);
			if (--group.members === 0) this.groups.splice(this.groups.indexOf(group), 1);
			this.groups.at(0)?.turn.resolve();
		}
	}

	/** A task's questions name it, so it needs no turn. */
	async duringTask<T>(id: string, caller: Caller, task: () => Promise<T>): Promise<T> {
		this.tasks.set(id, caller);
		try {
			return await task();
		} finally {
			this.tasks.delete(id);
		}
	}

	/** One that names no call is reported to every open call, and quoted only if all are of one execution. */
	answer(question: JsonObject): ElicitResult {
		const taskId = valueAt(question, '_meta', RELATED_TASK, 'taskId');
		const owner = this.tasks.get(taskId) ?? this.callers.get(question[ASKED_DURING]);
		if (owner) return answerQuestion(question, [owner.elicitation]);
		// Its own call is over.
		if (question[ASKED_DURING] !== undefined) return { action: 'decline' };
		const callers = [...this.callers.values()];
		const isOneScope = callers.every(({ signal }) => signal === callers[0].signal);
		const { answers, until = 0 } = this.abandoned ?? {};
		const mayBeLate = performance.now() < until && answers !== this.groups.at(0)?.answers;
		const askers = callers.map(({ elicitation }) =>
			mayBeLate ? { declined: elicitation.declined } : elicitation,
		);
		return answerQuestion(question, askers, { isQuotable: isOneScope });
	}

	/** An execution's own calls each have their Timeout, so only another execution's count against this one's. */
	private async waitForTurn(group: Group, { signal }: Caller): Promise<void> {
		await waitAtMost(this.timeoutMs, group.turn.promise, signal);
		if (
			group === this.groups[0] ||
			[...this.callers.values()].every((open) => open.signal === signal)
		)
			return;
		const reason = `The shared server was busy with another execution's call for ${describeDuration(this.timeoutMs)}, so this one was not sent. Try again, or raise Timeout in the credential.`;
		throw new Fault('timeout', reason, undefined, { effect: 'not-run' });
	}
}
