import type { Chat, Message, Reply, ReplyOptions } from '../adapters/llm/chat.js';
import type { Measure } from '../adapters/llm/prompt-size.js';
import type { AskDependencies } from './dependencies.js';
import type { State } from './state.js';

export type NodeName =
  | 'get_schema'
  | 'use_computation'
  | 'discover_services'
  | 'choose_tool_calls'
  | 'run_tool_calls'
  | 'read_tool_results'
  | 'generate_sql'
  | 'guard_sql'
  | 'review_sql'
  | 'execute_sql'
  | 'refine_sql'
  | 'search_wider'
  | 'build_prompt'
  | 'write_answer';

type Target = NodeName | 'end';

export interface Run extends AskDependencies {
  measure: Measure;
  /** Asks a model, and counts the call. */
  reply(chat: Chat, messages: Message[], options?: Omit<ReplyOptions, 'signal'>): Promise<Reply>;
}

export type Change<Next extends Target = Target> = Partial<State> & { next: Next; detail: string };

export interface Node<Next extends Target = Target> {
  /** Each node that it may lead to, and when. The graph and its drawing are made from these. */
  edges: Partial<Record<Next, string>>;
  run(state: State, run: Run): Promise<Change<Next>>;
}

export function defineNode<Next extends Target>(
  edges: Record<Next, string>,
  run: (state: State, run: Run) => Promise<Change<NoInfer<Next>>>,
): Node {
  return { edges, run };
}

export function hasAttemptsLeft(
  { attempts, toolRounds }: Pick<State, 'attempts' | 'toolRounds'>,
  { settings }: AskDependencies,
): boolean {
  return attempts.length + toolRounds < settings.max_attempts;
}
