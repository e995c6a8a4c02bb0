import { useKeys } from "./use-keys.js";

/** `j` and `k` move the focus through the memories that the view lists. */
export function useListKeys(): void {
  const move = (by: number) => () => {
    const rows = [...document.querySelectorAll<HTMLElement>("a.row")];
    rows[Math.max(0, rows.indexOf(document.activeElement as HTMLElement) + by)]?.focus();
  };
  useKeys({ j: move(1), k: move(-1) });
}
