// How things stand: the server's last overview, with the actions that it has yet to save on top.
import { ask } from "./api.js";
import { complain } from "./dom.js";

const POLL_MS = 1500;

export const work = {}; // the overview's fields, and `saving`
export let saved = Promise.resolve(); // settles once all that is queued now has been answered
const queue = [];
let overview, changed;

export const isName = (home) => typeof home === "string";
export const namesIn = (homes) => [...new Set(homes)].filter(isName);

function update() {
  Object.assign(work, overview, { homes: { ...overview.homes }, saving: queue.length > 0 });
  work.rejected = new Map(Object.entries(overview.rejected));
  for (const { homes, undo, rejected = {} } of queue) {
    Object.assign(work.homes, homes);
    work.undo = undo;
    for (const home of Object.values(homes)) if (home === work.new_pile) work.new_pile += 1;
    for (const [name, photos] of Object.entries(rejected)) {
      work.rejected.set(name, photos.concat(work.rejected.get(name) ?? []));
    }
  }
  changed();
}

function send(route, body, effect, failure) {
  queue.push(effect);
  update();
  saved = saved.then(async () => {
    try {
      overview = await ask(route, body);
    } catch (error) {
      complain(`${failure}: ${error.message}.`);
      overview = await ask("overview").catch(() => overview);
    }
    queue.shift();
    update();
  });
}

/** What it takes to put photos into a home, as things stand now. */
export function plan(photos, home, rejected = {}) {
  const moved = photos.filter((photo) => work.homes[photo] !== home);
  const from = Object.fromEntries(moved.map((photo) => [photo, work.homes[photo]]));
  const staying = namesIn(Object.keys(work.homes).map((photo) => (photo in from ? null : work.homes[photo])));
  const ends = namesIn(Object.values(from)).filter((name) => !staying.includes(name));
  return { home, photos: from, joins: staying.includes(home), ends, rejected, staying };
}

export function act({ staying, ...action }) {
  const homes = Object.fromEntries(Object.keys(action.photos).map((photo) => [photo, action.home]));
  const failure = isName(action.home) ? `Not saved as “${action.home}”` : "Not saved";
  send("act", action, { homes, undo: action.photos, rejected: action.rejected }, failure);
}

/** What a second undo would do is known only once this one is saved. */
export const undo = () => send("undo", { homes: work.undo }, { homes: work.undo, undo: null }, "Not undone");

export async function follow(onChange) {
  changed = onChange;
  addEventListener("beforeunload", (event) => queue.length && event.preventDefault());
  for (let failed = false; ; await new Promise((wake) => setTimeout(wake, POLL_MS))) {
    const before = saved;
    if (queue.length) continue;
    const latest = await ask("overview").catch((error) => failed || complain(`${error.message}.`));
    failed = !latest?.homes;
    if (failed || before !== saved) continue; // an answer that an action has overtaken is the past
    overview = latest;
    update();
  }
}
