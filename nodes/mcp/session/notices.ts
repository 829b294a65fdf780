import type { JsonObject } from '../../util';

/** What a server says without being asked. */
export interface Notice {
	method: string;
	params: JsonObject;
}

export class Notices {
	private readonly listeners = new Set<(notice: Notice) => void>();

	/** Gives the function that ends the listening. */
	listen(listener: (notice: Notice) => void): () => void {
		this.listeners.add(listener);
		return () => void this.listeners.delete(listener);
	}

	emit(notice: Notice): void {
		for (const listener of this.listeners) listener(notice);
	}
}
