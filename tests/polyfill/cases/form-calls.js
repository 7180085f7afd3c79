import {
  addForm,
  appendHtml,
  context,
  findTool,
  flushTasks,
  getOutcome,
  getOutcomes,
  recordEvents,
  respondToSubmit,
  waitForEvent,
  waitForever,
} from "../support.js";

const AUTO = "toolautosubmit";
const BASIC = "<input name=a><button name=go>Go</button>";
const TOOL_EVENTS = "toolactivated toolcancel";

/** Fills one control with each value, resetting the form each time. */
async function fillEach(controls, values) {
  const { form, call } = await addForm(controls, `${AUTO} novalidate`);
  const log = recordEvents(form, "input change click");
  respondToSubmit(form);
  const results = {};
  for (const a of values) {
    form.reset();
    results[JSON.stringify(a)] = [await getOutcome(() => call({ a })), log.splice(0)];
  }
  return results;
}

/** Calls a form that waits for the user, then does `act`. */
async function runWhileWaiting(act) {
  const { form, call } = await addForm(BASIC);
  const log = recordEvents(context, TOOL_EVENTS);
  respondToSubmit(form, (event) => [event.agentInvoked, event.submitter?.name]);
  const controller = new AbortController();
  let result = "pending";
  getOutcome(() => call({ a: "x" }, { signal: controller.signal })).then((ended) => {
    result = ended;
  });
  await waitForEvent(context, "toolactivated");
  await flushTasks();
  const acted = await act(form, { controller, call });
  await flushTasks();
  await flushTasks();
  return [result, acted, log];
}

async function submitWithListener(listener, attributes = "") {
  const { form, call } = await addForm(BASIC, `${AUTO} ${attributes}`);
  const log = [];
  form.addEventListener("submit", (event) => listener(event, log));
  const result = await getOutcome(() => call({}));
  await flushTasks();
  return [result, await Promise.all(log)];
}

export default {
  async "filling follows the input's keys and leaves the rest"() {
    const { form, call } = await addForm(
      "<input name=a><input name=b><input name=c value=same><input name=d value=kept>",
      AUTO,
    );
    const log = [];
    for (const type of ["beforeinput", "input", "change", "focusin"]) {
      form.addEventListener(type, (event) =>
        log.push([
          type,
          event.target.name,
          `${event}`,
          event.composed,
          event.cancelable,
          form.a.value,
        ]),
      );
    }
    respondToSubmit(form);
    return [await call({ b: "1", c: "same", a: "2" }), log];
  },
  async "filling text"() {
    return fillEach("<input name=a value=old>", [
      "x",
      "",
      1.5,
      1e21,
      2 ** 31 - 1,
      2 ** 31,
      1234567.89,
      0.1234567,
      100000.1,
      true,
      null,
      [],
      ["x"],
      {},
      "a\nb",
    ]);
  },
  async "filling a text area"() {
    return fillEach("<textarea name=a>old</textarea>", ["a\nb", "", 1, "old", null]);
  },
  async "filling a number"() {
    return fillEach("<input name=a type=number value=7>", [
      1,
      1.5,
      "2",
      "1e2",
      "x",
      "",
      " 1",
      true,
      null,
    ]);
  },
  async "filling a range"() {
    return fillEach("<input name=a type=range>", [10, 1000, "20", "x", ""]);
  },
  async "filling a date"() {
    return fillEach("<input name=a type=date value=2020-01-01>", [
      "2024-02-29",
      "2023-02-29",
      "tomorrow",
      "",
      1,
    ]);
  },
  async "filling a color"() {
    return fillEach("<input name=a type=color>", ["#FF0000", "red", "nonsense", ""]);
  },
  async "filling a hidden input"() {
    return fillEach("<input name=a type=hidden toolparamdescription=T>", ["x"]);
  },
  async "filling a checkbox"() {
    return fillEach("<input name=a type=checkbox>", [
      true,
      false,
      1,
      0,
      2,
      0.5,
      "true",
      "false",
      "TRUE",
      "1",
      "0",
      "on",
      "",
      null,
      ["on"],
    ]);
  },
  async "filling radios"() {
    return fillEach(
      "<input name=a type=radio value=x checked><input name=a type=radio value=1><input name=a type=radio value=off disabled>",
      ["x", "1", 1, "off", "", ["x"], null],
    );
  },
  async "filling a checkbox group"() {
    return fillEach(
      "<input name=a type=checkbox value=x checked><input name=a type=checkbox value=1>",
      [["x"], [1], ["1", "x"], [], ["x", "x"], ["z"], "x", true, [["x"]]],
    );
  },
  async "filling a select"() {
    return fillEach(
      "<select name=a><option>x<option value=1>One<option disabled>off<option value=1>Again</select>",
      ["x", 1, "One", "off", "", ["x"]],
    );
  },
  async "filling a multiple select"() {
    return fillEach("<select name=a multiple><option selected>x<option>y</select>", [
      ["x"],
      ["y", "x"],
      [],
      ["y", "y"],
      ["z"],
      "y",
    ]);
  },
  async "bad input leaves the form untouched"() {
    const { form, call } = await addForm(
      "<input name=a><input name=n type=number><input name=off disabled>",
      AUTO,
    );
    const log = recordEvents(context, TOOL_EVENTS, recordEvents(form, "input submit"));
    respondToSubmit(form);
    const results = await getOutcomes(
      [{ a: "x", other: 1 }, { a: "x", n: "x" }, { off: "x" }, ["x"], []],
      (input) => call(input),
    );
    return [results, form.a.value, log];
  },
  async "a failure does not give its reason"() {
    const { call } = await addForm(
      "<input name=count type=number><input name=city required>",
      AUTO,
    );
    const inputs = Object.entries({ other: { other: 1 }, count: { count: "x" }, city: {} });
    return getOutcomes(inputs, ([, input]) => call(input).catch(({ message }) => message));
  },
  async "constraint validation"() {
    return getOutcomes(
      [
        ["", ""],
        ["novalidate", ""],
        ["", "formnovalidate"],
      ],
      async ([onForm, onButton]) => {
        const { form, call } = await addForm(
          `<input name=a required><button ${onButton}></button>`,
          `${AUTO} ${onForm}`,
        );
        const log = recordEvents(context, TOOL_EVENTS, recordEvents(form.a, "invalid"));
        respondToSubmit(form);
        const result = [await getOutcome(() => call({})), [...log]];
        form.remove();
        return result;
      },
    );
  },
  async "an automatic form is filled, submitted, then activated"() {
    const { form, call } = await addForm(
      "<input name=a><button type=button name=plain></button><button name=off disabled></button><button name=first></button><button name=second></button>",
      AUTO,
    );
    const log = recordEvents(
      context,
      TOOL_EVENTS,
      recordEvents(form, "input change click submit focusin"),
    );
    respondToSubmit(form, (event) => [event.agentInvoked, event.submitter?.name]);
    return [await call({ a: "x" }), log];
  },
  async "a manual form is filled, focused, then activated"() {
    const { form, call } = await addForm(BASIC);
    const log = recordEvents(
      context,
      TOOL_EVENTS,
      recordEvents(form, "input change submit focusin"),
    );
    call({ a: "x" });
    await waitForEvent(context, "toolactivated");
    await flushTasks();
    return log;
  },
  async "a manual form needs a submit button"() {
    const { form, call } = await addForm("<input name=a><button disabled></button>");
    const log = recordEvents(context, TOOL_EVENTS);
    return [await getOutcome(() => call({ a: "x" })), form.a.value, log];
  },
  async "it waits until it is submitted"() {
    return runWhileWaiting(() => {});
  },
  async "a click submits it"() {
    return runWhileWaiting((form) => form.go.click());
  },
  async "submit() submits it"() {
    return runWhileWaiting((form) => Object.assign(form, { method: "dialog" }).submit());
  },
  async "an invalid submission ends it"() {
    return runWhileWaiting((form) => {
      form.a.setCustomValidity("no");
      form.go.click();
    });
  },
  async "checking validity leaves it waiting"() {
    return runWhileWaiting((form) => {
      form.a.setCustomValidity("no");
      return form.reportValidity();
    });
  },
  async "a prevented click leaves it waiting"() {
    return runWhileWaiting((form) => Object.assign(form.go, { onclick: () => false }).click());
  },
  async "it is reset while waiting"() {
    return runWhileWaiting((form) => form.reset());
  },
  async "a prevented reset leaves it waiting"() {
    return runWhileWaiting((form) => Object.assign(form, { onreset: () => false }).reset());
  },
  async "it is removed while waiting"() {
    return runWhileWaiting((form) => form.remove());
  },
  async "a tool attribute changes while waiting"() {
    return runWhileWaiting((form) => form.setAttribute("tooldescription", "new"));
  },
  async "a control is added while waiting"() {
    return runWhileWaiting((form) => void appendHtml("<input name=b>", form));
  },
  async "the caller aborts while waiting"() {
    return runWhileWaiting(async (form, { controller }) => {
      controller.abort("why");
      await waitForEvent(context, "toolcancel");
      await flushTasks();
      const event = waitForEvent(form, "submit");
      form.addEventListener("submit", (event) => [
        event.preventDefault(),
        event.stopImmediatePropagation(),
      ]);
      form.requestSubmit();
      return (await event).agentInvoked;
    });
  },
  async "a second call replaces the first"() {
    return runWhileWaiting(async (form, { call }) => {
      const second = call({ a: "y" });
      await waitForEvent(context, "toolactivated");
      await flushTasks();
      form.go.click();
      return [form.a.value, await second];
    });
  },
  async "responses are serialised"() {
    const values = ["text", "", undefined, null, 1, { a: 1 }, Promise.resolve([1]), { n: 1n }];
    const { form, call } = await addForm(BASIC, AUTO);
    respondToSubmit(form, () => values[form.a.value]);
    return getOutcomes(values, (_, a) => call({ a }));
  },
  async "respondWith needs preventDefault first, and the last call wins"() {
    return submitWithListener((event, log) => {
      log.push(getOutcome(() => event.respondWith("early")));
      event.preventDefault();
      log.push(getOutcome(() => event.respondWith()));
      event.respondWith("first");
      event.respondWith("last");
    });
  },
  async "respondWith after the event"() {
    return submitWithListener((event, log) => {
      event.preventDefault();
      log.push(scheduler.postTask(() => getOutcome(() => event.respondWith("late"))));
    });
  },
  async "respondWith in a microtask of the event"() {
    return submitWithListener(async (event, log) => {
      event.preventDefault();
      await undefined;
      log.push(getOutcome(() => event.respondWith("soon")));
    });
  },
  async "respondWith on a user's submission"() {
    const { form } = await addForm(BASIC);
    let result;
    form.onsubmit = (event) => {
      event.preventDefault();
      result = Promise.all([event.agentInvoked, getOutcome(() => event.respondWith(1))]);
    };
    form.go.click();
    return result;
  },
  async "the response rejects"() {
    return submitWithListener((event) => {
      event.preventDefault();
      event.respondWith(Promise.reject(new RangeError("no")));
    });
  },
  async "preventDefault without respondWith"() {
    return submitWithListener((event) => event.preventDefault());
  },
  async "the handler removes the form after responding"() {
    return submitWithListener((event) => {
      event.preventDefault();
      event.respondWith(flushTasks().then(() => "done"));
      event.target.remove();
    });
  },
  async "the handler resets the form after responding"() {
    return submitWithListener((event) => {
      event.preventDefault();
      event.respondWith(flushTasks().then(() => "done"));
      event.target.reset();
    });
  },
  async "the form is removed while its response is pending"() {
    return submitWithListener((event) => {
      const { target } = event;
      event.preventDefault();
      event.respondWith(
        flushTasks()
          .then(() => target.remove())
          .then(flushTasks)
          .then(() => "done"),
      );
    });
  },
  async "the caller aborts while the response is pending"() {
    const { form, call } = await addForm(BASIC, AUTO);
    const log = recordEvents(context, TOOL_EVENTS);
    respondToSubmit(form, waitForever);
    const controller = new AbortController();
    const result = getOutcome(() => call({}, { signal: controller.signal }));
    await waitForEvent(context, "toolactivated");
    await flushTasks();
    controller.abort("why");
    await flushTasks();
    return [await result, log];
  },
  async "default submission to another target"() {
    appendHtml("<iframe name=other></iframe>");
    return submitWithListener(() => {}, "action=/blank target=other");
  },
  async "default submission of a dialog form"() {
    return submitWithListener(() => {}, "method=dialog");
  },
  async "a form in a shadow root is called"() {
    const { form } = await addForm(BASIC, AUTO);
    appendHtml("<div></div>").attachShadow({ mode: "closed" }).append(form);
    await flushTasks();
    respondToSubmit(form);
    return context.executeTool(await findTool("form"), { a: "x" });
  },
};
