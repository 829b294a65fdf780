import type { JsonObject } from '../../util';

/** What a server says without being asked. */
export interface Notification {
	method: string;
	params: JsonObject;
}

export class Notifications {
	private readonly listeners = new Set<(notification: Notification) => void>();

	/** Gives the function that ends the listening. */
	listen(listener: (notification: Notification) => void): () => void {
		this.listeners.add(listener);
		return () => void this.listeners.delete(listener);
	}

	emit(notification: Notification): void {
		for (const listener of this.listeners) listener(notification);
	}
}
