import { parseCookie } from 'undici';

const MOST_COOKIES = 50;

/** The cookies that one origin has set on one connection. A balancer finds the session by them. */
export class Cookies {
	private readonly kept = new Map<string, { value: string; expiresAt: number }>();

	keep(setCookie: string | string[]): void {
		for (const line of [setCookie].flat()) {
			const cookie = parseCookie(line);
			if (!cookie?.name) continue;
			const { name, value, maxAge, expires } = cookie;
			const expiresAt = maxAge === undefined ? Number(expires) : Date.now() + maxAge * 1000;
			this.kept.delete(name);
			this.kept.set(name, { value, expiresAt });
			if (this.kept.size > MOST_COOKIES) this.kept.delete([...this.kept.keys()][0]);
		}
	}

	/** The Cookie header. What the user set in `own` comes first, and no server replaces it. */
	header(own = ''): string {
		if (this.kept.size === 0) return own;
		const ownNames = own.split(';').map((pair) => pair.split('=')[0].trim());
		const pairs = [...this.kept]
			.filter(([name, { expiresAt }]) => !ownNames.includes(name) && !(expiresAt <= Date.now()))
			.map(([name, { value }]) => `${name}=${value}`);
		return [own, ...pairs].filter(Boolean).join('; ');
	}
}
