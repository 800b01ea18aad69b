// Names come from users, so they reach the page only as text, never as markup.
const results = document.getElementById("results");
const health = fetch("api/health").then((response) => response.json());
const lanes = [Promise.resolve(), Promise.resolve(), Promise.resolve()];
const counted = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

health.then(({ labels, photos }) => {
  document.getElementById("about").textContent =
    `Knows ${counted(labels, "name")} from ${counted(photos, "photo")}`;
});

function take(files) {
  const cards = [...files].map((file, position) => {
    const card = document.getElementById("card").content.firstElementChild.cloneNode(true);
    const picture = card.querySelector(".query img");
    picture.loading = "lazy";
    picture.onload = () => URL.revokeObjectURL(picture.src);
    picture.onerror = () => { picture.hidden = true; }; // such as HEIC, which the server still reads
    picture.src = URL.createObjectURL(file);
    card.querySelector(".query figcaption").textContent = file.name;
    const lane = position % lanes.length;
    lanes[lane] = lanes[lane].then(() => identify(file, card));
    return card;
  });
  results.prepend(...cards);
}

async function identify(file, card) {
  try {
    const { thumbnails, max_upload_bytes: limit } = await health;
    if (file.size > limit) return fail(card, `past the limit of ${limit / 1e6} MB; scale the photo down`);
    const query = new URLSearchParams({ name: file.name });
    const answer = await (await fetch(`api/identify?${query}`, { method: "POST", body: file })).json();
    if (answer.error) fail(card, answer.error);
    else show(card, answer, thumbnails);
  } catch {
    fail(card, "the server did not answer; check that it is still running");
  }
}

function verdict(card, kind, title, detail) {
  card.classList.add(kind);
  card.querySelector("h3").textContent = title;
  card.querySelector(".detail").textContent = detail;
  card.removeAttribute("aria-busy");
}

function fail(card, cause) {
  verdict(card, "failed", "No answer for this file", `${cause[0].toUpperCase()}${cause.slice(1)}.`);
}

function show(card, { label, confidence, box, candidates }, thumbnails) {
  if (label === null) {
    verdict(card, "unknown", "Unknown", "Not enough like anything that this model knows.");
  } else {
    const [kind, doubt] = confidence >= 0.9 ? ["sure", ""] : ["unsure", confidence >= 0.5 ? "Probably" : "Perhaps"];
    verdict(card, kind, label, `${Math.min(99, Math.floor(100 * confidence))}% confidence`);
    card.querySelector(".doubt").textContent = doubt;
  }
  if (box) {
    const [left, top, right, bottom] = box.map((share) => 100 * share);
    const outline = card.querySelector(".box");
    outline.style.inset = `${top}% ${100 - right}% ${100 - bottom}% ${left}%`;
    outline.hidden = false;
  }
  const table = card.querySelector("table");
  for (const candidate of candidates) {
    const row = table.tBodies[0].insertRow();
    row.insertCell().textContent = candidate.label;
    row.insertCell().textContent = candidate.score.toFixed(2);
  }
  table.hidden = false;
  if (!thumbnails) return;
  const [best] = candidates;
  const figure = card.querySelector(".nearest");
  const picture = figure.querySelector("img");
  picture.onload = () => { figure.hidden = false; };
  picture.alt = `Training photo ${best.nearest_photo}`;
  picture.src = `api/thumbnail?${new URLSearchParams({ label: best.label, photo: best.nearest_photo })}`;
  figure.querySelector("figcaption").textContent = `Nearest: ${best.label}`;
}

for (const id of ["choose", "camera"]) {
  const input = document.getElementById(`${id}-input`);
  document.getElementById(id).onclick = () => input.click();
  input.onchange = () => {
    take(input.files);
    input.value = ""; // so that the same file can be chosen again
  };
}
document.onpaste = (event) => take(event.clipboardData.files);
document.ondragover = (event) => {
  event.preventDefault();
  document.body.classList.add("dragging");
};
document.ondragleave = () => document.body.classList.remove("dragging");
document.ondrop = (event) => {
  event.preventDefault();
  document.body.classList.remove("dragging");
  take(event.dataTransfer.files);
};
