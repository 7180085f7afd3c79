// Facts that hold for the rest of the document's life, each sent once.
import { isOpen, open } from "./channel.js";

const MAX_NOTICES = 100;
let noticeCount = 0;

/** @param {string} key @param {import("./channel.js").Message} message */
export function reportOnce(key, message) {
  if (!isOpen(key)) open(key, message);
}

/** Reports a condition that may explain a missing tool. @param {string} code @param {string} detail */
export function reportNotice(code, detail = "") {
  const key = `${code} ${detail}`;
  if (isOpen(key) || noticeCount > MAX_NOTICES) return;
  if (++noticeCount > MAX_NOTICES) {
    code = "limit-exceeded";
    detail = `The page gave more than ${MAX_NOTICES} diagnostics; the rest are not listed.`;
  }
  open(key, { type: "notice", code, detail });
}
