// A preload for n8n: prints how late each tick of its event loop comes, and its memory.
const TICK_MS = 50;
let last = performance.now();

setInterval(() => {
	const late = Math.round(performance.now() - last - TICK_MS);
	last = performance.now();
	console.log(`tick ${late} ms ${Math.round(process.memoryUsage.rss() / 2 ** 20)} MB`);
}, TICK_MS).unref();
