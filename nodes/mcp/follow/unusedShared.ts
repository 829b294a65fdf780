import { registry } from '../pool/registry';
import type { ServerSettings } from '../settings';

/** For a trigger that stops: a shared connection that no execution has used holds nobody's state. */
export function endUnusedShared(servers: ServerSettings[]): void {
	const { shared } = registry();
	for (const entry of shared.all) {
		const isTriggers = servers.some(
			({ settingsHash }) => settingsHash === entry.settings.settingsHash,
		);
		if (isTriggers && entry.isIdle && !entry.hasServedExecution) shared.retire(entry, 'stopped');
	}
}
