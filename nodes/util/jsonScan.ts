import { Fault } from './fault';
import { LIMITS } from './limits';
import { isLongNumber } from './longNumber';

const [QUOTE, BACKSLASH, COMMA, BRACE, BRACKET, MINUS, ZERO, NINE] = Buffer.from('"\\,{[-09');
const NUMBER = /[-+.\deE]+/y;
const MAY_HOLD_LONG_NUMBER = /(?:^|[\s,:[-])\d{16}/;

function tooManyValues(): Fault {
	const [values, containers] = [LIMITS.values, LIMITS.containers].map((n) => n / 1_000_000);
	return new Fault(
		'limit',
		`The data holds more than the limit of ${values} million values, or of ${containers} million lists and objects, which n8n's memory may not bear. Ask for less at a time.`,
	);
}

export function endOfString(text: string, start: number): number {
	for (let end = text.indexOf('"', start + 1); end !== -1; end = text.indexOf('"', end + 1)) {
		let before = end - 1;
		while (text.charCodeAt(before) === BACKSLASH) before--;
		if ((end - before) % 2 === 1) return end;
	}
	return text.length;
}

/**
 * Looks at JSON text before it is parsed. Throws where it holds too many values, and gives it back
 * with each whole number that JavaScript would round in quotes. Ordinary text is not walked.
 */
export function screenJson(text: string): string {
	if (text.length <= LIMITS.containers && !MAY_HOLD_LONG_NUMBER.test(text)) return text;
	let commas = 0;
	let containers = 0;
	let quoted = '';
	let copied = 0;
	for (let at = 0; at < text.length; at++) {
		const code = text.charCodeAt(at);
		if (code === QUOTE) at = endOfString(text, at);
		else if (code === COMMA) {
			if (++commas >= LIMITS.values) throw tooManyValues();
		} else if (code === BRACE || code === BRACKET) {
			if (++containers > LIMITS.containers) throw tooManyValues();
		} else if (code === MINUS || (code >= ZERO && code <= NINE)) {
			NUMBER.lastIndex = at;
			NUMBER.test(text);
			const end = NUMBER.lastIndex;
			if (end - at >= 16 && isLongNumber(text.slice(at, end))) {
				quoted += `${text.slice(copied, at)}"${text.slice(at, end)}"`;
				copied = end;
			}
			at = end - 1;
		}
	}
	return copied === 0 ? text : quoted + text.slice(copied);
}
