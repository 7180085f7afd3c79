import {
  addForm,
  appendHtml,
  context,
  createFormHtml,
  describeItem,
  findTool,
  flushTasks,
  getOutcomes,
  getToolNames,
  recordEvents,
  registerTool,
  waitForEvent,
} from "../support.js";

const describe = async () =>
  (await context.getTools()).map(({ name, title, description, inputSchema }) =>
    JSON.stringify([name, title, description, inputSchema]),
  );

/** For each change: the tools straight after it, then later, and the events between. */
async function applyChanges(...steps) {
  const { form } = await addForm(
    "<label>L<input name=a></label><select name=s><option>x</select>",
    "id=owner",
  );
  const log = recordEvents(context, "toolchange");
  const results = [];
  for (const step of steps) {
    step(form);
    const atOnce = await describe();
    await flushTasks();
    results.push([`${step}`, atOnce, await describe(), log.splice(0).length]);
  }
  return results;
}

export default {
  async "an item goes stale when its form changes"() {
    const edits = [
      () => {},
      (form) => appendHtml("<input name=b>", form),
      (form) => form.setAttribute("tooldescription", "new"),
      (form) => document.body.prepend(form),
    ];
    return getOutcomes(edits, async (edit) => {
      const { form, call } = await addForm("<input name=a>", "toolautosubmit method=dialog");
      edit(form);
      await flushTasks();
      return call({}).finally(() => form.remove());
    });
  },
  async "a form in a shadow root from setHTMLUnsafe"() {
    const html = `<div><template shadowrootmode=open>${createFormHtml("")}</template></div>`;
    appendHtml("<p></p>").setHTMLUnsafe(html);
    await flushTasks();
    return getToolNames();
  },
  async "a form is listed in a later task"() {
    const log = recordEvents(context, "toolchange");
    appendHtml(createFormHtml("", 'tooltitle="Title"'));
    const atOnce = await getToolNames();
    await flushTasks();
    return [atOnce, describeItem(await findTool("form")), log];
  },
  async "a form needs a valid name and a description"() {
    appendHtml(`<form toolname=a></form><form tooldescription=d></form><form toolname=b tooldescription></form>
      <form toolname="c d" tooldescription=d></form><form toolname tooldescription=d></form>
      <form toolname=" e " tooldescription=d></form><div toolname=f tooldescription=d></div>`);
    await flushTasks();
    return getToolNames();
  },
  async "a form in a closed shadow root comes and goes with its host"() {
    const host = document.createElement("div");
    appendHtml(createFormHtml("<input name=a>"), host.attachShadow({ mode: "closed" }));
    const results = [];
    for (const step of [() => {}, () => document.body.append(host), () => host.remove()]) {
      step();
      await flushTasks();
      results.push(await describe());
    }
    return results;
  },
  async "a form in a parsed shadow root"() {
    const srcdoc = `<p><template shadowrootmode=open>${createFormHtml("")}</template></p>`;
    await waitForEvent(Object.assign(appendHtml("<iframe></iframe>"), { srcdoc }), "load");
    await flushTasks();
    return getToolNames();
  },
  async "the first of two forms keeps the name, and the second never gets it"() {
    const first = appendHtml(
      createFormHtml("<input name=first>") + createFormHtml("<input name=second>"),
    );
    await flushTasks();
    const before = await describe();
    first.remove();
    await flushTasks();
    return [before, await describe()];
  },
  async "a script keeps its name against a form"() {
    await registerTool("form", { description: "script" });
    await addForm("");
    return describe();
  },
  async "tool attributes change"() {
    return applyChanges(
      (form) => form.setAttribute("tooldescription", "new"),
      (form) => form.setAttribute("tooldescription", "new"),
      (form) => form.setAttribute("tooltitle", "new"),
      (form) => form.setAttribute("toolautosubmit", ""),
      (form) => form.setAttribute("toolname", "new"),
      (form) => form.removeAttribute("tooldescription"),
      (form) => form.setAttribute("tooldescription", "back"),
      (form) => form.removeAttribute("toolname"),
      (form) => form.setAttribute("toolname", "back"),
    );
  },
  async "controls come and go"() {
    return applyChanges(
      (form) => appendHtml("<div><input name=b><input name=c></div>", form),
      (form) => form.b.remove(),
      () => appendHtml("<input name=outside form=owner>"),
      (form) => form.outside.removeAttribute("form"),
      (form) => appendHtml("<button>Go</button>", form),
    );
  },
  async "controls change"() {
    return applyChanges(
      (form) => form.a.toggleAttribute("required"),
      (form) => form.a.setAttribute("type", "number"),
      (form) => form.a.setAttribute("min", "3"),
      (form) => form.a.setAttribute("toolparamdescription", "new"),
      (form) => form.a.setAttribute("name", "b"),
      (form) => form.b.toggleAttribute("disabled"),
    );
  },
  async "options and labels count only once a control changes"() {
    return applyChanges(
      (form) => form.s.add(new Option("y")),
      (form) => form.s.options[0].replaceChildren("z"),
      (form) => form.s.options[0].remove(),
      (form) => form.querySelector("label").firstChild.replaceData(0, 1, "M"),
      (form) => form.classList.add("c"),
      (form) => form.a.classList.add("c"),
      (form) => form.s.add(new Option("w")),
      (form) => appendHtml("<p></p>", form),
    );
  },
  async "values and classes change nothing"() {
    return applyChanges(
      (form) => Object.assign(form.a, { value: "v", defaultValue: "w", className: "c" }),
      (form) => form.classList.add("c"),
      (form) => appendHtml("<p>Text</p>", form),
    );
  },
  async "a form is moved and removed"() {
    return applyChanges(
      (form) => document.body.prepend(form),
      (form) => form.remove(),
    );
  },
};
