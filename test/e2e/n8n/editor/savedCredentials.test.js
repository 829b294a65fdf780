// The credentials of both releases, opened in the editor and saved again.
const { startSampleServers } = require('../../../saved/0.1.0');
const credentials = require('../../../saved/0.1.0/credentials.json');
const steps = require('../../../saved/0.1.0/steps.json');
const version2 = require('../../../saved/node-version-2');
const { credentialDialog } = require('../../../support/credentialDialog');
const { EDITOR_TIMEOUT, openEditor, screenshotAfterEach } = require('../../../support/editor');
const { sharedN8n } = require('../../../support/n8n');
const { chain } = require('../../../support/workflows');

jest.setTimeout(EDITOR_TIMEOUT);

const n8n = sharedN8n();
const HIDDEN = /^(?:headers|environments|variables|\w+Changes|clientSecret|oauthTokenData)$/;
let editor;
let samples;

beforeAll(async () => {
	[editor, samples] = await Promise.all([openEditor(n8n), startSampleServers()]);
}, EDITOR_TIMEOUT);
screenshotAfterEach(() => editor);

test.each(Object.keys(credentials).filter((name) => name !== 'Plain'))(
	'"%s" hides its secrets, and runs as before once it is saved again',
	async (name) => {
		const step = steps.find(({ node }) => node.name === `${name}: Execute Tool`);
		const node = samples.nodeOf(step.node);
		const [credential] = Object.values(node.credentials);
		const dialog = credentialDialog(editor, n8n);
		await dialog.open(credential);
		expect(await dialog.readable(credential)).not.toMatch(/made-up-(?:token|secret)|north|gold/);

		await dialog.fill({ idleTimeout: '2000' });
		await dialog.save();

		const { id } = await n8n.createCredential(credential);
		const { data } = await n8n.rest('GET', `credentials/${id}?includeData=true`);
		// n8n does not store a value that is the default.
		const { reuse, usePkce, ...before } = credential.data;
		const shown = Object.entries(before).filter(([field]) => !HIDDEN.test(field));
		expect(data).toMatchObject({ ...Object.fromEntries(shown), idleTimeout: 2000 });
		expect(data.reuse ?? 'execution').toBe(reuse);
		const execution = await n8n.run(chain(node), { items: step.items });
		expect(execution.json(node.name)).toEqual(samples.filled(step.gives).map(({ json }) => json));
	},
);

describe('of node version 2', () => {
	let saved;
	beforeAll(async () => {
		saved = (await version2.startSampleServers()).credentials;
	});

	test.each([
		'Command Line',
		'HTTP Streamable',
		'Server-Sent Events',
		'Pasted Configuration',
		'OAuth2',
	])('"%s" shows its limits unasked, and keeps every value when it is saved', async (name) => {
		const credential = saved[name];
		const { id } = await n8n.createCredential(credential);
		const stored = async () => (await n8n.rest('GET', `credentials/${id}?includeData=true`)).data;
		const { usePkce, ...before } = await stored();
		const dialog = credentialDialog(editor, n8n);
		await dialog.open(credential);

		expect(await editor.input('moreSettings').inputValue()).toBe('Hide Unused');
		for (const field of ['allowedTools', 'blockedTools', 'maxCalls', 'pinnedTools']) {
			expect(await editor.input(field).inputValue()).toBe(String(credential.data[field]));
		}
		expect(await dialog.box.innerText()).toContain('Argument Limits');
		await dialog.fill({ maxCalls: '5' });
		await dialog.save();

		expect(await stored()).toMatchObject({ ...before, maxCalls: 5 });
	});
});
