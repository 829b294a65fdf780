// What More Settings shows and what n8n keeps, by n8n's own rules for both.
const { NodeHelpers } = require('n8n-workflow');

const LIMITS = {
	allowedTools: 'read_*',
	blockedTools: "={{ 'write' }}",
	argumentLimits: { values: [{ tools: 'pay', name: 'sum', rule: 'atMost', value: '9' }] },
	maxCalls: 3,
	pinnedTools: 'v1:read',
	reuse: 'shared',
	idleTimeout: 5,
};
const ACCESS = { access: 'folders', readFolders: '/in', writeFolders: '/out', network: false };
const DOMAINS = { allowedHttpRequestDomains: 'domains', allowedDomains: 'h.test' };

describe.each([
	['Config', { ...LIMITS, ...ACCESS, ...DOMAINS, startTimeout: 7 }],
	['Stdio', { ...LIMITS, ...ACCESS, cwd: '/srv', timeout: 7 }],
	['Http', { ...LIMITS, ...DOMAINS, httpTimeout: 7 }],
	['Sse', { ...LIMITS, ...DOMAINS, messagesPostEndpoint: '/messages' }],
	['OAuth2', { ...LIMITS, resourceUrl: 'https://h.test' }],
])('%s', (type, settings) => {
	const name = `McpToolkit${type}Api`;
	const declared = new (require(`../../../credentials/${name}.credentials`)[name])();
	// n8n merges the fields of a credential that extends another, by name.
	const properties = declared.extends ? [] : declared.properties;
	if (declared.extends) NodeHelpers.mergeNodeProperties(properties, declared.properties);
	const defaults = Object.fromEntries(properties.map((field) => [field.name, field.default]));
	const shown = (data) =>
		properties
			.filter((field) => field.type !== 'hidden' && field.name in settings)
			.filter((field) => NodeHelpers.displayParameter({ ...defaults, ...data }, field, null, null))
			.map((field) => field.name);
	const kept = (data, withDefaults) =>
		NodeHelpers.getNodeParameters(properties, data, withDefaults, false, null, null);

	test('unused settings show only under Show All', () => {
		expect(shown({})).toEqual([]);
		expect(shown({ moreSettings: '=all' })).toEqual(expect.arrayContaining(Object.keys(LIMITS)));
	});

	test.each([{}, { moreSettings: 'used' }, { moreSettings: '=all' }, { moreSettings: null }])(
		'with %j, a setting that is set is shown, saved and read',
		(fold) => {
			const data = { ...fold, ...settings };
			expect(shown(data).sort()).toEqual(Object.keys(settings).sort());
			expect(kept({ ...defaults, ...data }, false)).toMatchObject(settings);
			expect(kept(data, true)).toMatchObject(settings);
		},
	);
});
