// Keeps notes.test.js apart from mcp-uat's own tests and their settings. Your project needs no such file.
export default { cacheDir: '../node_modules/.vite', test: { include: ['*.test.js'] } };
