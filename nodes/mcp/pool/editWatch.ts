import type { SavedVersion } from '../settings/settings';
import { later, outsideAnyExecution } from './outside';

/** n8n tells no worker of an edit, so the saved credential is looked at. */
const LOOK_EVERY_MS = 2000;

/** Calls `onEdit` once the credential is saved anew or deleted. Gives the function that stops it. */
export function watchForEdit(savedVersion: SavedVersion, onEdit: () => void): () => void {
	let isStopped = false;
	const first = outsideAnyExecution(savedVersion);
	const look = async (): Promise<void> => {
		const isSame = isStopped || (await savedVersion()) === (await first);
		if (isStopped) return;
		if (isSame) later(LOOK_EVERY_MS, look);
		else onEdit();
	};
	later(LOOK_EVERY_MS, look);
	return () => {
		isStopped = true;
	};
}
