const attachments = JSON.parse(document.getElementById("attachments").textContent);
const datasetName = document.getElementById("top").dataset.dataset;
const make = (tag, properties) => Object.assign(document.createElement(tag), properties);
const save = (href, path) => make("a", { href, download: `${datasetName}_${path.replaceAll("/", "_")}` }).click();

function unpack(name) {
  const bytes = Uint8Array.from(atob(attachments[name]), (letter) => letter.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip")));
}

for (const label of document.querySelectorAll(".file")) {
  const path = label.textContent;
  const key = [path, "shortened:" + path].find((name) => name in attachments);
  const fate = key ? " (shortened)" : " (too large for this page; it is in the results folder)";
  if (key !== path) label.after(make("span", { className: "fate", textContent: fate }));
  if (!key) continue;
  const button = make("button", { className: "file", textContent: path, title: "Save this file" });
  button.onclick = async () => {
    const href = URL.createObjectURL(new Blob([await unpack(key).blob()], { type: "application/octet-stream" }));
    save(href, key === path ? path : path.replace(/\.\w+$/, "_shortened$&"));
  };
  label.replaceWith(button);
}

// A page cannot see whether there is an index above it, unless the reader came from there.
if (location.search === "?from=index") {
  document.querySelector("nav").prepend(make("a", { href: "../index.html", textContent: "← All datasets" }));
}
