import { type Mask, SIGN_IN_AGAIN } from '../../mcp';
import { Fault, messageOf, valueAt } from '../../util';

const PASSING_OAUTH_ERRORS: unknown[] = ['temporarily_unavailable', 'server_error', 'slow_down'];

/** Whether the token endpoint gave no verdict. The shapes are those of n8n's OAuth client. */
function isOutage(error: unknown): boolean {
	const status = Number(valueAt(error, 'status'));
	return (
		// That client takes each answer below 500, so this is a 5xx or no answer at all.
		valueAt(error, 'isAxiosError') === true ||
		status === 408 ||
		status === 429 ||
		PASSING_OAUTH_ERRORS.includes(valueAt(error, 'body', 'error'))
	);
}

/** Why n8n got no new token. `needsPerson` is false for the grant that has no sign-in. */
export function refreshFault(error: unknown, needsPerson: boolean, mask: Mask): Fault {
	const reason = mask(messageOf(error) || String(valueAt(error, 'code'))).replace(/\.$/, '');
	if (isOutage(error)) {
		const kept = needsPerson ? ' Your sign-in is kept, so there is no need to repeat it.' : '';
		return new Fault(
			'unreachable',
			`The server's sign-in service is down, so no new token could be had (${reason}).${kept} Try again later.`,
		);
	}
	return new Fault(
		'unauthorized',
		needsPerson
			? `The sign-in has expired or was revoked, and could not be refreshed (${reason}). ${SIGN_IN_AGAIN}`
			: `The sign-in service gave no token (${reason}). Check Client ID, Client Secret, Scope and Access Token URL in the credential.`,
	);
}
