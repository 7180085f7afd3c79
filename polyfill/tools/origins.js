import { URL } from "../builtins.js";
import { createSecurityError } from "../errors.js";

const TRUSTWORTHY =
  /^(https:|wss:|file:|\w+:\/\/(127(\.\d+){3}|\[::1\]|(.+\.)?localhost\.?)(:\d+)?$)/;

/** The origin of a URL, or "null" if it has none or does not parse. @param {string} url */
export const getOrigin = (url) => (URL.canParse(url) ? new URL(url).origin : "null");

/** The origins of an `exposedTo` or `fromOrigins` list. @param {string[]} urls */
export const parseTrustworthyOrigins = (urls = []) =>
  Array.from(urls, (url) => {
    const origin = getOrigin(url);
    if (!TRUSTWORTHY.test(origin))
      throw createSecurityError(`'${url}' is not a trustworthy origin`);
    return origin;
  });
