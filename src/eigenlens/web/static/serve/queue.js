// A few photos at a time. Any free lane takes the next one, so a stuck upload holds up no other.
const LANES = 3;
const waiting = [];
let running = 0;

// The newest batch goes first, as it is the one at the top of the page.
export function enqueue(tasks) {
  waiting.unshift(...tasks);
  advance();
}

function advance() {
  while (running < LANES && waiting.length) {
    running += 1;
    waiting.shift()().finally(() => {
      running -= 1;
      advance();
    });
  }
}
