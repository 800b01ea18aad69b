// A copy of a photo that is small enough for a poor connection. It has no metadata.
const MOST_BYTES = 190_000;
// As in 1280 x 960, at which a building a third as wide as the photo still fills the closer look.
const MOST_PIXELS = 1_230_000;
const QUALITIES = [0.8, 0.65, 0.5];

/** The file itself where that is small already, or where the browser cannot decode it. */
export async function shrunk(file) {
  if (file.size <= MOST_BYTES || (await isWebpWithExif(file))) return file;
  const photo = await createImageBitmap(file).catch(() => null);
  if (!photo) return file;
  try {
    for (let scale = Math.min(1, Math.sqrt(MOST_PIXELS / photo.width / photo.height)); ; scale *= 0.8) {
      const canvas = drawn(photo, scale);
      for (const quality of QUALITIES) {
        const copy = await new Promise((resolve) => canvas.toBlob(resolve, "image/jpeg", quality));
        if (!copy || copy.size <= MOST_BYTES) return copy ?? file;
      }
    }
  } finally {
    photo.close();
  }
}

// Chromium does not turn these upright.
async function isWebpWithExif(file) {
  const start = new Uint8Array(await file.slice(0, 21).arrayBuffer().catch(() => 0));
  return String.fromCharCode(...start.slice(8, 16)) === "WEBPVP8X" && start[20] & 8;
}

function drawn(photo, scale) {
  const [width, height] = [photo.width, photo.height].map((side) => Math.ceil(scale * side));
  const canvas = Object.assign(document.createElement("canvas"), { width, height });
  const pen = Object.assign(canvas.getContext("2d"), { fillStyle: "white", imageSmoothingQuality: "high" });
  pen.fillRect(0, 0, width, height); // as the server does, behind what is transparent
  pen.drawImage(photo, 0, 0, width, height);
  return canvas;
}
