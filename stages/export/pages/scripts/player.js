// The report's segments and its player.

const audio = document.querySelector("audio");
const position = byId("position");

// Word times can be a little late or early, and a quotation should lose neither end.
const LEAD_MS = 150;
const TAIL_MS = 350;
const MOST_INTERJECTIONS = 10;
// A click may be the first of two that select a word.
const SECOND_CLICK_MS = 250;

// ---- Segments. One is cut into words only when it is played, clicked or found, which keeps long meetings light.

let segments;
let spoken;
const segmentOf = (element) => segments.get(Number(element.dataset.id));

function readSegments() {
  segments = new Map(data.segments.map(([id, start, end, ...words]) => [id, { start, end, words }]));
  spoken = all("#transcript p > .said").sort((a, b) => segmentOf(a).start - segmentOf(b).start);
}
readSegments();

function wordsOf(element) {
  if (!element.firstElementChild) {
    const text = element.textContent;
    const segment = segmentOf(element);
    const pairs = segment?.words.length ? segment.words : [0, text.length];
    const words = [];
    for (let index = 0, at = 0; index < pairs.length; at += pairs[index + 1], index += 2) {
      const word = document.createElement("span");
      const spaced = text.slice(at, index + 2 < pairs.length ? at + pairs[index + 1] : undefined);
      word.textContent = spaced.trimStart();
      word.dataset.ms = segment.start + pairs[index];
      words.push(spaced.slice(0, spaced.length - word.textContent.length), word);
    }
    element.replaceChildren(...words);
  }
  return [...element.children];
}

// After a short interjection, the sentence that it interrupted goes on.
function spokenAt(ms) {
  const last = spoken.findLastIndex((element) => segmentOf(element).start <= ms);
  const recent = spoken.slice(Math.max(0, last - MOST_INTERJECTIONS), last + 1);
  return recent.findLast((element) => ms <= segmentOf(element).end) ?? spoken[Math.max(0, last)];
}

function isInView(element) {
  const { top, bottom } = element.getBoundingClientRect();
  return bottom > 0 && top < byId("bar").getBoundingClientRect().top;
}

function reveal(element) {
  element?.scrollIntoView({ block: "center" });
}

// ---- Playing

let nowMs = 0;
let quotes = []; // What is still to be played of a line's quotations.
let lit = [];

function clock(ms) {
  const [hours, minutes, seconds] = [ms / 3600000, (ms / 60000) % 60, (ms / 1000) % 60].map(Math.floor);
  const two = (number) => String(number).padStart(2, "0");
  return `${hours ? `${hours}:${two(minutes)}` : minutes}:${two(seconds)}`;
}

const hasSound = () => !byId("player").hidden;

function seek(ms) {
  nowMs = Math.max(0, Math.min(ms, Number(position.max)));
  if (hasSound()) audio.currentTime = nowMs / 1000;
  show();
}

function play() {
  // A pause that comes first rejects this, and a missing file shows in the error event.
  if (hasSound()) seekable.then(() => audio.play()).catch(() => {});
}

function jump(ms, shouldReveal) {
  quotes = [];
  seek(ms);
  if (shouldReveal) reveal(spokenAt(nowMs));
}

function playQuotes(elements) {
  quotes = elements;
  if (!quotes.length) return audio.pause();
  const start = segmentOf(quotes[0]).start - LEAD_MS;
  if (audio.paused || Math.abs(start - nowMs) > 2 * TAIL_MS) seek(start);
  play();
}

function show() {
  if (byId("clock").textContent !== clock(nowMs)) {
    byId("clock").textContent = clock(nowMs);
    // A screen reader would read out every change of the slider that it is on.
    if (audio.paused || document.activeElement !== position) position.ariaValueText = clock(nowMs);
    for (const line of all(".now")) line.setAttribute("transform", `translate(${(998 * nowMs) / position.max})`);
  }
  position.value = nowMs;
  const element = quotes[0] ?? spokenAt(nowMs);
  const word = element && wordsOf(element).findLast((each) => Number(each.dataset.ms) <= nowMs);
  const now = word && nowMs <= segmentOf(element).end + TAIL_MS ? [element, word] : [];
  if (!now.length || now[1] === lit[1]) return;
  // The page follows only while the reader is looking at what is played.
  const isFollowed = !audio.paused && !quotes.length && lit.length && lit[0].closest("#transcript") && isInView(lit[1]);
  for (const each of lit) each.classList.remove("current");
  for (const each of (lit = now)) each.classList.add("current");
  if (isFollowed && word.getBoundingClientRect().bottom > 0.75 * innerHeight) reveal(word);
}

function follow() {
  if (audio.paused || !audio.readyState) return;
  nowMs = audio.currentTime * 1000;
  if (quotes.length && nowMs > segmentOf(quotes[0]).end + TAIL_MS) playQuotes(quotes.slice(1));
  show();
}

let frame;
function animate() {
  cancelAnimationFrame(frame);
  follow();
  if (!audio.paused) frame = requestAnimationFrame(animate);
}

for (const event of ["play", "pause"]) {
  audio.addEventListener(event, () => {
    byId("play").ariaLabel = audio.paused ? data.words.play : data.words.pause;
    byId("play").classList.toggle("playing", !audio.paused);
    animate();
  });
}
audio.addEventListener("ended", () => playQuotes(quotes.slice(1)));
audio.addEventListener("timeupdate", follow); // A hidden tab gets no animation frames.

function loseSound(textContent) {
  if (!hasSound()) return;
  byId("player").hidden = true;
  byId("bar").prepend(made("p", { className: "quiet", textContent }));
}
if (audio.error) loseSound(data.words.no_audio);
else audio.addEventListener("error", () => loseSound(data.words.no_audio));

// From a server that knows no Range requests, a browser can't seek. In a copy that it holds itself, it can.
async function makeSeekable() {
  if (!hasSound() || !location.protocol.startsWith("http")) return;
  const reply = await fetch(audio.src, { headers: { Range: "bytes=0-0" }, cache: "no-store" });
  if (reply.status !== 200) return;
  audio.src = URL.createObjectURL(await reply.blob());
  await new Promise((loaded) => audio.addEventListener("loadedmetadata", loaded, { once: true }));
  audio.currentTime = nowMs / 1000;
  setSpeed();
}
const seekable = makeSeekable().catch(() => loseSound(data.words.no_seeking));

const toggle = () => (audio.paused ? play() : audio.pause());
const setSpeed = () => (audio.playbackRate = Number(byId("speed").value));

function changeSpeed(step) {
  const speed = byId("speed");
  speed.selectedIndex = Math.max(0, Math.min(speed.length - 1, speed.selectedIndex + step));
  setSpeed();
}

on("click", "#play", toggle);
on("change", "#speed", setSpeed);
whenShown(setSpeed);
on("click", "#clock", () => jump(nowMs, true));
on("input", "#position", () => jump(Number(position.value), true));

// ---- Clicks. One who selects text does not want to hear it.

let pendingPlay;
let isStartedByClick = false;

function playUnlessSelecting(event) {
  if (event.detail > 1) return;
  isStartedByClick = audio.paused;
  pendingPlay = setTimeout(play, event.detail && event.pointerType !== "touch" ? SECOND_CLICK_MS : 0);
}

on("mousedown", "main", (_, { detail }) => {
  clearTimeout(pendingPlay);
  if (detail > 1 && isStartedByClick) audio.pause();
  isStartedByClick = false;
});

on("click", "#minutes .lines summary", (line, event) => {
  if (event.detail && !getSelection().isCollapsed) return event.preventDefault();
  const own = all(".said", line.parentElement);
  if (line.parentElement.open) return own.includes(quotes[0]) && playQuotes([]);
  if (!own.length) return;
  audio.pause();
  // A topic plays on from where it begins.
  const isTopic = "topic" in line.dataset;
  quotes = isTopic ? [] : own;
  seek(Number(line.dataset.ms) - (isTopic ? 0 : LEAD_MS));
  playUnlessSelecting(event);
});

on("click", ".lanes svg", (lane, { clientX }) => {
  const { left, width } = lane.getBoundingClientRect();
  jump(((clientX - left) / width) * position.max, true);
  play();
});

on("click", "main button[data-ms]", (button) => {
  jump(Number(button.dataset.ms), "locate" in button.dataset);
  play();
});

on("click", ".said", (said, event) => {
  if (!getSelection().isCollapsed) return;
  wordsOf(said);
  const word = document.elementFromPoint(event.clientX, event.clientY)?.closest(".said > span");
  const rest = said.closest("blockquote") ? all(".said", said.closest("blockquote")) : [];
  jump(Number(word?.dataset.ms ?? segmentOf(said).start));
  quotes = rest.slice(rest.indexOf(said));
  playUnlessSelecting(event);
});
