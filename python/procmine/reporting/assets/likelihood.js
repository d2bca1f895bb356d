// Marking activities as present or absent. Each answer is looked up by its marks, such as "2+5-".

async function setUpLikelihood(section) {
  const { answers, mostMarks } = await unpack(section.querySelector("script"));
  const rows = all(".chances li", section);
  const nodes = all("#network .node");
  const clear = section.querySelector("#clear");
  const keyOf = (marks) => marks.map((mark, index) => (mark ? index + mark : "")).join("");
  const percent = (value) => (value === 0.5 ? "<1%" : value === 99.5 ? ">99%" : `${value}%`);
  let marks = rows.map(() => "");
  const marked = (index, mark) => marks.map((other, at) => (at === index ? mark : other));

  function showRow(row, index, value) {
    const change = marks[index] ? 0 : Math.trunc(value - answers[""].percents[index]);
    row.querySelector(".bar i").style.width = `${value}%`;
    row.querySelector(".value").textContent = percent(value);
    row.querySelector(".change").textContent = change ? `${change > 0 ? "▲" : "▼"} ${Math.abs(change)}` : "";
    press(all("button", row), (button) => button.value === marks[index]);
    for (const button of all("button", row)) button.disabled = !(keyOf(marked(index, button.value)) in answers);
  }

  function showNode(node, index, value) {
    const [box, track, bar] = all("rect", node);
    box.style.strokeWidth = marks[index] ? 4 : "";
    bar.setAttribute("width", (track.getAttribute("width") * value) / 100);
    all("text", node).at(-1).textContent = { "+": "✓ happens", "-": "✗ does not" }[marks[index]] ?? percent(value);
  }

  function show(next) {
    marks = next;
    const { cases, percents } = answers[keyOf(marks)];
    rows.forEach((row, index) => showRow(row, index, percents[index]));
    nodes.forEach((node, index) => showNode(node, index, percents[index]));
    const given = rows.flatMap((row, index) => {
      const name = row.querySelector(".name").textContent;
      return marks[index] ? [`“${name}” ${marks[index] === "+" ? "happens" : "does not happen"}`] : [];
    });
    const limit = given.length === mostMarks && mostMarks < rows.length ? " Clear a mark to set another." : "";
    section.querySelector("#given").textContent = given.length ? `If ${given.join(" and ")}` : "With nothing known";
    section.querySelector("#support").textContent = `(${cases} in the log).${limit}`;
    clear.disabled = !given.length;
  }

  rows.forEach((row, index) => {
    for (const button of all("button", row)) {
      button.onclick = () => show(marked(index, marks[index] === button.value ? "" : button.value));
    }
  });
  nodes.forEach((node, index) => {
    const following = () => ({ "": ["+", "-", ""], "+": ["-", ""], "-": [""] })[marks[index]];
    node.onclick = () => show(following().map((mark) => marked(index, mark)).find((next) => keyOf(next) in answers));
  });
  clear.onclick = () => show(rows.map(() => ""));
  show(marks);
}

all("#likelihood").forEach(setUpLikelihood);
