import { showDetails } from "./details.js";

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

  show({ label, confidence, box, candidates, details, preview }) {
    if (label === null) {
      this.#verdict("unknown", "Unknown", "Not enough like anything that this model knows.");
    } else {
      const sure = confidence >= 0.9;
      const percent = Math.min(99, Math.floor(100 * confidence));
      this.#verdict(sure ? "sure" : "unsure", label, `${percent}% confidence`);
      if (!sure) this.#part(".doubt").textContent = confidence >= 0.5 ? "Probably" : "Perhaps";
    }
    if (details) showDetails(this.#part("dl"), details);
    this.#showPhoto(preview, box);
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

  // The server's decoding, not the browser's: the box is in shares of that picture.
  #showPhoto(preview, box) {
    this.#part(".query img").src = preview;
    this.#part(".frame").hidden = false;
    if (!box) return;
    const [left, top, right, bottom] = box.map((share) => 100 * share);
    this.#part(".box").style.inset = `${top}% ${100 - right}% ${100 - bottom}% ${left}%`;
    this.#part(".box").hidden = false;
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
