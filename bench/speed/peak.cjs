// Loaded into a process, this reports its peak memory as it exits.
process.on('exit', () => require('node:fs').writeSync(3, String(process.resourceUsage().maxRSS)));
