import type { ElicitResult } from '@modelcontextprotocol/client';
import { Fault } from '../fault';
import { type JsonObject, isObject, textOrNothing } from '../json';
import { LIMITS } from '../limits';
import { shorten } from '../text';
import { repairArguments } from '../schema/repairArguments';

/** What the user has set, ahead of time, for questions that a server asks in mid-call. */
export interface Answers {
	values: JsonObject;
	acceptDefaults: boolean;
}

export interface DeclinedQuestion {
	question: string;
	fields: string[];
}

/** One call's answers, and the questions that they did not cover. */
export interface Interview {
	answers?: Answers;
	declined: DeclinedQuestion[];
}

type FormValue = string | number | boolean | string[];

/** A question without fields asks only for consent, which this answer gives. */
const CONSENT = 'confirm';
const MOST_REPORTED = 20;

function isFormValue(value: unknown): value is FormValue {
	return Array.isArray(value)
		? value.every((entry) => typeof entry === 'string')
		: ['string', 'number', 'boolean'].includes(typeof value);
}

/** JSON has made a number of the postcode or the year that the server wants as text. */
function asDeclared(value: unknown, field: unknown): unknown {
	const wantsText = isObject(field) && field.type === 'string';
	return wantsText && typeof value === 'number' ? String(value) : value;
}

/** A server may take any text for yes, and puts its own default where an answer is missing. */
function couldPassForYes(value: unknown, field: unknown): boolean {
	if (!isObject(field) || field.type !== 'boolean') return false;
	return value === undefined ? field.default === true : typeof value !== 'boolean';
}

function fillForm(
	schema: JsonObject,
	fields: JsonObject,
	answers: Answers,
): ElicitResult['content'] {
	const consent = answers.values[CONSENT];
	const consents = consent === true || consent === 'true';
	if (Object.keys(fields).length === 0) return consents ? {} : undefined;
	// Accepting is itself consent where the question has no field that could carry the no.
	if (consent !== undefined && !consents && !Object.hasOwn(fields, CONSENT)) return undefined;
	const values = repairArguments(answers.values, schema);
	const filled = Object.entries(fields).flatMap(([name, field]): Array<[string, FormValue]> => {
		const suggested = answers.acceptDefaults && isObject(field) ? field.default : undefined;
		const value = Object.hasOwn(values, name) ? asDeclared(values[name], field) : suggested;
		return isFormValue(value) ? [[name, value]] : [];
	});
	const given = new Map(filled);
	if (Object.entries(fields).some(([name, field]) => couldPassForYes(given.get(name), field))) {
		return undefined;
	}
	const content = Object.fromEntries(filled);
	const required = Array.isArray(schema.required) ? schema.required : [];
	return filled.length > 0 && required.every((name) => Object.hasOwn(content, name))
		? content
		: undefined;
}

/** Answers from the user's values alone. `askers` are the calls that the question may belong to. */
export function answerQuestion(request: JsonObject, askers: Interview[]): ElicitResult {
	const schema = isObject(request.requestedSchema) ? request.requestedSchema : undefined;
	const fields = isObject(schema?.properties) ? schema.properties : {};
	const answers = askers[0]?.answers;
	const content =
		schema && answers && request.mode !== 'url' ? fillForm(schema, fields, answers) : undefined;
	if (content) return { action: 'accept', content };

	const words = [textOrNothing(request.message), textOrNothing(request.url)].join(' ').trim();
	const names = Object.keys(fields);
	for (const { declined } of askers) {
		if (declined.length >= MOST_REPORTED) continue;
		declined.push({ question: words, fields: schema && names.length === 0 ? [CONSENT] : names });
	}
	return { action: 'decline' };
}

export function describeDeclined(declined: DeclinedQuestion[]): string {
	return declined
		.map(({ question, fields }) => {
			const advice =
				fields.length > 0
					? `To answer, set ${shorten(fields.join(', '), LIMITS.quotedCharacters)} under Options > Answers to Server Questions.`
					: 'It needs a person with a browser.';
			return `The server asked "${shorten(question, LIMITS.quotedCharacters)}" and was declined, as the node has no answer for it. ${advice}`;
		})
		.join('\n');
}

export interface Outcome {
	result: JsonObject;
	declined: DeclinedQuestion[];
}

/** Runs a request, and reports its declined questions whether it succeeds or fails. */
export async function interviewing(
	answers: Answers | undefined,
	request: (interview: Interview) => Promise<JsonObject>,
): Promise<Outcome> {
	const declined: DeclinedQuestion[] = [];
	try {
		return { result: await request({ answers, declined }), declined };
	} catch (error) {
		if (!(error instanceof Fault) || declined.length === 0) throw error;
		throw error.reworded(`${error.message}\n${describeDeclined(declined)}`);
	}
}
