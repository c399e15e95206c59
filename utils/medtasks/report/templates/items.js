// The items that the page holds, and which of them a set of filters asks for.

const RIGHT = 1, WRONG = 2, INVALID = 4, REFUSED = 8, DISAGREE = 16;
const SHOWN_BY = { wrong: WRONG, invalid: INVALID, refused: REFUSED, disagree: DISAGREE };
const SOME = "(some)", EVERY = "(every)";
const FACET = "by.";
const byId = (id) => document.getElementById(id);
const { runs, shortNames, tasks, prompts, texts } = JSON.parse(byId("data").textContent);
// An answer is a list, which keeps the page small.
const RUN = 0, PROMPT = 1, STATE = 2, SCORE = 3, REPLY = 4, READING = 5, MORE = 6;
let searchable;

function folded(text) {
  return text.normalize("NFKC").toLowerCase();
}

function tasksOf(filters) {
  const [benchmark, name] = [filters.get("benchmark"), filters.get("task")];
  return tasks.filter((task) => (!benchmark || task.benchmark === benchmark) && (!name || task.name === name));
}

// By facet, its values among these tasks' items.
function facetsOf(chosen) {
  const found = new Map();
  for (const task of chosen) {
    for (const item of task.cards.flat()) {
      for (const [name, values] of Object.entries(item.facets ?? {})) {
        if (!found.has(name)) found.set(name, new Set());
        values.forEach((value) => found.get(name).add(texts[value]));
      }
    }
  }
  return found;
}

function facetTests(filters) {
  return [...filters]
    .filter(([key]) => key.startsWith(FACET))
    .map(([key, wanted]) => (item) => item.facets?.[key.slice(FACET.length)]?.some((value) => texts[value] === wanted));
}

function outcomeTest(who, state) {
  const has = (answer) => answer[STATE] & state;
  if (!who) return () => true;
  if (who === SOME) return (item) => item.answers.some(has);
  if (who === EVERY) return (item) => item.answers.every(has);
  return (item) => item.answers.some((answer) => runs[answer[RUN]] === who && has(answer));
}

function searchTest(query) {
  if (!query) return () => true;
  searchable ??= texts.map(folded);
  const found = searchable.map((text) => text.includes(query));
  const inPrompt = prompts.map((turns) => turns.some(([, text]) => found[text]));
  return (answer, item) =>
    found[item.gold] ||
    found[answer[REPLY]] ||
    found[answer[READING]] ||
    inPrompt[answer[PROMPT]] ||
    answer[MORE]?.parts?.some(([, reply]) => found[reply]) ||
    Object.values(item.facets ?? {}).some((values) => values.some((value) => found[value])) ||
    folded(item.id).includes(query);
}

// Each card that has a matching item, with the answers that made it match.
function matches(filters) {
  const query = folded((filters.get("q") ?? "").trim());
  const [model, id] = [filters.get("model"), filters.get("item")];
  const states = filters.getAll("show").reduce((all, name) => all | SHOWN_BY[name], 0);
  const isFound = searchTest(query);
  const itemTests = [
    (item) => id === null || item.id === id,
    ...facetTests(filters),
    outcomeTest(filters.get("right"), RIGHT),
    outcomeTest(filters.get("wrong"), WRONG),
  ];
  const passing = (item) =>
    itemTests.every((test) => test(item))
      ? item.answers.filter(
          (answer) =>
            (!model || runs[answer[RUN]] === model) && (!states || answer[STATE] & states) && isFound(answer, item),
        )
      : [];
  const found = [];
  for (const task of tasksOf(filters)) {
    for (const items of task.cards) {
      const byItem = items.map(passing);
      const answers = byItem.flat();
      if (!answers.length) continue;
      const total = answers.reduce((sum, answer) => sum + (answer[SCORE] ?? (answer[STATE] & WRONG ? 0 : 1)), 0);
      const isNamed = Boolean(query) && items.some((item) => folded(item.id) === query);
      const count = byItem.filter((each) => each.length).length;
      found.push({ task, items, answers, count, isNamed, score: total / answers.length });
    }
  }
  const byScore = filters.get("order") === "lowest";
  return found.sort((first, second) => second.isNamed - first.isNamed || (byScore ? first.score - second.score : 0));
}
