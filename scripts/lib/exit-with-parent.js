// Preload (node -r): ends this process when the one that started it is gone, even by SIGKILL.
const parent = process.ppid;

const watch = setInterval(() => {
	if (process.ppid === parent) return;
	clearInterval(watch);
	process.kill(process.pid, 'SIGTERM');
}, 500).unref();
