import type { SavedVersion } from '../settings';
import { later, outsideAnyExecution } from './outside';

/** n8n tells no worker of an edit, so the saved credential is looked at. */
const LOOK_EVERY_MS = 2000;

/** Calls `onEdit` once the credential is saved anew or deleted. Gives the function that stops it. */
export function watchForEdit(savedVersion: SavedVersion, onEdit: () => void): () => void {
	let isStopped = false;
	const first = outsideAnyExecution(savedVersion);
	const look = async (): Promise<void> => {
		if (isStopped) return;
		const [before, now] = await Promise.all([first, savedVersion()]);
		if (isStopped) return;
		if (now !== undefined && now === before) later(LOOK_EVERY_MS, look);
		else onEdit();
	};
	later(LOOK_EVERY_MS, look);
	return () => {
		isStopped = true;
	};
}
