// Naming the speakers.

function fillPeople() {
  const names = new Set([...editing.people.map(({ name }) => name), ...editing.attendees]);
  byId("people-names").replaceChildren(...[...names].map((name) => made("option", { value: name })));
}

function personRow(person, everyone) {
  const row = byId("person-row").content.firstElementChild.cloneNode(true);
  const [name, same, remember] = all("input, select", row);
  row.querySelector("legend").textContent = person.name;
  row.querySelector(".passage span").textContent = person.line;
  Object.assign(row.querySelector(".hear"), { value: person.segment, hidden: !hasSound() });
  // The server refuses a name under the speaker's present one.
  name.name = same.name = person.name;
  Object.assign(name, { value: person.is_named ? person.name : "", placeholder: person.suggested ? `${person.suggested}?` : "" });
  same.append(...everyone.filter((other) => other.name !== person.name).map((other) => new Option(other.name, other.name)));
  same.onchange = () => (name.disabled = remember.disabled = Boolean(same.value));
  same.parentElement.hidden = everyone.length < 2;
  remember.parentElement.hidden = !editing.has_voices;
  return { person, row, name, same, remember };
}

async function savePeople(rows) {
  const typed = ({ name }) => (name.disabled ? "" : name.value.trim());
  const wanted = rows.filter(({ remember }) => remember.checked && !remember.disabled);
  const nameless = wanted.find((row) => !typed(row));
  if (nameless) throw refusal(words.needs_name, nameless.person.name);
  // An emptied name gives the speaker their label back.
  const newName = (row) => typed(row) || (row.name.disabled ? row.person.name : row.person.label);
  const renamed = rows.filter((row) => newName(row) !== row.person.name);
  const names = Object.fromEntries(renamed.map((row) => [row.person.name, newName(row)]));
  const merges = Object.fromEntries(rows.filter(({ same }) => same.value).map(({ person, same }) => [person.name, same.value]));
  if (renamed.length || Object.keys(merges).length) await save({ kind: "name", names, merges });
  if (!wanted.length) return;
  // The names are saved. If a voice is refused, the rows must be those of the new names.
  for (const row of rows.filter(typed)) row.name.name = row.person.name = typed(row);
  for (const row of rows.filter(({ same }) => same.value)) [row.same.value, row.row.hidden] = ["", true];
  tell([words.listening], true);
  await save({ kind: "remember", names: [...new Set(wanted.map(typed))] }).catch((error) => {
    tell([]);
    throw error;
  });
}

on("click", "#name-speakers", () => {
  const rows = editing.people.map((person, _, everyone) => personRow({ ...person }, everyone));
  fillPeople();
  byId("person-rows").replaceChildren(...rows.map(({ row }) => row));
  openForm(byId("people-dialog"), () => savePeople(rows));
});

// A name that only a voice or an introduction gave. Either answer makes it the user's, so that it is not asked again.
function answerGuess(button, isRight) {
  const guess = button.closest(".guess");
  const { name, label, suggested } = editing.people.find((each) => each.name === guess.dataset.name);
  saveAtOnce(() => withKey(guess.dataset.key) && { kind: "name", names: { [name]: isRight ? (suggested ?? name) : label } });
}
on("click", ".confirm-name", (button) => answerGuess(button, true));
on("click", ".reject-name", (button) => answerGuess(button, false));
