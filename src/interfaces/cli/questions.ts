import { confirm, isCancel, password, select } from '@clack/prompts';
import type { Questions } from '../../app/config/edit.js';
import { PinaxError } from '../../model/errors.js';
import type { ProfileMode } from '../../model/profile.js';

const output = process.stderr;

export const questions: Questions = {
  password: async () => unlessCancelled(await password({ message: 'Password, if the server needs one', output })),
  profile: async (isFile) =>
    unlessCancelled(
      await select<ProfileMode>({
        message: "Should Pinax sample each table's values, such as the states of an order?",
        options: [
          { value: 'match', label: 'Yes, and show a value only when a question names it' },
          { value: true, label: 'Yes, and list them to agents that may query it' },
          { value: false, label: 'No, read no rows' },
        ],
        initialValue: isFile && 'match',
        output,
      }),
    ),
};

export const modelQuestions = {
  key: async (): Promise<string> => unlessCancelled(await password({ message: 'Its API key', output })) ?? '',
  model: async (names: string[]): Promise<string> =>
    unlessCancelled(
      await select({ message: 'Which model?', options: names.map((value) => ({ value })), maxItems: 15, output }),
    ),
  enrich: async (): Promise<boolean> =>
    unlessCancelled(
      await confirm({
        message: 'Let it describe the tables that have no comment? It sees their names and columns.',
        initialValue: false,
        output,
      }),
    ),
};

function unlessCancelled<Answer>(answer: Answer): Exclude<Answer, symbol> {
  if (isCancel(answer)) throw new PinaxError('invalid_input', 'Nothing was added.');
  return answer as Exclude<Answer, symbol>;
}
