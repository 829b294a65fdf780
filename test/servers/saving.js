// Preload (node -r) for a server that takes a second to save. SAVES_ON is `input`, `SIGTERM` or `nothing`.
const fs = require('node:fs');

const { SAVES_ON, SAVE_FILE } = process.env;
const save = () => setTimeout(() => process.exit(fs.writeFileSync(SAVE_FILE, SAVES_ON)), 1000);

setTimeout(process.exit, 120_000);
if (SAVES_ON === 'input') process.stdin.on('end', save);
else process.on('SIGTERM', SAVES_ON === 'SIGTERM' ? save : () => {});
