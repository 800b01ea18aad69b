import { health, identify } from "./api.js";
import { Card } from "./card.js";
import { onPhotos } from "./intake.js";
import { enqueue } from "./queue.js";

const HEALTH_EVERY_MS = 3_000;
const everyBuilding = document.getElementById("every-building");
const counted = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

// Asked again and again, as the model can change, and the server can come back.
async function describeModel() {
  const about = document.getElementById("about");
  try {
    const { labels, photos, finds_all: findsAll } = await health();
    everyBuilding.parentElement.hidden = !findsAll;
    everyBuilding.checked &&= findsAll;
    about.textContent = `Knows ${counted(labels, "name")} from ${counted(photos, "photo")}`;
  } catch {
    about.textContent = "Waiting for the server…";
  }
  setTimeout(describeModel, HEALTH_EVERY_MS);
}

async function answer(file, card) {
  try {
    card.show(await identify(file, everyBuilding.checked));
  } catch (failure) {
    const retry = () => {
      card.wait();
      enqueue([() => answer(file, card)]);
    };
    card.fail(failure.message, failure.worthRetrying ? retry : null);
  }
}

function take(files) {
  document.getElementById("notice").textContent = files.length ? "" : "There were no photos in that.";
  const cards = files.map((file) => new Card(file.name));
  document.getElementById("results").prepend(...cards.map((card) => card.element));
  window.scrollTo(0, 0); // where the new cards are
  enqueue(cards.map((card, position) => () => answer(files[position], card)));
}

describeModel();
onPhotos(take);
