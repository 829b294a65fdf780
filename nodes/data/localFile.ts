// A file that a local server has written, as binary data. The server chose the path, so it is not trusted.
import { constants } from 'node:fs';
import { open, readlink, realpath } from 'node:fs/promises';
import { basename, sep } from 'node:path';
import type { BinaryHelperFunctions, IBinaryData } from 'n8n-workflow';
import { Fault, LIMITS } from '../util';
import { plainFileName } from './binary';

/** Without the last, a named pipe would never open. */
const READ_FLAGS = constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK;

export function isInside(folder: string | undefined, path: string): boolean {
	return folder !== undefined && path.startsWith(folder + sep);
}

/** @param assertAllowed Gets the path without links, and throws where that may not be read. */
export async function storeLocalFile(
	helpers: Pick<BinaryHelperFunctions, 'prepareBinaryData'>,
	path: string,
	assertAllowed: (real: string) => Promise<void> | void,
): Promise<IBinaryData> {
	const real = await realpath(path);
	await assertAllowed(real);
	const file = await open(real, READ_FLAGS);
	try {
		// A folder on the way may have become a link meanwhile. Linux tells what was opened.
		if (process.platform === 'linux')
			await assertAllowed(await readlink(`/proc/self/fd/${file.fd}`));
		const stats = await file.stat();
		if (!stats.isFile()) throw new Fault('server-error', 'It is a folder or a device, not a file.');
		if (stats.size > LIMITS.fileByPathBytes)
			throw new Fault('limit', `It is over the limit of ${LIMITS.fileByPathBytes / 2 ** 20} MB.`);
		const content = file.createReadStream({ autoClose: false });
		return await helpers.prepareBinaryData(content, plainFileName(basename(path)));
	} finally {
		await file.close();
	}
}
