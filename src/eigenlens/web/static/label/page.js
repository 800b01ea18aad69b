// Shows the work, and turns what the person does into actions. Only they change the open group.
import { ask } from "./api.js";
import { dialog, enlarge, question } from "./dialogs.js";
import { $, button, complain, counted, element } from "./dom.js";
import { Grid } from "./grid.js";
import { NO_PILE, STRANGER, allGroups, groupList, isPile, lost, suggestionGroup, titleOf } from "./groups.js";
import { focusName, ignoreSecondPresses, listenToKeys } from "./keys.js";
import { act, follow, isName, namesIn, plan, saved, undo, work } from "./work.js";

let groups, drawn, open, shownHomes;
let lastPile = 0;
let busy = false;

const grid = new Grid($("photos"), {
  changed: showActions,
  enlarge: (photo) => enlarge(photo, (each) => `${titleOf(work.homes[each])} · ${work.names[each]}`),
  lose: (photo) => lost.add(photo) && show(),
});

const groupAt = (home) => groups.find((group) => group.home === home);
const nextPile = () => groups.find((g) => g.whole && g.home >= lastPile) ?? groups.find((g) => isPile(g.home));
const afresh = (key = open.key) => groups.find((group) => group.key === key);
const isRenaming = () => isName(open.home) && !grid.selected.size;

/** The photos that an action would apply to. */
const chosen = () => (grid.selected.size ? [...grid.selected] : open.whole ? grid.seen : []);

const isOutdated = () =>
  open.photos.some((photo) => work.homes[photo] !== shownHomes[photo]) ||
  (isName(open.home) && afresh()?.photos.length !== open.photos.length) ||
  (open.names ?? []).some((name) => !groupAt(name));

/** One at a time, and never on a group that is out of date. */
const guarded = (job) => async () => {
  if (busy || isOutdated()) return;
  busy = true;
  await job().finally(() => {
    busy = false;
    showActions();
  });
};

function show() {
  groups = allGroups();
  const names = namesIn(groups.map((group) => group.home));
  const left = groups.reduce((sum, group) => sum + (isPile(group.home) ? group.photos.length : 0), 0);
  $("progress").textContent = `${counted(names.length, "name")} · ${left ? `${counted(left)} to go` : "all sorted"}`;
  $("last-step").textContent = work.saving ? "Saving…" : work.status;
  $("undo").disabled = !work.undo;
  document.title = `${work.model} · eigenlens`;
  const drawing = JSON.stringify(groups.map(({ key, photos }) => [key, photos[0], photos.length]));
  if (drawing !== drawn) {
    drawn = drawing;
    const focused = document.activeElement.dataset.key;
    $("groups").replaceChildren(...groupList(groups, ({ key }) => openGroup(afresh(key))));
    $("labels").replaceChildren(...names.map((value) => element("option", { value })));
    entryOf(focused)?.focus();
  }
  if (open) showActions();
  else openGroup(afresh(sessionStorage.getItem("open")));
}

const entryOf = (key) => [...$("groups").querySelectorAll(".group")].find((entry) => entry.dataset.key === key);

function openGroup(wanted, name = wanted?.suggested ?? "") {
  const group = wanted ?? nextPile() ?? groups[0];
  const fixes = () => [...document.querySelectorAll(".fix")];
  const place = group.key === open?.key ? fixes().indexOf(document.activeElement) : -1;
  if (group.key !== open?.key || group.whole || group.suggested) $("photos").parentElement.scrollTop = 0;
  [open, shownHomes] = [group, work.homes];
  if (group.whole) lastPile = group.home;
  sessionStorage.setItem("open", group.key);
  $("title").textContent = group.title;
  $("advice").textContent = group.advice;
  $("offers").replaceChildren(...offersFor(group));
  grid.show(group.parts ?? [{ photos: group.photos }], work.names, captionOf);
  entryOf(group.key)?.scrollIntoView({ block: "nearest" });
  offerName(name);
  (fixes()[place] ?? fixes()[0])?.focus();
  if (group.whole && !name) propose(group);
}

function offerName(name) {
  $("name").value = $("name").defaultValue = name;
  if (matchMedia("(hover: hover)").matches) focusName(); // a phone's keyboard would hide the photos
}

async function propose(pile) {
  await saved;
  const name = open === pile && (await ask("proposal", { photos: pile.photos }));
  if (!name || open !== pile || $("name").value || grid.selected.size || !groupAt(name)) return;
  $("advice").textContent = `This looks like “${name}”. If it is, confirm the name below; if not, type another.`;
  offerName(name);
}

function offersFor({ suggested, home, parts, photos }) {
  const offer = (text, job) => button(text, guarded(job));
  if (suggested) {
    const reject = async () => (await put([], suggested, { [suggested]: grid.seen }), openGroup());
    return [...(photos.length ? [offer("None of these", reject)] : []), button("Next pile", () => openGroup())];
  }
  if (isName(home)) return [offer("Find more", async () => openGroup(await suggestions(home)))];
  const merge = ([{ photos }, { title }]) =>
    offer(`Both are “${title}”`, async () => (await put(photos, title)) && openGroup(groupAt(title)));
  return parts ? [merge(parts.toReversed()), merge(parts)] : [];
}

function captionOf(photo) {
  if (open.suggested) return element("small", {}, titleOf(shownHomes[photo]));
  if (open.key !== "suspects") return null;
  const guess = open.names[open.photos.indexOf(photo)];
  const fix = (text, ...action) => button(text, guarded(async () => (await put(...action)) && openGroup(afresh())), "fix");
  const answers = [fix("This is right", [], guess, { [guess]: [photo] }), fix(`Change to “${guess}”`, [photo], guess)];
  return element("div", {}, element("small", {}, `Named “${shownHomes[photo]}”`), ...answers);
}

function showActions() {
  const outdated = isOutdated();
  const count = outdated ? 0 : chosen().length;
  const selecting = grid.selected.size > 0;
  const unseen = open.photos.filter((photo) => !lost.has(photo)).length - grid.seen.length;
  const verb = open.suggested ? "Confirm" : "Name";
  for (const entry of $("groups").querySelectorAll(".group")) entry.ariaCurrent = entry.dataset.key === open.key;
  $("outdated").hidden = !outdated || busy;
  $("confirm").textContent = isRenaming() ? "Rename" : count ? `${verb} ${counted(count)}` : verb;
  $("name").placeholder = isRenaming() ? "Another name" : "Its name";
  $("confirm").disabled = outdated || (!count && !isRenaming());
  $("strangers").disabled = !count || open.home === STRANGER;
  $("move").disabled = outdated || (!selecting && !open.whole);
  $("move").firstChild.textContent = open.whole && !selecting ? "Merge…" : "Move…";
  $("select").firstChild.textContent = selecting ? "Select none" : "Select all";
  const seen = open.whole ? `${unseen ? "Only the" : "All"} ${count} that you have seen.` : "Nothing selected.";
  const scope = selecting ? `${grid.selected.size} of ${open.photos.length} selected.` : seen;
  $("scope").textContent = scope + (unseen > 0 ? ` ${unseen} more below.` : "");
}

/** Says whether it was done. A name that would vanish into another is asked about first. */
async function put(photos, home, rejected = {}) {
  if (isOutdated()) return false;
  const action = plan(photos, home, rejected);
  if (!Object.keys(action.photos).length && !Object.values(rejected).flat().length) return false;
  const merge = `Merge “${action.ends.join("” and “")}” into “${home}”?`;
  if (action.joins && action.ends.length && !(await question(merge, ["Merge", true]))) return false;
  act(action);
  return true;
}

async function suggestions(name) {
  const photos = Object.keys(work.homes);
  const others = photos.filter((photo) => !isPile(work.homes[photo]) && work.homes[photo] !== name);
  const found = await ask("suggestions", { own: groupAt(name).photos, others: others.concat(work.rejected.get(name) ?? []) });
  return suggestionGroup(name, found.filter((photo) => isPile(work.homes[photo]) && !lost.has(photo)));
}

async function spelt(typed, photos) {
  const [name, twin] = groupAt(typed) ? [typed] : await ask("spelling", { typed, names: plan(photos).staying });
  if (!twin) return name;
  return question(`There is already a “${twin}”.`, [`Use “${twin}”`, twin], [`Keep “${name}” apart`, name]);
}

/** Puts the photos into a home, and opens what there is to do next. */
async function settle(photos, home) {
  const from = open;
  const passedOver = home === from.suggested ? grid.seen.filter((photo) => !photos.includes(photo)) : [];
  const hasUnseen = from.whole && !grid.selected.size && photos.length < afresh()?.photos.length;
  if (home === undefined || !(await put(photos, home, passedOver.length ? { [home]: passedOver } : {}))) return;
  if (hasUnseen && isName(home)) {
    openGroup(afresh(), home);
    $("advice").textContent = `The rest of this pile. Are these “${home}” too?`;
  } else if (from.suggested || (isName(home) && isPile(from.home))) {
    const more = await suggestions(from.suggested ?? home);
    if (open === from) openGroup(more.photos.length ? more : undefined);
  } else openGroup(afresh() ?? (isName(from.home) ? groupAt(home) : undefined));
}

async function move() {
  const fresh = [
    { key: "new", home: work.new_pile, title: "A new pile" },
    { key: String(NO_PILE), home: NO_PILE, title: "No pile" },
  ].map((group) => ({ ...group, section: "Set aside", photos: [] }));
  const places = [...fresh, ...groups.filter((g) => g.whole || isName(g.home))].filter((g) => g.key !== open.key);
  const title = grid.selected.size ? `Move ${counted(grid.selected.size)} to…` : `Merge ${open.title} into…`;
  const to = await dialog(title, (end) => [element("div", { id: "destinations" }, ...groupList(places, end))]);
  // Merging piles names nothing, so it may take photos that were not seen.
  await settle(grid.selected.size || isName(to?.home) ? chosen() : open.photos, to?.home);
}

const name = guarded(async () => {
  const [from, photos] = [open, isRenaming() ? open.photos : chosen()];
  const home = await spelt($("name").value, photos);
  if (open === from) await settle(photos, home);
});
$("naming").onsubmit = (event) => (event.preventDefault(), name());
$("strangers").onclick = guarded(() => settle(chosen(), STRANGER));
$("move").onclick = guarded(move);
$("select").onclick = () => grid.select(grid.selected.size ? [] : grid.seen);
$("undo").onclick = () => {
  const [home] = Object.values(work.undo);
  undo();
  openGroup(home === undefined ? afresh() : groupAt(home)); // where the photos went back to
};
$("refresh").onclick = async () =>
  openGroup(open.suggested && groupAt(open.suggested) ? await suggestions(open.suggested) : afresh());
$("dismiss").onclick = () => $("problems").replaceChildren();
addEventListener("unhandledrejection", ({ reason }) => complain(`${reason.message}.`));
ignoreSecondPresses();
listenToKeys(grid, (step) => openGroup(afresh() && groups.at((groups.indexOf(afresh()) + step) % groups.length)));
follow(show);
