import { useState } from "react";
import { mount } from "../mount.jsx";

function Signup() {
  const [name, setName] = useState("");
  const [newsletter, setNewsletter] = useState(false);
  const [plan, setPlan] = useState("free");

  // The answer comes from state, not from the controls, so it shows what React noticed.
  function submit(event) {
    event.preventDefault();
    const { nativeEvent } = event;
    if (nativeEvent.agentInvoked)
      nativeEvent.respondWith(Promise.resolve({ name, newsletter, plan }));
  }

  return (
    <form
      toolname="signup"
      tooldescription="Create an account."
      toolautosubmit=""
      onSubmit={submit}
    >
      <label>
        Name
        <input name="name" value={name} onChange={({ target }) => setName(target.value)} />
      </label>
      <label>
        Newsletter
        <input
          name="newsletter"
          type="checkbox"
          checked={newsletter}
          onChange={({ target }) => setNewsletter(target.checked)}
        />
      </label>
      <label>
        Plan
        <select name="plan" value={plan} onChange={({ target }) => setPlan(target.value)}>
          <option value="free">Free</option>
          <option value="pro">Pro</option>
        </select>
      </label>
      <button type="submit">Sign up</button>
    </form>
  );
}

mount(Signup);
