// What the client needs to know of a credential and its servers. nodes/n8n fills it in.
import type { LookupFunction } from 'node:net';
import type { ServerAddress } from '../settings';
import type { Fault } from '../util';
import type { CallRecorder } from './call/callRecord';
import type { Access } from './policy/access';
import type { ArgumentLimit } from './policy/argumentLimits';
import type { ArgumentRule } from './policy/argumentRule';
import type { Policy } from './policy/policy';
import type { ToolList } from './policy/toolList';

export type Mask = (text: string) => string;

export type SavedVersion = () => Promise<string | undefined>;

export const MODERN_REVISION = '2026-07-28';
export const LEGACY_REVISIONS = ['2025-11-25', '2025-06-18', '2025-03-26', '2024-11-05'];
export const REVISIONS = [MODERN_REVISION, ...LEGACY_REVISIONS];

/** All in milliseconds. */
export interface TimeLimits {
	start: number;
	/** For a reply; each progress report starts it again. */
	request: number;
	/** For a request in all, however much progress it reports. */
	ceiling: number;
	idle: number;
}

/** Where the host lets requests go. */
export interface NetworkRules {
	/** Rejects with a Fault where the URL is ruled out. */
	assertAllowed(url: URL): Promise<void>;
	lookup?: LookupFunction;
}

/** Once a credential has a token, even an expired one, n8n shows this button in place of Connect. */
export const SIGN_IN_AGAIN = 'Open the credential, press Switch account and sign in again.';

export interface TokenSource {
	current(): Promise<string>;
	/** Replaces a token that the server turned down. One `taken` from another execution may be old too. */
	renew(rejected: string): Promise<'refreshed' | 'taken'>;
}

export interface ServerSettings {
	/** Its name in a pasted configuration. */
	name?: string;
	address: ServerAddress;
	access: Access;
	/** Equal only for the same credential, resolved to the same values and the same address. */
	settingsHash: string;
	/** Changes with an edit of the credential, and with no override. Absent where it has an expression. */
	credentialHash?: string;
	/** When the credential was read, by `performance.now()`. Of two readings, the later one is current. */
	settingsVersion: number;
	/** The same across edits of the credential. */
	serverId: string;
	/** Whether the credential's values can differ without an edit. */
	hasExpression?: boolean;
	/** Gives a text that changes whenever the credential is saved, and nothing once it is deleted. */
	savedVersion?: SavedVersion;
	/** Stands for the OAuth token, which is no part of `settingsHash`. */
	signIn?: string;
	reuse: 'execution' | 'ready' | 'shared';
	/** A hash of the Session Key, which counts before `reuse`. */
	sessionKey?: string;
	/** For a call that a person approved: when the model asked for it, by `Date.now()`. */
	submittedForReviewAt?: number;
	/** Set where the server may be listed, but not called. */
	refusal?: Fault;
	/** For a credential's test, which fails where a run would go on from `http` to `https`. */
	refusesUpgrade?: boolean;
	/** The only revision to offer; without it, the newest that both sides speak is found. */
	revision?: string;
	time: TimeLimits;
	network?: NetworkRules;
	token?: TokenSource;
	/** Whether the credential's headers or token were left out, as the URL is not the credential's. */
	withoutSecrets?: boolean;
	mask: Mask;
}

/** All that one credential stands for. */
export interface ClientSettings {
	servers: ServerSettings[];
	policy: Policy;
	limits: ArgumentLimit[];
	/** From the node, where a model makes the calls. */
	fixed: ArgumentRule[];
	/** The names in the node's All Except, which must be those of tools. */
	excluded?: string[];
	/** The tools of the node's Fields to Keep, which a renamed tool would escape. */
	narrowed?: ToolList[];
	/** Whether a person has approved the call as the model wrote it. */
	isReviewed?: boolean;
	/** For each pasted setting or Variable that has no effect, a sentence that says so. */
	unobeyed: string[];
	/** Absent where no tool is called, as in a credential test. */
	recorder?: CallRecorder;
	/** What hides the credential's keys in a result. None where it has no key. */
	hiderForModel(): Mask | undefined;
	mask: Mask;
}
