import { readFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import type { TsdownPlugin } from 'tsdown';

/** `import text from './page.css?raw'`, as Vite has it. The suffix keeps the file from being taken for a style sheet. */
export const rawText: TsdownPlugin = {
  name: 'raw-text',
  resolveId: {
    filter: { id: /\?raw$/ },
    handler: (id, importer) => `${resolve(dirname(importer!), id.replace('?raw', ''))}.raw`,
  },
  load: {
    filter: { id: /\.raw$/ },
    handler: (id) => ({ code: readFileSync(id.slice(0, -4), 'utf8'), moduleType: 'text' }),
  },
};
