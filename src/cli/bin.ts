#!/usr/bin/env node
import { Engine } from './engine.js';
import { Loader } from './loader.js';

const engine = new Engine();
const loader = new Loader(new URL('../bundle/', import.meta.url), new URL('../bytecode', import.meta.url), engine);
const { main } = loader.load('./main.js') as typeof import('./main.js');
const exitCode = await main(process.argv.slice(2), engine);
loader.keep();
// An idle keep-alive socket would otherwise hold the process open.
process.exit(exitCode);
