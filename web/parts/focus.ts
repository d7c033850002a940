/** A `ref` callback that focuses a view's main input when it mounts. */
export function focusOnMount(field: HTMLElement | null): void {
  field?.focus({ preventScroll: true });
}
