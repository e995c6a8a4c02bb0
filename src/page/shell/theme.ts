const SETTING = "stilltrue.theme";

const systemTheme = () => (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light");

export function applyTheme(): void {
  document.documentElement.dataset.theme = localStorage.getItem(SETTING) ?? "system";
}

/** Switching back to the system's theme follows the system again. */
export function switchTheme(): void {
  const next = (localStorage.getItem(SETTING) ?? systemTheme()) === "dark" ? "light" : "dark";
  if (next === systemTheme()) localStorage.removeItem(SETTING);
  else localStorage.setItem(SETTING, next);
  applyTheme();
}
