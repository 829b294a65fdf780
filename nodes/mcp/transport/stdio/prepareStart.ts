// From a credential's command to the program that really starts, and the rules that it starts under.
import { Fault, messageOf } from '../../../util';
import type { CommandAddress } from '../../../settings';
import { withinAdminLimit } from '../../policy/access';
import { assertCommandAllowed } from '../../policy/allowedCommands';
import type { ServerSettings } from '../../settings';
import { environmentFor, whyCannotStart } from './command';
import { type Confinement, chooseConfinement, refusal } from './confinement';
import { homeFor, planLaunch } from './launchPlan';
import type { LaunchPlan } from './launcher';
import { withoutNpx } from './npx';
import { withUv } from './uv';

/** Without these, npx and uvx would try the barred network for minutes. */
const OFFLINE = { npm_config_offline: 'true', UV_OFFLINE: '1' };

export interface PreparedStart {
	/** With its whole environment. */
	program: CommandAddress;
	confinement: Confinement;
	/** Present if the program must start through the launcher. */
	plan?: LaunchPlan;
	onAnswer?: () => void;
}

export async function prepareStart(
	address: CommandAddress,
	settings: ServerSettings,
): Promise<PreparedStart> {
	assertCommandAllowed(address, settings.mask);
	const obstacle = whyCannotStart(address);
	if (obstacle) throw new Fault('start-failed', obstacle);
	const confinement = await chooseConfinement(withinAdminLimit(settings.access));
	const { access, abi } = confinement;
	const { serverId } = settings;
	const added = {
		...(abi && { HOME: homeFor(access, serverId) }),
		...(!access.network && OFFLINE),
	};
	const env = environmentFor(address, added);
	const { program, onAnswer } = withoutNpx(await withUv({ ...address, env }));
	if (!abi) return { program, onAnswer, confinement };
	try {
		return { program, onAnswer, confinement, plan: planLaunch(program, { access, serverId, abi }) };
	} catch (error) {
		throw error instanceof Fault ? error : refusal(messageOf(error), access);
	}
}
