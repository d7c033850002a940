/** The text that the context can show for one entry. */
export interface Snippet {
  path: string;
  /** One text for each level of detail, from the shortest to the fullest. */
  texts: string[];
  /** Whether even the fullest text leaves something out. */
  isTruncated?: boolean;
  /** The conditions on which the entry joins other tables. `target` is the other table's path. */
  joins?: { target: string; text: string; isDeclared?: boolean }[];
}
