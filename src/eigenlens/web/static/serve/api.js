// Requests to the server. Each ends, with an answer or a Failure.
const SILENCE_MS = 30_000;
const HEALTH_SILENCE_MS = 5_000;
// Other causes quote a decoder, which means nothing to a visitor.
const PLAIN_CAUSE = /^(not a picture|a video|the file is empty)|past the limit/;
let uploadLimit = Infinity;

export class Failure extends Error {
  constructor(message, worthRetrying = false) {
    super(message);
    this.worthRetrying = worthRetrying;
  }
}

export async function health() {
  const facts = await send("api/health", { silenceMs: HEALTH_SILENCE_MS });
  uploadLimit = facts.max_upload_bytes;
  return facts;
}

export const stops = () => send("api/stops");

/** `onSent` gets the share of the photo that has gone. */
export async function identify(photo, query, onSent) {
  if (photo.size > uploadLimit) {
    throw new Failure(`past the limit of ${uploadLimit / 1e6} MB; scale the photo down`);
  }
  await photo.slice(0, 1).arrayBuffer().catch(() => {
    throw new Failure("this cannot be opened as a file; choose it again");
  });
  return send(`api/identify?${new URLSearchParams({ ...query, pictures: true })}`, { body: photo, onSent });
}

// fetch() does not report an upload's progress, so it cannot tell a slow one from a stuck one.
function send(address, { body, onSent, silenceMs = SILENCE_MS } = {}) {
  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest();
    let timer;
    const waitAgain = () => {
      clearTimeout(timer);
      timer = setTimeout(() => request.abort(), silenceMs);
    };
    request.onprogress = waitAgain;
    request.upload.onprogress = ({ loaded, total }) => {
      waitAgain();
      onSent(loaded / (total || 1));
    };
    request.onloadend = () => {
      clearTimeout(timer);
      if (request.status === 200 && request.response) resolve(request.response);
      else reject(failure(request.status, request.response?.error));
    };
    request.open(body ? "POST" : "GET", address);
    request.responseType = "json";
    waitAgain();
    request.send(body);
  });
}

function failure(status, cause) {
  if (status === 413 && !cause) return new Failure("the photo is too large for the proxy; scale it down");
  if (!cause) return new Failure("the server did not answer; check that it is still running", true);
  if (status === 400 && !PLAIN_CAUSE.test(cause)) {
    return new Failure("the photo is damaged or incomplete; copy it again");
  }
  return new Failure(cause, status === 408 || status >= 500);
}
