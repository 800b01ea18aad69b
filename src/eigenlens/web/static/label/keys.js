// The keyboard, and presses that come twice. No plain key is a shortcut, so typing is always safe.
import { $ } from "./dom.js";

const TWICE_MS = 500;
const TWICE_PIXELS = 24;

export function listenToKeys(grid, stepGroup) {
  const shortcuts = {
    "ctrl+z": () => $("undo").click(),
    "ctrl+a": () => $("select").click(),
    "alt+m": () => $("move").click(),
    "alt+s": () => $("strangers").click(),
    "alt+arrowup": () => stepGroup(-1),
    "alt+arrowdown": () => stepGroup(1),
  };
  document.addEventListener("keydown", (event) => {
    if (document.querySelector("dialog") || event.isComposing) return;
    const key = event.key.toLowerCase();
    const held = { ctrl: event.ctrlKey || event.metaKey, alt: event.altKey, shift: event.shiftKey };
    const chord = [...Object.keys(held).filter((name) => held[name]), key].join("+");
    const inBox = event.target === $("name");
    const editing = inBox && held.ctrl && $("name").value !== $("name").defaultValue;
    if (Object.hasOwn(shortcuts, chord) && !editing) event.repeat || shortcuts[chord]();
    else if (key === "escape") inBox ? grid.picks[0]?.focus() : grid.select([]);
    else if (inBox || held.ctrl) return;
    else if (chord.startsWith("arrow")) moveFocus(grid.picks, key);
    else if (key === "enter" && event.target.dataset.photo) grid.enlarge(event.target.dataset.photo);
    else return /^(\S|dead|process)$/u.test(key) && focusName();
    event.preventDefault();
  });
}

/** Typing then replaces a name that was only proposed. */
export function focusName() {
  $("name").focus();
  if ($("name").value === $("name").defaultValue) $("name").select();
}

/** The second half of a double click, tap or Enter would act on whatever came next. */
export function ignoreSecondPresses() {
  let last;
  function press(event) {
    if (event.type === "click" && !event.detail) return; // it comes from a key
    const { x = 0, y = 0, timeStamp, target } = event;
    const soon = last && timeStamp - last.timeStamp < TWICE_MS && Math.hypot(x - last.x, y - last.y) < TWICE_PIXELS;
    const harmless = event.type === "click" && target === last?.target && target.closest(".pick, input");
    last = { x, y, timeStamp, target };
    if (harmless || !(soon || event.repeat || event.detail > 1)) return;
    event.preventDefault();
    event.stopPropagation();
  }
  addEventListener("click", press, true);
  addEventListener("keydown", (event) => (event.key === "Enter" ? press(event) : (last = null)), true);
  addEventListener("input", () => (last = null), true);
}

function moveFocus(picks, key) {
  const place = picks.indexOf(document.activeElement);
  if (place < 0) return picks[0]?.focus();
  const columns = getComputedStyle(picks[place].closest(".grid")).gridTemplateColumns.split(" ").length;
  const step = { arrowleft: -1, arrowright: 1, arrowup: -columns, arrowdown: columns }[key];
  picks[Math.max(0, Math.min(picks.length - 1, place + step))].focus();
}
