// The keyboard. A shortcut presses the button that a finger would.
import { $ } from "./dom.js";

const BUTTONS = { a: "select", m: "move", s: "strangers", z: "undo" };

export function listenToKeys(grid, stepGroup) {
  const shortcuts = {
    n: () => $("name").select(),
    "[": () => stepGroup(-1),
    "]": () => stepGroup(1),
    escape: () => grid.select([]),
  };
  document.addEventListener("keydown", (event) => {
    const key = event.key.toLowerCase();
    if (document.querySelector("dialog[open]")) return;
    if (event.target === $("name")) {
      if (key === "escape") $("name").blur();
      return;
    }
    if (event.altKey || ((event.ctrlKey || event.metaKey) && !["a", "z"].includes(key))) return;
    if (key in BUTTONS) $(BUTTONS[key]).click();
    else if (key in shortcuts) shortcuts[key]();
    else if (key.startsWith("arrow")) moveFocus(grid.picks, key);
    else if (key === "enter" && event.target.dataset.photo) grid.enlarge(event.target.dataset.photo);
    else return;
    event.preventDefault();
  });
}

function moveFocus(picks, key) {
  const place = picks.indexOf(document.activeElement);
  if (place < 0) return picks[0]?.focus();
  const columns = getComputedStyle(picks[place].closest(".grid")).gridTemplateColumns.split(" ").length;
  const step = { arrowleft: -1, arrowright: 1, arrowup: -columns, arrowdown: columns }[key];
  picks[Math.max(0, Math.min(picks.length - 1, place + step))].focus();
}
