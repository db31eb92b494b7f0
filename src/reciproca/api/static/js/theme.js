// Light or dark: the system's choice, until the reader makes their own.

const root = document.documentElement;

export function restoreTheme() {
  if (localStorage.theme) root.dataset.theme = localStorage.theme;
}

export function toggleTheme() {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  localStorage.theme = root.dataset.theme = (root.dataset.theme ?? system) === "dark" ? "light" : "dark";
}
