/**
 * Handles each item, up to `concurrency` at once, and keeps their order. After a failure no new
 * item starts; those under way finish, since a cancelled call may or may not have run.
 */
export async function mapInOrder<T>(
	count: number,
	concurrency: number,
	handle: (index: number) => Promise<T>,
): Promise<T[]> {
	const results: T[] = [];
	const failures = new Map<number, unknown>();
	let next = 0;
	const work = async (): Promise<void> => {
		while (next < count && failures.size === 0) {
			const index = next++;
			try {
				results[index] = await handle(index);
			} catch (error) {
				failures.set(index, error);
			}
		}
	};
	await Promise.all(Array.from({ length: Math.min(concurrency, count) }, work));
	if (failures.size > 0) throw failures.get(Math.min(...failures.keys()));
	return results;
}
