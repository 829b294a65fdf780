// The classes in a Python `repr` that database drivers give. Dates and times become ISO 8601 text.
type Zones = Map<string, Intl.DateTimeFormat>;

const DAY_MS = 86_400_000;
/** Their one argument is their value. A Decimal thus stays text, with all its digits. */
const WRAPPER =
	/^(?:Decimal(?:128)?|UUID|ObjectId|Timestamp|IPv[46]\w+|\w*Path|Int64|u?int\d+|float\d+|str_|bytearray|frozenset|timezone|ZoneInfo)$/;

const padded = (value: unknown, digits = 2): string => String(value ?? 0).padStart(digits, '0');

/** The offset that a zone such as Europe/Berlin has at a local time. `fold` picks the later of two. */
function offsetIn(timeZone: string, local: string, fold: unknown, zones: Zones): string {
	const format =
		zones.get(timeZone) ?? new Intl.DateTimeFormat('en', { timeZone, timeZoneName: 'longOffset' });
	zones.set(timeZone, format);
	const at = (ms: number): string => /[-+]\d\d:\d\d/.exec(format.format(ms))?.[0] ?? '+00:00';
	const near = Date.parse(`${local}Z`);
	const [first, second] = (fold ? [1, -1] : [-1, 1]).map((days) => at(near + days * DAY_MS));
	return first === second || at(Date.parse(local + first)) === first ? first : second;
}

/** `zone` is seconds east of UTC, or a name. */
function offsetOf(zone: unknown, local: string, fold: unknown, zones: Zones): string | undefined {
	if (zone === undefined) return '';
	if (typeof zone === 'number')
		return (zone < 0 ? '-' : '+') + new Date(Math.abs(zone) * 1000).toISOString().slice(11, 16);
	if (/\b(?:tz)?utc\b(?![-+][0:]*[1-9])/i.test(String(zone))) return '+00:00';
	try {
		return offsetIn(String(zone), local, fold, zones);
	} catch {
		return undefined;
	}
}

function clock([hour, minute, second, micro]: unknown[]): string {
	const time = [hour, minute, second].map((part) => padded(part)).join(':');
	return micro ? `${time}.${padded(micro, 6)}` : time;
}

/** Undefined for a class that is not known. A timedelta gives its seconds. */
export function valueOfCall(
	path: string,
	args: unknown[],
	named: Map<string, unknown>,
	zones: Zones,
): unknown {
	const name = path.slice(path.lastIndexOf('.') + 1);
	if (WRAPPER.test(name)) return args[0] ?? named.get('key');
	if (name === 'set') return [];
	if (name === 'timedelta') {
		const part = (key: string): number => Number(named.get(key) ?? 0);
		const days = part('days') + Number(args[0] ?? 0);
		return days * 86_400 + part('seconds') + part('microseconds') / 1e6;
	}
	if (!['date', 'time', 'datetime'].includes(name) || !args.every(Number.isInteger))
		return undefined;
	const day = `${padded(args[0], 4)}-${padded(args[1])}-${padded(args[2])}`;
	if (name === 'date') return day;
	const local = name === 'time' ? clock(args) : `${day}T${clock(args.slice(3))}`;
	const offset = offsetOf(named.get('tzinfo'), local, named.get('fold'), zones);
	return offset === undefined ? undefined : local + offset;
}
