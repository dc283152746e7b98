// Sphinx leaves each formula as TeX between \( and \), or between \[ and \].
addEventListener("DOMContentLoaded", () => {
  for (const formula of document.querySelectorAll(".math")) {
    const tex = formula.textContent.trim().slice(2, -2);
    katex.render(tex, formula, { displayMode: formula.tagName === "DIV" });
  }
});
