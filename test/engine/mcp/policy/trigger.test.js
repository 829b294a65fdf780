const { fetchTestEvent, publish } = require('../../../support/published');
const { text } = require('../../../support/scriptedServer');
const { limits, startBank } = require('./support');

const polling = (amount) => ({ toolName: 'pay', toolParameters: JSON.stringify({ amount }) });

test.each([
	['Argument Limits', limits(['amount', 'atMost', '1'])],
	['Blocked Tools', { blockedTools: 'pay' }],
])('%s bind the trigger', async (label, fields) => {
	const bank = await startBank();

	await expect(fetchTestEvent(bank.credential(fields), polling(2))).rejects.toThrow(label);
	await expect(publish(bank.credential(fields), polling(2))).rejects.toThrow(label);

	expect(bank.sent()).toEqual([]);
});

test('each poll has a call budget of its own', async () => {
	const bank = await startBank((_, { count }) => text([{ id: count }]));
	const trigger = await publish(bank.credential({ maxCalls: 1 }), polling(1));

	expect([await trigger.poll(), await trigger.poll()]).toEqual([[{ id: 2 }], [{ id: 3 }]]);
});
