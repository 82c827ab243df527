// When typed words fit a text: in any case, accent, width, Chinese script or English ending, like `nightscribe search`.

const UNMARKED = /[\u0300-\u036f\u064b-\u0655\u0640\u0670]/g;
const TWINS = { "’": "'", ٱ: "ا", ى: "ي", ة: "ه", ς: "σ" };
const SHORTEST_PART = 2;
const LONGEST_TO_SPLIT = 10;
const foldedLetters = new Map();

function foldLetter(letter) {
  if (!foldedLetters.has(letter)) {
    const plain = letter.normalize("NFKD").replace(UNMARKED, "").toLowerCase();
    const digit = /[٠-٩۰-۹๐-๙]/.test(plain) && String(plain.charCodeAt(0) % 16);
    foldedLetters.set(letter, digit || (TWINS[plain] ?? (/[가-힣]/.test(letter) ? letter : plain)));
  }
  return data.folding[letter] ?? foldedLetters.get(letter);
}

const fold = (text) => (/^[ -~]*$/.test(text) ? text.toLowerCase() : Array.from(text, foldLetter).join(""));

// Where a place in the folded text lies in the text itself.
function unfolded(text, place) {
  let [at, length] = [0, 0];
  for (const letter of text) {
    if (length >= place && foldLetter(letter)) break;
    [at, length] = [at + letter.length, length + foldLetter(letter).length];
  }
  return at;
}

const stem = (word) =>
  word.replace(/^([a-z]{3,}?)(?:at|ion|ment|ness|ing|ed|ly|al|e|s|y|i)*$/, "$1").replace(/([a-z])\1$/, "$1");

// Chinese is typed without spaces, so 房價決定 may be two words that stand apart.
function splits(word) {
  if (!/^\p{sc=Han}+$/u.test(word) || word.length > LONGEST_TO_SPLIT) return [[word]];
  const found = [[word]];
  for (let at = SHORTEST_PART; at <= word.length - SHORTEST_PART; at++) {
    found.push(...splits(word.slice(at)).map((rest) => [word.slice(0, at), ...rest]));
  }
  return found;
}

// Returns a function that gives the places of all the words in a folded text, or null if one is missing.
// A word that is in `besides`, such as the speaker's name, need not be in the text.
function finderOf(typed) {
  const words = fold(typed.normalize("NFC")).split(/[^\p{L}\p{N}\p{M}']+/u).filter(Boolean);
  const finders = words.map((word) => {
    const [ways, root] = [splits(word), stem(word)];
    const forms = /^[a-z]+$/.test(word) && new RegExp(`\\b${root}[a-z]*`, "g");
    return (text) => {
      const parts = ways.find((way) => way.every((part) => text.includes(part)));
      if (parts) return parts.map((part) => [text.indexOf(part), text.indexOf(part) + part.length]);
      const form = forms && [...text.matchAll(forms)].find(([each]) => stem(each) === root);
      return form ? [[form.index, form.index + form[0].length]] : null;
    };
  });
  return (text, besides = "") => {
    const places = finders.map((find) => find(text) ?? (find(besides) && []));
    return places.includes(null) ? null : places.flat();
  };
}
