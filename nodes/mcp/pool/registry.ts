import { processState } from '../../util';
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
	interface McpToolkitState {
		registry?: Registry;
	}
}

function createRegistry(): Registry {
	const cap = new ProcessCap();
	const commons = { cap, spares: new Spares(cap), lostState: new LostState() };
	return { ...commons, byId: new Map(), shared: new Pool(commons) };
}

export function registry(): Registry {
	return (processState().registry ??= createRegistry());
}
