// Sending a change, and putting the new report in place of the old without losing the reader's place or the sound.

const REPLACED = "main > header, #minutes, #making";
// As the server wrote them, before any was cut into words.
const sources = new WeakMap(all("#blocks > *").map((block) => [block, block.outerHTML]));
let lastSent = Promise.resolve();

function replaceBlocks(page) {
  const [holder, fresh] = [byId("blocks"), all("#blocks > *", page).map((block) => [block, block.outerHTML])];
  const wanted = new Set(fresh.map(([, source]) => source));
  for (const old of [...holder.children]) if (!wanted.has(sources.get(old))) old.remove();
  let next = holder.firstElementChild;
  for (const [block, source] of fresh) {
    if (next && sources.get(next) === source) next = next.nextElementSibling;
    else sources.set(holder.insertBefore(block, next), source);
  }
  while (next) [next] = [next.nextElementSibling, next.remove()];
}

function replaceReport(page) {
  const anchor = scrollY > byId("transcript").offsetTop && all("#blocks > *").find((each) => each.getBoundingClientRect().bottom > 0);
  const [anchorMs, top] = anchor ? [Number(anchor.firstElementChild.dataset.ms), anchor.getBoundingClientRect().top] : [];
  const opened = all("#minutes details[open]").map((each) => each.closest("[data-key]")?.dataset.key);
  const restoreFocus = rememberFocus();
  const doubtMs = doubtNumber < 0 ? null : startOf(doubts()[doubtNumber]);
  const quoted = quotes.map((each) => each.dataset.id);

  data = dataOf(page);
  document.title = page.title;
  page.querySelector("nav a").href = document.querySelector("nav a").href; // The meeting may lie in a subfolder.
  const fresh = all(REPLACED, page);
  all(REPLACED).forEach((old, index) => old.replaceWith(fresh[index]));
  replaceBlocks(page);
  readSegments();
  quotes = spoken.filter((each) => quoted.includes(each.dataset.id));
  for (const line of all("#minutes details[data-key], #minutes [data-key] > details")) line.open = opened.includes(line.closest("[data-key]").dataset.key);
  if (doubtMs !== null) doubtNumber = Math.max(0, doubts().findLastIndex((each) => startOf(each) <= doubtMs));
  showDoubt();
  runs = undefined;
  searchAgain();
  const now = anchor && all("#blocks > *").findLast((each) => Number(each.firstElementChild.dataset.ms) <= anchorMs);
  showUndo();
  document.dispatchEvent(new Event("replaced"));
  if (now) scrollBy(0, now.getBoundingClientRect().top - top);
  restoreFocus();
}

function showUndo() {
  Object.assign(byId("undo"), { hidden: !editing.undo, title: editing.undo ?? "" });
}

async function reloadReport() {
  const page = parsed(await (await request("report.html")).text());
  editing = JSON.parse(page.getElementById("editing").textContent);
  replaceReport(page);
}

async function send(change) {
  if (!change) return;
  const done = change.kind === "undo" ? `${words.undone} ${editing.undo}` : words.saved;
  try {
    const { page, state, notes } = await (await request("report.html", "POST", { version: editing.version, change })).json();
    editing = state;
    if (page) replaceReport(parsed(page));
    tell([done, ...notes], notes.length > 0, Boolean(page) && change.kind !== "undo");
  } catch (error) {
    if (error.status !== 409) throw error;
    await reloadReport();
    throw Object.assign(new Error(words.outdated), { status: 409 });
  }
}

// One after the other, since each names the version that the last one made. A change that depends on the page is
// given as a function, which is asked when its turn comes, and may then have nothing to send.
function save(change) {
  lastSent = lastSent.catch(() => {}).then(async () => send(change instanceof Function ? await change() : change));
  return lastSent;
}
const saveAtOnce = (change) => save(change).catch(tellProblem);
const undo = () => saveAtOnce(() => editing.undo && { kind: "undo" });

on("click", "#undo, #told-undo", undo);
showUndo();
