import { formatInstructionsPin } from '../policy/pins';
import type { Session } from '../session/session';
import type { ClientSettings } from '../settings';

/** What a server says about how to use it. */
export interface Instructions {
	/** Its name, where the credential has several servers. */
	server?: string;
	/** Masked. */
	text: string;
	pin: string;
	/** Whether the credential has pins, and none for this text. */
	isWithheld: boolean;
}

export function instructionsOf(
	{ facts, settings }: Session,
	{ servers, policy, mask }: ClientSettings,
): Instructions | undefined {
	const { instructions } = facts;
	if (typeof instructions !== 'string' || instructions.trim() === '') return undefined;
	const server = servers.length > 1 ? settings.name : undefined;
	const pin = formatInstructionsPin(server, instructions);
	const isWithheld = policy.pins !== undefined && !policy.pins.instructions?.has(pin);
	return { server, text: mask(instructions), pin, isWithheld };
}
