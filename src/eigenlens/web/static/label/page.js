// Shows the overview, and turns what the person does into actions on the server.
import { get, post } from "./api.js";
import { $, button, counted, element } from "./dom.js";
import { Grid } from "./grid.js";
import { NO_PILE, groupList, groupsOf, suggestionGroup } from "./groups.js";
import { listenToKeys } from "./keys.js";
import { enlarge } from "./viewer.js";

const POLL_MS = 1500;

let overview, open, drawnGroups, drawnOpen, pollTimer;
let groups = [];
let acting = false;
let actionCount = 0;
let lastPile = 0;

const grid = new Grid($("photos"), {
  changed: showActions,
  enlarge: (photo) => enlarge(photo, describe).catch(complain),
});

const homeOf = (photo) => groups.find((g) => g.section !== "To check" && g.photos.includes(photo));
const describe = (photo) => `${homeOf(photo)?.title} · ${overview.names[photo]}`;
const isPile = (group) => group.pile !== undefined;
const nextPile = () => groups.find((g) => g.pile >= lastPile) ?? groups.find(isPile) ?? groups[0];
const isRenaming = () => open.label !== undefined && !grid.selected.size;

/** The photos that an action would apply to. */
const chosen = () => (grid.selected.size ? [...grid.selected] : open.whole ? grid.seen : []);

function complain(error) {
  $("problem").textContent = error?.message ?? "";
  $("problem").hidden = !error?.message;
}

function receive(latest) {
  overview = latest;
  groups = groupsOf(overview);
  complain({ message: overview.problem });
  showProgress();
  const drawing = JSON.stringify(groups);
  if (drawing !== drawnGroups) {
    drawnGroups = drawing;
    $("groups").replaceChildren(...groupList(groups, openGroup));
    $("labels").replaceChildren(...overview.labels.map(([value]) => element("option", { value })));
  }
  const key = open?.key ?? sessionStorage.getItem("open");
  const stillSuggesting = overview.labels.some(([label]) => label === open?.suggested);
  openGroup(stillSuggesting ? open : (groups.find((g) => g.key === key) ?? nextPile()));
  clearTimeout(pollTimer);
  pollTimer = setTimeout(poll, POLL_MS);
}

async function poll() {
  const before = actionCount;
  try {
    const latest = await get("overview");
    // An answer that an action has overtaken would show the past.
    if (!acting && before === actionCount) return receive(latest);
  } catch (error) {
    complain(error);
  }
  clearTimeout(pollTimer);
  pollTimer = setTimeout(poll, POLL_MS);
}

async function act(route, body, then = () => {}) {
  if (acting) return;
  acting = true;
  try {
    const latest = await post(route, body);
    grid.selected.clear();
    receive(latest);
    then();
    grid.select([]);
  } catch (error) {
    complain(error);
  } finally {
    acting = false;
    actionCount += 1;
  }
}

function showProgress() {
  const left = overview.piles.reduce((sum, [, photos]) => sum + photos.length, 0);
  const names = counted(overview.labels.length, "name");
  $("progress").textContent = `${names} · ${left ? `${counted(left)} to go` : "all sorted"}`;
  $("last-step").textContent = overview.last_step ? `Saved: ${overview.last_step}` : "";
  $("undo").disabled = !overview.last_step;
  document.title = `${overview.model} · eigenlens`;
}

function openGroup(group) {
  const isOther = group.key !== open?.key;
  open = group;
  for (const entry of $("groups").querySelectorAll(".group")) {
    entry.ariaCurrent = String(entry.dataset.key === group.key);
    if (isOther && entry.dataset.key === group.key) entry.scrollIntoView({ block: "nearest" });
  }
  if (isOther) {
    grid.forget();
    if (group.whole) lastPile = group.pile;
    sessionStorage.setItem("open", group.key);
    $("name").value = group.suggested ?? "";
    $("photos").parentElement.scrollTop = 0;
  }
  const drawing = JSON.stringify(group);
  if (drawing === drawnOpen) return;
  drawnOpen = drawing;
  $("title").textContent = group.title;
  $("advice").textContent = group.advice;
  $("offers").replaceChildren(...offersFor(group));
  grid.show(group.parts ?? [{ photos: group.photos }], overview.names, captionOf);
}

function offersFor({ suggested, label, pair }) {
  if (suggested) return [button("Skip to the next pile", () => openGroup(nextPile()))];
  if (label) return [button("Find more", () => suggest(label))];
  if (!pair) return [];
  const merge = ([old, kept]) => button(`Both are “${kept}”`, () => act("rename", { old, new: kept }));
  return [merge(pair.toReversed()), merge(pair)];
}

function captionOf(photo) {
  if (open.confidences) {
    const confidence = open.confidences.get(photo);
    const percent = confidence && `${Math.min(99, Math.round(100 * confidence))}% · `;
    return element("small", {}, percent, homeOf(photo)?.title);
  }
  const label = open.guesses?.get(photo);
  if (!label) return null;
  const fix = button(`Change to “${label}”`, () => act("name", { photos: [photo], label }), "fix");
  return element("div", {}, element("small", {}, `Named “${homeOf(photo).title}”`), fix);
}

function showActions() {
  const count = chosen().length;
  const selecting = grid.selected.size > 0;
  const unseen = open.photos.length - grid.seen.length;
  const verb = open.suggested ? "Confirm" : "Name";
  $("actions").hidden = false;
  $("confirm").textContent = isRenaming() ? "Rename" : count ? `${verb} ${counted(count)}` : verb;
  $("name").placeholder = isRenaming() ? "Another name" : "Its name";
  $("confirm").disabled = !count && !isRenaming();
  $("strangers").disabled = !count || open.key === "strangers";
  $("move").disabled = !selecting && !open.whole;
  $("move").firstChild.textContent = open.whole && !selecting ? "Merge…" : "Move…";
  $("select").firstChild.textContent = selecting ? "Select none" : "Select all";
  const scope = selecting
    ? `${count} of ${open.photos.length} selected.`
    : open.whole
      ? `${unseen ? "Only the" : "All"} ${count} that you have seen.`
      : "Nothing selected.";
  $("scope").textContent = scope + (unseen ? ` ${unseen} more below.` : "");
}

/** With `onward`, finding nothing leads straight to the next pile. */
async function suggest(label, onward = false) {
  const waiting = suggestionGroup(label, null);
  openGroup(waiting);
  try {
    const found = await get("suggestions", { label });
    if (open !== waiting) return;
    openGroup(found.length || !onward ? suggestionGroup(label, found) : nextPile());
  } catch (error) {
    complain(error);
  }
}

function name(photos, typed) {
  const from = open;
  const hasUnseen = from.whole && !grid.selected.size && photos.length < from.photos.length;
  act("name", { photos, label: typed }, () => {
    if (hasUnseen) return showRestOfPile(typed);
    $("name").blur();
    const label = homeOf(photos[0])?.label; // as the server spells it
    if (from.suggested) leaveSuggestions(photos, label);
    else if (isPile(from) && label) suggest(label, true);
    else $("name").value = "";
  });
}

/** The name stays in its box, so that one more Enter confirms the next screenful. */
function showRestOfPile(typed) {
  $("name").value = typed;
  $("photos").parentElement.scrollTop = 0;
  $("advice").textContent = `The rest of this pile. Are these “${typed}” too?`;
}

/** Once all were right there may be more; otherwise the rest stay, for another decision. */
function leaveSuggestions(photos, label) {
  if (!open.suggested) return;
  const rest = [...open.confidences].filter(([photo]) => !photos.includes(photo));
  if (rest.length) openGroup(suggestionGroup(open.suggested, rest));
  else suggest(label ?? open.suggested, true);
}

function chooseDestination() {
  // Merging piles names nothing, so it may take photos that were not seen.
  const moved = grid.selected.size ? [...grid.selected] : open.photos;
  const named = chosen();
  const fresh = [
    { key: "new", pile: null, title: "A new pile" },
    { key: `pile:${NO_PILE}`, pile: NO_PILE, title: "No pile" },
  ].map((group) => ({ ...group, section: "Set aside", photos: [] }));
  const places = [...fresh, ...groups.filter((group) => group.whole || group.label)];
  const choose = (group) => {
    $("chooser").close();
    if (group.label) name(named, group.label);
    else act("move", { photos: moved, pile: group.pile }, () => leaveSuggestions(moved));
  };
  $("chooser-title").textContent = grid.selected.size
    ? `Move ${counted(moved.length)} to…`
    : `Merge ${open.title} into…`;
  $("destinations").replaceChildren(...groupList(places.filter((g) => g.key !== open.key), choose));
  $("chooser").showModal();
}

function stepGroup(step) {
  const place = groups.findIndex((group) => group.key === open.key);
  openGroup(place < 0 ? nextPile() : groups.at((place + step) % groups.length));
}

$("naming").onsubmit = (event) => {
  event.preventDefault();
  const typed = $("name").value.trim();
  if (!typed) return;
  if (!isRenaming()) return name(chosen(), typed);
  const [photo] = open.photos;
  act("rename", { old: open.label, new: typed }, () => openGroup(homeOf(photo)));
};
$("strangers").onclick = () => {
  const photos = chosen();
  act("strangers", { photos }, () => leaveSuggestions(photos));
};
$("undo").onclick = () => {
  const homes = groups.filter((group) => group.section !== "To check");
  const sizes = new Map(homes.map((group) => [group.key, group.photos.length]));
  const grew = (g) => g.section !== "To check" && g.photos.length > (sizes.get(g.key) ?? 0);
  act("undo", {}, () => openGroup(groups.find(grew) ?? open)); // where the photos went back to
};
$("move").onclick = chooseDestination;
$("select").onclick = () => grid.select(grid.selected.size ? [] : grid.seen);
listenToKeys(grid, stepGroup);
poll();
