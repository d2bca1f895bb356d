// The two ends of the ranking of running cases, and the whole of it as a file.

function setUpOutcome(section) {
  const buttons = all("[data-end]", section);
  for (const button of buttons) {
    button.onclick = () => {
      press(buttons, (other) => other === button);
      for (const table of all("[data-ranking]", section)) table.hidden = table.dataset.ranking !== button.dataset.end;
    };
  }
  for (const button of all("#save-cases", section)) {
    button.onclick = async () => download("running-cases.csv", await unpack(section.querySelector("script")));
  }
}

all("#outcome").forEach(setUpOutcome);
