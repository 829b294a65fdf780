const { freePort } = require('../../../scripts/lib/background');

test('a preferred port goes only to the first who asks, though nothing listens on it yet', async () => {
	const preferred = await freePort();

	expect(await freePort(preferred)).toBe(preferred);
	expect(await freePort(preferred)).not.toBe(preferred);
});
