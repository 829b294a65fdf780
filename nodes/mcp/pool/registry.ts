import type { ConnectionScope } from './connectionScope';
import { LostState } from './lostState';
import { type Commons, Pool } from './pool';
import { ProcessCap } from './processCap';
import { Spares } from './spares';

export interface Registry extends Commons {
	byId: Map<string, ConnectionScope>;
	shared: Pool;
}

declare global {
	/** The number rises whenever a release changes what is kept here. */
	var mcpToolkitRuns2: Registry | undefined;
	var mcpToolkitRuns: { shared: { drain(): Promise<void> } } | undefined;
}

function createRegistry(): Registry {
	// Nothing would use the shared programs of the release before, and they may hold a port.
	void globalThis.mcpToolkitRuns?.shared.drain();
	const cap = new ProcessCap();
	const commons = { cap, spares: new Spares(cap), lostState: new LostState() };
	return { ...commons, byId: new Map(), shared: new Pool(commons) };
}

/** On globalThis, as installing or updating a package makes n8n load this file again. */
export function registry(): Registry {
	return (globalThis.mcpToolkitRuns2 ??= createRegistry());
}
