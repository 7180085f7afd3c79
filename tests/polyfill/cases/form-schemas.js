import { appendHtml, createFormHtml, findTool, flushTasks } from "../support.js";

/** The schema of each form as text, so that the order of keys counts. */
async function getSchemas(...contents) {
  const results = {};
  for (const controls of contents) {
    const form = appendHtml(createFormHtml(controls, 'id="owner"'));
    await flushTasks();
    results[controls] = JSON.stringify((await findTool("form")).inputSchema);
    Element.prototype.remove.call(form);
  }
  return results;
}

const getInputSchemas = (type, ...attributes) =>
  getSchemas(...attributes.map((text) => `<input name=a type=${type} ${text}>`));

export default {
  async "an empty form"() {
    return getSchemas("");
  },
  async text() {
    const types = ["text", "email", "url", "tel", "search", "password", "nonsense"];
    return getSchemas(
      ...types.map(
        (type) =>
          `<input name=a type=${type} pattern="[a-z]+" minlength=1 maxlength=9 value=v required>`,
      ),
      '<input name=a pattern="(">',
      '<input name=a pattern="">',
      "<input name=a type=email multiple>",
      "<input name=a list=l><datalist id=l><option>x</datalist>",
      "<textarea name=a pattern=x required>v</textarea>",
    );
  },
  async number() {
    return getInputSchemas(
      "number",
      "",
      "min=1 max=9",
      "step=0.01",
      "step=any",
      "step=0",
      "step=x",
      "min=1 step=2",
      "min=4 step=2",
      "min=0.3 step=0.1",
      "min=0.5",
      "value=0.5",
      "min=x max=1e3",
      "min=-2",
      "min=9 max=1",
      "pattern=1",
    );
  },
  async range() {
    return getInputSchemas(
      "range",
      "",
      "min=5 max=9",
      "step=0.5",
      "step=any",
      "min=1 step=2",
      "min=200",
      "value=0.5",
      "required",
    );
  },
  async date() {
    return getInputSchemas("date", "", 'toolparamdescription="When"', "min=2020-01-01 pattern=x");
  },
  async "time and datetime-local"() {
    const steps = [
      "",
      "step=1",
      "step=59",
      "step=60",
      "step=90",
      "step=0.5",
      "step=1.5",
      "step=any",
    ];
    return [
      await getInputSchemas("time", ...steps),
      await getInputSchemas("datetime-local", ...steps),
    ];
  },
  async "month, week and color"() {
    return getSchemas(
      ...["month", "week", "color"].map((type) => `<input name=a type=${type} required>`),
    );
  },
  async checkboxes() {
    return getSchemas(
      "<label>Yes<input name=a type=checkbox value=x required></label>",
      "<label>X<input name=a type=checkbox value=x></label><input name=a type=checkbox required>",
      "<input name=a type=checkbox value=x><input name=a type=checkbox value=y disabled>",
      "<input name=a type=checkbox value=x><input name=a type=checkbox value=x>",
    );
  },
  async radios() {
    return getSchemas(
      "<label>X<input name=a type=radio value=x toolparamdescription=own></label>",
      "<label> X <input name=a type=radio value=x></label><input name=a type=radio value=y required toolparamdescription=own><input name=a type=radio value=z disabled>",
    );
  },
  async selects() {
    const options =
      '<option value="">Pick<option> Two  words <optgroup label=g><option value=c label=L disabled>C</optgroup><option value=e>';
    return getSchemas(
      `<select name=a required>${options}</select>`,
      `<select name=a multiple>${options}</select>`,
      "<select name=a></select>",
    );
  },
  async descriptions() {
    return getSchemas(
      "<label>L<input name=a toolparamdescription=T aria-description=A></label>",
      '<label>L<input name=a toolparamdescription="" aria-description=A></label>',
      "<label for=i> One\n <b>two</b> </label><label>Three<input id=i name=a></label>",
      "<label for=i></label><label for=i>B</label><input id=i name=a>",
      "<label>L<select name=a><option>x</select></label>",
      "<input name=a aria-description=A>",
      "<input name=a aria-label=A title=T placeholder=P>",
    );
  },
  async "fieldsets describe groups"() {
    const radio = (value) => `<input name=a type=radio value=${value}>`;
    return getSchemas(
      `<fieldset toolparamdescription=F><legend>L</legend>${radio(1)}${radio(2)}<input name=b></fieldset>`,
      `<fieldset toolparamdescription=F>${radio(1)}</fieldset>`,
      `<fieldset toolparamdescription=F>${radio(1)}</fieldset>${radio(2)}`,
      `<fieldset toolparamdescription=Outer><fieldset toolparamdescription=Inner>${radio(1)}</fieldset>${radio(2)}</fieldset>`,
      `<fieldset toolparamdescription=Outer><fieldset>${radio(1)}${radio(2)}</fieldset></fieldset>`,
    );
  },
  async "controls that are left out"() {
    return getSchemas(
      "<input name=a disabled><fieldset name=f disabled><input name=b></fieldset>",
      ...["text", "number", "date", "checkbox", "radio", "range", "color"].map(
        (type) => `<input name=a type=${type} readonly>`,
      ),
      "<textarea name=a readonly></textarea><select name=b readonly></select>",
      ...["file", "submit", "reset", "button", "image"].map(
        (type) => `<input name=a type=${type}>`,
      ),
      "<button name=a></button><output name=b></output><object name=c></object>",
      "<input name=a type=hidden><input name=b type=hidden toolparamdescription=T>",
    );
  },
  async "controls that share a name"() {
    return getSchemas(
      "<input name=a><input name=a>",
      "<input name=a><input name=a disabled>",
      "<input name=a type=hidden><input name=a type=checkbox>",
      "<input name=a type=radio><input name=a type=checkbox>",
      "<input name=a><button name=a></button>",
    );
  },
  async names() {
    return getSchemas(
      '<input name=" a ">',
      "<input>",
      "<input><input>",
      "<input><button></button>",
      "<input name=b><input name=2><input name=1 required>",
      "<input name=__proto__><input name=toJSON>",
      ...[
        "elements",
        "getAttribute",
        "isConnected",
        "localName",
        "nodeType",
        "firstElementChild",
        "matches",
        "closest",
        "shadowRoot",
        "parentElement",
      ].map((name) => `<input name=${name}>`),
    );
  },
  async "controls tied by the form attribute"() {
    appendHtml("<input name=outside form=owner>");
    return getSchemas("<input name=inside><input name=elsewhere form=other>");
  },
};
