import { showDetails } from "./details.js";

const percent = (confidence) => Math.min(99, Math.floor(100 * confidence));
const doubt = (confidence) => (confidence >= 0.9 ? "" : confidence >= 0.5 ? "Probably" : "Perhaps");

// One photo's result. Names come from users, so they reach the page as text, never as markup.
export class Card {
  element = document.getElementById("card").content.firstElementChild.cloneNode(true);

  constructor(name) {
    this.#part(".query figcaption").textContent = name;
  }

  wait() {
    this.#verdict("waiting", "Looking…", "");
  }

  fail(cause, retry) {
    this.#verdict("failed", "No answer for this file", `${cause[0].toUpperCase()}${cause.slice(1)}.`);
    this.#part(".retry").hidden = !retry;
    this.#part(".retry").onclick = retry;
  }

  show({ label, confidence, box, rotation, buildings = [], candidates, details, preview }) {
    if (label === null) {
      this.#verdict("unknown", "Unknown", "Not enough like anything that this model knows.");
    } else {
      const turned = rotation ? `, once turned by ${rotation}°` : "";
      const kind = doubt(confidence) ? "unsure" : "sure";
      this.#verdict(kind, label, `${percent(confidence)}% confidence${turned}`);
      this.#part(".doubt").textContent = doubt(confidence);
    }
    if (details) showDetails(this.#part("dl"), details);
    this.#part(".query img").src = preview;
    this.#part(".frame").hidden = false;
    if (buildings.length > 1) this.#showBuildings(buildings);
    else if (box) this.#drawBox(box, "");
    this.#showCandidates(candidates);
    if (candidates[0].thumbnail) this.#showNearest(candidates[0]);
  }

  #part(selector) {
    return this.element.querySelector(selector);
  }

  #verdict(kind, title, detail) {
    this.element.className = `card ${kind}`;
    this.element.ariaBusy = kind === "waiting" ? "true" : null;
    this.#part("h3").textContent = title;
    this.#part(".detail").textContent = detail;
    this.#part(".retry").hidden = true;
  }

  // The box is in shares of the server's preview, which a browser might decode otherwise.
  #drawBox(box, tag) {
    const [left, top, right, bottom] = box.map((share) => 100 * share);
    const outline = this.#part(".frame").appendChild(document.createElement("div"));
    outline.className = "box";
    outline.style.inset = `${top}% ${100 - right}% ${100 - bottom}% ${left}%`;
    if (tag) outline.dataset.tag = tag;
  }

  // A name may be longer than its box is wide, so a box bears its number in the list.
  #showBuildings(buildings) {
    buildings.forEach(({ label, confidence, box }, place) => {
      const item = this.#part(".buildings").appendChild(document.createElement("li"));
      item.textContent = `${doubt(confidence)} ${label} (${percent(confidence)}%)`.trim();
      this.#drawBox(box, place + 1);
    });
    this.#part(".buildings").hidden = false;
  }

  #showCandidates(candidates) {
    for (const { label, score } of candidates) {
      const row = this.#part("tbody").insertRow();
      row.insertCell().textContent = label;
      row.insertCell().textContent = score.toFixed(2);
    }
    this.#part("table").hidden = false;
  }

  #showNearest({ label, nearest_photo: name, thumbnail }) {
    const picture = this.#part(".nearest img");
    picture.onload = () => { this.#part(".nearest").hidden = false; };
    picture.alt = `Training photo ${name}`;
    picture.src = thumbnail;
    this.#part(".nearest figcaption").textContent = `Nearest: ${label}`;
  }
}
