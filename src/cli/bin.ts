#!/usr/bin/env node
import { Loader } from './loader.js';

const loader = new Loader(new URL('../bundle/', import.meta.url), new URL('../bytecode', import.meta.url));
const { main } = loader.load('./main.js') as typeof import('./main.js');
const exitCode = await main(process.argv.slice(2));
loader.keep();
// An idle keep-alive socket would otherwise hold the process open.
process.exit(exitCode);
