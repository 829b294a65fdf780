// Someone who opens the examples in the editor after `npm start`.
const { importExamples } = require('../../../scripts/lib/examples');
const { startStandInModel } = require('../../../scripts/lib/stand-in-model');
const { onCleanup } = require('../../support/cleanup');
const { openEditor } = require('../../support/editor');
const { waitFor } = require('../../support/processes');

async function startVisitor(n8n) {
	const model = await startStandInModel();
	onCleanup(model.stop);
	const ids = await importExamples(n8n, model.url);
	const editor = await openEditor(n8n);
	const { byId, page } = editor;
	// n8n takes a headless browser for a link preview, and ignores its approvals.
	const userAgent = (await page.evaluate('navigator.userAgent')).replace('Headless', '');
	const devTools = await page.context().newCDPSession(page);
	await devTools.send('Emulation.setUserAgentOverride', { userAgent });
	const chat = byId('canvas-chat');
	const messages = chat.locator('.chat-message-from-bot:not(.chat-message-typing)');
	let messagesRead;

	async function open(file) {
		messagesRead = 0;
		await editor.visit(`workflow/${ids[file]}`);
		await byId('sticky').first().waitFor();
		await byId('zoom-to-fit').click();
		await page.mouse.move(0, 0);
		await editor.screenshot(`example-${file.replace('.json', '')}`);
	}

	async function openEmpty() {
		messagesRead = 0;
		await editor.visit('workflow/new');
		await byId('canvas-plus-button').click();
	}

	/** The open workflow's latest execution, once it has ended. */
	async function lastExecution() {
		const [, workflowId] = /workflow\/(\w+)/.exec(page.url());
		const route = `executions?filter=${JSON.stringify({ workflowId })}`;
		const ended = async () => {
			const [latest] = (await n8n.rest('GET', route)).results;
			return ['success', 'error'].includes(latest?.status) && latest.id;
		};
		return n8n.waitForExecution(await waitFor('the example to end', ended, 60_000));
	}

	const pressExecute = () => byId('execute-workflow-button').click();

	async function execute() {
		await pressExecute();
		return lastExecution();
	}

	/** The text of the file that a node's Download button gives, and its name. */
	async function download(nodeName) {
		await editor.openNode(nodeName);
		const button = byId('ndv-download-binary-data', byId('output-panel'));
		const [file] = await Promise.all([page.waitForEvent('download'), button.click()]);
		return { name: file.suggestedFilename(), path: await file.path() };
	}

	const nextMessage = () => messages.nth(messagesRead++).innerText();

	/** Gives the first message that comes back. */
	async function say(text) {
		if (!(await byId('chat-input').isVisible())) await byId('workflow-chat-button').click();
		await byId('chat-input').fill(text);
		// For some seconds after a reply node's answer, the chat takes no message.
		await waitFor('the chat to take the message', async () => {
			await byId('chat-input').press('Enter');
			return (await byId('chat-input').inputValue()) === '';
		});
		return nextMessage();
	}

	async function press(label) {
		await messages.last().getByText(label, { exact: true }).click();
		return nextMessage();
	}

	async function newChat() {
		await byId('refresh-session-button').click();
		await messages.first().waitFor({ state: 'detached' });
		messagesRead = 0;
	}

	return {
		ids,
		editor,
		open,
		openEmpty,
		execute,
		pressExecute,
		lastExecution,
		download,
		say,
		press,
		newChat,
	};
}

module.exports = { startVisitor };
