import { stripVTControlCharacters } from 'node:util';
import { LIMITS } from '../../../util';
import type { Mask } from '../../settings';

const QUOTED_LINES = 25;
/** The cause may have been printed just before the latest call was sent. */
const FEWEST_LINES = 3;

/** Stack frames would push the line that names the cause out of sight. */
function tellingLines(text: string): string[] {
	return text.split(/[\r\n]+/).filter((line) => line.trim() !== '' && !/^\s+at /.test(line));
}

/** The end of what a program printed beside the protocol. */
export class OutputTail {
	private text = '';
	private wasCut = false;
	private linesSinceCall = Infinity;

	/** What was printed during earlier calls would bury the cause of this one's failure. */
	markCall(): void {
		this.linesSinceCall = 0;
	}

	add(text: string): void {
		this.text += text;
		if (this.linesSinceCall < QUOTED_LINES) this.linesSinceCall += tellingLines(text).length;
		if (this.text.length > LIMITS.keptOutputBytes) {
			this.text = this.text.slice(-LIMITS.keptOutputBytes);
			this.wasCut = true;
		}
	}

	/** Masks before it cuts, since half a secret cannot be recognised. */
	quote(mask: Mask): string {
		const masked = mask(stripVTControlCharacters(this.text));
		const lines = tellingLines(this.wasCut ? masked.replace(/^\S+(?=\s+\S)/, '') : masked);
		const count = Math.min(QUOTED_LINES, Math.max(FEWEST_LINES, this.linesSinceCall));
		return lines.slice(-count).join('\n').slice(-LIMITS.quotedCharacters);
	}
}
