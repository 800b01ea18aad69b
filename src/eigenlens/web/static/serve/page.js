import { health, identify } from "./api.js";
import { MakersCard, VisitorsCard } from "./card.js";
import { $, counted } from "./elements.js";
import { onPhotos } from "./intake.js";
import { enqueue } from "./queue.js";
import { shrunk } from "./shrink.js";
import { showStops } from "./stops.js";

const HEALTH_EVERY_MS = 3_000;
const isGuide = "guide" in document.body.dataset;
const failed = new Set(); // photos that are worth sending again
let resending = 0;
let photos = [];
let knownModel;

// Asked again and again, as the model can change, and the server can come back.
async function describeModel() {
  try {
    const { labels, photos: taught, finds_all: findsAll, checksum } = await health();
    $("every-building").parentElement.hidden = !findsAll;
    $("every-building").checked &&= findsAll;
    $("about").textContent = `Knows ${counted(labels, "name")} from ${counted(taught, "photo")}`;
    if (checksum !== knownModel) showStops();
    knownModel = checksum;
  } catch {
    $("about").textContent = "Waiting for the server…";
  }
  setTimeout(describeModel, HEALTH_EVERY_MS);
}

async function answer(photo) {
  const { file, card } = photo;
  try {
    card.showPhoto(photo.upload ?? file);
    photo.upload ??= await shrunk(file);
    if (photo.upload !== file) card.showPhoto(photo.upload);
    // The server may turn an original another way than the browser does, and boxes follow it.
    const query = { name: file.name, preview: photo.upload === file, all: $("every-building")?.checked ?? false };
    const found = await identify(photo.upload, query, (share) => card.sent(share));
    if (found.preview) card.showPhoto(found.preview);
    card.show(found);
  } catch (failure) {
    card.fail(failure);
    if (failure.worthRetrying) failed.add(photo);
    offerRetry();
  }
}

// The button stays while its photos are on their way, and then hands the focus to the answers.
function offerRetry() {
  const needed = failed.size > 0 || resending > 0;
  if (!needed && document.activeElement === $("retry")) $("results").firstElementChild.focus();
  $("retry").hidden = !needed;
  $("retry").ariaDisabled = failed.size ? null : "true";
}

$("retry").onclick = () => {
  const again = [...failed];
  failed.clear();
  resending += again.length;
  offerRetry();
  for (const { card } of again) card.wait();
  enqueue(again.map((photo) => async () => {
    await answer(photo);
    resending -= 1;
    offerRetry();
  }));
};

function take(files) {
  $("notice").textContent = files.length ? "" : "There were no photos in that.";
  const added = files.map((file) => ({ file, card: isGuide ? new VisitorsCard() : new MakersCard(file) }));
  // A visitor has walked on, and earlier answers would only push the list of stops away.
  const outdated = isGuide && files.length ? photos.filter((each) => !failed.has(each) && !each.card.element.ariaBusy) : [];
  for (const { card } of outdated) card.remove();
  photos = [...added, ...photos.filter((each) => !outdated.includes(each))];
  for (const { card } of added) card.wait();
  $("results").prepend(...added.map(({ card }) => card.element));
  window.scrollTo(0, 0); // where the new cards are
  enqueue(added.map((photo) => () => answer(photo)));
}

// A visitor's phone asks nothing by the clock, to spare its battery.
if (isGuide) showStops();
else describeModel();
onPhotos(take);
