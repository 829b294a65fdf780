// The dialog of a credential in n8n's editor.

/** The dialog's lower edge, which covers what scrolls. */
const MARGIN = 24;
const FOLDED = /(?:[tT]imeout|Tools|^maxCalls|^cwd|^messagesPostEndpoint|^resourceUrl)$/;

function credentialDialog(editor, n8n) {
	const { page } = editor;
	const box = editor.byId('editCredential-modal');
	const replyTo = (method, route) =>
		page.waitForResponse((reply) => reply.request().method() === method && route.test(reply.url()));

	/** As a link in the editor does, since loading the editor anew takes seconds. */
	async function goTo(route) {
		if (!page.url().startsWith(n8n.url)) return editor.visit(route);
		await page.evaluate(async (to) => {
			const app = globalThis.document.querySelector('#app').__vue_app__;
			const { $router, $pinia } = app.config.globalProperties;
			const ui = $pinia._s.get('ui');
			ui.closeModal('editCredential');
			ui.markStateClean();
			// A page that stays would keep the list that it has loaded.
			await $router.push('/settings/personal');
			await $router.push(to);
		}, `/${route}`);
	}

	/** n8n tests a credential as it opens, unless it signs in or holds an expression. */
	async function open(credential) {
		const { id } = await n8n.createCredential(credential);
		await goTo(`home/credentials/${id}`);
		await editor.byId('credential-connection-parameter', box).first().waitFor();
		const hasExpression = JSON.stringify(credential.data).includes('"={{');
		if (credential.type !== 'mcpToolkitOAuth2Api' && !hasExpression) await verdict();
	}

	const success = box.getByText('Connection tested successfully');
	const failure = box.getByText(/Couldn.t connect with these settings/);
	const verdict = () => success.or(failure).filter({ visible: true }).waitFor();

	const showAll = () => editor.choose('moreSettings', 'Show All');

	/** Enters each text over the old one, as a paste does. Looks under More Settings if need be. */
	async function fill(fields) {
		for (const [name, text] of Object.entries(fields)) {
			if (FOLDED.test(name) && !(await editor.input(name).isVisible())) await showAll();
			await editor.input(name).click();
			await page.keyboard.press('ControlOrMeta+a');
			await (text === '' ? page.keyboard.press('Delete') : page.keyboard.insertText(text));
			await editor.input(name).blur();
		}
	}

	async function save() {
		await Promise.all([replyTo('PATCH', /rest\/credentials\//), editor.saveCredential()]);
	}

	/** Saves, and gives what the dialog then says of its test: "OK", or the text of the failure. */
	async function saveAndTest() {
		const [reply] = await Promise.all([replyTo('POST', /credentials\/test/), save()]);
		const { status, message } = (await reply.json()).data;
		await (status === 'OK' ? success : failure).waitFor();
		if (status === 'OK') return 'OK';
		const more = box.getByText('More details');
		if (await more.isVisible()) await more.click();
		const details = box.getByText(message.split('\n')[0].slice(0, 60)).first();
		await details.waitFor();
		return details.innerText();
	}

	/** All that a person can get out of the dialog: its text, its fields, and the data behind it. */
	async function readable(credential) {
		const { id } = await n8n.createCredential(credential);
		const { data } = await n8n.rest('GET', `credentials/${id}?includeData=true`);
		const values = await box
			.locator('input, textarea')
			.evaluateAll((fields) => fields.map(({ value }) => value));
		return [await box.innerText(), ...values, JSON.stringify(data)].join('\n');
	}

	/** It counts as seen only where no scrolling is needed. */
	async function expectSeen(element) {
		const { y, height } = await element.boundingBox();
		const frame = await box.boundingBox();
		expect(y).toBeGreaterThan(frame.y);
		expect(y + height).toBeLessThanOrEqual(frame.y + frame.height - MARGIN);
	}

	return {
		expectInSight: (text) => expectSeen(box.getByText(text).last()),
		expectFieldInSight: (name) => expectSeen(editor.input(name)),
		box,
		open,
		fill,
		showAll,
		save,
		saveAndTest,
		readable,
		warning: box.getByText(/WARNING: /),
	};
}

module.exports = { credentialDialog };
