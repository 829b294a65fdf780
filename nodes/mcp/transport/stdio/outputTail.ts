import { stripVTControlCharacters } from 'node:util';
import type { Mask } from '../../settings/settings';
import { LIMITS } from '../../limits';

const QUOTED_LINES = 25;

/** The end of what a program printed beside the protocol. */
export class OutputTail {
	private text = '';
	private wasCut = false;

	add(text: string): void {
		this.text += text;
		if (this.text.length > LIMITS.keptOutputBytes) {
			this.text = this.text.slice(-LIMITS.keptOutputBytes);
			this.wasCut = true;
		}
	}

	/** Masks before it cuts, since half a secret cannot be recognised. */
	quote(mask: Mask): string {
		const masked = mask(stripVTControlCharacters(this.text));
		const lines = (this.wasCut ? masked.replace(/^\S+(?=\s+\S)/, '') : masked)
			.split(/[\r\n]+/)
			// Stack frames would push the line that names the cause out of sight.
			.filter((line) => line.trim() !== '' && !/^\s+at /.test(line));
		return lines.slice(-QUOTED_LINES).join('\n').slice(-LIMITS.quotedCharacters);
	}
}
