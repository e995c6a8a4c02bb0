/** Tells a screen reader of a change that takes no focus. */
export function announce(text: string): void {
  document.getElementById("announcer")?.replaceChildren(text);
}
