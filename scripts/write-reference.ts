import { writeFileSync } from 'node:fs';
import { REFERENCE_FILE, reference } from './reference.js';

writeFileSync(REFERENCE_FILE, reference());
