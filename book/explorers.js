// The explorers of w2s.explore, with no kernel. tools/book_explorers.py writes their forms and their data.
"use strict";

// As in evaluation/word_tasks.py. a, b and c are a candidate's cosines with the three words.
const FORMULAS = {
  "3cosadd": (a, b, c) => b - a + c,
  direction: (a, b, c, ac, bc) => (b - a - bc + ac) / Math.sqrt(Math.max(2 - 2 * c, 1e-6)),
  "3cosmul": (a, b, c) => ((1 + b) * (1 + c)) / (1 + a + 2e-6),
};

// Each takes the places of the typed words in `data.words`, and gives the rows of a table.
const EXPLORERS = {
  words(data, [word]) {
    const lists = Object.values(data.neighbours).map((model) => model[word]);
    const rows = lists[0].map((_, rank) => [rank + 1, ...lists.map((list) => list[rank])]);
    return [["rank", ...Object.keys(data.neighbours)], ...rows];
  },

  analogy(data, given) {
    data.units ??= unitVectors(data);
    const [a, b, c] = given.map((word) => data.units.map((unit) => dot(unit, data.units[word])));
    const answers = Object.values(FORMULAS).map((formula) => {
      const scores = a.map((_, at) => formula(a[at], b[at], c[at], a[given[2]], b[given[2]]));
      for (const word of given) scores[word] = -Infinity;
      return data.words[scores.indexOf(Math.max(...scores))];
    });
    return [["", ...Object.keys(FORMULAS)], [data.model, ...answers]];
  },
};

function dot(first, second) {
  let sum = 0;
  for (let at = 0; at < first.length; at++) sum += first[at] * second[at];
  return sum;
}

function unitVectors(data) {
  return data.vectors.map((encoded) => {
    const bytes = atob(encoded);
    const vector = new Float32Array(new Int8Array(bytes.length).map((_, at) => bytes.charCodeAt(at)));
    const length = Math.sqrt(dot(vector, vector));
    return vector.map((value) => value / length);
  });
}

// Strings go in as text, never as HTML.
function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

function answer(kind, typed) {
  const data = window.explorerData[kind];
  if (typed.includes("")) return element("p", "Type a word in each box, and press Enter.");
  const places = typed.map((word) => data.words.indexOf(word.toLowerCase()));
  const unknown = typed.filter((_, at) => places[at] < 0).map((word) => `“${word}”`);
  if (unknown.length) {
    const size = data.words.length.toLocaleString("en");
    const verb = unknown.length > 1 ? "are" : "is";
    return element("p", `${unknown.join(" and ")} ${verb} not among this page's ${size} words. The notebook has more.`);
  }
  const cell = (text, row, column) => element(row && column ? "td" : "th", text);
  const rows = EXPLORERS[kind](data, places);
  return element("table", ...rows.map((cells, row) => element("tr", ...cells.map((text, at) => cell(text, row, at)))));
}

// The data is a script, which a page may load from file:// too, and is fetched only when it is asked for.
function load(source) {
  return new Promise((onload, onerror) => {
    document.head.append(Object.assign(element("script"), { src: source, onload, onerror }));
  });
}

window.explorerData = {};
document.addEventListener("submit", async (event) => {
  const explorer = event.target.closest(".explorer");
  if (!explorer) return;
  event.preventDefault();
  const { kind, source } = explorer.dataset;
  const show = (content) => explorer.querySelector("[aria-live]").replaceChildren(content);
  if (!window.explorerData[kind]) {
    show("Fetching the words…");
    try {
      await load(source);
    } catch {
      return show("The words could not be fetched. Check your connection, and try again.");
    }
  }
  show(answer(kind, [...explorer.querySelectorAll("input")].map((box) => box.value.trim())));
});
