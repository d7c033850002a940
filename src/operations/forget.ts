import * as z from 'zod';
import { pathInput } from './inputs.js';
import { defineOperation } from './operation.js';

export const forget = defineOperation({
  command: 'forget',
  role: 'query',
  description: 'Delete a wrong note, unless it is verified.',
  positional: ['path'],
  input: z.strictObject({ path: pathInput }),
  output: z.object({ path: z.string() }),
  changesNotes: true,

  async run(context, input) {
    const { findNote, openNotes, publish, removableFile } = await import('./note-changes.js');
    const notes = openNotes(context);
    const path = await findNote(context, notes, input.path);
    await notes.folder.exclusively(() => notes.folder.delete(removableFile(context, notes, path)));
    await publish(context, notes, { deleted: path });
    return { path };
  },

  render: ({ path }) => `Deleted ${path}.`,
});
