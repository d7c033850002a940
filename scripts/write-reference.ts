import { readFileSync, writeFileSync } from 'node:fs';
import { ASK_FILE, withDiagram } from './ask-diagram.js';
import { REFERENCE_FILE, reference } from './reference.js';

writeFileSync(REFERENCE_FILE, reference());
writeFileSync(ASK_FILE, withDiagram(readFileSync(ASK_FILE, 'utf8')));
