import { unescape } from 'node:querystring';

const NAME_BYTES = 200;
const EXTENSION = /\.(?=\d{0,2}[a-z])[a-z\d]{1,10}$/i;

export function hasExtension(name: string): boolean {
	return EXTENSION.test(name);
}

/** Only a plain name that any file system takes, never a path. The end is kept, for its extension. */
export function plainFileName(given: string | undefined): string | undefined {
	const last = given?.split(/[/\\]/).at(-1) ?? '';
	const characters = [...last.slice(-NAME_BYTES).replace(/[\p{C}<>:"|?*]/gu, '_')];
	while (Buffer.byteLength(characters.join('')) > NAME_BYTES) characters.shift();
	return characters.join('').replace(/^[.\s]+|[.\s]+$/g, '') || undefined;
}

export function fileNameInUri(uri: string | undefined): string | undefined {
	if (uri === undefined || /^data:/i.test(uri)) return undefined;
	const last = uri
		.split(/[?#]/)[0]
		.split(/[/\\:]/)
		.findLast((part) => part !== '');
	return plainFileName(unescape(last ?? ''));
}
