// Drives n8n's editor in Chromium, signed in as the owner.
const path = require('node:path');
const { chromium, errors } = require('playwright-core');
const { CONNECTION_TYPES } = require('../../nodes/n8n/credentials/connectionTypes');
const { ensureChromium } = require('../../scripts/lib/chromium');
const { ROOT } = require('../../scripts/lib/run');
const { waitFor } = require('../../scripts/lib/wait');
const { onCleanup } = require('./cleanup');
const { PACKAGE } = require('./workflows');

const executablePath = ensureChromium();
/** A time-out for a test that uses the editor. */
const EDITOR_TIMEOUT = 300_000;
const STEP_TIMEOUT = 60_000;
const REDRAW_TIMEOUT = 15_000;

/** One window for a test file: `visit` a route, then act as a user does. */
async function openEditor(n8n) {
	const browser = await chromium.launch({
		executablePath,
		// No name resolves, so neither the browser nor the page reaches beyond loopback.
		args: [
			'--disable-background-networking',
			'--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
		],
	});
	onCleanup(() => browser.close());
	const context = await browser.newContext({
		viewport: { width: 1280, height: 800 },
		permissions: ['clipboard-read', 'clipboard-write'],
		// n8n would compress the editor's 500 files anew for each window.
		extraHTTPHeaders: { 'accept-encoding': 'identity' },
	});
	const cookies = n8n.cookie.split('; ').map((pair) => /^([^=]+)=(.*)$/.exec(pair));
	await context.addCookies(cookies.map(([, name, value]) => ({ name, value, url: n8n.url })));
	const page = await context.newPage();
	page.setDefaultTimeout(STEP_TIMEOUT);
	page.on('dialog', (leavingUnsaved) => leavingUnsaved.accept());

	const byId = (id, within = page) => within.locator(`[data-test-id="${id}"]`);
	const parameter = (name) => byId(`parameter-input-${name}`);
	const input = (name) => parameter(name).locator('input, textarea').last();
	const option = (label) =>
		page.getByRole('option').filter({ has: page.getByText(label, { exact: true }) });
	const creatorItem = (name) => byId('node-creator-item-name').getByText(name, { exact: true });
	const canvasNode = (name) => byId('canvas-node').and(page.locator(`[data-node-name="${name}"]`));

	/** Through the clipboard, as a field may treat pasted text unlike typed text. */
	async function paste(field, text) {
		await page.evaluate((copied) => navigator.clipboard.writeText(copied), text);
		await field.click();
		await page.keyboard.press('ControlOrMeta+v');
		await field.blur();
	}

	async function choose(name, label) {
		await parameter(name).locator('input').first().click();
		await option(label).click();
	}

	/** The old type's credential field stays for a moment, and a click on it would be lost. */
	async function chooseConnection(label) {
		await choose('connectionType', label);
		const { value } = CONNECTION_TYPES.find(({ name }) => name === label);
		const hasIt = ({ type, parameters }) =>
			type.startsWith(PACKAGE) && (parameters.connectionType ?? 'cmd') === value;
		await savedNodes((nodes) => Object.values(nodes).some(hasIt));
	}

	async function addNode(name, search = name) {
		await byId('node-creator-search-bar').fill(search);
		await creatorItem(name).click();
	}

	/** Opens a field's list, and picks the entry that starts with `label`. */
	async function pick(name, label) {
		await byId('rlc-input', parameter(name)).click();
		await byId('rlc-item').getByText(`${label} – `).click();
	}

	/**
	 * After a new workflow's first save, n8n redraws any node's credential field at the next click
	 * on it, which closes its list. A user clicks again.
	 */
	async function inCredentialField(act) {
		const select = byId('node-credentials-select');
		const connect = byId('node-credentials-empty-state').getByRole('button').first();
		await select.or(connect).click();
		try {
			await act({ timeout: REDRAW_TIMEOUT });
		} catch (error) {
			if (!(error instanceof errors.TimeoutError)) throw error;
			await select.or(connect).click();
			await act();
		}
	}

	/** In an open node. The editor may have chosen another test's credential, or none. */
	const useCredential = (name) => inCredentialField((wait) => option(name).click(wait));

	/** With no credential to list, the field opens the dialog at once. */
	async function newCredential() {
		const create = byId('node-credentials-select-item-new').filter({ visible: true });
		const dialog = byId('editCredential-modal');
		await inCredentialField(async (wait) => {
			await create.or(dialog).waitFor(wait);
			if (!(await dialog.isVisible())) await create.click(wait);
		});
		await dialog.waitFor();
	}

	/** The dialog takes a value some time after it was typed, and ignores Save while one is missing. */
	async function saveCredential() {
		await page.evaluate(() => new Promise((resolve) => setTimeout(resolve, 500)));
		await byId('credential-save-button').locator('xpath=descendant-or-self::button').click();
	}

	/** The editor saves by itself. Gives the saved nodes, by name, once they satisfy `isReady`. */
	function savedNodes(isReady) {
		return waitFor(
			'the editor to save',
			async () => {
				const [, id] = /workflow\/(\w+)/.exec(page.url());
				if (id === 'new' || page.url().includes('new=true')) return undefined;
				const { nodes } = await n8n.rest('GET', `workflows/${id}`);
				const byName = Object.fromEntries(nodes.map((node) => [node.name, node]));
				return isReady(byName) && byName;
			},
			STEP_TIMEOUT,
		);
	}

	return {
		page,
		byId,
		parameter,
		input,
		option,
		creatorItem,
		choose,
		chooseConnection,
		addNode,
		pick,
		useCredential,
		newCredential,
		saveCredential,
		savedNodes,
		visit: (route) => page.goto(`${n8n.url}/${route}`),
		canvasNode,
		paste,
		openNode: (name) => canvasNode(name).dblclick(),
		closeNode: () => byId('ndv-close-button').click(),
		screenshot: (name) =>
			page.screenshot({
				path: path.join(ROOT, 'test-output', `${name}.png`),
				animations: 'disabled',
				style: '.el-notification { display: none !important }',
			}),
	};
}

/** Keeps a picture of how each test that fails has ended. */
function screenshotAfterEach(getEditor) {
	afterEach(async () => {
		if (!globalThis.hasTestFailed()) return;
		const name = expect.getState().currentTestName.replace(/\W+/g, '-').slice(0, 60);
		await getEditor()?.screenshot(`end-of-${name}`);
	});
}

module.exports = { EDITOR_TIMEOUT, openEditor, screenshotAfterEach };
